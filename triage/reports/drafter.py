"""The search for a script that shows a report's symptom: make one, run it, read the failure, mend it, and again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from triage.drafting import mending
from triage.drafting.brief import Attempt, Brief, Drafted
from triage.drafting.candidate import Candidate
from triage.drafting.completing import complete, own_scenario
from triage.drafting.devices import with_stand_in
from triage.drafting.obstacles import nothing_to_run, obstacle_after
from triage.drafting.packages import Packages
from triage.drafting.reported import is_same_place
from triage.drafting.scripts import Script, scripts_of
from triage.drafting.trees import names_in
from triage.intake.code import imported_modules
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Lock
from triage.model.observation import Observation, Outcome, Result
from triage.model.subject import Subject
from triage.model.uv_output import UvOutput
from triage.oracle.reproduction import reproduce
from triage.oracle.workbench import Workbench
from triage.releases.hub import model_config
from triage.subjects.scenario import scenario_subject

_MOST_RUNS = 16
_MOST_RUNS_OF_A_SCRIPT = 8
_MOST_RESOLUTIONS = 8


def subject_of(candidate: Candidate, brief: Brief, bench: Workbench, lock: Lock | None = None) -> Subject:
    """With a lock, any installed package may be the cause, as in a user's own environment."""
    subject = scenario_subject(candidate.scenario(brief.path, brief.options), bench.snapshots)
    needs = replace(subject.needs, origin="the report's environment")
    if lock:
        needs = replace(needs, installed=lock, uv=needs.uv.model_copy(update={"override_dependencies": ()}))
    return replace(subject, needs=needs, typed=brief.typed or subject.typed, variables=brief.variables)


