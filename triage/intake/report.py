"""A report's text to its versions, errors and code."""

import ast
import re
import sys
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from triage.intake.listings import NAME, VERSION, Authority, ListingReader, Stated, python_in_paths, says_good
from triage.intake.prose import ProseReader
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.names import distribution
from triage.model.observation import Raised
from triage.model.pins import PYTHON
from triage.model.report import Report
from triage.symptoms.lines import Line, read_lines
from triage.symptoms.tracebacks import find_errors

LARGEST_REPORT = 10**6
_LARGEST_SCRIPT = 50_000
_IMPORT = re.compile(
    r"^[ \t]*(?:>>> |In \[\d+\]: )?(?:from (\w+)[\w.]* import |import (\w[\w., ]*))", re.MULTILINE
)
_ASKS_VERSION = re.compile(rf"\b(\w{{1,40}})\.__version__|^(?:[$❯%>!] ?)?({NAME}) (?:--version|-V)$")
_LOOKS_LIKE_CODE = re.compile(
    r"\s*(import |from \S+ import|def |class |assert |[\w.\[\], ]+ [-+*]?= |[\w.]+\(|\w+=|#(?!#* [A-Z]))"
)
_WARNING = re.compile(r"\b([A-Z]\w{0,60}Warning): (\S.*)")
_MOST_WARNINGS = 50


def parse_report(text: str) -> Report:
    if len(text) > LARGEST_REPORT or len(text.encode(errors="replace")) > LARGEST_REPORT:
        raise BadInput("The report is over 1 MB. Cut it down to the versions, the traceback and the script.")
    lines = read_lines(text)
    errors, in_tracebacks = find_errors(lines)
    plain = "\n".join(line.text for line in lines)
    folders = (frame.file.partition("/")[0] for chain in errors for error in chain for frame in error.frames)
    context = {distribution(name) for name in (*imported_modules(plain), *folders) if name}
    title = next((line.text.lstrip("# ") for line in lines if line.text.strip()), "")[:200]
    rest = [Line("") if number in in_tracebacks else line for number, line in enumerate(lines)]
    listings = ListingReader()
    stated = list(_statements(rest, listings, ProseReader(context)))
    packages, known_good = (choose(each for each in stated if each.good == good) for good in (False, True))
    python = packages.pop(PYTHON, None)
    in_paths = Counter(python_in_paths(plain))
    python = (
        python
        if python and python.startswith(("2.", "3."))
        else next(iter(dict(in_paths.most_common(1))), None)
    )
    known_good = {
        name: version for name, version in known_good.items() if version != packages.get(name, python)
    }
    return Report(
        title,
        Environment(packages, python, tuple(dict.fromkeys(listings.notes))),
        known_good,
        errors,
        _script(rest),
        tuple(Raised(*found) for found in dict.fromkeys(_WARNING.findall(plain)))[:_MOST_WARNINGS],
    )


def choose(stated: Iterable[Stated]) -> dict[str, str]:
    """For each package the first statement of the highest authority, made more precise by any other."""
    chosen: dict[str, Stated] = {}
    for each in stated:
        known = chosen.setdefault(each.package, each)
        refines = re.match(rf"{re.escape(known.version)}[.+]", each.version)
        coarsens = re.match(rf"{re.escape(each.version)}[.+]", known.version)
        if refines or (each.authority > known.authority and not coarsens):
            chosen[each.package] = each
    return {name: each.version for name, each in chosen.items()}


