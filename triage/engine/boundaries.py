"""Where more than the axis moved at a boundary, which of the packages made the difference."""

from dataclasses import replace

from triage.engine.prober import Prober
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.cause import Unavailable
from triage.model.finding import Boundary
from triage.model.lock import Lock
from triage.model.observation import Result


def examine_boundary(
    prober: Prober,
    locks: Locks,
    base: Baseline,
    package: str,
    boundary: Boundary,
    before: Result,
    after: Result,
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

    def crossed(kept: Lock, lender: Lock) -> Lock:
        versions = {name: kept.version_of(name) for name in (*base.pins, package)}
        versions |= {name: lender.version_of(name) for name in others}
        as_of = kept.as_of and lender.as_of and max(kept.as_of, lender.as_of)
        start = replace(base, python=kept.python, as_of=as_of, resolved=kept)
        return locks.vary(start, {name: version for name, version in versions.items() if version})

    for kept, lender, was_good in (
        (before.lock, after.lock, before.outcome.is_good),
        (after.lock, before.lock, after.outcome.is_good),
    ):
        try:
            lock = crossed(kept, lender)
        except Unavailable:
            continue
        label = f"{package} {kept.version_of(package)} with the other side's {', '.join(others)}"
        outcome = prober.result(lock, label).outcome
        if outcome.is_decisive and not prober.is_flaky:
            return replace(boundary, cause=(package,) if outcome.is_good == was_good else others)
    return boundary
