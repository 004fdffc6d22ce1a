"""From a report that was asked about to its best draft."""

from dataclasses import replace

from triage.drafting.brief import Drafted
from triage.drafting.reported import reported_symptom
from triage.model.errors import BadInput, MachineFault
from triage.oracle.workbench import Workbench
from triage.probe.sandbox import why_no_sandbox
from triage.questions.asked import Asked
from triage.reports.drafter import Drafter
from triage.reports.source import read_brief, without_sandbox
from triage.subjects.sides import stated_in
from triage.subjects.sources import find_sources


def draft_asked(bench: Workbench, asked: Asked, command: str, *, repeat: bool = False) -> Drafted:
    """`command` is the one to suggest where there is no sandbox."""
    if asked.symptom == "install":
        raise BadInput(
            "--symptom install takes requirements, not a report: triage bisect --symptom install --env FILE"
        )
    if asked.no_sandbox and bench.choices.sandbox:
        raise BadInput("Give --sandbox or --no-sandbox, not both.")
    asked.place_to_save(bench)
    brief = read_brief(asked.words[0], asked.date, sandbox=not asked.no_sandbox)
    environment = brief.report.environment
    if asked.env:
        environment = stated_in(asked.env).on(asked.python)
        find_sources(environment, None, bench, sandboxed=True)  # Refuses a private index.
    brief = replace(
        brief,
        report=replace(
            brief.report, environment=replace(environment, python=asked.python or environment.python)
        ),
        sought=asked.sought(reported_symptom(brief.report)) if asked.symptom or asked.message else None,
        timeout=asked.timeout,
        flaky=repeat,
        variables=asked.variables(),
    )
    if brief.sandbox and not bench.choices.scheduler and (why := why_no_sandbox()):
        raise MachineFault(f"{why} A report is a stranger's code. {without_sandbox(command, brief)}")
    return Drafter(bench, brief).draft()
