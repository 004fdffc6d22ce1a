"""What a file asks of other packages: the names that it imports, reaches through them, and passes as keywords."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from triage.model.symbol import Symbol
from triage.names.scopes import Function, is_for_type_checkers, last_word, parse

_CAUGHT = ("ImportError", "ModuleNotFoundError", "AttributeError", "TypeError", "Exception", "BaseException")
# A test of a version, or of what is there: `if hasattr(x, "y")`, `if TORCH_GE_2`, `if parse(v) >= ...`.
_LOOKS_FIRST = re.compile(
    r"version|hasattr|getattr|signature|find_spec|available|support|_?(greater|less)_|\bhas_|\bis_\w*\d|_(ge|gt|le|lt|gte|lte|under)_?\d"
    r"|^(not )?_?[a-z]+_?v?\d+(_\d+)*(_or_\w+|_plus)?$",
    re.IGNORECASE,
)


class Use(NamedTuple):
    symbol: Symbol
    """Its module is empty where the object could not be traced to an import."""
    line: int
    is_guarded: bool
    function: str = ""


@lru_cache(maxsize=256)
def uses_in(text: str) -> tuple[Use, ...] | None:
    """None for what cannot be parsed."""
    if not (tree := parse(text)):
        return None
    try:
        return tuple(_Reader(tree).in_block(tree.body, _Place(_bindings_of(tree.body, {}))))
    except RecursionError:
        return None


class _Meaning(NamedTuple):
    symbol: Symbol
    is_guarded: bool = False


class _Place(NamedTuple):
    names: dict[str, _Meaning]
    is_guarded: bool = False
    function: str = ""
    base: _Meaning | None = None
    """The only base of the class around it."""

    def guarded(self, is_guarded: bool = True) -> "_Place":
        return self._replace(is_guarded=self.is_guarded or is_guarded)


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Symbol, Symbol, int]]:
    """The name that is bound, what it stands for, what must exist for that, and the line."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            top = alias.name.partition(".")[0]
            yield (
                alias.asname or top,
                Symbol(alias.name if alias.asname else top),
                Symbol(alias.name),
                alias.lineno,
            )
        elif node.module and not node.level:
            symbol = Symbol(node.module, () if alias.name == "*" else (alias.name,))
            yield alias.asname or alias.name, symbol, symbol, alias.lineno


