"""What the bot says about an issue, and which commands in it are to be obeyed."""

import re
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from triage.bot.commenter import BISECTED, Commenter
from triage.bot.visibility import may_cite, review
from triage.findings.cures import fitted_options
from triage.findings.matching import match_report
from triage.intake.markup import read_markdown
from triage.intake.report import parse_report
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.finding import Finding
from triage.model.settings import Settings
from triage.privacy.publisher import Publisher
from triage.render.comment import Section, render_comment
from triage.store.catalogue import Catalogue
from triage.store.findings import Findings
from triage.store.queue import Queue, Queued
from triage.trackers.protocol import Comment, Event, Gone, Issue

_COMMAND = re.compile(
    r"^ {0,3}/triage +bisect((?: +--(?:commits|head|symptom[ =](?:error|warning|output|hang|slow|memory)))*) *$",
    re.MULTILINE,
)
_MOST_SECTIONS = 3
_MOST_COMMENTS = 30
# Trackers stamp the issue a moment after the comment.
_SAME_MOMENT = timedelta(seconds=1)
_OLDEST_COMMAND = timedelta(days=2)


def command_in(body: str) -> list[str] | None:
    """The flags of a `/triage bisect` on a line of its own, and not in a quotation or a code block."""
    unquoted = "\n".join(line for line in body[:20_000].splitlines() if not line.lstrip().startswith(">"))
    found = _COMMAND.search("\n".join(line.text for line in read_markdown(unquoted) if not line.block))
    return found[1].replace("=", " ").split() if found else None


def as_queued(delivery: str, event: Event) -> Queued:
    """A command is kept with the issue's text at that moment, which is what may be run."""
    comment, details = event.new_comment, {}
    if comment and command_in(comment.body) is not None:
        details = {
            "text": event.text,
            "comment": asdict(comment) | {"created_at": comment.created_at.isoformat()},
        }
    return Queued(f"delivery {delivery}", "answer", event.repository, event.number, details)


