"""The commands that read a bug report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from triage.cli.options import Json, probing, workbench
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from datetime import datetime

    from triage.engine.workbench import Choices
    from triage.model.report import Report

commands = Typer()
Source = Annotated[
    str, Argument(metavar="FILE_OR_URL", help="A report's text, - for standard input, or an issue's address.")
]


def _is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def _read(source: str) -> "tuple[Report, datetime | None]":
    import sys
    from functools import partial

    from triage.intake.report import LARGEST_REPORT, parse_report
    from triage.model.text import decode_text, open_bytes

    if _is_address(source):
        from triage.model.settings import load_settings
        from triage.trackers.connect import fetch_thread

        text, written_at = fetch_thread(
            source, load_settings(Path.cwd()).bot, partial(print, file=sys.stderr)
        )
        return parse_report(text), written_at
    with sys.stdin.buffer if source == "-" else open_bytes(Path(source)) as stream:
        data = stream.read(LARGEST_REPORT + 1)
    if len(data) > LARGEST_REPORT:
        raise BadInput(f"{source} is over 1 MB. Cut it down to the versions, the traceback and the script.")
    return parse_report(decode_text(data)), None


@commands.command()
def parse(source: Source, as_json: Json = False) -> None:
    """Read a report's versions and errors, and say whether it is of a known bug."""
    from contextlib import closing

    from triage.cli.output import report
    from triage.findings.matching import match_report
    from triage.model.settings import load_settings
    from triage.render.reports import parse_document, show_parse

    parsed, known = _read(source)[0], []
    if (path := load_settings(Path.cwd()).db).exists():
        from triage.store.database import Database
        from triage.store.findings import Findings

        with closing(Database(path)) as database:
            known = [
                (match.finding, match.standing)
                for match in match_report(parsed, Findings(database).current())
            ]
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
    run: Annotated[bool, Option("--try/--no-try", help="Run the draft once.")] = True,
    sandbox: Annotated[
        bool | None, Option(help="On by default, since a report is a stranger's code.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Draft a scenario from a report, try it, and say what stands between it and a reproduction."""
    import re
    from datetime import timedelta

    from triage.cli.output import report
    from triage.engine.reproduce import reproduce
    from triage.intake.draft import draft_scenario
    from triage.model.files import write_atomically
    from triage.model.header import parse_moment
    from triage.model.scenario import scenario_from_text
    from triage.probe.sandbox import why_no_sandbox
    from triage.render.reports import draft_document, show_draft
    from triage.subjects.scenario import scenario_subject

    parsed, written_at = _read(source)
    try:
        written_at = parse_moment(date) - timedelta(seconds=1) if date else written_at
    except ValueError as error:
        raise BadInput(f"--date: {error}.") from error
    with workbench(choices, sandbox=bool(sandbox)) as bench:
        stem = "_".join(re.findall(r"[a-z0-9]+", parsed.title.lower())[:6]) or "draft"
        path = out or bench.settings.scenarios / f"{stem[:60]}.py"
        address = source if _is_address(source) else None
        draft = draft_scenario(parsed, bench.index_for().releases, written_at=written_at, address=address)
        text = draft.source.replace("# sandbox = true\n", "", 1) if sandbox is False else draft.source
        if path.exists() and path.read_bytes() not in (text.encode(), draft.source.encode()):
            raise BadInput(f"{path} exists already, and was left as it is. Name another file with --out.")
        write_atomically(path, text.encode())
        bench.progress.note(f"Wrote {path}.")
        result, obstacles = None, list(draft.obstacles)
        if run and parsed.code and sandbox is None and (why := why_no_sandbox()):
            obstacles.append(
                f"It was not run. {why} Read its code, and then: triage new {source} --no-sandbox"
            )
        elif run and parsed.code:
            prober, _, baselines = bench.prepare(
                scenario_subject(scenario_from_text(path, text), bench.snapshots)
            )
            result = reproduce(prober, lambda: baselines.reporter.lock)
            obstacles += prober.notes
    report(draft_document(path, result, obstacles), show_draft(path, result, obstacles), as_json=as_json)
