"""How long work tells the user what it is doing."""

from collections.abc import Iterator
from contextlib import contextmanager

from triage.model.observation import Result


class Progress:
    """Says nothing. The terminal's subclass shows each event. Any thread may call it."""

    def note(self, message: str) -> None:
        """Something that the user should know now."""

    @contextmanager
    def working(self, label: str) -> Iterator[None]:
        yield

    def probed(self, label: str, result: Result) -> None:
        """A subject has just been run, or a cell has turned out to be unavailable."""


class Notes(list[str]):
    """Remarks that go with the answer, each once. Any thread may add one."""

    def add(self, text: str) -> None:
        if text not in self:
            self.append(text)