def _own_nodes(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Without the insides of functions and classes."""
    for node in body:
        yield node
        if not isinstance(node, Function | ast.ClassDef):
            yield from _own_nodes(ast.iter_child_nodes(node))


def _bindings_of(
    body: Iterable[ast.AST], outer: dict[str, _Meaning], parameters: Iterable[str] = ()
) -> dict[str, _Meaning]:
    """The names that stand for one thing only: an import, or an instance of an imported class."""
    imports: defaultdict[str, set[Symbol]] = defaultdict(set)
    stores: defaultdict[str, int] = defaultdict(int, dict.fromkeys(parameters, 1))
    made: dict[str, ast.expr] = {}
    for node in _own_nodes(body):
        match node:
            case ast.Import() | ast.ImportFrom():
                for name, symbol, _, _ in _imported(node):
                    imports[name].add(symbol)
                for alias in node.names if getattr(node, "level", 0) else ():
                    stores[alias.asname or alias.name] += 1
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name) | ast.arg(name):
                stores[name] += 1
            case ast.Assign([ast.Name(name)], ast.Call(called)) | ast.withitem(
                ast.Call(called), ast.Name(name)
            ):
                made[name] = called
    names = {name: meaning for name, meaning in outer.items() if name not in stores and name not in imports}
    for name, symbols in imports.items():
        # With a second meaning, the code has a fallback.
        names[name] = _Meaning(min(symbols, key=str), len(symbols) > 1 or name in stores)
    for name, called in made.items():
        if stores[name] == 1 and name not in imports and (meaning := _class_called(called, names)):
            names[name] = meaning
    return names


def _class_called(called: ast.expr, names: dict[str, _Meaning]) -> _Meaning | None:
    meaning = _meaning_of(called, names)
    if not meaning or meaning.symbol.on_instance or not meaning.symbol.name[:1].isupper():
        return None
    return meaning._replace(symbol=replace(meaning.symbol, on_instance=True))


def _meaning_of(node: ast.expr, names: dict[str, _Meaning]) -> _Meaning | None:
    match node:
        case ast.Name(name):
            return names.get(name)
        case ast.Attribute(owner, name) if meaning := _meaning_of(owner, names):
            return meaning._replace(symbol=meaning.symbol.then(name))
        case ast.Call(called):
            return _class_called(called, names)
    return None


def _looks_first(test: ast.expr) -> bool:
    return is_for_type_checkers(test) or bool(_LOOKS_FIRST.search(ast.unparse(test)))


def _catches(kinds: Iterable[ast.expr | None]) -> bool:
    return any(not kind or any(last_word(each) in _CAUGHT for each in ast.walk(kind)) for kind in kinds)


class _Reader:
    def __init__(self, tree: ast.Module) -> None:
        self._skips_annotations = any(
            isinstance(each, ast.ImportFrom) and "annotations" in (alias.name for alias in each.names)
            for each in tree.body
        )
        self._defined = {
            getattr(each, "name", "") or last_word(each)
            for each in ast.walk(tree)
            if isinstance(each, Function) or isinstance(getattr(each, "ctx", None), ast.Store)
        }
        """Every name and attribute that the file sets itself."""

    def in_block(self, body: Iterable[ast.AST], place: _Place) -> Iterator[Use]:
        for node in body:
            yield from self._in(node, place)
            # What follows `if too_old: return` is guarded as well.
            if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return) and _looks_first(node.test):
                place = place.guarded()

    def _in(self, node: ast.AST, place: _Place) -> Iterator[Use]:
        match node:
            case ast.Import() | ast.ImportFrom():
                for _, _, symbol, line in _imported(node):
                    yield Use(Symbol(symbol.module), node.lineno, place.is_guarded, place.function)
                    yield Use(symbol, line, place.is_guarded, place.function)
                    if place.is_guarded:
                        self._distrust(symbol, place)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield from self._in_function(node, place)
            case ast.ClassDef(bases=bases):
                yield from self.in_block([*bases, *node.decorator_list], place)
                base = _class_called(bases[0], place.names) if len(bases) == 1 else None
                yield from self.in_block(node.body, place._replace(base=base))
            case ast.Try() | ast.With() | ast.If() | ast.IfExp() | ast.BoolOp():
                yield from self._in_guard(node, place)
            case ast.Attribute() | ast.Call():
                yield from self._asked_by(node, place)
                yield from self.in_block(ast.iter_child_nodes(node), place)
            case ast.arg(annotation=ast.expr() as annotation):
                yield from self._in(annotation, place.guarded(self._skips_annotations))
            case ast.AnnAssign(target, annotation, value):
                yield from self._in(
                    annotation, place.guarded(self._skips_annotations or bool(place.function))
                )
                yield from self.in_block(filter(None, (target, value)), place)
            case _:
                yield from self.in_block(ast.iter_child_nodes(node), place)

    def _distrust(self, symbol: Symbol, place: _Place) -> None:
        """Code that guards the import of a name also guards its use. Of an optional module, it does not."""
        for name, meaning in place.names.items():
            if meaning.symbol == symbol and symbol.path:
                place.names[name] = meaning._replace(is_guarded=True)

    def _in_function(self, node: Function, place: _Place) -> Iterator[Use]:
        yield from self.in_block([node.args, *node.decorator_list], place)
        yield from self.in_block(filter(None, [node.returns]), place.guarded(self._skips_annotations))
        parameters = (each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg))
        inside = place._replace(names=_bindings_of(node.body, place.names, parameters), function=node.name)
        is_skipped = any("skip" in last_word(each) for each in node.decorator_list)
        yield from self.in_block(node.body, inside.guarded(is_skipped))

    def _in_guard(
        self, node: ast.Try | ast.With | ast.If | ast.IfExp | ast.BoolOp, place: _Place
    ) -> Iterator[Use]:
        match node:
            case ast.Try(handlers=handlers):
                # A handler that only raises again puts the error in other words.
                lenient = (each.type for each in handlers if not isinstance(each.body[-1], ast.Raise))
                is_guarded = _catches(lenient)
            case ast.With(items):
                is_guarded = any(
                    last_word(each.context_expr) in ("suppress", "raises", "assertRaises") for each in items
                )
            case ast.If(test) | ast.IfExp(test) | ast.BoolOp(values=[test, *_]):
                is_guarded = _looks_first(test)
        yield from self.in_block(ast.iter_child_nodes(node), place.guarded(is_guarded))

    def _asked_by(self, node: ast.Attribute | ast.Call, place: _Place) -> Iterator[Use]:
        asked = node if isinstance(node, ast.Attribute) else node.func
        if not isinstance(getattr(asked, "ctx", None), ast.Load):
            return
        meaning = self._inherited(asked, place) or _meaning_of(asked, place.names)
        symbol, is_guarded = meaning or (Symbol("", (last_word(asked),)), False)
        is_guarded |= place.is_guarded
        if isinstance(node, ast.Attribute):
            yield Use(symbol, node.end_lineno or node.lineno, is_guarded, place.function)
            return
        if symbol.module and symbol.name == "__init__":
            symbol = replace(symbol, path=symbol.path[:-1])
        for each in node.keywords:
            if each.arg:
                yield Use(replace(symbol, keyword=each.arg), each.lineno, is_guarded, place.function)

    def _inherited(self, node: ast.expr, place: _Place) -> _Meaning | None:
        match node:
            case ast.Attribute(ast.Call(ast.Name("super")), name) if place.base:
                return place.base._replace(symbol=place.base.symbol.then(name))
            case ast.Attribute(ast.Name("self"), name) if place.base and name not in self._defined:
                return place.base._replace(symbol=place.base.symbol.then(name))
        return None
