"""Notes what a subject uses outside its own copies: an edit there changes its result, and so may a run beside it."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Callable
else:
    CodeType = type((lambda: None).__code__)

_SYSTEM = (
    "/proc/",
    "/sys/",
    "/dev/",
    "/run/",
    "/etc/",
    "/usr/",
    "/lib",
    "/System/",
    "/Library/",
    "/private/etc/",
)
_OURS = (
    sys.prefix,
    sys.base_prefix,
    os.path.dirname(__file__),
    os.path.dirname(os.environ.get("TMPDIR", "/dev/null")),
    *filter(None, map(os.environ.get, ("HF_HOME", "HF_HUB_CACHE", "TORCH_HOME", "TRIAGE_FILES"))),
)
_PASSED_OVER = (*_SYSTEM, *_OURS)
_MOST = 2000
_MOST_FOLDERS = 20
_LONGEST_PATH = 1000
_SEPARATORS = str.maketrans("='\"<(),;", " " * 8)
_BEGAN = time.time()
read: set[str] = set()
written: set[str] = set()
words: set[str] = set()
"""The strings of the user's own code and of the commands that it starts. Compiled code opens files unseen."""
claimed: set[str] = set()
"""The addresses that it listened on and the files that it rewrote, which a run beside it would want too."""


def note(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _NOTERS:
        _NOTERS[event](*arguments)


def inputs() -> list[str]:
    return sorted((read | _named_files()) - written - set(map(os.path.dirname, written)))


def _outside(file: object) -> str:
    """Its path, if that lies outside the run's own files and the system's."""
    path = os.fsdecode(file) if isinstance(file, (str, bytes, os.PathLike)) else ""
    return path if path.startswith("/") and not path.startswith(_PASSED_OVER) else ""


def _read(file: object) -> None:
    if len(read) < _MOST and _outside(file):
        read.add(_outside(file))


def _opened(file: object, mode: object, flags: int | None) -> None:
    if not (flags or 0) & (os.O_WRONLY | os.O_RDWR):
        _read(file)
    elif _outside(file):
        written.add(_outside(file))
        # Any number of runs can add to one log.
        if not (flags or 0) & os.O_APPEND:
            claimed.add(_outside(file))


def _connected(database: object) -> None:
    if isinstance(database, str) and database.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        database = unquote(urlsplit(database).path)
    if _outside(database):
        _read(database)
        # While another program has the database open, its edits lie here.
        _read(f"{_outside(database)}-wal")


def _bound(socket: object, address: object) -> None:
    if (isinstance(address, tuple) and address[1:] and address[1]) or _outside(address):
        claimed.add(str(address))


def _executed(code: object) -> None:
    if isinstance(code, CodeType) and not code.co_filename.startswith((sys.prefix, sys.base_prefix, "<")):
        _note_words(code)


def _started(program: object, arguments: object, *_: object) -> None:
    _note_words(arguments)


def _note_words(value: object) -> None:
    if isinstance(value, (CodeType, tuple, list)):
        for part in value.co_consts if isinstance(value, CodeType) else value:
            _note_words(part)
    elif isinstance(value, (str, bytes, os.PathLike)) and len(words) < 10 * _MOST:
        text = value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
        if len(text) < _LONGEST_PATH:
            words.add(text)
            # As in `--data=/srv/x.h5`, `cat /srv/x.h5` or a query.
            words.update(part for part in text.translate(_SEPARATORS).split() if part.startswith("/"))


def _named_files() -> set[str]:
    """The files that those words name, alone or as a folder and a name in it, unless this run changed them."""
    _note_words([*getattr(sys, "argv", ()), *os.environ.values()])
    paths = set(filter(_outside, list(words)))
    names = {word.lstrip("/") for word in list(words) if "." in word}
    folders = sorted(filter(os.path.isdir, paths - {"/"}))[:_MOST_FOLDERS]
    paths.update(os.path.join(folder, name) for folder in folders for name in sorted(names)[:_MOST])
    return set(filter(_is_an_older_file, filter(_outside, paths)))


def _is_an_older_file(path: str) -> bool:
    try:
        return os.path.isfile(path) and os.path.getmtime(path) < _BEGAN
    except (OSError, ValueError):
        return False


_NOTERS: dict[str, Callable[..., None]] = {
    "open": _opened,
    "os.listdir": _read,
    "os.scandir": _read,
    "sqlite3.connect": _connected,
    "socket.bind": _bound,
    "exec": _executed,
    "subprocess.Popen": _started,
    "os.system": _note_words,
}
