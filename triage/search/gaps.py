"""What is still to be run between a good release and a bad one, and a plain way to choose among it."""

from collections.abc import Iterator
from itertools import accumulate

from triage.search.clues import WeighedClues
from triage.search.history import History, Seen, stretches, transitions

# Beyond this many skips between a good release and a bad one, the rest are sampled.
_LONGEST_FULL_GAP = 32


def open_stretches(seen: Seen, low: int, high: int) -> list[tuple[int, int]]:
    """A skip hides nothing there, so the releases between two skips are run too."""
    return [
        (left, right)
        for left, right in stretches(seen, low, high)
        if seen[left] is not seen[right] or (right - left) * _LONGEST_FULL_GAP > high - low
    ]


def close_gap(history: History, seen: Seen) -> list[int]:
    """The probes that bring good and bad together, in a list that is not of releases and has one change in it."""
    return sorted(set(_halves(WeighedClues(history, seen), seen)))


def _halves(weighed: WeighedClues, seen: Seen) -> Iterator[int]:
    for low, high in transitions(seen):
        unsettled = open_stretches(seen, low, high)
        if sum(low < position < high for position in seen) == 1:
            # One skip is usually a lone broken step, so only its likelier side is tried next.
            odds = weighed.odds(low, high)
            unsettled.sort(key=lambda pair: -sum(odds[n] for n in range(pair[0] + 1, pair[1] + 1)))
            del unsettled[1:]
        for left, right in unsettled:
            yield from _split(weighed, left, right)


def _split(weighed: WeighedClues, low: int, high: int) -> list[int]:
    odds = weighed.odds(low, high)
    likeliest = max(odds, key=odds.__getitem__)
    if odds[likeliest] >= 0.6:
        return [position for position in (likeliest - 1, likeliest) if low < position < high]
    below = dict(zip(odds, accumulate(odds.values()), strict=True))
    return [min(range(low + 1, high), key=lambda position: abs(below[position] - 0.5))]
