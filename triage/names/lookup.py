"""A symbol followed through one release, from its module to its last part."""

import ast
from dataclasses import replace
from difflib import get_close_matches

from triage.model.symbol import Presence, Reading, Symbol
from triage.names.classes import attributes_of, has_attribute, lineage_of, member_of
from triage.names.exports import has_module, has_name, offered_names
from triage.names.keywords import keywords_of, takes_keyword
from triage.names.modules import Definition, Module, Modules, Target

# difflib's measure. One wrong, missing or swapped letter in seven passes.
_ALIKE = 0.85


def look_up(modules: Modules, symbol: Symbol) -> Reading:
    if symbol.kind == "module":
        return Reading(has_module(modules, symbol.module))
    holder = _holder_of(symbol)
    target = target_of(modules, holder)
    if isinstance(target, Symbol):
        foreign = replace(target, keyword=symbol.keyword) if symbol.keyword else target.then(symbol.name)
        return Reading(Presence.UNKNOWN, (replace(foreign, on_instance=symbol.on_instance),))
    if target is None:
        above = look_up(modules, holder)
        if above.presence.seems_missing and not above.elsewhere:
            return Reading(Presence.UNSEEN if above.presence is Presence.UNSEEN else Presence.ORPHANED)
        inherited = above.elsewhere if symbol.keyword else ()
        return Reading(Presence.UNKNOWN, tuple(replace(each, keyword=symbol.keyword) for each in inherited))
    if symbol.keyword:
        return takes_keyword(modules, target, symbol.keyword)
    if isinstance(target, Module):
        return Reading(has_name(modules, target, symbol.name))
    if isinstance(target, Definition) and isinstance(target.node, ast.ClassDef):
        return has_attribute(modules, target, symbol.name, on_instance=symbol.on_instance)
    return Reading(Presence.UNKNOWN)


def _holder_of(symbol: Symbol) -> Symbol:
    return replace(symbol, keyword="") if symbol.keyword else replace(symbol, path=symbol.path[:-1])


def target_of(modules: Modules, symbol: Symbol) -> Target:
    """What its module and path lead to."""
    target: Target = modules.get(symbol.module)
    for name in symbol.path:
        if isinstance(target, Module):
            target = modules.resolve(target, name)
        elif isinstance(target, Definition) and isinstance(target.node, ast.ClassDef):
            target = member_of(modules, lineage_of(modules, target).classes, name)
        else:
            target = target.then(name) if isinstance(target, Symbol) else None
    return target


def meant_by(modules: Modules, symbol: Symbol) -> str | None:
    """A name beside it that is spelled almost alike."""
    holder = Symbol(symbol.holder) if symbol.kind == "module" else _holder_of(symbol)
    target, names = target_of(modules, holder), set[str]()
    if isinstance(target, Module):
        names = offered_names(modules, target, symbol.name)
    elif isinstance(target, Definition) and symbol.keyword:
        names = keywords_of(modules, target)
    elif isinstance(target, Definition):
        names = attributes_of(lineage_of(modules, target), on_instance=symbol.on_instance)
    spelled = {name.lower(): name for name in sorted(names - {symbol.name})}
    return next((spelled[each] for each in get_close_matches(symbol.name.lower(), spelled, 1, _ALIKE)), None)
