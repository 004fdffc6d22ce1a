"""The Python code and the command lines in a report, in whatever state they were pasted."""

import ast
import re
import shlex
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice, takewhile

from triage.symptoms.lines import Line

_LARGEST_SCRIPT = 50_000
_MOST_LINES = 400
_MOST_FRAGMENTS = 20
_MOST_REPAIRS = 40
_IMPORT = re.compile(
    r"^[ \t]*(?:>>> |In \[\d+\]: )?(?:from (\w+)[\w.]* import |import (\w[\w., ]*))", re.MULTILINE
)
_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.:?|In \[\d+\]:) ?(.*)")
_STARTS_CODE = re.compile(
    r"\s*(>>> |In \[\d+\]: |import \w|from \S+ import |def \w+\(|class \w+[(:]|[\w., ]+ = \S|[\w.]+\()"
)
_SHELL_PROMPT = re.compile(r"(?:\([\w.-]+\) ?)?(?:\S*[$❯%]|PS \S+>|[A-Z]:\\\S*>|\S+@\S+#) ?|! ?")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def imported_modules(code: str) -> list[str]:
    """The top-level ones, without the standard library's."""
    clauses = [part.split() for one, several in _IMPORT.findall(code) for part in (one or several).split(",")]
    names = dict.fromkeys(clause[0].partition(".")[0] for clause in clauses if clause)
    return [name for name in names if name and name not in sys.stdlib_module_names]


def find_fragments(lines: Sequence[Line]) -> tuple[str, ...]:
    """Each piece that is Python and does something: blocks and loose lines in their order, then quotations."""

    def pieces() -> Iterator[str]:
        for block, group in groupby(lines, key=lambda line: line.block):
            texts = [line.text for line in group]
            yield from [whole] if block and (whole := as_python(texts)) else _among_prose(texts)
        for line in lines:
            quoted = re.findall(
                r"`((?:import |from \S+ import |(?:\w+ = [\w.]+|[\w.]+\.\w+)\([^`)])[^`]*)`", line.words
            )
            yield from (as_python([each]) for each in quoted if "Error" not in line.words)

    return tuple(dict.fromkeys(filter(None, islice(pieces(), _MOST_FRAGMENTS))))


def main_script(fragments: Sequence[str]) -> str:
    """The one fragment that imports something, with those that follow it, or else the longest."""
    whole = [code for code in fragments if _IMPORT.search(code)]
    if len(whole) == 1:
        return "\n".join(fragments[fragments.index(whole[0]) :][:5])
    return max(whole or fragments, key=len, default="")


def find_cell(lines: Sequence[Line]) -> str:
    """The lines of the reporter's cell that IPython's first traceback shows."""
    starts = (
        n
        for n, line in enumerate(lines)
        if re.match(r"\s*(Cell In|Input In|\[?<ipython-input|/tmp/ipy)", line.text)
    )
    if (start := next(starts, None)) is None:
        return ""
    numbered = (
        re.match(r"\s*(?:-*> *)?\d+(?: (.*))?$", line.text) for line in lines[start + 1 : start + 100]
    )
    shown = [found[1] or "" for found in takewhile(bool, numbered) if found]
    # The first lines may be the end of a statement whose start is not shown.
    return next(filter(None, (as_python(shown[skipped:]) for skipped in range(3))), "")


def find_commands(lines: Sequence[Line]) -> tuple[tuple[str, ...], ...]:
    """Lines that may have been typed into a shell. Whoever runs one must know its program."""
    commands = []
    for line in lines:
        text = line.text.strip()
        prompt = _SHELL_PROMPT.match(text)
        typed = [text[prompt.end() :]] if prompt else [text] if line.block else re.findall("`([^`]+)`", text)
        for each in typed:
            with suppress(ValueError):
                if re.match(r"[a-z][\w.-]*( |$)", each) and len(each) < 1000:
                    words = shlex.split(each.removesuffix("\\"), comments=True)
                    commands.append(tuple(takewhile(lambda word: not re.match(r"\d?[|&;<>]", word), words)))
    return tuple(dict.fromkeys(commands))[:200]


def _among_prose(lines: list[str]) -> Iterator[str]:
    """From each line that starts like code, as far as the text is still Python."""
    position = 0
    for start in islice(
        (n for n, line in enumerate(lines) if _STARTS_CODE.match(line)), 10 * _MOST_FRAGMENTS
    ):
        if start < position:
            continue
        part = lines[start : start + _MOST_LINES]
        if _PROMPT.match(part[0]):
            part = list(takewhile(str.strip, part))
            position = start + len(part)
            yield from filter(None, [as_python(part)])
            continue
        margin = len(part[0]) - len(part[0].lstrip())
        end = next((n for n, line in enumerate(part) if line[:margin].strip()), len(part))
        part = [line[margin:] for line in part[:end]]
        if tree := _repaired(part, may_cut=True):
            # A heading such as "Description", or a signature such as "[name]", is an expression too.
            body = list(
                takewhile(lambda node: not isinstance(node, ast.AnnAssign) and not _is_inert(node), tree.body)
            )
            end = (body[-1].end_lineno or 0) if body else 0
            position = start + end
            yield from ["\n".join(part[:end]) + "\n"] if _acts(ast.Module(body, [])) else []


def _is_inert(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and not _acts(node) and not isinstance(node.value, ast.Attribute)


def _acts(tree: ast.AST) -> bool:
    return any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom) for node in ast.walk(tree))


def as_python(lines: Sequence[str]) -> str:
    """Without prompts, output and magics. Empty where it is not Python, or does nothing."""
    if any(re.match(r"\s*(>>>|In \[)", line) for line in lines):
        lines = [found[1] for line in lines if (found := _PROMPT.match(line))]
    code = (
        textwrap.dedent("\n".join(line for line in lines if line[:1] not in ("!", "%")))
        .strip("\n")
        .split("\n")
    )
    tree = _repaired(code, may_cut=False)
    return "\n".join(code).rstrip() + "\n" if tree and _acts(tree) else ""


def _repaired(lines: list[str], *, may_cut: bool) -> ast.Module | None:
    """Mends `lines` in place, where pasting has lost their indentation or their end, or has curled their quotes."""
    for _ in range(_MOST_REPAIRS):
        if not isinstance(error := parse("\n".join(lines)), SyntaxError):
            return error
        number = min((error.lineno or 1) - 1, len(lines) - 1)
        above = next((line for line in reversed(lines[:number]) if line.strip()), "")
        indent = above[: len(above) - len(above.lstrip())]
        is_code = bool(
            _STARTS_CODE.match(lines[number]) or re.match(r"\s*(return|pass|raise)\b", lines[number])
        )
        if (
            "expected an indented block" in error.msg
            and is_code
            and not lines[number].startswith(f"{indent} ")
        ):
            lines[number] = f"{indent}    {lines[number].lstrip()}"
        elif "unexpected indent" in error.msg and is_code and not lines[number][len(indent) :][:1].strip():
            lines[number] = indent + lines[number].lstrip()
        elif "invalid character" in error.msg and is_code and re.search("[“”‘’]", lines[number]):
            lines[number] = lines[number].translate(str.maketrans("“”‘’", "\"\"''"))
        elif "was never closed" in error.msg and not may_cut:
            lines.append(_CLOSERS[error.msg[1]])
        elif may_cut and number:
            del lines[number:]
        else:
            break
    return None


def parse(code: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) < _LARGEST_SCRIPT else SyntaxError("too long")
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))
