"""Appends events to a file that all the processes of a probe share, one to a line."""

from __future__ import annotations

import os
import sys
from posix import close, write
from posix import open as open_descriptor

_SEARCH_PATH = list(sys.path)


def record(file: str, kind: str, value: object) -> None:
    # A file of the user's called json.py must not be taken for the standard one.
    own_path, sys.path = sys.path, _SEARCH_PATH
    try:
        import json
    finally:
        sys.path = own_path
    append(file, f"{kind} {json.JSONEncoder().encode(value)}".encode())


def append(file: str, line: bytes) -> None:
    # Opened each time, and not through `os`, because tests close descriptors and patch that module.
    try:
        descriptor = open_descriptor(file, os.O_WRONLY | os.O_APPEND)
    except OSError:
        return
    try:
        write(descriptor, line + b"\n")
    finally:
        close(descriptor)
