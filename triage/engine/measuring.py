"""The prober for time and memory. A lock is good if it costs clearly less than the reporter's."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace

from triage.engine.prober import Prober, Purpose
from triage.model.finding import Gain
from triage.model.lock import Lock
from triage.model.observation import Frame, Observation, Outcome, Raised, Result
from triage.model.symptom import Cost, Symptom
from triage.model.usage import Measure, Sample, typical
from triage.search.comparison import MOST_PAIRS, Scale, compare, costs_less
from triage.search.survey import labelled
from triage.symptoms import cost

_MOST_GAINS = 5
_TELLING_GAIN = 0.05
_LEAST_GAIN = 0.005
_PROFILER_SLOWS = 10


class MeasuringProber(Prober):
    line: float | None = None
    """How many times less a good lock costs, once a step has shown that."""

    def result(
        self,
        cell: Lock | Callable[[], Lock],
        label: str,
        workaround: str = "",
        *,
        purpose: Purpose = "search",
        trace: bool = False,
        steers: str = "",
    ) -> Result:
        result = super().result(cell, label, workaround, purpose=purpose, trace=trace)
        return self.confirmed(result, workaround, label) if purpose == "search" else result

    def measured(self, cell: Lock | Callable[[], Lock], label: str, purpose: Purpose = "search") -> Result:
        """With no run made to settle its outcome."""
        return super().result(cell, label, purpose=purpose)

    def confirmed(self, result: Result, workaround: str = "", label: str = "") -> Result:
        """Runs it in turn with the reporter's environment until its outcome is clear."""
        for _ in range(3 * MOST_PAIRS):
            if not (isinstance(self.symptom, Cost) and result.lock and result.samples and self.sighting):
                break
            if self._is_good(result, self.symptom) is not None:
                break
            assert self.sighting.lock
            reference = self._samples(self.symptom, self.sighting.lock)
            if len(result.samples) > 1 and compare(result.samples, reference, Scale.of(self.symptom)).due:
                self.measured(self.sighting.lock, "as reported, again", "confirm")
            else:
                super().result(result.lock, f"{label or 'the cure'}, again", workaround, purpose="confirm")
            result = self.known(result.lock, workaround) or result
        return result

    def known(self, lock: Lock, workaround: str = "") -> Result | None:
        result = super().known(lock, workaround)
        return result and self._weighed(result, self.symptom)

    def classify(self, observation: Observation, symptom: Symptom | None = None) -> Result:
        return self._weighed(super().classify(observation, symptom), symptom or self.symptom)

    def of_any_part(self, run: Observation, workaround: str) -> Result:
        """Good if either the work or the imports cost clearly less."""
        results = []
        for part in self.candidates:
            self.symptom = part
            results.append(self.confirmed(self.classify(run), workaround, "as pinned"))
        return min(results, key=lambda each: not each.outcome.is_good, default=self.classify(run))

    def gains(self, quicker: Lock, slower: Lock, package: str) -> tuple[Gain, ...]:
        """The functions that take longer in the one than in the other."""
        before, after = (
            self._profile(lock, f"{package} {lock.version_of(package)}") for lock in (quicker, slower)
        )
        gained = {
            name: seconds - before.get(name, 0)
            for name, seconds in after.items()
            if before and "<frozen" not in name
        }
        least = max(_TELLING_GAIN * sum(each for each in gained.values() if each > 0), _LEAST_GAIN)
        ranked = sorted(gained, key=lambda name: -gained[name])[:_MOST_GAINS]
        return tuple(Gain(name, round(gained[name], 3)) for name in ranked if gained[name] > least)

    def find_busiest(self) -> None:
        """With no traceback to go by, the packages in which the time is spent are the first suspects."""
        assert self.sighting
        assert self.sighting.lock
        spent: dict[str, float] = defaultdict(float)
        for name, seconds in self._profile(self.sighting.lock, "as reported").items():
            spent[name.partition(" in ")[2].partition("/")[0]] += seconds
        telling = [name for name in spent if spent[name] > _TELLING_GAIN * sum(spent.values())]
        self.leads = tuple(Frame(name, 0, "") for name in sorted(telling, key=spent.__getitem__))

    def _profile(self, lock: Lock, label: str) -> Mapping[str, float]:
        profiler = copy(self)
        profiler.subject, profiler.symptom = replace(self.subject, instrument="profile"), None
        profiler.time_limit = self.time_limit * _PROFILER_SLOWS
        result = profiler.known(lock) or profiler.measured(lock, f"{label}, under a profiler", "confirm")
        return result.observation.readings.profile if result.observation else {}

    def _samples(self, symptom: Cost, lock: Lock, workaround: str = "") -> tuple[Sample, ...]:
        whole = (
            each
            for each in self.stored(lock, workaround)
            if self._alone(each, symptom).outcome is Outcome.BUG
        )
        return tuple(Sample(each.observed_at, cost.value_of(symptom, each)) for each in whole)

    def _weighed(self, result: Result, symptom: Symptom | None) -> Result:
        if not (isinstance(symptom, Cost) and result.outcome is Outcome.BUG and (seen := result.observation)):
            return result
        if not (samples := self._samples(symptom, seen.key.lock, seen.key.workaround)):
            return result
        value, runs = typical(samples), len(samples)
        result = replace(
            result,
            error=Raised("", cost.describe(symptom, value)),
            runs=runs,
            samples=samples,
            measure=Measure(float(f"{value:.3g}"), symptom.unit, runs),
        )
        is_good = self._is_good(result, symptom)
        if is_good is None and self.sighting and self.sighting.lock:
            scale = Scale.of(symptom)
            reference = scale.figure(self._samples(symptom, self.sighting.lock))
            is_good = reference / scale.figure(samples) >= (self.line or scale.least)
        return replace(labelled(result, is_good=bool(is_good)), error=None if is_good else result.error)

    def _is_good(self, result: Result, symptom: Cost) -> bool | None:
        reporter, scale = self.sighting and self.sighting.lock, Scale.of(symptom)
        if not reporter or (
            result.lock == reporter and not (result.observation and result.observation.key.workaround)
        ):
            return False
        return costs_less(result.samples, self._samples(symptom, reporter), scale, self.line or scale.least)
