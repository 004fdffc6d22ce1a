"""Whether a function or a class takes a keyword: by name, as a field, through a decorator, or by passing it on."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from triage.model.symbol import Presence, Reading, Symbol
from triage.names.classes import class_scope, lineage_of, member_of
from triage.names.exports import any_of
from triage.names.modules import Definition, Modules, Target
from triage.names.scopes import Function, Scope, last_word, strings_in

_MOST_HANDOVERS = 8
_MAKES_AN_INIT = re.compile(r"\w*dataclass\w*|define|frozen|s|attrs")
_UNKNOWN = Reading(Presence.UNKNOWN)


def takes_keyword(modules: Modules, target: Target, keyword: str) -> Reading:
    return _Keyword(modules, keyword).of(target, ())


def keywords_of(modules: Modules, definition: Definition) -> set[str]:
    """Those that it names, to find what a mistyped one was meant to be."""
    if isinstance(definition.node, Function):
        return parameters_of(definition.node)
    lineage = lineage_of(modules, definition).classes
    start = member_of(modules, lineage, "__init__")
    return fields_of(lineage) | (keywords_of(modules, start) if isinstance(start, Definition) else set())


def makes_an_init(node: ast.ClassDef | Function) -> bool:
    return any(_MAKES_AN_INIT.fullmatch(last_word(each)) for each in node.decorator_list)


def parameters_of(function: Function) -> set[str]:
    return {each.arg for each in (*function.args.args, *function.args.kwonlyargs)}


def fields_of(lineage: Sequence[Definition]) -> set[str]:
    fields = (statement for each in lineage for statement in each.node.body)
    return {
        last_word(each.target)
        for each in fields
        if isinstance(each, ast.AnnAssign) and "ClassVar" not in ast.unparse(each.annotation)
    }


@dataclass(frozen=True)
class _Keyword:
    modules: Modules
    keyword: str
    handovers: int = 0

    def of(self, target: Target, lineage: Sequence[Definition]) -> Reading:
        """`lineage` is that of the object whose method it is."""
        if isinstance(target, Symbol):
            return Reading(Presence.UNKNOWN, (replace(target, keyword=self.keyword),))
        if not isinstance(target, Definition) or self.handovers > _MOST_HANDOVERS:
            return _UNKNOWN
        if isinstance(target.node, ast.ClassDef):
            return self._of_constructor(target, lineage_of(self.modules, target).classes)
        return self._of_function(target, target.node, lineage)

    def _of_constructor(self, kind: Definition, lineage: Sequence[Definition]) -> Reading:
        whole = lineage_of(self.modules, kind)
        elsewhere = tuple(replace(each, keyword=self.keyword) for each in whole.foreign)
        for position, each in enumerate(lineage):
            if "__init__" in class_scope(each.node).bound:
                return self.of(member_of(self.modules, [each], "__init__"), lineage)
            if makes_an_init(each.node):
                if self.keyword in fields_of(lineage[position:]):
                    return Reading(Presence.YES)
                if self.keyword in class_scope(each.node).bound:
                    return _UNKNOWN
                is_plain = whole.is_whole and not elsewhere and len(each.node.decorator_list) == 1
                return Reading(Presence.NO if is_plain else Presence.UNSEEN, elsewhere)
        if start := member_of(self.modules, lineage, "__new__"):
            return self.of(start, lineage)
        # A base from elsewhere, such as a model class or a named tuple, makes keywords of the fields.
        return (
            Reading(Presence.YES)
            if self.keyword in fields_of(lineage)
            else Reading(Presence.UNKNOWN, elsewhere)
        )

    def _of_function(
        self, definition: Definition, function: Function, lineage: Sequence[Definition]
    ) -> Reading:
        if self.keyword in parameters_of(function) or self._is_taken_by_a_decorator(definition):
            return Reading(Presence.YES)
        if any(self.keyword in _named_in(each.node) for each in self._decorators(definition)):
            return _UNKNOWN
        if not (rest := function.args.kwarg):
            return Reading(Presence.UNSEEN if definition.module.path.endswith(".pyi") else Presence.NO)
        if self.keyword in strings_in(*function.body):
            return Reading(Presence.YES)
        calls = [
            each
            for each in ast.walk(function)
            if isinstance(each, ast.Call)
            and any(not passed.arg and last_word(passed.value) == rest.arg for passed in each.keywords)
        ]
        if not calls:
            return Reading(Presence.UNKNOWN if _may_refuse(function, rest.arg) else Presence.SWALLOWED)
        if definition.owner and not lineage:
            lineage = lineage_of(self.modules, Definition(definition.module, definition.owner)).classes
        further = replace(self, handovers=self.handovers + 1)
        readings = [further._of_call(definition, each, lineage) for each in calls]
        elsewhere = tuple(symbol for each in readings for symbol in each.elsewhere)
        return Reading(any_of(each.presence for each in readings), elsewhere)

    def _of_call(self, caller: Definition, call: ast.Call, lineage: Sequence[Definition]) -> Reading:
        match call.func:
            case ast.Attribute(ast.Call(ast.Name("super")), method):
                own = next((at for at, each in enumerate(lineage) if each.node is caller.owner), len(lineage))
                if method == "__init__" and lineage:
                    return self._of_constructor(lineage[0], lineage[own + 1 :])
                return self.of(member_of(self.modules, lineage[own + 1 :], method), lineage)
            case ast.Attribute(ast.Name("self" | "cls"), method):
                return self.of(member_of(self.modules, lineage, method), lineage)
            case ast.Name("cls") if lineage:
                return self.of(lineage[0], ())
        return self.of(self.modules.evaluate(caller.module, call.func), ())

    def _is_taken_by_a_decorator(self, definition: Definition) -> bool:
        """One that renames or drops old keywords has them in its arguments, or in its own code."""
        for decorator in definition.node.decorator_list:
            given = {each.arg for each in getattr(decorator, "keywords", ())}
            words = set(strings_in(decorator))
            if self.keyword in words or (
                self.keyword in given and "deprecat" in last_word(decorator).lower()
            ):
                return True
        return any(
            self.keyword in _popped_by(each.node, each.module.scope) for each in self._decorators(definition)
        )

    def _decorators(self, definition: Definition) -> Iterator[Definition]:
        for each in definition.node.decorator_list:
            if isinstance(
                code := self.modules.evaluate(definition.module, getattr(each, "func", each)), Definition
            ):
                yield code


@lru_cache(maxsize=64)
def _named_in(decorator: ast.AST) -> set[str]:
    """The keywords that its wrapper adds to any that it passes on."""
    wrappers = (each for each in ast.walk(decorator) if isinstance(each, Function) and each is not decorator)
    return {name.arg for each in wrappers if each.args.kwarg for name in each.args.kwonlyargs}


@lru_cache(maxsize=64)
def _popped_by(decorator: ast.AST, around: Scope | None) -> set[str]:
    """The keys that it, or a helper beside it, takes out of a dictionary."""
    called = {last_word(each) for each in ast.walk(decorator) if isinstance(each, ast.Call)}
    helpers = [each for name in called for each in (around.bound.get(name, ()) if around else ())]
    return {
        key
        for function in (decorator, *(each for each in helpers if isinstance(each, Function)))
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and last_word(call) == "pop"
        for key in strings_in(*call.args[:1])
    }


def _may_refuse(function: Function, rest: str) -> bool:
    """Whether it checks `**kwargs` and raises, or hands the dictionary to other code."""
    for each in ast.walk(function):
        if isinstance(each, ast.If | ast.For) and any(
            isinstance(inner, ast.Raise) for inner in ast.walk(each)
        ):
            if rest in map(last_word, ast.walk(each.test if isinstance(each, ast.If) else each.iter)):
                return True
        if isinstance(each, ast.Call) and isinstance(each.func, ast.Name | ast.Attribute):
            if rest in map(last_word, each.args) and last_word(each) not in ("update", "dict", "len"):
                return True
    return False
