"""Strategies that run releases again: to confirm a boundary, and to place one for a flaky subject."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from triage.model.observation import Outcome, Result
from triage.search import flaky
from triage.search.history import Mark, Seen, decisive, marks, transitions
from triage.search.strategy import Results, Wanted

# By the seconds that a run takes at most: how often a good side, a bad side, and a subject that will not fail are run.
# A bug that shows half the time then slips past a quick subject's boundary, and its reporter, once in 2 ** (3 + 2 + 2).
_RUNS = ((1, 4, 3, 8), (15, 2, 1, 3))
_MOST_LOST_RUNS = 20
_RUNS_AGAINST_LUCK = 3

Explained = Callable[[int, int], bool]
"""Whether the source shows why these two releases differ."""


class Rerun(NamedTuple):
    """Its result counts all the runs of that release so far."""

    position: int
    number: int


def runs_to_confirm(results: Mapping[int, Result], start: int) -> dict[int, int]:
    """For the releases that carry the verdict: the sides of each boundary, and the reporter's.

    One more is due wherever a range's end rests on preloaded runs alone.
    """
    seen, runs = marks(results), {}
    for n in {start, *(side for pair in transitions(seen) for side in pair)} & results.keys():
        if (each := results[n]).outcome.is_decisive and each.observation:
            # Only what takes seconds is preloaded.
            seconds = max(each.observation.seconds, each.is_preloaded)
            runs[n] = next(
                (good if each.outcome.is_good else bad for most, good, bad, _ in _RUNS if seconds < most), 1
            )
    for n in _bounding(seen):
        if results[n].is_preloaded:
            runs[n] = max(runs.get(n, 0), results[n].runs + 1)
    return runs


def runs_to_rule_out_luck(results: Mapping[int, Result], start: int, explained: Explained) -> dict[int, int]:
    """For a failure that may come by chance, however long a run takes.

    A rare failure gives itself away when a bad release is run again, and a frequent one on the good side. With three
    runs of each kind, at most one flaky subject in 29 shows neither: that is the peak of p ** 2 * (1 - p) ** 3.
    """
    seen, runs = marks(results), {}
    for low, high in transitions(seen):
        if not explained(low, high):
            runs[low if seen[low] is Mark.GOOD else high] = _RUNS_AGAINST_LUCK
    bad = [n for n in seen if seen[n] is Mark.BAD]
    if transitions(seen) and (runs or len(bad) < _RUNS_AGAINST_LUCK):
        runs[min(bad, key=lambda n: abs(n - start))] = max(_RUNS_AGAINST_LUCK + 1 - len(bad), 2)
    return runs


def _bounding(seen: Seen) -> set[int]:
    """Each boundary with the skips inside it, and the ends at which the bug meets no good release."""
    inside = {n for low, high in transitions(seen) for n in range(low, high + 1)}
    known = decisive(seen)
    for edge, beyond in zip((*known[:1], *known[-1:]), (-1, 1), strict=False):
        inside |= {edge, edge + beyond} if seen[edge] is Mark.BAD else set()
    return inside & seen.keys()


def runs_to_clear(seconds: float) -> int:
    return next((runs for most, *_, runs in _RUNS if seconds < most), 1)


def disagree(results: Mapping[int, Result]) -> bool:
    return any(0 < result.failures < result.runs for result in results.values())


def confirm(
    before: Mapping[int, Result], runs: Mapping[int, int], results: Results[Rerun]
) -> dict[int, Result]:
    """Until each release in `runs` has had that many, or one has contradicted itself."""
    latest = _latest(before, results)
    planned = (Rerun(n, number) for n, total in runs.items() for number in range(before[n].runs, total))
    # One at a time for each release, so that the last result has counted them all.
    due = {rerun.position: rerun for rerun in reversed(list(planned)) if rerun not in results.known}
    if due and not disagree(latest):
        raise Wanted(due.values())
    return latest


def repeat(
    size: int, before: Mapping[int, Result], results: Results[Rerun]
) -> tuple[dict[int, Result], flaky.Belief | None]:
    """Until every boundary is sure."""
    latest = _latest(before, results)
    tallies = {
        n: flaky.Tally(each.runs, each.failures) for n, each in latest.items() if each.outcome.is_decisive
    }
    if not any(tally.failures for tally in tallies.values()):
        return latest, None
    belief = flaky.believe(flaky.candidates(size, marks(latest)), tallies)
    position = flaky.next_run(belief, tallies)
    lost = sum(each.outcome is Outcome.UNAVAILABLE for each in results.known.values())
    if position is None or len(results.known) >= flaky.MOST_RUNS or lost > _MOST_LOST_RUNS:
        return latest, belief
    raise Wanted([Rerun(position, len(results.known))])


def _latest(before: Mapping[int, Result], results: Results[Rerun]) -> dict[int, Result]:
    latest = dict(before)
    for (position, _), result in sorted(results.known.items(), key=lambda entry: entry[0]):
        # A repeat that met an outage takes nothing away from the runs before it.
        if result.outcome.is_decisive or position not in latest:
            latest[position] = result
    return latest
