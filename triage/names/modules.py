"""A release's modules, and following a name in one of them to where it is defined."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from triage.model.symbol import Symbol
from triage.names.files import Files, dotted, named_like
from triage.names.scopes import Binding, Function, Imported, Scope, last_word, strings_in

_LONGEST_CHAIN = 30
_NOT_THE_REAL_ONE = re.compile(r"(^|[./])(dummy_|modular_|tests?[./]|_?vendor(ed)?[./]|examples[./])")


@dataclass(frozen=True)
class Module:
    name: str
    path: str
    """Empty for one that is compiled, or only a folder."""
    is_package: bool
    files: Files = field(repr=False)

    @property
    def folder(self) -> str:
        return self.name.replace(".", "/")

    @property
    def text(self) -> str:
        return (self.files.text(self.path) or "") if self.path else ""

    @property
    def scope(self) -> Scope | None:
        return self.files.scope(self.path) if self.path else None

    @property
    def stub(self) -> "Module | None":
        path = f"{self.folder}/__init__.pyi" if self.is_package else f"{self.folder}.pyi"
        is_there = path in self.files.paths and path != self.path
        return Module(self.name, path, self.is_package, self.files) if is_there else None

    def absolute(self, imported: Imported) -> str:
        if not imported.level:
            return imported.module
        parts = self.name.split(".")
        base = parts[: len(parts) - imported.level + self.is_package]
        return ".".join([*base, *filter(None, [imported.module])])


class Definition(NamedTuple):
    module: Module
    node: ast.ClassDef | Function
    owner: ast.ClassDef | None = None
    """The class of a method."""


class Variable(NamedTuple):
    module: Module
    name: str


Target = Module | Definition | Variable | Symbol | None
"""A `Symbol` lies in another package."""


class Modules:
    def __init__(self, files: Files, *, skims: bool = False) -> None:
        """One that `skims` looks for a name only in the likeliest of very many files."""
        self.files, self.skims = files, skims
        self.tables: dict[object, set[str]] = {}
        """What `words_in` has found. A lazy package's table has thousands."""

    def get(self, name: str) -> Module | None:
        files, stem = self.files, name.replace(".", "/")
        if f"{stem}/__init__.py" in files.paths:
            return Module(name, f"{stem}/__init__.py", True, files)
        if f"{stem}.py" in files.paths:
            return Module(name, f"{stem}.py", False, files)
        if stem in files.folders or stem in files.compiled:
            return Module(name, "", stem in files.folders, files)
        return None

    def resolve(self, module: Module, name: str, depth: int = 0) -> Target:
        """What a name of the module stands for."""
        if depth > _LONGEST_CHAIN:
            return None
        return next(filter(None, self._candidates(module, name, depth + 1)), None)

    def evaluate(self, module: Module, node: ast.expr, depth: int = 0) -> Target:
        """What `a` or `a.b.c` stands for there."""
        match node:
            case ast.Name(name):
                return self.resolve(module, name, depth)
            case ast.Subscript(generic):
                return self.evaluate(module, generic, depth)
            case ast.Attribute(owner, name):
                match self.evaluate(module, owner, depth):
                    case Module() as inner:
                        return self.resolve(inner, name, depth)
                    case Symbol() as foreign:
                        return foreign.then(name)
                    case Variable() as variable:
                        return self._method_of(variable, name, depth)
        return None

    def _candidates(self, module: Module, name: str, depth: int) -> Iterator[Target]:
        scope = module.scope
        bindings = [*scope.declared.get(name, ()), *scope.bound.get(name, ())] if scope else []
        yield from (self._follow(module, name, each, depth) for each in reversed(bindings))
        if bindings and scope and name in scope.feeds:
            yield Variable(module, name)
        yield self.get(f"{module.name}.{name}")
        if folder := self.gathered_folder(module):
            yield from (self.resolve(home, name, depth) for home in self.listing(name, folder))
        elif scope:
            sources = (self.get(module.absolute(each)) for each in (*scope.stars, *scope.declared_stars))
            likely = (each for each in sources if each and (name in each.text or "import *" in each.text))
            yield from (self.resolve(each, name, depth) for each in likely if is_real(each.name))
        if stub := module.stub:
            yield self.resolve(stub, name, depth)
        if scope and "__getattr__" in scope.bound and name in strings_in(*scope.feeds.get("__all__", ())):
            # A module that is kept only for its old name passes on those of its private twin, or of its package.
            above, _, own = module.name.rpartition(".")
            twins = (self.get(f"{above}._{own}"), self.get(above) if above else None)
            yield from (self.resolve(each, name, depth) for each in twins if each)

    def _method_of(self, instance: Variable, name: str, depth: int) -> Target:
        """Of `api = Api()`, whose methods a package then offers as functions."""
        feeds = instance.module.scope.feeds[instance.name] if instance.module.scope else []
        made = (
            self.evaluate(instance.module, feeds[0].func, depth) if isinstance(feeds[0], ast.Call) else None
        )
        if isinstance(made, Definition) and isinstance(owner := made.node, ast.ClassDef):
            methods = [each for each in owner.body if isinstance(each, Function) and each.name == name]
            return Definition(made.module, methods[-1], owner) if methods else None
        return None

    def _follow(self, module: Module, name: str, binding: Binding, depth: int) -> Target:
        if isinstance(binding, ast.ClassDef | Function):
            return Definition(module, binding)
        if isinstance(binding, ast.Name | ast.Attribute):
            return None if getattr(binding, "id", "") == name else self.evaluate(module, binding, depth)
        if not isinstance(binding, Imported) or not is_real(source := module.absolute(binding)):
            return None
        if not (inner := self.get(source)):
            return Symbol(source, (binding.name,) if binding.name else ())
        if not binding.name:
            return inner
        if inner.name == module.name:
            return self.get(f"{source}.{binding.name}")
        return self.resolve(inner, binding.name, depth)

    def gathered_folder(self, module: Module) -> str | None:
        """Where a lazy package gathers its names from the `__all__` of each file, as transformers does."""
        if "import_structure(" not in module.text or not (scope := module.scope) or not scope.replacement:
            return None
        feeds = (node for each in scope.feeds.values() for node in each)
        for node in (*feeds, *getattr(scope.replacement, "args", ())):
            if isinstance(node, ast.Call) and last_word(node).endswith("import_structure"):
                prefix = [each.value for each in node.keywords if each.arg == "prefix"]
                return "/".join([module.folder, *(str(getattr(each, "value", "")) for each in prefix)])
        return None

    def listing(self, name: str, folder: str) -> Iterator[Module]:
        """The modules there that have it in their `__all__`."""
        quoted = re.compile(rf"""["']{name}["']""")
        for path, text in self.mentioning(name, folder):
            if quoted.search(text.partition("\n__all__")[2]) and (module := self.get(dotted(path))):
                yield module

    def definitions(self, name: str, top: str) -> Iterator[Definition]:
        """Of every class or function of that name."""
        defining = re.compile(rf"^(?:class|def|async def) {name}\b", re.MULTILINE)
        for path, text in self.mentioning(name, top.replace(".", "/")):
            if defining.search(text) and (module := self.get(dotted(path))):
                if isinstance(found := self.resolve(module, name), Definition):
                    yield found

    def public_symbol(self, definition: Definition) -> Symbol:
        """By the shortest path that leads to it."""
        name, parts = definition.node.name, definition.module.name.split(".")
        for length in range(1, len(parts)):
            module = self.get(".".join(parts[:length]))
            if module and self.resolve(module, name) == definition:
                return Symbol(module.name, (name,))
        return Symbol(definition.module.name, (name,))

    def mentioning(self, word: str, folder: str) -> Iterator[tuple[str, str]]:
        """Each file there that may define or list it, with its text."""
        paths = list(filter(is_real, self.files.under(folder)))
        yield from self.files.mentioning(word, likeliest := named_like(word, paths))
        if not self.skims:
            yield from self.files.mentioning(word, sorted(set(paths).difference(likeliest)))

    @cached_property
    def tops(self) -> list[str]:
        return sorted({path.partition("/")[0].removesuffix(".py") for path in self.files.sources})


def is_real(place: str) -> bool:
    """Not a placeholder for a missing dependency, a template, a test or a copy of another package."""
    return not _NOT_THE_REAL_ONE.search(place)
