"""Runs in a virtualenv, and says what is really there. It reads a request as JSON and writes the answer to a file."""

import importlib
import inspect
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


def offered(module: str) -> Iterator[tuple[str, list[str], str]]:
    """Its public names, and the attributes and keywords of those that the package itself defines."""
    imported = importlib.import_module(module)
    yield module, [], ""
    names = [name for name in dir(imported) if not name.startswith("_")]
    yield from ((module, [name], "") for name in names)
    for name in sorted(names, key=lambda name: name[::-1])[:: len(names) // 25 + 1]:
        with suppress(Exception):
            value = getattr(imported, name)
            if value.__module__.partition(".")[0] != module.partition(".")[0]:
                continue
            if inspect.isclass(value):
                yield from ((module, [name, each], "") for each in dir(value) if not each.startswith("_"))
            yield from ((module, [name], each) for each in keywords(value)[0])


def keywords(value: Any) -> tuple[list[str], bool]:
    parameters = inspect.signature(value).parameters.values()
    named = [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    return named, any(each.kind is each.VAR_KEYWORD for each in parameters)


def is_there(module: str, path: list[str], keyword: str) -> bool | None:
    """None where this cannot be told: a dependency is missing, or only a call would show it."""
    space: dict[str, Any] = {}
    try:
        exec(f"from {module} import {path[0]} as found" if path else f"import {module}", space)
    except ImportError as error:
        own = (error.name or "") in (module, *(module[:n] for n in range(len(module))))
        return False if own and ("No module" in str(error) or repr(path[:1])[1:-1] in str(error)) else None
    if path[1:]:
        return hasattr(space["found"], path[1])
    if not keyword:
        return True
    named, takes_more = keywords(space["found"])
    return keyword in named or (None if takes_more else False)


def main() -> None:
    request, answer = json.load(sys.stdin), []
    for module in request.get("modules", ()):
        with suppress(BaseException):
            answer += list(offered(module))
    for symbol in request.get("symbols", ()):
        try:
            answer.append(is_there(*symbol))
        except BaseException:
            answer.append(None)
    with open(sys.argv[1], "w") as file:
        json.dump(answer, file)


main()
