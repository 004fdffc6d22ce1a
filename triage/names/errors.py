"""The name that an error says is missing."""

import builtins
import re
from datetime import timedelta
from typing import NamedTuple

from triage.model.observation import Raised
from triage.model.symbol import Symbol

# Where the user's release is not known, an older one than this is less likely than a broken installation.
OLDEST_IN_USE = timedelta(days=5 * 365)

_NOT_IMPORTED = re.compile(r"^cannot import name '(\w+)' from '([\w.]+)'(?: \((.*)\))?", re.MULTILINE)
_NOT_IMPORTED_ANYWHERE = re.compile(r"cannot import name '(\w+)'$")
_NO_MODULE = re.compile(r"^No module named '([\w.]+)'(?!; '\w+' is not)", re.MULTILINE)
# transformers and diffusers leave out the quotes, and huggingface_hub has words of its own.
_NOT_IN_MODULE = re.compile(
    r"^[Mm]odule '?([\w.]+)'? has no attribute '?(\w+)|^No ([\w.]+) attribute (\w+)$", re.MULTILINE
)
_NOT_IN_CLASS = re.compile(r"^(type object )?'?([\w.]+)'?(?: object)? has no attribute '?(\w+)", re.MULTILINE)
_NOT_TAKEN = re.compile(r"^([\w.]+)\(\) got an unexpected keyword argument '(\w+)'", re.MULTILINE)
_CALLED = re.compile(r"\b([A-Z]\w*)(?:\.(\w+))?\(")
_INSTALLED = re.compile(r"-packages[/\\]|\.egg[/\\]|/archive-v\d/|^\w[\w/]*\.py$")
_UNNAMED_BUILT_IN = ("NoneType", "function", "method", "module", "generator", "builtin_function_or_method")
_BUILT_IN = re.compile(f"^({'|'.join([*_UNNAMED_BUILT_IN, *filter(str.isidentifier, dir(builtins))])})$")


class Missing(NamedTuple):
    symbols: tuple[Symbol, ...]
    """What it may be. Each lacks its module where the error names only a class or a function."""
    is_doubtful: bool = False
    """A broken installation gives these words too."""


def wordings() -> dict[str, str]:
    """For the site's script."""
    named = {
        "notImported": _NOT_IMPORTED,
        "noModule": _NO_MODULE,
        "notInModule": _NOT_IN_MODULE,
        "notInClass": _NOT_IN_CLASS,
        "notTaken": _NOT_TAKEN,
        "called": _CALLED,
        "installed": _INSTALLED,
        "builtIn": _BUILT_IN,
    }
    return {name: "(?m)" * bool(each.flags & re.MULTILINE) + each.pattern for name, each in named.items()}


def missing_in(error: Raised) -> Missing | None:
    """None also where the error shows that the user's own file was imported in the package's place."""
    message = error.message[:2000]
    if found := _NOT_IMPORTED.search(message):
        name, module, place = found.groups()
        is_doubtful = place == "unknown location"
        if place and not (is_doubtful or _INSTALLED.search(place)):
            return None
        return Missing((Symbol(module, (name,)),), is_doubtful)
    if (found := _NOT_IMPORTED_ANYWHERE.match(message)) and error.frames:  # Before Python 3.7.
        source = re.match(r"from (\w[\w.]*) import", error.frames[-1].source)
        return Missing((Symbol(source[1], (found[1],)),), is_doubtful=True) if source else None
    if found := _NO_MODULE.search(message):
        return Missing((Symbol(found[1]),))
    if found := _NOT_IN_MODULE.search(message):
        return Missing((Symbol(found[1] or found[3], (found[2] or found[4],)),))
    if found := _NOT_IN_CLASS.search(message):
        module, _, owner = found[2].rpartition(".")
        if _BUILT_IN.match(owner):
            return None
        return Missing((Symbol(module, (owner, found[3]), on_instance=not found[1]),))
    if found := _NOT_TAKEN.search(message):
        return Missing(tuple(Symbol("", path, found[2]) for path in _callees(found[1], error)))
    return None


def _callees(function: str, error: Raised) -> list[tuple[str, ...]]:
    """Before Python 3.10 the message names no class. The failing line usually does."""
    path = tuple(function.removesuffix(".__init__").removesuffix(".__new__").split("."))
    if "." in function:
        return [path]
    lines = [frame.source for frame in reversed(error.frames[-3:])]
    called = [found for line in lines for found in _CALLED.findall(line)]
    if function in ("__init__", "__new__"):
        return [(name,) for name, method in called if not method or method == function]
    return [*((name, method) for name, method in called if method == function), path]
