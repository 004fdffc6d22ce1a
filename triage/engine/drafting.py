"""The search for a script that shows a report's symptom: make one, run it, read the failure, mend it, and again."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from triage.drafting import mending
from triage.drafting.candidate import Candidate
from triage.drafting.completing import complete, own_scenario
from triage.drafting.devices import with_stand_in
from triage.drafting.packages import Packages
from triage.drafting.reported import is_same_place, reported_symptom
from triage.drafting.scripts import Script, scripts_of
from triage.engine.reproduce import reproduce
from triage.engine.workbench import Workbench
from triage.intake.code import imported_modules
from triage.model.cause import Cause, Unavailable
from triage.model.header import SymptomTable
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.report import Report
from triage.model.subject import Subject
from triage.releases.hub import model_config
from triage.subjects.scenario import scenario_subject

_MOST_RUNS = 16
_MOST_RUNS_OF_A_SCRIPT = 8
_MOST_RESOLUTIONS = 8
NO_SCRIPT = "The report has no script, and no traceback that implies one."
NO_SYMPTOM = (
    "The report shows no error. If it is about a warning, a hang or a cost, say which with --symptom."
)


@dataclass(frozen=True)
class Brief:
    """A report, and what its asker says about it."""

    report: Report
    path: Path
    """Names the scenario. Nothing is written there."""
    typed: tuple[str, ...] = ()
    written_at: datetime | None = None
    address: str | None = None
    sought: SymptomTable | None = None
    """In place of the report's own symptom."""
    sandbox: bool = True
    timeout: float | None = None
    flaky: bool = False
    allowed: Collection[str] | None = None
    """The only packages that may be asked for."""
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def symptom(self) -> SymptomTable | None:
        return self.sought or reported_symptom(self.report)

    @property
    def options(self) -> dict[str, object]:
        return {
            "title": self.report.title,
            "issues": [self.address] if self.address else None,
            "sandbox": self.sandbox,
            "symptom": self.symptom and self.symptom.model_dump(exclude_unset=True),
            "timeout": self.timeout,
            "flaky": self.flaky,
        }


@dataclass(frozen=True)
class Attempt:
    candidate: Candidate
    lock: Lock | None = None
    result: Result | None = None
    is_reproduced: bool = False

    @property
    def shown(self) -> Result | None:
        """The same words from another place are not the bug."""
        is_alike = self.result and self.result.outcome is Outcome.BUG and not self.is_reproduced
        return replace(self.result, outcome=Outcome.OTHER) if self.result and is_alike else self.result


@dataclass(frozen=True)
class Drafted:
    brief: Brief
    best: Attempt
    """The one that shows the symptom, or else the one that came nearest."""
    obstacles: tuple[str, ...]
    probes: int = 0
    repeats: int = 0


def subject_of(candidate: Candidate, brief: Brief, bench: Workbench, lock: Lock | None = None) -> Subject:
    """With a lock, it is like a user's script in their own environment, where any installed package may be the cause."""
    subject = scenario_subject(candidate.scenario(brief.path, brief.options), bench.snapshots)
    needs = replace(subject.needs, origin="the report's environment")
    if lock:
        needs = replace(needs, installed=lock, uv=needs.uv.model_copy(update={"override_dependencies": ()}))
    return replace(subject, needs=needs, typed=brief.typed or subject.typed, variables=brief.variables)


