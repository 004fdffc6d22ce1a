"""Where the project's own data lives, and how cache entries are named and written."""

import hashlib
import json
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from triage.model.errors import BadInput

_PACKAGE = Path(__file__).resolve().parent.parent
OWN_FOLDER = "version-triage-cache"
# /dev/stdout and its like may lead to a file that the shell has opened.
_STREAMS = (Path("/dev"), Path("/dev/fd"))


def bundled(name: str) -> Path:
    """`db`, `scenarios` or `templates`: beside the package in a checkout, inside it in a wheel."""
    inside = _PACKAGE / "_bundled" / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def own_folder(place: Path) -> Path:
    """Where triage may remove what it finds. A link leads to the user's folder, so only a part of that is taken."""
    return own_folder(place / OWN_FOLDER) if place.is_symlink() else place


def fence_for_git(*folders: Path) -> dict[str, str]:
    """Variables that keep git, when run below these folders, from finding a repository of the user's above them."""
    return {"GIT_CEILING_DIRECTORIES": os.pathsep.join(map(str, folders))}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@contextmanager
def replacing_file(path: Path) -> Iterator[IO[bytes]]:
    """Other processes, and this one after a kill, see the old file or the new, never a part.

    A link still leads to the file, which keeps its mode and owner. A device or a pipe is only written to.
    """
    if path.parent in _STREAMS or (path.exists() and not path.is_file()):
        with path.open("ab") as stream:
            yield stream
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            _take_permissions(path, draft)
            yield file
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _take_permissions(old: Path, new: Path) -> None:
    # Only root may give a file away, and some disks keep no modes.
    with suppress(FileNotFoundError, PermissionError):
        facts = old.stat()
        new.chmod(stat.S_IMODE(facts.st_mode))
        os.chown(new, facts.st_uid, facts.st_gid)


def check_replaceable(path: Path, opening: bytes, kind: str) -> None:
    """An earlier output may be replaced, and is known by how it opens. A script that was named by mistake may not."""
    if path.is_file() and path.parent not in _STREAMS:
        with path.open("rb") as file:
            found = file.read(len(opening))
        if found and found != opening:
            raise BadInput(f"{path} exists and is not {kind}. It was left as it is. Name another file.")


def write_atomically(path: Path, data: bytes) -> None:
    with replacing_file(path) as file:
        file.write(data)


def write_cached(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value).encode())


def read_cached(path: Path) -> Any:
    """What `write_cached` wrote, or None. A damaged entry is only a miss."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def stamp_of(path: str) -> str:
    """Changes when the file is edited, made or removed, or when a folder gains or loses an entry."""
    try:
        facts = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns}"
