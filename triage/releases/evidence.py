"""Fingerprints of the watched code across a package's releases, and what changed at a boundary."""

import difflib
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from triage.model.files import digest, read_cached, write_cached
from triage.model.finding import SourceChange
from triage.model.observation import Raised
from triage.model.release import Release, ReleaseFile
from triage.model.symptom import gist
from triage.releases.http import IndexClient, IndexUnreachable
from triage.releases.index import local_path
from triage.releases.outline import Outline
from triage.releases.watches import Watch, choose_watches, words_in
from triage.releases.wheels import Unreadable, Wheel, source_wheel

_READERS = 12
_LARGEST_SEARCHED_WHEEL = 25 * 10**6
_LONGEST_DIFF = 12
# Part of every key, so that a change to the method leaves no stale fingerprints.
_METHOD = 1


class Fingerprint(NamedTuple):
    watched: list[str]
    build: str
    """Of every file, apart from the version number in the watched ones."""


class Evidence:
    def __init__(self, client: IndexClient, cache: Path, pause: Callable[[], None]) -> None:
        self._client = client
        self._folder = cache
        self._pause = pause
        self._unreachable = threading.Event()

    def watches(
        self, release: Release, error: Raised, executed: Sequence[tuple[str, int]], hints: Sequence[str]
    ) -> list[Watch]:
        def choose() -> list[Watch]:
            file = source_wheel(release)
            small = bool(file and (file.size or 0) < _LARGEST_SEARCHED_WHEEL)
            with self._open(release, whole=small) as wheel:
                sources = [name for name in wheel.checksums() if name.endswith(".py")]
                text = cache(lambda name: wheel.text(name, keep=False) or "")
                searchable = text if small else lambda name: ""
                outline = cache(lambda name: Outline(text(name)))
                return choose_watches(error, executed, hints, dict.fromkeys(sources), searchable, outline)

        key = (_identity(release), gist(error.exception, error.message), error.frames, executed, hints)
        return [Watch(*fields) for fields in self._remembered(key, choose) or ()]

    def fingerprints(self, watches: Sequence[Watch], releases: Sequence[Release]) -> list[Fingerprint | None]:
        watching = digest(watches)
        files = {watch.file for watch in watches}
        outline = lru_cache(maxsize=4 * len(files))(Outline)

        def read(release: Release) -> Fingerprint:
            with self._open(release) as wheel:
                outlines = {name: outline(text) for name in files if (text := wheel.text(name)) is not None}
                watched = [
                    watch.fingerprint(outlines.get(watch.file), str(release.version)) for watch in watches
                ]
                rest = {name: checksum for name, checksum in wheel.checksums().items() if name not in files}
                return Fingerprint(watched, digest(watched, rest))

        def remembered(release: Release) -> Fingerprint | None:
            fields = self._remembered((watching, _identity(release)), lambda: read(release))
            return Fingerprint(*fields) if fields else None

        with ThreadPoolExecutor(_READERS) as pool:
            return list(pool.map(remembered, releases))

    def change(
        self, watch: Watch, before: Release, after: Release, hints: Sequence[str]
    ) -> SourceChange | None:
        def compare() -> list[str]:
            with self._open(before) as old, self._open(after) as new:
                return describe_change(watch, old.text(watch.file) or "", new.text(watch.file) or "", hints)

        diff = self._remembered((watch, _identity(before), _identity(after), hints), compare)
        return SourceChange(watch.file, watch.place, tuple(diff)) if diff else None

    def metadata(self, release: Release) -> str:
        """Its headers, or nothing where it has no wheel."""

        def read() -> str:
            with self._open(release) as wheel:
                return wheel.metadata().partition("\n\n")[0]

        return self._remembered(("metadata", _identity(release)), read) or ""

    def content(self, release: Release) -> str | None:
        """A digest of its wheel's files, without the metadata."""

        def read() -> str:
            with self._open(release) as wheel:
                return digest(wheel.checksums())

        return self._remembered(("content", _identity(release)), read) or None

    @contextmanager
    def _open(self, release: Release, *, whole: bool = False) -> Iterator[Wheel]:
        self._pause()
        if (file := source_wheel(release)) is None:
            raise Unreadable
        with closing(Wheel(file, self._client, self._folder / "files", whole=whole)) as wheel:
            yield wheel

    def _remembered(self, key: object, compute: Callable[[], object]) -> Any:
        entry = self._folder / f"{digest(_METHOD, key)}.json"
        if (known := read_cached(entry)) is None and not self._unreachable.is_set():
            try:
                known = compute()
            except Unreadable:
                known = []
            except IndexUnreachable:
                # The search does without, and does not wait for each release to fail in turn.
                self._unreachable.set()
                return None
            write_cached(entry, known)
        return known


def _identity(release: Release) -> tuple[ReleaseFile | None, int]:
    file = source_wheel(release)
    path = local_path(file.url) if file else None
    return file, path.stat().st_mtime_ns if path and path.exists() else 0


def describe_change(watch: Watch, old: str, new: str, hints: Sequence[str]) -> list[str]:
    """The few lines of the difference that bear most on the watch."""

    def is_telling(line: str) -> bool:
        if watch.kind != "text":
            return not words_in(line).isdisjoint(hints)
        code = (Outline(line).code or "".join(line.split())).rstrip(",")
        return len(code) > 3 and (code in watch.subject or watch.subject in code)

    outlines = Outline(old), Outline(new)
    # Watched text may have moved to another function.
    for scope in (watch, watch._replace(kind="file", place="")) if watch.kind == "text" else (watch,):
        before, after = ([line for part in scope.parts(o) for line in o.source_of(part)] for o in outlines)
        diff = [line.rstrip()[:200] for line in difflib.unified_diff(before, after, n=2, lineterm="")][2:]
        changed = [number for number, line in enumerate(diff) if line[:1] in ("+", "-")]
        telling = [number for number in changed if is_telling(diff[number][1:])]
        if chosen := telling or (changed if watch.kind != "text" else []):
            edges = [number for number, line in enumerate([*diff, "@@"]) if line.startswith("@@")]
            first = max(chosen[0] - 3, *(edge + 1 for edge in edges if edge < chosen[0]))
            return _dedent(
                diff[first : min(first + _LONGEST_DIFF, *(edge for edge in edges if edge > chosen[0]))]
            )
    return []


def _dedent(diff: list[str]) -> list[str]:
    margin = min((len(line) - 1 - len(line[1:].lstrip()) for line in diff if line[1:].strip()), default=0)
    return [line[:1] + line[1 + margin :] for line in diff]
