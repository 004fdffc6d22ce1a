"""`explain`, for a missing name: which release removed or added it, where it went, and the ways out."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from triage.findings.options import source_words
from triage.model.environment import as_version
from triage.model.errors import MachineFault
from triage.model.finding import Option
from triage.model.history import Caller, NameHistory
from triage.model.observation import Frame, Raised
from triage.model.release import Release
from triage.model.report import Report
from triage.model.symbol import Presence, Symbol
from triage.names.chronicle import Sides, arrival, changes_around, end_of_asking, is_never_there
from triage.names.errors import OLDEST_IN_USE, missing_in
from triage.names.library import Names
from triage.names.successors import WayForward
from triage.questions.owners import Owners, Package
from triage.releases.indexes import Indexes
from triage.subjects.surroundings import Surroundings

_MOST_ERRORS, _MOST_CANDIDATES, _MOST_FRAMES = 5, 4, 6


class Told(NamedTuple):
    history: NameHistory
    symbol: Symbol
    error: Raised


@dataclass
class NamesAnswer:
    told: list[Told] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Why an error that misses a name has no history."""


def explain_names(indexes: Indexes, around: Surroundings, reports: Iterable[Report]) -> NamesAnswer:
    answer, names = NamesAnswer(), Names(indexes.evidence)
    for report, error, frames in islice(_name_errors(reports), _MOST_ERRORS):
        explainer = _Explainer(Owners(names, around, report), error, frames)
        try:
            told = explainer.told()
        except MachineFault as fault:
            answer.remarks.append(f"The name could not be looked up: {str(fault).partition('. ')[0]}.")
            break
        if indexes.evidence.is_unreachable:
            answer.remarks.append(
                "The name could not be looked up: the index did not send the releases' files."
            )
            break
        answer.told += [each for each in told if each.symbol not in (known.symbol for known in answer.told)]
        answer.remarks += [] if told else explainer.remarks[:1]
    return answer


def _name_errors(reports: Iterable[Report]) -> Iterator[tuple[Report, Raised, Sequence[Frame]]]:
    """Of each chain the first cause, and else the last error, since one that was handled broke nothing."""
    seen = set()
    for report in reports:
        for chain in report.errors:
            causes = [each for each in chain if each.relation != "context"]
            error = next((each for each in (*reversed(causes), *chain) if missing_in(each)), None)
            if error and str(error) not in seen:
                seen.add(str(error))
                yield report, error, error.frames or chain[0].frames


