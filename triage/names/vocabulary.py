"""The words of a module that may be its names, its functions' keywords or its classes' attributes."""

import ast
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from triage.model.lifetimes import BORROWED, ON_INSTANCE, UNKNOWN, YES
from triage.names.classes import Lineage, attributes_of, class_scope, named_in_strings, standard_class
from triage.names.keywords import fields_of, makes_an_init, parameters_of
from triage.names.modules import Definition, Module, Modules
from triage.names.scopes import Function, Imported, Scope, strings_in
from triage.names.whole import quoted_in

Place = tuple[str, str]
"""A module, and a class or a function that it defines."""

_DECLARED, _MENTIONED = "declared", "mentioned"
_OF_ANY_OBJECT = frozenset(dir(object))


class Callee(NamedTuple):
    parameters: frozenset[str]
    decorating: frozenset[str]
    """The words in its decorators."""
    code: int
    """A hash of its text."""


class Shape(NamedTuple):
    """A class or a function."""

    callees: Mapping[str, Callee]
    """Its methods, and under no name what calling it calls."""
    attributes: Mapping[str, str] | None = None
    """With their letters. None for a function."""
    fields: frozenset[str] = frozenset()
    takes_its_fields: bool = False


class Vocabulary:
    def __init__(self, modules: Modules, module: Module, before: "Vocabulary | None") -> None:
        self.names: dict[str, str] = {}
        """Each with how it is there, since a change of that may take it away."""
        self.hooked: frozenset[str] = frozenset()
        """Those that only the module's `__getattr__` can settle."""
        self.stars: list[str] = []
        self.gathered = modules.gathered_folder(module)
        self.shapes: dict[str, Shape] = {}
        self.bases: dict[str, list[Place]] = {}
        self._by_text: dict[int, Shape] = {}
        for each in filter(None, (module.stub, module)):
            if scope := each.scope:
                self._read_names(each, scope)
                self._read_shapes(modules, module, each, before._by_text if before else {})

    def _read_names(self, module: Module, scope: Scope) -> None:
        self.stars += map(module.absolute, (*scope.stars, *scope.declared_stars))
        has_a_hook = "__getattr__" in scope.bound
        if has_a_hook or scope.replacement or scope.is_dynamic or "__all__" in scope.feeds:
            words = quoted_in(module.text if has_a_hook or module.is_package else "")
            self.names |= dict.fromkeys(words.union(strings_in(*scope.feeds.get("__all__", ()))), _MENTIONED)
            self.hooked |= words.difference(scope.bound) if has_a_hook else frozenset()
        is_offering = module.is_package or has_a_hook
        self.names |= dict.fromkeys(
            scope.declared if is_offering or module.path.endswith("i") else (), _DECLARED
        )
        for name, bindings in scope.bound.items():
            imports = [each for each in bindings if isinstance(each, Imported)]
            is_ordinary = all(map(_is_ordinary, imports))
            if len(imports) < len(bindings) or name in self.names or (is_offering and not is_ordinary):
                self.names[name] = _DECLARED if scope.replacement else YES
            elif is_offering or not is_ordinary:
                self.names[name] = BORROWED

    def _read_shapes(
        self, modules: Modules, module: Module, file: Module, known: Mapping[int, Shape]
    ) -> None:
        lines = file.text.split("\n")
        for name, bindings in file.scope.bound.items() if file.scope else ():
            if not any(isinstance(each, ast.ClassDef | Function) for each in bindings):
                continue
            found = modules.resolve(module, name)
            if not (isinstance(found, Definition) and found.node in bindings):
                continue
            bases = [(each, modules.evaluate(file, each)) for each in getattr(found.node, "bases", ())]
            self.bases[name] = [
                (base.module.name, base.node.name)
                for _, base in bases
                if isinstance(base, Definition) and isinstance(base.node, ast.ClassDef) and base != found
            ]
            standard = list(filter(None, (standard_class(base, node) for node, base in bases)))
            code = hash((_code_of(found.node, lines), *standard))
            self.shapes[name] = self._by_text[code] = known.get(code) or _shape(found, standard, lines)


def _is_ordinary(imported: Imported) -> bool:
    """Nobody takes `torch` or `Optional` from another module."""
    is_standard = not imported.level and imported.module.partition(".")[0] in sys.stdlib_module_names
    return is_standard or not imported.name


def _code_of(node: ast.ClassDef | Function, lines: Sequence[str]) -> int:
    first = min(each.lineno for each in (node, *node.decorator_list))
    return hash((node.name, *lines[first - 1 : node.end_lineno]))


def _callee(node: Function, lines: Sequence[str]) -> Callee:
    given = (each.arg for decorator in node.decorator_list for each in getattr(decorator, "keywords", ()))
    words = filter(str.isidentifier, (*strings_in(*node.decorator_list), *filter(None, given)))
    return Callee(frozenset(parameters_of(node) - {"self", "cls"}), frozenset(words), _code_of(node, lines))


def _shape(definition: Definition, standard: Sequence[type], lines: Sequence[str]) -> Shape:
    node = definition.node
    if isinstance(node, Function):
        return Shape({"": _callee(node, lines)})
    bound = class_scope(node).bound
    callees = {name: _callee(last, lines) for name, (*_, last) in bound.items() if isinstance(last, Function)}
    if start := callees.pop("__init__", None) or (not makes_an_init(node) and callees.get("__new__")):
        callees[""] = start
    callees.pop("__new__", None)
    alone = Lineage([definition], standard, (), is_whole=True)
    attributes = {
        **dict.fromkeys(filter(str.isidentifier, named_in_strings(node)), UNKNOWN),
        **dict.fromkeys(attributes_of(alone, on_instance=True), ON_INSTANCE),
        **dict.fromkeys(attributes_of(alone, on_instance=False), YES),
    }
    return Shape(
        callees,
        {name: letter for name, letter in attributes.items() if name not in _OF_ANY_OBJECT},
        frozenset(fields_of([definition])),
        makes_an_init(node) and "__init__" not in bound,
    )
