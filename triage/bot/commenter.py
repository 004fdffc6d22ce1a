"""The bot's one comment on an issue."""

import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from triage.model.files import digest
from triage.model.settings import BotTable
from triage.trackers.api import Unconfirmed
from triage.trackers.protocol import Comment, Issue, Tracker

MARKER = "<!-- version-triage -->"
BISECTED = "<!-- bisected -->"
_ATTEMPTS = 3


class Commenter:
    def __init__(
        self, tracker: Tracker, settings: BotTable, locks: Path, show: Callable[[Issue, str], None] | None
    ) -> None:
        """Given `show`, it posts nothing and passes each comment to that."""
        self.tracker = tracker
        self._settings = settings
        self._locks = locks
        self._show = show
        locks.mkdir(parents=True, exist_ok=True)

    @cached_property
    def login(self) -> str:
        return (self._settings.login or self.tracker.login()).lower()

    def is_own(self, comment: Comment) -> bool:
        """Anyone can write the marker, and the bot's account may be a person's too, so both must hold."""
        return comment.body.startswith(MARKER) and comment.author.lower() == self.login

    def holds_a_bisection(self, comment: Comment) -> bool:
        return self.is_own(comment) and comment.body.splitlines()[1:2] == [BISECTED]

    def say(self, issue: Issue, compose: Callable[[], str | None], *, is_progress: bool = False) -> None:
        """Composed while the issue is locked, so that an older text never replaces a newer one."""
        with FileLock(self._locks / f"{digest(issue.repository.lower(), issue.number)[:3]}.lock"):
            if (text := compose()) is None:
                return
            if self._show is None:
                self._publish(issue, f"{MARKER}\n{text}")
            elif not is_progress:
                self._show(issue, text.removeprefix(f"{BISECTED}\n"))

    def label(self, issue: Issue, verdict: str) -> None:
        label = {str(kind): name for kind, name in self._settings.labels.items()}.get(verdict)
        if label and label not in issue.labels and self._show is None:
            self.tracker.add_label(issue, label)

    def _publish(self, issue: Issue, body: str) -> None:
        for attempt in range(1, _ATTEMPTS + 1):
            if own := list(filter(self.is_own, self.tracker.comments(issue))):
                if own[0].body.split() != body.split():
                    self.tracker.edit(issue, own[0], body)
                for duplicate in own[1:]:
                    self.tracker.delete(issue, duplicate)
                return
            try:
                self.tracker.post(issue, body)
                return
            except Unconfirmed:
                # It may have arrived, so look again before sending it again.
                if attempt == _ATTEMPTS:
                    raise
                time.sleep(attempt)
