"""What an export holds: known bugs, tables, sets, and those of their runs that another machine can rely on."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from triage.model.errors import BadInput
from triage.model.finding import Finding
from triage.model.header import read_header
from triage.model.observation import Observation
from triage.model.pair_table import PairTable
from triage.model.scenario_folder import known_scenarios
from triage.model.stack import StackSet
from triage.model.symptom import LearnedError, Symptom, gist
from triage.model.text import read_text
from triage.privacy.publisher import Publisher
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.inventory import list_stored
from triage.store.observations import Observations
from triage.store.pair_tables import PairTables
from triage.store.sets import Sets
from triage.symptoms.error import relays_a_status
from triage.symptoms.outcomes import classify

_MENTIONS_AN_ERROR = re.compile(r"Error\b|Exception\b|Traceback")


class Export(NamedTuple):
    runs: Iterator[Observation]
    findings: list[Finding]
    tables: list[PairTable]
    sets: list[StackSet]


def exported(database: Database, publisher: Publisher, scenarios: Path) -> Export:
    """The runs of a scenario in that folder count even before it has an answer, since a shard may be cut short."""
    stored, tables = list(Findings(database)), list(PairTables(database))
    known = {each.scenario for each in Findings(database).current() if not each.is_private}
    findings = [each for each in stored if each.scenario in known and each.saved and not each.is_private]
    files = known_scenarios(scenarios)
    begun = (each.id for each in list_stored(database) if each.id in files and not each.title)
    unanswered = {table.name for table in tables} | {name for name in begun if not _is_private(files[name])}
    return Export(
        _runs(Observations(database), publisher, findings, unanswered),
        publisher.findings(findings),
        list(map(publisher.table, tables)),
        list(map(publisher.stack_set, Sets(database))),
    )


def _is_private(path: Path) -> bool:
    """One that cannot be read may be."""
    try:
        return read_header(path, read_text(path)).table.tool.triage.private
    except BadInput:
        return True


def _runs(
    runs: Observations, publisher: Publisher, findings: list[Finding], unanswered: Collection[str]
) -> Iterator[Observation]:
    of_code = {each.code: each for each in findings}
    for run in runs:
        finding = of_code.get(run.key.code)
        if not (finding or run.scenario in unanswered):
            continue
        published = publisher.run(
            run, *((finding.scenario, finding.script) if finding else (run.scenario, ""))
        )
        if _shows_the_same(run, published, finding):
            yield published


def _shows_the_same(run: Observation, published: Observation, finding: Finding | None) -> bool:
    """Whoever imports a run judges it afresh. One that lost what decides it is left out, and is run again there."""
    symptom = finding.symptom if finding else None
    if run.inputs or _meaning(run, symptom) != _meaning(published, symptom):
        return False
    if run.readings.printed is not None:
        return (run.readings.printed, run.log) == (published.readings.printed, published.log)
    if published.log or not run.log.strip():
        return True
    # The log decides where there is no exception, or where one was only printed.
    if not run.failed:
        return not _MENTIONS_AN_ERROR.search(run.log)
    is_told_by_its_error = run.errors and not relays_a_status(run.errors[0])
    return bool(is_told_by_its_error) and not (finding and finding.printed_errors)


def _meaning(run: Observation, symptom: Symptom | None) -> object:
    result = classify(run, symptom)
    raised = [(LearnedError.of(each), each.test) for each in (*run.errors, *run.readings.warnings)]
    return run.id, result.outcome, result.output, gist("", result.reason or ""), raised, tuple(run.passed)
