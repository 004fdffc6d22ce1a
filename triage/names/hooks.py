"""What a module's `__getattr__` does for one name, worked out from its conditions and tables."""

import ast
from collections.abc import Sequence
from enum import Enum, auto

from triage.model.symbol import Presence
from triage.names.modules import Module, Modules
from triage.names.scopes import Function, last_word, strings_in
from triage.names.tables import words_in


class _End(Enum):
    RETURNS = auto()
    RAISES = auto()
    GOES_ON = auto()


class Hook:
    def __init__(self, modules: Modules, module: Module, function: Function, name: str) -> None:
        self._modules, self._module, self._function, self._name = modules, module, function, name
        self._parameter = next((each.arg for each in (*function.args.posonlyargs, *function.args.args)), "")
        self._found: dict[str, bool] = {}
        """For each variable that holds a look-up of the name, whether that succeeded."""
        self._is_singled_out = self._is_refused = False

    def presence(self) -> Presence:
        ends = self._ends(self._function.body)
        if ends == {_End.RAISES} or self._is_refused:
            return Presence.NO
        if self._is_singled_out:
            # Past the test for the name, a failure is most often that of an optional dependency.
            return Presence.YES
        return Presence.UNKNOWN if self._name in strings_in(self._function) else Presence.UNSEEN

    def refuses(self) -> bool:
        """Whether it raises for this very name, as for one that was removed."""
        return self.presence() is Presence.NO and self._is_singled_out

    def _ends(self, body: Sequence[ast.stmt]) -> set[_End]:
        ends: set[_End] = set()
        for statement in body:
            ends |= (own := self._ends_of(statement)) - {_End.GOES_ON}
            if _End.GOES_ON not in own:
                return ends
        return ends | {_End.GOES_ON}

    def _ends_of(self, statement: ast.stmt) -> set[_End]:
        match statement:
            case ast.Raise():
                return {_End.RAISES}
            case ast.Return(value):
                if isinstance(value, ast.Call) and self._parameter in map(last_word, ast.walk(value)):
                    self._is_singled_out |= self._name in words_in(self._modules, self._module, [value])
                return {_End.RETURNS}
            case ast.If(test, body, otherwise):
                taken = {True: [body], False: [otherwise], None: [body, otherwise]}[
                    holds := self._holds(test)
                ]
                ends = set[_End]().union(*map(self._ends, taken))
                self._is_refused |= holds is not None and ends == {_End.RAISES}
                return ends
            case ast.Try():
                return self._ends_of_try(statement)
            case ast.With(body=body):
                return self._ends(body)
            case ast.For(body=body) | ast.While(body=body):
                return self._ends(body) | {_End.GOES_ON}
            case ast.Assign([ast.Name(variable)], value) if (found := self._looks_up(value)) is not None:
                self._found[variable] = found
        return {_End.GOES_ON}

    def _ends_of_try(self, statement: ast.Try) -> set[_End]:
        lookups = (
            self._looks_up(node) for node in ast.walk(statement.body[0]) if isinstance(node, ast.Subscript)
        )
        found = next((each for each in lookups if each is not None), None)
        ends = set() if found is False else self._ends([*statement.body, *statement.orelse])
        return ends if found else ends.union(*(self._ends(each.body) for each in statement.handlers))

    def _holds(self, test: ast.expr) -> bool | None:
        match test:
            case ast.UnaryOp(ast.Not(), inner) | ast.Compare(inner, [ast.Is()], [ast.Constant(None)]):
                return _negated(self._holds(inner))
            case ast.NamedExpr(value=inner) | ast.Compare(inner, [ast.IsNot()], [ast.Constant(None)]):
                return self._holds(inner)
            case ast.BoolOp(operator, parts):
                decisive, verdicts = isinstance(operator, ast.Or), list(map(self._holds, parts))
                return decisive if decisive in verdicts else None if None in verdicts else not decisive
            case ast.Compare(ast.Name(self._parameter), [ast.Eq() | ast.In()], [table]):
                return self._is_in(table)
            case ast.Compare(ast.Name(self._parameter), [ast.NotEq() | ast.NotIn()], [table]):
                return _negated(self._is_in(table))
            case ast.Call(
                ast.Attribute(ast.Name(self._parameter), "startswith" | "endswith" as method), [affix]
            ):
                return bool(getattr(self._name, method)(tuple(strings_in(affix))))
            case ast.Name(variable):
                return self._found.get(variable)
        return self._looks_up(test)

    def _looks_up(self, node: ast.AST) -> bool | None:
        match node:
            case ast.Subscript(table, ast.Name(self._parameter)):
                return self._is_in(table)
            case ast.Call(ast.Attribute(table, "get"), [ast.Name(self._parameter), *_]):
                return self._is_in(table)
        return None

    def _is_in(self, table: ast.expr) -> bool | None:
        local = [
            each.value
            for each in ast.walk(self._function)
            if isinstance(each, ast.Assign) and last_word(each.targets[0]) == getattr(table, "id", None)
        ]
        words = words_in(self._modules, self._module, local or [table], keys_only=True)
        self._is_singled_out |= self._name in words
        return self._name in words if words else None


def _negated(verdict: bool | None) -> bool | None:
    return None if verdict is None else not verdict
