"""The locker's rules for whole environments: that of a day, the newest, and either with some packages held back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Self

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock
from triage.model.pins import PYTHON, Pins, name_of, pinned_version, with_pins
from triage.model.release import last_patches
from triage.oracle.locker import Cell, Locker

Holds = Mapping[str, Version | None]
"""None leaves a package out, unless another requires it."""

# Older test runners do not start on any Python that a probe can use.
_OLDEST_RUNNER = datetime(2019, 6, 1, tzinfo=UTC)
_RUNNER = "pytest"
# uv builds through an interface that setuptools gained in 2019.
_OLDEST_TOOLS = datetime(2020, 1, 1, tzinfo=UTC)
_MOST_FLOORS = 4
_USUAL_PACE = timedelta(days=120)


@dataclass(frozen=True)
class Wholes:
    """Each method that gives a lock raises Unavailable where there is none."""

    locker: Locker
    wanted: Sequence[Requirement]
    """What the subject needs by name, with the limits that the user has declared."""
    holds: Pins = field(default_factory=dict)
    slow_to_build: Collection[str] = ()
    """Even resolving an old sdist of one may compile for minutes, and uv would try one after the other."""

    def adding(self, names: Iterable[str]) -> Self:
        return replace(self, wanted=[*self.wanted, *map(Requirement, names)])

    def unpinned(self, only: Collection[str] = ()) -> Self:
        """A pin says what is installed, and not what may be. The packages in `only` lose any limit."""
        free = {name_of(each): None for each in self.wanted if not each.url and pinned_version(each)}
        return replace(self, wanted=with_pins(self.wanted, free | dict.fromkeys(only)))

    def on_day(self, day: datetime, python: Interpreter, kept: Pins) -> Lock:
        """As a virtualenv of that day was, setuptools included. `kept` stays, with no more of today than it needs."""
        tools = self._build_tools(day, python)
        locks = self.locker.locks.building_with(list(map(str, with_pins((), tools))), self.slow_to_build)
        wanted = list(self.wanted)
        # Being pinned for the builds frees these from the date.
        for name, version in tools.items():
            own = [each for each in wanted if name_of(each) == name]
            if (own or name == "setuptools") and all(not e.url and version in e.specifier for e in own):
                wanted = with_pins(wanted, {name: version})
        if day < _OLDEST_RUNNER and _RUNNER in map(name_of, wanted):
            runner = locks.resolve([Requirement(_RUNNER)], python, _OLDEST_RUNNER, {})
            free = {name_of(each) for each in wanted if each.specifier} - {_RUNNER}
            wanted = with_pins(wanted, {n: runner.version_of(n) for n in runner.packages.keys() - free})
        lock = self._resolve(wanted, python, day, {}, locks)
        if guessed := self._guessed_for(day, lock):
            with suppress(Unavailable):
                lock = self._resolve([*wanted, *guessed], python, day, {}, locks)
        if moved := {
            name: version for name, version in kept.items() if lock.version_of(name) not in (None, version)
        }:
            # It may need a newer setuptools than that day's.
            wanted = with_pins([*self.wanted, *map(Requirement, tools.keys() & lock.packages.keys())], moved)
            lock = self._resolve(wanted, python, None, lock.packages, locks)
        return replace(lock, as_of=day)

    def _guessed_for(self, day: datetime, lock: Lock) -> list[Requirement]:
        """Some indexes do not say when a release came out. Such a package goes back at the usual pace."""
        back, limits = (datetime.now(UTC) - day) // _USUAL_PACE, []
        for name, version in lock.versions.items():
            listed = [e for e in self.locker.index.releases(name) if e.is_stable and e.version <= version]
            if listed and not listed[-1].uploaded:
                limits.append(Requirement(f"{name}<={last_patches(listed)[-back - 1 :][0].version.public}"))
        return limits

    def _build_tools(self, day: datetime, python: Interpreter) -> dict[str, Version]:
        """That day's, unless those are too old for the Python or for uv."""
        released = datetime(2011 + python.version.minor, 11, 1, tzinfo=UTC)
        moment, tools = max(day, released, _OLDEST_TOOLS), {}
        for name in ("setuptools", "wheel"):
            usable = (
                e
                for e in self.locker.index.releases(name)
                if e.is_stable and not e.python_needed(python.version)
            )
            if then := [each.version for each in usable if (each.uploaded or moment) <= moment]:
                tools[name] = then[-1]
        return tools

    def newest(self, own: Lock, only: Collection[str] = ()) -> Lock:
        """Nothing goes back. With `only`, the others move no more than those need."""
        prefer = {name: value for name, value in own.packages.items() if only and name not in only}
        floors = [Requirement(f"{name}>={version.public}") for name, version in own.versions.items()]
        first = [Requirement(name) for name in only]
        with suppress(Unavailable):
            return self._resolve([*first, *self.wanted, *_addresses(own), *floors], own.python, None, prefer)
        # The installed packages may rule each other out.
        return self._resolve([*first, *self.wanted, *_addresses(own)], own.python, None, prefer)

    def holding(self, top: Lock, held: Holds, good: Lock) -> Lock:
        """As near to `top` as the held packages allow, and nothing further from it than in `good`."""
        minor = held.get(PYTHON)
        python = self.locker.locks.pythons.exactly(minor) if minor else top.python
        pins = {name: version for name, version in held.items() if version and name != PYTHON}
        if not held and self._is_met(top):
            return top
        tops, floors = top.versions, good.versions
        floor_of = {
            name: f">={floor.public}" for name, floor in floors.items() if floor <= tops.get(name, floor)
        }
        limited = [each for each in self.wanted if _admits(each, top) and _admits(each, good)]
        bare = with_pins(self.wanted, {name_of(each): None for each in self.wanted if not each.url})
        named = [*limited, *bare, *_addresses(top)]
        installed = [Requirement(name + floor_of.get(name, "")) for name in tops if name not in held]
        try:
            return self._resolve(with_pins([*named, *installed], pins), python, top.as_of, top.packages)
        except Unavailable as failure:
            if failure.cause is not Cause.CONFLICT:
                raise
        # A package that only the newer releases need may be what stands in the way.
        shared = [each for each in installed if name_of(each) in floors]
        return self._resolve(with_pins([*named, *shared], pins), python, top.as_of, top.packages)

    def stepped(self, lock: Lock, pins: Pins) -> Lock:
        """With these versions, and as little else moved as can be."""
        extras = [each for each in self.wanted if each.extras and name_of(each) in lock.packages]
        requirements = with_pins([*extras, *_addresses(lock)], lock.versions)
        base = Baseline(tuple(requirements), lock.python, None, lock)
        loose = self.locker.lock(Cell(base, pins, holds=self.holds))
        nearer = self._of_the_day(base, loose, pins) if PYTHON not in pins else {}
        return (
            nearer and self.locker.lock_or_none(Cell(base, {**nearer, **pins}, holds=self.holds))
        ) or loose

    def needing_floors(self, lock: Lock, capped: Collection[str]) -> list[str]:
        """Given only caps, a resolver may go far back in one package to keep another at its newest."""
        versions, floors = lock.versions, list[str]()
        free = {name_of(each): None for each in self.wanted if not _admits(each, lock)}
        caps = [Requirement(f"{name}<={versions[name].public}") for name in capped if name in versions]
        named = set(map(name_of, [*self.wanted, *caps]))
        for _ in range(_MOST_FLOORS):
            limits = [Requirement(f"{name}>={versions[name].public}") for name in floors]
            try:
                given = self._resolve([*with_pins(self.wanted, free), *caps, *limits], lock.python, None, {})
            except Unavailable:
                break
            if not (older := [name for name, v in given.versions.items() if v < versions.get(name, v)]):
                break
            floors += [name for name in older if name in named] or older
        return floors

    def _of_the_day(self, base: Baseline, loose: Lock, pins: Pins) -> dict[str, Version]:
        """A package that must make room need not go to its newest, where other failures may lie."""
        index, nearer = self.locker.index, {}
        day = index.day_after(pins)
        for name, moved in base.displaced(loose, pins).items() if day else ():
            then = [
                e.version
                for e in index.releases(name)
                if e.is_stable and day and e.uploaded and e.uploaded <= day
            ]
            if then and base.pins[name] < then[-1] < Version(moved):
                nearer[name] = then[-1]
        return nearer

    def _is_met(self, lock: Lock) -> bool:
        return all(name_of(each) in lock.packages or each.marker for each in self.wanted)

    def _resolve(
        self,
        wanted: Sequence[Requirement],
        python: Interpreter,
        day: datetime | None,
        prefer: Mapping[str, str],
        locks: Locks | None = None,
    ) -> Lock:
        if PYTHON in self.holds:
            python = self.locker.locks.pythons.exactly(self.holds[PYTHON])
        pins = {name: version for name, version in self.holds.items() if name != PYTHON}
        return (locks or self.locker.locks).resolve(with_pins(wanted, pins), python, day, prefer)


