"""Telling the user of downloads before they begin."""

import threading
from collections.abc import Collection

from triage.envs.budget import Budget
from triage.model.lock import CPU_BUILD, Lock
from triage.model.progress import Progress
from triage.releases.index import Index

_LARGE_DOWNLOAD = 50 * 10**6


class DownloadNotices:
    """For the first lock, and for any that brings a large package. The `direct` ones are named."""

    def __init__(self, budget: Budget, index: Index, direct: Collection[str], progress: Progress) -> None:
        self._budget, self._index, self._direct, self._progress = budget, index, direct, progress
        self._announced: set[tuple[str, str]] = set()
        self._announcing = threading.Lock()

    def is_downloaded(self, package: str, version: str) -> bool:
        return any(self._budget.is_downloaded(package, each) for each in (version, f"{version}+{CPU_BUILD}"))

    def announce(self, lock: Lock) -> None:
        with self._announcing:
            is_first, unannounced = not self._announced, lock.packages.items() - self._announced
            self._announced |= unannounced
        remote = (each for each in unannounced if not each[1].startswith("file:"))
        new = sorted(name for name, version in remote if not self.is_downloaded(name, version))
        sizes = {name: self._size(name, lock) for name in new if name in self._direct or not self._direct}
        sizes = {name: size for name, size in sizes.items() if self._direct or size > _LARGE_DOWNLOAD}
        if new and (is_first or sum(sizes.values()) > _LARGE_DOWNLOAD):
            named = [
                f"{n} {lock.packages[n]}" + (f" ({s / 1e6:,.0f} MB)" if s > 1e6 else "")
                for n, s in sizes.items()
            ]
            if others := len(new) - len(named):
                named.append(f"{others} {'more' if named else 'packages' if others > 1 else 'package'}")
            self._progress.note(f"Downloading {', '.join(named)}.")

    def _size(self, package: str, lock: Lock) -> int:
        release = (version := lock.version_of(package)) and self._index.release(package, version)
        is_as_listed = lock.local_builds.get(package) != CPU_BUILD
        return release.size_for(lock.python.version) if release and is_as_listed else 0
