"""Running the environment that should show the bug, and learning a judge from it."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.model.errors import BadInput
from triage.model.lock import Lock
from triage.model.observation import Observation, Outcome, Result
from triage.model.scenario import Scenario
from triage.model.subject import Command, Subject
from triage.model.symptom import FailingTests, Symptom
from triage.oracle.oracle import Askable, Oracle
from triage.oracle.prober import Purpose
from triage.oracle.repeats import runs_to_learn, runs_to_reproduce
from triage.symptoms.failing_tests import function_of, ran_in
from triage.symptoms.noticing import noticed
from triage.symptoms.outcomes import learn
from triage.symptoms.protocol import CannotLearn, Reported

# A command that fails early may need far longer where it works, but an old release may also hang.
_LEAST_TIME_LIMIT = 600
_TIME_FACTOR = 5
_NOT_LEARNED = "No symptom could be learned, because"


def reproduce(
    oracle: Oracle, cell: Askable, label: str = "as reported", *, narrow: bool = True
) -> tuple[Oracle, Result]:
    """The oracle for what it shows. With `narrow`, a test runner goes on with only the tests that failed."""
    oracle, result = _attempt(oracle, cell, label, "search")
    for _ in range(runs_to_reproduce(result, oracle.subject) - result.runs):
        if result.outcome.is_good:
            oracle, result = _attempt(
                oracle, cell, label, "again" if oracle.subject.options.flaky else "confirm"
            )
    if oracle.judge.sighting:
        return oracle, oracle.believed(result, label)
    if result.outcome is not Outcome.BUG:
        _add_hints(oracle, result)
        return oracle, result
    _forget_why_not_learned(oracle)
    oracle, result = _narrowed(oracle, result) if narrow else (oracle, result)
    return oracle.judging(sighting=result), result


def next_failure(oracle: Oracle, lock: Lock) -> Oracle | None:
    """The oracle for the way in which this lock fails, which is not the one that was looked for so far."""
    learned = learned_from(replace(oracle, subject=replace(oracle.subject, symptom=None)), lock)
    if not (learned and (shown := learned.known(lock))):
        return None
    narrowed, sighting = _narrowed(learned, shown)
    return narrowed.judging(sighting=sighting)


def learned_from(oracle: Oracle, lock: Lock) -> Oracle | None:
    """With the symptom that the stored runs of this lock show."""
    subject = oracle.subject
    stored = [each for device in oracle.prober.devices for each in oracle.stored(lock, device=device)]
    if not (
        telling := [each for each in stored if (each.failed or subject.watch) and not each.reached_kernel]
    ):
        return None
    # The last that ended, unless a hang is sought.
    run = min(reversed(telling), key=lambda each: (each.exit_status is None) != (subject.kind == "hang"))
    _check_files(subject, run)
    try:
        symptoms = learn(
            Reported(run, telling, subject.sought, subject.program.source_of, oracle.notes), subject.symptom
        )
    except CannotLearn as why:
        _forget_why_not_learned(oracle)
        oracle.notes.add(f"{_NOT_LEARNED} {why}.")
        return None
    if oracle.judge.symptom != symptoms[0] and symptoms[0] not in oracle.ledger.symptoms:
        oracle.progress.note(f"Learned the symptom of {subject.name}: {symptoms[0]}")
    return oracle.judging(symptom=symptoms[0], candidates=symptoms)


def with_time_for(oracle: Oracle, seen: Observation) -> Oracle:
    """With a limit that fits how long the command took."""
    subject = oracle.subject
    if subject.is_command and subject.kind != "hang" and "timeout" not in subject.options.model_fields_set:
        return replace(oracle, time_limit=max(_LEAST_TIME_LIMIT, round(_TIME_FACTOR * seen.seconds)))
    return oracle


def _attempt(oracle: Oracle, cell: Askable, label: str, purpose: Purpose) -> tuple[Oracle, Result]:
    probes, result = oracle.prober.probes, oracle.once(cell, label, purpose=purpose, trace=True)
    if oracle.judge.symptom or not (lock := result.lock):
        return oracle, result
    for _ in range(runs_to_learn(result, oracle.subject) - len(oracle.stored(lock))):
        oracle.once(lock, label, purpose="confirm", trace=True)
    if learned := learned_from(oracle, lock):
        oracle, result = learned, learned.known(lock) or result
    if oracle.prober.probes > probes and (oracle.subject.watch or not result.outcome.is_good):
        oracle.tell(label, result)
    return oracle, result


def _add_hints(oracle: Oracle, result: Result) -> None:
    """On what to ask next, where the bug did not show."""
    subject, seen = oracle.subject, result.observation
    if subject.watch or not seen:
        return
    has_no_symptom = not oracle.judge.symptom and (result.outcome.is_good or seen.exit_status is None)
    hints = list(noticed(subject, seen)) if has_no_symptom else []
    if result.outcome.is_good and not oracle.is_flaky:
        runs = "was run only once" if result.runs == 1 else f"passed {result.runs} runs"
        hints.append(f"It {runs}. If it fails only sometimes: {subject.command_line('bisect', '--repeat')}")
    for hint in hints:
        oracle.notes.add(hint)


def _forget_why_not_learned(oracle: Oracle) -> None:
    oracle.notes[:] = [each for each in oracle.notes if not each.startswith(_NOT_LEARNED)]


def _check_files(subject: Subject, observation: Observation) -> None:
    """A file that the user has, and that the probe lacked, must not be taken for the bug."""
    for error in observation.errors if isinstance(subject.program, Scenario) else ():
        found = re.search(r"No such file or directory: '(?:.*/triage-\w+/work/)?([^/'][^']*)'", error.message)
        folders = (subject.scenario.path.parent, Path()) if subject.scenario else ()
        if found and not subject.options.sandbox and any(os.path.exists(each / found[1]) for each in folders):
            raise BadInput(
                f"{subject.name} reads {found[1]}, which was not copied for its runs. "
                'Name the folder that it runs in under [tool.triage], as in: folder = "."'
            )


def _narrowed(oracle: Oracle, whole: Result) -> tuple[Oracle, Result]:
    """The oracle that runs only the failing tests, and their result, if they fail by themselves."""
    program, judge = oracle.subject.program, oracle.judge
    if not (isinstance(program, Command) and whole.observation and whole.lock):
        return oracle, whole
    oracle = with_time_for(oracle, whole.observation)
    tests = sorted(
        {test for each in judge.candidates if isinstance(each, FailingTests) for test in each.tests}
    )
    if not tests or tuple(tests) == program.tests or ("" in tests and tests[1:]):
        return oracle, whole
    narrow = oracle.with_tests(tests)
    alone = narrow.once(whole.lock, "the failing tests alone")
    if alone.observation and (renamed := _renamed(tests, alone.observation)):
        candidates = [_by_function(each, renamed) for each in judge.candidates]
        return _narrowed(oracle.judging(symptom=candidates[0], candidates=candidates), whole)
    if (shown := _shown_in(narrow, alone))[:1] == [judge.symptom]:
        return narrow.judging(candidates=shown), alone
    oracle.notes.add("The failing tests do not fail by themselves, so every probe ran all the tests.")
    return oracle, whole


def _renamed(tests: Sequence[str], again: Observation) -> set[str]:
    """The cases whose ids changed between two runs of one environment, as those with a random part do."""
    ran = ran_in(again)
    functions = {function_of(test) for test in ran - set(tests)}
    return {test for test in set(tests) - ran if function_of(test) in functions - {test}}


def _by_function(symptom: Symptom, cases: set[str]) -> Symptom:
    if not isinstance(symptom, FailingTests):
        return symptom
    tests = {function_of(test) if test in cases else test for test in symptom.tests}
    return replace(symptom, tests=tuple(sorted(tests)))


def _shown_in(oracle: Oracle, result: Result) -> list[Symptom]:
    seen, symptoms = result.observation, oracle.judge.candidates
    return [
        each for each in symptoms if seen and oracle.judging(symptom=each).judged(seen).outcome is Outcome.BUG
    ]
