"""Notes the files and folders that a subject reads outside its own copies, since an edit there changes its result."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = frozenset(("open", "os.listdir", "os.scandir"))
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
read: set[str] = set()
written: set[str] = set()


def note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in EVENTS or not isinstance(arguments[0], (str, os.PathLike)):
        return
    path = str(arguments[0])
    if path.startswith("/") and not path.startswith(_PASSED_OVER) and len(read) < _MOST:
        is_written = event == "open" and (arguments[2] or 0) & (os.O_WRONLY | os.O_RDWR)
        (written if is_written else read).add(path)


def inputs() -> list[str]:
    return sorted(read - written - set(map(os.path.dirname, written)))
