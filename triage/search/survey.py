"""The strategy for one axis where a cost is the symptom, and nobody has said how much is too much.

1. Some release must cost clearly less than the reporter's. The line is drawn midway between the two.
2. The bisection runs with that line. Where the contrast is low, each release is run in turn with the reporter's.
3. Wherever neighbouring figures differ enough, the gap is halved, and its sides are run in turn.
4. The line is drawn again, through the steps that were confirmed. With none, the cost has drifted.

Single runs only steer. Every boundary is a comparison of its own two sides.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse, pairwise
from math import log, sqrt
from typing import NamedTuple

from triage.model.cause import Cause
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.usage import Sample
from triage.search.bisection import Bisection, Step
from triage.search.comparison import MOST_PAIRS, Comparison, Scale, compare
from triage.search.edges import next_probes
from triage.search.history import Mark, marks, transitions
from triage.search.strategy import Rerun, Results, Wanted

REPORTER = -1
"""The position of the reporter's environment, which need not lie on the axis."""
_MOST_RERUNS = 300
_MOST_PAIRS_TO_STEER = 6
# Noise comes in spells, so a few pairs can agree on hiding a small step, or on half of it.
_PAIRS_TO_DISMISS = 4
_MOST_UNTESTABLE = 8
_LEAST_AGREEMENT = 0.6
# A step that adds less than this share of the reporter's cost is of no interest.
_TELLING_SHARE = 0.05


class Surveyed(NamedTuple):
    results: dict[int, Result]
    steps: dict[tuple[int, int], Comparison]
    is_unclear: bool
    """Whether some comparison was given up for the noise."""


def survey(bisection: Bisection, scale: Scale, reporter: Result, results: Results[Step | Rerun]) -> Surveyed:
    # Timed runs take turns anyway, and a pair's two runs must follow each other.
    if results.running:
        raise Wanted
    return _Survey(bisection, scale, reporter, results.known).answer()


def labelled(result: Result, *, is_good: bool) -> Result:
    if is_good:
        return replace(result, outcome=Outcome.PASS, error=None, failures=0)
    return replace(result, outcome=Outcome.BUG, failures=result.runs)


def in_between(result: Result, reason: str = "costs something in between") -> Result:
    return replace(
        result, outcome=Outcome.OTHER, error=None, cause=Cause.IN_BETWEEN, reason=reason, failures=0
    )


