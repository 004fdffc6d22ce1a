"""The block `find_good`: from a cell that fails to one that works, by moves in the order of their promise.

Moves come in ladders. Each rung of a ladder goes further than the one before, such as another series back.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from triage.model.observation import Result
from triage.model.symptom import fail_alike
from triage.search.edges import edges, next_probes, strides
from triage.search.history import Mark
from triage.search.strategy import Cell, Results


@dataclass(frozen=True)
class Ladder(Generic[Cell]):
    moves: Sequence[Cell]
    tries: Sequence[int] = (1,)
    """The rungs to try, counted from 1."""
    halvings: int = 0
    """Where a rung fails in another way, good ones may lie just before it. This many runs may look for them."""


class Found(NamedTuple):
    good: Result
    last_bad: Result | None = None
    """The move before it, which was not yet enough."""


class Climb(NamedTuple):
    found: Found | None = None
    wall: int | None = None
    """The first rung that is known to fail in another way."""


def find_good(
    ladders: Iterable[Ladder[Cell]], mark: Callable[[Result], Mark], results: Results[Cell]
) -> Found | None:
    return next(filter(None, (climb(each, mark, results).found for each in ladders)), None)


def climb(ladder: Ladder[Cell], mark: Callable[[Result], Mark], results: Results[Cell]) -> Climb:
    rungs = sorted({min(rung, len(ladder.moves)) for rung in ladder.tries} - {0})
    low, last_bad, wall, halvings = 0, None, None, ladder.halvings
    while rungs:
        rung = rungs.pop(0)
        result = results.of(ladder.moves[rung - 1])
        if mark(result) is Mark.GOOD:
            return Climb(Found(result, last_bad))
        if mark(result) is Mark.BAD:
            low, last_bad = rung, result
        else:
            wall = rung
        if wall is not None:
            rungs = next_probes({low: "the bug", wall: "another failure"}) if halvings else []
            halvings -= 1
    return Climb(wall=wall)


def nearest_good(size: int, results: Results[int]) -> tuple[int, Result] | None:
    """The first of a list that can be advised. Once two fail alike, it leaps to the last."""
    failed = -1
    ahead = [distance - 1 for distance in strides(1, 2, size)]
    while ahead:
        position = ahead.pop(0)
        if results.of(position).is_advisable:
            sides = {failed: False, position: True}
            ((_, first),) = edges(sides, lambda some: [each.is_advisable for each in results.of_all(some)])
            return first, results.of(first)
        before = results.of(failed) if failed >= 0 else None
        if before and before.observation and fail_alike(before, results.of(position)):
            ahead = ahead[-1:]
        failed = position
    return None
