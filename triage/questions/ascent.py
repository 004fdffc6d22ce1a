"""From an environment that works to the one nearest a goal that still does.

Two steps take turns until neither changes anything:

    lift       Everything goes to the goal but the held packages. While that fails, `fewest` finds one more to hold.
    advance    Each held package goes as far towards the goal as `edges` finds that it can, with the rest unchanged.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from packaging.version import Version

from triage.model.cause import Cause, Unavailable
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins, describe_move, describe_pins
from triage.model.release import Release
from triage.oracle.wholes import Holds, Wholes
from triage.questions.missing_name import foreseer
from triage.questions.suspects import suspects_between
from triage.questions.trials import Failure, Trying
from triage.search.edges import Gap, at_series_ends, edges, middle
from triage.search.fewest import by_prefixes
from triage.search.history import Mark

# Each round holds or frees something, so this only guards against a subject that contradicts itself.
_MOST_ROUNDS = 40


class Stop(NamedTuple):
    """Why a held package goes no further."""

    version: Version
    result: Result
    beside: Lock
    """The environment from which it was tried."""
    nearest_run: tuple[Version, Result] | None = None
    """The first release from there on that could be installed, and failed."""


@dataclass
class Ascent:
    trials: Trying
    wholes: Wholes
    top: Lock
    proven: Result
    """The latest run of the whole subject that passed."""
    held: dict[str, Version | None] = field(default_factory=dict)
    suspected: Mapping[str, Version] = field(default_factory=dict)
    """For some held packages, the release that is likeliest to stop them."""
    stops: dict[str, Stop] = field(default_factory=dict)
    _evidence: dict[str, Result] = field(default_factory=dict)
    """For each held package, the failure that went when it was held."""

    def __post_init__(self) -> None:
        self._current = self._good
        if self._good.python.minor != self.top.python.minor:
            self.held[PYTHON] = self._good.python.version

    @property
    def _good(self) -> Lock:
        assert self.proven.lock
        return self.proven.lock

    def climb(self) -> None:
        for _ in range(_MOST_ROUNDS):
            self._lift()
            before = self._current
            for name in sorted(self.held, key=PYTHON.__eq__):
                self._advance(name)
            if self._current == before and not self._advance_in_pairs():
                return

    def _holding(self, held: Holds, *, whole: bool = False) -> Result:
        pins = {name: version or "left out" for name, version in held.items()}
        label = f"holding {describe_move(dict(reversed(pins.items())))}" if held else "with nothing held back"
        return self.trials.of(partial(self.wholes.holding, self.top, held, self._good), label, whole=whole)

    def _passing(self, held: Holds) -> Result:
        result = self._holding(held)
        return self._holding(held, whole=True) if result.outcome.is_good else result

    def _lift(self) -> None:
        culls: list[tuple[Failure, list[str]]] = []
        while not (result := self._passing(self.held)).outcome.is_good:
            self._prove_the_current()
            if not (culprits := self._cull(result)):
                self._stay_with_the_proven(result)
                return
            culls.append((self.trials.failures(result)[0], culprits))
            self.held |= {name: self._good.version_of(name) for name in culprits}
            self._evidence |= dict.fromkeys(culprits, result)
        # A failure that came back was only hidden, as when one of two packages that go together was held.
        for first, (failure, _) in enumerate(culls):
            again = [at for at, (other, _) in enumerate(culls) if other == failure and at > first + 1]
            needless = {name for _, names in culls[first : again[0]] for name in names} if again else set()
            fewer = {name: version for name, version in self.held.items() if name not in needless}
            if fewer != self.held and (freed := self._passing(fewer)).outcome.is_good:
                self.held, result = fewer, freed
        self.proven, self._current = result, result.lock or self._current

    def _prove_the_current(self) -> None:
        """So that a package which is held back loses none of the way that it has come."""
        if self._current != self._good:
            result = self.trials.of(lambda: self._current, "as far as it has come", whole=True)
            self.proven = result if result.outcome.is_good else self.proven

    def _cull(self, failing: Result) -> list[str]:
        """The fewest packages that must go back for its commonest failure to go."""
        good, bad, failure = self._good, failing.lock or self.top, self.trials.failures(failing)[0]
        differing = [
            name
            for name in good.differences(bad)
            if name not in (PYTHON, *self.wholes.holds)
            and (name not in self.held or self.held[name] != good.version_of(name))
            and (good.version_of(name) or self.top.version_of(name))
        ]
        ranked, likely = suspects_between(self.trials.oracle_of(failing), failing, good, differing)

        def mark(names: Sequence[str]) -> Mark:
            result = self._holding(self.held | {name: good.version_of(name) for name in names})
            if result.cause is Cause.CONFLICT:  # One that is held further on may rule these out.
                result = self._holding({name: good.version_of(name) for name in (*self.held, *names)})
            if failure in self.trials.failures(result):
                return Mark.BAD
            return Mark.GOOD if result.observation else Mark.SKIP

        def likeliest_first(seen: object, gap: Gap) -> list[int]:
            first = gap[0].start
            return (
                [first]
                if first <= 2 and first <= likely
                else [likely]
                if likely in gap[0]
                else middle(seen, gap)
            )

        return by_prefixes(ranked, lambda mixtures: list(map(mark, mixtures)), Mark.GOOD, likeliest_first)

    def _stay_with_the_proven(self, failing: Result) -> None:
        """Where no mixture of the two works, each package is left to advance by itself."""
        self._current = good = self._good
        names = [
            name for name in good.differences(self.top) if good.version_of(name) and self.top.version_of(name)
        ]
        self.held = {name: good.version_of(name) for name in names if name not in self.wholes.holds}
        self._evidence |= dict.fromkeys(self.held, failing)

    def _advance(self, name: str) -> None:
        stop, start = self.stops.get(name), self._current
        if stop and stop.beside == start:
            return
        releases = self._way_of(name)
        results: dict[int, Result] = {}

        def look(positions: Sequence[int]) -> list[Mark]:
            for at in (each for each in positions if each not in results):
                results[at] = self._step(start, {name: releases[at].version})
            return [_mark(results[at], is_last=at == len(releases) - 1) for at in positions]

        seen, last = {0: Mark.GOOD}, len(releases) - 1
        foreseen = partial(self._foreseen, name, releases)
        edge = None if stop or name not in self._evidence else foreseen(self._evidence[name], last, 0)
        # What stopped it before most likely still does.
        likely = stop.version if stop else self.suspected.get(name)
        known = [at for at, each in enumerate(releases) if at and each.version == likely]
        known = known if stop else [side for at in known for side in (at - 1, at)]
        for position in (*known, *((edge - 1, edge) if edge else ()), last):
            if position and Mark.BAD not in seen.values():
                seen[position] = look([position])[0]

        def prior(marks: Mapping[int, Mark], gap: Gap) -> list[int]:
            low, high = gap[0].start - 1, gap[-1].stop
            later = foreseen(results[high], high, low) if high in results else None
            sides = [at for at in ((later - 1, later) if later else ()) if any(at in each for each in gap)]
            return sides[:1] or at_series_ends([each.series for each in releases], gap)

        edges(seen, look, prior)
        best = max((at for at, result in results.items() if result.outcome.is_good), default=0)
        self._current = (results[best].lock or start) if best else start
        # Where others made room on the way, the next release is tried again beside what they are now.
        if start.differences(self._current).keys() - {name} and best < last:
            self._advance(name)
        else:
            failed = [at for at in sorted(results) if at > best and results[at].outcome is Outcome.BUG]
            run = (releases[failed[0]].version, results[failed[0]]) if failed else None
            self._settle(name, releases[best + 1 :], results.get(best + 1), run)

    def _settle(
        self, name: str, beyond: Sequence[Release], failure: Result | None, run: tuple[Version, Result] | None
    ) -> None:
        current = self._current
        self.held = {each: current.version_of(each) for each in self.held}
        self.stops.pop(name, None)
        if beyond:
            self.stops[name] = Stop(
                beyond[0].version, failure or self._step(current, {name: beyond[0].version}), current, run
            )
            self.trials.oracle.progress.note(
                f"So far: {name} stays at {self.held[name]}, since {beyond[0].version} fails."
            )
        elif self.top.version_of(name):
            del self.held[name]

    def _step(self, start: Lock, pins: Pins) -> Result:
        label = describe_pins(pins)
        result = self.trials.of(partial(self.wholes.stepped, start, pins), label)
        if PYTHON in pins and not result.observation:  # Another Python may need newer releases.
            return self._holding(self.held | dict(pins))
        return result

    def _foreseen(
        self, name: str, releases: Sequence[Release], failure: Result, failing: int, passing: int
    ) -> int | None:
        return (
            None
            if name == PYTHON
            else foreseer(self.trials.oracle_of(failure), name, releases)(failure, failing, passing)
        )

    def _way_of(self, name: str) -> list[Release]:
        """Its present release, and then those on the way to the goal's. An added package's goal is its newest."""
        locker, python = self.trials.oracle.locker, self._current.python
        own, goal = self._current.version_of(name), self.top.version_of(name)
        if name == PYTHON:
            minors = [each.version for each in locker.locks.pythons.minors(self.top.python)]
            listed = [Release(each) for each in minors if each.minor != python.version.minor]
        else:
            listed = [each for each in locker.index.releases(name) if each.is_stable or each.version == goal]
            listed = [each for each in listed if not each.python_needed(python.version)]
        if not own:
            return [Release(Version("0")), *(each for each in listed if each.version == goal)]
        if goal and goal < own:
            way = [each for each in reversed(listed) if goal <= each.version < own]
        else:
            way = [each for each in listed if own < each.version <= (goal or each.version)]
        return [(name != PYTHON and locker.index.release(name, own)) or Release(own), *way]

    def _advance_in_pairs(self) -> bool:
        """Two that fail alone may work together, where the one's failure points at the other."""
        for name, stop in self.stops.items():
            others = [each for each in self.stops if each not in (name, PYTHON) and each in self.held]
            if not (name in self.held and stop.result.observation and others):
                continue
            ranked, likely = suspects_between(
                self.trials.oracle_of(stop.result), stop.result, self._current, others, with_runner=False
            )
            for other in ranked[:likely]:
                goals = {each: version for each in (name, other) if (version := self.top.version_of(each))}
                for pins in ({name: stop.version, other: self.stops[other].version}, goals):
                    if len(pins) == 2 and (result := self._step(self._current, pins)).outcome.is_good:
                        self._current = result.lock or self._current
                        self.held = {each: self._current.version_of(each) for each in self.held}
                        return True
        return False

    def reasons(self) -> dict[str, Stop]:
        """For the held packages that would move if they alone were let go. The others only follow."""
        held = dict(self.held)
        for name in [each for each in reversed(held) if each in self.stops]:
            rest = {each: version for each, version in held.items() if each != name}
            try:
                if self.wholes.holding(self.top, rest, self._good) == self._good:
                    held = rest
            except Unavailable:
                continue
        return {name: stop for name, stop in self.stops.items() if name in held and stop.beside == self._good}


def _mark(result: Result, *, is_last: bool) -> Mark:
    """The search needs a bad end, whatever kept that release from working."""
    if result.outcome.is_good:
        return Mark.GOOD
    return Mark.BAD if is_last or result.outcome is Outcome.BUG else Mark.SKIP
