"""A class's attributes, with those that it inherits."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from triage.model.symbol import Presence, Reading, Symbol
from triage.names.modules import Definition, Modules, Target
from triage.names.scopes import Function, Scope, last_word, statements_in, strings_in

_MOST_ANCESTORS = 60
_SETS_BY_NAME = re.compile(r"(__)?setattr(__)?|register_\w+|add_module")
_HOOKS = ("__getattr__", "__getattribute__")


class Lineage(NamedTuple):
    classes: Sequence[Definition]
    """Itself, and then its ancestors in this release."""
    standard: Sequence[type]
    foreign: Sequence[Symbol]
    is_whole: bool
    """Every base could be followed."""


@lru_cache(maxsize=1024)
def class_scope(node: ast.ClassDef | Function) -> Scope:
    return Scope(node.body)


def lineage_of(modules: Modules, definition: Definition) -> Lineage:
    classes: list[Definition] = []
    standard: list[type] = [object]
    foreign: list[Symbol] = []
    pending, is_whole = [definition], True
    for _ in range(_MOST_ANCESTORS):
        if not pending:
            break
        # A base that two classes share comes after both.
        current = pending.pop(0)
        classes = [*(each for each in classes if each != current), current]
        bases = []
        for node in getattr(current.node, "bases", ()):
            target = modules.evaluate(current.module, node)
            if real := standard_class(target, node):
                standard.append(real)
            elif isinstance(target, Symbol):
                foreign.append(target)
            elif (
                isinstance(target, Definition) and isinstance(target.node, ast.ClassDef) and target != current
            ):
                bases.append(target)
            else:
                is_whole = False
        pending[:0] = bases
    return Lineage(classes, standard, foreign, is_whole and not pending)


def standard_class(target: Target, node: ast.expr) -> type | None:
    """Only from a module that is loaded anyway, since a package's source must not choose what is imported."""
    found: object = getattr(builtins, last_word(node), None) if target is None else None
    if isinstance(target, Symbol) and target.top in sys.stdlib_module_names:
        found = sys.modules.get(target.module)
        for name in target.path:
            found = getattr(found, name, None)
    return found if isinstance(found, type) else None


def member_of(modules: Modules, lineage: Sequence[Definition], name: str) -> Target:
    """A method or a nested class."""
    for each in lineage:
        for binding in reversed(class_scope(each.node).bound.get(name, ())):
            if isinstance(binding, ast.ClassDef | Function) and isinstance(each.node, ast.ClassDef):
                return Definition(each.module, binding, each.node)
            return None
    return None


def has_attribute(modules: Modules, definition: Definition, name: str, *, on_instance: bool) -> Reading:
    lineage = lineage_of(modules, definition)
    if name in attributes_of(lineage, on_instance=on_instance):
        return Reading(Presence.YES)
    if any(name in named_in_strings(each.node) for each in lineage.classes):
        return Reading(Presence.UNKNOWN)
    elsewhere = tuple(Symbol(each.module, (*each.path, name), "", on_instance) for each in lineage.foreign)
    is_open = (
        elsewhere or not lineage.is_whole or any(_is_open(each, on_instance) for each in lineage.classes)
    )
    return Reading(Presence.UNSEEN if is_open else Presence.NO, elsewhere)


def attributes_of(lineage: Lineage, *, on_instance: bool) -> set[str]:
    names = {name for each in lineage.standard for name in dir(each)}
    for module, node, _ in lineage.classes:
        scope = class_scope(node)
        names.update(scope.bound, strings_in(*scope.feeds.get("__slots__", ())))
        if around := module.scope:
            names.update(name for owner, name in around.patched if owner == node.name)
        if on_instance or module.path.endswith(".pyi"):
            names.update(scope.declared, _assigned_to_self(node))
    return names


@lru_cache(maxsize=256)
def _assigned_to_self(node: ast.ClassDef | Function) -> frozenset[str]:
    targets: list[object] = []
    for each in statements_in(node):
        match each:
            case ast.Assign(several):
                targets += several
            case ast.AnnAssign(target) | ast.AugAssign(target) | ast.For(target):
                targets.append(target)
            case ast.With(items) | ast.AsyncWith(items):
                targets += (item.optional_vars for item in items)
    for whole in targets:
        targets += getattr(whole, "elts", ())
    return frozenset(
        each.attr
        for each in targets
        if isinstance(each, ast.Attribute) and getattr(each.value, "id", "") in ("self", "cls")
    )


def named_in_strings(node: ast.ClassDef | Function) -> Iterator[str]:
    """Where a string may become an attribute: in the class's tables and decorators, a hook, or a call that sets one."""
    scope = class_scope(node)
    yield from strings_in(*node.decorator_list, *(each for feed in scope.feeds.values() for each in feed))
    yield from strings_in(*(each for each in node.body if getattr(each, "name", "") in _HOOKS))
    for each in (getattr(statement, "value", None) for statement in statements_in(node)):
        if isinstance(each, ast.Call) and _SETS_BY_NAME.fullmatch(last_word(each)):
            yield from strings_in(*each.args[:2])


def _is_open(definition: Definition, on_instance: bool) -> bool:
    """Whether it may have attributes that its body does not show."""
    module, node, _ = definition
    scope, around = class_scope(node), module.scope
    metaclasses = {last_word(each.value) for each in getattr(node, "keywords", ()) if each.arg == "metaclass"}
    if metaclasses - {"ABCMeta"} or set(map(last_word, node.decorator_list)) - {"dataclass", "final"}:
        return True
    if module.path.endswith(".pyi") or scope.is_dynamic or (around and around.is_dynamic):
        return True
    if not on_instance:
        return "__init_subclass__" in scope.bound
    return any(hook in scope.bound for hook in _HOOKS) or any(
        last_word(each) in ("setattr", "__setattr__", "__dict__") for each in ast.walk(node)
    )
