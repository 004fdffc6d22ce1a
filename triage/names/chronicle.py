"""The releases in which a symbol came or went, and those in which a caller began or ceased to ask for it."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import NamedTuple

from packaging.version import Version

from triage.model.release import Release
from triage.model.symbol import Presence, Symbol
from triage.names.library import Names
from triage.names.timeline import Edge, Timeline
from triage.search.history import Mark

_MOST_MOVES = 3


class Sides(NamedTuple):
    good: Release
    bad: Release
    """Neighbours, of which the good one would not give the error."""

    @property
    def is_removal(self) -> bool:
        return self.good.version < self.bad.version


def readable(releases: Sequence[Release], *own: Version | None) -> list[Release]:
    return [
        each for each in releases if each.files and (not each.version.is_prerelease or each.version in own)
    ]


def position_of(releases: Sequence[Release], version: Version | None) -> int:
    """A version that is not listed, such as a development one, stands just before the next release."""
    last = len(releases) - 1
    return (
        min(bisect_left([each.version for each in releases], Version(version.public)), last)
        if version
        else last
    )


def mark_of(presence: Presence) -> Mark:
    return Mark.GOOD if presence.answer else Mark.BAD if presence.seems_missing else Mark.SKIP


def presence_timeline(names: Names, releases: Sequence[Release], symbol: Symbol, *, skims: bool) -> Timeline:
    return Timeline(releases, lambda release: mark_of(names.has(release, symbol, skims=skims).presence))


def changes_around(names: Names, releases: Sequence[Release], start: int, symbol: Symbol) -> list[Sides]:
    """On each side of a release that lacks it, where that begins."""
    for skims in (True, False):
        found = _sides(releases, presence_timeline(names, releases, symbol, skims=skims).around(start))
        if all(names.has(each.bad, symbol).presence.seems_missing for each in found):
            return found
    return []


def is_never_there(names: Names, releases: Sequence[Release], symbol: Symbol) -> bool:
    """By a sample of the releases that have any source."""
    timeline = presence_timeline(names, releases, symbol, skims=True)
    timeline.read(timeline.sample())
    unknown = (releases[at] for at, mark in timeline.seen.items() if mark is not Mark.BAD)
    return not any(names.tops(each) for each in unknown)


def loss_between(
    names: Names, releases: Sequence[Release], having: Release, lacking: Release, symbol: Symbol
) -> Sides:
    """Where it goes missing on the way from one to the other. Failing that, those two."""
    good, bad = releases.index(having), releases.index(lacking)
    step = 1 if good > bad else -1
    for skims in (True, False):
        timeline = presence_timeline(names, releases, symbol, skims=skims)
        timeline.seen |= {good: Mark.GOOD, bad: Mark.BAD}
        edge = timeline.nearest(bad, range(bad + step, good + step, step))
        if edge and names.has(releases[edge.bad], symbol).presence.seems_missing:
            return _sides(releases, [edge])[0]
    return Sides(having, lacking)


def arrival(names: Names, releases: Sequence[Release], having: int, symbol: Symbol) -> Sides | None:
    """Where a symbol that this release has came in."""
    timeline = presence_timeline(names, releases, symbol, skims=True)
    for distance in (4**power for power in range(6)):
        if timeline.read([having, start := max(having - distance, 0)])[1] is Mark.BAD:
            edge = timeline.nearest(start, range(start + 1, having + 1))
            found = _sides(releases, [edge] if edge else [])
            return next((each for each in found if names.has(each.bad, symbol).presence.seems_missing), None)
    return None


def asking_timeline(
    names: Names, releases: Sequence[Release], symbol: Symbol, paths: Collection[str]
) -> Timeline:
    def look(release: Release) -> Mark:
        asking = names.asking(release, symbol, paths)
        return Mark.SKIP if asking is None else Mark.BAD if asking else Mark.GOOD

    return Timeline(releases, look)


def end_of_asking(
    names: Names, releases: Sequence[Release], start: int, symbol: Symbol, path: str, *, later: bool
) -> Sides | None:
    """The nearest release on one side in which neither that file asks for it, nor one that its code moved to."""
    side = range(start + 1, len(releases)) if later else range(start - 1, -1, -1)
    paths = {path}
    for _ in range(_MOST_MOVES):
        timeline = asking_timeline(names, releases, symbol, sorted(paths))
        timeline.read([*side[-1:]] if later else side[:: max(len(side) // 4, 1)])
        timeline.read([*side[-1:]])
        if not (edge := timeline.nearest(start, side)):
            return None
        (sides,) = _sides(releases, [edge])
        if (others := names.asking(sides.good, symbol, None)) is None:
            return None
        if symbol.kind in ("attribute", "keyword"):  # Other objects may have one of the same name.
            others = sorted(set(others).difference(names.asking(sides.bad, symbol, None) or ()))
        if not others:
            return sides
        paths.update(others)
    return None


def _sides(releases: Sequence[Release], found: Sequence[Edge]) -> list[Sides]:
    return [Sides(releases[edge.good], releases[edge.bad]) for edge in found]
