"""Notes what a process has used when it exits, and how much of that went into starting and importing."""

from __future__ import annotations

import _thread
import atexit
import os
import resource
import sys
from posix import close, read
from posix import open as open_descriptor
from time import perf_counter, process_time

from triage_events import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MEGABYTE = 10**6 if sys.platform == "darwin" else 10**6 / 1024


def _queued() -> float:
    """Seconds for which this thread has waited for a core. Only Linux tells."""
    try:
        descriptor = open_descriptor("/proc/self/schedstat", os.O_RDONLY)
    except OSError:
        return 0
    try:
        return int(read(descriptor, 100).split()[1]) / 1e9
    finally:
        close(descriptor)


def _now() -> list[float]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MEGABYTE
    return [process_time(), perf_counter() - _queued(), peak]


class _Meter:
    """Adds up CPU time, time on the clock and growth in memory, over the main thread's outermost calls."""

    def __init__(self) -> None:
        self.spent = [0.0, 0.0, 0.0]
        self.is_inside, self._thread = False, _thread.get_ident()

    def around(self, plain: Callable[..., Any], is_wanted: Callable[[], bool]) -> Callable[..., Any]:
        def metered(*arguments: Any, **named: Any) -> Any:
            if self.is_inside or _thread.get_ident() != self._thread or not is_wanted():
                return plain(*arguments, **named)
            self.is_inside, before = True, _now()
            try:
                return plain(*arguments, **named)
            finally:
                self.is_inside, after = False, _now()
                self.spent = [self.spent[n] + after[n] - before[n] for n in range(3)]

        return metered


def start(file: str) -> None:
    importing, compiling, began, pid = _Meter(), _Meter(), _now(), os.getpid()
    machinery: Any = sys.modules["_frozen_importlib"]
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    machinery._find_and_load = importing.around(machinery._find_and_load, lambda: True)
    loader.source_to_code = compiling.around(loader.source_to_code, lambda: importing.is_inside)

    def tell() -> None:
        if os.getpid() == pid:
            children = resource.getrusage(resource.RUSAGE_CHILDREN)
            used = {
                "pid": pid,
                "parent": parent,
                "began": began,
                "ended": _now(),
                "importing": importing.spent,
                "compiling": compiling.spent,
                "queued": _queued(),
                "children": children.ru_utime + children.ru_stime,
            }
            record(file, "usage", used)

    parent = os.getppid()
    atexit.register(tell)
