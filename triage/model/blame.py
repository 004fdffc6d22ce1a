"""Which packages make the difference between an environment that works and one that does not."""

from dataclasses import dataclass
from typing import Literal

from triage.model.finding import Commit, Jump, Option, SourceChange


@dataclass(frozen=True)
class Culprit:
    package: str
    last_good: str
    """Later than `first_bad` where a downgrade brought the bug."""
    first_bad: str
    untestable: tuple[str, ...] = ()
    change: SourceChange | None = None
    narrowed: bool = True
    commit: Commit | None = None
    jump: Jump | None = None

    def __str__(self) -> str:
        if self.commit:
            return f"{self.package} commit {self.commit.hash[:10]} ({self.commit.subject})"
        if self.untestable or not self.narrowed:
            return f"{self.package} between {self.last_good} and {self.first_bad}"
        return f"{self.package} {self.first_bad} ({self.last_good} works)"


@dataclass(frozen=True)
class Blame:
    scenario: str
    culprits: tuple[Culprit, ...]
    probes: int
    headline: str
    notes: tuple[str, ...] = ()
    repeats: int = 0
    way_back: Option | None = None
    """The bad environment with the culprits at their last good releases, if that was run and works."""
    schema: Literal[1] = 1
