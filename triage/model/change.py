"""One thing that is better or worse than it was."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Change:
    scenario: str
    kind: Literal["fixed", "back", "broke", "yanked", "new"]
    text: str
    package: str | None = None
    version: str | None = None

    @property
    def is_worse(self) -> bool:
        return self.kind in ("back", "broke")
