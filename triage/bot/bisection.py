"""Answering an issue by running it, at a maintainer's request."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from triage.bot.responder import Responder
from triage.drafting.brief import Brief
from triage.intake.report import parse_report
from triage.model.errors import BadInput, MachineFault
from triage.model.header import SymptomTable
from triage.model.observation import Result
from triage.model.progress import Progress
from triage.model.settings import Settings
from triage.oracle.prober import TooManyProbes
from triage.oracle.workbench import Choices, Workbench
from triage.probe.sandbox import check_sandbox
from triage.questions.question import Question
from triage.render.site.addresses import slug
from triage.render.wording import count
from triage.reports.answer import answer_report
from triage.reports.drafter import Drafter
from triage.store.queue import Queue, Queued
from triage.trackers.protocol import Gone, Issue

_BETWEEN_UPDATES = 15


class _ProgressInComment(Progress):
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._probes = 0
        self._told = time.monotonic()
        self._counting = threading.Lock()

    def probed(self, label: str, result: Result) -> None:
        with self._counting:
            self._probes += 1
            is_due = time.monotonic() > self._told + _BETWEEN_UPDATES
            self._told = time.monotonic() if is_due else self._told
        if is_due:
            # A tracker that is down for a moment must not end the bisection.
            with suppress(MachineFault, Gone):
                last = label.partition(": ")[2]
                self._tell(
                    f"Bisecting: {count(self._probes, 'probe')} so far. The last was {last}: {result.outcome}."
                )


class Bisections:
    def __init__(self, settings: Settings, choices: Choices, queue: Queue, responder: Responder) -> None:
        self._settings, self._queue, self._responder = settings, queue, responder
        self._choices = replace(choices, sandbox=True, most_probes=settings.bot.probes_per_request)

    def run(self, request: Queued) -> None:
        issue = self._responder.open_issue(request.repository, request.number)

        def tell(status: str | None, scenario: str | None = None, *, is_progress: bool = True) -> None:
            self._queue.remember(issue.repository, issue.number, status=status, scenario=scenario)
            self._responder.speak(issue, is_progress=is_progress)

        try:
            status, scenario = self._bisect(issue, request, tell)
        except BadInput as error:
            status, scenario = f"Nothing could be run: {error}", None
        except TooManyProbes as error:
            status, scenario = f"{error} Those runs are kept, so asking again goes on from here.", None
        except MachineFault:
            tell(
                "The bisection was interrupted by a fault of the bot's machine or network.", is_progress=False
            )
            raise
        tell(status, scenario, is_progress=False)

    def _bisect(
        self, issue: Issue, request: Queued, tell: Callable[[str], None]
    ) -> tuple[str | None, str | None]:
        """What to say, and the scenario whose finding to show."""
        bot, text = self._settings.bot, request.details["text"]
        if text is None:
            return (
                "Nothing was run, because the issue may have been edited since the command. Read it, and ask again.",
                None,
            )
        report = parse_report(text)
        try:
            if not self._choices.scheduler:
                check_sandbox()
        except MachineFault:
            return "Nothing was run: the bot's machine has no working sandbox.", None
        flags = request.details["flags"]
        kind = flags[flags.index("--symptom") + 1] if "--symptom" in flags else "error"
        name = slug(f"{issue.repository.lower().replace('/', '-')}-{issue.number}")
        brief = Brief(
            report,
            Path(f"{name}.py"),
            written_at=issue.created_at,
            address=issue.url,
            sought=None if kind == "error" else SymptomTable(kind=kind),
            timeout=bot.timeout,
            allowed={*bot.packages, *bot.sdists},
            private=not self._responder.is_public(issue),
        )
        with Workbench(self._settings, self._choices, _ProgressInComment(tell)) as bench:
            drafted = Drafter(bench, brief).draft()
            if not drafted.best.is_reproduced:
                lead = "The bug was not reproduced." if drafted.best.result else "Nothing was run."
                return f"{lead} {drafted.obstacles[0]}".replace("`", ""), None
            tell("Bisecting a script made from this issue.")
            question = Question(
                latest=False,
                private=issue.is_confidential,
                commits="--commits" in flags,
                head="--head" in flags,
                repositories=bot.git_repositories,
            )
            return None, answer_report(bench, drafted, question).id
