"""Where the project's own data lives, and how cache entries are named and written."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

_PACKAGE = Path(__file__).resolve().parent.parent
OWN_FOLDER = "version-triage-cache"


def bundled(name: str) -> Path:
    """`db`, `scenarios` or `templates`: beside the package in a checkout, inside it in a wheel."""
    inside = _PACKAGE / "_bundled" / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def own_folder(place: Path) -> Path:
    """Where triage may remove what it finds. A link leads to the user's folder, so only a part of that is taken."""
    return own_folder(place / OWN_FOLDER) if place.is_symlink() else place


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@contextmanager
def replacing_file(path: Path) -> Iterator[IO[bytes]]:
    """Other processes, and this one after a kill, see the old file or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            yield file
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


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
