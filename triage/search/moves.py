"""The moves that `find_good` tries when nobody has named a package or a good version.

They go from the cheap and likely to the dear and unlikely:

1. Packages go to the versions that a report says work. The likeliest package goes back by one series,
   and all go back to the day of the project's last commit.
2. Each package that the error points at goes back by one series, and the likeliest by two.
3. The newest few releases among all that were imported are undone, which catches a break overnight.
4. All go back by one series, which catches an upgrade to a release that is not new.
   Only then does a large download move.
5. Each pointed package goes further back, and then all of them do, by date.
6. Python goes back.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from packaging.version import Version

from triage.model.observation import Result
from triage.model.pins import PYTHON
from triage.model.release import Release
from triage.search.edges import strides
from triage.search.find_good import Found, Ladder, climb, find_good
from triage.search.history import Mark
from triage.search.strategy import Results

_RECENT = (2, 8)
# A package that cannot go further back without failing in another way is left there, this many times.
_MOST_WALLS = 3
_HALVINGS_FOR_ONE = 3
_OLDER_PYTHONS = 2


class Move(NamedTuple):
    """One package goes to this very release. Of several, each gets as near to its own as resolves."""

    versions: tuple[tuple[str, Version], ...]


@dataclass(frozen=True)
class WayBack:
    earlier: Mapping[str, Sequence[Release]]
    """For each suspect, its installed release and then those before it."""
    pointed: Sequence[str]
    mark: Callable[[Result], Mark]
    heavy: frozenset[str] = frozenset()
    """Large downloads, which move only late."""
    pythons: Sequence[Version] = field(default_factory=tuple)
    """Older than the one in use, the nearest first."""
    quick: bool = False
    """Stop after the fourth step."""
    last_commit: datetime | None = None
    said_to_work: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, results: Results[Move]) -> Found | None:
        return find_good(self._ladders(results), self.mark, results)

    def _ladders(self, results: Results[Move]) -> Iterator[Ladder[Move]]:
        light = [name for name in self.earlier if name not in self.heavy]
        pointed = [name for name in self.pointed if name in light]
        yield self._one(self._as_said())
        opening = [self._one(self._one_series_back(pointed[:1])), self._one(self._at_last_commit(light))]
        results.of_all(move for ladder in opening for move in ladder.moves)  # Side by side.
        yield from opening
        yield from (self._a_little_back(name, 2 if name == pointed[0] else 1, results) for name in pointed)
        yield Ladder(self._by_date(light), _RECENT)
        yield self._one(self._one_series_back(light))
        yield from (self._a_little_back(name, 1, results) for name in self.pointed if name in self.heavy)
        if not self.quick:
            yield from map(self._far_back, sorted(self.pointed, key=self.heavy.__contains__))
            yield from self._all_far_back(results)
            pythons = [Move(((PYTHON, version),)) for version in self.pythons]
            yield Ladder(pythons, range(1, _OLDER_PYTHONS + 1))

    def _one(self, rungs: Mapping[str, int]) -> Ladder[Move]:
        move = Move(tuple((name, self.earlier[name][rung].version) for name, rung in rungs.items()))
        return Ladder([move] if rungs else [])

    def _one_series_back(self, names: Sequence[str]) -> dict[str, int]:
        return {name: rungs[0] for name in names if (rungs := self._series_back(name))}

    def _as_said(self) -> dict[str, int]:
        """A version such as 1.2 stands for the newest 1.2.x."""
        rungs = (
            (name, rung)
            for name, said in self.said_to_work.items()
            for rung, release in enumerate(self.earlier.get(name, ()))
            if rung and f"{release.version}.".startswith(f"{said}.")
        )
        return dict(reversed(list(rungs)))

    def _at_last_commit(self, names: Sequence[str]) -> dict[str, int]:
        if not (day := self.last_commit):
            return {}
        existed = {name: [(each.uploaded or day) <= day for each in self.earlier[name]] for name in names}
        return {name: flags.index(True) for name, flags in existed.items() if any(flags) and not flags[0]}

    def _series_back(self, name: str) -> list[int]:
        """The last release of the series 1, 2, 4 and so on before the installed one, and the oldest series's."""
        releases = self.earlier[name]
        ends = [n for n in range(1, len(releases)) if releases[n].series != releases[n - 1].series]
        ends = ends or list(range(1, len(releases)))
        return [ends[n - 1] for n in strides(1, 2, len(ends))]

    def _alone(self, name: str) -> list[Move]:
        return [Move(((name, release.version),)) for release in self.earlier[name][1:]]

    def _a_little_back(self, name: str, series: int, results: Results[Move]) -> Ladder[Move]:
        moves, tries = self._alone(name), self._series_back(name)[:series]
        # Past the first series that still fails, a good release just before a wall is a long shot.
        is_near = tries and self.mark(results.of(moves[tries[0] - 1])) is Mark.SKIP
        return Ladder(moves, tries, _HALVINGS_FOR_ONE if is_near else 0)

    def _far_back(self, name: str) -> Ladder[Move]:
        moves, tries = self._alone(name), self._series_back(name)
        # The bug may be as old as the oldest series, but not as its first release.
        return Ladder(moves, [*tries, len(moves)] if len(tries) < 3 else tries, _HALVINGS_FOR_ONE)

    def _by_date(self, names: Sequence[str], floors: Mapping[str, int] = {}) -> list[Move]:
        """Each move undoes one more release, the newest first. No package goes back further than its floor."""
        undone = []
        for name in names:
            releases = self.earlier[name][: floors.get(name, len(self.earlier[name])) + 1]
            # A back-port is undone with the release above it. Without dates, all go back in step.
            moment = float("inf")
            for depth, release in enumerate(releases[:-1]):
                moment = min(moment, release.uploaded.timestamp() if release.uploaded else -depth)
                undone.append((-moment, depth, name))
        versions: dict[str, Version] = {}
        moves = []
        for _, depth, name in sorted(undone):
            versions[name] = self.earlier[name][depth + 1].version
            moves.append(Move(tuple(versions.items())))
        return moves

    def _all_far_back(self, results: Results[Move]) -> Iterator[Ladder[Move]]:
        """The package that runs into a wall is left just before it, and the others go on."""
        floors: dict[str, int] = {}
        reached = _RECENT[-1]
        for _ in range(_MOST_WALLS + 1):
            moves = self._by_date(list(self.earlier), floors)
            yield (ladder := Ladder(moves, strides(reached, 3, len(moves)), len(moves)))
            if (wall := climb(ladder, self.mark, results).wall) is None:
                return
            before = dict(moves[wall - 2].versions) if wall > 1 else {}
            name, version = next(pair for pair in moves[wall - 1].versions if before.get(pair[0]) != pair[1])
            floors[name] = [release.version for release in self.earlier[name]].index(version) - 1
            reached = max(wall - 1, 1)
