"""The oracle for `bounds` and `grid`, which ask of each environment whether the subject works in it."""

from dataclasses import replace

from triage.model.errors import BadInput
from triage.model.observation import Result
from triage.model.subject import Command, Subject
from triage.oracle.judge import WorksJudge
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle
from triage.oracle.reproduction import reproduce, with_time_for
from triage.oracle.workbench import Workbench


def works_oracle(bench: Workbench, subject: Subject, command: str, *, for_export: bool = False) -> Oracle:
    if subject.kind in ("slow", "memory", "install"):
        raise BadInput(
            f"triage {command} asks whether it works, which the symptom {subject.kind} does not say. "
            f"For that: {subject.command_line('bisect')}"
        )
    # A test that fails in the user's own environment must not keep the runner from the others.
    if isinstance(subject.program, Command) and not subject.program.script:
        subject = replace(subject, variables={**subject.variables, "TRIAGE_ALL_TESTS": "1"})
    oracle = bench.oracle(subject, for_export=for_export)
    return replace(oracle, judge=WorksJudge(**vars(oracle.judge), is_marked_flaky=subject.options.flaky))


def in_its_own(oracle: Oracle, cell: Cell, *, only_green: bool = False) -> tuple[Oracle, Result]:
    """Runs the subject's own environment. With `only_green`, the tests that fail there count nowhere."""
    label = "your environment" if oracle.subject.is_command else "its own environment"
    if oracle.subject.watch:
        oracle, _ = reproduce(oracle, cell, label, narrow=False)
    own = oracle.once(cell, label)
    if not (seen := own.observation):
        return oracle, own
    oracle = with_time_for(oracle, seen).judging(required=frozenset(seen.passed if only_green else ()))
    return oracle, oracle.outcome(cell, label)
