"""The question "does it work?", which bounds and grids ask of each environment."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from triage.engine.prober import Prober
from triage.engine.reproduce import fit_time_limit, reproduce
from triage.engine.workbench import Workbench
from triage.model.errors import BadInput
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.progress import Progress
from triage.model.subject import Command, Subject
from triage.symptoms.failing_tests import failures
from triage.symptoms.working import judge_working

_RUNS_OF_A_FLAKY_PASS = 5


class _Judged(Progress):
    """Shows each run as the answer will count it."""

    def __init__(self, progress: Progress, judge: Callable[[Result], Result]) -> None:
        self._progress, self._judge = progress, judge

    def note(self, message: str) -> None:
        self._progress.note(message)

    @contextmanager
    def working(self, label: str) -> Iterator[None]:
        with self._progress.working(label):
            yield

    def probed(self, label: str, result: Result) -> None:
        self._progress.probed(label, self._judge(result))


class Trials:
    def __init__(self, bench: Workbench, subject: Subject, command: str) -> None:
        if subject.kind in ("slow", "memory", "install"):
            raise BadInput(
                f"triage {command} asks whether it works, which the symptom {subject.kind} does not say. "
                f"For that: {subject.command_line('bisect')}"
            )
        self.prober: Prober
        self.prober, self.locks, self.baselines = bench.prepare(_to_the_end(subject))
        self.required: frozenset[str] = frozenset()
        """The tests that pass in the subject's own environment."""
        self.left_out: list[str] = []
        self.prober.progress = _Judged(bench.progress, lambda result: judge_working(result, self.required))

    def start(self, cell: Callable[[], Lock], *, only_green: bool = False) -> Result:
        """Runs the subject's own environment. With `only_green`, the tests that fail there do not count."""
        prober = self.prober
        label = "your environment" if prober.subject.is_command else "its own environment"
        own = (
            reproduce(prober, cell, label, narrow=False)
            if prober.subject.watch
            else prober.result(cell, label)
        )
        if seen := own.observation:
            fit_time_limit(prober, seen)
        if seen and only_green:
            self.required = frozenset(seen.passed)
            self.left_out = sorted({test for test, _ in failures(seen)}) if seen.passed else []
        return judge_working(own, self.required)

    def result(self, cell: Lock | Callable[[], Lock], label: str) -> Result:
        result = self.prober.result(cell, label)
        if not (result.lock and result.observation):
            return judge_working(result)
        runs = self.runs(result.lock) or [judge_working(result, self.required)]
        while (
            self.prober.is_flaky
            and len(runs) < _RUNS_OF_A_FLAKY_PASS
            and all(e.outcome.is_good for e in runs)
        ):
            runs.append(
                judge_working(self.prober.result(result.lock, label, purpose="confirm"), self.required)
            )
        return next((each for each in runs if each.outcome is Outcome.BUG), runs[-1])

    def runs(self, lock: Lock) -> list[Result]:
        return [judge_working(self.prober.classify(each), self.required) for each in self.prober.stored(lock)]


def _to_the_end(subject: Subject) -> Subject:
    """A test that fails in the user's own environment must not keep the runner from the others."""
    command = subject.program
    if not isinstance(command, Command) or command.script:
        return subject
    return replace(subject, variables={**subject.variables, "TRIAGE_ALL_TESTS": "1"})
