"""What the source says of a run that missed a name: whose name it is, who asked for it, and in which releases."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from packaging.version import Version

from triage.model.finding import Finding, Removal
from triage.model.names import distribution
from triage.model.observation import Raised, Result
from triage.model.release import Release
from triage.model.symbol import Presence, Symbol
from triage.names.chronicle import Sides, asking_timeline, presence_timeline, readable
from triage.names.errors import missing_in
from triage.names.timeline import Timeline
from triage.oracle.oracle import Oracle
from triage.search.forecast import Forecast, Foresee
from triage.search.history import Mark
from triage.search.suspects import rank_suspects
from triage.symptoms.working import root_error

_MOST_OWNERS, _MOST_FRAMES = 5, 6


class _Lack(NamedTuple):
    symbol: Symbol
    owner: str
    caller: tuple[str, str] | None
    """The package that asked, and its file."""


def forecast(oracle: Oracle, package: str, releases: Sequence[Release], start: int) -> Forecast:
    """Empty unless the package has the name or asks for it."""
    lack = _lack_in(oracle, oracle.judge.sighting)
    if not (lack and (timeline := _timeline(oracle, lack, package, releases))):
        return ()
    if timeline.read([start]) != [Mark.BAD]:
        return ()
    timeline.around(start)
    timeline.read(timeline.sample())
    return timeline.filled()


def foreseer(oracle: Oracle, package: str, releases: Sequence[Release]) -> Foresee:
    return partial(_foresee, oracle, package, releases)


def _foresee(
    oracle: Oracle, package: str, releases: Sequence[Release], failure: Result, failing: int, passing: int
) -> int | None:
    lack = _lack_in(oracle, failure)
    timeline = _timeline(oracle, lack, package, releases) if lack else None
    if not timeline or timeline.read([failing, passing]) != [Mark.BAD, Mark.GOOD]:
        return None
    step = 1 if passing > failing else -1
    edge = timeline.nearest(failing, range(failing + step, passing + step, step))
    return max(edge) if edge else None


def way_back(oracle: Oracle) -> dict[str, str]:
    """The last release that had the name, or else the caller's last that did not ask for it."""
    found = last_good(oracle, oracle.judge.sighting)
    return {found[0]: str(found[1].good.version)} if found else {}


def day_of_the_loss(oracle: Oracle, failure: Result) -> datetime | None:
    """The last moment before the release that brought this failure."""
    found = last_good(oracle, failure)
    uploaded = found[1].bad.uploaded if found else None
    return uploaded - timedelta(minutes=1) if uploaded else None


def owner_of_the_name(oracle: Oracle, failure: Result) -> str | None:
    lack = _lack_in(oracle, failure)
    return lack.owner if lack else None


def is_a_name_between(oracle: Oracle, failure: Result, packages: Collection[str]) -> bool:
    """Whether one of these lacks a name that another of them, or the subject, asks for."""
    lack = _lack_in(oracle, failure)
    return bool(lack and lack.owner in packages and (not lack.caller or lack.caller[0] in packages))


def last_good(oracle: Oracle, failure: Result | None) -> tuple[str, Sides] | None:
    """The package that lost the name, or else the one that began to ask for it, and where."""
    if not ((lack := _lack_in(oracle, failure)) and failure and failure.lock):
        return None
    for package in (lack.owner, *(lack.caller or ())[:1]):
        own = failure.lock.version_of(package)
        listed = readable(oracle.locker.index.releases(package), own)
        releases = [e for e in listed if own and (e.version == own or (e.is_stable and e.version < own))]
        timeline = _timeline(oracle, lack, package, releases) if releases else None
        for edge in timeline.around(len(releases) - 1) if timeline else ():
            return package, Sides(releases[edge.good], releases[edge.bad])
    return None


def with_removal(oracle: Oracle, finding: Finding) -> Finding:
    """Where the runs put the break at the very release in which the source loses the name."""
    lack = _lack_in(oracle, oracle.judge.sighting) if finding.axes else None
    span = next((each.main_range for each in finding.axes if lack and each.package == lack.owner), None)
    if not (lack and span and span.last_good) or span.first_fixed or span.untestable:
        return finding
    index, names = oracle.locker.index, oracle.names
    good, bad = (index.release(lack.owner, Version(each)) for each in (span.last_good, span.first_bad))
    if not (good and bad and names.has(good, lack.symbol).presence.answer):
        return finding
    if not names.has(bad, lack.symbol).presence.seems_missing:
        return finding
    forward = names.way_forward(good, bad, lack.symbol)
    return replace(finding, removal=Removal(lack.owner, span.first_bad, lack.symbol.words, *forward))


def _timeline(oracle: Oracle, lack: _Lack, package: str, releases: Sequence[Release]) -> Timeline | None:
    if package == lack.owner:
        return presence_timeline(oracle.names, releases, lack.symbol, skims=True)
    if lack.caller and package == lack.caller[0]:
        return asking_timeline(oracle.names, releases, lack.symbol, [lack.caller[1]])
    return None


def _lack_in(oracle: Oracle, result: Result | None) -> _Lack | None:
    if not (result and result.lock and (seen := result.observation)) or oracle.subject.watch:
        return None
    chain = (result.error, root_error(result))
    error, missing = next(((e, found) for e in chain if e and (found := missing_in(e))), (None, None))
    if not (error and missing):
        return None
    used = {**{name: (name.replace("-", "_"),) for name in result.lock.packages}, **seen.imported}
    installed = partial(_installed, oracle, result)
    for symbol in missing.symbols:
        for package in _possible_owners(
            oracle, symbol, error, used if symbol.module else seen.imported or used
        ):
            release = installed(package)
            homes = (
                oracle.names.homes(release, symbol, skims=True) if release and not symbol.module else [symbol]
            )
            for home in homes if release else ():
                if release and oracle.names.has(release, home, skims=True).presence in (
                    Presence.NO,
                    Presence.UNSEEN,
                ):
                    return _Lack(
                        home, package, next(_callers(oracle, result, error, home, package, used), None)
                    )
    return None


def _installed(oracle: Oracle, result: Result, package: str) -> Release | None:
    version = result.lock.version_of(package) if result.lock else None
    return oracle.locker.index.release(package, version) if version else None


def _with_module(top: str, used: Mapping[str, Sequence[str]]) -> list[str]:
    having = [name for name, folders in used.items() if top in (each.removesuffix(".py") for each in folders)]
    return having or [name for name in [distribution(top)] if name in used]


def _possible_owners(
    oracle: Oracle, symbol: Symbol, error: Raised, used: Mapping[str, Sequence[str]]
) -> list[str]:
    if symbol.module:
        return _with_module(symbol.top, used)[:_MOST_OWNERS]
    return list(rank_suspects([error], used, oracle.subject.program.source_of).ranked[:_MOST_OWNERS])


def _callers(
    oracle: Oracle,
    result: Result,
    error: Raised,
    symbol: Symbol,
    owner: str,
    used: Mapping[str, Sequence[str]],
) -> Iterator[tuple[str, str]]:
    for frame in reversed(error.frames[-_MOST_FRAMES:]):
        for package in (
            () if frame.is_own else _with_module(frame.file.partition("/")[0].removesuffix(".py"), used)
        ):
            release = _installed(oracle, result, package) if package != owner else None
            if release and oracle.names.asking(release, symbol, [frame.file]):
                yield package, frame.file
