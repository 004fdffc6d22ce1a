"""Every sentence and command of an answer, held against the truth of its world. Each function yields what is false."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from packaging.specifiers import SpecifierSet

from tests.support.simulation import PRIVATE_INDEX
from tests.support.worlds import Versions, World
from triage.findings.checkup import Checkup
from triage.model.blame import Blame
from triage.model.bounds import Bound, Bounds
from triage.model.change import Change
from triage.model.finding import Axis, Boundary, Finding, Option
from triage.model.observation import Outcome
from triage.model.pair_table import Mark, PairTable
from triage.model.repair import Repair

_RELEASE = r"(lib|addon|hub) (1\.\d+\.\d+)"
# Where no symptom is sought, a run that only logs an error works, and any failure counts.
WORKS, FAILS = "ol", "x-"


@dataclass(frozen=True)
class Truth:
    world: World
    locks: Mapping[str, Versions]
    """By the id of each run that was stored."""

    def was_run(self, versions: Versions, states: str) -> bool:
        """Whether some run had these versions, in an environment that truly is in one of these states."""
        having = (each for each in self.locks.values() if versions.items() <= each.items())
        return any(self.world.truth(each) in states for each in having)

    def of_a_finding(self, finding: Finding) -> Iterator[str]:
        for axis in finding.axes:
            yield from self._of_rows(axis)
            for edge in (each for span in axis.ranges for each in span.boundaries):
                if not self.is_true(finding, axis, edge):
                    yield f"{axis.package} {edge}"
        for option in finding.options:
            yield from self._of_a_command(option)
        yield from self._of_the_headline(finding)
        if finding.latest and finding.latest.cell.outcome.is_decisive:
            if (
                self.world.truth(self.locks[str(finding.latest.cell.observation)])
                != "xo"[finding.latest.cell.outcome.is_good]
            ):
                yield f"the newest releases give {finding.latest.cell.outcome}"

    def _of_rows(self, axis: Axis) -> Iterator[str]:
        for version, cell in () if axis.symptom else axis.cells.items():
            if cell.outcome.is_decisive and not cell.inferred:
                claimed = {**self.world.reporter, **axis.held, **cell.moved, axis.package: version}
                if claimed != self.locks[str(cell.observation)]:
                    yield f"{claimed} was run"
                elif self.world.truth(claimed) != "xo"[cell.outcome.is_good]:
                    yield f"the row {claimed} is {cell.outcome}"

    def _of_a_command(self, option: Option) -> Iterator[str]:
        """It is read as pip would read it, and must give an environment that was run and works."""
        world, words = self.world, shlex.split(option.command)
        pins = dict(word.split("==") for word in words if "==" in word)
        after = {**world.reporter, **pins}
        if words[:2] != ["pip", "install"] or pins != option.changes:
            yield f"`{option.command}` makes the changes {option.changes}"
        if not (world.resolves(after) and world.truth(after) == "o" and after in self.locks.values()):
            yield f"`{option.command}` was run and works"
        if not world.yanked.isdisjoint(pins.items()):
            yield f"`{option.command}` installs nothing yanked"
        if (world.private in pins) != (PRIVATE_INDEX in words):
            yield f"`{option.command}` takes each package from its own index"

    def _of_the_headline(self, finding: Finding) -> Iterator[str]:
        headline = finding.headline
        for clause in headline.split("; "):
            yield from self._of_a_clause(clause)
        if "(later releases could not be tested)" in headline:
            for axis in (axis for axis in finding.axes if axis.main_range and not axis.symptom):
                last = axis.main_range.last_bad
                later = (axis.cells.get(each) for each in axis.releases[axis.releases.index(last) + 1 :])
                if f"{axis.package} {last} (later" in headline:
                    yield from (f"untested: {cell.error}" for cell in later if cell and cell.observation)
        if "no version fixes this" in headline or "never seen to work" in headline:
            tested = [cell for axis in finding.axes for cell in axis.cells.values() if cell.observation]
            if any(self.world.truth(self.locks[str(cell.observation)]) == "o" for cell in tested):
                yield headline
        # That it passed so many runs is true even of a flaky subject, but only if the answer says no more.
        is_hedged = self.world.failure_rate < 1 and any(
            "If it fails only sometimes" in note for note in finding.notes
        )
        if (
            headline.startswith("not reproduced") and not is_hedged
        ) or finding.reporter.cell.outcome is Outcome.OTHER:
            yield headline

    def _of_a_clause(self, clause: str) -> Iterator[str]:
        further = "x-" if clause.startswith("another failure") else "x"
        plain = re.sub(r" \([^()]*\)", "", clause)
        for opening, states in (
            ("broke in|not fixed as of|as far back as|back in|also in", further),
            ("fixed by|works with", "ol"),
        ):
            for phrase in re.findall(
                rf"(?:{opening}) ((?:(?:lib|addon|hub) [\d.]+(?:, | or | and | together with )?)+)", plain
            ):
                for name, version in re.findall(_RELEASE, phrase):
                    if not self.was_run({name: version}, states) and "inferred" not in clause:
                        yield f"{name} {version} in: {clause}"
                    if states == "ol" and (name, version) in self.world.yanked:
                        yield f"the yanked fix {name} {version}"

    def is_true(self, finding: Finding, axis: Axis, boundary: Boundary) -> bool:
        world = self.world
        before, after = (
            self.locks[str(axis.cells[side].observation)] for side in (boundary.before, boundary.after)
        )
        sides = world.truth(before) + world.truth(after)
        if axis.symptom:
            return "o" in sides and sides != "oo"
        to_blame = {name for name in world.culprits if before[name] != after[name]}
        # With no cause settled, the headline has to leave the others open.
        is_open = "that came with it" in finding.headline
        named = boundary.cause or (axis.package, *(boundary.also_moved if is_open else ()))
        is_in_headline = axis.main_range and boundary in axis.main_range.boundaries
        is_fair = not to_blame.isdisjoint(named) or not (boundary.cause or is_in_headline)
        return sides == {"break": "ox", "fix": "xo"}[boundary.side] and is_fair

    def of_blame(self, blame: Blame) -> Iterator[str]:
        # Logging the first failure's error is no sign of a later failure.
        fine = "ol" if "also by" in blame.headline else "o"
        for each in blame.culprits:
            if not self.was_run({each.package: each.last_good}, fine):
                yield f"{each.package} {each.last_good} works"
            if not self.was_run({each.package: each.first_bad}, FAILS):
                yield f"{each.package} {each.first_bad} fails"
            if str(each) not in blame.headline:
                yield f"the headline names {each}"
        if blame.way_back:
            yield from self._of_a_command(blame.way_back)
        elif blame.culprits and not any("Going back" in note for note in blame.notes):
            yield "these are all the causes"
        is_hedged = any("If it fails only sometimes" in note for note in blame.notes)
        if "does not show the bug: pass" in blame.headline and not (
            is_hedged and self.world.failure_rate < 1
        ):
            yield blame.headline
        if "the good environment does not work: bug" in blame.headline:
            yield blame.headline

    def of_a_repair(self, repair: Repair, own: Versions) -> Iterator[str]:
        world, packages = self.world, repair.packages
        is_hedged = world.failure_rate < 1 and any("only sometimes" in note for note in repair.notes)
        if repair.outcome == "none" or is_hedged:
            return
        if not (
            world.resolves(packages) and world.truth(packages) in WORKS and packages in self.locks.values()
        ):
            yield f"{packages} was run and works"
        words = shlex.split(repair.command or "")
        pins = dict(word.split("==") for word in words if "==" in word)
        if {**own, **pins} != packages or pins != repair.changes:
            yield f"`{repair.command}` gives {packages}"
        if not world.yanked.isdisjoint(pins.items()):
            yield f"`{repair.command}` installs nothing yanked"
        if (world.private in pins) != (PRIVATE_INDEX in words):
            yield f"`{repair.command}` takes each package from its own index"
        for held in repair.held:
            releases = list(world.states[held.package])
            further = {**packages, held.package: held.first_bad}
            between = releases[releases.index(held.version) + 1 : releases.index(held.first_bad)]
            if packages[held.package] != held.version or not world.yanked.issuperset(
                product([held.package], between)
            ):
                yield f"{held.first_bad} is the next release of {held.package}"
            if world.resolves(further) and world.truth(further) in WORKS:
                yield f"{held.package} {held.first_bad} fails"

    def of_bounds(self, bounds: Bounds, own: Versions) -> Iterator[str]:
        for bound in bounds.bounds:
            yield from self._of_a_bound(bound, own)
        if (together := bounds.together) and together.versions:
            if not self.was_run(together.versions, WORKS):
                yield f"{together.versions} work together"
            yield from (
                f"{each.versions} fail"
                for each in together.failures
                if not self.was_run(each.versions, FAILS)
            )

    def _of_a_bound(self, bound: Bound, own: Versions) -> Iterator[str]:
        name, world = bound.package, self.world
        for failing in filter(None, (bound.below, bound.above, *bound.between)):
            if world.truth({**own, **failing.moved, **failing.versions}) not in FAILS:
                yield f"{failing.versions} fails"
        yield from (f"{name} {v} fails" for v in bound.admitted_failing if not self.was_run({name: v}, FAILS))
        yield from (
            f"{name} {v} works"
            for v in (bound.lowest, bound.highest)
            if v and not self.was_run({name: v}, WORKS)
        )
        proposed, marked = SpecifierSet(bound.specifier), {*bound.inferred, *bound.unknown}
        for version in proposed.filter(world.states[name]):
            if version not in SpecifierSet(bound.declared):
                yield f"{name}{proposed} admits no more than {bound.declared}"
            is_vouched_for = bound.lowest and version not in marked and (name, version) not in world.yanked
            if is_vouched_for and not self.was_run({name: version}, WORKS):
                yield f"the row {name}{proposed}: {version} works"

    def of_a_table(self, table: PairTable) -> Iterator[str]:
        world = self.world
        for versions, mark in table.cells():
            pair = dict(zip(table.packages, versions, strict=True))
            if mark in (Mark.WORKS, Mark.FAILS) and not self.was_run(pair, WORKS if mark.works else FAILS):
                yield f"{pair} is {mark.name}"
            if mark is Mark.RULED_OUT:
                others = [
                    [(n, v) for v in world.states[n] if (n, v) not in world.yanked]
                    for n in world.states.keys() - pair
                ]
                if any(world.resolves({**pair, **dict(rest)}) for rest in product(*others)):
                    yield f"{pair} cannot be installed together"

    def of_a_checkup(self, checkup: Checkup, versions: Versions) -> Iterator[str]:
        """Only of what rests on runs. A bug that is marked as inferred is counted elsewhere."""
        for each in checkup.affected:
            if not (each.is_inferred or self.world.has_a_bug(versions)):
                yield f"{versions} has the bug"
            for option in each.options:
                pins = dict(word.split("==") for word in shlex.split(option.command) if "==" in word)
                if self.world.has_a_bug({**versions, **pins}) or not self.world.yanked.isdisjoint(
                    pins.items()
                ):
                    yield f"`{option.command}` fixes {versions}"
                if (self.world.private in pins) != (PRIVATE_INDEX in option.command):
                    yield f"`{option.command}` takes each package from its own index"
        if checkup.answer == "fine" and not checkup.inferred_fine and self.world.has_a_bug(versions):
            yield f"{versions} is fine"

    def of_changes(self, changes: Sequence[Change], before: World) -> Iterator[str]:
        for change in changes:
            release = str(change.package), str(change.version)
            is_true = {
                "fixed": not change.package
                or (self.was_run(dict([release]), "o") and release not in self.world.yanked),
                "back": not change.package or self.was_run(dict([release]), "x"),
                "broke": self.was_run(dict([release]), "x"),
                "yanked": release in self.world.yanked - before.yanked,
                "new": False,
            }
            if not is_true[change.kind]:
                yield change.text
