"""Where each package of the user's environment comes from: where their own tool would take it, or nowhere.

uv and `Index` take a package from the first index that has its name, unless it is tied to one. So a lock's
sources become ties, and pip's extra indexes, which pip merges with the main one, are sorted out here.
"""

import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

from packaging.requirements import Requirement
from packaging.version import Version

from triage.intake.environments import read_environment
from triage.model.environment import Environment, FromIndex
from triage.model.errors import BadInput
from triage.model.pins import holds_here, name_of, pinned_version
from triage.model.release import Release
from triage.model.sources import Sources, bare_index, is_pytorchs
from triage.releases.evidence import Evidence
from triage.releases.index import Index
from triage.releases.indexes import Indexes
from triage.subjects.project import Project

if TYPE_CHECKING:
    from triage.subjects.protocol import Machine

_TORCH_FAMILY = ("torch", "torchaudio", "torchvision")


def find_sources(
    stated: Environment, project: Project | None, machine: "Indexes | Machine", *, sandboxed: bool = False
) -> Sources:
    around = _what_the_project_says(project, stated.python)
    has_lock = (project and project.lock_file) or any(isinstance(e.source, FromIndex) for e in stated.entries)
    configured = [] if has_lock else machine.pips_places()
    if sandboxed:
        _check_confinable(stated.plus(around), configured, machine.index_for(Sources(), sandboxed=True))
        return Sources()
    return _SourceFinder(machine.index_for, machine.evidence).sources_of(stated, around, configured)


def _what_the_project_says(project: Project | None, python: str | None) -> Environment:
    """A virtualenv or a freeze does not say where its packages came from, but the project's other files may."""
    if not project:
        return Environment()
    around = project.indexes
    if not (lock := project.lock_file):
        return reduce(Environment.plus, project.listed.values(), around)
    with suppress(BadInput):
        locked = read_environment(lock)
        around = replace(around.plus(locked), python=python, unused=locked.unused)
    return around


def _check_confinable(stated: Environment, configured: Sequence[str], index: Index) -> None:
    """Code that needs a sandbox has no say in where packages come from. Nor may namesakes take their place.

    Nothing is requested before this check, since an address can carry the value of one of the user's variables.
    """
    own = stated.sources
    named = [own.index_url, *own.extra_index_urls, *own.find_links, *dict(own.package_indexes).values()]
    named += [*stated.extra_indexes, *(each for each in configured if not each.startswith("file:"))]
    named += [each.source.url for each in stated.entries if isinstance(each.source, FromIndex)]
    allowed = (*index.urls, *index.sources.find_links, *dict(index.sources.package_indexes).values())
    others = (bare_index(url) for url in named if url and not index.stands_for(url))
    if other := next((url for url in others if url not in map(bare_index, allowed)), None):
        raise BadInput(
            f"Some packages come from {other}, and sandboxed code cannot choose its own index. "
            f"If you trust that index, set it first: export UV_INDEX={shlex.quote(other)}"
        )


