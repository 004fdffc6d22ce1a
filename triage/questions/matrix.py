"""Answering many scenarios. One that fails does not stop the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from triage.findings.changes import changes
from triage.model.catalogue import is_borrowed
from triage.model.change import Change
from triage.model.errors import TriageError
from triage.model.finding import Finding
from triage.model.scenario import Scenario
from triage.oracle.loop import together
from triage.oracle.workbench import Workbench
from triage.questions.bisect import bisect
from triage.questions.catalogue_entry import adopt
from triage.questions.question import Question
from triage.subjects.scenario import scenario_subject


@dataclass(frozen=True)
class Answered:
    scenario: str
    finding: Finding | None = None
    changes: Sequence[Change] = ()
    error: TriageError | None = None
    probes: int = 0
    """Of a table, which has no finding to count them."""


def answer_all(
    bench: Workbench, scenarios: Sequence[Scenario], question: Question, *, afresh: bool = False
) -> list[Answered]:
    """Unless `afresh`, a scenario that has not been run here starts from its entry in the catalogue."""

    def one(scenario: Scenario) -> Answered:
        try:
            subject = scenario_subject(scenario, bench.snapshots)
            before = bench.findings.latest(id := bench.findings.id_for(subject))
            if not afresh and (not before or is_borrowed(before)):
                known = bench.catalogue.under([before] if before else [], [id])
                before = known[0] if known else None
                if before and (adopted := adopt(bench, subject, before, question)):
                    bench.findings.record(adopted)
                    return Answered(scenario.name, adopted, changes(before, adopted))
            # An axis that someone added with --package is kept current too.
            extra = (
                [axis.package for axis in before.axes]
                if before and before.code == subject.code_digest
                else []
            )
            finding = bisect(bench, subject, replace(question, also=extra))
        except TriageError as error:
            return Answered(scenario.name, error=error)
        return Answered(scenario.name, finding, changes(before, finding))

    # A search has only a few probes to run at a time, so several are needed to fill the machine.
    return together(one, scenarios, at_once=max(bench.executor.capacity, 2))


def shard(scenarios: Sequence[Scenario], number: int, total: int) -> list[Scenario]:
    """Dealt out by name, so that every runner arrives at the same shares."""
    return sorted(scenarios, key=lambda scenario: scenario.name)[number - 1 :: total]
