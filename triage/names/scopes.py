"""What the body of a module or a class binds, without running it."""

import ast
import re
import threading
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
_FILE_NAME = "<package source>"
# Python 3.11 can fail when two threads parse at once.
_PARSING = threading.Lock()
_SIMPLE = {ast.Assign, ast.Expr, ast.Return, ast.AnnAssign, ast.Raise}
_MAKES_NAMES = ("globals", "locals", "vars", "exec", "setattr")

warnings.filterwarnings("ignore", module=re.escape(_FILE_NAME))


class Imported(NamedTuple):
    module: str
    level: int = 0
    name: str = ""
    """Empty for the module itself."""


Binding = ast.ClassDef | Function | Imported | ast.expr | None


def parse(text: str) -> ast.Module | None:
    """None for what this Python cannot read."""
    try:
        with _PARSING:
            return ast.parse(text.removeprefix("\ufeff"), _FILE_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=512)
def module_scope(text: str) -> "Scope | None":
    """Neighbouring releases mostly have the same file, which is then parsed once."""
    tree = parse(text)
    return Scope(tree.body) if tree else None


def last_word(node: ast.AST) -> str:
    """`c` of `a.b.c`, and of `a.b.c(d)`."""
    if isinstance(node, ast.Call):
        return last_word(node.func)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def strings_in(*nodes: ast.AST) -> Iterator[str]:
    for each in (inner for node in nodes for inner in ast.walk(node)):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value


def statements_in(node: ast.AST) -> list[ast.AST]:
    """At any depth. They are a tenth of what `ast.walk` gives."""
    found = [node]
    for each in found:
        if type(each) not in _SIMPLE:
            for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                found += getattr(each, part, ())
    return found


def is_for_type_checkers(test: ast.expr) -> bool:
    return last_word(test) in ("TYPE_CHECKING", "MYPY")


class Scope:
    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.body = body
        self.bound: defaultdict[str, list[Binding]] = defaultdict(list)
        """Each name's bindings, the likeliest last."""
        self.declared: defaultdict[str, list[Binding]] = defaultdict(list)
        """What only a type checker sees."""
        self.stars: list[Imported] = []
        self.declared_stars: list[Imported] = []
        self.feeds: defaultdict[str, list[ast.expr]] = defaultdict(list)
        """For each variable, all that is assigned or added to it."""
        self._rebound: defaultdict[str, list[int]] = defaultdict(list)
        """The lines at which a variable is put to another use."""
        self.patched: set[tuple[str, str]] = set()
        """Each `a.b = ...`."""
        self.replacement: ast.expr | None = None
        """What takes the module's place in `sys.modules`."""
        self.is_dynamic = False
        """It makes names in ways that cannot be followed."""
        self._read(body, self.bound, self.stars)

    def feeds_at(self, name: str, line: int | None) -> list[ast.expr]:
        """Those that it holds in that line, or else in the end."""
        lines = sorted(self._rebound.get(name, ()))
        own = bisect_right(lines, line) if line else len(lines)
        feeds = self.feeds.get(name, ())
        return [
            each for each in feeds if not hasattr(each, "lineno") or bisect_right(lines, each.lineno) == own
        ]

    def _note_rebindings(self, body: Sequence[ast.stmt]) -> None:
        assigned = set()
        for statement in body:
            match statement:
                case ast.Assign([ast.Name(name)], value):
                    if name in assigned and name not in map(last_word, ast.walk(value)):
                        self._rebound[name].append(statement.lineno)
                    assigned.add(name)

    def _read(self, body: Sequence[ast.stmt], names: dict[str, list[Binding]], stars: list[Imported]) -> None:
        self._note_rebindings(body)
        for statement in body:
            match statement:
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    names[statement.name].append(statement)
                case ast.Import() | ast.ImportFrom():
                    _read_import(statement, names, stars)
                case ast.If():
                    self._read_condition(statement, names, stars)
                case ast.Try(tried, handlers, otherwise, last):
                    # What a handler binds is a stand-in, so it comes first.
                    for part in (*(each.body for each in handlers), tried, otherwise, last):
                        self._read(part, names, stars)
                case ast.For(target, source, inner) | ast.With([ast.withitem(source, target)], inner):
                    self._assign(target, source, names, is_whole=False)
                    self._read(inner, names, stars)
                case ast.With(body=inner) | ast.While(body=inner):
                    self._read(inner, names, stars)
                case ast.Delete(targets):
                    for each in targets:
                        names.pop(getattr(each, "id", ""), None)
                case _:
                    self._read_simple(statement, names)

    def _read_condition(self, node: ast.If, names: dict[str, list[Binding]], stars: list[Imported]) -> None:
        match node.test:
            case ast.UnaryOp(ast.Not(), test) if is_for_type_checkers(test):
                self._read(node.orelse, self.declared, self.declared_stars)
                self._read(node.body, names, stars)
            case ast.Compare(ast.Name("__name__")):
                self._read(node.orelse, names, stars)
            case test if any(map(is_for_type_checkers, getattr(test, "values", [test]))):
                self._read(node.body, self.declared, self.declared_stars)
                self._read(node.orelse, names, stars)
            case _:
                self._read(node.orelse, names, stars)
                self._read(node.body, names, stars)

    def _read_simple(self, statement: ast.stmt, names: dict[str, list[Binding]]) -> None:
        match statement:
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, names)
            case ast.AnnAssign(ast.Name(name), value=None):
                self.declared[name].append(None)
            case ast.AnnAssign(target, value=ast.expr() as value):
                self._assign(target, value, names)
            case ast.AugAssign(target, value=value):
                self._feed(target, value)
            case ast.Expr(ast.Call(ast.Attribute(owner, method), arguments)):
                if method not in ("remove", "pop", "discard"):
                    self._feed(owner, *arguments)
            case ast.Expr(ast.Call(ast.Name(function))):
                self.is_dynamic |= function in _MAKES_NAMES

    def _assign(
        self,
        target: ast.expr | None,
        value: ast.expr,
        names: dict[str, list[Binding]],
        *,
        is_whole: bool = True,
    ) -> None:
        match target:
            case ast.Name(name):
                names[name].append(value if is_whole else None)
                self.feeds[name].append(value)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(getattr(part, "value", part), value, names, is_whole=False)
            case ast.Subscript(ast.Attribute(attr="modules"), ast.Name("__name__")):
                self.replacement = value
            case ast.Attribute(ast.Name(owner), name):
                self.patched.add((owner, name))
            case ast.Attribute(attr="__class__"):
                self.is_dynamic = True
            case ast.Subscript(owner, key):
                self._feed(owner, ast.Dict([key], [value]))

    def _feed(self, target: ast.expr, *values: ast.expr) -> None:
        while isinstance(target, ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            self.feeds[target.id] += values
        self.is_dynamic |= last_word(target) in (*_MAKES_NAMES, "__dict__")


def _read_import(
    statement: ast.Import | ast.ImportFrom, names: dict[str, list[Binding]], stars: list[Imported]
) -> None:
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            top = alias.name.partition(".")[0]
            names[alias.asname or top].append(Imported(alias.name if alias.asname else top))
        elif alias.name == "*":
            stars.append(Imported(statement.module or "", statement.level))
        else:
            names[alias.asname or alias.name].append(
                Imported(statement.module or "", statement.level, alias.name)
            )
