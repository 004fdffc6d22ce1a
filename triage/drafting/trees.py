"""Small operations on a script's syntax tree."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator

from triage.intake.code import parse


def tree_of(code: str) -> ast.Module:
    """Empty where the code does not parse."""
    return tree if isinstance(tree := parse(code), ast.Module) else ast.Module([], [])


def text_of(tree: ast.Module) -> str:
    return ast.unparse(ast.fix_missing_locations(tree)) + "\n"


def expression(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def calls_in(tree: ast.AST) -> Iterator[ast.Call]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.Call))


def strings_in(tree: ast.AST) -> Iterator[ast.Constant]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str))


def names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def called(call: ast.Call) -> str:
    """The last part of the name that it calls."""
    return call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")


def keyword(call: ast.Call, name: str) -> ast.keyword | None:
    return next((each for each in call.keywords if each.arg == name), None)


def undefined_names(tree: ast.Module) -> list[str]:
    """Those that it uses and binds nowhere, or binds only from their own earlier value."""
    bound = {*dir(builtins), "__file__"}
    rebound = [
        target
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
        and any(getattr(each, "id", "") == target.id for each in ast.walk(node.value))
    ]
    used = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            used.append(node)
        elif isinstance(node, ast.alias):
            bound.add((node.asname or node.name).partition(".")[0])
        elif not isinstance(node, ast.keyword) and node not in rebound:
            bound.update(filter(None, (getattr(node, field, None) for field in ("id", "name", "arg"))))
    used.sort(key=lambda node: (node.lineno, node.col_offset))
    return [] if "*" in bound else list(dict.fromkeys(node.id for node in used if node.id not in bound))


def drop_statements(tree: ast.AST, is_unwanted: Callable[[ast.stmt], bool]) -> None:
    for node in ast.walk(tree):
        for part in ("body", "orelse", "finalbody"):
            if isinstance(body := getattr(node, part, None), list) and body:
                kept = [each for each in body if not is_unwanted(each)]
                body[:] = kept or ([] if isinstance(node, ast.Module) else [ast.Pass()])


def with_prelude(code: str, statements: str) -> str:
    """After the imports at its top."""
    body, lines = tree_of(code).body, code.split("\n")
    first = next((node for node in body if not isinstance(node, ast.Import | ast.ImportFrom)), None)
    at = (
        min(each.lineno for each in (first, *getattr(first, "decorator_list", ())) if each) - 1
        if first
        else len(lines)
    )
    return "\n".join([*lines[:at], statements.rstrip("\n"), *lines[at:]])


def brief(node: ast.AST) -> str:
    text = re.sub(r"\s+", " ", ast.unparse(node))
    return f"`{text if len(text) <= 70 else text[:69] + '…'}`"
