"""The commands that read a bug report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from triage.cli.options import Json, WithCatalogue, probing, workbench

if TYPE_CHECKING:
    from triage.oracle.workbench import Choices

commands = Typer()
Source = Annotated[
    str, Argument(metavar="FILE_OR_URL", help="A report's text, - for standard input, or an issue's address.")
]


@commands.command()
def parse(source: Source, catalogue: WithCatalogue = True, as_json: Json = False) -> None:
    """Read a report's versions and errors, and say whether it is of a known bug."""
    from triage.cli.output import report
    from triage.findings.matching import match_report
    from triage.model.settings import load_settings
    from triage.render.reports import parse_document, show_parse
    from triage.reports.source import read_report
    from triage.store.catalogue import Catalogue, stored_findings

    parsed, database = read_report(source)[0], load_settings(Path.cwd()).db
    bugs = Catalogue(database, left_out=not catalogue).under(stored_findings(database))
    known = [(match.finding, match.standing) for match in match_report(parsed, bugs)]
    report(parse_document(parsed, known), show_parse(parsed, known), as_json=as_json)


@commands.command()
@probing
def new(
    choices: "Choices",
    source: Source,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default in scenarios/, named after the title.")
    ] = None,
    date: Annotated[
        str | None, Option(help="When a report in a file was written, which says what 'latest' was.")
    ] = None,
    run: Annotated[bool, Option("--try/--no-try", help="Run drafts until one shows the bug.")] = True,
    sandbox: Annotated[
        bool | None, Option(help="On by default, since a report is a stranger's code.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Draft a scenario from a report, try it, and say what stands between it and a reproduction."""
    from dataclasses import replace

    from triage.cli.output import report
    from triage.probe.sandbox import why_no_sandbox
    from triage.render.reports import draft_document, show_draft
    from triage.reports.drafter import Drafter
    from triage.reports.scenario_file import write_draft
    from triage.reports.source import read_brief, without_sandbox

    brief = read_brief(source, date, sandbox=sandbox is not False)
    why = why_no_sandbox() if run and sandbox is None else ""
    with workbench(choices, sandbox=bool(sandbox)) as bench:
        path = out or bench.settings.scenarios / brief.path
        drafted = Drafter(bench, replace(brief, path=path)).draft(run=run and not why)
        write_draft(bench, drafted, path)
        bench.progress.note(f"Wrote {path}.")
    obstacles = [*drafted.obstacles, *[f"It was not run. {why} {without_sandbox('new', brief)}"] * bool(why)]
    shown = path, drafted.best.shown, drafted.best.candidate.all_changes, obstacles
    report(draft_document(*shown), show_draft(*shown), as_json=as_json)
