"""Copies of the user's files for probes to run in. After a probe, only what it changed is copied again."""

import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from triage.envs.contents import Stamp, scan, stamp
from triage.envs.guests import Guests, folders_on_path, installed_files
from triage.envs.projects import Built, Projects
from triage.envs.slot import Slot, Slots
from triage.model.lock import Interpreter
from triage.model.subject import Command


def place_for_snapshot(slot: Slot, original: Path) -> Path:
    """It ends in the original's whole path, so that it tells where it was taken from."""
    return slot.folder.joinpath("files", *original.parts[1:])


@dataclass
class WorkingCopy:
    root: Path
    original: Path
    built: Sequence[Built] = ()
    borrowed: tuple[Path, ...] = ()
    copied: dict[str, tuple[Path, Stamp]] = field(default_factory=dict)
    """Where each file came from, and its stamp on arrival."""

    def guests(self, virtualenv: Path, site: str) -> Guests:
        """What a virtualenv needs so that the user's own packages are installed in it, from this copy."""
        guests: dict[str, bytes | Path] = {}
        for info in self.borrowed:
            moves = {
                folder: self.root / folder.resolve().relative_to(self.original)
                for folder in folders_on_path(info)
                if folder.resolve().is_relative_to(self.original)
            }
            guests |= installed_files(info, site, moves | {info.parents[3]: virtualenv})
        for built in self.built:
            guests |= installed_files(
                built.info, site, {built.virtualenv: virtualenv, built.built_in: self.root}
            )
        return guests

    def restore(self, *layers: Path) -> None:
        """Makes it equal to the layers, each laid over the one before."""
        wanted = {path: layer / path for layer in layers for path in scan(layer).stamps}
        present = scan(self.root).stamps
        for path in sorted(present, reverse=True):
            target = self.root / path
            if path not in wanted or self.copied.get(path) != (wanted[path], present[path]):
                if not _is_folder(target):
                    target.unlink()
                elif path not in wanted or not _is_folder(wanted[path]):
                    shutil.rmtree(target, ignore_errors=True)
        for path, source in sorted(wanted.items()):
            if _is_folder(source):
                (self.root / path).mkdir(exist_ok=True)
            elif not os.path.lexists(self.root / path):
                shutil.copy2(source, self.root / path, follow_symlinks=False)
                self.copied[path] = source, stamp(os.lstat(self.root / path))


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


class WorkingCopies:
    """Each lies in a slot, so that what a killed run leaves is swept up like its virtualenvs."""

    def __init__(self, slots: Slots) -> None:
        self._slots = slots
        self._taken: list[Slot] = []
        self._idle: list[WorkingCopy] = []
        self._choosing = threading.Lock()

    def close(self) -> None:
        for slot in self._taken:
            slot.destroy()
            slot.release()

    def _new_copy(self, snapshot: Path) -> WorkingCopy:
        self._taken.append(slot := self._slots.acquire_new())
        original = Path("/", *snapshot.relative_to(self._slots.folder).parts[2:])
        # As deep in its slot as the original is on the disk, so that no `../..` leads out of the slot.
        # The names are short, since a socket's path must be.
        root = slot.folder.joinpath(*["_"] * (len(original.parents) - 1), snapshot.name)
        root.mkdir(parents=True)
        return WorkingCopy(root, original)

    @contextmanager
    def lease(self, command: Command, python: Interpreter, projects: Projects) -> Iterator[WorkingCopy]:
        with self._choosing:
            if not self._idle:
                self._idle.append(self._new_copy(command.files))
            copy = self._idle.pop()
        try:
            fill = partial(copy.restore, command.files)
            copy.built = [
                projects.build(each, command.files_digest, python, copy.root, fill)
                for each in command.projects
            ]
            copy.borrowed = command.borrowed
            copy.restore(command.files, *(each.additions for each in copy.built))
            yield copy
        finally:
            with self._choosing:
                self._idle.append(copy)
