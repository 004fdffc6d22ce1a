"""Requirements as a subject, for the question whether they install."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from triage.model.environment import as_version
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.pins import name_of
from triage.model.scenario import scenario_from_text
from triage.model.subject import Declared, Subject
from triage.subjects.environment import FoundEnvironment, find_environment, read_any_environment
from triage.subjects.project import Project, find_project
from triage.subjects.protocol import Machine, Typed
from triage.subjects.scenario import as_scenario, scenario_subject

_SCENARIO = """\
# /// script
# requires-python = "=={}.*"
# dependencies = {}
#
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
    at_hand = find_environment(None, project, here, None) if not (given and typed.python) else None
    found = read_any_environment(given, typed.python) if given else _of_project(project)
    requirements = _requirements(found)
    if not requirements:
        raise BadInput(
            f"{found.origin} lists nothing to install. "
            "Name the requirements: triage bisect --symptom install --env requirements.txt"
        )
    stated = typed.python or found.stated.python or (at_hand.stated.python if at_hand else None)
    minor = ".".join(map(str, (version.release if (version := as_version(stated)) else sys.version_info)[:2]))
    machine.progress.note(
        f"Installing {found.origin} on Python {minor}{'' if typed.python else ' (--python chooses another)'}."
    )
    text = _SCENARIO.format(minor, json.dumps(list(map(str, requirements)), ensure_ascii=False))
    subject = scenario_subject(scenario_from_text(Path("install.py"), text), machine.snapshots)
    needs = replace(
        subject.needs,
        origin=found.origin,
        places={},
        sources=project.indexes if project else subject.needs.sources,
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


def _of_project(project: Project | None) -> FoundEnvironment:
    """What it asks for, since whatever is installed already has evidently been installable."""
    if project and (file := project.lock_file or next(iter(project.requirements_files), None)):
        return replace(read_any_environment(file), origin=file.name)
    if project:
        stated = replace(FoundEnvironment("").stated, requirements=tuple(map(str, project.requirements())))
        return FoundEnvironment("the project's requirements", stated)
    return FoundEnvironment("This folder")


def _requirements(found: FoundEnvironment) -> list[Requirement]:
    stated = found.stated
    lines = list(map(Requirement, stated.requirements))
    named = set(map(name_of, lines))
    lines += [Requirement(f"{name} @ {url}") for name, url in stated.addresses.items() if name not in named]
    lines += [
        Requirement(f"{name}=={version}")
        for name, version in stated.versions.items()
        if name not in {*named, *stated.addresses}
    ]
    own = (each for _, folder in stated.folders for each in Project(folder).requirements())
    return [*lines, *(each for each in own if "extra" not in str(each.marker))]
