"""Finding the user's environment. Every command does so here, in one order."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from triage.intake.environments import read_environment
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, Package
from triage.model.errors import BadInput
from triage.subjects.installed import FoundEnvironment, read_installation, read_prefix
from triage.subjects.project import Project, find_project

_USUAL = Wanted()


def find_environment(
    given: Path | None, project: Project | None, start: Path, wanted: Wanted = _USUAL
) -> FoundEnvironment | None:
    """What `--env` names, or else the project's virtualenv, the active one, its lock file, or its requirements."""
    wanted = replace(wanted, member=project.folder if project else None)
    lock = project and project.lock_file
    if given:
        found = read_any_environment(given, wanted)
        if not (found.interpreter or found.stated.entries):
            raise BadInput(f"{given} lists no package. Make such a list with: pip freeze > {given}")
        return replace(found, from_project=given.resolve() == lock)
    homes = [start, *([project.folder, project.workspace.folder] if project else [])]
    active = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    for folder in (*(home / ".venv" for home in homes), *active, *(home / "venv" for home in homes)):
        if installed := read_prefix(folder):
            is_active = folder in active
            return installed.called(
                f"the active environment ({folder.name})" if is_active else os.path.relpath(folder, start)
            )
    if lock:
        found = FoundEnvironment(read_environment(lock, wanted), from_project=True)
        return found.called(os.path.relpath(lock, start))
    if project and project.declares_anything:
        listed = reduce(Environment.plus, map(read_environment, project.requirements_files), Environment())
        return FoundEnvironment(listed, from_project=True).called("the project's requirements, resolved now")
    return None


def environment_at_hand(start: Path) -> FoundEnvironment:
    """For a command that runs nothing. With no project and no virtualenv, it is what `python` would see."""
    project = find_project(start)
    found = find_environment(None, project, start)
    if not found:
        python = shutil.which("python") or shutil.which("python3")
        found = read_installation(Path(python)) if python else FoundEnvironment(Environment())
        return found.called(f"the Python on your PATH ({python or 'none'})")
    stated = found.stated
    if project and found.from_project and not stated.is_complete:
        declared = [each for each in project.requirements() if "extra" not in str(each.marker)]
        stated = replace(
            stated.plus(Environment(tuple(map(Package.asked_by, declared)))),
            origin="the project's requirements",
        )
    return replace(found, stated=stated.on(python_for(stated, project)))


def python_for(stated: Environment, project: Project | None) -> str | None:
    return stated.python or (project.pinned_python if project else None)


def read_any_environment(path: Path, wanted: Wanted = _USUAL) -> FoundEnvironment:
    """A virtualenv's folder, an interpreter, or a file that lists packages."""
    if path.is_dir():
        if not (installed := read_prefix(path)):
            raise BadInput(
                f"{path} is a folder, but no virtualenv: it has no bin/python. "
                "Name a virtualenv, a Python or a lock file."
            )
        return installed.called(str(path))
    is_python = path.name.startswith(("python", "pypy")) and not path.name.endswith((".txt", ".lock"))
    if is_python and os.access(path, os.X_OK):
        return read_installation(path)
    return FoundEnvironment(read_environment(path, wanted))


def implied_by(arguments: Sequence[str]) -> Path | None:
    """The virtualenv whose program the command names by its path."""
    folder = Path(arguments[0]).parent
    return folder.parent if folder.name == "bin" and (folder.parent / "pyvenv.cfg").is_file() else None
