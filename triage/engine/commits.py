"""From an axis's boundaries on to commits, and from its last bad release to the default branch."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property, partial
from urllib.parse import quote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import Version

from triage.engine.commit_search import CommitSearch, Culprits
from triage.engine.inquiry import Inquiry
from triage.engine.locks import Baseline
from triage.envs.builder import Build
from triage.envs.downloads import release_key
from triage.model.errors import BadInput, MachineFault, without_credentials
from triage.model.finding import Axis, Boundary, Commit, Head
from triage.model.lock import Lock
from triage.model.observation import Result
from triage.model.pins import PYTHON, Pins, name_of, with_pins
from triage.releases.repository import NoHistory, Repository, repository_in
from triage.search.history import Mark
from triage.search.ranges import make_range

_MOST_CANDIDATES = 50


def trace_to_commits(
    inquiry: Inquiry,
    base: Baseline,
    axis: Axis,
    addresses: Mapping[str, str],
    only_named: bool,
    *,
    commits: bool,
    head: bool,
) -> Axis:
    if axis.package == PYTHON or not axis.ranges:
        return axis
    tracer = _Tracer(inquiry, base, axis, addresses.get(axis.package), only_named)
    if commits:
        ranges = [
            make_range(r.first_bad, r.last_bad, list(map(tracer.boundary, r.boundaries))) for r in axis.ranges
        ]
        axis = replace(axis, ranges=tuple(ranges))
    if head and not axis.ranges[-1].first_fixed:
        try:
            axis = replace(axis, head=tracer.head(axis.ranges[-1].last_bad))
        except NoHistory as why:
            inquiry.note(f"The default branch of {axis.package} was not tried: {why}.")
    return axis


def lock_with_commits(inquiry: Inquiry, versions: Pins, pins: Sequence[str]) -> Lock:
    """`pins` are of the form `P @ git+URL@REF`."""
    neighbour, builds = inquiry.locks.vary(inquiry.reporter, versions), []
    for pin in pins:
        try:
            requirement = Requirement(pin)
        except InvalidRequirement as error:
            raise BadInput(f"--pin {pin}: expected 'PACKAGE @ git+URL@REF'.") from error
        location, hash_sign, fragment = (requirement.url or "").partition("#")
        parts = re.fullmatch(r"(git\+[a-z]+://[^/]*/[^@]*)(?:@(.+))?", location)
        if not parts:
            raise BadInput(f"--pin {pin}: expected 'PACKAGE @ git+URL@REF'.")
        try:
            repository = Repository(
                parts[1] + hash_sign + fragment, inquiry.bench.toolchains.cache, inquiry.bench.supervisor
            )
            repository.update()
            if not (commit := repository.commit_of(parts[2] or "HEAD")):
                raise BadInput(f"--pin {without_credentials(pin)}: the repository has no {parts[2]}.")
            builds.append(_build(inquiry, repository, name_of(requirement), commit, neighbour, None))
        except NoHistory as why:
            raise MachineFault(f"{why}.") from why
        inquiry.note(f"{name_of(requirement)} was built from commit {commit}.")
    return inquiry.locks.with_builds(inquiry.reporter, neighbour, builds, None)


def _build(
    inquiry: Inquiry, repository: Repository, package: str, commit: str, lock: Lock, as_of: datetime | None
) -> Build:
    builder = inquiry.bench.toolchains[replace(inquiry.locks.index.sources, buildable=None)].builder
    with inquiry.bench.progress.working(f"building {package} {commit[:10]}"):
        return builder.build(package, commit, lock.python, as_of, partial(repository.check_out, commit))


class _Tracer:
    def __init__(
        self, inquiry: Inquiry, base: Baseline, axis: Axis, address: str | None, only_named: bool
    ) -> None:
        self._inquiry, self._base, self._axis = inquiry, base, axis
        self._address, self._only_named = address, only_named

    def boundary(self, boundary: Boundary) -> Boundary:
        try:
            if self._axis.failure_rate:
                raise NoHistory("the script is flaky, and commits are run only once")
            neighbour = self._released(boundary.after).lock
            assert neighbour
            tags = [
                self._repository.tag_of(self._axis.package, each)
                for each in (boundary.before, boundary.after)
            ]
            boundary = replace(boundary, compare_url=self._link("compare", "...".join(map(quote, tags))))
            found = self._search(self._trier(neighbour, neighbour.as_of), [boundary.before, boundary.after])
        except NoHistory as why:
            return replace(boundary, no_commit=str(why))
        if found.doubt:
            candidates = tuple(map(self._describe, found.commits[-_MOST_CANDIDATES:]))
            return replace(boundary, candidates=candidates, no_commit=found.doubt)
        return replace(boundary, commit=self._describe(found.commits[0], found.merge))

    def head(self, last_bad: str) -> Head:
        repository, package = self._repository, self._axis.package
        listed = [each.version for each in self._inquiry.locks.index.releases(package) if each.is_stable]
        if listed and listed[-1] > Version(self._axis.releases[-1]):
            raise NoHistory(f"releases after {self._axis.releases[-1]} were not searched")
        repository.update()
        neighbour, tip = self._released(last_bad).lock, repository.commit_of("HEAD")
        if not (neighbour and tip):
            raise NoHistory("the repository has no default branch")
        attempt = self._trier(neighbour, None)
        result = attempt(tip)
        head = Head(self._describe(tip), result.outcome)
        if not result.outcome.is_good:
            return head
        try:
            found = self._search(attempt, [last_bad], tip)
            # Releases after the last bad one that could not be tested may have it already.
            fixed = found.commits[0]
            released = (
                last_bad != self._axis.releases[-1]
                and repository.fork(fixed, self._tagged(self._axis.releases[-1])) == fixed
            )
            if not (found.doubt or released):
                head = replace(head, fixed_by=self._describe(fixed, found.merge))
        except NoHistory as why:
            self._inquiry.note(f"The default branch of {package} is good, but no commit is named: {why}.")
        usable = head.fixed_by.hash if head.fixed_by and attempt(head.fixed_by.hash).is_advisable else tip
        inside = f"#subdirectory={repository.subdirectory}" if repository.subdirectory else ""
        requirement = f"{package} @ git+{re.sub('(?<=https://)[^/]+@', '', repository.url)}@{usable}{inside}"
        return replace(head, requirement=requirement if attempt(usable).is_advisable else None)

    def _search(
        self, attempt: Callable[[str], Result], releases: Sequence[str], tip: str | None = None
    ) -> Culprits:
        marks: dict[str, Mark] = {}
        for version in releases:
            commit, expected = self._tagged(version), self._axis.cells[version].outcome
            marks[commit] = Mark.of(expected)
            if Mark.of((got := attempt(commit)).outcome) is not marks[commit]:
                reason = f" ({got.explanation})" if got.explanation else ""
                raise NoHistory(
                    f"the tag of {version} gives '{got.outcome}'{reason} where the release gave '{expected}'"
                )
        search = CommitSearch(
            self._inquiry, self._axis.package, self._repository, lambda c: Mark.of(attempt(c).outcome)
        )
        ends = [*marks, *([tip] if tip else [])]
        return search.between(ends[0], ends[-1])

    def _trier(self, neighbour: Lock, as_of: datetime | None) -> Callable[[str], Result]:
        inquiry, package = self._inquiry, self._axis.package
        held = {name: Version(version) for name, version in self._axis.held.items() if name != PYTHON}
        base = replace(self._base, requirements=tuple(with_pins(self._base.requirements, held)))
        sides = {
            side
            for span in self._axis.ranges
            for side in (span.last_good, span.first_bad, span.last_bad, span.first_fixed)
        }

        def resolve(commit: str) -> Lock:
            build = _build(inquiry, self._repository, package, commit, neighbour, as_of)
            lock = inquiry.locks.with_builds(base, neighbour, [build], as_of)
            # A commit that builds a release's very files, among the same dependencies, has been run already.
            for version in sorted(filter(None, sides)):
                release = inquiry.locks.index.release(package, Version(version))
                if (
                    release
                    and inquiry.bench.evidence.content(release) == build.content
                    and Version(build.version) == release.version
                ):
                    released = self._released(version).lock
                    if released and released.differences(lock).keys() <= {package}:
                        return released
            return lock

        @cache
        def attempt(commit: str) -> Result:
            return inquiry.try_lock(partial(resolve, commit), f"{package} at {commit[:10]}")

        return attempt

    def _released(self, version: str) -> Result:
        pins = {
            name: Version(each) for name, each in {**self._axis.held, self._axis.package: version}.items()
        }
        return self._inquiry.try_cell(self._base, pins, afresh=self._axis.cells[version].resolved_afresh)

    def _tagged(self, version: str) -> str:
        commit = self._repository.commit_of(
            f"refs/tags/{self._repository.tag_of(self._axis.package, version)}"
        )
        if not commit:
            raise NoHistory(f"the tag of {version} is not a commit")
        return commit

    @cached_property
    def _published_address(self) -> str | None:
        bench, package = self._inquiry.bench, self._axis.package
        versions = (self._axis.ranges[-1].first_fixed, self._axis.ranges[-1].last_bad, self._axis.start)
        for version in filter(None, versions):
            release = self._inquiry.locks.index.release(package, Version(version))
            metadata = bench.evidence.metadata(release) if release else ""
            # An sdist has been built by now, and its wheel lies in uv's cache.
            for folder in (
                ()
                if metadata
                else bench.toolchains.downloads.unpacked().get(release_key(package, version), ())
            ):
                metadata += "".join(
                    path.read_text(errors="replace") for path in folder.glob("*.dist-info/METADATA")
                )
            if address := repository_in(metadata):
                return address
        return None

    @cached_property
    def _opened(self) -> Repository | NoHistory:
        bench, package = self._inquiry.bench, self._axis.package
        if not self._address and (self._only_named or bench.is_sandboxed(self._inquiry.scenario)):
            return NoHistory(f"no repository of {package} is named as one to build from")
        if not (address := self._address or self._published_address):
            return NoHistory(f"{package} names no repository in its metadata; give --repo {package}=URL")
        try:
            with bench.progress.working(f"fetching {without_credentials(address)}"):
                return Repository(address, bench.toolchains.cache, bench.supervisor)
        except NoHistory as why:
            return why

    @property
    def _repository(self) -> Repository:
        if isinstance(self._opened, NoHistory):
            raise NoHistory(str(self._opened))
        return self._opened

    def _link(self, kind: str, what: str) -> str | None:
        for address in (self._repository.url, self._published_address or ""):
            if web := re.match(
                r"(?:(https?)://(?:[^/@]+@)?|ssh://git@|git@)([\w.-]+(?::\d+)?)[:/]([^#]+?)(?:\.git)?/?(?:#|$)",
                address,
            ):
                on_gitlab = "gitlab" in web[2]
                place = f"-/{kind.replace('pull', 'merge_requests')}" if on_gitlab else kind
                return f"{web[1] or 'https'}://{web[2]}/{web[3]}/{place}/{what}"
        return None

    def _describe(self, commit: str, merge: str | None = None) -> Commit:
        subject = self._repository.subject(commit)
        texts = (subject, self._repository.subject(merge) if merge else "")
        number = next(
            (found for text in texts if (found := re.search(r"(?:\(|[Pp]ull request )[#!](\d+)", text))), None
        )
        return Commit(
            commit, subject, self._link("commit", commit), self._link("pull", number[1]) if number else None
        )
