"""What the user's projects require, followed through their extras and through each other."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from triage.model.pins import name_of
from triage.model.subject import Declared, Dependency
from triage.releases.index import local_path
from triage.subjects.project import FOR_TESTS, Project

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

    def add_main(self, project: Project, program: str) -> None:
        """With what its tests need: the default groups, and the extras and groups for tests or for this program."""

        def is_wanted(name: str, requirements: Iterable[Requirement]) -> bool:
            return bool(FOR_TESTS.fullmatch(name)) or (not provided and program in map(name_of, requirements))

        optional: dict[str, list[Requirement]] = {}
        for each in self.read(project).requirements:
            optional.setdefault(_extra_of(each), []).append(each)
        owners = dict.fromkeys((project, project.workspace))
        usual = [*optional.items(), *(pair for owner in owners for pair in owner.groups.items())]
        provided = any(
            program in map(name_of, listed) for name, listed in usual if not name or FOR_TESTS.fullmatch(name)
        )
        self.add_project(
            project, [extra for extra, listed in optional.items() if extra and is_wanted(extra, listed)]
        )
        for member in project.members:
            self.add_project(member, ())
        for owner in owners:
            for group, listed in owner.groups.items():
                if group in owner.default_groups or is_wanted(group, listed):
                    self.add(listed, owner)

    def add_project(self, project: Project, extras: Collection[str], *, install: bool = False) -> None:
        metadata = self.read(project)
        if install or project.is_package:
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
    return Requirement(
        _EXTRA.sub('python_version > "0"', str(requirement)).removesuffix('; python_version > "0"')
    )
