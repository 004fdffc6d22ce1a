"""The parts of `explain`, `check` and `site` that read packages' source, and so need the index."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.findings.explanation import Explanation
from triage.model.history import Outlook
from triage.model.progress import Progress
from triage.model.report import Report
from triage.model.settings import Settings
from triage.questions.explain import explain_names
from triage.releases.indexes import Indexes
from triage.subjects.installed import FoundEnvironment
from triage.subjects.surroundings import Surroundings


def with_histories(
    explanation: Explanation,
    reports: Sequence[Report],
    found: FoundEnvironment,
    settings: Settings,
    *,
    run: bool,
) -> Explanation:
    indexes = Indexes(settings, Progress())
    try:
        answer = explain_names(indexes, Surroundings(indexes, found, Path.cwd()), reports)
    finally:
        indexes.close_indexes()
    if run and answer.told:
        from triage.cli.progress import open_workbench
        from triage.oracle.workbench import Choices
        from triage.reports.proof import proved

        with open_workbench(Choices(sandbox=True)) as bench:
            answer = proved(bench, Surroundings(bench, found, Path.cwd()), answer)
    return replace(explanation, history=[each.history for each in answer.told], remarks=answer.remarks)


def read_names(packages: Sequence[str]) -> None:
    from triage.cli.progress import open_workbench
    from triage.oracle.workbench import Choices
    from triage.questions.lifetimes import read_further

    with open_workbench(Choices()) as bench:
        read_further(bench, packages)


def outlook_for(found: FoundEnvironment, upgrades: Sequence[str]) -> Outlook:
    from triage.cli.progress import open_workbench
    from triage.oracle.workbench import Choices
    from triage.questions.outlook import outlook

    with open_workbench(Choices()) as bench:
        return outlook(bench, Surroundings(bench, found, Path.cwd()), upgrades)
