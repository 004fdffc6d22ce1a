"""A report's text to its versions, errors and code."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from triage.intake.code import find_script, imported_modules
from triage.intake.markup import read_markup
from triage.intake.mentions import known_in
from triage.intake.statements import StatementReader
from triage.intake.versions import settle
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.names import distribution
from triage.model.observation import Raised
from triage.model.pins import PYTHON
from triage.model.report import Report
from triage.symptoms.lines import Line
from triage.symptoms.tracebacks import find_errors

LARGEST_REPORT = 10**6
_WARNING = re.compile(r"\b([A-Z]\w{0,60}Warning): (\S.*)")
_MOST_WARNINGS = 50
_INSTALLED = re.compile(r"(?:site|dist)-packages[/\\](\w+)")
_PYTHON_IN_PATH = re.compile(r"[/\\ ]python(3)\.(\d{1,2})[/\\]|[/\\]Python(3)(\d{1,2})[/\\]")


def parse_report(text: str) -> Report:
    if len(text) > LARGEST_REPORT or len(text.encode(errors="replace")) > LARGEST_REPORT:
        raise BadInput("The report is over 1 MB. Cut it down to the versions, the traceback and the script.")
    lines = read_markup(text)
    errors, in_tracebacks = find_errors(lines)
    plain = "\n".join(line.text for line in lines)
    context = {distribution(name) for name in (*imported_modules(plain), *_INSTALLED.findall(plain))}
    rest = [Line("") if number in in_tracebacks else line for number, line in enumerate(lines)]
    statements = StatementReader(rest, context)
    versions = settle(statements.stated, _subjects(rest, context))
    python = versions.installed.pop(PYTHON, None) or _python_in_paths(plain)
    return Report(
        next((line.text.lstrip("# ") for line in lines if line.text.strip()), "")[:200],
        Environment(versions.installed, python, statements.notes),
        versions.known_good,
        errors,
        find_script(rest),
        tuple(Raised(*found) for found in dict.fromkeys(_WARNING.findall(plain)))[:_MOST_WARNINGS],
        versions.also_failing,
    )


def _subjects(lines: Sequence[Line], context: Collection[str]) -> Iterator[list[str]]:
    """The packages that its title names, then its headings, then its code and tracebacks, then its sentences."""
    yield known_in(lines[0].words, context) if lines and lines[0].is_heading else []
    yield known_in(" ".join(line.words for line in lines if line.is_heading), context)
    yield known_in(" ".join(context), context)
    yield known_in(" ".join(line.words for line in lines), context)


def _python_in_paths(text: str) -> str | None:
    versions = Counter(".".join(filter(None, parts)) for parts in _PYTHON_IN_PATH.findall(text))
    return max(versions, key=versions.__getitem__, default=None)
