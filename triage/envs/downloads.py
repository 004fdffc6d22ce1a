"""uv's cache. It is only read here, with no knowledge of its layout, and only uv removes anything from it."""

import os
import sqlite3
import subprocess
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import ReadWriteLock
from packaging.utils import canonicalize_name, canonicalize_version
from uv import find_uv_bin

from triage.model.disk import check_room
from triage.model.errors import MachineFault
from triage.model.files import own_folder, read_cached, write_cached

_PATIENCE = 600


def release_key(package: str, version: str) -> str:
    return f"{canonicalize_name(package)}=={canonicalize_version(version, strip_trailing_zero=False)}"


def dist_info_key(folder_name: str) -> str:
    package, _, version = folder_name.removesuffix(".dist-info").rpartition("-")
    return release_key(package, version)


class Downloads:
    def __init__(self, cache: Path) -> None:
        chosen, own = os.environ.get("UV_CACHE_DIR"), own_folder(cache / "uv").resolve()
        self.folder = Path(chosen).resolve() if chosen else own
        self.is_ours = self.folder == own
        self._ledger = cache / "wheels.json"
        self._guard = cache / "downloads.lock"
        self.folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def in_use(self, *, alone: bool = False) -> Iterator[None]:
        try:
            with closing(ReadWriteLock(self._guard, is_singleton=False)) as guard:
                with guard.write_lock() if alone else guard.read_lock():
                    yield
        except sqlite3.Error as error:  # The lock is a small SQLite file.
            check_room(self._guard.parent)
            raise MachineFault(f"{self._guard}: {error}") from error

    def sizes(self) -> dict[str, int]:
        """The bytes of each unpacked wheel by `release_key`, and of all else under the empty key."""
        known, measured, sizes = read_cached(self._ledger) or {}, {}, {"": 0}
        for parent, folders, names in os.walk(self.folder):
            release = next((dist_info_key(each) for each in folders if each.endswith(".dist-info")), "")
            if release:  # An unpacked wheel never changes, so it is measured once.
                measured[parent], folders[:] = known.get(parent) or folder_bytes(Path(parent)), []
            sizes[release] = sizes.get(release, 0) + (
                measured[parent] if release else _bytes_of(parent, names)
            )
        if measured != known:
            with suppress(OSError):
                write_cached(self._ledger, measured)
        return sizes

    def metadata_of(self, release: str) -> Iterator[Path]:
        self.sizes()
        for folder in read_cached(self._ledger) or ():
            yield from (
                info / "METADATA"
                for info in Path(folder).glob("*.dist-info")
                if dist_info_key(info.name) == release
            )

    def remove(self, packages: Collection[str] | None) -> None:
        """Every release of these packages, which is as fine as uv goes. None empties the cache."""
        if packages is not None and not packages:
            return
        command = [
            find_uv_bin(),
            "--no-config",
            "cache",
            "clean",
            f"--cache-dir={self.folder}",
            *(packages or ()),
        ]
        with self.in_use(alone=True):
            try:
                subprocess.run(command, capture_output=True, check=True, timeout=_PATIENCE, text=True)
            except subprocess.SubprocessError as error:
                raise MachineFault(
                    f"uv could not clean {self.folder}: {getattr(error, 'stderr', error)}"
                ) from error
            self.folder.mkdir(exist_ok=True)


def folder_bytes(folder: Path) -> int:
    return sum(_bytes_of(parent, names) for parent, _, names in os.walk(folder))


def _bytes_of(parent: str, names: list[str]) -> int:
    total = 0
    for name in names:
        with suppress(FileNotFoundError):
            total += os.lstat(f"{parent}/{name}").st_size
    return total


def package_of(release: str) -> str:
    return release.partition("==")[0]
