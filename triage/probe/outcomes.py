"""An observation's outcome, given the scenario's symptom."""

from triage.model.observation import DOES_NOT_APPLY, Observation, Outcome, Raised, Result
from triage.model.symptom import Symptom
from triage.probe.symptoms import find_symptom


def classify(observation: Observation, symptom: Symptom | None, *, stand_in: bool) -> Result:
    """`stand_in` says that the scenario replaces the GPU when it has none."""
    lock = observation.key.lock
    on_cpu = observation.key.device == "cpu"
    if observation.exit_status == 0:
        unproven = on_cpu and (stand_in or observation.reached_kernel)
        return Result(Outcome.CLEAR if unproven else Outcome.PASS, lock, observation)
    could_show = observation.started and observation.exit_status not in (None, DOES_NOT_APPLY)
    if symptom and could_show and (shown := find_symptom(symptom, observation.errors)):
        return Result(Outcome.BUG, lock, observation, shown)
    outcome = Outcome.CLEAR if on_cpu and observation.reached_kernel else Outcome.OTHER
    error = _main_error(observation) if observation.exit_status != DOES_NOT_APPLY else None
    return Result(outcome, lock, observation, error, _cause(observation, error))


def _main_error(observation: Observation) -> Raised | None:
    children = [error for error in observation.errors if error.relation == "child"]
    return children[-1] if children else next(iter(observation.errors), None)


def _cause(observation: Observation, error: Raised | None) -> str | None:
    last_words = observation.log.strip().rpartition("\n")[2][:200]
    if observation.exit_status is None:
        return f"timed out after {observation.time_limit:g} s"
    if not observation.started:
        return f"the script did not start: {error or last_words}"
    if observation.exit_status == DOES_NOT_APPLY:
        return f"does not apply: {last_words}" if last_words else "does not apply"
    return None if error else f"exited with status {observation.exit_status}"
