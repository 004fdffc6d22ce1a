"""Python source as statements and definitions, with comments and formatting taken out.

By patterns and not `ast`: that is ten times slower, and refuses Python 2 and syntax newer than its
own. A slip here only makes a clue worse.
"""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]+|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]+|\\.|'(?!\'\'))*+\'\'\''''
    r"""|"(?:[^"\\\n]+|\\.)*+"|'(?:[^'\\\n]+|\\.)*+'|\#[^\n]*""",
    re.DOTALL,
)
_DEFINITION = re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)")
_NO_BRACKETS = str.maketrans("([{}])", "<<<>>>")


class Statement(NamedTuple):
    line: int
    last_line: int
    indent: int
    text: str


class Definition(NamedTuple):
    name: str
    """Qualified, such as `Client.__init__`."""
    statements: range


def squeeze(code: str) -> str:
    return re.sub(r",(?=[)\]}])", "", "".join(code.split())).replace("'", '"')


def _blank(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] == "#":
        return ""
    # Line breaks are kept as continuations, so that line numbers hold.
    return '""' + "\\\n" * text.count("\n") if text[:3] in ('"""', "'''") else text.translate(_NO_BRACKETS)


class Outline:
    def __init__(self, source: str) -> None:
        self.lines = source.split("\n")
        self.statements: list[Statement] = []
        pending: list[str] = []
        depth = 0
        for number, line in enumerate(_STRING_OR_COMMENT.sub(_blank, source).split("\n"), start=1):
            if not (pending or line.strip()):
                continue
            pending.append(line.removesuffix("\\"))
            if line not in ("\\", ""):
                count = line.count
                depth += count("(") + count("[") + count("{") - count(")") - count("]") - count("}")
            if depth <= 0 and not line.endswith("\\"):
                text = " ".join(pending)
                if text.strip().lstrip("rubRUB") != '""':
                    indent = len(text) - len(text.lstrip())
                    self.statements.append(Statement(number - len(pending) + 1, number, indent, text.strip()))
                pending, depth = [], 0

    @cached_property
    def definitions(self) -> list[Definition]:
        """Inner ones come before those that hold them."""
        found: list[Definition] = []
        opened: list[tuple[int, str, int]] = []
        for position, statement in enumerate([*self.statements, Statement(0, 0, -1, "")]):
            while opened and opened[-1][0] >= statement.indent:
                _, name, start = opened.pop()
                found.append(Definition(name, range(start, position)))
            if named := _DEFINITION.match(statement.text):
                opened.append(
                    (statement.indent, f"{opened[-1][1]}.{named[1]}" if opened else named[1], position)
                )
        return found

    @cached_property
    def _by_name(self) -> dict[str, range]:
        return dict(self.definitions)

    @cached_property
    def code(self) -> str:
        return self.squeezed(range(len(self.statements)))

    def squeezed(self, statements: range) -> str:
        return squeeze(
            ";".join(statement.text for statement in self.statements[statements.start : statements.stop])
        )

    def find(self, name: str) -> range:
        """The statements of a definition. Empty where there is none."""
        return self._by_name.get(name, range(0))

    def statement_at(self, line: int) -> int:
        return max(bisect_right(self.statements, line, key=lambda statement: statement.line) - 1, 0)

    def definition_at(self, line: int) -> str | None:
        position = self.statement_at(line)
        while position + 1 < len(self.statements) and self.statements[position].text.startswith("@"):
            position += 1
        return next((name for name, statements in self.definitions if position in statements), None)

    def source_of(self, statements: range) -> list[str]:
        """The lines as they were written, without docstrings and the comments between statements."""
        chosen = self.statements[statements.start : statements.stop]
        return [line for each in chosen for line in self.lines[each.line - 1 : each.last_line]]
