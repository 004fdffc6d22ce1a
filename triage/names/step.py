"""What changed from one release to the next.

The two vocabularies propose what may have, and the reading that `explain` uses decides.
"""

from collections.abc import Callable, Mapping
from functools import partial

from triage.model.lifetimes import (
    HAVING,
    ITSELF,
    LACKING,
    NO,
    ORPHANED,
    UNKNOWN,
    YES,
    Kind,
    Lifetimes,
    beginning,
    stretches,
)
from triage.model.symbol import Symbol
from triage.names.contents import Contents
from triage.names.successors import way_forward
from triage.names.vocabulary import Callee


class Step:
    def __init__(self, known: Lifetimes, old: Contents | None, new: Contents, since: dict[str, int]) -> None:
        """`since` gives, for each function, the release from which it is known to have been there."""
        self._tables, self._since = known.tables, since
        self._old, self._new, self._is_first = old or new, new, not old

    def take(self) -> None:
        old, new = self._old, self._new
        modules = sorted(old.vocabularies.keys() | new.vocabularies.keys())
        for module in modules:
            if old.vocabularies.get(module) is not new.vocabularies.get(module):
                above, _, last = module.rpartition(".")
                self._follow("module", above, last, partial(_as_it_is, Symbol(module)), 0)
        for module in modules:
            self._names(module)
        for holder in old.places.keys() | new.places.keys():
            if ":" not in holder:
                self._keywords(holder)
            self._class(holder)

    def _names(self, module: str) -> None:
        was, now = self._old.vocabularies.get(module), self._new.vocabularies.get(module)
        before, after = self._old.offered(module), self._new.offered(module)
        if was is now and (before is after or before == after):
            return
        known = self._tables["name"].get(module, {})
        if was and now:
            words = {name for name, _ in before.items() ^ after.items()}
            words.update(() if was is now else was.hooked | now.hooked)
            words.update(name for name, life in known.items() if name not in after and life[-1] in HAVING)
        else:
            words = set(known)
        above, _, last = module.rpartition(".")
        since = stretches(self._tables["module"].get(above, {}).get(last, YES))[-1][0]
        for name in filter(str.isidentifier, words):
            symbol = partial(_as_it_is, Symbol(module, (name,)))
            self._follow("name", module, name, symbol, since, is_leaving=name not in after)

    def _keywords(self, holder: str) -> None:
        before, after = self._old.callees(holder), self._new.callees(holder)
        if self._is_first:
            self._since |= {f"{holder}.{method}": self._new.position for method in after}
        for method in () if before is after else before.keys() | after.keys():
            if (was := before.get(method)) != (now := after.get(method)):
                self._callee(holder, method, was, now)

    def _callee(self, holder: str, method: str, was: Callee | None, now: Callee | None) -> None:
        def symbol(keyword: str, contents: Contents) -> Symbol | None:
            if not (now if contents is self._new else was):
                return None
            module, name = contents.places[holder]
            return Symbol(module, (name, method) if method else (name,), keyword)

        callee = f"{holder}.{method}".removesuffix(".")
        known = self._tables["keyword"].get(callee, {})
        if was and now:
            lingering = {word for word, life in known.items() if life[-1] in HAVING} - now.parameters
            words = {*lingering, *(was.parameters ^ now.parameters), *(was.decorating ^ now.decorating)}
        else:
            words, self._since[f"{holder}.{method}"] = set(known), self._new.position
        for word in words:
            is_leaving = bool(was and word in was.parameters)
            since = self._since[f"{holder}.{method}"]
            self._follow("keyword", callee, word, partial(symbol, word), since, is_leaving=is_leaving)

    def _follow(
        self,
        kind: Kind,
        holder: str,
        member: str,
        symbol_in: Callable[[Contents], Symbol | None],
        since: int,
        *,
        is_leaving: bool = False,
    ) -> None:
        """One that `is_leaving` and still works is kept in sight, since it may go with no trace in the words."""
        old, new = self._old, self._new
        lifetime, after = self._tables[kind].get(holder, {}).get(member), new.letter(symbol_in(new))
        if lifetime and lifetime[-1] == after:
            return
        before = old.letter(symbol := symbol_in(old))
        if not lifetime:
            if _meaning(before) == _meaning(after) and not (is_leaving and after in HAVING):
                return
            lifetime = before if before in LACKING else beginning(since, before, ORPHANED)
        elif _meaning(before) != _meaning(lifetime[-1]):
            # A change in another file did it, at some time since it was last looked at.
            lifetime += f"{old.position}{UNKNOWN}"
        self._tables[kind][holder][member] = self._then(lifetime, after)
        if symbol and before in HAVING and after in LACKING:
            if now := way_forward(old.modules, new.modules, symbol).now:
                self._tables["successor"][f"{holder}.{member}"][str(new.position)] = now

    def _then(self, lifetime: str, letter: str) -> str:
        if lifetime[-1] == letter:
            return lifetime
        unread = self._old.position + 1
        gap = f"{unread}{UNKNOWN}" if unread < self._new.position else ""
        return f"{lifetime}{gap}{self._new.position}{letter}"

    def _class(self, holder: str) -> None:
        """Only its own body is followed. What it inherits is worked out from its bases."""
        was, now = self._old.body_of(holder), self._new.body_of(holder)
        if not (was or now) or (was == now and not self._is_first):
            return
        bases = self._tables["base"][holder]
        is_new = not bases
        if is_new:
            bases[ITSELF] = beginning(self._new.position, YES, ORPHANED)
        bases[ITSELF] = self._then(bases[ITSELF], YES if now else ORPHANED)
        if now:
            self._set(bases, {ITSELF: YES, **dict.fromkeys(now.bases, YES)}, is_new=is_new)
            self._set(self._tables["attribute"][holder], now.attributes, is_new=is_new or self._is_first)

    def _set(self, known: dict[str, str], letters: Mapping[str, str], *, is_new: bool) -> None:
        for member in known.keys() | letters.keys():
            letter = letters.get(member, NO)
            known[member] = self._then(known.get(member, letter if is_new else NO), letter)


def _as_it_is(symbol: Symbol, contents: Contents) -> Symbol:
    return symbol


def _meaning(letter: str) -> str:
    return YES if letter in HAVING else NO if letter in LACKING else letter
