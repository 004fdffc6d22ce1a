"""Whether a module is there, and whether it offers a name: by a binding, a star import, or a lazy table."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache

from triage.model.symbol import Presence
from triage.names.files import dotted, named_like
from triage.names.hooks import Hook
from triage.names.modules import Definition, Module, Modules
from triage.names.scopes import Function, Imported, Scope, last_word, strings_in
from triage.names.tables import words_in

# Without any of these, a file that does not contain a word cannot offer it, and need not be parsed.
_INDIRECT = ("import *", "__getattr__", "sys.modules", "globals()", "locals()", "vars()", "exec(", "setattr(")
_MAKES_MODULES = re.compile(
    r"sys\.modules(\[(?!__name__\]).*\] = |\.update|\.setdefault)|__path__ ?(\+?=|\.)"
)
_MAKES_NAMES_IN_A_FUNCTION = re.compile(
    r"(globals\(\)|sys\.modules\[__name__\])(\[.*\] = |\.update|, )|= globals\(\)"
)
_GLOBAL = re.compile(r"\n\s+global (.*)")
_SUREST_FIRST = (Presence.YES, Presence.SWALLOWED, Presence.UNKNOWN, Presence.UNSEEN, Presence.NO)


def any_of(presences: Iterable[Presence]) -> Presence:
    """Of several places that could each supply a name."""
    best = Presence.NO
    for each in presences:
        if (best := min(best, each, key=_SUREST_FIRST.index)) is Presence.YES:
            break
    return best


def has_module(modules: Modules, name: str) -> Presence:
    if module := modules.get(name):
        return Presence.NO if _only_raises(module) else Presence.YES
    above, _, last = name.rpartition(".")
    while above and not modules.get(above):
        above, _, last = above.rpartition(".")
    if not (parent := modules.get(above) if above else None):
        return Presence.NO
    if not parent.path:  # Other distributions may add to a folder, and compiled code may make modules.
        return Presence.UNKNOWN if parent.folder in modules.files.compiled else Presence.UNSEEN
    if "sys.meta_path" in parent.text:
        return Presence.UNKNOWN
    if not _MAKES_MODULES.search(parent.text):
        return Presence.NO
    is_mentioned = re.search(rf"""(["'}}]|{re.escape(above)})\.?{last}["']""", parent.text)
    return Presence.UNKNOWN if is_mentioned else Presence.UNSEEN


@lru_cache(maxsize=64)
def _declared_global(text: str) -> set[str]:
    return {word for line in _GLOBAL.findall(text) for word in re.findall(r"\w+", line)}


@lru_cache(maxsize=16)
def _endings_tested_by(node: ast.AST) -> tuple[str, ...]:
    tests = (each for each in ast.walk(node) if isinstance(each, ast.Call) and last_word(each) == "endswith")
    return tuple(strings_in(*tests))


def _makes_names(text: str) -> bool:
    return ("globals()" in text or "sys.modules" in text) and bool(_MAKES_NAMES_IN_A_FUNCTION.search(text))


def _only_raises(module: Module) -> bool:
    scope = module.scope if "\nraise " in f"\n{module.text}" else None
    return bool(scope and any(isinstance(each, ast.Raise) for each in scope.body))


def has_name(modules: Modules, module: Module, name: str) -> Presence:
    """As `from module import name` would find."""
    if (inner := modules.get(f"{module.name}.{name}")) and not _only_raises(inner):
        return Presence.YES
    return _Search(modules, name).in_module(module)


def offered_names(modules: Modules, module: Module, like: str) -> set[str]:
    """To find what a mistyped name was meant to be. Those of star imports are left out."""
    files, inside = modules.files, f"{module.name}."
    names = {dotted(path).removeprefix(inside).partition(".")[0] for path in files.under(module.folder)}
    for scope in filter(None, (each.scope for each in (module, module.stub) if each)):
        names.update(scope.bound, scope.declared)
    if folder := modules.gathered_folder(module):
        for _, text in files.mentioning("\n__all__", named_like(like, files.under(folder))):
            names.update(re.findall(r"\w+", text.partition("\n__all__")[2]))
    return names


class _Search:
    def __init__(self, modules: Modules, name: str) -> None:
        self._modules, self._name = modules, name
        self._entered: set[str] = set()

    def in_module(self, module: Module) -> Presence:
        if module.path in self._entered:
            return Presence.NO
        self._entered.add(module.path or module.name)
        found = self._in_source(module)
        if found.answer is None and (stub := module.stub) and stub.scope:
            is_declared = self._name in stub.scope.declared or self._in_source(stub) is Presence.YES
            if is_declared:
                return Presence.YES
            return Presence.UNKNOWN if self._is_quoted_in(module) else Presence.UNSEEN
        return found

    def _in_source(self, module: Module) -> Presence:
        name, text = self._name, module.text
        if not module.path:
            is_compiled = module.folder in self._modules.files.compiled
            return Presence.UNKNOWN if is_compiled else Presence.UNSEEN
        if text and name not in text and not any(each in text for each in _INDIRECT):
            return Presence.NO
        if not (scope := module.scope):
            return Presence.UNKNOWN
        if isinstance(scope.replacement, ast.Call) and "lazy" in last_word(scope.replacement).lower():
            return self._in_lazy_module(module, scope, scope.replacement)
        if name in scope.bound:
            return Presence.YES
        hooks = [each for each in scope.bound.get("__getattr__", ()) if isinstance(each, Function)]
        if hooks and Hook(self._modules, module, hooks[-1], name).refuses():
            return Presence.NO
        return any_of(self._indirectly(module, scope))

    def _indirectly(self, module: Module, scope: Scope) -> Iterator[Presence]:
        yield from (self._through_star(module, each) for each in scope.stars)
        if "__getattr__" in scope.bound:
            yield self._through_hook(module, scope)
        if self._name in _declared_global(module.text):
            yield Presence.UNKNOWN
        if scope.is_dynamic or scope.replacement or _makes_names(module.text):
            yield self._as_declared(module, scope)

    def _as_declared(self, module: Module, scope: Scope) -> Presence:
        """What is made at run time is often spelled out for type checkers."""
        starred = (self._through_star(module, each) for each in scope.declared_stars)
        if self._name in scope.declared or Presence.YES in starred:
            return Presence.YES
        return Presence.UNKNOWN if self._is_quoted_in(module) else Presence.UNSEEN

    def _through_star(self, module: Module, star: Imported) -> Presence:
        name, modules = self._name, self._modules
        if not (source := modules.get(place := module.absolute(star)) or self._stub_alone(place)):
            standard = sys.modules.get(place) if place in sys.stdlib_module_names else None
            return Presence.NO if standard and not hasattr(standard, name) else Presence.UNKNOWN
        if "__all__" in source.text and (name in source.text or "import *" in source.text):
            listed = source.scope.feeds.get("__all__", []) if source.scope else []
            if name in words_in(modules, source, listed):
                return Presence.YES
            if listed and all(isinstance(each, ast.List | ast.Tuple | ast.Constant) for each in listed):
                if not any(
                    isinstance(node, ast.Starred | ast.Name) for each in listed for node in ast.walk(each)
                ):
                    return Presence.NO
        if name.startswith("_"):
            return Presence.NO
        found = self.in_module(source)
        # A submodule comes along only if something has imported it.
        return any_of([found, Presence.UNKNOWN]) if modules.get(f"{place}.{name}") else found

    def _stub_alone(self, place: str) -> Module | None:
        return Module(place, "", False, self._modules.files).stub

    def _through_hook(self, module: Module, scope: Scope) -> Presence:
        hook = self._modules.resolve(module, "__getattr__")
        if isinstance(hook, Definition) and isinstance(hook.node, Function):
            found = Hook(self._modules, hook.module, hook.node, self._name).presence()
            return found if found.answer is not None else any_of([found, self._as_declared(module, scope)])
        made = scope.feeds.get("__getattr__", [])
        if self._name in (table := words_in(self._modules, module, made)):
            return Presence.YES
        for maker in (
            self._modules.evaluate(module, each.func) for each in made if isinstance(each, ast.Call)
        ):
            if isinstance(maker, Definition) and re.search(rf"""[:."']{self._name}["']""", maker.module.text):
                return Presence.UNKNOWN
        is_lazy_loader = table and any("attach" in last_word(each) for each in made)
        return Presence.NO if is_lazy_loader else self._as_declared(module, scope)

    def _in_lazy_module(self, module: Module, scope: Scope, call: ast.Call) -> Presence:
        """Only its table counts, since it has taken the place of all that the file binds."""
        modules, name = self._modules, self._name
        table, folder = words_in(modules, module, [call]), modules.gathered_folder(module)
        if name in table or (folder and any(modules.listing(name, folder))):
            return Presence.YES
        if table <= {"__file__"} and not folder:
            return any_of([self._as_declared(module, scope), Presence.UNKNOWN])
        return Presence.UNKNOWN if folder and self._has_a_fallback(module, call) else Presence.NO

    def _has_a_fallback(self, module: Module, call: ast.Call) -> bool:
        """The lazy class may answer to a whole family of old names, such as all that end in `Fast`."""
        kind = self._modules.evaluate(module, call.func)
        return isinstance(kind, Definition) and self._name.endswith(_endings_tested_by(kind.node))

    def _is_quoted_in(self, module: Module) -> bool:
        return bool(re.search(rf"""["']{self._name}["']""", module.text))
