"""Where, among a package's releases, something that is read from the source changes."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

from triage.model.release import Release
from triage.search.edges import Gap, at_series_ends, edges, strides
from triage.search.history import Mark, decisive

_READERS = 8
# Before a name is said never to have been there, about this many releases of each kind are read.
_SAMPLE = 24
# Releases that cannot be read settle nothing, so a long run of them is not read to its end.
_MOST_UNREAD = 8


class Edge(NamedTuple):
    good: int
    bad: int


class Timeline:
    """Good is a release that would not give the error: it has the name, or does not ask for it."""

    def __init__(self, releases: Sequence[Release], look: Callable[[Release], Mark]) -> None:
        self.releases, self._look = releases, look
        self.seen: dict[int, Mark] = {}
        last = len(releases) - 1
        self._series_ends = [n for n in range(last) if releases[n].series != releases[n + 1].series] + [last]

    def read(self, positions: Iterable[int]) -> list[Mark]:
        positions = list(positions)
        new = [each for each in dict.fromkeys(positions) if each not in self.seen]
        with ThreadPoolExecutor(_READERS) as pool:
            self.seen.update(zip(new, pool.map(lambda n: self._look(self.releases[n]), new), strict=True))
        return [self.seen[each] for each in positions]

    def around(self, start: int) -> list[Edge]:
        """The nearest edge on each side of a bad release, the nearer first."""
        sides = (range(start - 1, -1, -1), range(start + 1, len(self.releases)))
        # Most names are lost and not gained, so the newest alone tells whether to look ahead.
        is_good_now = Mark.GOOD in self.read([*sides[1][-1:]])
        if not (self._leap(sides[0]) or is_good_now or self._leap(sides[1])):
            self.read(self.sample())
        found = (self.nearest(start, side) for side in sides)
        return sorted(filter(None, found), key=lambda edge: abs(edge.good - start))

    def nearest(self, start: int, side: range) -> Edge | None:
        """The first good release on that side, if the one before it is known to be bad."""
        good = next((n for n in side if self.seen.get(n) is Mark.GOOD), None)
        if good is None:
            return None
        low, high = sorted((start, good))
        between = {n: mark for n, mark in self.seen.items() if low <= n <= high} | {start: Mark.BAD}
        pairs = edges(between, self.read, self._at_series)
        before, after = min(pairs, key=lambda pair: abs(pair[0] - start))
        if after - before > 1:
            return None
        return Edge(before, after) if self.seen.get(before) is Mark.GOOD else Edge(after, before)

    def filled(self) -> list[Mark | None]:
        """With every edge placed, and each release between two that agree taken to be as they are."""
        edges(self.seen, self.read, self._at_series)
        marks: list[Mark | None] = [None] * len(self.releases)
        for position in decisive(self.seen):
            marks[position] = self.seen[position]
        for low, high in pairwise(decisive(self.seen)):
            if self.seen[low] is self.seen[high]:
                marks[low:high] = [self.seen[low]] * (high - low)
        return marks

    def sample(self) -> list[int]:
        everything = range(len(self.releases))
        return sorted({0, *_thinned(self._series_ends), *_thinned(everything)})

    def _leap(self, side: range) -> bool:
        """Outward by ever more series, until a release is good."""
        ends = [n for n in side if n in self._series_ends]
        stops = ends if len(ends) > 2 else side
        far = (stops[distance - 1] for distance in strides(1, 3, len(stops)))
        return any(Mark.GOOD in self.read([position]) for position in (*side[:1], *far))

    def _at_series(self, seen: object, gap: Gap) -> list[int]:
        """Nearly every name comes and goes with a new series."""
        if sum(mark is Mark.SKIP for mark in self.seen.values()) > _MOST_UNREAD + len(self.seen) // 2:
            return []
        return at_series_ends([each.series for each in self.releases], gap)


def _thinned(positions: Sequence[int]) -> Sequence[int]:
    return positions[:: -max(len(positions) // _SAMPLE, 1)]
