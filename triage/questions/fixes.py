"""The smallest changes to an environment that were run and got rid of the bug."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product

from packaging.version import Version

from triage.findings.options import hopeful_releases
from triage.model.cause import Cause
from triage.model.finding import Axis, Cell, Option, Trial
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import Pins, describe_pins
from triage.model.release import Release
from triage.oracle.locker import newer_than
from triage.oracle.loop import together
from triage.oracle.oracle import Oracle
from triage.oracle.repeats import runs_of_a_fix
from triage.questions.inquiry import Inquiry
from triage.questions.offers import offer
from triage.search.find_good import nearest_good

_NOT_RUN = Result(Outcome.UNAVAILABLE, cause=Cause.CONFLICT)


def try_workarounds(oracle: Oracle, lock: Lock, *, may_probe: bool) -> list[Trial]:
    def attempt(name: str) -> Result | None:
        return oracle.outcome(lock, f"workaround {name}", name) if may_probe else oracle.known(lock, name)

    declared = oracle.subject.options.workarounds
    results = zip(declared, together(attempt, declared), strict=True)
    return [Trial(name, declared[name], {}, Cell.of(result)) for name, result in results if result]


@dataclass(frozen=True)
class Fixes:
    inquiry: Inquiry
    may_probe: bool = True
    """Without it, only what the bisection has already run is offered."""

    def options(self, axes: Sequence[Axis]) -> list[Option]:
        """By fewest packages moved, then upgrades before downgrades, then the nearest."""
        alone = [axis for axis in axes if axis.ranges and not self._already_moved(axis)]
        found = together(lambda search: self._nearest(*search), product(alone, (True, False)))
        ranked = [option for _, option in sorted(filter(None, found), key=lambda entry: entry[0])]
        if ranked or not self.may_probe:
            return list({option.observation: option for option in ranked}.values())
        for pins in (*self._at_their_boundaries(axes), *_past_the_bug_in_pairs(axes)):
            if (result := self._attempt(pins)).is_advisable:
                return [offer(self.inquiry, result, list(pins))]
        return []

    def supplements(self, packages: Sequence[str]) -> Iterator[Option]:
        """Each package that fixes it by merely being installed, at its newest release for this Python."""
        locker, python = self.inquiry.oracle.locker, self.inquiry.base.python.version
        for name in packages:
            listed = locker.index.required(name, locker.needs.origin)
            usable = [each for each in listed if each.is_stable and not each.python_needed(python)]
            if usable and (result := self._attempt({name: usable[-1].version})).is_advisable:
                yield replace(offer(self.inquiry, result, [name]), description=f"Install {name}")

    def _already_moved(self, axis: Axis) -> dict[str, Version]:
        """What had to move before this axis could show a good release."""
        held = {
            name: Version(version) for name, version in axis.held.items() if name not in self.inquiry.holds
        }
        return {
            name: version for name, version in held.items() if version != self.inquiry.base.version_of(name)
        }

    def _at_their_boundaries(self, axes: Sequence[Axis]) -> Iterator[Pins]:
        """Where no one package helps, several may."""
        good = {
            axis.package: span.last_good or span.first_fixed for axis in axes if (span := axis.main_range)
        }
        edges = {name: Version(version) for name, version in good.items() if version}
        for axis in axes:
            if axis.package in edges and (others := self._already_moved(axis)):
                joint = {axis.package: edges[axis.package], **others}
                yield {name: edges.get(name, version) for name, version in joint.items()}
                yield joint

    def _nearest(self, axis: Axis, upward: bool) -> tuple[tuple[int, bool, int], Option] | None:
        """With its rank among the options."""
        oracle, versions = self.inquiry.oracle, self._hopeful(axis, upward)
        glancing = oracle.preloaded_for(axis.package)

        def probe(position: int) -> Result:
            pins = {axis.package: versions[position]}
            cell = axis.cells.get(str(versions[position]))
            # The search may have found that it needs newer companions than the resolver would give it.
            if cell and cell.moved and not replace(self, may_probe=False)._attempt(pins).outcome.is_good:
                pins = {**{name: Version(each) for name, each in cell.moved.items()}, **pins}
            return self._attempt(pins, glancing)

        if not (best := oracle.search(partial(nearest_good, len(versions)), probe)):
            return None
        version, result = str(versions[best[0]]), best[1]
        if version not in axis.sides:
            result = oracle.repeated(
                result, runs_of_a_fix(oracle.judge.sighting), f"{axis.package} {version}"
            )
        if not result.is_advisable:
            return None
        option = offer(self.inquiry, result, [axis.package])
        distance = abs(axis.releases.index(version) - axis.releases.index(axis.start))
        return (len(option.changes), not upward, distance), option

    def _hopeful(self, axis: Axis, upward: bool) -> list[Version]:
        if not (current := self.inquiry.base.version_of(axis.package)):
            return []
        versions = hopeful_releases(axis, current, upward, only_run=not self.may_probe)
        stable = [each for each in versions if str(each) not in axis.yanked and not each.is_prerelease]
        return stable if self.may_probe else stable[:1]

    def _attempt(self, pins: Pins, glancing: Oracle | None = None) -> Result:
        inquiry, oracle, result = self.inquiry, self.inquiry.oracle, _NOT_RUN
        for way in (Way.LOOSENED, Way.AFRESH) if inquiry.holds.keys().isdisjoint(pins) else ():
            lock = oracle.locker.lock_or_none(
                replace(inquiry.cell(pins, way), pythons=newer_than(inquiry.base))
            )
            if not lock or self._brings_a_yanked_release(lock):
                continue
            # A fresh resolution counts only where the bisection has already found that it is needed.
            if self.may_probe and way is Way.LOOSENED:
                result = self._run(lock, describe_pins(pins), glancing)
            elif known := oracle.known(lock):
                result = oracle.believed(known, describe_pins(pins))
            if result.outcome.is_decisive:
                break
        return result

    def _run(self, lock: Lock, label: str, glancing: Oracle | None) -> Result:
        """A preloaded run can rule a fix out, but only a plain one proves it."""
        if glancing and glancing.preloading:
            if not (glance := glancing.once(lock, label, only_steers=True)).is_advisable:
                return glance
        return self.inquiry.oracle.outcome(lock, label)

    def _brings_a_yanked_release(self, lock: Lock) -> bool:
        index, moved = self.inquiry.oracle.locker.index, self.inquiry.base.displaced(lock, ())
        return any(
            (index.release(name, Version(v)) or Release(Version(v))).yanked for name, v in moved.items()
        )


def _past_the_bug_in_pairs(axes: Sequence[Axis]) -> Iterator[Pins]:
    """Two packages just past the bug, and then at their newest."""
    beyond = {}
    for axis in axes:
        after = axis.releases[axis.releases.index(axis.main_range.last_bad) + 1 :] if axis.main_range else ()
        if later := [Version(version) for version in after if version not in axis.yanked]:
            beyond[axis.package] = later
    yield from ({a: beyond[a][end], b: beyond[b][end]} for a, b in combinations(beyond, 2) for end in (0, -1))
