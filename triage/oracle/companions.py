"""The locker's rules for the other packages, when some leave a baseline and as little else as possible changes."""

from collections.abc import Collection, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace

from packaging.requirements import Requirement
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock
from triage.model.pins import Pins, name_of, with_pins


@dataclass(frozen=True)
class Departure:
    """Each method is one `Way`, and raises Unavailable where that gives no lock."""

    locks: Locks
    base: Baseline
    pins: Pins
    python: Interpreter

    @property
    def heavy(self) -> frozenset[str]:
        releases = {name: self.locks.index.release(name, version) for name, version in self.base.pins.items()}
        return frozenset(
            name for name, each in releases.items() if each and each.is_heavy(self.python.version)
        )

    def held(self) -> Lock:
        return self._resolve(with_pins(self.base.requirements, self.pins))

    def loosened(self) -> Lock:
        """The pins that are in the way go to their nearest releases that fit. A large download moves last."""
        try:
            return self.held()
        except Unavailable as failure:
            if failure.cause is not Cause.CONFLICT:
                raise
        if (heavy := self.heavy) - self.pins.keys():
            with suppress(Unavailable):
                return self._moving_fewest(self.base.pins.keys() - heavy)
        return self._moving_fewest(self.base.pins.keys())

    def towards(self, lender: Lock) -> Lock:
        """Whatever has to move goes to the lender's version, so that no release comes in that neither side has."""
        lock = self.loosened()
        differing = self.base.lock.differences(lock).keys() & self.base.packages.keys() - self.pins.keys()
        lent = {
            name: version
            for name in sorted(differing & lock.packages.keys())
            if (version := lender.version_of(name))
        }
        if all(lock.version_of(name) == version for name, version in lent.items()):
            return lock
        with suppress(Unavailable):
            return replace(self, pins={**self.pins, **lent}).towards(lender)
        return lock

    def forced(self) -> Lock:
        try:
            return self.loosened()
        except Unavailable as failure:
            if failure.cause is not Cause.CONFLICT:
                raise
            requirements = with_pins(self.base.requirements, self.pins)
            with suppress(Unavailable):
                return self._resolve(
                    requirements, [str(each) for each in requirements if name_of(each) in self.pins]
                )
            raise

    def near(self, exact: Collection[str]) -> Lock:
        base = self.base
        targets = {name: version for name, version in self.pins.items() if name not in exact}
        held = {name: version for name, version in self.pins.items() if name in exact}
        free = with_pins(base.requirements, {**dict.fromkeys(base.pins), **held})
        ceilings = [Requirement(f"{name}<={version.public}") for name, version in targets.items()]
        preferred = replace(base.lock, packages={**base.packages, **{n: str(v) for n, v in targets.items()}})
        start = replace(self, base=replace(base, resolved=preferred, is_consistent=True), pins=targets)
        try:
            return start._resolve([*free, *ceilings])
        except Unavailable as failure:
            if failure.cause is not Cause.CONFLICT:
                raise
            return start._resolve(free)

    def _moving_fewest(self, movable: Set[str]) -> Lock:
        base, pins = self.base, self.pins
        # Asked for everything at once, uv may keep a dependency as it is, and go back years in what needs it.
        # A plain install starts from the new package, so what that moves is settled first.
        asked = [each for each in with_pins(base.requirements, pins) if name_of(each) in pins or each.url]
        try:
            along = base.displaced(self._resolve(asked), pins)
            lock = self._with_free(movable, {name: Version(along[name]) for name in along.keys() & movable})
        except Unavailable:
            lock = self._with_free(movable)
        # The resolver keeps each version unless it gets in the way, which need not move the fewest.
        for name in list(moved := base.displaced(lock, pins)):
            if name in moved and len(moved) > 1:
                with suppress(Unavailable):
                    other = self._with_free(moved.keys() - {name})
                    fewer = base.displaced(other, pins)
                    if all(_lies_between(base.pins[n], Version(fewer[n]), Version(moved[n])) for n in fewer):
                        lock, moved = other, fewer
        return lock

    def _with_free(self, names: Iterable[str], settled: Pins | None = None) -> Lock:
        return self._resolve(
            with_pins(self.base.requirements, {**dict.fromkeys(names), **(settled or {}), **self.pins})
        )

    def _resolve(self, requirements: Sequence[Requirement], overrides: Sequence[str] = ()) -> Lock:
        """Every version is kept that can be. One that cannot moves no further than the day after the pins."""
        base, python = self.base, self.python
        moved = {name: version for name, version in self.pins.items() if base.version_of(name) != version}
        as_of = base.as_of and max(base.as_of, self.locks.index.day_after(moved) or base.as_of)
        staying = base.bystanders if python == base.python else {}
        if not base.is_consistent:
            requirements = with_pins((), moved)
            staying = {**base.packages, **{name: str(version) for name, version in self.pins.items()}}
        try:
            lock = self.locks.resolve(
                requirements, python, as_of, base.packages, staying=staying, overrides=overrides
            )
        except Unavailable:
            if python == base.python or not as_of:
                raise
            # Builds for a newer interpreter come later than the report.
            lock = self.locks.resolve(
                requirements, python, None, base.packages, staying=staying, overrides=overrides
            )
        return replace(lock, packages={n: v for n, v in lock.packages.items() if n not in base.lacking})


def _lies_between(one: Version, middle: Version, other: Version) -> bool:
    return min(one, other) <= middle <= max(one, other)
