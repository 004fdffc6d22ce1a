"""From cell to lock: the reporter's environment, and the smallest departures from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.pythons import Pythons
from triage.engine.workbench import Workbench
from triage.envs.builder import Build
from triage.envs.resolver import Request
from triage.model.environment import Environment, as_version
from triage.model.errors import BadInput, MachineFault
from triage.model.lock import Interpreter, Lock, Unavailable
from triage.model.pins import PYTHON, Pins, name_of, pinned_version, with_pins
from triage.model.release import Release
from triage.model.scenario import Scenario

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Baseline:
    """The environment that cells depart from."""

    requirements: tuple[Requirement, ...]
    python: Interpreter
    as_of: datetime | None
    resolved: Lock | Unavailable

    @property
    def packages(self) -> Mapping[str, str]:
        return self.resolved.packages if isinstance(self.resolved, Lock) else {}

    @property
    def active(self) -> list[Requirement]:
        """Without those that a marker rules out."""
        markers = {"python_version": self.python.minor, "python_full_version": str(self.python.version)}
        return [each for each in self.requirements if not each.marker or each.marker.evaluate(markers)]

    @property
    def pins(self) -> dict[str, Version]:
        return {name_of(each): version for each in self.active if (version := pinned_version(each))}

    def version_of(self, package: str) -> Version | None:
        if package == PYTHON:
            return self.python.version
        return self.pins.get(package) or as_version(self.packages.get(package, "").partition("+")[0])


class Locks:
    def __init__(self, bench: Workbench, scenario: Scenario, note: Callable[[str], None]) -> None:
        self.index = bench.index_for(scenario)
        self.pythons = Pythons(bench, note)
        self._bench = bench
        self._scenario = scenario
        self._resolver = bench.toolchains[self.index.sources].resolver
        self._note = note

    def reporter(self) -> Baseline:
        requirements = self._bench.together(self._checked, self._scenario.requirements)
        return self._baseline(
            requirements, self._scenario.requires_python, self._scenario.uv.exclude_newer, {}
        )

    def as_of(self, moment: datetime, reporter: Baseline) -> Baseline:
        """What the scenario's requirements gave on that day. A pin that did not exist yet is freed."""
        unborn = {release: None for release, at in self._uploads(reporter.pins).items() if at > moment}
        requirements = tuple(with_pins(reporter.requirements, unborn))
        return Baseline(
            requirements, reporter.python, moment, self._attempt(requirements, reporter.python, moment, {})
        )

    def installed(self, environment: Environment, reporter: Baseline) -> Baseline:
        """The scenario in someone's environment. What that lacks comes from the reporter's."""
        stated = environment.versions
        needed = {*map(name_of, reporter.requirements), *(self._scenario.options.axes or ())} & stated.keys()
        theirs = {name: self.known_version(name, stated[name], "The environment") for name in sorted(needed)}
        python = as_version(environment.python)
        wanted = SpecifierSet(
            f"=={python.major}.{python.minor}.*" if python else f"=={reporter.python.version}"
        )
        prefer = {**reporter.packages, **{name: version.public for name, version in stated.items()}}
        for unstated in ({}, dict.fromkeys(reporter.pins.keys() - stated.keys())):
            base = self._baseline(with_pins(reporter.requirements, theirs | unstated), wanted, None, prefer)
            if isinstance(base.resolved, Lock):
                break
        # A preference gives way to the date, but what they have installed must not.
        late = {name: Version(prefer[name]) for name in base.packages.keys() & stated.keys() - {*needed}}
        if late := {name: version for name, version in late.items() if base.version_of(name) != version}:
            try:
                base = replace(base, resolved=(lock := self.vary(base, late)), as_of=lock.as_of)
            except Unavailable as failure:
                self._note(f"The environment's {', '.join(late)} had to be replaced: it {failure.cause}.")
        return base

    def vary(self, base: Baseline, pins: Pins, *, afresh: bool = False, relaxed: bool = False) -> Lock:
        """`afresh` keeps nothing but the pins. `relaxed` lets the baseline's other pins give way."""
        if not afresh and all(base.version_of(name) == version for name, version in pins.items()):
            if isinstance(base.resolved, Unavailable):
                raise Unavailable(base.resolved.cause, base.resolved.detail)
            return base.resolved
        packages = {name: version for name, version in pins.items() if name != PYTHON}
        python = self.pythons.exactly(pins[PYTHON]) if PYTHON in pins else base.python
        freed: dict[str, Version | None] = dict.fromkeys(base.pins if relaxed else ())
        requirements = with_pins(base.requirements, freed | packages)
        if afresh:
            lock = self._resolve(requirements, python, self._day_after({**base.pins, **packages}), {})
        else:
            moved = {name: version for name, version in packages.items() if base.version_of(name) != version}
            as_of = base.as_of and max(base.as_of, self._day_after(moved) or base.as_of)
            try:
                lock = self._resolve(requirements, python, as_of, base.packages)
            except Unavailable:
                if python == base.python or not as_of:
                    raise
                # Builds for a newer interpreter come later than the report.
                lock = self._resolve(requirements, python, None, base.packages)
        for name, version in packages.items():
            if (got := lock.version_of(name)) is None or got.public != version.public:
                raise Unavailable(
                    f"does not resolve: an override or a marker keeps {name} from being {version}"
                )
        return lock

    def with_builds(
        self, base: Baseline, neighbour: Lock, builds: Sequence[Build], as_of: datetime | None
    ) -> Lock:
        """The neighbouring lock, with these packages taken from commits."""
        names = {build.package for build in builds}
        held = {name: neighbour.version_of(name) for name in base.pins.keys() - names}
        requirements = with_pins(base.requirements, held | dict.fromkeys(names))
        extras = {name_of(each): f"[{','.join(sorted(each.extras))}]" for each in requirements if each.extras}
        # An override, since the version that a commit calls itself may be one that others exclude.
        wheels = {build.package: build.wheel.as_uri() for build in builds}
        overrides = [f"{name}{extras.get(name, '')} @ {url}" for name, url in wheels.items()]
        requirements += [Requirement(name) for name in sorted(names)]
        lock = self._resolve(requirements, neighbour.python, as_of, neighbour.packages, overrides=overrides)
        return replace(
            lock,
            packages={**lock.packages, **{build.package: build.version for build in builds}},
            local_builds={**lock.local_builds, **{build.package: build.content for build in builds}},
            wheels=wheels,
        )

    def newest(self, base: Baseline) -> Lock:
        """Every package's newest release, on a newer Python if they need one."""
        names = [name_of(each) for each in base.active if not each.url]
        latest = [
            stable[-1] for name in names if (stable := [r for r in self.index.releases(name) if r.is_stable])
        ]
        python = self.pythons.lowest_for(latest, base.python)
        requirements = with_pins(base.requirements, dict.fromkeys(names))
        # The date keeps the lock, and so the probe, the same until one of these packages has a new release.
        dates = [release.uploaded for release in latest if release.uploaded]
        as_of = max(dates) + _DAY if dates and not self._bench.choices.refresh else None
        return self._resolve(requirements, python, as_of, {}, unconstrained=True)

    def known_version(self, package: str, version: Version, where: str) -> Version:
        """The release that stands for this version: itself, or the nearest to a development or local one."""
        if package == PYTHON:
            return version
        versions = [release.version for release in self.releases(package, where)]
        for candidate in (version, Version(version.public)):
            if candidate in versions:
                break
        else:
            finals = [each for each in versions if not each.is_prerelease] or versions
            candidate = next((each for each in finals if each > version), finals[-1])
            if not version.is_prerelease:
                near = [*[str(each) for each in finals if each < version][-1:], str(candidate)]
                raise BadInput(
                    f"{where}: {package} has no release {version}. Nearest: {', '.join(dict.fromkeys(near))}."
                )
        if candidate != version:
            self._note(
                f"{package} {version} is not on the index, so {candidate}, the nearest release, stands for it."
            )
        return versions[versions.index(candidate)]

    def releases(self, package: str, where: str) -> tuple[Release, ...]:
        if releases := self.index.releases(package):
            return releases
        raise BadInput(
            f"{where}: no package named {package!r} is in {self.index}. Check its spelling and the index."
        )

    def _checked(self, requirement: Requirement) -> Requirement:
        if requirement.url or requirement.marker:
            return requirement
        name, where = name_of(requirement), self._scenario.where(requirement)
        if version := pinned_version(requirement):
            return with_pins([requirement], {name: self.known_version(name, version, where)})[0]
        if not any(requirement.specifier.contains(each.version, True) for each in self.releases(name, where)):
            raise BadInput(f"{where}: no release of {name} matches {requirement.specifier}.")
        return requirement

    def _baseline(
        self,
        requirements: Sequence[Requirement],
        wanted: SpecifierSet,
        as_of: datetime | None,
        prefer: Mapping[str, str],
    ) -> Baseline:
        pins = {name_of(each): version for each in requirements if (version := pinned_version(each))}
        pinned = [release for name, version in pins.items() if (release := self.index.release(name, version))]
        if any(not release.uploaded for release in pinned):
            self._note(
                "The index gives no upload times, so dependencies are today's and not those of the period."
            )
        after_pins = self._day_after(pins)
        # A pin that is newer than the date may need dependencies that are newer too.
        dates = [as_of, after_pins] if as_of and after_pins and after_pins > as_of else [as_of or after_pins]
        failed = None
        for python in self.pythons.in_order(wanted, pinned):
            for date in dates:
                base = Baseline(
                    tuple(requirements), python, date, self._attempt(requirements, python, date, prefer)
                )
                if isinstance(base.resolved, Lock):
                    self.pythons.explain(wanted, python)
                    return base
                failed = failed or base
        if failed is None:
            raise MachineFault("No Python 3.7 or later was found to run the script on.")
        return failed

    def _uploads(self, pins: Pins) -> dict[str, datetime]:
        releases = {name: self.index.release(name, version) for name, version in pins.items()}
        return {name: release.uploaded for name, release in releases.items() if release and release.uploaded}

    def _day_after(self, pins: Pins) -> datetime | None:
        newest = max(self._uploads(pins).values(), default=None)
        return newest and (newest + _DAY).astimezone(UTC)

    def _attempt(
        self,
        requirements: Iterable[Requirement],
        python: Interpreter,
        as_of: datetime | None,
        prefer: Mapping[str, str],
    ) -> Lock | Unavailable:
        try:
            return self._resolve(requirements, python, as_of, prefer)
        except Unavailable as failure:
            return failure

    def _resolve(
        self,
        requirements: Iterable[Requirement],
        python: Interpreter,
        as_of: datetime | None,
        prefer: Mapping[str, str],
        *,
        unconstrained: bool = False,
        overrides: Sequence[str] = (),
    ) -> Lock:
        uv = self._scenario.uv
        limits = (
            ((), ())
            if unconstrained
            else (uv.constraint_dependencies, (*uv.override_dependencies, *overrides))
        )
        request = Request(
            tuple(map(str, requirements)), python, as_of, prefer, *limits, uv.build_constraint_dependencies
        )
        lock = self._resolver.resolve(request)
        if undated := sorted(self._resolver.undated & lock.packages.keys()):
            self._note(f"The index gives no upload times for {', '.join(undated)}, so no date binds them.")
        builds = {name: self.index.local_build(name, lock.version_of(name)) for name in lock.packages}
        return replace(lock, local_builds={name: build for name, build in builds.items() if build})
