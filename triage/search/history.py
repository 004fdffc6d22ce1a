"""A package's releases as the search sees them: positions, and what each probed one showed."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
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


@dataclass(frozen=True, eq=False)
class History:
    series: Sequence[Hashable]
    """For each release. The patch releases of one minor version form a series."""
    start: int
    """The reporter's release, near which a change is likelier. `ANYWHERE` makes all places as likely."""
    uploaded: Sequence[float | None] = ()
    clues: Sequence[Clue] = ()
    reported: float | None = None
    """When the bug was reported."""
    majors: Collection[int] = ()
    """The first release of each major version."""
    yanked: Collection[int] = ()
    unbuilt: Collection[int] = ()
    """Those with no wheel for this Python."""
    costs: Mapping[int, float] = field(default_factory=dict)
    """Of the probes that are dearer than most, which cost 1."""
    large: Collection[int] = ()
    """Those that would first need a download the size of torch."""

    @classmethod
    def of(
        cls, releases: Sequence[Release], start: int, reported: datetime | None, unbuilt: Collection[int]
    ) -> "History":
        series = [release.series for release in releases]
        return cls(
            series,
            start,
            [release.uploaded.timestamp() if release.uploaded else None for release in releases],
            reported=reported.timestamp() if reported else None,
            majors={n for n in range(1, len(series)) if series[n][:2] != series[n - 1][:2]},
            yanked={n for n, release in enumerate(releases) if release.yanked},
            unbuilt=unbuilt,
        )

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

    def parent(self, position: int) -> int:
        """The release that it grew from. A new series lacks what an older one was given later."""
        own, parent = self.time(position), position - 1
        while own and parent > 0 and self.opens_series(position) and (self.time(parent) or 0) > own:
            parent -= 1
        return parent

    def time(self, position: int) -> float | None:
        return self.uploaded[position] if self.uploaded else None


def marks(results: Mapping[int, Result]) -> Seen:
    return {position: Mark.of(result.outcome) for position, result in results.items()}


def decisive(seen: Mapping[int, Hashable]) -> list[int]:
    return sorted(position for position, mark in seen.items() if mark is not Mark.SKIP)


def transitions(seen: Mapping[int, Hashable]) -> list[tuple[int, int]]:
    """Pairs of one good and one bad release with nothing good or bad seen between them."""
    return [(low, high) for low, high in pairwise(decisive(seen)) if seen[low] != seen[high]]


def stretches(seen: Mapping[int, Hashable], low: int, high: int) -> Iterator[tuple[int, int]]:
    """Neighbouring probed releases from `low` to `high` that have unprobed ones between them."""
    probed = sorted(position for position in seen if low <= position <= high)
    return ((left, right) for left, right in pairwise(probed) if right - left > 1)
