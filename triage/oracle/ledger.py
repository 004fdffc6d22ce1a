"""What the runs of one answer have shown so far."""

from triage.model.observation import ProbeKey, Result
from triage.model.symptom import Symptom


class Ledger:
    """The oracle enters each outcome that it gives. Any thread may use it."""

    def __init__(self) -> None:
        self._results: dict[tuple[Symptom | None, ProbeKey], Result] = {}
        self.overturned = 0
        """How many passes a later run of the same lock has contradicted."""

    def enter(self, symptom: Symptom | None, result: Result) -> None:
        if result.observation:
            before = self._results.get(key := (symptom, result.observation.key))
            self.overturned += bool(before and before.outcome.is_good and not result.outcome.is_good)
            self._results[key] = result

    @property
    def results(self) -> list[Result]:
        return list(self._results.values())

    @property
    def symptoms(self) -> set[Symptom | None]:
        return {symptom for symptom, _ in list(self._results)}

    @property
    def unsteady(self) -> list[Result]:
        """Those that showed the bug on some runs and not on others."""
        return [each for each in self.results if 0 < each.failures < each.runs]

    @property
    def longest_pass(self) -> float:
        passes = (each.observation for each in self.results if each.outcome.is_good)
        return max((each.seconds for each in passes if each), default=0)