class BareWholes(Wholes):
    """For a new virtualenv, which has no package that nothing requires."""

    def holding(self, top: Lock, held: Holds, good: Lock) -> Lock:
        return self.stepped(top, {name: version for name, version in held.items() if version})

    def stepped(self, lock: Lock, pins: Pins) -> Lock:
        """A package that is there only because it was held stays, since another may use it without saying so."""
        return self.beside(lock, {**self._unasked(lock), **pins})

    def beside(self, lock: Lock, pins: Pins) -> Lock:
        """What is wanted and these, each as in the lock where it can be."""
        return self._resolve(with_pins(self.wanted, pins), lock.python, None, lock.packages)

    def added_to(self, lock: Lock) -> dict[str, Version]:
        """Its packages that nothing requires."""
        unasked = self._unasked(lock)
        return {
            name: version
            for name, version in unasked.items()
            if name not in self.beside(lock, {n: v for n, v in unasked.items() if n != name}).packages
        }

    def _unasked(self, lock: Lock) -> dict[str, Version]:
        required = self.beside(lock, {}).packages
        return {name: version for name, version in lock.versions.items() if name not in required}


def _addresses(lock: Lock) -> list[Requirement]:
    return [Requirement(f"{name} @ {value}") for name, value in lock.packages.items() if "://" in value]


def _admits(requirement: Requirement, lock: Lock) -> bool:
    version = lock.version_of(name_of(requirement))
    return not version or SpecifierSet(str(requirement.specifier)).contains(version, prereleases=True)
