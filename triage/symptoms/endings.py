"""Whether a run got as far as the reporter's. One that stops early warns of nothing, and is quick and small."""

from triage.model.files import digest
from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import Ending, gist
from triage.symptoms.protocol import Judgement


def ending_of(run: Observation) -> Ending:
    errors = sorted(
        (each.test or "", each.exception, gist(each.exception, each.message))
        for each in run.errors
        if each.relation == "final"
    )
    is_clean = not (run.failed or run.cut_short)
    return Ending("" if is_clean else digest(run.exit_status, run.cut_short, errors)[:12], len(run.passed))


def falls_short(run: Observation, reporters: Ending) -> Judgement | None:
    own = ending_of(run)
    if own.failure not in ("", reporters.failure):
        return Judgement(Outcome.OTHER, Raised("", run.cut_short) if run.cut_short else None)
    if own.passed < reporters.passed:
        return Judgement(Outcome.OTHER, Raised("", f"only {own.passed} of {reporters.passed} tests ran"))
    return None
