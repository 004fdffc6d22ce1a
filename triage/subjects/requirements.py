"""What the user's projects require, followed through their extras and through each other."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from triage.intake.environments.wanted import Wanted
from triage.model.pins import ALWAYS, name_of
from triage.model.subject import Declared, Dependency
from triage.releases.index import local_path
from triage.subjects.project import Project

_EXTRA = re.compile(r"""extra == ["']([^"']+)["']""")


class Metadata(NamedTuple):
    name: str
    requirements: list[Requirement]


@dataclass
class Gathered:
    read: Callable[[Project], Metadata]
    requirements: list[Requirement] = field(default_factory=list)
    """Those that an index or an address supplies."""
    projects: dict[str, Project] = field(default_factory=dict)
    """Those that are installed from their folders."""
    _followed: set[tuple[Project, str]] = field(default_factory=set)

    def add_main(self, project: Project, wanted: Wanted) -> None:
        """With its default groups, and the extras and groups that are wanted."""
        extras: dict[str, list[str]] = {}
        for each in self.read(project).requirements:
            extras.setdefault(_extra_of(each), []).append(name_of(each))
        owners = dict.fromkeys((project, project.workspace))
        groups = {name: list(map(name_of, each)) for owner in owners for name, each in owner.groups.items()}
        defaults = [name for owner in owners for name in owner.default_groups]
        usual = [*extras.pop("", ()), *(each for name in defaults for each in groups.get(name, ()))]
        parts = {name: [*extras.get(name, ()), *groups.get(name, ())] for name in (*extras, *groups)}
        chosen = wanted.among(parts, usual)
        self.add_project(project, [name for name in chosen if name in extras])
        for member in project.members:
            self.add_project(member, ())
        for owner in owners:
            for name, listed in owner.groups.items():
                if name in (*chosen, *owner.default_groups):
                    self.add(listed, owner)

    def add_project(self, project: Project, extras: Collection[str], *, install: bool = False) -> None:
        metadata = self.read(project)
        if metadata.name and (install or project.is_package):
            self.projects.setdefault(metadata.name, project)
        for extra in ("", *map(canonicalize_name, extras)):
            if (project, extra) not in self._followed:
                self._followed.add((project, extra))
                self.add(
                    [_without_extra(each) for each in metadata.requirements if _extra_of(each) == extra],
                    project,
                )

    def add(self, requirements: Iterable[Requirement], owner: Project | None) -> None:
        for each in requirements:
            source = owner.sources.get(name_of(each)) if owner else None
            if owner and name_of(each) == self.read(owner).name:
                self.add_project(owner, each.extras)
            elif isinstance(source, Project):
                self.add_project(source, each.extras, install=True)
            elif each.url and (path := local_path(each.url)) and path.is_dir():
                self.add_project(Project(path.resolve()), each.extras, install=True)
            else:
                self.requirements.append(at_address(each, source) if source else each)


def declared_by(project: Project, requirements: Iterable[Requirement]) -> list[Declared]:
    file = next(
        (name for name in ("pyproject.toml", "setup.cfg", "setup.py") if (project.folder / name).exists()), ""
    )
    everything = [*requirements, *(each for listed in project.groups.values() for each in listed)]
    return [
        Declared(os.path.relpath(project.folder / file), _without_extra(each))
        for each in everything
        if each.specifier
    ]


def as_dependency(requirement: Requirement) -> Dependency:
    return Dependency(_without_extra(requirement), _extra_of(requirement))


def at_address(requirement: Requirement, address: str) -> Requirement:
    changed = Requirement(str(requirement))
    changed.url, changed.specifier = address, SpecifierSet()
    return changed


def _extra_of(requirement: Requirement) -> str:
    found = _EXTRA.search(str(requirement.marker))
    return canonicalize_name(found[1]) if found else ""


def _without_extra(requirement: Requirement) -> Requirement:
    return Requirement(_EXTRA.sub(ALWAYS, str(requirement)).removesuffix(f"; {ALWAYS}"))
