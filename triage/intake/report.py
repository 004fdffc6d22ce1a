"""A report's text to its versions, errors and code."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from packaging.requirements import InvalidRequirement, Requirement

from triage.intake.code import find_cell, find_commands, find_fragments, imported_modules, main_script
from triage.intake.markup import read_markup
from triage.intake.owners import known_in
from triage.intake.paths import packages_in_paths, python_in_paths
from triage.intake.statements import StatementReader
from triage.intake.versions import settle
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.names import distribution, is_also_a_word
from triage.model.observation import Raised
from triage.model.pins import PYTHON, name_of
from triage.model.report import Report
from triage.symptoms.lines import Line
from triage.symptoms.tracebacks import find_errors

LARGEST_REPORT = 10**6
_MOST_LINES = 50_000
_CUT_IT_DOWN = "Cut it down to the versions, the traceback and the script."
_WARNING = re.compile(r"\b([A-Z]\w{0,60}Warning): (\S.*)")
_COMPLAINT = re.compile(r"\berror(?:: | (?=in ))(.+)", re.IGNORECASE)
_MOST_WARNINGS = 50
_INSTALLED = re.compile(r"(?:site|dist)-packages[/\\](\w+)(?=[/\\]|\.py)")
_TOOL_IN_PATH = re.compile(r"(?:pipx/venvs|uv/tools)/([\w-]{1,60})/lib/")
# People and logs often quote these without the exception's name.
_PYTHONS_OWN_MESSAGES = {
    "AttributeError": r"('\w{1,80}' object|(module|type object) '[\w.]{1,200}') has no attribute '\w{1,80}'",
    "ImportError": r"cannot import name '\w{1,80}' from '[\w.]{1,200}'",
    "ModuleNotFoundError": r"No module named '[\w.]{1,200}'",
    "TypeError": r"got an unexpected keyword argument '\w{1,80}'",
}
_NAMED = re.compile(r"\b(?:version|release) of ([a-z][\w-]{2,40})")
_EXTRAS = re.compile(r"(?<![\w-])([a-z][a-z\d-]{0,40}[a-z\d])\[[a-z](?:[,-]?[a-z\d]){0,60}\](?=[=~>]=\d)")
_ASKS = re.compile(
    r"\b(how (do|can|should|would) (I|we|you|one)|how to(?! reproduce)|is (it possible|there (a|any) way)"
    r"|feature request|proposal"
    r"|would be (nice|great|useful|helpful)|please (add|support)|(I|we)('d| would) (like|love))\b|\[(question|feat)",
    re.IGNORECASE,
)


def parse_report(text: str) -> Report:
    if len(text) > LARGEST_REPORT or len(text.encode(errors="replace")) > LARGEST_REPORT:
        raise BadInput(f"The report is over 1 MB. {_CUT_IT_DOWN}")
    if len(text.splitlines()) > _MOST_LINES:
        raise BadInput(f"The report has over {_MOST_LINES:,} lines. {_CUT_IT_DOWN}")
    lines = read_markup(text)
    errors, in_tracebacks = find_errors(lines)
    plain = "\n".join(line.text for line in lines)
    installed = tuple(dict.fromkeys(_INSTALLED.findall(plain)))
    named = (*imported_modules(plain), *installed, *_NAMED.findall(plain), *_TOOL_IN_PATH.findall(plain))
    context = set(map(distribution, named))
    rest = [Line("") if number in in_tracebacks else line for number, line in enumerate(lines)]
    statements = StatementReader(rest, context)
    subjects = list(_subjects(rest, context))
    versions = settle(
        [*statements.stated, *packages_in_paths(plain)],
        subjects,
        nothing_helped=statements.nothing_helped,
        once_worked=statements.once_worked,
    )
    python = versions.installed.pop(PYTHON, None) or python_in_paths(plain)
    fragments, commands = find_fragments(rest), find_commands(rest)
    with_extras = [
        found[0] for found in _EXTRAS.finditer(plain) if distribution(found[1]) in versions.installed
    ]
    opening = list(islice((line for line in lines if line.text.strip()), 2))
    title = next(
        (
            line.text.lstrip("# ")[:200]
            for line in sorted(opening, key=lambda line: not line.text.startswith("# ") or bool(line.block))
        ),
        "",
    )
    asks = title.endswith("?") or bool(_ASKS.search(" ".join(line.words for line in rest)))
    return Report(
        title,
        Environment.of(versions.installed, python, statements.notes),
        versions.known_good,
        errors or tuple(islice(_told_by_wording(plain), 1)),
        main_script(fragments),
        tuple(Raised(*found) for found in dict.fromkeys(_WARNING.findall(plain)))[:_MOST_WARNINGS],
        versions.also_failing,
        fragments,
        find_cell(lines),
        commands,
        installed,
        tuple(dict.fromkeys([*with_extras, *_requested(commands, versions.known_good)])),
        tuple(dict.fromkeys(_COMPLAINT.findall(plain)))[:_MOST_WARNINGS],
        asks and not (versions.known_good or in_tracebacks),
    )


def _told_by_wording(text: str) -> Iterator[tuple[Raised]]:
    for exception, wording in _PYTHONS_OWN_MESSAGES.items():
        if found := re.search(wording, text):
            yield (Raised(exception, found[0], ancestry=(exception,)),)


def _requested(commands: Sequence[Sequence[str]], known_good: Collection[str]) -> Iterator[str]:
    """A line that installs a working version is the cure, and not the environment."""
    for words in commands:
        at = next(
            (
                n
                for n, pair in enumerate(pairwise(words))
                if re.fullmatch("pip[3x]? install|(uv|poetry) add", " ".join(pair))
            ),
            None,
        )
        for before, word in pairwise(words[at + 1 :] if at is not None else ()):
            with suppress(InvalidRequirement):
                requirement = Requirement(word)
                is_value = before.startswith("-") and before not in (
                    "-U",
                    "--upgrade",
                    "-q",
                    "-qU",
                    "-Uq",
                    "--no-cache-dir",
                    "--pre",
                    "--user",
                )
                if not (is_value or requirement.url or requirement.marker or "." in requirement.name):
                    if name_of(requirement) not in known_good:
                        yield str(requirement)


def _subjects(lines: Sequence[Line], context: Collection[str]) -> Iterator[list[str]]:
    """The packages that its title names, then its headings, then its code and tracebacks, then its sentences."""
    yield known_in(lines[0].words, context) if lines and lines[0].is_heading else []
    yield known_in(" ".join(line.words for line in lines if line.is_heading), context)
    yield known_in(" ".join(context), context)
    named = known_in(" ".join(line.words for line in lines), context)
    yield [name for name in named if not is_also_a_word(name)]
