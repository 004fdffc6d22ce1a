"""Where more than the axis moved at a boundary, which of the packages made the difference."""

from dataclasses import replace
from functools import partial

from triage.engine.inquiry import Inquiry
from triage.engine.locks import Baseline
from triage.model.finding import Boundary
from triage.model.lock import Lock, Unavailable
from triage.model.observation import Result


def examine_boundary(
    inquiry: Inquiry, base: Baseline, package: str, boundary: Boundary, before: Result, after: Result
) -> Boundary:
    assert before.lock
    assert after.lock
    moved = before.lock.differences(after.lock)
    moved.pop(package, None)
    boundary = replace(boundary, also_moved=moved)
    # What one side alone installs is part of that release.
    others = tuple(name for name, versions in moved.items() if all(versions))
    if not others:
        return replace(boundary, cause=(package,))
    for kept, lender in ((before, after), (after, before)):
        assert kept.lock
        assert lender.lock
        try:
            lock = _crossed(inquiry, base, package, others, kept.lock, lender.lock)
        except Unavailable:
            continue
        label = f"{package} {kept.lock.version_of(package)} with the other side's {', '.join(others)}"
        outcome = inquiry.try_lock(partial(_same, lock), label).outcome
        if outcome.is_decisive and not inquiry.is_flaky:
            return replace(boundary, cause=(package,) if outcome.is_good == kept.outcome.is_good else others)
    return boundary


def _same(lock: Lock) -> Lock:
    return lock


def _crossed(
    inquiry: Inquiry, base: Baseline, package: str, others: tuple[str, ...], kept: Lock, lender: Lock
) -> Lock:
    versions = {name: kept.version_of(name) for name in (*base.pins, package)}
    versions |= {name: lender.version_of(name) for name in others}
    as_of = kept.as_of and lender.as_of and max(kept.as_of, lender.as_of)
    start = replace(base, python=kept.python, as_of=as_of, resolved=kept)
    return inquiry.locks.vary(start, {name: version for name, version in versions.items() if version})
