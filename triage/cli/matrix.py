"""The commands that answer every scenario."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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


def _write_site(bench: "Workbench", publisher: "Publisher", *, wanted: bool) -> None:
    from triage.render.site.build import build_site

    settings = bench.settings
    try:
        if wanted:
            tables = bench.pair_tables.published(settings.scenarios)
            bugs = bench.catalogue.published(bench.findings.current(), settings.scenarios)
            build_site(
                bugs,
                bench.findings.announcements(),
                bench.observations,
                settings.site,
                settings.site_url,
                tables,
                publisher,
            )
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
