"""Giving up one thread's work from another, without handing a flag down through every call."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_Answer = TypeVar("_Answer")


class Cancelled(Exception):
    """The work is no longer wanted."""


class Cancellation:
    def __init__(self) -> None:
        self.is_cancelled = False
        self._ending: Callable[[], object] | None = None
        self._changing = threading.Lock()

    def run(self, work: Callable[[], _Answer]) -> _Answer:
        """Raises Cancelled, unless the work is past every point at which it can be given up."""
        token = _current.set(self)
        try:
            check_cancelled()
            return work()
        finally:
            _current.reset(token)

    def cancel(self) -> None:
        with self._changing:
            self.is_cancelled = True
            if self._ending:
                self._ending()

    def end_by(self, ending: Callable[[], object] | None) -> None:
        with self._changing:
            self._ending = ending
        if self.is_cancelled:
            self.cancel()


_current: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


def check_cancelled() -> None:
    if (cancellation := _current.get()) and cancellation.is_cancelled:
        raise Cancelled


@contextmanager
def on_cancel(ending: Callable[[], object]) -> Iterator[None]:
    cancellation = _current.get() or Cancellation()
    cancellation.end_by(ending)
    try:
        yield
    finally:
        cancellation.end_by(None)
