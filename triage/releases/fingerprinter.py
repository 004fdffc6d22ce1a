"""Parsing large files for their fingerprints in other processes, since threads would share one core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from triage.releases.outline import Outline
from triage.releases.watches import Watch

# Until this many characters have been parsed, starting processes would take longer than it saves.
_WORTH_PROCESSES = 2 * 10**6


class Fingerprinter:
    def __init__(self, cores: int) -> None:
        self._parsed = 0
        self._cores = cores
        self._pool: ProcessPoolExecutor | None = None
        self._starting = threading.Lock()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def of_file(self, watches: Sequence[Watch], text: str | None, version: str) -> list[str]:
        with self._starting:
            self._parsed += len(text or "")
            if not self._pool and self._cores > 1 and self._parsed > _WORTH_PROCESSES:
                self._pool = ProcessPoolExecutor(self._cores, multiprocessing.get_context("spawn"), _serve)
        if self._pool and text:
            # The pool may have been closed, or a process killed.
            with suppress(RuntimeError):
                return self._pool.submit(_fingerprints, watches, text, version).result()
        return _fingerprints(watches, text, version)


def _fingerprints(watches: Sequence[Watch], text: str | None, version: str) -> list[str]:
    outline = None if text is None else Outline(text)
    return [watch.fingerprint(outline, version) for watch in watches]


def _serve() -> None:
    """Ctrl-C is the parent's business, and the process ends with the parent, however that ends."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
