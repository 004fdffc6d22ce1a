"""The commands that answer every scenario."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Exit, Option, Typer

from triage.cli.options import Full, Include, Json, Markdown, Pre, ScenarioNames, probing, workbench
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from rich.console import RenderableType

    from triage.oracle.workbench import Choices, Workbench
    from triage.privacy.publisher import Publisher
    from triage.questions.matrix import Answered

commands = Typer()
_MOST_IN_FULL = 20
Latest = Annotated[bool, Option(help="Also try the newest stack, with no pin held.")]
Site = Annotated[bool, Option(help="Write the website afterwards.")]
Check = Annotated[bool, Option("--check", help="Exit 1 if a finding has changed for the worse.")]


@commands.command()
@probing
def matrix(
    choices: "Choices",
    scenarios: ScenarioNames = None,
    full: Full = False,
    pre: Pre = False,
    latest: Latest = True,
    afresh: Annotated[
        bool, Option("--afresh", help="Run them here, and take nothing from the catalogue.")
    ] = False,
    shard: Annotated[str, Option(metavar="I/N", help="Answer only this share of the scenarios.")] = "1/1",
    candidate: Annotated[
        str | None,
        Option(metavar="WHAT", help="Say what an unreleased wheel, folder or 'P @ git+URL@REF' would break."),
    ] = None,
    check: Check = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write the results for CI.")] = None,
    site: Site = True,
    include: Include = None,
    markdown: Markdown = False,
    as_json: Json = False,
) -> None:
    """Answer every scenario, print the table, and write the site."""
    from triage import api
    from triage.cli.arguments import parse_shard
    from triage.cli.output import report
    from triage.model.files import check_replaceable, write_atomically
    from triage.model.finding import plain
    from triage.model.scenario_folder import find_scenarios
    from triage.privacy.publisher import Publisher
    from triage.questions.matrix import shard as share_of
    from triage.questions.question import Question
    from triage.render.junit import junit as as_junit
    from triage.render.markdown import render_markdown

    if candidate and (scenarios or junit or shard != "1/1" or choices.scheduler):
        raise BadInput("--candidate tries all that is about its package, on this machine. Give it alone.")
    if candidate:
        _try_candidate(choices, candidate, markdown=markdown, as_json=as_json)
    if junit:
        check_replaceable(junit, b"<", "a JUnit report")
    question = Question(full=full, prereleases=pre, latest=latest)
    with workbench(choices, refresh=check) as bench:
        chosen = share_of(find_scenarios(scenarios or (), bench.settings.scenarios), *parse_shard(shard))
        answers = api.matrix(bench, chosen, question, afresh=afresh)
        if not scenarios and shard == "1/1":
            answers += api.extend_sets(bench)
        publisher = Publisher(bench.settings, include or ())
        _write_site(bench, publisher, wanted=site)
    findings = [each.finding for each in answers if each.finding]
    changes = [change for each in answers for change in each.changes]
    if junit:
        private = {each.name for each in chosen if each.options.private}
        errors = {
            each.scenario: str(each.error) for each in answers if each.error and each.scenario not in private
        }
        write_atomically(junit, as_junit(findings, changes, errors, publisher))
    if markdown and not as_json:
        print(render_markdown("matrix.md", findings=publisher.findings(findings)), end="")
    elif findings or not any(each.error for each in answers):
        document = {"schema": 1, "findings": list(map(plain, findings)), "changes": list(map(plain, changes))}
        report(document, _show_matrix(answers), as_json=as_json)
    finish(answers, check=check)


@commands.command()
@probing
def watch(
    choices: "Choices",
    scenarios: ScenarioNames = None,
    pre: Pre = False,
    latest: Latest = True,
    check: Check = False,
    site: Site = True,
    include: Include = None,
    as_json: Json = False,
) -> None:
    """Probe what the index has gained since the last run, and say what changed."""
    from triage import api
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.privacy.publisher import Publisher
    from triage.render.terminal import text
    from triage.render.wording import count

    with workbench(choices, refresh=True) as bench:
        answers = api.watch(bench, scenarios or (), prereleases=pre, latest=latest)
        _write_site(bench, Publisher(bench.settings, include or ()), wanted=site)
    findings = [each.finding for each in answers if each.finding]
    changes = [change for each in answers for change in each.changes]
    probes = sum(each.finding.probes if each.finding else each.probes for each in answers)
    shown = [
        text(f"{change.scenario}: {change.text}", "bold red" if change.is_worse else "") for change in changes
    ]
    shown.append(text(f"{count(len(changes), 'change')} after {count(probes, 'probe')}.", "dim"))
    document = {
        "schema": 1,
        "probes": probes,
        "changes": list(map(plain, changes)),
        "findings": list(map(plain, findings)),
    }
    report(document, shown, as_json=as_json)
    finish(answers, check=check)


def _try_candidate(choices: "Choices", what: str, *, markdown: bool, as_json: bool) -> NoReturn:
    from dataclasses import replace

    from triage import api
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.privacy.publisher import Publisher
    from triage.process.supervisor import scratch_folder
    from triage.render.candidate import headline, show_comparison
    from triage.render.markdown import render_markdown
    from triage.store.catalogue import stored_findings

    # Runs of what may never be released are no results to keep.
    with (
        scratch_folder() as folder,
        workbench(choices, database=folder / "runs.sqlite", refresh=True) as bench,
    ):
        settings = bench.settings
        found = api.candidate(
            bench, what, bench.catalogue.published(stored_findings(settings.db), settings.scenarios)
        )
    if markdown and not as_json:
        public = Publisher(settings).text
        changes = [replace(each, text=public(each.text)) for each in found.changes]
        shown = replace(found, changes=changes, notes=list(map(public, found.notes)))
        print(render_markdown("candidate.md", found=shown, headline=headline(shown)), end="")
    else:
        report(plain(found), show_comparison(found), as_json=as_json)
    raise Exit(int(any(each.is_worse for each in found.changes)))


def _write_site(bench: "Workbench", publisher: "Publisher", *, wanted: bool) -> None:
    from triage.render.site.publishing import write_site

    settings = bench.settings
    try:
        if wanted:
            write_site(settings, bench.database, bench.catalogue, publisher)
            bench.progress.note(
                f"Wrote {settings.site / 'index.html'}, and the table as compatibility.md beside it."
            )
    except BadInput as error:
        bench.progress.note(f"No site was written: {error} The setting is called 'site'.")


def _show_matrix(answers: "Sequence[Answered]") -> "Iterator[RenderableType]":
    from triage.render.terminal import show_finding, show_summary, text
    from triage.render.wording import count

    findings = [each.finding for each in answers if each.finding]
    # Hundreds of tables that nothing here has changed would bury the few that are new.
    for finding in findings if len(findings) <= _MOST_IN_FULL else (each for each in findings if each.probes):
        yield from (*show_finding(finding), "")
    if len(findings) > 1:
        yield show_summary(findings)
    for change in (change for each in answers for change in each.changes if change.kind != "new"):
        yield text(f"Changed: {change.scenario}: {change.text}", "bold")
    yield text(
        f"{count(len(findings), 'scenario')}, {count(sum(each.probes for each in findings), 'probe')}.", "dim"
    )


def finish(answers: "Sequence[Answered]", *, check: bool) -> None:
    import sys

    errors = {each.scenario: each.error for each in answers if each.error}
    for scenario, error in errors.items():
        print(f"error: {scenario}: {error}", file=sys.stderr)
    if errors:
        raise Exit(max(error.exit_status for error in errors.values()))
    if check and any(change.is_worse for each in answers for change in each.changes):
        raise Exit(1)
