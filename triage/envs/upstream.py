"""A dependency's repository: finding it, building its commits, and linking to them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from packaging.requirements import Requirement
from packaging.version import Version

from triage.envs.builder import Build, Builder
from triage.envs.downloads import release_key
from triage.envs.toolchain import Toolchains
from triage.model.errors import BadInput, MachineFault, without_credentials
from triage.model.finding import Commit
from triage.model.lock import Interpreter
from triage.model.pins import name_of
from triage.model.progress import Progress
from triage.process.supervisor import Supervisor
from triage.releases.evidence import Evidence
from triage.releases.index import Index
from triage.releases.repository import NoHistory, Repository, repository_in, split_reference

_WEB = re.compile(
    r"(?:(https?)://(?:[^/@]+@)?|ssh://git@|git@)([\w.-]+(?::\d+)?)[:/]([^#]+?)(?:\.git)?/?(?:#|$)"
)


@dataclass(frozen=True)
class Upstream:
    package: str
    repository: Repository
    builder: Builder
    progress: Progress

    def tagged(self, version: str) -> str:
        if commit := self.repository.commit_of(f"refs/tags/{self.repository.tag_of(self.package, version)}"):
            return commit
        raise NoHistory(f"the tag of {version} is not a commit")

    def build(self, commit: str, python: Interpreter, as_of: datetime | None) -> Build:
        with self.progress.working(f"building {self.package} {commit[:10]}"):
            return self.builder.build(
                self.package, commit, python, as_of, partial(self.repository.check_out, commit)
            )

    def requirement(self, commit: str) -> str:
        address, inside = re.sub("(?<=https://)[^/]+@", "", self.repository.url), self.repository.subdirectory
        return f"{self.package} @ git+{address}@{commit}{f'#subdirectory={inside}' if inside else ''}"

    def link(self, kind: str, what: str) -> str | None:
        """None for a folder, whose commits the package's own site may not have."""
        if not (web := _WEB.match(self.repository.url)):
            return None
        place = f"-/{kind.replace('pull', 'merge_requests')}" if "gitlab" in web[2] else kind
        return f"{web[1] or 'https'}://{web[2]}/{web[3]}/{place}/{what}"

    def describe(self, commit: str, merge: str | None = None) -> Commit:
        subject = self.repository.subject(commit)
        number = re.search(
            r"(?:\(|[Pp]ull request )[#!](\d+)",
            f"{subject}\n{self.repository.subject(merge) if merge else ''}",
        )
        return Commit(
            commit, subject, self.link("commit", commit), self.link("pull", number[1]) if number else None
        )


@dataclass(frozen=True)
class Upstreams:
    index: Index
    evidence: Evidence
    toolchains: Toolchains
    supervisor: Supervisor
    progress: Progress
    addresses: Mapping[str, str]
    only_named: bool
    """Building runs a repository's code, so for an untrusted subject no address is taken from metadata."""

    def open(self, package: str, versions: Sequence[str], address: str | None = None) -> Upstream:
        """`versions` are the releases whose metadata may name it. Raises NoHistory."""
        address = address or self.addresses.get(package)
        if not address and self.only_named:
            raise NoHistory(f"no repository of {package} is named as one to build from")
        published = (self._published(package, version) for version in versions)
        if not (address := address or next(filter(None, published), None)):
            raise NoHistory(f"{package} names no repository in its metadata; give --repo {package}=URL")
        with self.progress.working(f"fetching {without_credentials(address)}"):
            repository = Repository(address, self.toolchains.cache, self.supervisor)
        builder = self.toolchains[replace(self.index.sources, buildable=None)].builder
        return Upstream(package, repository, builder, self.progress)

    def built(self, pin: str, python: Interpreter, option: str) -> tuple[Build, str]:
        """Of `PACKAGE @ git+URL@REF`, with the commit. Raises Unavailable."""
        try:
            requirement = Requirement(pin)
            address, reference = split_reference(requirement.url or "")
        except ValueError as error:
            raise BadInput(
                f"{option} {without_credentials(pin)}: expected 'PACKAGE @ git+URL@REF'."
            ) from error
        try:
            upstream = self.open(name_of(requirement), (), address)
            upstream.repository.update()
            if not (commit := upstream.repository.commit_of(reference)):
                raise BadInput(f"{option} {without_credentials(pin)}: the repository has no {reference}.")
            return upstream.build(commit, python, None), commit
        except NoHistory as why:
            raise MachineFault(f"{why}.") from why

    def _published(self, package: str, version: str) -> str | None:
        release = self.index.release(package, Version(version))
        if metadata := self.evidence.metadata(release) if release else "":
            return repository_in(metadata)
        # An sdist has been built by now, and its wheel lies in uv's cache.
        files = self.toolchains.downloads.metadata_of(release_key(package, version))
        return repository_in("".join(path.read_text(errors="replace") for path in files))
