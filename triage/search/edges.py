"""The block `edges`: where, along anything that is in order, the outcome changes.

A boundary is two positions that were both run, with only skips between them. Every search for one asks `gaps` what is
still open. What differs between releases, commits and lists of suspects is the prior, which chooses within a gap:

    o.......x    one gap
    o...-...x    one gap of two stretches. A skip says nothing about the side on which the change lies.
    oo-.-xx      between two skips too, since a good or a bad position may hide there
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import count, takewhile
from typing import TypeVar

from triage.search.history import stretches, transitions

_Label = TypeVar("_Label", bound=Hashable)
Gap = Sequence[range]
"""Positions that have not been run, of which one must be."""

# Where more skips than this lie between a good position and a bad one, they are only sampled.
_LONGEST_FULL_GAP = 32


def gaps(seen: Mapping[int, Hashable]) -> list[Gap]:
    """Any two labels that differ have a boundary between them, unless one is `Mark.SKIP`."""
    found: list[Gap] = []
    for low, high in transitions(seen):
        unrun = list(stretches(seen, low, high))
        if outer := [range(left + 1, right) for left, right in unrun if seen[left] != seen[right]]:
            found.append(outer)
            continue
        for left, right in unrun:
            if (right - left) * _LONGEST_FULL_GAP > high - low:
                centre = (left + right) // 2
                found.append([range(centre, centre + 1)])
    return found


def middle(seen: object, gap: Gap) -> list[int]:
    """The prior that takes all places to be as likely."""
    longest = max(gap, key=len)
    return [longest[(len(longest) - 1) // 2]]


def at_series_ends(series: Sequence[Hashable], gap: Gap) -> list[int]:
    """Where changes come with new series: a series' last release, and in the end the next one's first."""
    positions = [n for stretch in gap for n in stretch]
    if ends := [n for n in positions if series[n] != series[n + 1]]:
        return [ends[len(ends) // 2]]
    return positions[:1] if series[positions[0] - 1] != series[positions[0]] else middle(None, gap)


def next_probes(
    seen: Mapping[int, _Label], prior: Callable[[Mapping[int, _Label], Gap], Iterable[int]] = middle
) -> list[int]:
    """With none, every boundary stands."""
    return [position for gap in gaps(seen) for position in prior(seen, gap)]


def edges(
    seen: Mapping[int, _Label],
    look: Callable[[Sequence[int]], Iterable[_Label]],
    prior: Callable[[Mapping[int, _Label], Gap], Iterable[int]] = middle,
) -> list[tuple[int, int]]:
    """The two sides of each boundary. `look` gives the labels of some positions, which it may run side by side."""
    seen = dict(seen)
    while positions := next_probes(seen, prior):
        seen.update(zip(positions, look(positions), strict=True))
    return transitions(seen)


def strides(first: int, factor: int, last: int) -> list[int]:
    """Distances that grow until they reach the last, for when the other side of a boundary is not yet known."""
    growing = takewhile(lambda distance: distance < last, (first * factor**power for power in count()))
    return [*growing, last] if last > 0 else []