class Responder:
    def __init__(
        self, settings: Settings, commenter: Commenter, queue: Queue, findings: Findings, catalogue: Catalogue
    ) -> None:
        self._settings, self._commenter, self._queue, self._findings = settings, commenter, queue, findings
        self._catalogue = catalogue
        self._on_the_site: set[str] = set()
        self._publisher = Publisher(settings)
        self._stored: tuple[object, list[Finding]] = (None, [])

    def is_public(self, issue: Issue) -> bool:
        return not issue.is_confidential and self._commenter.tracker.is_public(issue.repository)

    def review_visibility(self) -> None:
        review(self._own_findings(), self._findings, self._commenter.tracker, self._settings.bot.repositories)

    def private_findings(self) -> set[str]:
        return {each.scenario for each in self._own_findings() if each.is_private}

    def open_issue(self, repository: str, number: int) -> Issue:
        issue = self._commenter.tracker.issue(repository, number)
        if issue.repository.lower() not in map(str.lower, self._settings.bot.repositories):
            raise Gone(f"it now lives in {issue.repository}")
        for finding in self._own_findings() if issue.is_confidential else ():
            if finding.visibility != "own" and issue.url in finding.issues:
                self._findings.withdraw(finding.scenario)
        if issue.is_pull_request or issue.is_locked:
            raise Gone("it is locked, or a pull request")
        return issue

    def respond(self, events: Sequence[Queued]) -> None:
        """All of the events are about one issue."""
        issue = self.open_issue(events[0].repository, events[0].number)
        comments = self._commenter.tracker.comments(issue)
        try:
            self._take_commands(issue, comments, events)
        finally:
            # A token that may not ask about permissions can still answer known bugs.
            self.speak(issue, comments)

    def _take_commands(self, issue: Issue, comments: Sequence[Comment], events: Sequence[Queued]) -> None:
        for details in (event.details for event in events if "comment" in event.details):
            fields = details["comment"] | {
                "created_at": datetime.fromisoformat(details["comment"]["created_at"])
            }
            self._consider(issue, Comment(**fields), details["text"])
        if any(event.details.get("polled") for event in events):
            for comment in comments:
                if time.time() - comment.created_at.timestamp() < _OLDEST_COMMAND.total_seconds():
                    self._consider(
                        issue, comment, issue.text if self._unchanged_since(issue, comment) else None
                    )
            if self._queue.recall(issue.repository, issue.number).get("text") != digest(issue.text):
                self._queue.remember(
                    issue.repository, issue.number, text=digest(issue.text), seen_at=time.time()
                )

    def _unchanged_since(self, issue: Issue, command: Comment) -> bool:
        """Polling sees only today's text, and its author may have swapped the script after the command."""
        memory = self._queue.recall(issue.repository, issue.number)
        seen_before = (
            memory.get("text") == digest(issue.text)
            and memory["seen_at"] < command.created_at.timestamp() + 1
        )
        return issue.never_edited or seen_before or issue.updated_at <= command.created_at + _SAME_MOMENT

    def _consider(self, issue: Issue, comment: Comment, text: str | None) -> None:
        name, flags = f"command {issue.repository.lower()} {comment.id}", command_in(comment.body)
        if flags is None or self._commenter.is_own(comment) or self._queue.knows(name):
            return
        if not self._commenter.tracker.may_write(issue.repository, comment):
            return
        request = Queued(name, "bisect", issue.repository, issue.number, {"text": text, "flags": flags})
        most = self._settings.bot.requests_per_day
        if self._queue.add(request, most_a_day=most) == "refused":
            status = (
                f"Nothing was run: the limit of {most} bisections a day has been reached. Ask again tomorrow."
            )
            self._queue.remember(issue.repository, issue.number, status=status)

    def speak(
        self, issue: Issue, comments: Sequence[Comment] | None = None, *, is_progress: bool = False
    ) -> None:
        """Brings the comment up to date. A dry run prints none that `is_progress`."""
        comments = self._commenter.tracker.comments(issue) if comments is None else comments
        sections: list[Section] = []

        def compose() -> str | None:
            memory = self._queue.recall(issue.repository, issue.number)
            own = self._findings.latest(memory["scenario"]) if memory.get("scenario") else None
            own = own and self._publisher.answer(own)
            spoken = any(map(self._commenter.is_own, comments))
            # A workflow may have lost its memory of the bisection that the comment shows.
            if not memory.keys() & {"scenario", "status"} and any(
                map(self._commenter.holds_a_bisection, comments)
            ):
                return None
            sections[:] = (
                [Section(own, "own", own.options)]
                if own
                else self._known_bugs(issue, comments)
                if issue.is_open or spoken
                else []
            )
            if sections or memory.get("status"):
                cited = [each.finding.scenario for each in sections]
                self._queue.remember(issue.repository, issue.number, cited=cited)
                text = render_comment(sections, memory.get("status"), self._settings.site_url)
                return f"{BISECTED}\n{text}" if own else text
            return (
                "This issue no longer matches a known bug.\n"
                if spoken and memory.get("cited") and not memory.get("scenario")
                else None
            )

        self._commenter.say(issue, compose, is_progress=is_progress)
        if sections and sections[0].standing != "good" and not is_progress:
            self._commenter.label(issue, sections[0].finding.verdict)

    def _known_bugs(self, issue: Issue, comments: Sequence[Comment]) -> list[Section]:
        """Each person's words are read apart from the others', since each has an environment of their own."""
        texts = {issue.author: issue.text}
        for comment in [each for each in comments if not self._commenter.is_own(each)][:_MOST_COMMENTS]:
            unquoted = "\n".join(line for line in comment.body.splitlines() if not line.startswith(">"))
            texts[comment.author] = f"{texts.get(comment.author, '')}\n\n{unquoted}"
        sections: dict[str, Section] = {}
        self.review_visibility()
        known = self._catalogue.under(each for each in self._own_findings() if may_cite(each, issue))
        for author, text in texts.items():
            try:
                matches = match_report(report := parse_report(text), known)
            except BadInput:
                continue
            for match in matches:
                if author == issue.author or match.standing in ("affected", "inferred"):
                    finding = self._publisher.finding(match.finding)
                    options = fitted_options([finding], report.environment, known)
                    # Two issues that were bisected to the same answer are one bug.
                    has_page = finding.scenario in self._on_the_site
                    section = Section(finding, match.standing, options, has_page, match.is_other_caller)
                    sections.setdefault(finding.headline, section)
        return list(sections.values())[:_MOST_SECTIONS]

    def _own_findings(self) -> list[Finding]:
        if self._stored[0] != (stamp := self._findings.stamp()):
            own = list(self._findings.current())
            self._stored = stamp, own
            self._on_the_site = {
                each.scenario for each in self._catalogue.published(own, self._settings.scenarios)
            }
        return self._stored[1]
