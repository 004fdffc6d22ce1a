"""From an environment as it was found to the exact packages that the first probe installs."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import PathDistribution

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from triage.envs.choice import InterpreterChoice
from triage.envs.copies import WorkingCopies
from triage.envs.interpreters import OLDEST
from triage.envs.locks import Locks
from triage.envs.toolchain import Toolchains
from triage.intake.environment_file import read_environment
from triage.model.cause import Cause, Unavailable
from triage.model.environment import as_version
from triage.model.errors import BadInput
from triage.model.header import UvTable
from triage.model.lock import Interpreter, Lock
from triage.model.pins import holds_here, name_of
from triage.model.progress import Notes
from triage.model.subject import Command, Declared, Dependency, LocalProject, Needs
from triage.releases.index import Index, local_path
from triage.subjects.environment import FoundEnvironment
from triage.subjects.project import Project
from triage.subjects.requirements import Gathered, Metadata, as_dependency, at_address, declared_by
from triage.subjects.snapshot import Snapshot


@dataclass(frozen=True)
class Additions:
    """What a notebook installs over its environment."""

    requirements: Sequence[Requirement] = ()
    upgraded: Collection[str] = ()
    python: str | None = None


@dataclass
class Settler:
    found: FoundEnvironment
    project: Project | None
    snapshot: Snapshot
    command: Command
    index: Index
    toolchains: Toolchains
    pythons: InterpreterChoice
    may_build: bool
    notes: Notes = field(default_factory=Notes)

    def settle(self, python: str | None, additions: Additions) -> tuple[Command, Needs]:
        found, stated = self.found, self.found.stated
        interpreter = self._interpreter(python, additions)
        gathered = Gathered(cache(lambda project: self._metadata(project, interpreter)))
        if found.interpreter:
            gathered.projects = {name: Project(folder) for name, folder in stated.folders}
            packages = {
                n: stated.addresses.get(n, v)
                for n, v in stated.packages.items()
                if n not in gathered.projects
            }
        else:
            packages = self._resolved(gathered, interpreter)
        if additions.requirements:
            kept = {name: version for name, version in packages.items() if name not in additions.upgraded}
            packages |= self._resolve(additions.requirements, interpreter, kept, gathered.projects, UvTable())
        packages, borrowed = self._installable(packages, interpreter)
        projects = tuple(self._local(name, project) for name, project in sorted(gathered.projects.items()))
        needs = Needs(
            found.origin,
            requires_python=self._supported_pythons(),
            direct=tuple(self._direct(gathered, additions)),
            installed=self.index.with_local_builds(Lock(interpreter, packages)),
            sources=self.index.sources,
            supplied=tuple(sorted([*gathered.projects, *borrowed])),
            declared=tuple(
                each
                for each in dict.fromkeys(self._declared(gathered, interpreter, additions))
                if _is_in_force(each.requirement, packages)
            ),
        )
        return replace(
            self.command, projects=projects, borrowed=tuple(found.metadata[name] for name in borrowed)
        ), needs

    def _interpreter(self, python: str | None, additions: Additions) -> Interpreter:
        own = self.found.interpreter
        if own and (not python or f"{own.version}.".startswith(f"{python}.")):
            if own.version < OLDEST:
                raise BadInput(
                    f"{self.found.origin} has Python {own.version}, "
                    f"and probes need {OLDEST} or later. Try --python {OLDEST}."
                )
            return own
        pinned = (
            self.project
            and (file := self.project.workspace.folder / ".python-version").is_file()
            and file.read_text().strip()
        )
        named = as_version(python or self.found.stated.python or pinned or additions.python)
        wanted = SpecifierSet(
            f"=={named.major}.{named.minor}.*"
            if named
            else self.project.requires_python
            if self.project
            else ""
        )
        versions = self.found.stated.versions
        self.index.fetch_all(versions)
        releases = [
            release for name, version in versions.items() if (release := self.index.release(name, version))
        ]
        chosen = self.pythons.in_order(wanted, releases)[0]
        if not wanted.contains(chosen.version):
            self.notes.add(f"No Python{wanted} is at hand, so Python {chosen.version} was used.")
        return chosen

    def _resolved(self, gathered: Gathered, python: Interpreter) -> dict[str, str]:
        found, stated, project = self.found, self.found.stated, self.project
        locked = {name: str(version) for name, version in stated.versions.items()} | stated.addresses
        if project and found.from_project:
            gathered.add_main(project, canonicalize_name(self.command.program_name))
        elif project:
            gathered.add_project(project, ())
            # The file says what is installed, whatever the project would prefer.
            gathered.requirements = [each for each in gathered.requirements if name_of(each) not in locked]
        for _, folder in stated.folders if not (found.is_lock and found.from_project) else ():
            gathered.add_project(Project(folder), (), install=True)
        locked = {name: value for name, value in locked.items() if name not in gathered.projects}
        if found.is_lock and not found.from_project:
            return {name: value for name, value in locked.items() if self._suits(name, value, python)}
        if not found.is_lock:
            locked = self._installable(locked, python)[0]
            unpinned = [
                each
                for each in map(Requirement, stated.requirements)
                if found.from_project or name_of(each) not in {*stated.packages, *stated.addresses}
            ]
            gathered.add([*unpinned, *map(Requirement, Lock(python, locked).requirements())], None)
        wanted = [
            at_address(each, stated.addresses[name_of(each)]) if name_of(each) in stated.addresses else each
            for each in gathered.requirements
            if name_of(each) not in gathered.projects
        ]
        limits = project.workspace.uv_limits if project and found.from_project else UvTable()
        try:
            resolved = self._resolve(wanted, python, locked, gathered.projects, limits)
        except BadInput:
            if found.from_project or not locked:
                raise
            return locked  # pip installs packages that rule each other out, and that may be the very bug.
        return {name: locked.get(name, version) for name, version in resolved.items()}

    def _resolve(
        self,
        wanted: Sequence[Requirement],
        python: Interpreter,
        prefer: Mapping[str, str],
        supplied: Collection[str],
        limits: UvTable,
    ) -> dict[str, str]:
        needs = Needs(self.found.origin, uv=limits, supplied=tuple(supplied))
        locks = Locks(
            needs, self.index, self.toolchains[self.index.sources].resolver, self.pythons, self.notes
        )
        try:
            return dict(locks.resolve(wanted, python, None, prefer).packages)
        except Unavailable as failure:
            raise BadInput(
                f"On Python {python.minor}, {self.found.origin} {failure}. "
                "Name another Python with --python, or an environment with --env."
            ) from failure

    def _suits(self, name: str, value: str, python: Interpreter) -> bool:
        """A lock file lists the packages of every platform."""
        release = (version := as_version(value)) and self.index.release(name, version)
        return not release or any(
            file.is_wheel_for(python.version) or (not file.is_wheel and file.accepts(python.version))
            for file in release.files
        )

    def _installable(
        self, packages: Mapping[str, str], python: Interpreter
    ) -> tuple[dict[str, str], list[str]]:
        """Those that can be installed again, and the names of those to copy from the user's installation."""
        self.index.fetch_all(
            name for name, value in packages.items() if "://" not in value or value.startswith("file:")
        )
        kept, borrowed = {}, []
        for name, value in packages.items():
            try:
                kept[name] = self._on_index(name, value, python)
            except Unavailable as failure:
                if name != "pip" and (info := self.found.metadata.get(name)) and (info / "RECORD").exists():
                    borrowed.append(name)
                    self.notes.add(
                        f"{name} {value} {failure}, so it is copied from {self.found.origin} and not searched."
                    )
                elif name != "pip":
                    self.notes.add(f"{name} {value} {failure}, so it was left out.")
        return kept, borrowed

    def _on_index(self, name: str, value: str, python: Interpreter) -> str:
        if "://" in value:
            # A wheel that was installed from a file is the index's own if it has the same name and size.
            path = local_path(value)
            files = (
                (release, file)
                for release in (self.index.releases(name) if path else ())
                for file in release.files
            )
            return next(
                (
                    str(r.version)
                    for r, f in files
                    if path and path.is_file() and (f.name, f.size) == (path.name, path.stat().st_size)
                ),
                value,
            )
        version = as_version(value)
        release = version and (
            self.index.release(name, version) or self.index.release(name, Version(version.public))
        )
        if not release:
            raise Unavailable(Cause.CONFLICT, "is not on the index")
        if release.version != version:
            self.notes.add(f"{name} {version} is not on the index, so {release.version} stands for it.")
        if not release.has_wheel_for(python.version):
            self.toolchains[self.index.sources].installer.try_out(Lock(python, {name: str(release.version)}))
        return str(release.version)

    def _local(self, name: str, project: Project) -> LocalProject:
        if (
            not project.folder.is_relative_to(self.snapshot.original)
            or not (self.snapshot.copy / self.snapshot.relative(project.folder)).is_dir()
        ):
            raise BadInput(
                f"{project.folder} is required, but is not among the project's files. "
                "Install it, and name that environment with --env."
            )
        return LocalProject(name, self.snapshot.relative(project.folder), project.is_editable)

    def _metadata(self, project: Project, python: Interpreter) -> Metadata:
        if project.is_static and (project.name or not project.is_package):
            return Metadata(project.name or "", project.requirements())
        if not self.may_build:
            raise BadInput(
                f"Reading the requirements of {project.folder} would run its code outside the sandbox. "
                "Leave out --sandbox if you trust it."
            )
        command = replace(self.command, projects=(self._local(project.folder.name, project),))
        try:
            with closing(WorkingCopies(self.toolchains.slots)) as copies:
                with copies.lease(command, python, self.toolchains[self.index.sources].projects) as copy:
                    built = PathDistribution(copy.built[0].info)
        except Unavailable as failure:
            raise BadInput(f"{failure} Mend that, or name a working environment with --env.") from failure
        return Metadata(canonicalize_name(built.name), _requirements_of(built))

    def _supported_pythons(self) -> SpecifierSet:
        """A malformed one must not stop a run in an environment that is installed."""
        with suppress(InvalidSpecifier):
            return SpecifierSet(self.project.requires_python if self.project else "")
        return SpecifierSet()

    def _direct(self, gathered: Gathered, additions: Additions) -> list[Dependency]:
        project, listed = self.project, list[Requirement]()
        if project and (project.is_static or not self.found.interpreter):
            listed = gathered.read(project).requirements
        elif project:
            installed = (
                info for name, info in self.found.metadata.items() if gathered.projects.get(name) == project
            )
            listed = [each for info in installed for each in _requirements_of(PathDistribution(info))]
        if project and not listed and (path := project.folder / "requirements.txt").is_file():
            listed = list(map(Requirement, read_environment(path, strict=False).requirements))
        own = project and project.name
        return [as_dependency(each) for each in (*additions.requirements, *listed) if name_of(each) != own]

    def _declared(self, gathered: Gathered, python: Interpreter, additions: Additions) -> list[Declared]:
        declared = [Declared("the notebook", each) for each in additions.requirements]
        for name, info in self.found.metadata.items():
            project, installed = gathered.projects.get(name), PathDistribution(info)
            if not project:
                declared += [
                    Declared(f"{name} {installed.version}", each, name)
                    for each in _requirements_of(installed)
                    if "extra" not in str(each.marker)
                ]
            elif not project.is_static:
                declared += declared_by(project, _requirements_of(installed))
        for project in dict.fromkeys(
            [*([self.project] if self.project else []), *gathered.projects.values()]
        ):
            is_readable = project.is_static or not self.found.interpreter
            declared += declared_by(project, gathered.read(project).requirements if is_readable else ())
        for path in self.project.requirements_files if self.project else ():
            declared += [
                Declared(os.path.relpath(path), Requirement(each))
                for each in read_environment(path, strict=False).requirements
            ]
        return [
            each
            for each in declared
            if each.requirement.specifier and holds_here(each.requirement.marker, python.version)
        ]


def _is_in_force(requirement: Requirement, packages: Mapping[str, str]) -> bool:
    """One that the environment already breaks does not stand in a cure's way."""
    version = as_version(packages.get(name_of(requirement)))
    return bool(version and requirement.specifier.contains(version, prereleases=True))


def _requirements_of(installed: PathDistribution) -> list[Requirement]:
    found = []
    for text in installed.requires or ():
        try:
            found.append(Requirement(text))
        except InvalidRequirement:  # Old packages have some that today's rules refuse.
            continue
    return found
