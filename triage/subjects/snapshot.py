"""A copy of the user's files, taken once, so that probes cannot change them and an edit cannot disturb a search."""

import hashlib
import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from triage.envs.copies import place_for_snapshot
from triage.envs.slot import Slot, Slots
from triage.model.files import digest, stamp_of
from triage.model.settings import Settings
from triage.releases.repository import git_variables
from triage.subjects.listing import Limit, Listing, TooLarge

LARGEST = Limit(200_000, 10 * 10**9)
MODEST = Limit(20_000, 500 * 10**6)
"""For a folder that is taken along only in case it is needed."""
# A larger file is known by its size and time.
_LARGEST_HASHED = 10**7


@dataclass(frozen=True)
class Snapshot:
    original: Path
    copy: Path
    digest: str
    roots: Sequence[Path]
    """The files and folders that were copied, with those that links lead to."""

    def relative(self, path: Path) -> str:
        return path.relative_to(self.original).as_posix()


class Snapshots:
    """Each lies in a slot, so that what a killed run leaves is swept up like its virtualenvs."""

    def __init__(self, settings: Settings, slots: Slots, *, sandboxed: bool = False) -> None:
        """A stranger's link must not bring the user's other files into the sandbox, so there none is followed."""
        self._slots, self._patterns, self._follows_links = slots, settings.leave_out, not sandboxed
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
        listing = self._list(roots, LARGEST)
        replaced = {path.parent.resolve() / path.name: text for path, text in replaced.items()}
        written = {path: text for path, text in replaced.items() if text is not None}
        folders = [start, *(path.parent for path in (*written, *listing.ends))]
        top = Path(os.path.commonpath([*folders, *roots]))
        self._taken.append(slot := self._slots.acquire_new())
        copy = place_for_snapshot(slot, top)
        # A link's missing file can be made only if its folder is there.
        for folder in filter(os.path.isdir, folders):
            (copy / folder.relative_to(top)).mkdir(parents=True, exist_ok=True)
        contents: dict[str, object] = {}

        def place(path: Path) -> tuple[str, Path]:
            name = path.relative_to(top).as_posix()
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            return name, copy / name

        for path, facts in listing.files.items():
            name, target = place(path)
            # What cannot be read here cannot be read by the user's own run either.
            with suppress(PermissionError, FileNotFoundError):
                if path not in replaced:
                    contents[name] = _copy(path, facts, target)
        for path, text in written.items():
            name, target = place(path)
            target.write_text(text, encoding="utf-8")
            contents[name] = text
        # Last, and the deepest first, so that nothing is written through one.
        links = {link: Path(os.path.relpath(end, link.parent)) for link, end in listing.links.items()}
        for link, end in sorted((links | listing.links_out).items(), reverse=True):
            name, target = place(link)
            if link not in replaced and not os.path.lexists(target):
                target.symlink_to(end)
                contents[name] = str(end), stamp_of(str(end)) if end.is_absolute() else 0
        copied = [*roots, *listing.ends]
        for root in copied:
            _share_history(root, copy / root.relative_to(top))
        return Snapshot(top, copy, digest(contents), copied)

    def _list(self, roots: Sequence[Path], limit: Limit) -> Listing:
        listing = Listing(limit, self._patterns, self._own, self._follows_links)
        listing.add(roots)
        return listing


def _copy(path: Path, facts: os.stat_result, target: Path) -> object:
    """Returns what tells this content from another."""
    if stat.S_ISDIR(facts.st_mode):
        target.mkdir(exist_ok=True)
        return None
    shutil.copy2(path, target)
    if facts.st_size > _LARGEST_HASHED:
        return facts.st_size, facts.st_mtime_ns
    return hashlib.sha256(target.read_bytes()).hexdigest(), bool(facts.st_mode & stat.S_IXUSR)


def _share_history(root: Path, copy: Path) -> None:
    """Many builds take their version from git. The copy borrows the repository's objects, and writes none there."""
    is_repository = os.path.exists(root / ".git") and not copy.is_symlink() and copy.is_dir()
    if not is_repository or (copy / ".git").exists() or not shutil.which("git"):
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