def _statements(lines: Sequence[Line], listings: ListingReader, prose: ProseReader) -> Iterator[Stated]:
    paragraph: list[str] = []
    installed: dict[str, Stated] = {}
    late: list[Stated] = []
    asked: list[str] = []
    under_good_heading = False
    aliases = dict(
        pair[::-1] for line in lines for pair in re.findall(r"import (\w{1,40}) as (\w{1,40})", line.text)
    )
    for number, line in enumerate([*lines, Line("")]):
        bare = line.text.strip()
        if number == 0 and bare.startswith("# "):
            # A title is terse and often names both sides, so it counts last.
            prose.mention(bare)
            late += prose.read(bare)
            continue
        answers = re.findall(VERSION, bare) if asked and re.match(r"(Out\[\d+\]: )?[('\"]*\d", bare) else []
        listed = [
            Stated(*pair, Authority.TOOL) for pair in zip(asked, answers, strict=False)
        ] or listings.read(bare)
        names = [module or program for module, program in _ASKS_VERSION.findall(bare)]
        asked = [distribution(aliases.get(name, name)) for name in names] if names or bare else asked
        is_heading = (
            not line.block and len(bare) < 70 and (bare.startswith(("#", "**")) or bare.endswith(":"))
        )
        is_code = line.language in ("python", "py") or bool(_LOOKS_LIKE_CODE.match(bare))
        is_code = is_code and not re.search(r"pip install|==\d+\.\d|^# .*\d\.\d+\.\d", bare)
        if listed is not None or not bare or line.block or is_heading or is_code or re.match(r"[-*•] ", bare):
            yield from prose.read(" ".join(paragraph))
            paragraph.clear()
        if is_heading:
            under_good_heading = says_good(bare) and not re.search(
                r"work ?around|\d\.\d", bare, re.IGNORECASE
            )
        elif bare and listed is None and not line.block and len(bare.split()) > 4:
            under_good_heading = False
        if listed is None and bare and not is_code:
            paragraph.append(bare)
        if listed and bare.startswith(("Successfully installed", "+ ")) and not under_good_heading:
            installed |= {each.package: each for each in listed}
        elif not (bare.startswith("- ") and _next_installs(lines, number, listed)):
            yield from (each._replace(good=each.good or under_good_heading) for each in listed or ())
    yield from (*installed.values(), *late)


def _next_installs(lines: Sequence[Line], number: int, listed: list[Stated] | None) -> bool:
    """uv prints `- name==old` and then `+ name==new`."""
    following = lines[number + 1].text.strip() if number + 1 < len(lines) else ""
    return bool(listed) and following.startswith("+ ") and "==" in following


def imported_modules(code: str) -> list[str]:
    """The top-level ones, without the standard library's."""
    clauses = [part.split() for one, several in _IMPORT.findall(code) for part in (one or several).split(",")]
    names = dict.fromkeys(clause[0].partition(".")[0] for clause in clauses if clause)
    return [name for name in names if name and name not in sys.stdlib_module_names]


def _script(lines: Sequence[Line]) -> str:
    """The longest block that is Python and imports something, or else all the blocks that are Python."""
    blocks = [list(group) for _, group in groupby(lines, key=lambda line: line.block)]
    fenced = [
        code for block in blocks if block[0].block and (code := _as_python([line.text for line in block]))
    ]
    loose = (
        code for block in blocks if not block[0].block for code in _unfenced([line.text for line in block])
    )
    whole = [code for code in fenced if _IMPORT.search(code)] or list(loose)
    if len(whole) == 1 and whole[0] in fenced:
        return "\n".join(fenced[fenced.index(whole[0]) :][:5])
    return max(whole or fenced, key=len, default="")


def _unfenced(lines: list[str]) -> Iterator[str]:
    """From each first import, as far as the text is still Python."""
    starts = [
        n
        for n, line in enumerate(lines)
        if _IMPORT.match(line) and not any(map(_IMPORT.match, lines[max(n - 2, 0) : n]))
    ]
    for start in starts[:10]:
        end = min(start + 300, len(lines))
        for _ in range(10):
            if isinstance(tree := _parsed(textwrap.dedent("\n".join(lines[start:end]))), ast.Module):
                # A heading such as "Description", or a signature such as "[name]", is an expression too.
                real = [
                    node
                    for node in tree.body
                    if not isinstance(node, ast.Expr) or isinstance(node.value, ast.Call)
                ]
                if real:
                    yield textwrap.dedent("\n".join(lines[start : start + (real[-1].end_lineno or 0)])) + "\n"
                break
            end = min(start + tree - 1, end - 1)


def _as_python(lines: list[str]) -> str:
    prompted = [
        found[1] for line in lines if (found := re.match(r"\s*(?:>>>|\.\.\.:?|In \[\d+\]:) ?(.*)", line))
    ]
    is_dialogue = any(re.match(r"\s*(>>>|In \[)", line) for line in lines)
    code = textwrap.dedent(
        "\n".join(prompted if is_dialogue else [line for line in lines if line[:1] not in ("!", "%")])
    )
    tree = _parsed(code)
    acts = isinstance(tree, ast.Module) and any(
        isinstance(n, ast.Call | ast.Import | ast.ImportFrom) for n in ast.walk(tree)
    )
    return code.strip("\n") + "\n" if acts else ""


def _parsed(code: str) -> ast.Module | int:
    """The tree, or the number of the first line that is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) < _LARGEST_SCRIPT else 1
    except SyntaxError as error:
        return error.lineno or 1
    except (ValueError, RecursionError, MemoryError):
        return 1
