"""From releases on to commits: inside a boundary, past the last bad release, and between two branches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, cached_property, partial
from urllib.parse import quote

from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.upstream import Upstream, Upstreams
from triage.findings.ranges import with_boundaries
from triage.model.finding import Axis, Boundary, Head
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, with_pins
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle
from triage.questions.inquiry import Inquiry
from triage.releases.repository import NoHistory
from triage.releases.source import Trail, commit_clues
from triage.search.commits import Culprits, between
from triage.search.history import Mark

_MOST_CANDIDATES = 50


@dataclass(frozen=True)
class CommitProbes:
    """Runs a package's commits among the other packages of one lock."""

    oracle: Oracle
    upstream: Upstream
    base: Baseline
    neighbour: Lock
    as_of: datetime | None
    released: Mapping[str, Callable[[], Lock]] = field(default_factory=dict)
    """The locks of releases that have been run."""

    def lock(self, commit: str) -> Lock:
        package, build = self.upstream.package, self.upstream.build(commit, self.neighbour.python, self.as_of)
        lock = self.oracle.locker.with_builds(self.base, self.neighbour, [build], self.as_of)
        # A commit that builds a release's very files, among the same dependencies, has been run already.
        for version, resolve in self.released.items():
            release = self.oracle.locker.index.release(package, Version(version))
            if (
                release
                and Version(build.version) == release.version
                and self.oracle.evidence.content(release) == build.content
            ):
                if (twin := resolve()).differences(lock).keys() <= {package}:
                    return twin
        return lock

    def result(self, commit: str) -> Result:
        return self.oracle.outcome(partial(self.lock, commit), f"{self.upstream.package} at {commit[:10]}")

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
        oracle, repository = self.oracle, self.upstream.repository
        trail = Trail.of(
            oracle.judge.sighting, oracle.subject.program.code, self.upstream.package, oracle.locker.index
        )
        clues = cache(partial(commit_clues, repository, trail.watches(oracle.evidence)))
        return oracle.search(partial(between, repository, clues, old, new), self.result)

    def name_commit(self, boundary: Boundary, old: str, new: str) -> Boundary:
        if (found := self.search(old, new)).doubt:
            candidates = tuple(map(self.upstream.describe, found.commits[-_MOST_CANDIDATES:]))
            return replace(boundary, candidates=candidates, no_commit=found.doubt)
        return replace(boundary, commit=self.upstream.describe(found.commits[0], found.merge))


def trace_to_commits(
    inquiry: Inquiry, upstreams: Upstreams, axis: Axis, *, commits: bool, head: bool
) -> Axis:
    if axis.package == PYTHON or not axis.ranges:
        return axis
    tracing, last = _Tracing(inquiry, upstreams, axis), axis.ranges[-1]
    if commits:
        axis = with_boundaries(axis, lambda edges: list(map(tracing.with_commit, edges)))
    if head and not last.first_fixed:
        try:
            axis = replace(
                axis, head=_head(tracing.beside(last.last_bad, dated=False), axis.releases, last.last_bad)
            )
        except NoHistory as why:
            inquiry.oracle.notes.add(f"The default branch of {axis.package} was not tried: {why}.")
    return axis


@dataclass
class _Tracing:
    inquiry: Inquiry
    upstreams: Upstreams
    axis: Axis

    @cached_property
    def _upstream(self) -> Upstream:
        axis, last = self.axis, self.axis.ranges[-1]
        return self.upstreams.open(
            axis.package, list(filter(None, (last.first_fixed, last.last_bad, axis.start)))
        )

    def with_commit(self, boundary: Boundary) -> Boundary:
        axis, sides = self.axis, (boundary.before, boundary.after)
        try:
            if axis.failure_rate:
                raise NoHistory("the script is flaky, so each commit would need many runs")
            tags = [self._upstream.repository.tag_of(axis.package, each) for each in sides]
            boundary = replace(
                boundary, compare_url=self._upstream.link("compare", "...".join(map(quote, tags)))
            )
            inside = self.beside(boundary.after, dated=True)
            return inside.name_commit(
                boundary, *(inside.tag(each, axis.cells[each].outcome) for each in sides)
            )
        except NoHistory as why:
            return replace(boundary, no_commit=str(why))

    def beside(self, version: str, *, dated: bool) -> CommitProbes:
        """For commits among the other packages of that release's lock."""
        base, neighbour = self.inquiry.base, self._released(version)
        held = {name: Version(each) for name, each in self.axis.held.items() if name != PYTHON}
        holding = replace(base, requirements=tuple(with_pins(base.requirements, held)))
        ends = {
            *self.axis.sides,
            *(end for span in self.axis.ranges for end in (span.first_bad, span.last_bad)),
        }
        run = {each: partial(self._released, each) for each in sorted(ends)}
        return CommitProbes(
            self.inquiry.oracle, self._upstream, holding, neighbour, neighbour.as_of if dated else None, run
        )

    def _released(self, version: str) -> Lock:
        axis, base = self.axis, self.inquiry.base
        moved = {
            name: Version(each) for name, each in axis.held.items() if base.version_of(name) != Version(each)
        }
        way = Way.AFRESH if axis.cells[version].resolved_afresh else Way.LOOSENED
        return self.inquiry.oracle.locker.lock(Cell(base, {**moved, axis.package: Version(version)}, way))


def _head(probes: CommitProbes, releases: Sequence[str], last_bad: str) -> Head:
    upstream, repository = probes.upstream, probes.upstream.repository
    if any(
        each.is_stable and each.version > Version(releases[-1])
        for each in probes.oracle.locker.index.releases(upstream.package)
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
        probes.oracle.notes.add(
            f"The default branch of {upstream.package} is good, but no commit is named: {why}."
        )
    usable = head.fixed_by.hash if head.fixed_by and probes.result(head.fixed_by.hash).is_advisable else tip
    return replace(
        head, requirement=upstream.requirement(usable) if probes.result(usable).is_advisable else None
    )
