"""Running the environment that should show the bug, and learning the symptom from it."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from triage.engine.prober import Prober, Purpose
from triage.model.errors import BadInput
from triage.model.lock import Lock
from triage.model.names import distribution
from triage.model.observation import SCRIPT, Frame, Observation, Outcome, Raised, Result
from triage.model.scenario import Scenario
from triage.model.subject import Command, Subject
from triage.model.symptom import FailingTests, Symptom, missing_module
from triage.search.flaky import RUNS_TO_REPRODUCE
from triage.search.repetition import runs_to_clear
from triage.search.suspects import Suspects, rank_suspects
from triage.symptoms.failing_tests import function_of, ran_in
from triage.symptoms.noticing import noticed
from triage.symptoms.outcomes import learn
from triage.symptoms.protocol import CannotLearn, Reported

# A command that fails early may need far longer where it works, but an old release may also hang.
_LEAST_TIME_LIMIT = 600
_TIME_FACTOR = 5
_QUICK = 15
_NOT_LEARNED = "No symptom could be learned, because"


def reproduce(
    prober: Prober, cell: Callable[[], Lock], label: str = "as reported", *, narrow: bool = True
) -> Result:
    """With `narrow`, a test runner goes on with only the tests that failed."""

    def attempt(purpose: Purpose = "search") -> Result:
        probes, result = prober.probes, prober.result(cell, label, purpose=purpose, trace=True)
        if result.lock and not prober.symptom:
            for _ in range(_runs_to_learn(prober.subject, result) - len(prober.stored(result.lock))):
                prober.result(result.lock, label, purpose="confirm", trace=True)
            result = learn_from(prober, result.lock) or result
            if prober.probes > probes and (prober.subject.watch or not result.outcome.is_good):
                prober.progress.probed(f"{prober.subject.name}: {label}", result)
        return result

    result = attempt()
    seconds = result.observation.seconds if result.observation else 0
    for _ in range((RUNS_TO_REPRODUCE if prober.is_flaky else runs_to_clear(seconds)) - result.runs):
        if result.outcome.is_good:
            result = attempt("again" if prober.is_flaky else "confirm")
    if not (prober.subject.watch or prober.symptom) and (seen := result.observation):
        for hint in (
            noticed(prober.subject, seen) if result.outcome.is_good or seen.exit_status is None else ()
        ):
            prober.notes.add(hint)
    if result.outcome.is_good and result.runs == 1 and not prober.subject.watch:
        asking = prober.subject.command_line("bisect", "--repeat")
        prober.notes.add(f"It takes long, so it was run once. If it fails only sometimes: {asking}")
    if 0 < result.failures < result.runs:
        prober.found_flaky()
    if result.outcome is Outcome.BUG and not prober.sighting:
        prober.notes[:] = [each for each in prober.notes if not each.startswith(_NOT_LEARNED)]
        prober.sighting = result = _narrowed(prober, result) if narrow else result
    return result


def _runs_to_learn(subject: Subject, first: Result) -> int:
    """Output is told from noise by repeating it, and a first run's cost may be that of cold caches."""
    if not first.observation or first.observation.exit_status is None:
        return 0
    return {"output": 3 if first.observation.seconds < _QUICK else 2, "slow": 2, "memory": 2}.get(
        subject.kind, 1
    )


def learn_from(prober: Prober, lock: Lock) -> Result | None:
    """Takes the symptom from what is stored of this lock, and returns its result in that light."""
    stored = [each for device in prober.devices for each in prober.stored(lock, device=device)]
    subject = prober.subject
    telling = [each for each in stored if (each.failed or subject.watch) and not each.reached_kernel]
    if not telling:
        return None
    # The last that ended, unless a hang is sought.
    observation = min(
        reversed(telling), key=lambda each: (each.exit_status is None) != (subject.kind == "hang")
    )
    _check_files(subject, observation)
    try:
        reported = Reported(observation, telling, subject.sought, subject.program.source_of, prober.notes)
        prober.candidates = learn(reported, subject.symptom)
    except CannotLearn as why:
        prober.notes[:] = [each for each in prober.notes if not each.startswith(_NOT_LEARNED)]
        prober.notes.add(f"{_NOT_LEARNED} {why}.")
        return None
    if prober.symptom != prober.candidates[0]:
        prober.progress.note(f"Learned the symptom of {subject.name}: {prober.candidates[0]}")
    prober.symptom = prober.candidates[0]
    return prober.known(lock)


