"""The strings that flow into an expression, such as `__all__` or the table of a lazy module."""

import ast
from collections.abc import Iterator, Sequence

from triage.names.modules import Module, Modules, Variable
from triage.names.scopes import Imported


def words_in(
    modules: Modules, module: Module, nodes: Sequence[ast.AST], *, keys_only: bool = False
) -> set[str]:
    """With `keys_only`, the values of dictionaries are left out."""
    key = module.path, keys_only, *nodes
    if key not in modules.tables:
        modules.tables[key] = _words_in(modules, module, nodes, keys_only)
    return modules.tables[key]


def _words_in(modules: Modules, module: Module, nodes: Sequence[ast.AST], keys_only: bool) -> set[str]:
    words: set[str] = set()
    seen: set[ast.expr] = set()
    pending: list[tuple[Module, ast.AST]] = [(module, node) for node in nodes]
    while pending:
        home, node = pending.pop()
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                words.add(node.value.partition(".")[0])
        elif variable := _variable(modules, home, node):
            line = getattr(node, "lineno", None) if variable.module == home else None
            feeds = scope.feeds_at(variable.name, line) if (scope := variable.module.scope) else []
            pending += [(variable.module, each) for each in feeds if each not in seen]
            seen.update(feeds)
        else:
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "dict":
                words.update(each.arg for each in node.keywords if each.arg)
            pending += [(home, each) for each in _parts(node, keys_only)]
    return words


def _parts(node: ast.AST, keys_only: bool) -> Iterator[ast.AST]:
    match node:
        case ast.Dict(keys, values) if keys_only:
            yield from (key or value for key, value in zip(keys, values, strict=True))
        case ast.Call(ast.Name(), arguments, keywords):
            yield from (*arguments, *keywords)
        case ast.Call(ast.Attribute(attr="startswith" | "endswith")) | ast.Compare():
            pass  # A comprehension's filter adds nothing.
        case _:
            yield from ast.iter_child_nodes(node)


def _variable(modules: Modules, module: Module, node: ast.AST) -> Variable | None:
    if not (isinstance(node, ast.Name | ast.Attribute) and (scope := module.scope)):
        return None
    if isinstance(node, ast.Name):
        if node.id in scope.feeds:
            return Variable(module, node.id)
        if not any(isinstance(each, Imported) for each in scope.bound.get(node.id, ())):
            return None
    target = modules.evaluate(module, node)
    return target if isinstance(target, Variable) else None
