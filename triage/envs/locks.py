"""From cell to lock: the smallest departures from a baseline."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from packaging.requirements import Requirement
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.builder import Build
from triage.envs.choice import InterpreterChoice
from triage.envs.cpu_builds import CpuBuilds
from triage.envs.resolver import Request, Resolver, unlisted_in
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock, Way
from triage.model.pins import NEVER, PYTHON, Pins, name_of, pinned_version, with_pins
from triage.model.progress import Notes
from triage.model.subject import Needs
from triage.releases.index import DAY, Index


class Locks:
    """Each method raises Unavailable where there is no such lock."""

    def __init__(
        self, needs: Needs, index: Index, resolver: Resolver, pythons: InterpreterChoice, notes: Notes
    ) -> None:
        self.needs, self.index, self.pythons = needs, index, pythons
        self._resolver, self._notes = resolver, notes
        self.cpu_builds: CpuBuilds | None = None

    def vary(self, base: Baseline, pins: Pins, way: Way = Way.HELD) -> Lock:
        # The user's own environment has no period of its own to go back to.
        afresh = way is Way.AFRESH and not self.needs.installed
        if not afresh and all(base.version_of(name) == version for name, version in pins.items()):
            return base.lock
        packages = {name: version for name, version in pins.items() if name != PYTHON}
        python = self.pythons.exactly(pins[PYTHON]) if PYTHON in pins else base.python
        if afresh:
            as_of = self.index.day_after({**base.pins, **packages})
            lock = self.resolve(with_pins(base.requirements, packages), python, as_of, {})
        else:
            try:
                lock = self._depart(base, with_pins(base.requirements, packages), packages, python)
            except Unavailable as failure:
                if way is not Way.LOOSENED or failure.cause is not Cause.CONFLICT:
                    raise
                lock = self._make_room(base, packages, python)
        for name, version in packages.items():
            if (got := lock.version_of(name)) is None or version not in (got, Version(got.public)):
                reason = f"does not resolve: an override or a marker keeps {name} from being {version}"
                raise Unavailable(Cause.CONFLICT, reason)
        return lock

    def approach(self, base: Baseline, targets: Pins, holds: Pins) -> Lock:
        """Each of these packages at its target, or as near to it as the others allow."""
        free = with_pins(base.requirements, {**dict.fromkeys(base.pins), **holds})
        ceilings = [Requirement(f"{name}<={version.public}") for name, version in targets.items()]
        preferred = replace(base.lock, packages={**base.packages, **{n: str(v) for n, v in targets.items()}})
        start = replace(base, resolved=preferred, is_consistent=True)
        try:
            return self._depart(start, [*free, *ceilings], targets, base.python)
        except Unavailable as failure:
            if failure.cause is not Cause.CONFLICT:
                raise
            return self._depart(start, free, targets, base.python)

    def _make_room(self, base: Baseline, pins: Pins, python: Interpreter) -> Lock:
        """The pins that are in the way go to their nearest releases that fit. A large download moves last."""
        heavy = {name for name, version in base.pins.items() if self._is_heavy(name, version, python)}
        if heavy - pins.keys():
            with suppress(Unavailable):
                return self._move_fewest(base, pins, python, base.pins.keys() - heavy)
        return self._move_fewest(base, pins, python, base.pins.keys())

    def _move_fewest(self, base: Baseline, pins: Pins, python: Interpreter, movable: Set[str]) -> Lock:
        def with_free(names: Iterable[str], wanted: Pins = pins) -> Lock:
            requirements = with_pins(base.requirements, {**dict.fromkeys(names), **wanted})
            return self._depart(base, requirements, pins, python)

        # Asked for everything at once, uv may keep a dependency as it is, and go back years in what needs it.
        # A plain install starts from the new package, so what that moves is settled first.
        asked = [each for each in with_pins(base.requirements, pins) if name_of(each) in pins or each.url]
        try:
            along = base.displaced(self._depart(base, asked, pins, python), pins)
            lock = with_free(movable, {**{n: Version(along[n]) for n in along.keys() & movable}, **pins})
        except Unavailable:
            lock = with_free(movable)
        # The resolver keeps each version unless it gets in the way, which need not move the fewest.
        for name in list(moved := base.displaced(lock, pins)):
            if name in moved and len(moved) > 1:
                with suppress(Unavailable):
                    other = with_free(moved.keys() - {name})
                    fewer = base.displaced(other, pins)
                    if all(_lies_between(base.pins[n], Version(fewer[n]), Version(moved[n])) for n in fewer):
                        lock, moved = other, fewer
        return lock

    def _is_heavy(self, package: str, version: Version, python: Interpreter) -> bool:
        release = self.index.release(package, version)
        return bool(release and release.is_heavy(python.version))

    def _depart(
        self, base: Baseline, requirements: Sequence[Requirement], pins: Pins, python: Interpreter
    ) -> Lock:
        moved = {name: version for name, version in pins.items() if base.version_of(name) != version}
        as_of = base.as_of and max(base.as_of, self.index.day_after(moved) or base.as_of)
        staying = base.bystanders if python == base.python else {}
        if not base.is_consistent:
            requirements, staying = (
                with_pins((), moved),
                {**base.packages, **{n: str(v) for n, v in pins.items()}},
            )
        try:
            lock = self.resolve(requirements, python, as_of, base.packages, staying=staying)
        except Unavailable:
            if python == base.python or not as_of:
                raise
            # Builds for a newer interpreter come later than the report.
            lock = self.resolve(requirements, python, None, base.packages, staying=staying)
        return replace(lock, packages={n: v for n, v in lock.packages.items() if n not in base.lacking})

    def with_builds(
        self, base: Baseline, neighbour: Lock, builds: Sequence[Build], as_of: datetime | None
    ) -> Lock:
        """The neighbouring lock, with these packages taken from commits."""
        names = {build.package for build in builds}
        held = {name: neighbour.version_of(name) for name in base.pins.keys() - names}
        # In the user's own environment everything is pinned, so there the pins are only preferred.
        requirements = with_pins(
            base.requirements, dict.fromkeys(base.pins) if self.needs.installed else held
        )
        requirements = with_pins(requirements, dict.fromkeys(names))
        extras = {name_of(each): f"[{','.join(sorted(each.extras))}]" for each in requirements if each.extras}
        # An override, since the version that a commit calls itself may be one that others exclude.
        wheels = {build.package: build.wheel.as_uri() for build in builds}
        overrides = [f"{name}{extras.get(name, '')} @ {url}" for name, url in wheels.items()]
        requirements += [Requirement(name) for name in sorted(names)]
        lock = self.resolve(
            requirements,
            neighbour.python,
            as_of,
            neighbour.packages,
            overrides=overrides,
            staying=base.bystanders,
        )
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
        as_of = max(dates) + DAY if dates and not self.index.refresh else None
        return self.resolve(requirements, python, as_of, {}, unconstrained=True)

    def resolve(
        self,
        requirements: Iterable[Requirement],
        python: Interpreter,
        as_of: datetime | None,
        prefer: Mapping[str, str],
        *,
        unconstrained: bool = False,
        overrides: Sequence[str] = (),
        staying: Mapping[str, str] = {},
    ) -> Lock:
        """`staying` is installed too, where the requirements say nothing else."""
        uv = self.needs.uv
        # A requirement whose marker never holds is how uv is told to leave a package out.
        left_out = tuple(f"{name} ; {NEVER}" for name in self.needs.supplied)
        limits = (
            ((), left_out)
            if unconstrained
            else (uv.constraint_dependencies, (*uv.override_dependencies, *overrides, *left_out))
        )
        request = Request(
            tuple(map(self._exact, requirements)),
            python,
            as_of,
            prefer,
            *limits,
            uv.build_constraint_dependencies,
        )
        try:
            lock = self._resolver.resolve(request)
        except Unavailable as failure:
            # Raises where it was the index that failed.
            self.index.fetch_all(unlisted_in(failure))
            raise
        if undated := sorted(self._resolver.undated & lock.packages.keys()):
            self._notes.add(
                f"The index gives no upload times for {', '.join(undated)}, so no date binds them."
            )
        lock = self.index.with_local_builds(replace(lock, packages={**staying, **lock.packages}))
        return self.cpu_builds.in_place_of(lock, request) if self.cpu_builds else lock

    def runnable(self, stored: Lock) -> Lock:
        """A lock from the database, which holds nothing of this machine."""
        return replace(stored, python=self.pythons.exactly(stored.python.version))

    def _exact(self, requirement: Requirement) -> str:
        is_shadowed = self.index.is_shadowed(name_of(requirement), pinned_version(requirement))
        return re.sub("===?", "===", str(requirement), count=1) if is_shadowed else str(requirement)


def _lies_between(one: Version, middle: Version, other: Version) -> bool:
    return min(one, other) <= middle <= max(one, other)
