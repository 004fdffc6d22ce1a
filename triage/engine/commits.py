"""From releases on to commits: inside a boundary, past the last bad release, and between two branches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from urllib.parse import quote

from packaging.version import Version

from triage.engine.drive import drive
from triage.engine.prober import Prober
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.envs.upstream import Upstream, Upstreams
from triage.findings.ranges import make_range
from triage.model.finding import Axis, Boundary, Head
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, with_pins
from triage.releases.evidence import Evidence
from triage.releases.repository import NoHistory
from triage.releases.source import Trail, commit_clues
from triage.search.commits import Culprits, between
from triage.search.history import Mark

_MOST_CANDIDATES = 50


@dataclass(frozen=True)
class CommitProbes:
    """Runs a package's commits among the other packages of one lock."""

    prober: Prober
    locks: Locks
    evidence: Evidence
    upstream: Upstream
    base: Baseline
    neighbour: Lock
    as_of: datetime | None
    released: Mapping[str, Callable[[], Lock]] = field(default_factory=dict)
    """The locks of releases that have been run."""

    def lock(self, commit: str) -> Lock:
        package, build = self.upstream.package, self.upstream.build(commit, self.neighbour.python, self.as_of)
        lock = self.locks.with_builds(self.base, self.neighbour, [build], self.as_of)
        # A commit that builds a release's very files, among the same dependencies, has been run already.
        for version, resolve in self.released.items():
            release = self.locks.index.release(package, Version(version))
            if (
                release
                and Version(build.version) == release.version
                and self.evidence.content(release) == build.content
            ):
                if (twin := resolve()).differences(lock).keys() <= {package}:
                    return twin
        return lock

    def result(self, commit: str) -> Result:
        return self.prober.result(partial(self.lock, commit), f"{self.upstream.package} at {commit[:10]}")

    def tag(self, version: str, expected: Outcome) -> str:
        """Its commit, which must behave as the release did."""
        got = self.result(commit := self.upstream.tagged(version))
        if Mark.of(got.outcome) is not Mark.of(expected):
            reason = f" ({got.explanation})" if got.explanation else ""
            raise NoHistory(
                f"the tag of {version} gives '{got.outcome}'{reason} where the release gave '{expected}'"
            )
        return commit

    def search(self, old: str, new: str) -> Culprits:
        prober, repository = self.prober, self.upstream.repository
        trail = Trail.of(
            prober.sighting, prober.subject.program.code, self.upstream.package, self.locks.index
        )
        clues = cache(partial(commit_clues, repository, trail.watches(self.evidence)))
        return drive(partial(between, repository, clues, old, new), self.result, prober.jobs)

    def name_commit(self, boundary: Boundary, old: str, new: str) -> Boundary:
        if (found := self.search(old, new)).doubt:
            candidates = tuple(map(self.upstream.describe, found.commits[-_MOST_CANDIDATES:]))
            return replace(boundary, candidates=candidates, no_commit=found.doubt)
        return replace(boundary, commit=self.upstream.describe(found.commits[0], found.merge))


def trace_to_commits(
    prober: Prober,
    locks: Locks,
    evidence: Evidence,
    upstreams: Upstreams,
    base: Baseline,
    axis: Axis,
    *,
    commits: bool,
    head: bool,
) -> Axis:
    if axis.package == PYTHON or not axis.ranges:
        return axis
    held, last = {name: Version(version) for name, version in axis.held.items()}, axis.ranges[-1]
    holding = replace(
        base, requirements=tuple(with_pins(base.requirements, {n: v for n, v in held.items() if n != PYTHON}))
    )

    def released(version: str) -> Lock:
        cell = axis.cells[version]
        pins = {**{n: v for n, v in held.items() if base.version_of(n) != v}, axis.package: Version(version)}
        return locks.vary(base, pins, Way.AFRESH if cell.resolved_afresh else Way.LOOSENED)

    @cache
    def upstream() -> Upstream:
        return upstreams.open(axis.package, list(filter(None, (last.first_fixed, last.last_bad, axis.start))))

    def probes(version: str, *, dated: bool) -> CommitProbes:
        sides = {
            each
            for r in axis.ranges
            for each in (r.last_good, r.first_bad, r.last_bad, r.first_fixed)
            if each
        }
        neighbour, run = released(version), {each: partial(released, each) for each in sorted(sides)}
        return CommitProbes(
            prober, locks, evidence, upstream(), holding, neighbour, neighbour.as_of if dated else None, run
        )

    def traced(boundary: Boundary) -> Boundary:
        sides = boundary.before, boundary.after
        try:
            if axis.failure_rate:
                raise NoHistory("the script is flaky, and commits are run only once")
            tags = [upstream().repository.tag_of(axis.package, each) for each in sides]
            boundary = replace(boundary, compare_url=upstream().link("compare", "...".join(map(quote, tags))))
            inside = probes(boundary.after, dated=True)
            return inside.name_commit(
                boundary, *(inside.tag(each, axis.cells[each].outcome) for each in sides)
            )
        except NoHistory as why:
            return replace(boundary, no_commit=str(why))

    if commits:
        ranges = [make_range(r.first_bad, r.last_bad, list(map(traced, r.boundaries))) for r in axis.ranges]
        axis = replace(axis, ranges=tuple(ranges))
    if head and not last.first_fixed:
        try:
            axis = replace(axis, head=_head(probes(last.last_bad, dated=False), axis.releases, last.last_bad))
        except NoHistory as why:
            prober.notes.add(f"The default branch of {axis.package} was not tried: {why}.")
    return axis


def _head(probes: CommitProbes, releases: Sequence[str], last_bad: str) -> Head:
    upstream, repository = probes.upstream, probes.upstream.repository
    if any(
        each.is_stable and each.version > Version(releases[-1])
        for each in probes.locks.index.releases(upstream.package)
    ):
        raise NoHistory(f"releases after {releases[-1]} were not searched")
    repository.update()
    if not (tip := repository.commit_of("HEAD")):
        raise NoHistory("the repository has no default branch")
    head = Head(upstream.describe(tip), probes.result(tip).outcome)
    if not head.outcome.is_good:
        return head
    try:
        found = probes.search(probes.tag(last_bad, Outcome.BUG), tip)
        # Releases after the last bad one that could not be tested may have it already.
        if not found.doubt and (
            last_bad == releases[-1]
            or not repository.is_ancestor(found.commits[0], upstream.tagged(releases[-1]))
        ):
            head = replace(head, fixed_by=upstream.describe(found.commits[0], found.merge))
    except NoHistory as why:
        probes.prober.notes.add(
            f"The default branch of {upstream.package} is good, but no commit is named: {why}."
        )
    usable = head.fixed_by.hash if head.fixed_by and probes.result(head.fixed_by.hash).is_advisable else tip
    return replace(
        head, requirement=upstream.requirement(usable) if probes.result(usable).is_advisable else None
    )
