"""The files in a virtualenv, so that any change to them is noticed.

They are hard links into uv's cache. A script that edits one edits it for every other virtualenv,
now and later, and file permissions do not stop a script that runs as their owner.
"""

import base64
import csv
import hashlib
import marshal
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from triage.envs.downloads import dist_info_key
from triage.model.files import write_atomically

# Inode, size, modification time and mode. Not the change time, which moves with every new hard link.
Stamp = tuple[int, int, int, int]
_FOLDER: Stamp = (0, 0, 0, 0)


class Scan(NamedTuple):
    stamps: dict[str, Stamp]
    shared: set[str]


def stamp(stat: os.stat_result) -> Stamp:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_mode


def scan(root: Path, unopened: Collection[str] = ()) -> Scan:
    found = Scan({}, set())
    unread = [""]
    while unread:
        if (folder := unread.pop()) in unopened:
            continue
        # Through a descriptor, the kernel does not walk the whole path again for each file.
        try:
            descriptor = os.open(f"{root}/{folder}", os.O_RDONLY)
        except (FileNotFoundError, PermissionError):
            continue
        try:
            for entry in os.scandir(descriptor):
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    found.stamps[path] = _FOLDER
                    unread.append(path + "/")
                    continue
                stat = entry.stat(follow_symlinks=False)
                found.stamps[path] = stamp(stat)
                if stat.st_nlink > 1:
                    found.shared.add(path)
        finally:
            os.close(descriptor)
    return found


@dataclass
class Contents:
    """All paths are relative to the virtualenv."""

    stamps: dict[str, Stamp] = field(default_factory=dict)
    shared: set[str] = field(default_factory=set)
    records: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each installed release, by `release_key`, its files' hashes."""

    @classmethod
    def load(cls, path: Path) -> "Contents":
        return cls(*marshal.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        # Version 2 does not look for repeated objects, which is most of the time of later ones.
        write_atomically(path, marshal.dumps((self.stamps, self.shared, self.records), 2))

    def clear(self) -> None:
        self.stamps, self.shared, self.records = {}, set(), {}

    def add(self, path: str, file: Stamp) -> None:
        self.stamps[path] = file
        self.stamps[path.rpartition("/")[0]] = _FOLDER

    def after_install(self, root: Path, site: str, replaced: Iterable[str]) -> set[str]:
        """Take in what uv has just done. Returns the releases whose shared files have been edited."""
        gone = [self.records.pop(release, {}) for release in replaced]
        arrived = {
            dist_info_key(info.name): info
            for info in (root / site).glob("*.dist-info")
            if dist_info_key(info.name) not in self.records
        }
        new = {release: _read_record(info / "RECORD", site) for release, info in arrived.items()}
        # The folders that uv had no business in keep their stamps, and the scan after the probe checks them.
        untouched = _top_folders(self.records.values(), site) - _top_folders([*gone, *new.values()], site)
        now = scan(root, untouched)
        edited = self.edited(now)
        prefixes = tuple(untouched)
        kept = {path: file for path, file in self.stamps.items() if path.startswith(prefixes)}
        self.stamps, self.shared = kept | now.stamps, self.shared.intersection(kept) | now.shared
        self.records |= new
        return edited | {
            release
            for release, info in arrived.items()
            if not self._as_published(root, release, f"{site}/{info.name}/")
        }

    def edited(self, now: Scan) -> set[str]:
        """The releases with a shared file that was changed in place, rather than replaced or deleted."""
        changed = {
            path
            for path, current in now.stamps.items()
            if path in self.shared and current != self.stamps[path] and current[0] == self.stamps[path][0]
        }
        return {
            release for release, files in self.records.items() if changed and not changed.isdisjoint(files)
        }

    def _as_published(self, root: Path, release: str, info: str) -> bool:
        # Unpacking ends with the metadata, so only a file that is newer can have been edited since.
        files = {path: sha for path, sha in self.records[release].items() if sha and path in self.shared}
        unpacked = min((self.stamps[path][2] for path in files if path.startswith(info)), default=0)
        return all(
            _sha256(root / path) in (record.get(path) for record in self.records.values())
            for path in files
            if self.stamps[path][2] > unpacked
        )


def _top_folders(records: Iterable[Iterable[str]], site: str) -> set[str]:
    """Those in site-packages that hold these files, each with a final slash."""
    inside = len(site) + 1
    folders = {path[: path.find("/", inside) + 1] for files in records for path in files}
    return {folder for folder in folders if folder.startswith(f"{site}/") and "/__pycache__/" not in folder}


def _read_record(record: Path, site: str) -> dict[str, str]:
    with record.open(newline="", encoding="utf-8", errors="surrogateescape") as file:
        rows = [row for row in csv.reader(file) if len(row) >= 2]
    return {
        os.path.normpath(f"{site}/{row[0]}"): row[1][7:].rstrip("=") if row[1].startswith("sha256=") else ""
        for row in rows
    }


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return base64.urlsafe_b64encode(hashlib.file_digest(file, "sha256").digest()).decode().rstrip("=")
