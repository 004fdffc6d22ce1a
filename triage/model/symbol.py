"""A name that code asks of a package, and whether a release has it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, NamedTuple, Self

SymbolKind = Literal["module", "name", "attribute", "keyword"]


@dataclass(frozen=True)
class Symbol:
    """`Symbol("trl", ("SFTTrainer",), "tokenizer")` is the keyword in `trl.SFTTrainer(tokenizer=...)`."""

    module: str
    path: tuple[str, ...] = ()
    keyword: str = ""
    on_instance: bool = False
    """A class in the path stands for an instance of it."""

    def __str__(self) -> str:
        return ".".join(filter(None, (self.module, *self.path, self.keyword)))

    @property
    def top(self) -> str:
        return self.module.partition(".")[0]

    @property
    def name(self) -> str:
        return str(self).rpartition(".")[2]

    @property
    def holder(self) -> str:
        return str(self).rpartition(".")[0]

    @property
    def kind(self) -> SymbolKind:
        if self.keyword:
            return "keyword"
        return "module" if not self.path else "attribute" if self.path[1:] else "name"

    @property
    def words(self) -> str:
        return in_words(str(self), self.kind)

    def then(self, name: str) -> Self:
        return replace(self, path=(*self.path, name))


def in_words(dotted: str, kind: SymbolKind) -> str:
    holder, _, name = dotted.rpartition(".")
    return {"keyword": f"the keyword {name} of {holder}", "module": f"the module {dotted}"}.get(kind, dotted)


class Presence(StrEnum):
    YES = "yes"
    SWALLOWED = "swallowed"
    """A keyword that only `**kwargs` takes."""
    NO = "no"
    ORPHANED = "orphaned"
    """The module, class or function that would hold it is not there either."""
    UNSEEN = "unseen"
    """The source neither defines nor mentions it, but compiled, dynamic or inherited code might supply it."""
    UNKNOWN = "unknown"

    @property
    def answer(self) -> bool | None:
        """Yes, no or unknown."""
        if self in (Presence.UNSEEN, Presence.UNKNOWN):
            return None
        return self in (Presence.YES, Presence.SWALLOWED)

    @property
    def seems_missing(self) -> bool:
        """Enough to place a boundary, where an error has shown that the name does go missing."""
        return self in (Presence.NO, Presence.ORPHANED, Presence.UNSEEN)


class Reading(NamedTuple):
    presence: Presence
    elsewhere: tuple[Symbol, ...] = ()
    """What other packages would have to supply for it, as a base class does."""
