"""The one policy for repeats: how many runs it takes before an outcome is believed.

A failure is believed at once, since one sighting proves a bug. A pass may be luck. So repeats go to the passes that
decide an answer, and to the failures beside them, where a subject that is flaky gives itself away.
"""

from collections.abc import Callable, Mapping, Sequence
from math import ceil, log
from typing import NamedTuple

from triage.model.observation import Outcome, Result
from triage.model.subject import Subject
from triage.search.history import Mark, Seen, decisive, marks, transitions
from triage.symptoms.error import is_steady


class _Pace(NamedTuple):
    """The runs of a subject that takes under so many seconds."""

    seconds: float
    good_side: int
    bad_side: int
    will_not_fail: int


# A bug that shows half the time slips past a quick subject's boundary, and its reporter, once in 2 ** (3 + 2 + 2).
_PACES = (
    _Pace(1, 4, 3, 8),
    _Pace(15, 2, 1, 5),
    _Pace(600, 1, 1, 3),
    _Pace(float("inf"), 1, 1, 1),
)
# With three runs of each kind, at most one flaky subject in 29 shows neither: the peak of p ** 2 * (1 - p) ** 3.
RUNS_AGAINST_LUCK = 3
RUNS_OF_A_FLAKY_REPORT = 20
"""A bug that shows in a fifth of runs is missed this many times in a row once in 87 tries."""
# Many passes may be relied on for one answer, so each is held to more than the answer's 99%.
_MISS = 0.001
MOST_RUNS_OF_A_PASS = 30

Explained = Callable[[int, int], bool]
"""Whether the source shows why these two releases differ."""


def runs_to_learn(first: Result, subject: Subject) -> int:
    """Output is told from noise by repeating it, and a first run's cost may be that of cold caches."""
    if not first.observation or first.observation.exit_status is None:
        return 0
    return {"output": 3 if _pace(first).good_side > 1 else 2, "slow": 2, "memory": 2}.get(subject.kind, 1)


def runs_to_reproduce(first: Result, subject: Subject) -> int:
    """Of a subject that passes where it is said to fail. An installation does not fail by chance."""
    if subject.options.flaky:
        return RUNS_OF_A_FLAKY_REPORT
    return 1 if subject.kind == "install" else _pace(first).will_not_fail


def runs_of_a_flaky_pass(failing: Sequence[Result]) -> int:
    """Until a miss has next to no chance, at the rate that these results show. That is estimated on the low side."""
    rate = (sum(each.failures for each in failing) + 1) / (sum(each.runs for each in failing) + 3)
    return min(ceil(log(_MISS) / log(1 - rate)), MOST_RUNS_OF_A_PASS)


def runs_of_any_failure(result: Result) -> int:
    """Where no one symptom is looked for, a flaky test could pass for a release's fault."""
    return RUNS_AGAINST_LUCK if result.outcome is Outcome.BUG and may_be_chance(result) else 1


def runs_of_a_fix(sighting: Result | None) -> int:
    """Of one that is no side of a boundary, and so has not been repeated as that."""
    return runs_of_any_failure(sighting) if sighting and not sighting.measure else 1


def runs_of_an_environment(passing: Result, failures: Sequence[Result]) -> int:
    """Of one that is offered whole. It is repeated where that is quick, or a failure may have been chance."""
    is_chancy = any(runs_of_any_failure(each) > 1 for each in failures)
    return RUNS_AGAINST_LUCK if is_chancy or _pace(passing).good_side > 1 else 1


def may_be_chance(failure: Result) -> bool:
    """A missing module, name or argument never comes by chance, and a failure on import hardly does."""
    seen = failure.observation
    if seen and (seen.failed_import or seen.readings.warnings or seen.readings.not_installed):
        return False
    return not (failure.error and is_steady(failure.error))


def runs_at_boundaries(
    results: Mapping[int, Result], start: int, explained: Explained, *, is_foretold: bool = False
) -> dict[int, int]:
    """For the positions that carry an axis's answer. `start` is the reporter's.

    A pass that the source has foretold is no luck: the missing name is there, or is not asked for.
    """
    runs = {} if is_foretold else _where_it_is_cheap(results, start)
    for position, wanted in runs_to_rule_out_luck(
        results, start, lambda *pair: is_foretold or explained(*pair)
    ).items():
        runs[position] = max(wanted, runs.get(position, 0))
    for position in _bounding(marks(results)):
        if results[position].is_preloaded:  # Its first repeat is a plain run.
            runs[position] = max(runs.get(position, 0), results[position].runs + 1)
    return runs


def runs_at_bounds(results: Mapping[int, Result]) -> dict[int, int]:
    """As at any boundary, and a failure that sets a bound is run twice, since a flaky test would set a false one."""
    seen = marks(results)
    failing = [side for pair in transitions(seen) for side in pair if seen[side] is Mark.BAD]
    runs = runs_to_rule_out_luck(results, failing[0], lambda *_: False) if failing else {}
    if runs:  # The outermost passes are bounds too, whatever lies beyond them.
        passes = [position for position in seen if seen[position] is Mark.GOOD]
        runs |= dict.fromkeys((min(passes), max(passes)), RUNS_AGAINST_LUCK)
    return runs | {side: max(runs.get(side, 0), 2) for side in failing}


def runs_to_rule_out_luck(results: Mapping[int, Result], start: int, explained: Explained) -> dict[int, int]:
    """However slow the subject. A rare failure gives itself away on a bad release, a frequent one on the good side."""
    seen, runs = marks(results), {}
    chancy = [n for n in seen if seen[n] is Mark.BAD and may_be_chance(results[n])]
    for low, high in transitions(seen):
        good, bad = (low, high) if seen[low] is Mark.GOOD else (high, low)
        if bad in chancy and not explained(low, high):
            runs[good] = RUNS_AGAINST_LUCK
    if chancy and transitions(seen) and (runs or len(chancy) < RUNS_AGAINST_LUCK):
        runs[min(chancy, key=lambda n: abs(n - start))] = max(RUNS_AGAINST_LUCK + 1 - len(chancy), 2)
    return runs


def _where_it_is_cheap(results: Mapping[int, Result], start: int) -> dict[int, int]:
    sides = {start, *(side for pair in transitions(marks(results)) for side in pair)}
    return {
        n: _pace(each).good_side if each.outcome.is_good else _pace(each).bad_side
        for n, each in results.items()
        if n in sides and each.outcome.is_decisive and each.observation
    }


def _pace(result: Result) -> _Pace:
    # Only what takes seconds is preloaded, however quick the preloaded run is.
    seconds = max(result.observation.seconds if result.observation else 0, result.is_preloaded)
    return next(each for each in _PACES if seconds < each.seconds)


def _bounding(seen: Seen) -> set[int]:
    """Each boundary with the skips inside it, and the ends at which the bug meets no good release."""
    inside = {n for low, high in transitions(seen) for n in range(low, high + 1)}
    known = decisive(seen)
    for edge, beyond in zip((*known[:1], *known[-1:]), (-1, 1), strict=False):
        inside |= {edge, edge + beyond} if seen[edge] is Mark.BAD else set()
    return inside & seen.keys()
