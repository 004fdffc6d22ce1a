"""The two sides that `--good` and `--bad` name, as environments or as commits."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from triage.engine.commits import CommitProbes
from triage.engine.prober import Prober
from triage.engine.reproduce import choose_symptom, cured_in, reproduce, suspects_of
from triage.envs.baseline import Baseline
from triage.envs.baselines import Baselines
from triage.envs.locks import Locks
from triage.envs.upstream import Upstream, Upstreams
from triage.findings.ranges import derive_axis, make_range
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.finding import Axis, Cell
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.side import AtBranch, AtRelease, Side
from triage.releases.evidence import Evidence
from triage.releases.repository import NoHistory


def with_packages(
    prober: Prober, locks: Locks, base: Baseline, sides: Sequence[Side | None], named: Sequence[str]
) -> list[Side | None]:
    """A bare version or branch is of the package that is named elsewhere, or that alone has such a release."""
    partial_sides = [side for side in sides if isinstance(side, AtRelease | AtBranch)]
    if all(side.package for side in partial_sides):
        return list(sides)
    versions = [side.version for side in partial_sides if isinstance(side, AtRelease) and not side.package]
    names = [side.package for side in partial_sides if side.package] or named or list(base.pins)
    if len(names) > 1:
        names = [name for name in names if all(locks.index.release(name, version) for version in versions)]
    if len(names) > 1:
        reproduce(prober, lambda: base.lock)
        suspects = suspects_of(prober)
        names = (
            [n for n in suspects.pointed if n in names][:1]
            or [n for n in suspects.ranked if n in names]
            or names
        )
    if len(names) != 1:
        bare = next(side for side in partial_sides if not side.package)
        example = f"=={bare.version}" if isinstance(bare, AtRelease) else f"@{bare.reference}"
        problem = (
            "It is not clear which package that is"
            if names
            else "No package of the environment has that release"
        )
        raise BadInput(
            f"{example.lstrip('=@')}: {problem}. Name it, as in {names[0] if names else 'PACKAGE'}{example}."
        )
    prober.progress.note(f"--good and --bad are taken to be of {names[0]}.")
    return [
        replace(s, package=s.package or names[0]) if isinstance(s, AtRelease | AtBranch) else s for s in sides
    ]


def baseline_at(baselines: Baselines, base: Baseline, side: Side, option: str) -> Baseline:
    if isinstance(side, Environment):
        return baselines.stated(side, base)
    if isinstance(side, datetime):
        return baselines.as_of(side, base)
    assert isinstance(side, AtRelease)
    return baselines.moved(base, baselines.checked({str(side.package): side.version}, option))


def between_branches(
    prober: Prober,
    locks: Locks,
    evidence: Evidence,
    upstreams: Upstreams,
    base: Baseline,
    good: Side | None,
    bad: Side | None,
) -> tuple[Result, Axis | None]:
    """The bad side's result, and an axis of the two sides. One that is not given is the installed release."""
    branch = next(side for side in (bad, good) if isinstance(side, AtBranch))
    package, installed = str(branch.package), base.version_of(str(branch.package))
    sides = [side or (installed and AtRelease(installed, package)) for side in (good, bad)]
    ends = [side for side in sides if isinstance(side, AtRelease | AtBranch) and side.package == package]
    if len(ends) != 2:
        raise BadInput(
            f"Beside a branch of {package}, the other of --good and --bad must be a version or a branch of it."
        )
    names = [side.reference if isinstance(side, AtBranch) else str(side.version) for side in ends]
    versions = [
        str(version)
        for version in (*(s.version for s in ends if isinstance(s, AtRelease)), installed)
        if version
    ]
    try:
        upstream = upstreams.open(package, versions, branch.address)
        upstream.repository.update()
        commits = [_commit_at(upstream, side) for side in ends]
    except NoHistory as why:
        raise BadInput(
            f"{branch.reference}: neither a file nor a date such as 2023-10-01, and as a branch of {package}: {why}."
        ) from why
    probes = CommitProbes(prober, locks, evidence, upstream, base, base.lock, None)

    def lock_at(number: int) -> Lock:
        side = ends[number]
        return (
            locks.vary(base, {package: side.version}, Way.LOOSENED)
            if isinstance(side, AtRelease)
            else probes.lock(commits[number])
        )

    failing = reproduce(prober, partial(lock_at, 1), f"{package} {names[1]}")
    if failing.outcome is not Outcome.BUG:
        return failing, None
    working = prober.result(partial(lock_at, 0), f"{package} {names[0]}")
    if cured := cured_in(prober, working, prober.candidates):
        failing, working = choose_symptom(prober, cured[0]) or failing, prober.result(partial(lock_at, 0), "")
    if not working.outcome.is_good:
        prober.notes.add(f"{package} {names[0]} does not work either: {working.explanation}")
        return failing, None
    order = (1, 0) if upstream.repository.is_older(commits[1], commits[0]) else (0, 1)
    cells = {name: Cell.of(result) for name, result in zip(names, (working, failing), strict=True)}
    axis = derive_axis(package, {}, [names[n] for n in order], names[1], cells)
    (span,), (boundary,) = axis.ranges, axis.ranges[0].boundaries
    try:
        for name, side in zip(names, ends, strict=True):
            if isinstance(side, AtRelease):
                probes.tag(name, cells[name].outcome)
        boundary = probes.name_commit(boundary, *(commits[n] for n in order))
    except NoHistory as why:
        boundary = replace(boundary, no_commit=str(why))
    return failing, replace(axis, ranges=(make_range(span.first_bad, span.last_bad, [boundary]),))


def _commit_at(upstream: Upstream, side: AtRelease | AtBranch) -> str:
    if isinstance(side, AtRelease):
        return upstream.tagged(str(side.version))
    if commit := upstream.repository.commit_of(side.reference):
        return commit
    raise NoHistory(f"the repository has no {side.reference}")
