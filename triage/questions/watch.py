"""Keeping the stored tables up with new releases."""

from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement

from triage.findings.changes import table_changes
from triage.model.errors import TriageError
from triage.model.pair_table import PairTable
from triage.model.scenario import Scenario
from triage.model.scenario_folder import (
    find_scenario,
    find_scenarios,
    known_scenarios,
    scenario_paths,
    table_paths,
)
from triage.oracle.workbench import Workbench
from triage.questions.grid import GridQuestion, grid
from triage.questions.matrix import Answered
from triage.subjects.scenario import scenario_subject


def to_watch(bench: Workbench, names: Sequence[str]) -> tuple[list[Scenario], list[PairTable]]:
    """The scenarios that show a bug, and the tables whose script is still there. With no names, all."""
    folder = bench.settings.scenarios
    for_tables = {path.stem for path in table_paths(folder)}
    wanted = {Path(name).stem for name in names} or known_scenarios(folder).keys()
    tables = [table for table in bench.pair_tables.published(folder) if table.name in wanted]
    bugs = [name for name in names if Path(name).stem not in for_tables]
    if not bugs and (names or (tables and not scenario_paths(folder))):
        return [], tables
    return find_scenarios(bugs, folder), tables


def extend(bench: Workbench, table: PairTable) -> Answered:
    packages = [Requirement(name + window) for name, window in zip(table.packages, table.ranges, strict=True)]
    try:
        subject = scenario_subject(find_scenario(table.name, bench.settings.scenarios), bench.snapshots)
        answer = grid(bench, subject, GridQuestion(packages, table.minors))
    except TriageError as error:
        return Answered(table.name, error=error)
    return Answered(table.name, changes=list(table_changes(table, answer.table)), probes=answer.probes)
