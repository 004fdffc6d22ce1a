"""Where in a release a class or a function lies, given only its name."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from triage.model.symbol import Symbol
from triage.names.modules import Definition, Modules

_MOST_NAMESAKES = 4


def defining_module(modules: Modules, offering: str, name: str) -> str | None:
    """Of the class or function that a module offers by its own name."""
    module = modules.get(offering)
    found = modules.resolve(module, name) if module else None
    return found.module.name if isinstance(found, Definition) and found.node.name == name else None


def at_the_top(modules: Modules, name: str, tops: Iterable[str]) -> dict[str, str]:
    """Each module that defines what a top module offers by this name, with the first top module that does."""
    offered: dict[str, str] = {}
    for top in tops:
        if home := defining_module(modules, top, name):
            offered.setdefault(home, top)
    return offered


def homes_of(modules: Modules, symbol: Symbol) -> list[Symbol]:
    """What the package offers at its top hides any namesake further down."""
    name = symbol.path[0]
    if offered := at_the_top(modules, name, modules.tops):
        return [replace(symbol, module=top) for top in offered.values()]
    definitions = (each for top in modules.tops for each in modules.definitions(name, top))
    return [
        replace(symbol, module=modules.public_symbol(each).module)
        for each in islice(definitions, _MOST_NAMESAKES)
    ]
