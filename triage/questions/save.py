"""Keeping a user's subject as a scenario. It becomes a known bug by that scenario's own runs."""

from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from triage.model.files import write_atomically
from triage.model.finding import Finding
from triage.model.observation import Outcome
from triage.model.scenario import load_scenario
from triage.model.subject import Command, Subject
from triage.oracle.locker import Cell
from triage.oracle.reproduction import reproduce
from triage.oracle.workbench import Workbench
from triage.questions.bisect import bisect
from triage.questions.question import Question
from triage.subjects.saving import scenario_text
from triage.subjects.scenario import scenario_subject


def save_answered(bench: Workbench, subject: Subject, finding: Finding, path: Path) -> Finding:
    if finding.reporter.cell.outcome is not Outcome.BUG:
        return replace(finding, notes=(*finding.notes, "Nothing was saved, since the bug was not seen."))
    command = subject.program
    may_stand_alone = (
        isinstance(command, Command)
        and command.arguments == ("python", command.script)
        and not command.projects
    )
    saved = save(bench, subject, finding, path, alone=True) if may_stand_alone and finding.options else None
    if not (saved and _stands_alone(bench, saved, finding)):
        saved = save(bench, subject, finding, path)
    answered = bisect(bench, saved, Question(advise=True, latest=False))
    notes = (*answered.notes, f"Saved as {path}.")
    return replace(
        answered,
        probes=answered.probes + finding.probes,
        repeats=answered.repeats + finding.repeats,
        notes=notes,
    )


def save(
    bench: Workbench, subject: Subject, finding: Finding | None, path: Path, *, alone: bool = False
) -> Subject:
    write_atomically(path, scenario_text(subject, finding, path, alone=alone).encode())
    return replace(scenario_subject(load_scenario(path), bench.snapshots), variables=subject.variables)


def _stands_alone(bench: Workbench, saved: Subject, finding: Finding) -> bool:
    """Whether, without the files around it, the script still shows the bug and is cured in the same way."""
    oracle = bench.oracle(saved)
    oracle, shown = reproduce(oracle, Cell(oracle.baselines.reporter))
    if not (
        shown.outcome is Outcome.BUG
        and shown.error
        and finding.error
        and finding.error.startswith(shown.error.exception)
    ):
        return False
    cure = {
        name: Version(version) for name, version in finding.options[0].changes.items() if "://" not in version
    }
    return oracle.outcome(Cell(oracle.baselines.reporter, cure), "with the fix").outcome.is_good
