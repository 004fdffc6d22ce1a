"""Requirements as a subject, for the question whether they install."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from triage.model.environment import Environment, Package, as_version
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.scenario import scenario_from_text
from triage.model.subject import Declared, Subject
from triage.model.uv_table import uv_table_lines
from triage.subjects.environment import find_environment, read_any_environment
from triage.subjects.project import Project, find_project
from triage.subjects.protocol import Machine, Typed
from triage.subjects.scenario import as_scenario, scenario_subject
from triage.subjects.sources import find_sources

_SCENARIO = """\
# /// script
# requires-python = "=={}.*"
# dependencies = {}
{}#
# [tool.triage]
# symptom = {{ kind = "install" }}
# ///
"""


def as_installation(typed: Typed, machine: Machine) -> Subject | None:
    if typed.kind != "install":
        return None
    if typed.words and (scenario := as_scenario(typed, machine)):
        return scenario
    here, listed = Path.cwd().resolve(), [Path(word) for word in typed.words[:1] if _is_a_list(word)]
    project, given = find_project(here), typed.env or next(iter(listed), None)
    at_hand = find_environment(None, project, here) if not (given and typed.python) else None
    found = read_any_environment(given).stated if given else _of_project(project)
    stated = typed.python or found.python or (at_hand.stated.python if at_hand else None)
    minor = ".".join(map(str, (version.release if (version := as_version(stated)) else sys.version_info)[:2]))
    found = found.on(minor)
    requirements = _requirements(found)
    if not requirements:
        raise BadInput(
            f"{found.origin} lists nothing to install. "
            "Name the requirements: triage bisect --symptom install --env requirements.txt"
        )
    machine.progress.note(
        f"Installing {found.origin} on Python {minor}{'' if typed.python else ' (--python chooses another)'}."
    )
    sources = find_sources(found, project, machine)
    table = "".join(f"# {line}".rstrip() + "\n" for line in uv_table_lines(sources))
    text = _SCENARIO.format(minor, json.dumps(list(map(str, requirements)), ensure_ascii=False), table)
    subject = scenario_subject(scenario_from_text(Path("install.py"), text), machine.snapshots)
    needs = replace(
        subject.needs,
        origin=found.origin,
        places={},
        sources=sources,
        uv=subject.needs.uv.model_copy(update={"constraint_dependencies": tuple(found.constraint_lines)}),
        declared=tuple(Declared(found.origin, each) for each in requirements if each.specifier),
    )
    return replace(
        subject,
        needs=needs,
        typed=(*(("--env", str(given)) if given else ()), "--python", minor),
        location=digest(here, found.origin),
        options=subject.options.model_copy(update={"title": "installation"}),
        scenario=None,
    )


def _is_a_list(word: str) -> bool:
    return Path(word).is_file() and Path(word).suffix in (".txt", ".in", ".lock", ".toml")


def _of_project(project: Project | None) -> Environment:
    """What it asks for, since whatever is installed already has evidently been installable."""
    if project and (file := project.lock_file or next(iter(project.requirements_files), None)):
        return replace(read_any_environment(file).stated, origin=file.name)
    if project:
        return Environment(
            tuple(map(Package.asked_by, _without_extras(project))), origin="the project's requirements"
        )
    return Environment(origin="This folder")


def _requirements(stated: Environment) -> list[Requirement]:
    return [
        *stated.requirements,
        *(each for _, folder in stated.folders for each in _without_extras(Project(folder))),
    ]


def _without_extras(project: Project) -> list[Requirement]:
    return [each for each in project.requirements() if "extra" not in str(each.marker)]
