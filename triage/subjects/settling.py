"""From an environment as it was found to the exact packages that the first probe installs."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import PathDistribution

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from triage.envs.copies import WorkingCopies
from triage.envs.interpreters import OLDEST
from triage.envs.locks import Locks
from triage.intake.environments.wanted import Wanted
from triage.model.cause import Cause, Unavailable
from triage.model.environment import Environment, FromIndex, Package, as_version
from triage.model.errors import BadInput
from triage.model.header import UvTable
from triage.model.lock import Interpreter, Lock
from triage.model.names import is_popular
from triage.model.pins import holds_here, name_of, parse_requirements, with_pins
from triage.model.progress import Notes
from triage.model.subject import Command, Declared, Dependency, LocalProject, Needs
from triage.releases.index import Index
from triage.subjects.environment import python_for
from triage.subjects.installed import FoundEnvironment
from triage.subjects.project import Project
from triage.subjects.protocol import Machine
from triage.subjects.requirements import Gathered, Metadata, as_dependency, at_address, declared_by
from triage.subjects.snapshot import Snapshot
from triage.subjects.stand_ins import StandIns


@dataclass(frozen=True)
class Additions:
    """What a notebook, or `uv run --with`, installs over its environment."""

    stated: Environment = field(default_factory=Environment)
    upgraded: Collection[str] = ()
    python: str | None = None


@dataclass
class Settler:
    found: FoundEnvironment
    project: Project | None
    wanted: Wanted
    snapshot: Snapshot
    command: Command
    index: Index
    machine: Machine
    may_build: bool
    may_be_broken: bool = False
    notes: Notes = field(default_factory=Notes)
    _asked: list[Requirement] = field(default_factory=list)
    _refusal: tuple[Cause, str] | None = None

    def settle(self, python: str | None, additions: Additions) -> tuple[Command, Needs]:
        found, interpreter = self.found, self._interpreter(python, additions)
        tools = self.machine.toolchains[self.index.sources]
        stand_ins = StandIns(
            found,
            self.snapshot.copy,
            interpreter,
            self.index,
            tools,
            self.machine.evidence,
            self.may_build,
            self.notes,
        )
        stated, added = map(stand_ins.in_pips_terms, (found.stated, additions.stated))
        gathered = Gathered(cache(lambda project: self._metadata(project, interpreter)))
        if found.metadata or found.interpreter:
            gathered.projects = {package.name: Project(folder) for package, folder in stated.folders}
            packages = _exact(stated, gathered.projects)
        else:
            packages = self._from_file(stated, gathered, stand_ins)
        if added.entries:
            packages |= self._added(added, additions.upgraded, packages, gathered, interpreter)
        packages, borrowed = stand_ins.installable(packages)
        projects = tuple(self._local(name, project) for name, project in sorted(gathered.projects.items()))
        declared = dict.fromkeys(self._declared(gathered, interpreter, added))
        needs = Needs(
            found.origin,
            requires_python=self._supported_pythons(),
            direct=tuple(self._direct(gathered, added, interpreter)),
            installed=self.index.with_local_builds(Lock(interpreter, packages)),
            sources=self.index.sources,
            supplied=tuple(sorted({*gathered.projects, *borrowed, *self._missing})),
            declared=tuple(each for each in declared if _is_in_force(each.requirement, packages)),
            asked=() if found.metadata or stated.is_complete else tuple(self._asked),
            refusal=self._refusal,
        )
        return replace(
            self.command, projects=projects, borrowed=tuple(found.metadata[name] for name in borrowed)
        ), needs

    @property
    def _missing(self) -> list[str]:
        """Packages whose folder is gone. The index's package of such a name may be a stranger's."""
        return list(filter(None, self.found.stated.in_missing_folders))

    def _interpreter(self, python: str | None, additions: Additions) -> Interpreter:
        own, stated, project = self.found.interpreter, self.found.stated, self.project
        if own and (not python or f"{own.version}.".startswith(f"{python}.")):
            if own.version < OLDEST:
                raise BadInput(
                    f"{self.found.origin} has Python {own.version}, "
                    f"and probes need {OLDEST} or later. Try --python {OLDEST}."
                )
            return own
        if named := as_version(python or python_for(stated, project) or additions.python):
            wanted = SpecifierSet(f"=={named.major}.{named.minor}.*")
        else:
            wanted = SpecifierSet(stated.requires_python or (project.requires_python if project else ""))
        # Only what is installed on every Python can say which suits best.
        pins = {
            e.name: v
            for e in stated.entries
            if not (e.marker or _is_elsewhere(e)) and (v := as_version(e.version))
        }
        self.index.fetch_all(pins)
        releases = [
            release for name, version in pins.items() if (release := self.index.release(name, version))
        ]
        chosen = self.machine.pythons.for_header(wanted, releases)[0]
        if not wanted.contains(chosen.version):
            self.notes.add(f"No Python{wanted} is at hand, so Python {chosen.version} was used.")
        return chosen

    def _from_file(self, stated: Environment, gathered: Gathered, stand_ins: StandIns) -> dict[str, str]:
        project, from_project = self.project, self.found.from_project
        if project and from_project and not stated.is_complete:
            gathered.add_main(project, replace(self.wanted, tests=True))
        elif project:
            gathered.add_project(project, ())
        for package, folder in stated.folders:
            gathered.add_project(Project(folder), package.extras, install=True)
        exact = _exact(stated, gathered.projects)
        if stated.is_complete:
            return self._with_what_is_new(exact, gathered, stand_ins.python) if from_project else exact
        if self.may_be_broken and self.wanted.tests:  # The test runner, where the project's files forget it.
            gathered.add(
                map(Requirement, sorted(filter(is_popular, self.wanted.packages - {*gathered.projects}))),
                None,
            )
        if from_project or self.may_be_broken:
            return self._resolve_listed(stated, stated.requirements, exact, gathered, stand_ins.python)
        # The file says what is installed, whatever the project would prefer.
        gathered.requirements = [each for each in gathered.requirements if name_of(each) not in exact]
        kept = stand_ins.installable(exact)[0]
        listed = [each for each in stated.requirements if name_of(each) in kept or name_of(each) not in exact]
        listed = with_pins(listed, {name: v for name, value in kept.items() if (v := as_version(value))})
        try:
            return self._resolve_listed(stated, listed, kept, gathered, stand_ins.python)
        except BadInput:
            if not kept:
                raise
        # pip installs packages that rule each other out, and that may be the very bug.
        gathered.requirements = [each for each in gathered.requirements if name_of(each) not in kept]
        return self._resolve_listed(stated, (), kept, gathered, stand_ins.python) | kept

    def _resolve_listed(
        self,
        stated: Environment,
        listed: Sequence[Requirement],
        exact: Mapping[str, str],
        gathered: Gathered,
        python: Interpreter,
    ) -> dict[str, str]:
        gathered.add(listed, None)
        addresses = stated.addresses
        wanted = [
            at_address(e, addresses[name_of(e)]) if name_of(e) in addresses else e
            for e in gathered.requirements
        ]
        limits = self.project.workspace.uv_limits if self.project and self.found.from_project else UvTable()
        return self._resolve(wanted, python, exact, gathered.projects, _constrained(limits, stated))

    def _with_what_is_new(
        self, locked: dict[str, str], gathered: Gathered, python: Interpreter
    ) -> dict[str, str]:
        """A lock may be older than what the project declares. Its tool would then bring it up to date."""
        limits = self.project.workspace.uv_limits if self.project else UvTable()
        overridden = {name_of(Requirement(each)) for each in limits.override_dependencies}
        unmet = [
            each
            for each in gathered.requirements
            if holds_here(each.marker, python.version)
            and name_of(each) not in {*overridden, *gathered.projects}
            and not _is_met(each, locked)
        ]
        if not unmet:
            return locked
        names = ", ".join(dict.fromkeys(map(name_of, unmet)))
        self.notes.add(
            f"{self.found.origin} does not have {names} as the project asks, so that was resolved now."
        )
        staying = with_pins(map(Requirement, Lock(python, locked).requirements()), _free(locked))
        return self._resolve([*unmet, *staying], python, locked, gathered.projects, limits)

    def _added(
        self,
        added: Environment,
        upgraded: Collection[str],
        packages: Mapping[str, str],
        gathered: Gathered,
        python: Interpreter,
    ) -> dict[str, str]:
        more = Gathered(gathered.read, projects=gathered.projects)
        more.add(added.requirements, None)
        for package, folder in added.folders:
            more.add_project(Project(folder), package.extras, install=True)
        kept = {name: version for name, version in packages.items() if name not in upgraded}
        return self._resolve(more.requirements, python, kept, more.projects, _constrained(UvTable(), added))

    def _resolve(
        self,
        wanted: Sequence[Requirement],
        python: Interpreter,
        prefer: Mapping[str, str],
        supplied: Collection[str],
        limits: UvTable,
    ) -> dict[str, str]:
        supplied = (*supplied, *self._missing)
        needs = Needs(self.found.origin, uv=limits, supplied=supplied)
        resolver = self.machine.toolchains[self.index.sources].resolver
        locks = Locks(needs, self.index, resolver, self.machine.pythons, self.notes)
        self._asked += (wanted := [each for each in wanted if name_of(each) not in supplied])
        try:
            return dict(locks.resolve(wanted, python, None, prefer).packages)
        except Unavailable as failure:
            if self.may_be_broken:
                self._refusal = failure.cause, f"On Python {python.minor}, {self.found.origin} {failure}"
                return {}
            raise BadInput(
                f"On Python {python.minor}, {self.found.origin} {failure}. "
                "Name another Python with --python, or an environment with --env."
            ) from failure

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
        must_build = self.may_be_broken and self.may_build and project.is_package
        if project.is_static and (project.name or not project.is_package) and not must_build:
            return Metadata(project.name or "", project.requirements())
        if not self.may_build:
            raise BadInput(
                f"Reading the requirements of {project.folder} would run its code outside the sandbox. "
                "Leave out --sandbox if you trust it."
            )
        command = replace(self.command, projects=(self._local(project.folder.name, project),))
        toolchains = self.machine.toolchains
        try:
            with closing(WorkingCopies(toolchains.slots)) as copies:
                with copies.lease(command, python, toolchains[self.index.sources].projects) as copy:
                    built = PathDistribution(copy.built[0].info)
                    if tools := copy.built[0].tools:
                        self.notes.add(f"{built.name} itself builds only with {tools}.")
        except Unavailable as failure:
            if self.may_be_broken:
                self.notes.add(
                    f"{failure.reason.rstrip('.')[:300]}. It was run from its folder, and not installed."
                )
                return Metadata("", project.requirements() if project.is_static else [])
            raise BadInput(f"{failure} Fix that, or name a working environment with --env.") from failure
        return Metadata(
            canonicalize_name(built.name),
            project.requirements() if project.is_static else _requirements_of(built),
        )

    def _supported_pythons(self) -> SpecifierSet:
        """A malformed one must not stop a run in an environment that is installed."""
        with suppress(InvalidSpecifier):
            return SpecifierSet(self.project.requires_python if self.project else "")
        return SpecifierSet()

    def _direct(self, gathered: Gathered, added: Environment, python: Interpreter) -> list[Dependency]:
        project, listed = self.project, list[Requirement]()
        if project and (project.is_static or not self.found.interpreter):
            listed = gathered.read(project).requirements
        elif project:
            installed = (
                info for name, info in self.found.metadata.items() if gathered.projects.get(name) == project
            )
            listed = [each for info in installed for each in _requirements_of(PathDistribution(info))]
        if project and not listed and (stated := project.listed.get(project.folder / "requirements.txt")):
            listed = stated.on(python.version).requirements
        own = project and project.name
        return [as_dependency(each) for each in (*added.requirements, *listed) if name_of(each) != own]

    def _declared(self, gathered: Gathered, python: Interpreter, added: Environment) -> list[Declared]:
        declared = [Declared(added.origin, each) for each in added.requirements]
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
        for path, stated in self.project.listed.items() if self.project else ():
            here = stated.on(python.version)
            limits = map(Requirement, here.constraint_lines)
            declared += [Declared(os.path.relpath(path), each) for each in (*here.requirements, *limits)]
        return [
            each
            for each in declared
            if each.requirement.specifier and holds_here(each.requirement.marker, python.version)
        ]


def _is_in_force(requirement: Requirement, packages: Mapping[str, str]) -> bool:
    """One that the environment already breaks does not stand in a cure's way."""
    version = as_version(packages.get(name_of(requirement)))
    return bool(version and requirement.specifier.contains(version, prereleases=True))


def _is_met(requirement: Requirement, locked: Mapping[str, str]) -> bool:
    value = locked.get(name_of(requirement))
    return bool(value and ("://" in value or _is_in_force(requirement, locked)))


def _is_elsewhere(package: Package) -> bool:
    """Whether it may be on no index, which is then not asked about it."""
    return not (package.source is None or isinstance(package.source, FromIndex))


def _exact(stated: Environment, supplied: Collection[str]) -> dict[str, str]:
    return {
        name: value for name, value in (stated.packages | stated.addresses).items() if name not in supplied
    }


def _free(locked: Mapping[str, str]) -> dict[str, None]:
    return {name: None for name, value in locked.items() if "://" not in value}


def _constrained(limits: UvTable, stated: Environment) -> UvTable:
    lines = (*limits.constraint_dependencies, *stated.constraint_lines)
    return limits.model_copy(update={"constraint_dependencies": lines})


def _requirements_of(installed: PathDistribution) -> list[Requirement]:
    return parse_requirements(installed.requires or ())
