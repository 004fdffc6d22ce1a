"""Which of the user's files are copied for probes.

What a link leads to is copied too, since a probe that wrote through the link would change the original.
"""

import os
import re
import stat
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from triage.model.errors import BadInput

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
_MARKS_OF_A_VIRTUALENV = {"pyvenv.cfg", "conda-meta"}
_MARKS_OF_A_CACHE = {*_MARKS_OF_A_VIRTUALENV, "CACHEDIR.TAG"}
# Such as /dev/null. They hold nobody's files, and cannot be copied.
_DEVICE = re.compile(r"/(proc|sys|dev(?!/shm))/")


class Limit(NamedTuple):
    files: int
    bytes: int


class TooLarge(BadInput):
    pass


class _Seen(NamedTuple):
    """A file as the user reaches it, perhaps through links. Patterns and messages use this name."""

    root: Path
    name: str = ""

    def inside(self, name: str) -> "_Seen":
        return _Seen(self.root, f"{self.name}/{name}" if self.name else name)


@dataclass
class Listing:
    limit: Limit
    patterns: Sequence[str]
    own: Collection[Path]
    """What triage itself writes to."""
    follows_links: bool
    files: dict[Path, os.stat_result] = field(default_factory=dict)
    """Plain files and folders."""
    links: dict[Path, Path] = field(default_factory=dict)
    """Each link, with the original of what it leads to in the copy. That need not exist."""
    links_out: dict[Path, Path] = field(default_factory=dict)
    """Each link that still leads out of the copy."""
    ends: list[Path] = field(default_factory=list)
    """What is taken along only because a link leads to it."""
    _unfollowed: list[tuple[Path, _Seen]] = field(default_factory=list)
    _bytes: int = 0
    _shares: Counter[tuple[Path, str]] = field(default_factory=Counter)
    """How much of the limit each name at the top of a root takes."""
    _outputs: set[tuple[int, int]] = field(default_factory=lambda: _own_outputs())

    def add(self, roots: Sequence[Path]) -> None:
        """Raises TooLarge as soon as the limit is passed."""
        for root in roots:
            self._walk(root, _Seen(root))
        while self._unfollowed:
            self._follow(*self._unfollowed.pop(), roots)

    def _follow(self, link: Path, seen: _Seen, roots: Sequence[Path]) -> None:
        end = Path(os.path.realpath(link))
        if _DEVICE.match(text := os.readlink(link)):
            self.links_out[link] = Path(text)
        elif end in self.files or any(map(end.is_relative_to, roots)):
            self.links[link] = end
        elif not self.follows_links or _DEVICE.match(str(end)):
            self.links_out[link] = end
        elif not any(os.path.exists(end / mark) for mark in _MARKS_OF_A_VIRTUALENV):
            self.links[link] = end
            if end not in self.ends:
                self.ends.append(end)
                self._walk(end, seen)

    def _walk(self, top: Path, seen: _Seen) -> None:
        unread = [(top, seen)]
        while unread:
            path, seen = unread.pop()
            try:
                facts = path.lstat()
                names = os.listdir(path) if stat.S_ISDIR(facts.st_mode) else []
            except OSError:
                continue
            # A link may lead to a folder above the project, which has been listed already.
            if (self.ends and path in self.files) or (path != top and self._is_left_out(path, seen, names)):
                continue
            if stat.S_ISLNK(facts.st_mode):
                self._unfollowed.append((path, seen))
            elif stat.S_ISDIR(facts.st_mode) or stat.S_ISREG(facts.st_mode):
                self._keep(path, facts, seen)
            unread += [(path / name, seen.inside(name)) for name in sorted(names)]

    def _is_left_out(self, path: Path, seen: _Seen, names: Sequence[str]) -> bool:
        return (
            any(fnmatch(seen.name, each.strip("/")) or fnmatch(path.name, each) for each in self.patterns)
            or path.name in _NEVER
            or path in self.own
            or not _MARKS_OF_A_CACHE.isdisjoint(names)
        )

    def _keep(self, path: Path, facts: os.stat_result, seen: _Seen) -> None:
        if path in self.files or (facts.st_dev, facts.st_ino) in self._outputs:
            return
        self.files[path] = facts
        self._bytes += facts.st_size
        share = facts.st_size + self.limit.bytes // self.limit.files
        self._shares[seen.root, seen.name.partition("/")[0]] += share
        if len(self.files) > self.limit.files or self._bytes > self.limit.bytes:
            (root, name), _ = self._shares.most_common(1)[0]
            raise TooLarge(
                f"{root} holds over {self.limit.files:,} files or {self.limit.bytes // 10**9} GB"
                f"{', counting what its links lead to' if self.ends else ''}, which is too much to copy for each "
                f'probe. Name what is not needed in triage.toml, as in: leave-out = ["{name or root.name}"]'
            )


def _own_outputs() -> set[tuple[int, int]]:
    """The files to which this very command is writing."""
    found = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            found.add(((facts := os.fstat(descriptor)).st_dev, facts.st_ino))
    return found