class Drafter:
    def __init__(self, bench: Workbench, brief: Brief, suspects: Sequence[str] = ()) -> None:
        """`suspects` are packages that the report points at, apart from its error."""
        self._bench, self._brief, self._report = bench, brief, brief.report
        index = bench.index_for(sandboxed=brief.sandbox)
        self._packages = Packages(brief.report, index, bench.evidence, brief.written_at, brief.allowed)
        self._suspects = suspects
        self._configs = cache(partial(model_config, cache=bench.settings.cache / "hub"))
        self._tried: set[str] = set()
        self._attempts: list[Attempt] = []
        self._probes = self._repeats = 0

    def draft(self, *, run: bool = True) -> Drafted:
        brief, scripts = self._brief, scripts_of(self._report, self._packages.vouched, self._packages.missing)
        if (obstacle := nothing_to_run(brief, has_script=bool(scripts))) or not run:
            first = self._completed(scripts[0]) if scripts else Candidate("")
            return Drafted(brief, Attempt(first), (obstacle,) if obstacle else ())
        found = None
        for script in scripts:
            if found := self._mended(script):
                break
            if self._was_only_logged():
                return self._for_the_next_error()
        if found := found or self._at_other_times():
            return Drafted(brief, self._trimmed(found), (), self._probes, self._repeats)
        best = max(self._attempts, key=lambda each: each.nearness)
        return Drafted(
            brief, best, (obstacle_after(best, brief, self._packages),), self._probes, self._repeats
        )

    def supplemented(self, drafted: Drafted, runs: Iterable[Observation]) -> Drafted | None:
        """With a package that only the code after the failure needs, which `runs` without the bug came to."""
        candidate = drafted.best.candidate
        mended = (mending.with_missing_package(candidate, seen, self._packages) for seen in runs)
        fuller = next(
            (each for each in mended if each.requirements.keys() != candidate.requirements.keys()), None
        )
        attempt = self._attempt(fuller) if fuller else None
        if not (attempt and attempt.is_reproduced):
            return None
        return replace(drafted, best=attempt, probes=drafted.probes + self._probes)

    def bare_name(self, drafted: Drafted) -> Drafted | None:
        """The script that only asks for the missing name, where that is not what was drafted."""
        scripts = scripts_of(self._report, self._packages.vouched, self._packages.missing)
        script = next((each for each in scripts if each.is_a_bare_name and self._packages.missing), None)
        if not script or script.candidate.code.strip() == drafted.best.candidate.code.strip():
            return None
        found = self._mended(script)
        return replace(drafted, best=found, probes=drafted.probes + self._probes) if found else None

    def _was_only_logged(self) -> bool:
        """Whether the script printed the report's first error and went on, so that a later one is the failure."""
        result = self._attempts[-1].result if self._attempts else None
        is_logged = result and result.cause is Cause.CUT_SHORT and result.error
        return bool(is_logged and self._report.errors[1:] and not self._brief.sought)

    def _for_the_next_error(self) -> Drafted:
        logged, *later = self._report.errors
        brief = replace(self._brief, report=replace(self._report, errors=tuple(later)))
        drafted = Drafter(self._bench, brief, self._traced()).draft()
        said = f"The report's {logged[0].exception} is only logged, so the {later[0][0].exception} after it was sought."
        candidate = drafted.best.candidate
        return replace(
            drafted,
            best=replace(drafted.best, candidate=candidate.changed(candidate.code, said)),
            probes=drafted.probes + self._probes,
            repeats=drafted.repeats + self._repeats,
        )

    def _traced(self) -> list[str]:
        return [*self._packages.traced(), *self._suspects]

    def _resolved(self, candidate: Candidate) -> Attempt:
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
                lock = self._lock_of(candidate)
            except Unavailable as failure:
                first = first or Attempt(candidate, None, Result.unavailable(failure))
                waiting[:0] = mending.resolvable(
                    candidate, UvOutput.of(failure), needed, may_build=self._brief.allowed is None
                )
                continue
            if (exact := mending.with_stated_versions(candidate, lock, self._packages)) == candidate:
                return Attempt(mending.with_python_named(candidate, lock, self._report), lock)
            first, waiting = Attempt(candidate, lock), [exact]
        assert first
        return first

    def _lock_of(self, candidate: Candidate) -> Lock:
        return (
            self._bench.oracle(subject_of(candidate, self._brief, self._bench)).baselines.as_declared().lock
        )

    def _not_held_back(self, attempt: Attempt) -> Attempt:
        """The old releases stay where something other than a missing wheel calls for them."""
        if attempt.lock and self._brief.allowed is None:
            newer = mending.not_held_back(attempt.candidate, attempt.lock, self._packages)
            if newer != attempt.candidate:
                with suppress(Unavailable):
                    return Attempt(newer, self._lock_of(newer))
        return attempt

    def _completed(self, script: Script) -> Candidate:
        return complete(script, self._report, self._packages, self._configs, self._brief.written_at)

    def _mended(self, script: Script) -> Attempt | None:
        """Mends to the script's own text are made before anything is supplied, and the others after it."""
        self._packages.refused.clear()
        candidate, limit = self._completed(script), len(self._attempts) + _MOST_RUNS_OF_A_SCRIPT
        if self._packages.refused or not (candidate.requirements and candidate.code.strip()):
            self._attempts.append(Attempt(candidate, refused=tuple(sorted(self._packages.refused))))
            return None
        while len(self._attempts) < limit and (
            attempt := self._attempt(candidate, is_free=script.is_a_bare_name)
        ):
            if attempt.is_reproduced:
                return attempt
            if (
                not (attempt.result and attempt.lock)
                or attempt.result.outcome.is_good
                or own_scenario(script.candidate.code)
            ):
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

        yield script, mending.with_missing_package(candidate, result.observation, self._packages)
        if mending.wants_a_stand_in(candidate, result):
            yield script, with_stand_in(candidate)
        if statement := mending.failing_statement(self._code_of(candidate), result):
            for name in sorted(
                candidate.guesses.keys() & names_in(statement),
                key=lambda each: (candidate.guesses[each], each),
            ):
                guesses = {**candidate.guesses, name: candidate.guesses[name] + 1}
                yield again(replace(script.candidate, guesses=guesses))
            if shorter := mending.without_statement(script.candidate, statement, self._report):
                yield again(shorter)

    def _at_other_times(self) -> Attempt | None:
        """A script that passes says most, but an older package may also be why another error came first."""
        ran = [each for each in self._attempts if each.lock and each.result and each.result.observation]
        # With no error to look for, whatever an old release does wrong would be taken for the bug.
        if not (ran and self._brief.symptom and self._brief.symptom.declared):
            return None
        nearest = max(ran, key=lambda each: each.nearness)
        assert nearest.lock
        attempts = map(
            self._attempt,
            mending.at_other_times(nearest.candidate, nearest.lock, self._packages, self._traced()),
        )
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
        attempt = self._not_held_back(self._resolved(candidate))
        self._tried.add(self._key(attempt.candidate))
        if lock := attempt.lock:
            subject = subject_of(attempt.candidate, self._brief, self._bench, lock)
            oracle = self._bench.oracle(subject)
            label = f"draft {len(self._attempts) + 1}"
            is_plain = subject.symptom and not subject.options.flaky
            result = oracle.once(lock, label, trace=True) if is_plain else reproduce(oracle, lock, label)[1]
            self._probes, self._repeats = (
                self._probes + oracle.prober.probes,
                self._repeats + oracle.prober.repeats,
            )
            attempt = replace(
                attempt, result=result, is_reproduced=self._is_the_reported(subject, attempt, result)
            )
        self._attempts.append(attempt)
        return attempt

    def _is_the_reported(self, subject: Subject, attempt: Attempt, result: Result) -> bool:
        if result.outcome is not Outcome.BUG or not (seen := result.observation):
            return False
        if subject.kind != "error":
            return not seen.errors or subject.kind in ("warning", "hang")
        if subject.symptom:
            return bool(self._brief.sought) or is_same_place(
                self._report, seen, has_guesses=bool(attempt.candidate.guesses)
            )
        # With no error in the report, a script that was changed at all must fail by its own check.
        last = result.error.frames[-1] if result.error and result.error.frames else None
        return not attempt.candidate.changes or bool(
            last and last.is_own and re.match("assert|raise", last.source)
        )
