"""One probe, with pins as the command line gives them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from triage.engine.inquiry import Inquiry
from triage.model.errors import BadInput
from triage.model.lock import Lock, Unavailable
from triage.model.observation import Outcome, Result
from triage.model.pins import parse_pins
from triage.probe.runner import scenario_variables


def _lock_for(inquiry: Inquiry, pins: Sequence[str], *, afresh: bool = False) -> Lock:
    """Raises Unavailable."""
    from_git = [pin for pin in pins if "git+" in pin]
    versions = inquiry.checked(parse_pins([pin for pin in pins if pin not in from_git], "--pin"), "--pin")
    if from_git:
        from triage.engine.commits import lock_with_commits

        return lock_with_commits(inquiry, versions, from_git)
    return inquiry.locks.vary(inquiry.reporter, versions, afresh=afresh)


def run_once(inquiry: Inquiry, pins: Sequence[str], workaround: str, *, afresh: bool) -> Result:
    """The script is really run, even where the store knows the outcome."""
    if workaround:
        inquiry.scenario.check_workaround(workaround)
    as_reported = not (pins or workaround or afresh)
    label = "as reported" if as_reported else ", ".join(filter(None, [*pins, workaround])) or "afresh"

    def resolve() -> Lock:
        return _lock_for(inquiry, pins, afresh=afresh)

    result = inquiry.try_lock(resolve, label, workaround, again=True, trace=as_reported)
    if not result.lock or result.outcome is Outcome.UNAVAILABLE:
        return result
    if (
        not inquiry.prober.symptom
        and (inquiry.prober.last(result.lock, workaround) or result).outcome is Outcome.OTHER
    ):
        inquiry.reproduce(inquiry.reporter, {})
    return replace(inquiry.prober.last(result.lock, workaround) or result, lock=result.lock)


def describe_lock(inquiry: Inquiry, pins: Sequence[str], workaround: str, *, afresh: bool) -> dict[str, Any]:
    """All that another tool needs to build the cell's virtualenv and run the script there."""
    if workaround:
        inquiry.scenario.check_workaround(workaround)
    try:
        lock = _lock_for(inquiry, pins, afresh=afresh)
    except Unavailable as failure:
        raise BadInput(f"That environment {failure.cause}.") from failure
    uv = inquiry.bench.toolchains[inquiry.locks.index.sources].uv
    return {
        "schema": 1,
        "python": str(lock.python.version),
        "interpreter": lock.python.executable,
        "requirements": lock.requirements(),
        "variables": scenario_variables(inquiry.prober.device, workaround),
        "uv_options": uv.index_options(lock.as_of, lock.packages),
        "uv_variables": uv.variables_to_export(),
    }
