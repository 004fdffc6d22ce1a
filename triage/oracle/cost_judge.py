"""The judge for time and memory. A lock is good if it costs clearly less than the reporter's."""

from dataclasses import dataclass, replace

from triage.model.lock import Lock
from triage.model.observation import Outcome, Raised, Result
from triage.model.symptom import Cost
from triage.model.usage import Measure, Sample, typical
from triage.oracle.judge import Judge, StoredRuns
from triage.search.comparison import Scale, compare, costs_less
from triage.search.survey import labelled
from triage.symptoms import cost


@dataclass(frozen=True)
class CostJudge(Judge):
    """By itself, every run that does the whole work shows the symptom. Only its cost can make it good."""

    line: float | None = None
    """How many times less a good lock costs, once a step has shown that."""

    def weighed(self, result: Result, stored: StoredRuns) -> Result:
        symptom, seen = self.symptom, result.observation
        if not (isinstance(symptom, Cost) and result.outcome is Outcome.BUG and seen):
            return result
        if not (samples := self._samples(symptom, seen.key.lock, seen.key.workaround, stored)):
            return result
        value, runs = typical(samples), len(samples)
        result = replace(
            result,
            error=Raised("", cost.describe(symptom, value)),
            runs=runs,
            samples=samples,
            measure=Measure(float(f"{value:.3g}"), symptom.unit, runs),
        )
        is_good = self._is_clearly_good(symptom, result, stored)
        if is_good is None and self.bad_lock:
            scale = Scale.of(symptom)
            reference = scale.figure(self._samples(symptom, self.bad_lock, "", stored))
            is_good = reference / scale.figure(samples) >= (self.line or scale.least)
        return labelled(result, is_good=bool(is_good))

    def next_to_run(self, result: Result, stored: StoredRuns) -> Lock | None:
        """It and the reporter's environment take turns until its outcome is clear."""
        symptom = self.symptom
        if not (isinstance(symptom, Cost) and result.samples and self.bad_lock):
            return None
        if self._is_clearly_good(symptom, result, stored) is not None:
            return None
        reference = self._samples(symptom, self.bad_lock, "", stored)
        is_reporters_turn = (
            len(result.samples) > 1 and compare(result.samples, reference, Scale.of(symptom)).due
        )
        return self.bad_lock if is_reporters_turn else result.lock

    def _samples(self, symptom: Cost, lock: Lock, workaround: str, stored: StoredRuns) -> tuple[Sample, ...]:
        whole = (each for each in stored(lock, workaround) if self.of_run(each).outcome is Outcome.BUG)
        return tuple(Sample(each.observed_at, cost.value_of(symptom, each)) for each in whole)

    def _is_clearly_good(self, symptom: Cost, result: Result, stored: StoredRuns) -> bool | None:
        has_workaround = result.observation and result.observation.key.workaround
        if not self.bad_lock or (result.lock == self.bad_lock and not has_workaround):
            return False
        scale, reference = Scale.of(symptom), self._samples(symptom, self.bad_lock, "", stored)
        return costs_less(result.samples, reference, scale, self.line or scale.least)
