"""Fingerprints of the watched code across a package's releases, and what changed at a boundary."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import astuple
from email.message import Message
from email.parser import HeaderParser
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from triage.model.files import digest, read_cached, write_cached
from triage.model.finding import SourceChange
from triage.model.observation import Raised
from triage.model.pins import parse_requirements
from triage.model.release import Release, ReleaseFile
from triage.model.settings import usable_cores
from triage.model.symptom import gist
from triage.releases import sdists
from triage.releases.difference import Sides, difference
from triage.releases.fingerprinter import Fingerprinter
from triage.releases.http import IndexClient, IndexUnreachable
from triage.releases.index import local_path
from triage.releases.outline import Outline
from triage.releases.watches import Watch, choose_watches
from triage.releases.wheels import Damaged, Unreadable, Wheel, source_wheel

_READERS = 12
_SAMPLED_FILES = 24
_LARGEST_SEARCHED_WHEEL = 25 * 10**6
# For what is read in many releases: the largest file that is fetched whole, where a part of it cannot be.
_LARGEST_WHOLE = 2 * 10**6
# Part of every key, so that a change to the method leaves no stale fingerprints.
_METHOD = 5


class Evidence:
    def __init__(self, client: IndexClient, cache: Path, pause: Callable[[], None]) -> None:
        self._client = client
        self._folder = cache
        self._pause = pause
        self._unreachable = threading.Event()
        self._fingerprinter = Fingerprinter(usable_cores())

    def close(self) -> None:
        self._fingerprinter.close()

    def watches(
        self, release: Release, error: Raised, executed: Sequence[tuple[str, int]], hints: Sequence[str]
    ) -> list[Watch]:
        def choose() -> list[Watch]:
            file = source_wheel(release)
            small = not file or (file.size or 0) < _LARGEST_SEARCHED_WHEEL
            with self._open_any(release, _LARGEST_SEARCHED_WHEEL) as wheel:
                sources = [name for name in wheel.checksums() if name.endswith(".py")]
                wheel.prefetch(sources if small else ())
                text = cache(lambda name: wheel.text(name, keep=False) or "")
                searchable = text if small else lambda name: ""
                outline = cache(lambda name: Outline(text(name)))
                return choose_watches(error, executed, hints, dict.fromkeys(sources), searchable, outline)

        key = (identity(release), gist(error.exception, error.message), error.frames, executed, hints)
        return [Watch(*fields) for fields in self.remembered(key, choose) or ()]

    def fingerprints(self, watches: Sequence[Watch], releases: Sequence[Release]) -> list[list[str] | None]:
        """For each release that can be read, one for each watch."""
        watching = digest(watches)
        files = {watch.file for watch in watches}

        # Neighbouring releases mostly have the same file.
        @lru_cache(maxsize=4 * len(files))
        def of_file(file: str, text: str | None, version: str) -> dict[Watch, str]:
            own = [watch for watch in watches if watch.file == file]
            return dict(zip(own, self._fingerprinter.of_file(own, text, version), strict=True))

        def read(release: Release) -> list[str]:
            version, found = str(release.version), dict[Watch, str]()
            with self._open_any(release) as wheel:
                for name in files:
                    text = wheel.text(name)
                    found |= of_file(name, text, version if version in (text or "") else "?")
            return [found[watch] for watch in watches]

        def known(release: Release) -> list[str] | None:
            return self.remembered((watching, identity(release)), lambda: read(release)) or None

        with ThreadPoolExecutor(_READERS) as pool:
            return list(pool.map(known, releases))

    def change(
        self, error: Raised, watches: Sequence[Watch], good: Release, bad: Release
    ) -> SourceChange | None:
        def compare() -> object:
            with self._open(good) as working, self._open(bad) as failing:
                found = difference(
                    error, watches, Sides(working.text, failing.text, good.version < bad.version)
                )
            return astuple(found) if found else ()

        failure = gist(error.exception, error.message), error.frames
        fields = self.remembered(("change", failure, watches, identity(good), identity(bad)), compare)
        return SourceChange(fields[0], fields[1], tuple(fields[2]), fields[3]) if fields else None

    def metadata(self, release: Release) -> str:
        """Its headers, or nothing where it has no wheel."""

        def read() -> str:
            with self._open(release) as wheel:
                return wheel.metadata().partition("\n\n")[0]

        return self.remembered(("metadata", identity(release)), read) or ""

    def headers(self, release: Release) -> Message:
        return HeaderParser().parsestr(self.metadata(release))

    def requirements(self, release: Release) -> list[Requirement]:
        return parse_requirements(self.headers(release).get_all("Requires-Dist", []))

    def content(self, release: Release) -> str | None:
        """A digest of its wheel's files, without the metadata."""

        def read() -> str:
            with self._open(release) as wheel:
                return digest(wheel.checksums())

        return self.remembered(("content", identity(release)), read) or None

    def sample(self, release: Release) -> dict[str, int]:
        """The checksums of some of its Python files. Empty where they cannot be read cheaply."""

        def read() -> dict[str, int]:
            with self._open_any(release) as wheel:
                # An empty file's checksum is 0, and every project has one.
                sources = {
                    name: crc for name, crc in wheel.checksums().items() if crc and name.endswith(".py")
                }
            return dict(sorted(sources.items(), key=lambda each: digest(each[0]))[:_SAMPLED_FILES])

        return self.remembered(("sample", identity(release)), read) or {}

    def is_one_project(self, one: Release, other: Release) -> bool:
        """Two builds of one release share source files, and a stranger's package of that name does not."""
        ours, theirs = self.sample(one), self.sample(other)
        return not (ours and theirs) or not ours.items().isdisjoint(theirs.items())

    def modules(self, release: Release) -> list[str]:
        """What it installs at the top of site-packages."""

        def read() -> list[str]:
            if source_wheel(release):
                with self._open(release) as wheel:
                    files = list(wheel.checksums())
            else:
                files = list(sdists.sources_in(self.sdist(release)))
            return sorted({re.split(r"[/.]", name)[0] for name in files})

        return self.remembered(("modules", release.files), read) or []

    def texts(self, release: Release, files: Sequence[str]) -> list[str | None]:
        """None for a file that it lacks, or that cannot be read."""
        with suppress(Unreadable, IndexUnreachable):
            if not source_wheel(release):
                return list(map(sdists.sources_in(self.sdist(release)).get, files))
            with self._open(release) as wheel:
                return list(map(wheel.text, files))
        return [None] * len(files)

    def sdist(self, release: Release) -> bytes:
        """Raises Unreadable."""
        self._pause()
        return sdists.download(release, self._client)

    @property
    def is_unreachable(self) -> bool:
        """Whether the index has failed to answer, so that nothing more is read from it."""
        return self._unreachable.is_set()

    def archive(self, release: Release, most: int = _LARGEST_SEARCHED_WHEEL) -> Wheel | sdists.Sdist:
        """Its wheel, or else an sdist of at `most` so many bytes. For use inside `remembered`."""
        sdist = None if source_wheel(release) else sdists.sdist_of(release)
        if sdist and (sdist.size or _LARGEST_WHOLE) < most:
            return sdists.Sdist(self.sdist(release))
        return self._wheel(release, most)

    def _wheel(self, release: Release, most: int = _LARGEST_WHOLE) -> Wheel:
        self._pause()
        if (file := source_wheel(release)) is None:
            raise Unreadable
        return Wheel(file, self._client, self._folder / "files", most)

    def _open(self, release: Release) -> AbstractContextManager[Wheel]:
        return closing(self._wheel(release))

    def _open_any(
        self, release: Release, most: int = _LARGEST_WHOLE
    ) -> AbstractContextManager[Wheel | sdists.Sdist]:
        return closing(self.archive(release, most))

    def remembered(self, key: object, compute: Callable[[], object]) -> Any:
        """What `compute` gave, as JSON. Nothing where the release could not be read."""
        entry = self._folder / f"{digest(_METHOD, key)}.json"
        if (known := read_cached(entry)) is None and not self._unreachable.is_set():
            try:
                known = compute()
            except Damaged:
                return None
            except Unreadable:
                known = []
            except IndexUnreachable:
                # The search does without, and does not wait for each release to fail in turn.
                self._unreachable.set()
                return None
            write_cached(entry, known)
        return known


def identity(release: Release) -> tuple[ReleaseFile | None, int]:
    file = source_wheel(release) or sdists.sdist_of(release)
    path = local_path(file.url) if file else None
    return file, path.stat().st_mtime_ns if path and path.exists() else 0
