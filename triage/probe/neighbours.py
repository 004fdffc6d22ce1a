"""Keeps runs from failing each other, as two do that listen on one port or take one lock file.

Runs go side by side until a subject is seen to use something that the machine has only once. That run is made again
if it had company, and from then on the subject runs alone. File locks make this hold for all processes with one cache.
"""

import fcntl
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from triage.probe.runner import Probed
from triage.process.cancellation import check_cancelled

# For what the harness cannot see: compiled code, other programs, and locks on a file that is only read.
_COLLISION = re.compile(
    r"(?i)already (in use|running|allocated|locked)|EADDRINUSE|\bport \d+ is in use|(is|are) locked|File exists"
    r"|FileExistsError|BlockingIOError|Resource temporarily unavailable|resource busy"
    r"|(could not|cannot|unable to|failed to) (acquire|bind|listen|lock)\b"
    r"|(get|set|obtain|take) (a |the )?lock|\block\b.{0,200} (not be acquired|is held)"
)


class Neighbours:
    def __init__(self, folder: Path, pause: Callable[[float], None]) -> None:
        self._folder, self._pause = folder, pause
        self._loners: set[str] = set()

    def run(self, subject: str, probe: Callable[[], Probed]) -> Probed | None:
        """None if a neighbour may have changed the result. The next try is then made alone."""
        with self._place(alone=subject in self._loners) as had_company:
            probed = probe()
            if not _may_collide(probed):
                return probed
            self._loners.add(subject)
            return None if had_company() else probed

    @contextmanager
    def _place(self, *, alone: bool) -> Iterator[Callable[[], bool]]:
        """Each run holds a lock on one file, shared unless it must be alone, and signs that file when it begins."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with open(self._folder / "running.lock", "a+b", buffering=0) as running:
            # Whoever waits to be alone holds the door meanwhile, or newcomers would keep it waiting for ever.
            with open(self._folder / "door.lock", "ab") as door:
                self._wait_for(door, fcntl.LOCK_EX)
                if alone:
                    self._wait_for(running, fcntl.LOCK_EX)
                was_empty = _takes(running, fcntl.LOCK_EX)
                if not alone:
                    self._wait_for(running, fcntl.LOCK_SH)
                running.truncate(0)
                running.write(signature := os.urandom(8))
            yield lambda: not was_empty or os.pread(running.fileno(), len(signature), 0) != signature

    def _wait_for(self, file: IO[bytes], mode: int) -> None:
        while not _takes(file, mode):
            check_cancelled()
            self._pause(0.02)


def _takes(file: IO[bytes], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _may_collide(probed: Probed) -> bool:
    seen = probed.observation
    said = [*map(str, seen.errors), seen.log] if seen.failed else []
    return probed.claims or any(map(_COLLISION.search, said))
