"""Running an issue's own script, at a maintainer's request."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from triage.bot.responder import Responder
from triage.engine.bisect import bisect
from triage.engine.prober import TooManyProbes
from triage.engine.question import Question
from triage.engine.reproduce import reproduce
from triage.engine.workbench import Choices, Workbench
from triage.intake.draft import draft_scenario
from triage.intake.report import parse_report
from triage.model.errors import BadInput, MachineFault
from triage.model.header import SymptomTable
from triage.model.observation import Outcome, Result
from triage.model.progress import Progress
from triage.model.scenario import scenario_from_text
from triage.model.settings import Settings
from triage.probe.sandbox import check_sandbox
from triage.render.site.addresses import slug
from triage.render.wording import count, shorten
from triage.store.queue import Queue, Queued
from triage.subjects.scenario import scenario_subject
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
        if not report.code:
            return "Nothing was run: the issue has no Python script in a code block.", None
        try:
            if not self._choices.scheduler:
                check_sandbox()
        except MachineFault:
            return "Nothing was run: the bot's machine has no working sandbox.", None
        with Workbench(self._settings, self._choices, _ProgressInComment(tell)) as bench:
            draft = draft_scenario(
                report,
                bench.index_for().releases,
                written_at=issue.created_at,
                address=issue.url,
                allowed={*bot.packages, *bot.sdists},
                timeout=bot.timeout,
            )
            if draft.refused:
                return (
                    f"Nothing was run: the script needs {', '.join(draft.refused)}, which the bot may not install.",
                    None,
                )
            name = slug(f"{issue.repository.lower().replace('/', '-')}-{issue.number}")
            subject = scenario_subject(scenario_from_text(Path(f"{name}.py"), draft.source), bench.snapshots)
            flags = request.details["flags"]
            if "--symptom" in flags:
                sought = SymptomTable(kind=flags[flags.index("--symptom") + 1])
                subject = replace(subject, options=subject.options.model_copy(update={"symptom": sought}))
                subject = replace(subject, symptom=None) if subject.watch else subject
            prober, _, baselines = bench.prepare(subject)
            tell("Bisecting the script in this issue.")
            reported = reproduce(prober, lambda: baselines.reporter.lock)
            if reported.outcome is not Outcome.BUG:
                happened = (
                    "ran to the end"
                    if reported.outcome.is_good
                    else f"gave: {shorten(reported.explanation or '', 400)}"
                )
                return " ".join(
                    [
                        f"The bug was not reproduced. With the reported versions the script {happened.rstrip('.')}.",
                        *draft.obstacles,
                    ]
                ), None
            question = Question(
                advise=True,
                private=issue.is_confidential,
                commits="--commits" in flags,
                head="--head" in flags,
                repositories=bot.git_repositories,
            )
            finding = bisect(bench, subject, question)
        return " ".join(draft.obstacles) or None, finding.id
