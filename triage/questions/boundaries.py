"""Where more than the axis moved at a boundary, which of the packages made the difference."""

from collections.abc import Sequence
from dataclasses import replace

from triage.envs.baseline import Baseline
from triage.model.finding import Boundary
from triage.model.lock import Lock, Way
from triage.model.observation import Result
from triage.oracle.locker import Cell
from triage.questions.inquiry import Inquiry


def examine_boundary(
    inquiry: Inquiry, package: str, boundary: Boundary, before: Result, after: Result
) -> Boundary:
    assert before.lock
    assert after.lock
    moved = before.lock.differences(after.lock)
    moved.pop(package, None)
    boundary = replace(boundary, also_moved=moved)
    # What one side alone installs is part of that release.
    if not (others := tuple(name for name, versions in moved.items() if all(versions))):
        return replace(boundary, cause=(package,))
    oracle = inquiry.oracle
    for kept, lender, was_good in (
        (before.lock, after.lock, before.outcome.is_good),
        (after.lock, before.lock, after.outcome.is_good),
    ):
        if lock := oracle.locker.lock_or_none(_crossed(inquiry.base, package, kept, lender, others)):
            label = f"{package} {kept.version_of(package)} with the other side's {', '.join(others)}"
            if (outcome := oracle.outcome(lock, label).outcome).is_decisive:
                return replace(boundary, cause=(package,) if outcome.is_good == was_good else others)
    return boundary


def _crossed(base: Baseline, package: str, kept: Lock, lender: Lock, others: Sequence[str]) -> Cell:
    versions = {name: kept.version_of(name) for name in (*base.pins, package)}
    versions |= {name: lender.version_of(name) for name in others}
    as_of = kept.as_of and lender.as_of and max(kept.as_of, lender.as_of)
    start = replace(base, python=kept.python, as_of=as_of, resolved=kept)
    return Cell(start, {name: version for name, version in versions.items() if version}, Way.HELD)
