"""An unreleased wheel beside the release before it. This class is also the JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from triage.model.change import Change


@dataclass(frozen=True)
class Comparison:
    candidate: str
    before: str
    changes: Sequence[Change]
    tried: Sequence[str]
    """In words, such as `5 table scripts`."""
    notes: Sequence[str]
    probes: int
    schema: Literal[1] = 1
