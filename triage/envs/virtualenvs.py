"""Lock to virtualenv. An idle virtualenv with a similar lock is switched, rather than a new one built."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from triage.envs.budget import Budget
from triage.envs.bytecode import Bytecode, bytecode_path
from triage.envs.contents import Contents, scan
from triage.envs.downloads import Downloads, package_of
from triage.envs.installer import Installer
from triage.envs.slot import Slot, Slots, SlotState
from triage.envs.uv import DiskFull
from triage.model.cause import Unavailable
from triage.model.files import digest
from triage.model.lock import Lock

# Removing this many files takes about as long as starting uv, so such a switch is always worth it.
_FEW_FILES = 2000


@dataclass(frozen=True)
class Virtualenv:
    root: Path
    site: str
    """Its site-packages, relative to the root."""
    contents: Contents
    verify: Callable[[], None]
    """To be called after the probe. Raises Contaminated if it edited a shared file."""

    @property
    def python(self) -> Path:
        return self.root / "bin" / "python"

    def has_changed(self) -> bool:
        return scan(self.root).stamps != self.contents.stamps

    def files_by_package(self, files: Collection[str]) -> dict[str, list[str]]:
        """Those of these files that a package owns. Paths are relative to site-packages."""
        paths = {os.path.normpath(f"{self.site}/{file}"): file for file in files}
        owned = {
            package_of(release): paths.keys() & record.keys()
            for release, record in self.contents.records.items()
        }
        return {package: [paths[path] for path in used] for package, used in sorted(owned.items()) if used}

    def packages_of(self, files: Collection[str]) -> dict[str, tuple[str, ...]]:
        """The packages that own these files, each with its top folders."""
        return {
            package: tuple(sorted({file.partition("/")[0] for file in used}))
            for package, used in self.files_by_package(files).items()
        }


class Contaminated(Exception):
    """Shared files were edited or removed, by this probe or another, so this run proves nothing."""


class Virtualenvs:
    def __init__(
        self, slots: Slots, installer: Installer, downloads: Downloads, bytecode: Bytecode, budget: Budget
    ) -> None:
        self._slots = slots
        self._installer = installer
        self._downloads = downloads
        self._bytecode = bytecode
        self._budget = budget
        self._unshared: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        self._lost_files: set[tuple[str, Lock]] = set()
        self._noting = threading.Lock()

    @contextmanager
    def lease(self, lock: Lock, code: str) -> Iterator[Virtualenv]:
        """A virtualenv for one probe of the scenario with this code.

        Raises Contaminated when the caller must try again. The packages that were edited are then
        installed as private copies, so the tries come to an end. Unless verified, it is not used again.
        """
        site = f"lib/python{lock.python.minor}/site-packages"
        unshared = self._unshared[code].intersection(lock.packages)
        slot, before = self._acquire(lock)
        state = None
        try:
            contents = Contents.load(slot.contents_file) if before else Contents()
            installed, wanted = set(before.weights if before else ()), _identities(lock)
            staying = {name for name, identity in wanted.items() if identity in installed} - unshared
            changed = not before or installed != set(wanted.values()) or bool(unshared)
            try:
                if changed:
                    self._quarantine(self._switch(slot, contents, staying, lock, site, unshared), code)
            except Unavailable:
                # uv builds and downloads everything before it touches the virtualenv.
                if contents.stamps and scan(slot.virtualenv).stamps == contents.stamps:
                    state = before
                raise
            self._budget.keep(contents.records)
            imports = (f"{site}/{path}" for path in self._bytecode.imported_by(code))
            changed |= self._bytecode.supply(slot.virtualenv, contents, lock.python, imports)

            def verify() -> None:
                nonlocal state
                now = scan(slot.virtualenv)
                if now.stamps == contents.stamps:
                    # To switch a virtualenv, uv may start its Python, which runs any package's .pth file.
                    untrusted = self._installer.sources.buildable is not None
                    state = None if unshared or untrusted else self._describe(lock, contents)
                else:
                    self._quarantine(contents.edited(now), code)
                    # Files that vanish twice are the subject's own doing. Once, someone may have cleared the cache.
                    if contents.stamps.keys() - now.stamps.keys() and (code, lock) not in self._lost_files:
                        self._lost_files.add((code, lock))
                        raise Contaminated

            yield Virtualenv(slot.virtualenv, site, contents, verify)
        finally:
            try:
                if state:
                    if changed:
                        contents.save(slot.contents_file)
                    slot.mark_idle(state)
                else:
                    slot.destroy()
            finally:
                slot.release()

    def _acquire(self, lock: Lock) -> tuple[Slot, SlotState | None]:
        kind, wanted = self._kind(lock), set(_identities(lock).values())

        def saving(state: SlotState | None) -> int | None:
            if state is None or state.kind != kind:
                return None
            kept = sum(files for identity, files in state.weights.items() if identity in wanted)
            removed = sum(state.weights.values()) - kept
            return kept - removed if removed <= max(kept, _FEW_FILES) else None

        ranked = [(gain, slot) for slot in self._slots if (gain := saving(slot.state())) is not None]
        for _, slot in sorted(ranked, key=lambda pair: -pair[0]):
            if slot.try_acquire():
                if saving(state := slot.state()) is not None:
                    slot.mark_in_use()
                    return slot, state
                slot.release()
        return self._slots.acquire_new(), None

    def _switch(
        self,
        slot: Slot,
        contents: Contents,
        staying: Collection[str],
        lock: Lock,
        site: str,
        unshared: Collection[str],
    ) -> set[str]:
        """Brings `contents` along. Returns the releases whose shared files have been edited."""
        leaving = [release for release in contents.records if package_of(release) not in staying]
        if _overlap(contents, leaving):
            slot.clear()
            contents.clear()
            leaving = []
        _remove_bytecode(slot.virtualenv, contents, leaving, lock)
        replaced = {package_of(release) for release in leaving}.intersection(lock.packages)
        # uv would take an edited folder's wheel from its cache.
        replaced |= {
            name for name, at in lock.packages.items() if at.startswith("file:") and name not in staying
        }
        try:
            self._installer.install(lock, slot.virtualenv, replace=replaced, unshared=unshared)
        except DiskFull:
            slot.clear()
            contents.clear()
            if not self._budget.make_room(lock):
                raise
            self._installer.install(lock, slot.virtualenv, unshared=unshared)
        return contents.after_install(slot.virtualenv, site, leaving)

    def _quarantine(self, releases: set[str], code: str) -> None:
        if releases:
            self._downloads.remove({*map(package_of, releases)})
            with self._noting:
                self._unshared[code] |= {package_of(release) for release in releases}
            raise Contaminated

    def _kind(self, lock: Lock) -> str:
        return digest(lock.python.executable, lock.python.version, self._installer.sources)

    def _describe(self, lock: Lock, contents: Contents) -> SlotState:
        files = {package_of(release): len(record) for release, record in contents.records.items()}
        return SlotState(
            kind=self._kind(lock),
            weights={identity: files.get(name, 1) for name, identity in _identities(lock).items()},
            releases=list(contents.records),
            own_bytes=sum(contents.stamps[path][1] for path in contents.stamps.keys() - contents.shared),
            last_used=time.time(),
        )


def _identities(lock: Lock) -> dict[str, str]:
    return {
        name: f"{name} {value} {lock.local_builds.get(name, '')}" for name, value in lock.packages.items()
    }


def _overlap(contents: Contents, leaving: Collection[str]) -> bool:
    """Whether uninstalling would take a file that another package needs, like an old namespace's `__init__.py`."""
    going = {path for release in leaving for path in contents.records[release]}
    return any(
        not going.isdisjoint(files) for release, files in contents.records.items() if release not in leaving
    )


def _remove_bytecode(root: Path, contents: Contents, leaving: Collection[str], lock: Lock) -> None:
    """A folder that only bytecode kept from being removed would import as a namespace package."""
    sources = (path for release in leaving for path in contents.records[release] if path.endswith(".py"))
    folders = set()
    for source in sources:
        compiled = bytecode_path(source, lock.python)
        if compiled in contents.stamps and compiled not in contents.shared:
            del contents.stamps[compiled]
            os.unlink(root / compiled)
            folders.add(compiled.rpartition("/")[0])
    for folder in folders:
        with suppress(OSError):
            os.rmdir(root / folder)
            del contents.stamps[folder]
