"""From a cell to its lock. The locker alone chooses the Python, and moves the packages that must make room."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from packaging.requirements import Requirement
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.builder import Build
from triage.envs.locks import Locks
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock, Way
from triage.model.pins import PYTHON, Pins, name_of, with_pins
from triage.model.release import Release
from triage.model.uv_output import UvOutput
from triage.oracle.companions import Departure
from triage.oracle.periods import Period
from triage.releases.index import DAY

AllowedPythons = Callable[[Version], bool]


def newer_than(base: Baseline) -> AllowedPythons:
    return lambda python: python > base.python.version


@dataclass(frozen=True)
class Cell:
    """What a question asks for: an environment, with some versions changed."""

    base: Baseline
    pins: Pins = field(default_factory=dict)
    way: Way = Way.LOOSENED
    pythons: AllowedPythons | None = None
    """Those that may stand in for the baseline's, where the pins cannot be had on that."""
    holds: Pins = field(default_factory=dict)
    """Exact whatever the way."""
    immovable: Collection[str] = ()
    """The cell is refused rather than move one of these."""
    large: Collection[str] = ()
    """Likewise, but only to spare a large download."""
    lender: Lock | None = None
    """A package that must make room takes this lock's version, and not the nearest that fits."""

    @property
    def versions(self) -> Pins:
        return {**self.holds, **self.pins}