@contextmanager
def another_failure(prober: Prober, lock: Lock) -> Iterator[Result | None]:
    """For a while, the prober is about the way in which this lock fails. Gives None if that cannot be learned."""
    before = prober.subject, prober.symptom, prober.candidates, prober.sighting
    try:
        prober.subject = replace(prober.subject, symptom=None)
        shown = learn_from(prober, lock)
        prober.sighting = shown and _narrowed(prober, shown)
        yield prober.sighting
    finally:
        prober.subject, prober.symptom, prober.candidates, prober.sighting = before


def with_all_tests(subject: Subject) -> Subject:
    program = subject.program
    return replace(subject, program=replace(program, tests=())) if isinstance(program, Command) else subject


def choose_symptom(prober: Prober, symptom: Symptom) -> Result | None:
    """Makes it the one that is searched for. Returns the reporter's result for it."""
    prober.symptom = symptom
    prober.sighting = prober.known(prober.sighting.lock) if prober.sighting and prober.sighting.lock else None
    return prober.sighting


def cured_in(prober: Prober, result: Result, symptoms: Sequence[Symptom]) -> list[Symptom]:
    seen = result.observation
    return [symptom for symptom in symptoms if seen and prober.classify(seen, symptom).outcome.is_good]


def used_in(prober: Prober) -> Mapping[str, Sequence[str]]:
    """The packages that the failing run used, each with its top folders."""
    if not (prober.sighting and (seen := prober.sighting.observation)):
        return {}
    missing = {distribution(module) for error in seen.errors if (module := missing_module(error))}
    # Older releases did not record what a scenario imported.
    guessed = (
        seen.key.lock.packages.keys() & missing
        if seen.imported or prober.subject.is_command
        else seen.key.lock.packages
    )
    return {**{name: (name.replace("-", "_"),) for name in guessed}, **seen.imported}


def suspects_of(prober: Prober) -> Suspects:
    seen, program = prober.sighting, prober.subject.program
    if not (seen and seen.observation and seen.error):
        return Suspects([], [])
    chain = [each for each in seen.observation.errors if each.test == seen.error.test and each != seen.error]
    if prober.subject.watch and not seen.error.frames:
        # With no place to point at, what the script itself imports is the likeliest.
        script = f"./{program.script}" if isinstance(program, Command) else SCRIPT
        chain.append(Raised("", frames=(Frame(script, 0, ""), *prober.leads)))
    return rank_suspects([seen.error, *chain], used_in(prober), program.source_of, prober.subject.name)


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


def fit_time_limit(prober: Prober, seen: Observation) -> None:
    subject = prober.subject
    if subject.is_command and subject.kind != "hang" and "timeout" not in subject.options.model_fields_set:
        prober.time_limit = max(_LEAST_TIME_LIMIT, round(_TIME_FACTOR * seen.seconds))


def _narrowed(prober: Prober, whole: Result) -> Result:
    subject, seen = prober.subject, whole.observation
    if not (isinstance(subject.program, Command) and seen and whole.lock):
        return whole
    fit_time_limit(prober, seen)
    tests = sorted(
        {test for each in prober.candidates if isinstance(each, FailingTests) for test in each.tests}
    )
    if not tests or tuple(tests) == subject.program.tests or ("" in tests and tests[1:]):
        return whole
    prober.subject = replace(subject, program=replace(subject.program, tests=tuple(tests)))
    alone = prober.result(whole.lock, "the failing tests alone")
    if alone.observation and (renamed := _renamed(tests, alone.observation)):
        prober.subject = subject
        prober.candidates = [_by_function(each, renamed) for each in prober.candidates]
        prober.symptom = prober.symptom and _by_function(prober.symptom, renamed)
        return _narrowed(prober, whole)
    if alone.observation and (shown := _shown_in(prober, alone.observation))[:1] == [prober.symptom]:
        prober.candidates = shown
        return alone
    prober.subject = subject
    prober.notes.add("The failing tests do not fail by themselves, so every probe ran all the tests.")
    return whole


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


def _shown_in(prober: Prober, observation: Observation) -> list[Symptom]:
    return [each for each in prober.candidates if prober.classify(observation, each).outcome is Outcome.BUG]
