"""Questions about any release, each answered once and then remembered."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import astuple, replace
from functools import lru_cache
from typing import Any

from triage.model.release import Release
from triage.model.symbol import Presence, Reading, Symbol
from triage.names.files import Files, top_modules
from triage.names.homes import defining_module, homes_of
from triage.names.lookup import look_up, meant_by
from triage.names.modules import Modules
from triage.names.successors import WayForward, way_forward
from triage.names.uses import Use, uses_in
from triage.releases.evidence import Evidence, identity

# Part of every key, so that a change to the method leaves no stale answers.
_METHOD = "names 5"
_MOST_OPEN = 32


class Names:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._opened = lru_cache(_MOST_OPEN)(lambda release: Files(evidence.archive(release)))
        self._opening: defaultdict[Release, threading.Lock] = defaultdict(threading.Lock)

    def has(self, release: Release, symbol: Symbol, *, skims: bool = False) -> Reading:
        """A reading that `skims` is quicker, and may miss a name among very many files."""

        def read() -> object:
            presence, elsewhere = look_up(self._modules(release, skims), symbol)
            return presence, list(map(astuple, elsewhere))

        found = self._remembered(("has", astuple(symbol), skims), [release], read)
        return Reading(Presence(found[0]), _symbols(found[1])) if found else Reading(Presence.UNKNOWN)

    def has_beside(
        self, release: Release, symbol: Symbol, release_of: Callable[[str], Release | None]
    ) -> Presence:
        """With what it inherits from other packages, in the releases that `release_of` gives for their modules."""
        pending, seen = [(release, symbol)], {symbol}
        while pending:
            presence, elsewhere = self.has(*pending.pop())
            if presence.answer:
                return presence
            pending += [(other, e) for e in elsewhere if e not in seen and (other := release_of(e.module))]
            seen.update(elsewhere)
        return self.has(release, symbol).presence

    def homes(self, release: Release, symbol: Symbol, *, skims: bool = False) -> tuple[Symbol, ...]:
        """For a symbol that lacks its module, each one in this release that it could be."""

        def read() -> object:
            return list(map(astuple, homes_of(self._modules(release, skims), symbol)))

        return _symbols(self._remembered(("homes", astuple(symbol), skims), [release], read) or ())

    def where_defined(self, release: Release, symbol: Symbol) -> Symbol:
        """The same attribute or keyword, by way of the module that defines what holds it."""

        def read() -> str:
            return defining_module(self._modules(release, True), symbol.module, symbol.path[0]) or ""

        module = self._remembered(("defined", astuple(symbol)), [release], read)
        return replace(symbol, module=module or symbol.module)

    def tops(self, release: Release) -> list[str]:
        """The modules that it installs at the top."""
        return (
            self._remembered("tops", [release], lambda: sorted(top_modules(self.files(release).paths))) or []
        )

    def meant_by(self, release: Release, symbol: Symbol) -> str | None:
        def read() -> str:
            return meant_by(self._modules(release, True), symbol) or ""

        return self._remembered(("meant", astuple(symbol)), [release], read) or None

    def way_forward(self, having: Release, lacking: Release, symbol: Symbol) -> WayForward:
        def read() -> WayForward:
            return way_forward(self._modules(having, True), self._modules(lacking, False), symbol)

        return WayForward(*self._remembered(("forward", astuple(symbol)), [having, lacking], read) or ())

    def asking(self, release: Release, symbol: Symbol, paths: Collection[str] | None) -> list[str] | None:
        """Those of these files, or of all, that ask for it without a guard. None where that cannot be told."""

        def read() -> object:
            files = self.files(release)
            if paths is None:
                texts = dict(
                    files.mentioning(symbol.name, [each for each in files.sources if "test" not in each])
                )
            else:
                texts = {path: text for path in paths if symbol.name in (text := files.text(path) or "")}
            uses = {path: uses_in(text) for path, text in texts.items()}
            if paths is not None and None in uses.values():
                return []
            return [
                [path for path, found in uses.items() if any(_asks(each, symbol) for each in found or ())]
            ]

        key = "asking", astuple(symbol), paths and sorted(paths)
        found: list[list[str]] | None = self._remembered(key, [release], read)
        return found[0] if found else None

    def uses(self, release: Release, tops: Collection[str]) -> list[tuple[str, Use]]:
        """All that its files ask of these modules without a guard."""

        def read() -> object:
            found = unguarded_uses(self.files(release), tops)
            return [(path, astuple(use.symbol), use.line) for path, use in found]

        found = self._remembered(("uses", sorted(tops)), [release], read) or ()
        return [(path, Use(_symbols([fields])[0], line, False)) for path, fields, line in found]

    def files(self, release: Release) -> Files:
        with self._opening[release]:
            return self._opened(release)

    def _modules(self, release: Release, skims: bool) -> Modules:
        return Modules(self.files(release), skims=skims)

    def _remembered(self, key: object, releases: Collection[Release], read: Callable[[], object]) -> Any:
        try:
            return self._evidence.remembered((_METHOD, key, list(map(identity, releases))), read)
        except RecursionError:  # Source that nests or imports without end.
            return None


def unguarded_uses(files: Files, tops: Collection[str]) -> list[tuple[str, Use]]:
    importing = {path: text for top in tops for path, text in files.mentioning(top, files.sources)}
    return [
        (path, use)
        for path, text in sorted(importing.items())
        for use in uses_in(text) or ()
        if use.symbol.top in tops and not use.is_guarded
    ]


def _asks(use: Use, symbol: Symbol) -> bool:
    """Of an attribute or a keyword, the object's class is seldom known, so the last word has to do."""
    if use.is_guarded:
        return False
    if symbol.kind in ("module", "name"):
        return f"{use.symbol}.".startswith(f"{symbol}.")
    return use.symbol.name == symbol.name and bool(use.symbol.keyword) == bool(symbol.keyword)


def _symbols(stored: Collection[Any]) -> tuple[Symbol, ...]:
    return tuple(Symbol(module, tuple(path), *rest) for module, path, *rest in stored)
