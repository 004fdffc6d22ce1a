"""A package's releases as the search sees them: positions, and what each probed one showed."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from triage.model.clue import Clue
from triage.model.observation import Outcome, Result
from triage.model.release import Release


class Mark(StrEnum):
    """The letters let a history be written as `--oo.xx.oo`, with a dot for a release that was not run."""

    GOOD = "o"
    BAD = "x"
    SKIP = "-"

    @classmethod
    def of(cls, outcome: Outcome) -> "Mark":
        return cls.GOOD if outcome.is_good else cls.BAD if outcome is Outcome.BUG else cls.SKIP

    @property
    def opposite(self) -> "Mark":
        return Mark.GOOD if self is Mark.BAD else Mark.BAD


Seen = Mapping[int, Mark]
ANYWHERE = -(10**9)


@dataclass(frozen=True)
class History:
    series: Sequence[Hashable]
    """For each release. The patch releases of one minor version form a series."""
    start: int
    """The reporter's release, near which a change is likelier. `ANYWHERE` makes all places as likely."""
    uploaded: Sequence[float | None] = ()
    clues: Sequence[Clue] = ()
    exact_edges: bool = False
    """Also find the very release at which good ones give way to skips. A table wants it; an answer does not."""

    @classmethod
    def of(
        cls, releases: Sequence[Release], start: int, clues: Sequence[Clue], *, exact_edges: bool
    ) -> "History":
        times = [release.uploaded.timestamp() if release.uploaded else None for release in releases]
        return cls([release.series for release in releases], start, times, clues, exact_edges)

    def __len__(self) -> int:
        return len(self.series)

    def opens_series(self, position: int) -> bool:
        return position == 0 or self.series[position] != self.series[position - 1]

    def series_of(self, position: int) -> range:
        first = last = position
        while not self.opens_series(first):
            first -= 1
        while last + 1 < len(self) and not self.opens_series(last + 1):
            last += 1
        return range(first, last + 1)

    def was_maintained(self, position: int) -> bool:
        """Whether it came out after the release that follows it in version order."""
        own, following = self.time(position), self.time(min(position + 1, len(self) - 1))
        return bool(own and following and own > following)

    def time(self, position: int) -> float | None:
        return self.uploaded[position] if self.uploaded else None


def marks(results: Mapping[int, Result]) -> Seen:
    return {position: Mark.of(result.outcome) for position, result in results.items()}


def decisive(seen: Seen) -> list[int]:
    return sorted(position for position, mark in seen.items() if mark is not Mark.SKIP)


def transitions(seen: Seen) -> list[tuple[int, int]]:
    """Pairs of one good and one bad release with nothing good or bad seen between them."""
    return [(low, high) for low, high in pairwise(decisive(seen)) if seen[low] is not seen[high]]


def stretches(seen: Seen, low: int, high: int) -> Iterator[tuple[int, int]]:
    """Neighbouring probed releases from `low` to `high` that have unprobed ones between them."""
    probed = sorted(position for position in seen if low <= position <= high)
    return ((left, right) for left, right in pairwise(probed) if right - left > 1)
