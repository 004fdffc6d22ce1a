"""Keeps the cache within its disk budget, by evicting what was used longest ago."""

import math
import os
import shutil
import threading
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from triage.envs.downloads import Downloads, dist_info_key, folder_bytes, package_of, release_key
from triage.envs.slot import Slot, Slots
from triage.model.lock import Lock

_SMALL_FOLDERS = ("builds", "bytecode", "index", "locks", "names", "repositories", "source")
_SECONDS_BETWEEN_CHECKS = 20
# Room for one more release of torch, whatever the budget says.
_HEADROOM = 5 * 10**9


@dataclass(frozen=True)
class Collected:
    before: int
    after: int
    evicted: tuple[str, ...]


class Budget:
    def __init__(self, cache: Path, limit: int, downloads: Downloads, slots: Slots) -> None:
        self.limit = limit
        self._cache = cache
        self._downloads = downloads
        self._slots = slots
        self._uses = cache / "used"
        self._uses.mkdir(exist_ok=True)
        self._evicting = threading.Lock()
        self._checked = time.monotonic()
        self._grown = False

    def is_downloaded(self, package: str, version: str) -> bool:
        return (self._uses / release_key(package, version).replace("/", "_")).exists()

    def downloaded(self) -> set[str]:
        return set(os.listdir(self._uses))

    def keep(self, releases: Collection[str]) -> None:
        """Note that a probe is using these releases, and make room for them."""
        for release in releases:
            self._grown |= not (self._uses / release).exists()
            (self._uses / release).touch()
        if time.monotonic() > self._checked + _SECONDS_BETWEEN_CHECKS:
            self.enforce()

    def enforce(self) -> None:
        if self._grown:
            self._grown, self._checked = False, time.monotonic()
            self.evict(self.limit)

    def usage(self) -> int:
        slots = sum(state.own_bytes for slot in self._slots if (state := slot.state()))
        return slots + sum(self._download_sizes().values()) + sum(map(folder_bytes, self._small_folders()))

    def evict(self, limit: int) -> Collected:
        """Shrink to `limit` bytes, or as near as what running probes are using allows."""
        with self._evicting:
            self._sweep_abandoned()
            before = self.usage()
            excess = max(before - limit, self._shortage(before))
            if excess <= 0:
                return Collected(before, before, ())
            in_use = self._in_use()
            evicted = self._evict_oldest(excess, in_use)
            if not in_use and self.usage() > limit:
                for folder in self._small_folders():
                    shutil.rmtree(folder, ignore_errors=True)
                if limit == 0 and self._downloads.is_ours:
                    self._downloads.remove(None)
            return Collected(before, self.usage(), evicted)

    def make_room(self, lock: Lock) -> bool:
        """After the disk filled up while this lock was installed. Returns whether anything was freed."""
        with self._evicting:
            before = self.usage()
            needed = {release_key(*pair) for pair in lock.packages.items()}
            if shortage := self._shortage(before):
                self._evict_oldest(shortage, self._in_use() | needed)
            return self.usage() < before

    def _shortage(self, usage: int) -> int:
        """How much to give up because the disk is nearly full, whatever the budget says."""
        disk = shutil.disk_usage(self._cache)
        lacking = min(_HEADROOM, disk.total // 4) - disk.free
        # Where other files fill the disk, emptying the cache would not make the room.
        return min(lacking, usage // 2) if 0 < lacking < usage else 0

    def _evict_oldest(self, excess: int, spared: set[str]) -> tuple[str, ...]:
        """Frees about `excess` bytes of virtualenvs and downloads. Returns the releases that went."""
        sizes = self._download_sizes()
        idle = {slot: state for slot in self._slots if (state := slot.state())}
        packages: dict[str, list[str]] = {}
        for release in filter(None, sizes):
            packages.setdefault(package_of(release), []).append(release)
        # uv removes all of a package at once, so one that is partly in use goes last, if most of it is idle.
        queue: list[tuple[float, str | Slot]] = [(state.last_used, slot) for slot, state in idle.items()]
        queue += [
            (max(map(self._last_use, releases)) if spared.isdisjoint(releases) else math.inf, package)
            for package, releases in packages.items()
            if sum(sizes[each] * (-1 if each in spared else 1) for each in releases) > 0
        ]
        evicted: list[str] = []
        for _, item in sorted(queue, key=lambda entry: entry[0]):
            if excess <= 0:
                break
            going = packages[item] if isinstance(item, str) else []
            # A download's space comes back only when the virtualenvs that link to it have gone too.
            for slot in [
                slot for slot, state in idle.items() if slot is item or {*going} & {*state.releases}
            ]:
                excess -= idle.pop(slot).own_bytes * _destroy_if_idle(slot)
            evicted += going
            excess -= sum(sizes[release] for release in going if release not in spared)
        self._forget(evicted)
        return tuple(evicted)

    def _forget(self, releases: Iterable[str]) -> None:
        releases = set(releases)
        if self._downloads.is_ours:
            self._downloads.remove({*map(package_of, releases)})
        for release in releases:
            (self._uses / release).unlink(missing_ok=True)

    def _sweep_abandoned(self) -> None:
        for slot in self._slots:
            if slot.state() is None and slot.try_acquire():
                if slot.state() is None:
                    slot.destroy()
                slot.release()

    def _in_use(self) -> set[str]:
        busy = (slot for slot in self._slots if slot.state() is None)
        return {
            dist_info_key(info.name) for slot in busy for info in slot.virtualenv.glob("lib/*/*/*.dist-info")
        }

    def _last_use(self, release: str) -> float:
        try:
            return (self._uses / release).stat().st_mtime
        except FileNotFoundError:  # Only ever a build's tool.
            return 0

    def _download_sizes(self) -> dict[str, int]:
        return self._downloads.sizes() if self._downloads.is_ours else {}

    def _small_folders(self) -> list[Path]:
        """One that the user has replaced by a link may hold their files, and is neither counted nor removed."""
        return [self._cache / name for name in _SMALL_FOLDERS if not (self._cache / name).is_symlink()]


def _destroy_if_idle(slot: Slot) -> bool:
    if not slot.try_acquire():
        return False
    slot.destroy()
    slot.release()
    return True
