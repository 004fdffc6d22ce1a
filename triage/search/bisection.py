"""The strategy for one axis: the bisector's probes, and second tries for the releases that could not be tested."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise, takewhile

from triage.model.cause import Cause
from triage.model.clue import ABSENT, Clue
from triage.model.lock import Way
from triage.model.observation import Outcome, Result
from triage.model.symptom import fail_alike
from triage.search.bisector import Bisector
from triage.search.forecast import Forecast, to_confirm
from triage.search.history import History, Mark, Seen, decisive, marks, stretches, transitions
from triage.search.posterior import Prior, fitted_prior
from triage.search.strategy import Results, Wanted

# After so many releases that could not be tested, a check is given up.
_MOST_TRIES = 3


@dataclass(frozen=True, order=True)
class Step:
    position: int
    way: Way = Way.HELD
    may_bound: bool = field(default=False, compare=False)
    """It is likely to be a side of a boundary, so a quicker way of running it would save nothing."""


@dataclass(frozen=True)
class Bisection:
    size: int
    start: int
    history: Callable[[], History]
    """Reading the clues takes a while, so it is asked for only once the first probes are under way."""
    first: Sequence[Step] = ()
    full: bool = False
    lacks_feature: Callable[[Result], bool] = lambda result: False
    """Whether the bug, as it shows in this result, is what a release without the feature would give."""
    recall_only: bool = False
    exact_edges: bool = False
    idle: Callable[[], int] = lambda: 0
    """How many probes could start now on cores that nothing else wants."""
    prior: Prior = field(default_factory=fitted_prior)
    forecast: Callable[[], Forecast] = tuple
    yanked: Collection[int] = ()

    def __call__(self, results: Results[Step]) -> dict[int, Result]:
        results.of_all(self.first)
        if self.recall_only:
            return self.best(results.known)
        if not results.known:
            results.of_all(map(Step, sorted({self.start, self.size - 1})))
        best = self.best(results.known)
        if (foretold := self.foretold(best)) is not None:
            if (steps := [Step(n, may_bound=True) for n in foretold if n not in best]) or results.running:
                raise Wanted(steps)
            return best
        bisector = Bisector(self.history(), seen := marks(best), self.exact_edges, self.prior, _walled(best))
        needless = [step for step in results.running if not self.full and self._is_needless(step, bisector)]
        running = {step.position for step in results.running if step not in needless}
        if self.full:
            positions = sorted(
                set(range(self.size)) - seen.keys() - running, key=lambda n: abs(n - self.start)
            )
        else:
            positions = bisector.next_cells(running, self.idle() + len(needless))
        if not (positions or running):
            positions = _may_have_the_feature(bisector.history, best)
        if not (positions or running):
            positions = _past_yanked_fixes(bisector.history, seen)
        if not (positions or running) and self.exact_edges:
            positions = _working_edges(best)
        loosened = self._loosened_sides(results.known)
        steps = [
            Step(
                n,
                Way.LOOSENED if (n > self.start) in loosened else Way.HELD,
                self.full or bisector.may_bound(n),
            )
            for n in positions
        ]
        if not (steps or running):
            steps = self._loosen(best, results.known) or _afresh(seen, best, results.known)
        if steps or results.running:
            raise Wanted(steps, needless=[step for step in needless if step not in steps])
        return best

    def foretold(self, best: Mapping[int, Result]) -> list[int] | None:
        """The releases that are enough to run, for as long as the runs bear out what the source says."""
        if self.full or self.exact_edges:
            return None
        return to_confirm(self.forecast(), marks(best), self.start, self.yanked)

    def _is_needless(self, step: Step, bisector: Bisector) -> bool:
        is_second_try = step.position in bisector.seen
        return not is_second_try and bisector.is_needless(step.position)

    def best(self, known: Mapping[Step, Result]) -> dict[int, Result]:
        """For each release, the result that counts."""
        best: dict[int, Result] = {}
        loosened = self._loosened_sides(known)
        for step, result in sorted(known.items(), key=lambda entry: entry[0]):
            before = best.get(step.position)
            if (
                step.way is Way.HELD
                and result.cause is Cause.CONFLICT
                and (step.position > self.start) in loosened
            ):
                continue  # It is open again, now that the pins may move.
            is_better = result.outcome.is_decisive or step.way is Way.LOOSENED
            if (not before and step.way is not Way.AFRESH) or (
                before and is_better and not before.outcome.is_decisive
            ):
                best[step.position] = result
        first_good = min((n for n, result in best.items() if result.outcome.is_good), default=self.size)
        for position, result in best.items():
            if (
                position < first_good < self.start
                and result.outcome is Outcome.BUG
                and self.lacks_feature(result)
            ):
                is_shown = all(n in best for n in range(position)) or _name_clues(
                    self.history(), position, first_good
                )
                why = (
                    "it is older than the feature"
                    if is_shown
                    else "no release this old was seen to have the name"
                )
                best[position] = replace(
                    result,
                    outcome=Outcome.OTHER,
                    cause=Cause.DOES_NOT_APPLY,
                    reason=f"does not apply: {why} ({result.error})",
                    runs=0,
                    failures=0,
                )
        return best

    def _loosened_sides(self, known: Mapping[Step, Result]) -> set[bool]:
        """True stands for the releases after the reporter's."""
        return {
            step.position > self.start
            for step, result in known.items()
            if step.way is Way.LOOSENED and result.cause is not Cause.CONFLICT
        }

    def _loosen(self, best: Mapping[int, Result], known: Mapping[Step, Result]) -> list[Step]:
        """Where the bug runs into releases that the other pins rule out, the nearest is tried with those free."""
        steps = []
        for outward in (range(self.start, -1, -1), range(self.start, self.size)):
            tried = [n for n in outward if n in best]
            beyond = list(dropwhile(lambda n: best[n].outcome is Outcome.BUG, tried))
            blocked = takewhile(lambda n: best[n].cause is Cause.CONFLICT, beyond if beyond != tried else ())
            steps += [step for n in blocked if (step := Step(n, Way.LOOSENED)) not in known][:1]
        return steps


