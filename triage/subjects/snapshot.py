"""A copy of the user's files, taken once, so that probes cannot change them and an edit cannot disturb a search."""

import hashlib
import os
import shutil
import stat
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from triage.envs.slot import Slot, Slots
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.settings import Settings
from triage.releases.repository import git_variables


class Limit(NamedTuple):
    files: int
    bytes: int


LARGEST = Limit(200_000, 10 * 10**9)
MODEST = Limit(20_000, 500 * 10**6)
"""For a folder that is taken along only in case it is needed."""
_NEVER = {
    ".git",
    ".hg",
    "__pycache__",
    "node_modules",
    ".tox",
    ".nox",
    ".ipynb_checkpoints",
    ".coverage",
    ".DS_Store",
}
_MARKS_OF_A_CACHE = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
# A larger file is known by its size and time.
_LARGEST_HASHED = 10**7


class TooLarge(BadInput):
    pass


@dataclass(frozen=True)
class Snapshot:
    original: Path
    copy: Path
    digest: str

    def relative(self, path: Path) -> str:
        return path.relative_to(self.original).as_posix()


class Snapshots:
    """Each lies in a slot, so that what a killed run leaves is swept up like its virtualenvs."""

    def __init__(self, settings: Settings, slots: Slots) -> None:
        self._slots, self._patterns = slots, settings.leave_out
        self._taken: list[Slot] = []
        own = [settings.cache, Path.home(), Path(tempfile.gettempdir())]
        own += [Path(f"{settings.db}{suffix}") for suffix in ("", "-wal", "-shm", ".lock")]
        own += [settings.site] if (settings.site / "data" / "findings.json").exists() else []
        self._own = {path.resolve() for path in own}

    def close(self) -> None:
        for slot in self._taken:
            slot.destroy()
            slot.release()

    def fits(self, root: Path, limit: Limit) -> bool:
        try:
            self._list([root], limit)
        except TooLarge:
            return False
        return True

    def take(self, roots: Sequence[Path], start: Path, replaced: Mapping[Path, str | None] = {}) -> Snapshot:
        """`start` exists in the copy even if it is not among the roots.

        A replaced file gets that text, or is left out.
        """
        top = Path(
            os.path.commonpath(
                [start, *roots, *(path.parent for path, text in replaced.items() if text is not None)]
            )
        )
        self._taken.append(slot := self._slots.acquire_new())
        copy, contents = slot.folder / (top.name or "files"), dict[str, object]()
        (copy / start.relative_to(top)).mkdir(parents=True)
        for path, facts in self._list(roots, LARGEST).items():
            name, target = path.relative_to(top).as_posix(), copy / path.relative_to(top)
            target.parent.mkdir(parents=True, exist_ok=True)
            # What cannot be read here cannot be read by the user's own run either.
            with suppress(PermissionError, FileNotFoundError):
                if path not in replaced:
                    contents[name] = _copy(path, facts, target, roots)
        for path, text in replaced.items():
            if text is not None:
                (target := copy / path.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
                target.write_text(text, encoding="utf-8")
                contents[path.relative_to(top).as_posix()] = text
        for root in roots:
            _share_history(root, copy / root.relative_to(top))
        return Snapshot(top, copy, digest(contents))

    def _list(self, roots: Sequence[Path], limit: Limit) -> dict[Path, os.stat_result]:
        found: dict[Path, os.stat_result] = {}
        sizes, outputs = Counter[Path](), _own_outputs()
        for root in roots:
            for path, facts in self._walk(root, root):
                if path in found or (facts.st_dev, facts.st_ino) in outputs:
                    continue
                found[path] = facts
                sizes[root / Path(*path.relative_to(root).parts[:1])] += facts.st_size
                if len(found) > limit.files or (facts.st_size > 10**6 and sizes.total() > limit.bytes):
                    name = os.path.relpath(sizes.most_common(1)[0][0], root)
                    raise TooLarge(
                        f"{root} holds over {limit.files:,} files or {limit.bytes // 10**9} GB, "
                        "which is too much to copy for each "
                        f'probe. Name what is not needed in triage.toml, as in: leave-out = ["{name}"]'
                    )
        return found

    def _walk(self, path: Path, root: Path) -> Iterator[tuple[Path, os.stat_result]]:
        try:
            facts = path.lstat()
            names = sorted(os.listdir(path)) if stat.S_ISDIR(facts.st_mode) else []
        except OSError:
            return
        if path != root:
            relative = path.relative_to(root).as_posix()
            is_unwanted = any(
                fnmatch(relative, each.strip("/")) or fnmatch(path.name, each) for each in self._patterns
            )
            if (
                is_unwanted
                or path.name in _NEVER
                or path in self._own
                or not _MARKS_OF_A_CACHE.isdisjoint(names)
            ):
                return
        if stat.S_IFMT(facts.st_mode) in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK):
            yield path, facts
        for name in names:
            yield from self._walk(path / name, root)


def _own_outputs() -> set[tuple[int, int]]:
    """The files to which this very command is writing."""
    found = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            found.add(((facts := os.fstat(descriptor)).st_dev, facts.st_ino))
    return found


def _copy(path: Path, facts: os.stat_result, target: Path, roots: Sequence[Path]) -> object:
    """Returns what tells this content from another."""
    if stat.S_ISDIR(facts.st_mode):
        target.mkdir(exist_ok=True)
        return None
    if stat.S_ISLNK(facts.st_mode):
        # A link within the project must lead to the copy, and any other to where it led before.
        end = Path(os.path.realpath(path))
        is_inside = any(map(end.is_relative_to, roots))
        target.symlink_to(link := os.path.relpath(end, path.parent) if is_inside else str(end))
        return link, end.stat().st_mtime_ns if not is_inside and end.exists() else 0
    shutil.copy2(path, target)
    if facts.st_size > _LARGEST_HASHED:
        return facts.st_size, facts.st_mtime_ns
    return hashlib.sha256(target.read_bytes()).hexdigest(), bool(facts.st_mode & stat.S_IXUSR)


def _share_history(root: Path, copy: Path) -> None:
    """Many builds take their version from git. The copy borrows the repository's objects, and writes none there."""
    if not (root / ".git").exists() or (copy / ".git").exists() or not shutil.which("git"):
        return
    steps = (
        ["clone", "--quiet", "--bare", "--shared", "--template=", str(root), ".git"],
        ["config", "core.bare", "false"],
        ["remote", "remove", "origin"],
        ["read-tree", "HEAD"],
    )
    for step in steps:
        if subprocess.run(["git", *step], cwd=copy, env=git_variables(), capture_output=True).returncode:
            return
