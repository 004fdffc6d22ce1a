"""What the search for a draft is given, and what comes of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from triage.drafting.candidate import Candidate
from triage.drafting.reported import reported_symptom
from triage.model.header import SymptomTable
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.report import Report


@dataclass(frozen=True)
class Brief:
    """A report, and what its asker says about it."""

    report: Report
    path: Path
    """Names the scenario. Nothing is written there."""
    typed: tuple[str, ...] = ()
    written_at: datetime | None = None
    address: str | None = None
    sought: SymptomTable | None = None
    """In place of the report's own symptom."""
    sandbox: bool = True
    timeout: float | None = None
    flaky: bool = False
    allowed: Collection[str] | None = None
    """The only packages that may be asked for."""
    variables: Mapping[str, str] = field(default_factory=dict)
    private: bool = False
    """Whether the issue at `address` is not known to be public."""

    @property
    def symptom(self) -> SymptomTable | None:
        return self.sought or reported_symptom(self.report)

    @property
    def options(self) -> dict[str, object]:
        return {
            "title": self.report.title,
            "issues": [self.address] if self.address else None,
            "private": self.private,
            "sandbox": self.sandbox,
            "symptom": self.symptom and self.symptom.model_dump(exclude_unset=True),
            "timeout": self.timeout,
            "flaky": self.flaky,
        }


@dataclass(frozen=True)
class Attempt:
    candidate: Candidate
    lock: Lock | None = None
    result: Result | None = None
    is_reproduced: bool = False
    refused: tuple[str, ...] = ()
    """Packages that it needs, and that may not be installed."""

    @property
    def nearness(self) -> tuple[bool, bool, bool]:
        result = None if self.candidate.is_cut else self.result
        return bool(result and result.outcome.is_good), bool(result and result.observation), bool(self.result)

    @property
    def shown(self) -> Result | None:
        """The same words from another place are not the bug."""
        is_alike = self.result and self.result.outcome is Outcome.BUG and not self.is_reproduced
        return replace(self.result, outcome=Outcome.OTHER) if self.result and is_alike else self.result


@dataclass(frozen=True)
class Drafted:
    brief: Brief
    best: Attempt
    """The one that shows the symptom, or else the one that came nearest."""
    obstacles: tuple[str, ...] = ()
    probes: int = 0
    repeats: int = 0
