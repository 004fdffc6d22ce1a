"""The kinds of symptom, and an observation's outcome in the light of one."""

from collections.abc import Sequence

from triage.model.cause import Cause
from triage.model.observation import DOES_NOT_APPLY, Observation, Outcome, Raised, Result
from triage.model.symptom import DeclaredSymptom, FailingTests, Hang, Symptom
from triage.symptoms import complaint, cost, error, failing_tests, hang, install, output, warning
from triage.symptoms.protocol import CannotLearn, Judgement, Kind, Reported
from triage.symptoms.trouble import wants_a_gpu

# By a symptom's `kind`. When one is to be learned from a failure, the first of these that finds any is taken.
_ERRORS: dict[str, Kind] = {
    "tests": failing_tests,
    "error": error,
    "statement": error,
    "declared": error,
    "complaint": complaint,
}
# By a symptom's `kind`, and by the name under which it is asked for.
_KINDS: dict[str, Kind] = _ERRORS | {
    "warning": warning,
    "output": output,
    "hang": hang,
    **dict.fromkeys(("cost", "slow", "memory"), cost),
    "install": install,
}


def learn(reported: Reported, declared: DeclaredSymptom | None = None) -> Sequence[Symptom]:
    """The symptoms that a run shows, the commonest first. Of errors, only such as fit `declared`.

    Raises CannotLearn.
    """
    observation, kind = reported.run, reported.sought.kind
    if not observation.started:
        raise CannotLearn("the script did not start")
    if observation.exit_status is None and kind != "hang":
        raise CannotLearn(f"it did not end in {observation.time_limit:g} s")
    if observation.exit_status == DOES_NOT_APPLY:
        raise CannotLearn("it exited with 125, which says that it does not apply")
    if wants_a_gpu(observation) and not declared:
        raise CannotLearn("it needs a GPU, and was run without one")
    if kind != "error":
        return _KINDS[kind].learn(reported)
    found = next(found for each in _ERRORS.values() if (found := each.learn(reported)))
    if declared:
        shown = {symptom: classify(observation, symptom).error for symptom in found}
        found = [symptom for symptom, raised in shown.items() if raised and error.find(declared, [raised])]
        found = found or (
            [declared]
            if error.find(declared, observation.errors)
            else complaint.matching(observation, declared)
        )
    elif troubled := failing_tests.troubled(observation):
        found = [each for each in found if not (isinstance(each, FailingTests) and troubled >= {*each.tests})]
        if not found:
            raise CannotLearn(
                f"the tests fail for a reason outside the code ({observation.errors[0]}). "
                "If that is the bug, name it with --message"
            )
    if not found:
        raise CannotLearn(f"nothing that it raised or printed is {declared}")
    return found


def classify(observation: Observation, symptom: Symptom | None, *, stand_in: bool = False) -> Result:
    """`stand_in` says that the subject replaces the GPU when it has none."""
    lock, on_cpu = observation.key.lock, observation.key.device == "cpu"
    judged = Judgement(Outcome.OTHER if observation.failed else Outcome.PASS)
    has_ended = observation.exit_status is not None or isinstance(symptom, Hang)
    if symptom and observation.started and has_ended and observation.exit_status != DOES_NOT_APPLY:
        judged = _KINDS[symptom.kind].judge(symptom, observation)
    is_declared = judged.outcome is Outcome.BUG and isinstance(symptom, DeclaredSymptom) and symptom.message
    if wants_a_gpu(observation) and not (is_declared or observation.reached_kernel):
        reason = f"needs a GPU ({observation.errors[0]})"
        return Result(Outcome.UNAVAILABLE, lock, observation, cause=Cause.NO_GPU, reason=reason)
    if judged.outcome is Outcome.BUG:
        return Result(Outcome.BUG, lock, observation, judged.error, output=judged.output)
    # The stand-in stops a script at its first kernel, and tests that passed speak for themselves.
    is_excused = observation.reached_kernel or observation.passed
    if judged.outcome is Outcome.PASS and observation.cut_short and not is_excused:
        return Result(Outcome.OTHER, lock, observation, cause=Cause.CUT_SHORT, reason=observation.cut_short)
    if judged.outcome is Outcome.PASS:
        unproven = on_cpu and (stand_in or observation.reached_kernel)
        remark = "other failures remain" if observation.failed and not unproven else None
        outcome = Outcome.CLEAR if unproven else Outcome.PASS
        return Result(outcome, lock, observation, reason=judged.remark or remark, output=judged.output)
    outcome = Outcome.CLEAR if on_cpu and observation.reached_kernel else Outcome.OTHER
    raised = judged.error or _main_error(observation)
    return Result(outcome, lock, observation, raised, *_cause(observation, raised))


def _main_error(observation: Observation) -> Raised | None:
    errors = observation.errors if observation.exit_status != DOES_NOT_APPLY else ()
    children = [each for each in errors if each.relation == "child"]
    return children[-1] if children else next(iter(errors), None)


def _cause(observation: Observation, raised: Raised | None) -> tuple[Cause, str | None]:
    last_line = observation.log.strip().rpartition("\n")[2][:200]
    if observation.exit_status is None:
        return (
            Cause.TIMED_OUT,
            None if raised and raised.frames else f"timed out after {observation.time_limit:g} s",
        )
    if not observation.started:
        return Cause.DID_NOT_START, f"the script did not start: {raised or last_line}"
    if observation.exit_status == DOES_NOT_APPLY:
        return Cause.DOES_NOT_APPLY, f"does not apply: {last_line}" if last_line else "does not apply"
    if raised:
        return Cause.FAILED if observation.failed else Cause.CUT_SHORT, None
    words = complaint.last_words(observation)
    return Cause.FAILED, f"exited with status {observation.exit_status}{f': {words}' if words else ''}"
