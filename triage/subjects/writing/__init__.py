"""`--write` for `repair` and `upgrade`: the answer put into the project's own files, by its own tool."""

import os
import re
from pathlib import Path

from triage.model.errors import BadInput
from triage.model.files import write_atomically
from triage.model.repair import Repair
from triage.model.subject import Subject
from triage.model.text import read_text
from triage.subjects.project import find_project
from triage.subjects.writing.caps import Writer
from triage.subjects.writing.lines import Compiled, Requirements
from triage.subjects.writing.tables import Header, Poetry, Pyproject, UvProject

_FOR_OTHER_TOOLS = ("pdm.lock", "Pipfile.lock", "pylock.toml")


class Unwritten(BadInput):
    """The answer stands all the same."""

    def __init__(self, answer: Repair, why: str) -> None:
        super().__init__(f"--write failed, and your files are as they were: {why}")
        self.answer = answer


def writer_for(subject: Subject, env: Path | None) -> Writer:
    """Raises BadInput where there is none, before any time is spent."""
    if subject.scenario:
        return Header(subject.scenario.path)
    if env and env.is_file() and env.suffix in (".txt", ".in"):
        return _for_requirements([env.resolve()])
    project = find_project(subject.start)
    asked = [each for each in subject.needs.asked if not each.url]
    if not project:
        return Requirements([subject.start / "requirements.txt"], asked)
    lock, folder = project.lock_file, project.folder
    if lock and lock.name in _FOR_OTHER_TOOLS:
        raise BadInput(
            f"--write knows uv, Poetry, pip-tools and plain requirements, and not {lock.name}. "
            "Leave it out, and copy the versions from the answer."
        )
    if lock:
        return UvProject(lock) if lock.name == "uv.lock" else Poetry(lock)
    if files := sorted(project.requirements_files, key=lambda path: path.name != "requirements.txt"):
        return _for_requirements(files)
    if project.is_static and project.requirements():
        is_poetrys = re.search(r"^\[tool\.poetry\.dependencies", read_text(folder / "pyproject.toml"), re.M)
        return Poetry(folder / "poetry.lock") if is_poetrys else Pyproject(folder / "pyproject.toml")
    # setup.py is a program, and is not edited.
    return Requirements([folder / "requirements.txt"], asked)


def _for_requirements(files: list[Path]) -> Writer:
    is_compiled = files[0].suffix == ".txt" and files[0].with_suffix(".in").is_file()
    return Compiled(files) if is_compiled else Requirements(files)


def write_all(writer: Writer, answer: Repair) -> list[str]:
    """The files that changed. After any failure, all are as they were."""
    paths = list(dict.fromkeys(map(Path.resolve, writer.files())))
    before = {path: path.read_bytes() if path.is_file() else None for path in paths}
    try:
        writer.write(answer)
    except BaseException as failure:
        for path, content in before.items():
            if content is None:
                path.unlink(missing_ok=True)
            elif not path.is_file() or path.read_bytes() != content:
                write_atomically(path, content)
        if isinstance(failure, BadInput | OSError):
            raise Unwritten(answer, str(failure)) from failure
        raise
    return [
        os.path.relpath(path)
        for path in paths
        if (path.read_bytes() if path.is_file() else None) != before[path]
    ]