@dataclass(frozen=True)
class _SourceFinder:
    index_for: Callable[[Sources], Index]
    evidence: Evidence

    def sources_of(self, stated: Environment, around: Environment, configured: Sequence[str]) -> Sources:
        """`configured` are the places in pip's own settings."""
        usual = self.index_for(Sources())
        own = stated.sources.over(around.sources)
        places = [
            e for e in dict.fromkeys(stated.extra_indexes + around.extra_indexes) if not usual.stands_for(e)
        ]
        # A folder in pip's settings is mostly a store of public wheels, with one release of each.
        shared = [each for each in configured if each.startswith("file:")]
        places += [each for each in configured if each not in shared and not usual.stands_for(each)]
        if stated.is_complete and not any(version.local for version in stated.versions.values()):
            places = [each for each in places if not is_pytorchs(each)]
            own = replace(own, find_links=tuple(each for each in own.find_links if not is_pytorchs(each)))
        shared += [*own.find_links, *filter(is_pytorchs, places)]
        own = replace(
            own,
            index_url=None if own.index_url and usual.stands_for(own.index_url) else own.index_url,
            extra_index_urls=(*own.extra_index_urls, *(each for each in places if each not in shared)),
        )
        ties = dict(own.package_indexes) | self._locked(stated, around, own)
        wanted = [each.requirement() for each in stated.installed if each.name and each.source is None]
        wanted = [each for each in wanted if name_of(each) not in ties]
        if places and own.extra_index_urls:
            ties |= self._lacking_in_extras(wanted, own)
        if shared:
            ties |= self._claimed(wanted, shared, replace(own, package_indexes=tuple(ties.items())))
        index = self.index_for(own)
        # A tie says nothing where there is no other place to look.
        is_needed = {name: index.urls != (url,) or bool(own.find_links) for name, url in ties.items()}
        return replace(own, package_indexes=tuple(sorted(tie for tie in ties.items() if is_needed[tie[0]])))

    def _locked(self, stated: Environment, around: Environment, own: Sources) -> dict[str, str]:
        """Later entries win: a lock can hold one package from several indexes, for different extras."""
        elsewhere = (*around.unused, *around.entries, *around.installed)
        alike = (each for each in elsewhere if each.version == stated.packages.get(each.name))
        usual, index = self.index_for(Sources()), self.index_for(own)
        # A lock leaves out the login, which the settings for the same index may have.
        known = (*index.urls, *dict(index.sources.package_indexes).values(), *around.extra_indexes)
        spelled = {bare_index(url): url for url in reversed(known)}
        urls = {
            each.name: each.source.url
            for each in (*elsewhere, *alike, *stated.unused, *stated.installed)
            if isinstance(each.source, FromIndex)
        }
        return {
            name: usual.main if not url or usual.stands_for(url) else spelled.get(bare_index(url), url)
            for name, url in urls.items()
        }

    def _lacking_in_extras(self, wanted: Sequence[Requirement], own: Sources) -> dict[str, str]:
        """An extra index may hold a few releases of a public package. pip then takes the rest from the main one."""
        index = self.index_for(own)
        index.fetch_all(map(name_of, wanted))
        ties: dict[str, str] = {}
        for each in wanted:
            if index.releases(name := name_of(each)) and not _newest_for(each, index.releases(name)):
                others = (url for url in index.urls if _newest_for(each, index.releases_at(url, name)))
                ties |= {name: url} if (url := next(others, None)) else {}
        return ties

    def _claimed(self, wanted: Sequence[Requirement], places: Sequence[str], own: Sources) -> dict[str, str]:
        """The packages that these places have and the main index does not, with those that they require in turn."""
        index = self.index_for(replace(own, find_links=()))
        seen, ties = set(dict(own.package_indexes)), dict[str, str]()
        family = [Requirement(name) for name in _TORCH_FAMILY if any(map(is_pytorchs, places))]
        pending = [*family, *wanted]
        while pending:
            requirement = pending.pop()
            if (name := name_of(requirement)) in seen:
                continue
            seen.add(name)
            for place in places:
                if release := self._own_release(requirement, place, index, is_flat=place in own.find_links):
                    ties[name] = place
                    pending += self._required_by(release)
                    break
        return ties

    def _own_release(self, wanted: Requirement, place: str, index: Index, *, is_flat: bool) -> Release | None:
        """The release that pip would take from this place, unless that is just a copy of the main index's."""
        name, pin = name_of(wanted), pinned_version(wanted)
        public = Requirement(f"{name}=={pin.public}") if pin else wanted
        if is_pytorchs(place):
            is_worth_asking = (
                name in _TORCH_FAMILY or (pin and pin.local) or not _newest_for(public, index.releases(name))
            )
            return (
                _newest_for(wanted, index.releases_at(place, name, is_flat=is_flat))
                if is_worth_asking
                else None
            )
        if not (release := _newest_for(wanted, index.releases_at(place, name, is_flat=is_flat))):
            return None
        namesake = index.release(name, Version(release.version.public))
        return None if namesake and self.evidence.is_one_project(release, namesake) else release

    def _required_by(self, release: Release) -> list[Requirement]:
        return [e for e in self.evidence.requirements(release) if not e.url and holds_here(e.marker)]


def _newest_for(requirement: Requirement, releases: Iterable[Release]) -> Release | None:
    fitting = [each for each in releases if requirement.specifier.contains(each.version, prereleases=True)]
    return fitting[-1] if fitting else None