@dataclass
class _Survey:
    bisection: Bisection
    scale: Scale
    reporter: Result
    known: Mapping[Step | Rerun, Result]
    is_unclear: bool = False
    _compared: dict[tuple[int, int], Comparison] = field(default_factory=dict)

    def answer(self) -> Surveyed:
        scale, reference, cheapest = self.scale, self.figure(REPORTER), self._cheapest()
        line = sqrt(reference * self.figure(cheapest)) if cheapest is not None else 0
        if cheapest is not None and self._is_faint:
            for position in self.measured:
                self._run_beside_reporter(position, line)
        best = self._bisected(line)
        steps = self._steps(self._suspected(best))
        if cheapest is not None and self._is_faint and not steps:
            # Noise may have made a step look small, so "a drift" takes a comparison across every gap.
            steps = self._steps(pair for pair in pairwise(self.measured) if self._settle(*pair).is_step)
        for pair, found in steps.items():
            self._reconcile(pair, found)
        if through_steps := self._line_through(steps):
            best = self._bisected(line := through_steps)
        elif cheapest is not None:
            for position in self.measured:
                if self.figure(cheapest) * scale.suspect < self.figure(position) < reference / scale.suspect:
                    best[position] = in_between(best[position])
        else:
            # A few slow runs of a cheap release would hide the step, so "none" takes a comparison too.
            for position in filterfalse(self._is_reporter, self.measured):
                self._settle(REPORTER, position)
        while doubtful := next(
            (p for p in transitions(marks(best)) if not self._is_boundary(best, *p)), None
        ):
            nearer = min(doubtful, key=lambda n: (self._is_reporter(n), abs(log(self.figure(n) / line))))
            best[nearer] = in_between(best[nearer])
        steps |= {pair: self._settle(*pair) for pair in transitions(marks(best))}
        return Surveyed(best, dict(sorted(steps.items())), self.is_unclear)

    @cached_property
    def _latest(self) -> dict[Step, Result]:
        """The first results, each with all the runs that its lock has had since."""
        return {
            step: replace(self._fullest(result), moved=result.moved, resolved_afresh=result.resolved_afresh)
            for step, result in self.known.items()
            if isinstance(step, Step)
        }

    @cached_property
    def measured(self) -> dict[int, Result]:
        return {n: each for n, each in sorted(self.bisection.best(self._latest).items()) if each.samples}

    @cached_property
    def _is_faint(self) -> bool:
        """Whether the whole contrast is so low that noise could hide or spread a step."""
        return all(self.figure(REPORTER) / self.figure(n) < self.scale.factor**2 for n in self.measured)

    @cached_property
    def _fullest_of(self) -> dict[Lock | None, Result]:
        """For each lock, the result that has counted the most runs."""
        results = sorted((self.reporter, *self.known.values()), key=lambda each: len(each.samples))
        return {each.lock: each for each in results}

    def _fullest(self, result: Result) -> Result:
        return max(result, self._fullest_of[result.lock], key=lambda each: len(each.samples))

    def samples(self, position: int) -> tuple[Sample, ...]:
        return (self._fullest(self.reporter) if position == REPORTER else self.measured[position]).samples

    def _is_reporter(self, position: int) -> bool:
        return position == REPORTER or self.measured[position].lock == self.reporter.lock

    def figure(self, position: int) -> float:
        """Where it has been run in turn with the reporter's, that ratio counts for more than its own median."""
        return self._reference * (
            1 if self._is_reporter(position) else self._compare(REPORTER, position).ratio
        )

    @cached_property
    def _reference(self) -> float:
        return self.scale.figure(self.samples(REPORTER))

    def _compare(self, first: int, second: int) -> Comparison:
        if (first, second) not in self._compared:
            self._compared[first, second] = compare(self.samples(first), self.samples(second), self.scale)
        return self._compared[first, second]

    def _rerun(self, position: int, *, unless: bool) -> None:
        """Returns if that is of no use, because the last try added no sample or too many have been made."""
        cell = Rerun(position, len(self.samples(position)))
        if not (unless or cell in self.known or len(self.known) > _MOST_RERUNS):
            raise Wanted([cell])

    def _settle(self, first: int, second: int) -> Comparison:
        found = self._compare(first, second)
        enough = MOST_PAIRS if found.is_step is None else 0
        if found.is_step is False and self._is_faint:
            enough = MOST_PAIRS if abs(log(found.ratio)) >= log(self.scale.suspect) else _PAIRS_TO_DISMISS
        self._rerun((first, second)[found.due], unless=found.pairs >= enough)
        self.is_unclear |= found.is_step is None
        return found

    def _is_boundary(self, best: Mapping[int, Result], low: int, high: int) -> bool:
        """Over several releases, small differences add up, so there the whole factor is asked for."""
        found = self._settle(low, high)
        is_spread = any(n in best and best[n].cause is Cause.IN_BETWEEN for n in range(low + 1, high))
        return bool(found.is_step) and not (
            is_spread and max(found.ratio, 1 / found.ratio) < self.scale.factor
        )

    def _cheapest(self) -> int | None:
        """A release that costs clearly less than the reporter's."""
        for position in sorted(self.measured, key=self.figure):
            ratio = self.figure(REPORTER) / self.figure(position)
            if ratio >= self.scale.factor**2:
                return position
            if ratio >= self.scale.suspect and self._settle(REPORTER, position).is_step:
                return position
        return None

    def _run_beside_reporter(self, position: int, line: float) -> None:
        found = self._compare(REPORTER, position)
        is_clear = found.pairs > 1 and abs(log(self.figure(position) / line)) > found.error
        is_done = is_clear or found.pairs >= _MOST_PAIRS_TO_STEER or self._is_reporter(position)
        self._rerun((REPORTER, position)[found.due], unless=is_done)

    def _reconcile(self, sides: tuple[int, int], step: Comparison) -> None:
        """Where the figures do not show a step that was confirmed, they rest on too few runs."""
        if log(self.figure(sides[1]) / self.figure(sides[0])) / log(step.ratio) < _LEAST_AGREEMENT:
            for side in filterfalse(self._is_reporter, sides):
                found = self._compare(REPORTER, side)
                self._rerun((REPORTER, side)[found.due], unless=found.pairs >= MOST_PAIRS)

    def _bisected(self, line: float) -> dict[int, Result]:
        judged = {
            step: labelled(each, is_good=self.figure(step.position) < line) if each.samples else each
            for step, each in self._latest.items()
        }
        return self.bisection(Results(judged))

    def _steps(self, gaps: Iterable[tuple[int, int]]) -> dict[tuple[int, int], Comparison]:
        """Each gap is halved until nothing is left to run in it, and then its sides are compared."""
        steps = {}
        for low, high in gaps:
            skips = {n: Mark.SKIP for n in range(low + 1, high) if Step(n) in self.known}
            unrun = next_probes({low: Mark.GOOD, high: Mark.BAD, **skips})
            if unrun and len(skips) <= _MOST_UNTESTABLE:
                raise Wanted([Step(unrun[0])])
            if not unrun and (found := self._settle(low, high)).is_step:
                steps[low, high] = found
        return steps

    def _suspected(self, best: Mapping[int, Result]) -> Iterator[tuple[int, int]]:
        """Neighbours whose figures differ as across a step."""
        for low, high in pairwise(self.measured):
            cheaper, dearer = sorted((self.figure(low), self.figure(high)))
            least = self.scale.least if best[low].outcome is best[high].outcome else self.scale.suspect
            if dearer / cheaper >= least and dearer - cheaper >= _TELLING_SHARE * self.figure(REPORTER):
                yield low, high

    def _line_through(self, steps: Mapping[tuple[int, int], Comparison]) -> float | None:
        """Through the highest step that leads up to about the reporter's cost. A small one yields to a large."""
        scale, reference = self.scale, self.figure(REPORTER)
        sides = [sorted(map(self.figure, pair)) for pair in steps]
        spans = [(low, min(high, reference)) for low, high in sides if high >= reference / scale.factor]
        spans = [(low, high) for low, high in spans if high / low >= scale.suspect]
        if any(high / low >= scale.factor**2 for low, high in spans):
            spans = [(low, high) for low, high in spans if high / low >= scale.factor]
        return sqrt(max(spans)[0] * max(spans)[1]) if spans else None