@dataclass
class _Explainer:
    owners: Owners
    error: Raised
    frames: Sequence[Frame]
    remarks: list[str] = field(default_factory=list)

    @property
    def _names(self) -> Names:
        return self.owners.names

    def told(self) -> list[Told]:
        missing = missing_in(self.error)
        assert missing
        candidates = (
            each for symbol in missing.symbols for each in self.owners.of_symbol(symbol, self.frames)
        )
        for package, symbol in islice(candidates, _MOST_CANDIDATES):
            if (package.version or not missing.is_doubtful) and (told := self._about(package, symbol)):
                return told
        return []

    def _about(self, package: Package, symbol: Symbol, *, inherits: bool = True) -> list[Told]:
        names = self._names
        own = names.has(package.release, symbol, skims=not package.version)
        if own.presence.answer and package.version:
            self.remarks.append(self._is_there(package, symbol))
            return []
        changes = [each for each in self._changes(package, symbol) if self._fits(each, symbol)]
        is_in_doubt = not own.presence.answer and (symbol.keyword or not changes)
        meant = names.meant_by(package.release, symbol) if is_in_doubt else None
        # Any mistyped keyword was once taken by `**kwargs`.
        if changes and not (meant and names.has(changes[0].good, symbol).presence is Presence.SWALLOWED):
            return [Told(self._history(package, symbol, each), symbol, self.error) for each in changes]
        for inherited in own.elsewhere if inherits else ():
            if (base := self.owners.of_module(inherited.module)) and base.name != package.name:
                if told := self._about(base, inherited, inherits=False):
                    return told
        if own.presence.seems_missing and own.presence is not Presence.ORPHANED:
            # The short path to a class may be newer than the change.
            if inherits and symbol.kind in ("attribute", "keyword"):
                defined = names.where_defined(package.release, symbol)
                if defined != symbol and (told := self._about(package, defined, inherits=False)):
                    return told
            is_sure = is_never_there(names, package.releases, symbol)
            self.remarks.insert(0, _never_there(package, symbol, meant, is_sure=is_sure))
        return []

    def _changes(self, package: Package, symbol: Symbol) -> list[Sides]:
        names, releases = self._names, package.releases
        presence = names.has(package.release, symbol, skims=True).presence
        if presence.seems_missing and package.version:
            is_sure = names.has(package.release, symbol).presence.seems_missing
            return changes_around(names, releases, package.position, symbol) if is_sure else []
        if package.version:
            return []
        found = [] if presence.answer else changes_around(names, releases, package.position, symbol)
        if not (found or presence.answer):
            return []
        came = arrival(names, releases, releases.index(found[0].good) if found else package.position, symbol)
        is_recent = came and (came.good.uploaded or datetime.now(UTC)) > datetime.now(UTC) - OLDEST_IN_USE
        return [*found, came] if came and is_recent else found

    def _fits(self, sides: Sides, symbol: Symbol) -> bool:
        """Where what holds it is missing too, the error would be another. A keyword that is ignored was not added."""
        if self._names.has(sides.bad, symbol).presence is Presence.ORPHANED:
            return False
        return (
            sides.is_removal
            or self._names.has(sides.good, symbol, skims=True).presence is not Presence.SWALLOWED
        )

    def _is_there(self, package: Package, symbol: Symbol) -> str:
        is_pasted = package.name in self.owners.report.environment.versions
        whose = "The text gives" if is_pasted else "Your environment has"
        return (
            f"{whose} {package.name} {package.version}, whose source has {symbol.words}. So the error came from "
            "another environment, or from a broken installation or a missing dependency."
        )

    def _history(self, package: Package, symbol: Symbol, sides: Sides) -> NameHistory:
        last, first = sides if sides.is_removal else sides[::-1]
        forward = self._names.way_forward(*sides, symbol) if sides.is_removal else WayForward()
        caller, ways = self._caller(package, symbol, is_removal=sides.is_removal)
        ways.insert(len(ways) * sides.is_removal, self._way_out(package, sides))
        return NameHistory(
            str(symbol),
            symbol.kind,
            package.name,
            "removed" if sides.is_removal else "added",
            str(last.version),
            str(first.version),
            forward.now,
            forward.deprecation,
            caller,
            options=tuple(filter(None, ways)),
            version=str(package.version) if package.version else None,
        )

    def _caller(
        self, owner: Package, symbol: Symbol, *, is_removal: bool
    ) -> tuple[Caller | None, list[Option | None]]:
        for frame in reversed(self.frames[-_MOST_FRAMES:]):
            package = self.owners.of_frame(frame)
            if not package or package.name == owner.name:
                if symbol.name in frame.source and not frame.function.startswith("__getattr"):
                    break
                continue
            if (start := self._asking_release(package, symbol, frame.file)) is None:
                continue
            later, earlier = (
                end_of_asking(self._names, package.releases, start, symbol, frame.file, later=each)
                if each or not is_removal
                else None
                for each in (True, False)
            )
            versions = (str(each.good.version) if each else None for each in (later, earlier))
            ways = [self._way_out(package, each) for each in (later, earlier) if each]
            return Caller(package.name, *versions), ways
        return None, []

    def _asking_release(self, package: Package, symbol: Symbol, path: str) -> int | None:
        """The user's, or where that is not known, the newest that is seen to ask."""
        last = package.position
        step = max(last // 24, 1)
        positions = [last] if package.version else sorted({last - 1, last - 2, *range(last, -1, -step)})[::-1]
        asking = (n for n in positions if n >= 0 and self._names.asking(package.releases[n], symbol, [path]))
        return next(asking, None)

    def _way_out(self, package: Package, sides: Sides) -> Option | None:
        """To the good side, or past it if that was yanked."""
        index, good = self.owners.around.index, package.releases.index(sides.good)
        beyond = package.releases[good::-1] if sides.is_removal else package.releases[good:]
        if not (release := next((each for each in beyond if each.is_stable), None)):
            return None
        pins = {package.name: release.version}
        sources = source_words([index.own_sources(pins).get(package.name)])
        command = shlex.join(["pip", "install", f"{package.name}=={release.version}", *sources])
        words = f"{'Downgrade' if sides.is_removal else 'Upgrade'} {package.name} to {release.version}"
        return Option(
            {package.name: str(release.version)}, None, None, command, words + self._needs(release), False
        )

    def _needs(self, release: Release) -> str:
        python = as_version(self.owners.report.environment.python or self.owners.around.stated.python)
        if python and (needed := release.python_needed(python)):
            return f", which needs Python{needed}"
        if python and release.takes_long_to_build(python):
            return f", which has no wheel for Python {python.major}.{python.minor}"
        return ""


def _never_there(package: Package, symbol: Symbol, meant: str | None, *, is_sure: bool) -> str:
    if not is_sure:
        alike = f" It may be a typo for {meant}." if meant else ""
        return f"The source of {package.name} does not show which releases have {symbol.words}.{alike}"
    never = f"No release of {package.name} that was read has {symbol.words}"
    return (
        f"{never}. It looks like a typo for {meant}."
        if meant
        else f"{never}, so no version is likely to help."
    )
