"""Where in a release a class or a function lies, given only its name."""

from dataclasses import replace
from itertools import islice

from triage.model.symbol import Symbol
from triage.names.modules import Definition, Modules

_MOST_NAMESAKES = 4


def homes_of(modules: Modules, symbol: Symbol) -> list[Symbol]:
    """What the package offers at its top hides any namesake further down."""
    name = symbol.path[0]
    for top in filter(None, map(modules.get, modules.tops)):
        if isinstance(found := modules.resolve(top, name), Definition) and found.node.name == name:
            return [replace(symbol, module=top.name)]
    definitions = (each for top in modules.tops for each in modules.definitions(name, top))
    return [
        replace(symbol, module=modules.public_symbol(each).module)
        for each in islice(definitions, _MOST_NAMESAKES)
    ]
