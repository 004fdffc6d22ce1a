"""The way forward from a name that is gone: where it went, and what its deprecation said."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from triage.model.symbol import Presence, Symbol
from triage.names.classes import lineage_of
from triage.names.files import dotted
from triage.names.lookup import look_up, target_of
from triage.names.modules import Definition, Module, Modules
from triage.names.scopes import Function, last_word, strings_in

_LONGEST_QUOTE = 400
_NEAR = 600
_SIGN = re.compile(r"arn|eprecat")
_NEW_NAMES = ("new_name", "new_arg_name")
_IS_A_WARNING = re.compile(r"warn|deprecat", re.IGNORECASE)
_SAYS_DEPRECATED = re.compile(r"deprecat|remov|instead|renam|no longer|has moved", re.IGNORECASE)
_ADVISES = re.compile(
    r"\b(?:[Uu]se|using|switch to|import(?: \S+)? (?:directly )?from|renamed to|replaced (?:by|with)|moved to"
    r"|located in|in favou?r of)(?: the)?(?: \w+ implementation)? (?P<quote>[`'\"]*)(?P<name>[A-Za-z_][\w.]*\w)"
)


class WayForward(NamedTuple):
    now: str | None = None
    deprecation: str | None = None


def way_forward(having: Modules, lacking: Modules, symbol: Symbol) -> WayForward:
    calls = list(_deprecations(having, symbol))
    said = next(filter(None, map(_message, calls)), None)
    renamed = strings_in(*(each for call in calls for each in call.keywords if each.arg in _NEW_NAMES))
    now = _moved_to(having, lacking, symbol) or next(renamed, None) or _advised(said or "", symbol)
    return WayForward(now, said)


def _moved_to(having: Modules, lacking: Modules, symbol: Symbol) -> str | None:
    if symbol.kind == "module":
        places = {dotted(path) for path in lacking.files.under(symbol.top)}
        namesakes = [each for each in places if each.endswith(f".{symbol.name}")]
        new = [
            each for each in namesakes if not having.get(each) or _imports(having.get(symbol.module), each)
        ]
        return new[0] if len(new) == 1 else None
    if symbol.kind != "name":
        return None
    old = target_of(having, symbol)
    if isinstance(old, Symbol):
        return str(old)
    if isinstance(old, Definition) and (home := lacking.get(old.module.name)):
        if isinstance(same := lacking.resolve(home, symbol.name), Definition):
            return str(lacking.public_symbol(same))
    found = [lacking.public_symbol(each) for each in islice(lacking.definitions(symbol.name, symbol.top), 2)]
    # A namesake that was there all along is another thing.
    is_moved = len(found) == 1 and (
        target_of(having, found[0]) == old or look_up(having, found[0]).presence is not Presence.YES
    )
    return str(found[0]) if is_moved else None


def _imports(module: Module | None, other: str) -> bool:
    """Whether it only passes on another module's names."""
    if not (module and (scope := module.scope)):
        return False
    bindings = (*scope.stars, *(each for found in scope.bound.values() for each in found))
    return any(module.absolute(each) == other for each in bindings if isinstance(each, tuple))


def _deprecations(modules: Modules, symbol: Symbol) -> Iterator[ast.Call]:
    """The calls and decorators that warn of it."""
    target = target_of(modules, symbol)
    if symbol.keyword and isinstance(target, Definition):
        for each in lineage_of(modules, target).classes:
            if _is_spoken_of(symbol.keyword, each.module.text):
                yield from _warnings_about(symbol.keyword, each.node)
    elif isinstance(target, Module) and (scope := target.scope):
        yield from _warnings_in(*(each for each in scope.body if isinstance(each, ast.Expr)))
    elif isinstance(target, Definition):
        node = target.node
        starts = [
            each for each in node.body if isinstance(each, Function) and each.name in ("__init__", "__new__")
        ]
        statements = [each for function in starts for each in function.body] or node.body
        # A warning under a condition is about one of its arguments.
        plain = [each for each in statements if isinstance(each, ast.Expr)]
        yield from _warnings_in(*node.decorator_list, *plain)
    if isinstance(holder := target_of(modules, replace(symbol, path=symbol.path[:-1])), Module):
        hooks = holder.scope.bound.get("__getattr__", ()) if holder.scope and symbol.path else ()
        yield from (
            call
            for each in hooks
            if isinstance(each, Function)
            for call in _warnings_about(symbol.name, each)
        )


def _is_spoken_of(name: str, text: str) -> bool:
    """Near a warning. It spares a walk through a long class."""
    near = (text[max(found.start() - _NEAR, 0) : found.end() + _NEAR] for found in _SIGN.finditer(text))
    return any(name in each for each in near)


def _warnings_in(*nodes: ast.AST) -> Iterator[ast.Call]:
    for each in (inner for node in nodes for inner in ast.walk(node)):
        if isinstance(each, ast.Call) and _IS_A_WARNING.search(last_word(each)):
            yield each


def _warnings_about(name: str, node: ast.AST) -> Iterator[ast.Call]:
    word = re.compile(rf"\b{name}\b")
    for call in _warnings_in(node):
        first = next(strings_in(*call.args[:1]), "")
        is_listed = any(name in strings_in(each) for each in call.keywords if each.arg not in _NEW_NAMES)
        # Where another name is deprecated in this one's favour, this one comes later.
        if is_listed or word.search(_SAYS_DEPRECATED.split(first)[0]):
            yield call
    for each in ast.walk(node):
        if isinstance(each, ast.If) and isinstance(each.test, ast.Compare | ast.Name):
            if word.search(ast.unparse(each.test)):
                yield from _warnings_in(*(inner for inner in each.body if isinstance(inner, ast.Expr)))


def _message(call: ast.Call) -> str | None:
    texts = [
        " ".join(_text_of(each).split()) for each in (*call.args, *(each.value for each in call.keywords))
    ]
    longest = max(texts, key=len, default="")
    is_telling = longest.count(" ") > 2 and (
        _SAYS_DEPRECATED.search(longest) or "deprecat" in last_word(call).lower()
    )
    return longest[:_LONGEST_QUOTE] if is_telling else None


def _text_of(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(_text_of(each) or "…" for each in parts)
        case ast.BinOp(left, ast.Add(), right):
            return (_text_of(left) or "…") + (_text_of(right) or "…")
        case ast.BinOp(inner, ast.Mod()) | ast.Call(ast.Attribute(inner, "format")) | ast.Call(args=[inner]):
            return _text_of(inner)
    return ""


def _advised(message: str, symbol: Symbol) -> str | None:
    for found in _ADVISES.finditer(message):
        name = found["name"]
        is_code = found["quote"] or re.search(r"[_.]|[a-z][A-Z]|[A-Z]{2}[a-z]", name)
        if is_code and name not in (symbol.name, str(symbol), symbol.holder):
            return name
    return None
