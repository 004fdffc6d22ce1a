"""The smallest changes to an environment that were run and got rid of the bug."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product

from packaging.version import Version

from triage.engine.drive import drive, together
from triage.engine.prober import Prober
from triage.engine.steering import Steering
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.findings.options import Installation, hopeful_releases, version_option
from triage.model.cause import Cause, Unavailable
from triage.model.finding import Axis, Cell, Option, Trial
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins, describe_pins
from triage.model.release import Release
from triage.model.sources import without_login
from triage.search.nearest import nearest

_NOT_RUN = Result(Outcome.UNAVAILABLE, cause=Cause.CONFLICT)


def try_workarounds(prober: Prober, lock: Lock, *, may_probe: bool) -> list[Trial]:
    def attempt(name: str) -> Result | None:
        return (
            prober.confirmed(prober.result(lock, f"workaround {name}", name), name)
            if may_probe
            else prober.known(lock, name)
        )

    declared = prober.subject.options.workarounds
    results = zip(declared, together(attempt, declared), strict=True)
    return [Trial(name, declared[name], {}, Cell.of(result)) for name, result in results if result]


@dataclass(frozen=True)
class Advisor:
    prober: Prober
    locks: Locks
    base: Baseline
    holds: Pins
    may_probe: bool
    """Without it, only what the bisection has already run is offered."""

    def options(self, axes: Sequence[Axis]) -> list[Option]:
        """By fewest packages moved, then upgrades before downgrades, then the nearest."""
        alone = [axis for axis in axes if axis.ranges and not self._already_moved(axis)]
        found = together(lambda search: self._nearest(*search), product(alone, (True, False)))
        ranked = [option for _, option in sorted(filter(None, found), key=lambda entry: entry[0])]
        for pins in self._joint_moves(axes) if self.may_probe and not ranked else ():
            if (result := self._attempt(pins)).is_advisable:
                return [self.describe(result, list(pins))]
        return list({option.observation: option for option in ranked}.values())

    def supplements(self, packages: Sequence[str]) -> Iterator[Option]:
        """Each package that cures it by merely being installed, at its newest release for this Python."""
        for name in packages:
            listed = self.locks.index.required(name, self.locks.needs.origin)
            usable = [
                each for each in listed if each.is_stable and not each.python_needed(self.base.python.version)
            ]
            for release in usable[-1:]:
                if (result := self._attempt({name: release.version})).is_advisable:
                    yield replace(self.describe(result, [name]), description=f"Install {name}")

    def _already_moved(self, axis: Axis) -> dict[str, Version]:
        """What had to move before this axis could show a good release."""
        held = {name: Version(version) for name, version in axis.held.items() if name not in self.holds}
        return {name: version for name, version in held.items() if version != self.base.version_of(name)}

    def _joint_moves(self, axes: Sequence[Axis]) -> Iterator[Pins]:
        """Where no one package helps, several may: at their boundaries, just past the bug, or at their newest."""
        spans = [(axis, span) for axis in axes if (span := axis.main_range)]
        edges = {
            axis.package: Version(edge)
            for axis, span in spans
            if (edge := span.last_good or span.first_fixed)
        }
        for axis in (axis for axis in axes if axis.package in edges and self._already_moved(axis)):
            joint = {axis.package: edges[axis.package], **self._already_moved(axis)}
            yield {name: edges.get(name, version) for name, version in joint.items()}
            yield joint
        beyond = {}
        for axis, span in spans:
            if later := [
                v for v in axis.releases[axis.releases.index(span.last_bad) + 1 :] if v not in axis.yanked
            ]:
                beyond[axis.package] = Version(later[0]), Version(later[-1])
        yield from (
            {a: beyond[a][end], b: beyond[b][end]} for a, b in combinations(beyond, 2) for end in (0, 1)
        )

    def describe(self, result: Result, chosen: Sequence[str]) -> Option:
        base = self.base
        before = (
            base.resolved
            if isinstance(base.resolved, Lock)
            else Lock(base.python, {n: str(v) for n, v in base.pins.items()})
        )
        assert result.lock
        installation = self._installation(before, result.lock)
        return version_option(
            before, result, chosen, base.requirements, self.locks.needs.declared, installation
        )

    def _installation(self, before: Lock, after: Lock) -> Installation:
        index = self.locks.index
        new = {n: v for n in before.differences(after) if n != PYTHON and (v := after.version_of(n))}
        index.fetch_all(new)
        newest = {
            name: [each.version for each in index.releases(name) if each.is_stable][-1:] for name in new
        }
        also = [name for name, version in new.items() if before.packages and newest[name] != [version]]
        origins = dict.fromkeys(filter(None, (index.origin(name, version) for name, version in new.items())))
        options = [
            word
            for origin in origins
            if origin != index.usual
            for word in (index.option_for(origin), without_login(origin))
        ]
        # Given an extra index, pip may still take a stranger's package of that name and version from the main one.
        is_ambiguous = before.python == after.python and not all(each.local for each in new.values())
        if is_ambiguous and len(origins) == 1 and options[:1] == ["--extra-index-url"]:
            options[0] = "--index-url"
        if index.sources.torch_backend and any(version.local for version in new.values()):
            return Installation(
                ("uv", "pip"), [*options, f"--torch-backend={index.sources.torch_backend}"], also
            )
        return Installation(("pip",), options, also)

    def _nearest(self, axis: Axis, upward: bool) -> tuple[tuple[int, bool, int], Option] | None:
        package, current = axis.package, self.base.version_of(axis.package)
        versions = hopeful_releases(axis, current, upward, only_run=not self.may_probe) if current else []
        found = (
            Release(each) if package == PYTHON else self.locks.index.release(package, each)
            for each in versions
        )
        releases = [release for release in found if release and release.is_stable][
            : None if self.may_probe else 1
        ]

        def probe(position: int) -> Result:
            release = releases[position]
            python = self.locks.pythons.lowest_for([release], self.base.python)
            pins = {package: release.version} | (
                {PYTHON: python.version} if python != self.base.python else {}
            )
            cell = axis.cells.get(str(release.version))
            # The search may have found that it needs newer companions than the resolver would give it.
            if cell and cell.moved and not self._known(pins).outcome.is_good:
                pins = {**{name: Version(each) for name, each in cell.moved.items()}, **pins}
            return self._attempt(pins, steering)

        steering = Steering(self.prober, package, is_on=self.prober.is_dear)
        if not (best := drive(partial(nearest, len(releases)), probe, self.prober.jobs)):
            return None
        option = self.describe(best[1], [package])
        distance = abs(axis.releases.index(str(releases[best[0]].version)) - axis.releases.index(axis.start))
        return (len(option.changes), not upward, distance), option

    def _known(self, pins: Pins) -> Result:
        with suppress(Unavailable):
            return (
                self.prober.known(self.locks.vary(self.base, {**self.holds, **pins}, Way.LOOSENED))
                or _NOT_RUN
            )
        return _NOT_RUN

    def _attempt(self, pins: Pins, steering: Steering | None = None) -> Result:
        result = _NOT_RUN
        for way in (Way.LOOSENED, Way.AFRESH) if self.holds.keys().isdisjoint(pins) else ():
            try:
                lock = self.locks.vary(self.base, {**self.holds, **pins}, way)
            except Unavailable:
                continue
            moved = {
                name: self.locks.index.release(name, Version(v))
                for name, v in self.base.displaced(lock, ()).items()
            }
            if any(release and release.yanked for release in moved.values()):
                continue
            # A fresh resolution counts only where the bisection has already found that it is needed.
            if self.may_probe and way is not Way.AFRESH:
                label = describe_pins(pins)
                glance = steering.result(lock, label, plainly=False) if steering else None
                # Only a plain run proves a cure.
                is_hopeless = glance and not glance.is_advisable
                result = (
                    glance
                    if glance and is_hopeless
                    else self.prober.confirmed(self.prober.result(lock, label))
                )
            else:
                result = self.prober.confirmed(self.prober.known(lock) or result)
            if result.outcome.is_decisive:
                break
        return result