def _name_clues(history: History, without: int, having: int) -> list[Clue]:
    """Those for code that the one release lacks and the other has."""
    return [
        clue
        for clue in history.clues
        if clue.values[without] == ABSENT and clue.values[having] not in (ABSENT, None)
    ]


def _may_have_the_feature(history: History, best: Mapping[int, Result]) -> list[int]:
    """A name can go and come back. Before releases count as too old for it, an older one that may have it is run."""
    too_old = [n for n, result in best.items() if result.cause is Cause.DOES_NOT_APPLY]
    if not too_old:
        return []
    newest = max(too_old)
    first_good = min((n for n in best if n > newest and best[n].outcome.is_good), default=newest)
    clues = _name_clues(history, newest, first_good)
    # Code that is there in a release without the feature tells nothing.
    clues = [clue for clue in clues if all(clue.values[n] in (ABSENT, None) for n in too_old)]
    having = [n for n in range(newest) if any(clue.values[n] not in (ABSENT, None) for clue in clues)]
    untried = [n for n in having if n not in best] if sum(n in best for n in having) < _MOST_TRIES else []
    # The middle of them is the likeliest to work, being furthest from both changes.
    return [untried[len(untried) // 2]] if untried else [0] * (0 not in best)


def _past_yanked_fixes(history: History, seen: Seen) -> list[int]:
    """A yanked release cannot be named as the fix, so the next one that is not yanked is run."""
    due = []
    for _, fix in transitions(seen):
        if seen[fix] is Mark.GOOD and fix in history.yanked:
            later = [n for n in range(fix, len(history)) if n not in history.yanked][:_MOST_TRIES]
            due += [n for n in later if seen.get(n) is not Mark.SKIP][:1]
    return [n for n in due if n not in seen]


def _walled(best: Mapping[int, Result]) -> frozenset[int]:
    """The releases between two that could not be tested for the same reason."""
    ran = [n for n in sorted(best) if best[n].outcome is not Outcome.UNAVAILABLE]
    return frozenset(
        position
        for low, high in (*pairwise(sorted(best)), *pairwise(ran))
        if fail_alike(best[low], best[high])
        for position in range(low + 1, high)
    )


def _working_edges(best: Mapping[int, Result]) -> list[int]:
    """Among the clear releases, where those that run to the end give way to those that fail later."""
    return [
        (low + high) // 2
        for low, high in stretches(marks(best), 0, max(best))
        if best[low].outcome is best[high].outcome is Outcome.CLEAR
        and best[low].is_advisable != best[high].is_advisable
    ]


def _afresh(seen: Seen, best: Mapping[int, Result], known: Mapping[Step, Result]) -> list[Step]:
    """A skip beside a boundary may only be the reporter's old dependencies' doing. If one was, all are tried."""
    settled = decisive(seen)

    def borders_bug(position: int) -> bool:
        sides = [n for n in settled if n < position][-1:] + [n for n in settled if n > position][:1]
        is_edge = [seen[side] for side in sides].count(Mark.BAD) == 1
        return is_edge and any(abs(side - position) == 1 for side in sides)

    has_helped = any(result.resolved_afresh for result in best.values())
    skips = [n for n, mark in sorted(seen.items()) if mark is Mark.SKIP and (has_helped or borders_bug(n))]
    return [step for n in skips if (step := Step(n, Way.AFRESH)) not in known]
