"""Where `--good` or `--bad` names a dependency's branch: the commit between the two sides."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from triage.envs.baseline import Baseline
from triage.envs.upstream import Upstream, Upstreams
from triage.findings.ranges import derive_axis, with_boundaries
from triage.model import finding
from triage.model.errors import BadInput
from triage.model.finding import Axis, Boundary
from triage.model.observation import Outcome, Result
from triage.model.side import AtBranch, AtRelease, Side
from triage.oracle.locker import Cell
from triage.oracle.oracle import Askable, Oracle
from triage.oracle.reproduction import reproduce
from triage.questions.commits import CommitProbes
from triage.questions.inquiry import Searched
from triage.releases.repository import NoHistory

_End = AtRelease | AtBranch


def between_branches(
    oracle: Oracle, upstreams: Upstreams, good: Side | None, bad: Side | None
) -> tuple[Searched, Result]:
    """An axis of the two sides, and the bad side's result. A side that is not given is the installed release."""
    base = oracle.baselines.reporter
    branch = next(side for side in (bad, good) if isinstance(side, AtBranch))
    package, ends = str(branch.package), _ends(base, str(branch.package), good, bad)
    upstream, commits = _open(upstreams, base, branch, ends)
    probes = CommitProbes(oracle, upstream, base, base.lock, None)
    cells: list[Askable] = [
        Cell(base, {package: side.version}) if isinstance(side, AtRelease) else partial(probes.lock, commit)
        for side, commit in zip(ends, commits, strict=True)
    ]
    good_name, bad_name = map(_name, ends)
    oracle, failing = reproduce(oracle, cells[1], f"{package} {bad_name}")
    if failing.outcome is not Outcome.BUG:
        return Searched(oracle), failing
    working = oracle.outcome(cells[0], f"{package} {good_name}")
    if not (cured := oracle.cured_in(working)):
        oracle.notes.add(f"{package} {good_name} does not work either: {working.explanation}")
        return Searched(oracle), failing
    results = [cured.outcome(cells[0], f"{package} {good_name}"), cured.judge.sighting or failing]
    return Searched(cured, [_axis(replace(probes, oracle=cured), ends, commits, results)]), results[1]


def _ends(base: Baseline, package: str, good: Side | None, bad: Side | None) -> list[_End]:
    installed = base.version_of(package)
    sides = [side or (installed and AtRelease(installed, package)) for side in (good, bad)]
    ends = [side for side in sides if isinstance(side, _End) and side.package == package]
    if len(ends) != 2:
        raise BadInput(
            f"Beside a branch of {package}, the other of --good and --bad must be a version or a branch of it."
        )
    return ends


def _name(side: _End) -> str:
    return side.reference if isinstance(side, AtBranch) else str(side.version)


def _open(
    upstreams: Upstreams, base: Baseline, branch: AtBranch, ends: Sequence[_End]
) -> tuple[Upstream, list[str]]:
    """The repository, and each side's commit."""
    package = str(branch.package)
    versions = [*(side.version for side in ends if isinstance(side, AtRelease)), base.version_of(package)]
    try:
        upstream = upstreams.open(package, [str(each) for each in versions if each], branch.address)
        upstream.repository.update()
        return upstream, [_commit_at(upstream, side) for side in ends]
    except NoHistory as why:
        raise BadInput(
            f"{branch.reference}: neither a file nor a date such as 2023-10-01, and as a branch of {package}: {why}."
        ) from why


def _commit_at(upstream: Upstream, side: _End) -> str:
    if isinstance(side, AtRelease):
        return upstream.tagged(str(side.version))
    if commit := upstream.repository.commit_of(side.reference):
        return commit
    raise NoHistory(f"the repository has no {side.reference}")


def _axis(
    probes: CommitProbes, ends: Sequence[_End], commits: Sequence[str], results: Sequence[Result]
) -> Axis:
    """Each list has the good side first."""
    names = list(map(_name, ends))
    order = (1, 0) if probes.upstream.repository.is_older(commits[1], commits[0]) else (0, 1)
    cells = {name: finding.Cell.of(result) for name, result in zip(names, results, strict=True)}

    def with_commit(boundary: Boundary) -> Boundary:
        try:
            for name in (_name(side) for side in ends if isinstance(side, AtRelease)):
                probes.tag(name, cells[name].outcome)
            return probes.name_commit(boundary, *(commits[n] for n in order))
        except NoHistory as why:
            return replace(boundary, no_commit=str(why))

    axis = derive_axis(probes.upstream.package, {}, [names[n] for n in order], names[1], cells)
    return with_boundaries(axis, lambda edges: list(map(with_commit, edges)))
