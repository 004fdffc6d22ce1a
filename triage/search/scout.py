"""From a failing environment to one nearby that works, when nobody has named a package or a good version.

Moves are tried from the cheap and likely to the dear and unlikely:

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
from itertools import count, takewhile
from typing import NamedTuple

from packaging.version import Version

from triage.model.observation import Result
from triage.model.pins import PYTHON
from triage.model.release import Release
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


class Found(NamedTuple):
    good: Result
    last_bad: Result | None
    """The move before it, which was not yet enough."""


class _Climb(NamedTuple):
    found: Found | None = None
    wall: int | None = None
    """The first rung that fails in another way."""


@dataclass(frozen=True)
class Scout:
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
        return next(filter(None, self._attempts(results)), None)

    def _attempts(self, results: Results[Move]) -> Iterator[Found | None]:
        yield self._climb([self._move(said)] if (said := self._as_said()) else [], [1], results, 0).found
        light = [name for name in self.earlier if name not in self.heavy]
        pointed = [name for name in self.pointed if name in light]
        likeliest = {name: rungs[0] for name in pointed[:1] if (rungs := self._series_back(name))}
        opening = [self._move(rungs) for rungs in (likeliest, self._at_last_commit(light)) if rungs]
        yield from (Found(each, None) for each in results.of_all(opening) if self.mark(each) is Mark.GOOD)
        for name in pointed:
            yield self._alone(name, results, 2 if name == pointed[0] else 1)
        yield self._climb(self._by_date(light), _RECENT, results, 0).found
        steps = {name: rungs[0] for name in light if (rungs := self._series_back(name))}
        yield self._climb([self._move(steps)] * bool(steps), [1], results, 0).found
        yield from (self._alone(name, results, 1) for name in self.pointed if name in self.heavy)
        if self.quick:
            return
        for name in sorted(self.pointed, key=self.heavy.__contains__):
            yield self._alone(name, results, None)
        yield self._far_back(results)
        pythons = [Move(((PYTHON, version),)) for version in self.pythons]
        yield self._climb(pythons, range(1, _OLDER_PYTHONS + 1), results, 0).found

    def _move(self, rungs: Mapping[str, int]) -> Move:
        return Move(tuple((name, self.earlier[name][rung].version) for name, rung in rungs.items()))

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
        return [ends[n - 1] for n in _growing(1, 2, len(ends))]

    def _alone(self, name: str, results: Results[Move], most: int | None) -> Found | None:
        moves = [Move(((name, release.version),)) for release in self.earlier[name][1:]]
        tries = self._series_back(name)
        if most is None:  # The bug may be as old as the oldest series, but not as its first release.
            tries += [len(moves)] * (len(moves) not in tries and len(tries) < 3)
        # Past the first series that still fails, a good release just before a wall is a long shot.
        is_near = most and tries and self.mark(results.of(moves[tries[0] - 1])) is Mark.SKIP
        return self._climb(
            moves, tries[:most], results, _HALVINGS_FOR_ONE if is_near or not most else 0
        ).found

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

    def _far_back(self, results: Results[Move]) -> Found | None:
        floors: dict[str, int] = {}
        reached = _RECENT[-1]
        for _ in range(_MOST_WALLS + 1):
            moves = self._by_date(list(self.earlier), floors)
            climb = self._climb(moves, _growing(reached, 3, len(moves)), results, len(moves))
            if climb.wall is None:
                return climb.found
            before = dict(moves[climb.wall - 2].versions) if climb.wall > 1 else {}
            name, version = next(
                pair for pair in moves[climb.wall - 1].versions if before.get(pair[0]) != pair[1]
            )
            floors[name] = [release.version for release in self.earlier[name]].index(version) - 1
            reached = max(climb.wall - 1, 1)
        return None

    def _climb(
        self, moves: Sequence[Move], tries: Sequence[int], results: Results[Move], halvings: int
    ) -> _Climb:
        """Rungs count from 1. At one that fails in another way, the good ones may lie just before it."""
        low, last_bad = 0, None
        rungs = list(dict.fromkeys(min(rung, len(moves)) for rung in tries if moves))
        high = None
        while rungs:
            result = results.of(moves[(rung := rungs.pop(0)) - 1])
            if (mark := self.mark(result)) is Mark.GOOD:
                return _Climb(Found(result, last_bad))
            if mark is Mark.BAD:
                low, last_bad = rung, result
            else:
                high = rung
            if high is not None:
                rungs = [(low + high) // 2] if high - low > 1 and halvings > 0 else []
                halvings -= 1
        return _Climb(wall=high)


def _growing(first: int, factor: int, last: int) -> list[int]:
    return [
        *takewhile(lambda n: n < last, (first * factor**power for power in count())),
        *[last] * (last > 0),
    ]
