"""A report that the command line names: a file, an address, or standard input."""

import re
import shlex
import sys
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from triage.drafting.brief import Brief
from triage.intake.report import LARGEST_REPORT, parse_report
from triage.model.errors import BadInput
from triage.model.header import parse_moment
from triage.model.report import Report
from triage.model.settings import load_settings
from triage.model.sources import without_login
from triage.model.text import decode_text, open_bytes


def _is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


class Read(NamedTuple):
    report: Report
    written_at: datetime | None = None
    """Known only of an issue."""
    is_private: bool = False


def read_report(source: str) -> Read:
    if _is_address(source):
        from triage.trackers.connect import fetch_thread

        text, written_at, is_public = fetch_thread(
            source, load_settings(Path.cwd()).bot, partial(print, file=sys.stderr)
        )
        return Read(parse_report(text), written_at, not is_public)
    with sys.stdin.buffer if source == "-" else open_bytes(Path(source)) as stream:
        data = stream.read(LARGEST_REPORT + 1)
    if len(data) > LARGEST_REPORT:
        raise BadInput(f"{source} is over 1 MB. Cut it down to the versions, the traceback and the script.")
    return Read(parse_report(decode_text(data)))


def read_brief(source: str, date: str | None, *, sandbox: bool) -> Brief:
    try:
        moment = parse_moment(date) - timedelta(seconds=1) if date else None
    except ValueError as error:
        raise BadInput(f"--date: {error}.") from error
    report, written_at, is_private = read_report(source)
    stem = "_".join(re.findall(r"[a-z0-9]+", report.title.lower())[:6])[:60] or "draft"
    typed = (source, *(("--date", date) if date else ()), *(() if sandbox else ("--no-sandbox",)))
    address = without_login(source).partition("?")[0] if _is_address(source) else None
    return Brief(
        report, Path(f"{stem}.py"), typed, moment or written_at, address, sandbox=sandbox, private=is_private
    )


def without_sandbox(command: str, brief: Brief) -> str:
    return f"Read its code, and then: {shlex.join(['triage', command, *brief.typed, '--no-sandbox'])}"
