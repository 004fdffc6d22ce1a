"""One script for one reported bug, with the reporter's environment in its header."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from triage.model.companions import find_companions
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.header import Header, TriageTable, UvTable, read_header
from triage.model.pins import name_of
from triage.model.symptom import DeclaredSymptom
from triage.model.text import read_text


@dataclass(frozen=True)
class Scenario:
    path: Path
    source: str
    header: Header
    companions: Mapping[str, bytes]
    too_large: tuple[str, ...] = ()
    """What it names beside itself, and does not get."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def options(self) -> TriageTable:
        return self.header.table.tool.triage

    @property
    def uv(self) -> UvTable:
        return self.header.table.tool.uv

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        return tuple(Requirement(text) for text in self.header.table.dependencies)

    @property
    def dependency_names(self) -> set[str]:
        return {name_of(requirement) for requirement in self.requirements}

    @property
    def symptom(self) -> DeclaredSymptom | None:
        table = self.options.symptom
        return table.declared if table and table.kind == "error" else None

    @cached_property
    def code(self) -> str:
        lines = self.source.split("\n")
        return "\n".join(lines[: self.header.lines.start - 1] + lines[self.header.lines.stop - 1 :])

    @cached_property
    def code_digest(self) -> str:
        """Changes with the code and its helpers, and not with the header."""
        companions = {name: hashlib.sha256(data).hexdigest() for name, data in self.companions.items()}
        return digest(self.code.rstrip(), companions)

    def source_of(self, file: str) -> str:
        return self.code

    def code_line(self, file_line: int) -> int:
        """A line's number in `code`, which stays the same when the header grows."""
        return file_line - len(self.header.lines) if file_line >= self.header.lines.stop else file_line


def scenario_from_text(path: Path, source: str) -> Scenario:
    """A scenario that brings no files along. `path` gives its name."""
    return Scenario(path, source, read_header(path, source), {})


def load_scenario(path: Path) -> Scenario:
    scenario = scenario_from_text(path, read_text(path))
    if scenario.options.folder or scenario.options.command:
        return scenario
    files, too_large = find_companions(path, scenario.code, scenario.dependency_names)
    scenario = replace(scenario, companions=files, too_large=too_large)
    for name in scenario.companions:
        module = name.split("/")[0].removesuffix(".py")
        if name.endswith(".py") and canonicalize_name(module) in scenario.dependency_names:
            raise BadInput(
                f"{path.parent / name.split('/')[0]} would be imported in place of every release of {module}. "
                "Move the script to a folder of its own."
            )
    return scenario
