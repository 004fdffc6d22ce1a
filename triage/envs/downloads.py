"""uv's cache, seen as one entry for each release.

`uv cache clean` can only drop every version of a package at once, which is too coarse for a budget
when each torch is 4.5 GB. So this removes a release's folders itself; uv fetches what it misses.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import ReadWriteLock
from packaging.utils import canonicalize_name, canonicalize_version


def release_key(package: str, version: str) -> str:
    return f"{canonicalize_name(package)}=={canonicalize_version(version, strip_trailing_zero=False)}"


def dist_info_key(folder_name: str) -> str:
    package, _, version = folder_name.removesuffix(".dist-info").rpartition("-")
    return release_key(package, version)


class Downloads:
    def __init__(self, cache: Path) -> None:
        chosen = os.environ.get("UV_CACHE_DIR")
        self.folder = Path(chosen).resolve() if chosen else cache / "uv"
        self.is_ours = self.folder.is_relative_to(cache)
        self._guard = cache / "downloads.lock"
        self.folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def in_use(self, *, alone: bool = False) -> Iterator[None]:
        guard = ReadWriteLock(self._guard, is_singleton=False)
        try:
            with guard.write_lock() if alone else guard.read_lock():
                yield
        finally:
            guard.close()

    def unpacked(self) -> dict[str, list[Path]]:
        """The folders of each release, by `release_key`."""
        found = defaultdict(list)
        for info in self.folder.glob("archive-v*/*/*.dist-info"):
            found[dist_info_key(info.name)].append(info.parent)
        for pattern in ("sdists-v*/pypi/*/*", "sdists-v*/index/*/*/*"):
            for source in self.folder.glob(pattern):
                found[release_key(source.parent.name, source.name)].append(source)
        return dict(found)

    def remove(self, releases: Collection[str]) -> None:
        with self.in_use(alone=True):
            for release, folders in self.unpacked().items():
                for folder in folders if release in releases else ():
                    self._discard(folder)
            for link in self.folder.glob("wheels-v*/**/*"):
                if link.is_symlink() and not link.exists():
                    for suffix in ("", ".http", ".rev"):
                        link.with_name(link.name + suffix).unlink(missing_ok=True)
            # uv is not running, so these are what a killed one left.
            for leftover in (
                (*self.folder.glob(".tmp*"), *self.folder.glob("builds-v*/.tmp*")) if self.is_ours else ()
            ):
                shutil.rmtree(leftover, ignore_errors=True)

    def _discard(self, folder: Path) -> None:
        # Renamed first: a half-deleted release would still look whole to uv.
        doomed = self.folder / f".tmp-{os.urandom(6).hex()}"
        folder.rename(doomed)
        shutil.rmtree(doomed, ignore_errors=True)
