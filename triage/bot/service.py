"""The queue's two lanes: answers, which are quick, and bisections, which are not."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from typing import Self

from filelock import FileLock, Timeout

from triage.bot.bisection import Bisections
from triage.bot.commenter import MARKER, Commenter
from triage.bot.responder import Responder, as_queued
from triage.model.errors import BadInput, TriageError
from triage.model.files import digest
from triage.model.settings import Settings
from triage.oracle.workbench import Choices
from triage.process.supervisor import scratch_folder
from triage.store.catalogue import Catalogue
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.queue import Kind, Queue, Queued
from triage.trackers.connect import connect
from triage.trackers.protocol import Event, Gone, Issue

log = logging.getLogger("triage.bot")

# With pauses that double from 5 s, an answer is tried for about six hours and a bisection for five minutes.
_ATTEMPTS: dict[Kind, int] = {"answer": 13, "bisect": 7}
_FIRST_POLL = timedelta(days=7)
# The tracker's clock may be behind this machine's.
_OVERLAP = timedelta(minutes=5)


class Bot:
    def __init__(
        self, settings: Settings, choices: Choices, show: Callable[[Issue, str], None] | None
    ) -> None:
        """Given `show`, it posts nothing, and its queue is thrown away, so a later real run misses nothing."""
        if not settings.bot.repositories:
            raise BadInput(
                "The bot needs a repository: set repositories under [bot], or give --repository OWNER/NAME."
            )
        self.failures = 0
        self._settings = settings
        with ExitStack() as stack:
            self.tracker = stack.enter_context(closing(connect(settings.bot)))
            database = stack.enter_context(closing(Database(settings.db)))
            self._own = database
            if show:
                self._own = stack.enter_context(
                    closing(Database(stack.enter_context(scratch_folder()) / "queue.sqlite"))
                )
            self.queue, self._findings = Queue(self._own), Findings(database)
            self._commenter = Commenter(self.tracker, settings.bot, settings.cache / "issues", show)
            catalogue = Catalogue(settings.db, left_out=not choices.catalogue)
            self._responder = Responder(settings, self._commenter, self.queue, self._findings, catalogue)
            self._bisections = Bisections(settings, choices, self.queue, self._responder)
            self._closing = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def accept(self, delivery: str, event: Event | None) -> bool:
        """Returns once the event is on disk, or False if it is none of the bot's business."""
        if event is None or event.repository.lower() not in map(str.lower, self._settings.bot.repositories):
            return False
        if event.new_comment and event.new_comment.body.startswith(MARKER):
            return False
        self.queue.add(as_queued(delivery, event))
        return True

    def poll(self, since: datetime | None = None) -> None:
        self._responder.review_visibility()
        for repository in self._settings.bot.repositories:
            began, last = datetime.now(UTC), self.queue.recall(repository, 0).get("polled_at")
            start = since or (datetime.fromisoformat(last) - _OVERLAP if last else began - _FIRST_POLL)
            try:
                issues = list(self.tracker.changed_issues(repository, start))
            except Gone as error:
                raise BadInput(
                    f"The repository {repository} does not exist, or the token cannot see it."
                ) from error
            # Times are given to the second, so an issue can change without its time doing so.
            for issue in (issue for issue in issues if not issue.is_pull_request):
                is_recent = issue.updated_at > began - _OVERLAP
                name = f"poll {digest(repository, issue.number, began if is_recent else issue.updated_at)}"
                self.queue.add(Queued(name, "answer", repository, issue.number, {"polled": True}))
            self.queue.remember(repository, 0, polled_at=began.isoformat())

    def catch_up(self) -> None:
        """Polls from where the last poll ended. The first time, it only notes the moment."""
        new = [each for each in self._settings.bot.repositories if not self.queue.recall(each, 0)]
        for repository in new:
            self.queue.remember(repository, 0, polled_at=datetime.now(UTC).isoformat())
        if len(new) < len(self._settings.bot.repositories):
            self.poll()

    def follow_findings(self) -> None:
        """Queues the issues whose comment cites a finding that has changed, or that has become private."""
        private = self._responder.private_findings()
        newest = {each.scenario: each.moment for each in reversed(self._findings.announcements())}
        for repository, number, memory in self.queue.threads():
            if moments := [newest[each] for each in memory.get("cited", ()) if each in newest]:
                hidden = sorted(private.intersection(memory["cited"]))
                if not self.queue.knows(name := f"finding {digest(repository, number, moments, *hidden)}"):
                    self.queue.add(Queued(name, "answer", repository, number))

    def drain(self, kind: Kind) -> None:
        """Handles what is due in a lane, unless another process is doing so."""
        try:
            with FileLock(f"{self._own.path}.{kind}.lock").acquire(blocking=False):
                while events := self.queue.take(kind):
                    self._handle(kind, events)
        except Timeout:
            return

    def _handle(self, kind: Kind, events: list[Queued]) -> None:
        place, attempts = (
            f"{events[0].repository}#{events[0].number}",
            min(event.attempts for event in events),
        )
        if attempts >= _ATTEMPTS[kind]:
            log.error("%s: given up after %d attempts", place, attempts)
            self.queue.finish(events, "failed")
            return
        began = time.monotonic()
        try:
            self._responder.respond(events) if kind == "answer" else self._bisections.run(events[0])
            log.info("%s: %s done in %.1f s", place, kind, time.monotonic() - began)
        except Gone as why:
            log.info("%s: skipped, because %s", place, why)
        except Exception as error:
            # One bad issue must not stop the rest.
            log.error(
                "%s: %s It will be tried again.", place, error, exc_info=not isinstance(error, TriageError)
            )
            self.failures += 1
            self.queue.postpone(events, 5 * 2**attempts)
            return
        self.queue.finish(events)