class Locker:
    """Each method that gives a lock raises Unavailable where there is none."""

    def __init__(self, locks: Locks, *, keeps_python: bool = False) -> None:
        """`keeps_python` is for a subject whose own compiled files suit no other."""
        self.locks, self.needs, self.index = locks, locks.needs, locks.index
        self._keeps_python = keeps_python

    def lock(self, cell: Cell) -> Lock:
        is_of_its_day = cell.way in (Way.AFRESH, Way.OF_THE_NEWER, Way.OF_THE_OLDER)
        if is_of_its_day and self.needs.installed:  # The user's own environment has no day to go back to.
            return self.lock(replace(cell, way=Way.HELD if cell.way is Way.AFRESH else Way.LOOSENED))
        if not is_of_its_day and all(cell.base.version_of(n) == v for n, v in cell.versions.items()):
            return cell.base.lock
        lock = self._on_some_python(cell)
        self._check(cell, lock)
        return lock

    def lock_or_none(self, cell: Cell) -> Lock | None:
        try:
            return self.lock(cell)
        except Unavailable:
            return None

    def python_for(self, releases: Sequence[Release], base: Baseline) -> Interpreter | None:
        """The baseline's if they accept it, or else the nearest newer one that they do."""
        accepted = self._pythons_for(releases, base, newer_than(base))
        return base.python if base.python in accepted else next(iter(accepted), None)

    def minors(self, base: Baseline) -> list[Version]:
        """One Python of each minor version that is at hand, oldest first."""
        return [each.version for each in self.locks.pythons.minors(base.python)]

    def older_pythons(self, base: Baseline) -> list[Version]:
        """The nearest first."""
        older = [each for each in self.minors(base) if each < base.python.version]
        return [] if self._keeps_python else older[::-1]

    def heavy(self, base: Baseline) -> frozenset[str]:
        """The pins that are large downloads."""
        return Departure(self.locks, base, {}, base.python).heavy

    def newest(self, base: Baseline) -> Lock:
        """Every package's newest release, on a newer Python if they need one."""
        names = [name_of(each) for each in base.active if not each.url]
        latest = [
            stable[-1] for name in names if (stable := [r for r in self.index.releases(name) if r.is_stable])
        ]
        requirements = with_pins(base.requirements, dict.fromkeys(names))
        # The date keeps the lock, and so the probe, the same until one of these packages has a new release.
        dates = [release.uploaded for release in latest if release.uploaded]
        as_of = max(dates) + DAY if dates and not self.index.refresh else None
        python = self.python_for(latest, base) or base.python
        return self.locks.resolve(requirements, python, as_of, {}, unconstrained=True)

    def with_builds(
        self, base: Baseline, neighbour: Lock, builds: Sequence[Build], as_of: datetime | None
    ) -> Lock:
        """The neighbouring lock, with these packages taken from commits."""
        wheels = {build.package: build.wheel.as_uri() for build in builds}
        # In the user's own environment everything is pinned, so there the pins are only preferred.
        held = {name: None if self.needs.installed else neighbour.version_of(name) for name in base.pins}
        requirements = with_pins(base.requirements, held | dict.fromkeys(wheels))
        extras = {name_of(each): f"[{','.join(sorted(each.extras))}]" for each in requirements if each.extras}
        # An override, since the version that a commit calls itself may be one that others exclude.
        lock = self.locks.resolve(
            [*requirements, *map(Requirement, sorted(wheels))],
            neighbour.python,
            as_of,
            neighbour.packages,
            overrides=[f"{name}{extras.get(name, '')} @ {url}" for name, url in wheels.items()],
            staying=base.bystanders,
        )
        return replace(
            lock,
            packages={**lock.packages, **{build.package: build.version for build in builds}},
            local_builds={**lock.local_builds, **{build.package: build.content for build in builds}},
            wheels=wheels,
        )

    def refuse_long_builds(self, built: Lock, lock: Lock) -> None:
        """Compiling a package such as numpy takes minutes. `built` is an environment that is there already."""
        python = lock.python
        new = built.differences(lock) if built.python.minor == python.minor else lock.packages
        for name in sorted(new.keys() & lock.packages.keys()):
            release = (version := lock.version_of(name)) and self.index.release(name, version)
            if release and release.takes_long_to_build(python.version):
                reason = (
                    f"not built: {name} {version} has no wheel for Python {python.minor} (--full builds it)"
                )
                raise Unavailable(Cause.BUILD, reason)

    def _pythons_for(
        self, releases: Sequence[Release], base: Baseline, allowed: AllowedPythons
    ) -> list[Interpreter]:
        return self.locks.pythons.for_releases(
            releases, base.python, lambda python: allowed(python) and not self._keeps_python
        )

    def _on_some_python(self, cell: Cell) -> Lock:
        if PYTHON in cell.versions:
            return self._on(self.locks.pythons.exactly(cell.versions[PYTHON]), cell)
        if not cell.pythons:
            return self._on(cell.base.python, cell)
        releases = [
            each for name, version in cell.pins.items() if (each := self.index.release(name, version))
        ]
        reasons = []
        for python in self._pythons_for(releases, cell.base, cell.pythons):
            try:
                return self._on(python, cell)
            except Unavailable as failure:
                if not UvOutput.of(failure).needs_another_python:
                    raise
                reasons.append(failure.reason)
        needed = (each.python_needed(cell.base.python.version) for each in releases)
        reasons += [f"needs Python{each}, which is not installed" for each in needed if each]
        raise Unavailable(Cause.NO_PYTHON, reasons[0])

    def _on(self, python: Interpreter, cell: Cell) -> Lock:
        packages = {name: version for name, version in cell.versions.items() if name != PYTHON}
        departure = Departure(self.locks, cell.base, packages, python)
        period = Period(self.locks, cell.base, packages, python)
        match cell.way:
            case Way.HELD:
                return departure.held()
            case Way.LOOSENED:
                return departure.towards(cell.lender) if cell.lender else departure.loosened()
            case Way.FORCED:
                return departure.forced()
            case Way.NEAR:
                return departure.near(cell.holds.keys())
            case Way.AFRESH:
                return period.afresh()
            case Way.OF_THE_NEWER:
                return period.of_the_newer()
            case Way.OF_THE_OLDER:
                return period.of_the_older()

    def _check(self, cell: Cell, lock: Lock) -> None:
        for name, version in (cell.holds if cell.way is Way.NEAR else cell.versions).items():
            got = lock.version_of(name)
            if name != PYTHON and not (got and version in (got, Version(got.public))):
                reason = f"does not resolve: an override or a marker keeps {name} from being {version}"
                raise Unavailable(Cause.CONFLICT, reason)
        displaced = cell.base.displaced(lock, cell.versions).keys()
        if large := sorted(displaced & cell.large):
            # Of torch and the CUDA libraries that it pins, torch is the one that people know.
            reason = f"needs another {min(large, key=len)}, which only --full downloads"
            raise Unavailable(Cause.OVER_LIMIT, reason)
        if blocking := sorted(displaced & cell.immovable):
            reason = f"does not resolve: it needs another release of {', '.join(blocking)}"
            raise Unavailable(Cause.CONFLICT, reason)