class Drafter:
    def __init__(self, bench: Workbench, brief: Brief) -> None:
        self._bench, self._brief, self._report = bench, brief, brief.report
        index = bench.index_for(sandboxed=brief.sandbox)
        self._packages = Packages(brief.report, index, bench.evidence, brief.written_at, brief.allowed)
        self._configs = cache(partial(model_config, cache=bench.settings.cache / "hub"))
        self._tried: set[str] = set()
        self._attempts: list[Attempt] = []
        self._probes = self._repeats = 0

    def draft(self, *, run: bool = True) -> Drafted:
        scripts = scripts_of(self._report, self._packages.vouched)
        checks_itself = own_scenario(self._report.code) or re.search(r"\b(assert|raise)\b", self._report.code)
        obstacle = (
            None
            if self._brief.symptom or checks_itself
            else NO_SYMPTOM
            if scripts or not self._report.errors
            else None
        )
        if not scripts or obstacle or not run:
            first = self._completed(scripts[0]) if scripts else Candidate("")
            return Drafted(
                self._brief,
                Attempt(first),
                tuple(filter(None, [obstacle or (None if scripts else NO_SCRIPT)])),
            )
        found = next(filter(None, map(self._mended, scripts)), None) or self._at_other_times()
        best = (
            self._trimmed(found)
            if found
            else max(self._attempts, key=_nearness, default=Attempt(scripts[0].candidate))
        )
        return Drafted(
            self._brief, best, () if found else tuple(self._obstacles(best)), self._probes, self._repeats
        )

    def resolved(self, candidate: Candidate) -> Attempt:
        """With its requirements mended until they resolve, if they can be."""
        needed = {
            package
            for module in imported_modules(candidate.code)
            if (package := self._packages.of_module(module))
        }
        waiting, first = [candidate], None
        for _ in range(_MOST_RESOLUTIONS):
            if not waiting:
                break
            candidate = waiting.pop(0)
            try:
                lock = self._bench.prepare(subject_of(candidate, self._brief, self._bench))[2].reporter.lock
            except Unavailable as failure:
                first = first or Attempt(candidate, None, Result.unavailable(failure))
                reason = failure.detail.partition("No solution found")[2] or failure.reason
                waiting[:0] = mending.resolvable(
                    candidate, reason, needed, may_build=self._brief.allowed is None
                )
                continue
            if (exact := mending.with_stated_versions(candidate, lock, self._packages)) == candidate:
                return Attempt(candidate, lock)
            first, waiting = Attempt(candidate, lock), [exact]
        assert first
        return first

    def _completed(self, script: Script) -> Candidate:
        return complete(script, self._report, self._packages, self._configs, self._brief.written_at)

    def _mended(self, script: Script) -> Attempt | None:
        """Mends to the script's own text are made before anything is supplied, and the others after it."""
        candidate, limit = self._completed(script), len(self._attempts) + _MOST_RUNS_OF_A_SCRIPT
        if self._packages.refused & set(map(self._packages.of_module, imported_modules(candidate.code))) or (
            self._packages.refused and own_scenario(script.candidate.code)
        ):
            return None
        if not candidate.requirements:
            self._attempts.append(Attempt(candidate))
            return None
        while len(self._attempts) < limit and (attempt := self._attempt(candidate)):
            if attempt.is_reproduced:
                return attempt
            if not (attempt.result and attempt.lock) or attempt.result.outcome.is_good:
                break
            mends = self._mends(script, attempt, attempt.result)
            if not (mend := next((each for each in mends if self._key(each[1]) not in self._tried), None)):
                break
            script, candidate = mend
        return None

    def _mends(self, script: Script, attempt: Attempt, result: Result) -> Iterator[tuple[Script, Candidate]]:
        candidate = attempt.candidate

        def again(earlier: Candidate) -> tuple[Script, Candidate]:
            made = self._completed(changed := script._replace(candidate=earlier))
            made = replace(
                made,
                requirements={**made.requirements, **candidate.requirements},
                remarks={**made.remarks, **candidate.remarks},
            )
            made = replace(
                made, python=candidate.python, forced=candidate.forced, builds=candidate.builds or made.builds
            )
            return changed, with_stand_in(made) if "_support/stand_in.py" in candidate.files else made

        yield script, mending.with_missing_package(candidate, result, self._packages)
        if mending.wants_a_stand_in(candidate, result):
            yield script, with_stand_in(candidate)
        if statement := mending.failing_statement(self._code_of(candidate), result):
            words = set(
                re.findall(
                    r"\w+",
                    "\n".join(
                        self._code_of(candidate).split("\n")[statement.lineno - 1 : statement.end_lineno]
                    ),
                )
            )
            for name in sorted(
                candidate.guesses, key=lambda each: (each not in words, candidate.guesses[each])
            ):
                if name in words:
                    yield again(
                        replace(
                            script.candidate, guesses={**candidate.guesses, name: candidate.guesses[name] + 1}
                        )
                    )
            if shorter := mending.without_statement(script.candidate, statement):
                yield again(shorter)

    def _at_other_times(self) -> Attempt | None:
        """A script that passes says most, but an older package may also be why another error came first."""
        ran = [each for each in self._attempts if each.lock and each.result and each.result.observation]
        if not ran:
            return None
        nearest = max(ran, key=_nearness)
        assert nearest.lock
        attempts = map(self._attempt, mending.at_other_times(nearest.candidate, nearest.lock, self._packages))
        return next((each for each in attempts if each and each.is_reproduced), None)

    def _trimmed(self, found: Attempt) -> Attempt:
        assert found.result
        last = mending.failing_statement(code := self._code_of(found.candidate), found.result)
        # The check that follows a stand-in belongs to it.
        if (
            not last
            or own_scenario(self._report.code)
            or "has_injected_layers" in "".join(code.split("\n")[last.end_lineno :][:1])
        ):
            return found
        shorter = self._attempt(mending.up_to(found.candidate, code, last), is_free=True)
        return shorter if shorter and shorter.is_reproduced else found

    def _code_of(self, candidate: Candidate) -> str:
        return candidate.scenario(self._brief.path, {}).code

    def _key(self, candidate: Candidate) -> str:
        return candidate.scenario(self._brief.path, {}).source

    def _attempt(self, candidate: Candidate, *, is_free: bool = False) -> Attempt | None:
        """None where it has been tried, or the runs are used up."""
        if self._key(candidate) in self._tried or (len(self._attempts) >= _MOST_RUNS and not is_free):
            return None
        self._tried.add(self._key(candidate))
        attempt = self.resolved(candidate)
        self._tried.add(self._key(attempt.candidate))
        if lock := attempt.lock:
            subject = subject_of(attempt.candidate, self._brief, self._bench, lock)
            prober = self._bench.prepare(subject)[0]
            label = f"draft {len(self._attempts) + 1}"
            is_plain = subject.symptom and not subject.options.flaky
            result = (
                prober.result(lock, label, trace=True) if is_plain else reproduce(prober, lambda: lock, label)
            )
            self._probes, self._repeats = self._probes + prober.probes, self._repeats + prober.repeats
            attempt = replace(attempt, result=result, is_reproduced=self._is_the_reported(subject, result))
        self._attempts.append(attempt)
        return attempt

    def _is_the_reported(self, subject: Subject, result: Result) -> bool:
        if result.outcome is not Outcome.BUG or not (seen := result.observation):
            return False
        if subject.kind != "error":
            return not seen.errors or subject.kind in ("warning", "hang")
        if subject.symptom:
            return bool(self._brief.sought) or is_same_place(self._report, seen)
        # With no error in the report, only the script's own check can be what the reporter saw.
        return bool(
            own_scenario(self._report.code)
            or (
                result.error
                and result.error.frames
                and re.match("assert|raise", result.error.frames[-1].source)
                and result.error.frames[-1].is_own
            )
        )

    def _obstacles(self, best: Attempt) -> Iterator[str]:
        """The first is the one thing to ask the reporter for."""
        result, candidate = best.result, best.candidate
        words = " ".join((result.explanation or "").split())[:300] if result else ""
        unstated = [name for name in candidate.requirements if not self._packages.stated_version(name)]
        if self._packages.refused and not result:
            yield f"The script needs {', '.join(sorted(self._packages.refused))}, which may not be installed here."
        elif not result:
            yield "The report's code uses no package that it shows to be installed. The output of `pip freeze` would help."
        elif not best.lock or result.cause in (Cause.BUILD, Cause.NO_PYTHON):
            yield f"The reported environment cannot be installed: it {words}. The output of `pip freeze` would help."
        elif result.cause is Cause.NO_GPU:
            yield f"The script {words}. One that shows the error on a CPU would help."
        elif result.cause is Cause.NO_NETWORK:
            yield f"The script {words}, and is run with no network. One that needs none would help."
        elif result.outcome.is_good and unstated:
            yield f"The script ran to the end without the error. The versions of {', '.join(unstated[:4])}, or the output of `pip freeze`, would help."
        elif result.outcome.is_good:
            yield "With the reported versions the script ran to the end. A complete script that shows the error would help."
        else:
            yield f"The script gave another error than the report: {words.rstrip('.')}. A complete script that shows the reported one would help."


def _nearness(attempt: Attempt) -> tuple[bool, bool, bool]:
    result = attempt.result
    return bool(result and result.outcome.is_good), bool(result and result.observation), bool(result)
