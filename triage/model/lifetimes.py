"""Every name that came or went in a package, with the releases that have it.

A lifetime is a letter for the first release, and then a position and a letter for each change. So `n12y40n` came
with the thirteenth release, and the forty-first is the first without it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar, get_args

from triage.model.symbol import Presence

LETTERS = {
    Presence.YES: "y",
    Presence.SWALLOWED: "s",
    Presence.NO: "n",
    Presence.UNSEEN: "u",
    Presence.ORPHANED: "o",
    Presence.UNKNOWN: "?",
}
YES, SWALLOWED, NO, UNSEEN, ORPHANED, UNKNOWN = LETTERS.values()
BORROWED = "b"
"""A module has it only because it imports it for its own use."""
ON_INSTANCE = "i"
"""Instances have it, and their class does not."""
HAVING, LACKING = YES + SWALLOWED + BORROWED + ON_INSTANCE, NO + UNSEEN
ITSELF = ""
"""Among a class's bases, the class's own lifetime."""

Kind = Literal["module", "name", "keyword", "attribute", "base", "successor"]
Table = defaultdict[str, dict[str, str]]
_Class = TypeVar("_Class")
_STRETCH = re.compile(r"(\d*)(\D)")


class Listed(NamedTuple):
    version: str
    day: str
    is_yanked: bool


@dataclass
class Lifetimes:
    """Each table leads from a holder and a member to a lifetime.

    module      a module, and one inside it
    name        a module, and a name that it offers
    keyword     `function`, `Class` or `Class.method`, and a keyword
    attribute   a class, and what its own body has
    base        a class, and a class of the same package that it names as a base
    successor   a dotted name, and the position at which it went. In place of a lifetime, where it went.

    A class that is not alone in having its name, and is not the one at the package's top, is `module:Class`.
    """

    package: str
    releases: list[Listed] = field(default_factory=list)
    tables: dict[Kind, Table] = field(
        default_factory=lambda: {kind: defaultdict(dict) for kind in get_args(Kind)}
    )

    @property
    def tops(self) -> list[str]:
        """The modules that it has installed at the top."""
        holders = (*self.tables["module"], *self.tables["name"], *self.tables["module"].get("", ()))
        return sorted({each.partition(".")[0] for each in holders if each})

    def entries(self, kind: Kind) -> Iterator[tuple[str, str, str]]:
        for holder, members in self.tables[kind].items():
            yield from ((holder, member, lifetime) for member, lifetime in members.items())

    def ancestors(self, holder: str) -> list[str]:
        """Each class that it has ever inherited from."""
        return with_ancestors(holder, lambda each: filter(None, self.tables["base"].get(each, ())))[1:]

    def forget_from(self, position: int) -> None:
        del self.releases[position:]
        for kind, table in self.tables.items():
            for holder, members in table.items():
                if kind == "successor":
                    table[holder] = {at: name for at, name in members.items() if int(at) < position}
                elif position:
                    table[holder] = {each: _before(life, position) for each, life in members.items()}
                else:
                    table[holder] = {}


def with_ancestors(start: _Class, bases_of: Callable[[_Class], Iterable[_Class]]) -> list[_Class]:
    lineage = [start]
    for each in lineage:
        lineage += [base for base in bases_of(each) if base not in lineage]
    return lineage


def stretches(lifetime: str) -> list[tuple[int, str]]:
    """Where each begins, and its letter."""
    return [(int(start or 0), letter) for start, letter in _STRETCH.findall(lifetime)]


def beginning(position: int, letter: str, before: str) -> str:
    return f"{before}{position}{letter}" if position and letter != before else letter


def _before(lifetime: str, position: int) -> str:
    return "".join(f"{start or ''}{letter}" for start, letter in stretches(lifetime) if start < position)
