"""The Python code in a report."""

import ast
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby

from triage.symptoms.lines import Line

_LARGEST_SCRIPT = 50_000
_IMPORT = re.compile(
    r"^[ \t]*(?:>>> |In \[\d+\]: )?(?:from (\w+)[\w.]* import |import (\w[\w., ]*))", re.MULTILINE
)


def imported_modules(code: str) -> list[str]:
    """The top-level ones, without the standard library's."""
    clauses = [part.split() for one, several in _IMPORT.findall(code) for part in (one or several).split(",")]
    names = dict.fromkeys(clause[0].partition(".")[0] for clause in clauses if clause)
    return [name for name in names if name and name not in sys.stdlib_module_names]


def find_script(lines: Sequence[Line]) -> str:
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
