"""A judge turns runs into an outcome. It is a value: learning a symptom, or narrowing it, makes a new one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from triage.model.lock import Lock
from triage.model.observation import Frame, Observation, Outcome, Raised, Result
from triage.model.symptom import Symptom
from triage.symptoms.outcomes import classify
from triage.symptoms.working import judge_working, not_passed

StoredRuns = Callable[[Lock, str], Sequence[Observation]]
"""Those of a lock with a workaround, the oldest first."""


@dataclass(frozen=True)
class Judge:
    """Looks for one symptom. Any other failure is neither good nor bad."""

    symptom: Symptom | None = None
    candidates: Sequence[Symptom] = ()
    """Every symptom that the reporter's environment shows, the one that is looked for first."""
    sighting: Result | None = None
    """A run that showed the symptom."""
    leads: tuple[Frame, ...] = ()
    """Places to suspect where the symptom has no traceback, the likeliest last."""
    has_stand_in: bool = False
    """Whether the subject replaces the GPU where there is none."""

    @property
    def bad_lock(self) -> Lock | None:
        return self.sighting.lock if self.sighting else None

    def of_run(self, run: Observation) -> Result:
        # A workaround usually avoids the GPU's code. If it does reach a kernel, the script says so.
        return classify(run, self.symptom, stand_in=self.has_stand_in and not run.key.workaround)

    def of_runs(self, runs: Sequence[Observation]) -> Result:
        """Of one lock. One sighting proves the bug, however many runs missed it."""
        results = list(map(self.of_run, runs))
        bugs = [result for result in results if result.outcome is Outcome.BUG]
        decisive = [result for result in results if result.outcome.is_decisive]
        return replace((bugs or decisive or results[::-1])[0], runs=len(decisive), failures=len(bugs))

    def weighed(self, result: Result, stored: StoredRuns) -> Result:
        """In the light of other locks' runs, which only a cost needs."""
        return result


@dataclass(frozen=True)
class WorksJudge(Judge):
    """Asks whether the subject works. Any failure is bad."""

    required: frozenset[str] = frozenset()
    """If any, only these tests count."""
    is_marked_flaky: bool = False

    def of_run(self, run: Observation) -> Result:
        return judge_working(super().of_run(run), self.required)

    def of_runs(self, runs: Sequence[Observation]) -> Result:
        """A failure that does not come again may have nothing to do with the release."""
        result = super().of_runs(runs)
        if result.failures in (0, result.runs) or self.is_marked_flaky:
            return result
        # Most suites have a flaky test. That is no reason to doubt every pass of all the others.
        failures = 0 if self.required else result.failures
        return replace(
            result, outcome=Outcome.UNAVAILABLE, reason=f"flaky: {result.explanation}", failures=failures
        )


@dataclass(frozen=True)
class AllPassJudge(WorksJudge):
    """A required test that is skipped, or no longer collected, counts as failing too."""

    def of_run(self, run: Observation) -> Result:
        result = super().of_run(run)
        if result.outcome is Outcome.PASS and (missing := sorted(not_passed(run, self.required))):
            error = Raised("", "a test that passed is now skipped, or not collected", test=missing[0])
            return replace(result, outcome=Outcome.BUG, error=error)
        return result
