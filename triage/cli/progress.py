"""Progress on standard error: a live line on a terminal, and plain lines elsewhere."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console

from triage.model.observation import Outcome, Result
from triage.model.progress import Progress
from triage.model.settings import load_settings
from triage.oracle.workbench import Choices, Workbench
from triage.render.terminal import outcome_text, text
from triage.render.wording import shorten


class TerminalProgress(Progress):
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._status = self._console.status("") if sys.stderr.isatty() else None
        self._labels: list[str] = []
        self._told: set[str] = set()
        self._changing = threading.Lock()

    def note(self, message: str) -> None:
        self._console.print(text(message, "dim"), soft_wrap=True)

    @contextmanager
    def working(self, label: str) -> Iterator[None]:
        with self._changing:
            self._labels.append(label)
            self._refresh()
        try:
            yield
        finally:
            with self._changing:
                self._labels.remove(label)
                self._refresh()

    def _refresh(self) -> None:
        if self._status and self._labels:
            self._status.update(text(shorten(" | ".join(self._labels), self._console.width - 3)))
            self._status.start()
        elif self._status:
            self._status.stop()

    def probed(self, label: str, result: Result) -> None:
        if result.outcome is Outcome.UNAVAILABLE:
            if label in self._told:
                return
            self._told.add(label)
        outcome = outcome_text(result.outcome)
        outcome.pad_right(14 - len(outcome))
        seconds = f" ({result.observation.seconds:.1f} s)" if result.observation else ""
        seconds = f" ({result.measure})" if result.measure else seconds
        reason = (
            f" {shorten(result.explanation, 90)}"
            if result.explanation and result.outcome is not Outcome.BUG
            else ""
        )
        self._console.print(outcome + text(label) + text(seconds + reason, "dim"), soft_wrap=True)


@contextmanager
def open_workbench(choices: Choices) -> Iterator[Workbench]:
    with Workbench(load_settings(Path.cwd()), choices, TerminalProgress()) as bench:
        yield bench
