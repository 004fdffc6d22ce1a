"""`matrix --candidate`: what a release would break or fix, beside the one before it.

The candidate runs first. The release before it runs only where the two may differ, and only a difference between
those two runs is reported.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from triage.envs.builder import Build
from triage.findings.affected import locate
from triage.model.candidate import Comparison
from triage.model.cause import Cause
from triage.model.change import Change
from triage.model.errors import BadInput
from triage.model.finding import Finding
from triage.model.observation import Outcome
from triage.model.pins import name_of
from triage.model.scenario import Scenario, load_scenario
from triage.model.scenario_folder import known_scenarios, table_paths
from triage.oracle.loop import together
from triage.oracle.oracle import Oracle
from triage.oracle.workbench import Workbench
from triage.questions.candidate_names import lost_names
from triage.questions.candidate_sides import Runs, Sides
from triage.questions.whether_it_works import works_oracle
from triage.subjects.scenario import scenario_subject
from triage.symptoms.working import why_not


def try_candidate(bench: Workbench, build: Build, known: Sequence[Finding]) -> Comparison:
    sides, folder = Sides(bench, build), bench.settings.scenarios
    tables = [
        e for e in map(load_scenario, table_paths(folder)) if build.package in map(name_of, e.requirements)
    ]
    scripts = known_scenarios(folder)
    about = [
        e
        for e in known
        if e.scenario in scripts and any(a.package == build.package and a.ranges for a in e.axes)
    ]
    bugs = [each for each in about if each.kind == "error" and each.symptom]
    if others := len(about) - len(bugs):
        sides.notes.add(
            f"{others} known bugs that are no error, such as a cost or a warning, were not tried."
        )
    named = {name for each in tables for name in each.options.axes or ()}
    named.update(axis.package for each in known for axis in each.axes)
    dependents = sides.dependents(named)
    scripts_on = _Scripts(bench, sides)
    work = [
        *(partial(scripts_on.of_table, each, dependents) for each in tables),
        *(partial(lost_names, bench, sides, *each) for each in dependents.items()),
        *(partial(scripts_on.of_bug, load_scenario(scripts[each.scenario]), each) for each in bugs),
    ]
    found = together(lambda each: list(each()), work, at_once=max(bench.executor.capacity, 2))
    if not sides.has_run and (tables or bugs or not dependents):
        why = next(iter(sides.notes), f"no table script, known bug or dependent is about {build.package}.")
        raise BadInput(f"--candidate: nothing was run with {sides.candidate_words}: {why}")
    tried = [
        f"{len(tables)} table scripts",
        f"{len(bugs)} known bugs",
        f"the names that {len(dependents)} dependents use",
    ]
    changes = sorted((change for each in found for change in each), key=lambda each: not each.is_worse)
    return Comparison(
        sides.candidate_words, sides.before_words, changes, tried, list(sides.notes), sides.probes
    )


@dataclass(frozen=True)
class _Scripts:
    bench: Workbench
    sides: Sides

    def of_table(self, script: Scenario, dependents: Collection[str]) -> Iterator[Change]:
        oracle = works_oracle(self.bench, scenario_subject(script, self.bench.snapshots), "matrix")
        if not (runs := self.sides.of(oracle, script)):
            return
        if runs.after().outcome is not Outcome.PASS:
            yield from self._break(script, runs)
            return
        for name in script.options.axes or ():
            if name in dependents:
                yield from self._with_older(oracle, script, name, runs)

    def _with_older(self, oracle: Oracle, script: Scenario, dependent: str, newest: Runs) -> Iterator[Change]:
        """Whoever upgrades one package keeps the others. Each is run, since names are taken up and dropped again."""
        good = newest.locks[1].version_of(dependent)
        for release in reversed(self.sides.still_in_use(dependent)):
            if not (runs := self.sides.of(oracle, script, {dependent: release.version})):
                continue
            if runs.after().outcome is Outcome.PASS:
                good = release.version
            elif broken := list(self._break(script, runs, f" (but passes with {dependent} {good})")):
                yield from broken
                return

    def _break(self, script: Scenario, runs: Runs, remark: str = "") -> Iterator[Change]:
        after = runs.after()
        if after.outcome is Outcome.BUG and runs.before().outcome is Outcome.PASS and runs.is_steady(after):
            yield self.sides.change(
                script.name, "broke", f"fails with {runs.companions}{remark}: {why_not(after)}"
            )

    def of_bug(self, script: Scenario, finding: Finding) -> Iterator[Change]:
        oracle = self.bench.oracle(scenario_subject(script, self.bench.snapshots)).judging(
            symptom=finding.symptom
        )
        if not (runs := self.sides.of(oracle, script)):
            return
        axis = next(each for each in finding.axes if each.package == self.sides.build.package)
        cell, after = locate(axis, self.sides.before.version)[1], runs.after()
        if after.outcome is Outcome.BUG:
            if runs.before().outcome.is_good and runs.is_steady(after):
                was_fixed = any(span.first_fixed for span in axis.ranges)
                words = f"{'is back' if was_fixed else 'shows'}: {why_not(after)}"
                yield self.sides.change(script.name, "back" if was_fixed else "broke", words)
        elif after.outcome is Outcome.OTHER and after.cause is Cause.FAILED:
            if runs.before().outcome is Outcome.PASS and runs.is_steady(after):
                yield self.sides.change(
                    script.name, "broke", f"fails with {runs.companions}: {why_not(after)}"
                )
        elif after.outcome.is_good and not (cell and cell.outcome.is_good):
            if runs.before().outcome is Outcome.BUG and runs.is_steady(after):
                yield self.sides.change(script.name, "fixed", f"is fixed: {finding.title}")
