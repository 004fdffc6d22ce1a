"""Where the error is a missing name, the source foretells each release's outcome. It only ever chooses probes.

foretold   xxooooooxxxxxxxx
run        .......oxX.....x    the two sides of the boundary, the reporter's release and the newest
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby

from triage.model.clue import ABSENT, Clue
from triage.model.observation import Outcome, Result
from triage.search.edges import Gap, middle
from triage.search.history import Mark, Seen, transitions

Forecast = Sequence[Mark | None]
Foresee = Callable[[Result, int, int], int | None]
"""Given a failure, its position and that of a pass: the later side of the boundary that the source shows."""

# As much as the failing line itself.
_WEIGHT = 8


def to_confirm(forecast: Forecast, seen: Seen, start: int, yanked: Collection[int]) -> list[int] | None:
    """The positions whose runs would prove it. None where it says too little, or a run has shown otherwise."""
    if not forecast or forecast[start] is not Mark.BAD or Mark.GOOD not in forecast:
        return None
    needed = {start, len(forecast) - 1}
    marks = {position: mark for position, mark in enumerate(forecast) if mark}
    first_good = forecast.index(Mark.GOOD)
    for low, high in transitions(marks):
        # Releases from before the name was ever there are no range of the bug.
        if high != first_good or start < first_good:
            needed |= {low, high, _first_beyond(high, yanked) if marks[high] is Mark.GOOD else high}
    is_borne_out = all(
        marks.get(n) is mark for n, mark in seen.items() if mark is not Mark.SKIP or n in needed
    )
    if (
        not is_borne_out
        or not needed <= marks.keys()
        or any(high - low > 1 for low, high in transitions(marks) if high in needed)
    ):
        return None
    # Where it was always missing, the oldest release may show how far back the failure goes.
    return sorted(needed | {0} if start < first_good and marks.get(0) else needed)


def _first_beyond(position: int, yanked: Collection[int]) -> int:
    while position in yanked:
        position += 1
    return position


def as_clues(forecast: Forecast) -> list[Clue]:
    """For a search that the forecast could not settle."""
    values = [mark and (ABSENT if mark is Mark.BAD else "present") for mark in forecast]
    return [Clue(values, _WEIGHT)] if len(list(groupby(filter(None, values)))) > 1 else []


def at_the_foreseen(
    foresee: Foresee | None, results: Mapping[int, Result]
) -> Callable[[Mapping[int, Outcome], Gap], list[int]]:
    """A prior for `edges`, where each failure may be about another name."""

    def prior(seen: Mapping[int, Outcome], gap: Gap) -> list[int]:
        ends = gap[0].start - 1, gap[-1].stop
        for failing, passing in (ends, ends[::-1]):
            if foresee and (seen[failing], seen[passing]) == (Outcome.BUG, Outcome.PASS):
                if (later := foresee(results[failing], failing, passing)) is not None:
                    return both_sides(later, gap) or middle(seen, gap)
        return middle(seen, gap)

    return prior


def both_sides(later: int, gap: Gap) -> list[int]:
    return [side for side in (later - 1, later) if any(side in stretch for stretch in gap)]
