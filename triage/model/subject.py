"""What is run: a program, the files that it needs, and the environment in which it fails."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from triage.model.cause import Cause
from triage.model.draft import Draft
from triage.model.files import digest
from triage.model.header import SymptomTable, TriageTable, UvTable
from triage.model.lock import Lock, Summary
from triage.model.scenario import Scenario
from triage.model.sources import Sources
from triage.model.symptom import DeclaredSymptom
from triage.model.text import read_text

_LARGEST_SOURCE = 10**7


class LocalProject(NamedTuple):
    """A package that is installed from the user's own files."""

    name: str
    folder: str
    """Relative to `Command.files`."""
    editable: bool = True


@dataclass(frozen=True)
class Command:
    """A command line that runs among the user's files."""

    arguments: tuple[str, ...]
    files: Path
    """A snapshot of those files. Each probe gets a copy of it."""
    files_digest: str
    folder: str
    """Where it starts, relative to `files`."""
    environment: str
    """Where its packages come from, in the user's words."""
    script: str | None = None
    """The script that it runs, if it is one, relative to `folder`."""
    projects: tuple[LocalProject, ...] = ()
    borrowed: tuple[Path, ...] = ()
    """The `.dist-info` folders of packages that cannot be installed again, and are copied as they are."""
    tests: tuple[str, ...] = ()
    """If any, a test runner runs only these. An empty name stands for a sample of all."""

    def __str__(self) -> str:
        return shlex.join(self.arguments)

    @staticmethod
    def name_of(arguments: Sequence[str]) -> str:
        """The tool that a command line runs."""
        # After a script's name, `-m` is the script's own option.
        own = list(takewhile(lambda word: not word.endswith(".py"), arguments[:-1]))
        if arguments[0] == "python" and "-m" in own:
            return arguments[own.index("-m") + 1]
        return Path(arguments[0]).name

    @property
    def program_name(self) -> str:
        return self.name_of(self.arguments)

    @property
    def code_digest(self) -> str:
        borrowed = [(info.name, info.stat().st_mtime_ns) for info in self.borrowed]
        return digest(self.arguments, self.files_digest, self.folder, self.projects, borrowed, self.tests)

    @property
    def code(self) -> str:
        return self.source_of(self.script) if self.script else ""

    def source_of(self, file: str) -> str:
        path = self.files / self.folder / file
        return read_text(path) if os.path.isfile(path) and path.stat().st_size < _LARGEST_SOURCE else ""


class Declared(NamedTuple):
    """A requirement that does not bind the search, but that a cure may break."""

    by: str
    requirement: Requirement
    package: str | None = None
    """The installed package that declares it, unless the user does."""


class Dependency(NamedTuple):
    """What the user's project asks for by name."""

    requirement: Requirement
    extra: str = ""


@dataclass(frozen=True)
class Needs:
    """The environment in which the subject fails: requirements to resolve, or the exact packages."""

    origin: str
    """In the user's words, such as `.venv`."""
    requirements: tuple[Requirement, ...] = ()
    requires_python: SpecifierSet = field(default_factory=SpecifierSet)
    installed: Lock | None = None
    uv: UvTable = field(default_factory=UvTable)
    sources: Sources = field(default_factory=Sources)
    places: Mapping[str, str] = field(default_factory=dict)
    """The `file:line` at which each package is named."""
    supplied: tuple[str, ...] = ()
    """Packages that come from the user's own files, and so never from an index."""
    declared: tuple[Declared, ...] = ()
    direct: tuple[Dependency, ...] = ()
    asked: tuple[Requirement, ...] = ()
    """Where `installed` was resolved just now, what it was resolved from."""
    refusal: tuple[Cause, str] | None = None
    """Why that could not be resolved, for the one question that goes on without it."""

    def where(self, package: str) -> str:
        return self.places.get(package, self.origin)


@dataclass(frozen=True)
class Subject:
    name: str
    program: Scenario | Command
    needs: Needs
    typed: tuple[str, ...]
    """The words that name it on triage's command line."""
    location: str
    """A digest of where it lives, which tells apart two subjects of one name."""
    options: TriageTable = field(default_factory=TriageTable)
    symptom: DeclaredSymptom | None = None
    """The error that the user names."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Environment variables that the user passes to it."""
    scenario: Scenario | None = None
    """The file that keeps it. Without one, its finding is not a known bug."""
    notes: tuple[str, ...] = ()
    last_commit: datetime | None = None
    """When the project was last changed, and so probably worked."""
    start: Path = Path()
    """The user's own folder in which a command starts."""
    instrument: Literal["", "profile", "calls"] = ""
    """What it is watched for in a run that looks for the cause, and not for the symptom."""
    draft: Draft | None = None
    """Where it was made from a report."""
    said_to_work: Mapping[str, str] = field(default_factory=dict)
    """The report's working versions. They are tried first, and not believed."""

    @property
    def kind(self) -> str:
        return self.options.symptom.kind if self.options.symptom else "error"

    @property
    def sought(self) -> SymptomTable:
        return self.options.symptom or SymptomTable.model_construct()

    @property
    def watch(self) -> str:
        """What a probe is watched for, beyond its errors."""
        return self.instrument or ("" if self.kind == "error" else self.kind)

    @property
    def id(self) -> str:
        return (
            self.name if self.scenario else "-".join(filter(None, (self.name, self.watch, self.location[:6])))
        )

    @property
    def is_command(self) -> bool:
        return isinstance(self.program, Command)

    @property
    def borrows(self) -> bool:
        """Whether it has compiled packages that were copied as they are, and so suit only one Python."""
        borrowed = self.program.borrowed if isinstance(self.program, Command) else ()
        return any(".so," in (info / "RECORD").read_text(errors="replace") for info in borrowed)

    def axes(self, environment: Summary) -> list[str]:
        """The packages that it names as those that may matter. An environment that is given whole names none."""
        return list(
            self.options.axes
            or (() if self.is_command or self.needs.installed else environment.pinned or environment.direct)
        )

    @property
    def code_digest(self) -> str:
        """Changes with whatever a probe depends on, apart from the lock and the machine."""
        code = digest(self.program.code_digest, self.watch) if self.watch else self.program.code_digest
        return digest(code, dict(self.variables)) if self.variables else code

    def command_line(self, question: str, *options: str) -> str:
        """What to type to ask another question about it."""
        if "--" in self.typed:
            return shlex.join(["triage", question, *options, *self.typed])
        return shlex.join(["triage", question, *self.typed, *options])
