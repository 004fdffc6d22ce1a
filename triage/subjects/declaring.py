"""Writing bounds into a project's pyproject.toml, and leaving every other byte as it is."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

import tomlkit
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from triage.model.bounds import Bound
from triage.model.errors import BadInput
from triage.model.files import write_atomically
from triage.model.pins import holds_here, name_of
from triage.subjects.project import find_project

_PARTS = re.compile(r"(\s*[\w.-]+\s*(?:\[[^\]]*\])?\s*\(?)(.*?)(\s*\)?\s*(?:;.*)?)", re.DOTALL)
_BOM = "\ufeff"


def file_to_write(start: Path) -> Path:
    """Raises BadInput where the dependencies are not ours to edit, before any time is spent."""
    project = find_project(start)
    path = project.folder / "pyproject.toml" if project else None
    if not (path and path.is_file() and any(_arrays(parsed_for_editing(path)[1]))):
        raise BadInput(
            "--write edits the dependencies under [project] in pyproject.toml, and there are none here. "
            "Leave it out, and copy the specifiers from the answer."
        )
    return path.resolve()


def declare(path: Path, bounds: Sequence[Bound], python: Version) -> list[str]:
    """Returns the requirements that it changed. One for another platform or Python was not tried, and stays."""
    mark, document = parsed_for_editing(path)
    changed = {
        each.package: each for each in bounds if SpecifierSet(each.specifier) != SpecifierSet(each.declared)
    }
    written = []
    for extra, array in _arrays(document):
        for at, item in enumerate(array):
            requirement = Requirement(item)
            bound = changed.get(name_of(requirement))
            # What the project always requires binds its extras too.
            if bound and bool(extra) == bool(bound.extra) and not requirement.url:
                # The bound narrows what it was found from. Another line for the package may rule out more.
                is_alike = requirement.specifier == SpecifierSet(bound.declared)
                if is_alike and holds_here(requirement.marker, python):
                    written.append(text := with_specifier(item, bound.specifier))
                    array[at] = tomlkit.string(text, literal=item.as_string().startswith("'"))
    if written:
        tomllib.loads(edited := tomlkit.dumps(document))
        write_atomically(path, (mark + edited).encode())
    return written


def parsed_for_editing(path: Path) -> tuple[str, tomlkit.TOMLDocument]:
    """From its bytes, so that its line ends are kept."""
    try:
        text = path.read_bytes().decode()
        return _BOM * text.startswith(_BOM), tomlkit.parse(text.removeprefix(_BOM))
    except UnicodeDecodeError as error:
        raise BadInput(
            f"--write: {path} is not UTF-8, which pip and uv need too. Save it as that."
        ) from error
    except TOMLKitError as error:
        raise BadInput(f"{path}: {error}") from error


def _arrays(document: tomlkit.TOMLDocument) -> Iterator[tuple[str, Array]]:
    project = document.get("project", {})
    for extra, array in (
        ("", project.get("dependencies")),
        *project.get("optional-dependencies", {}).items(),
    ):
        if isinstance(array, Array) and array:
            yield extra, array


def with_specifier(text: str, specifier: str) -> str:
    parts = _PARTS.fullmatch(text)
    assert parts
    head, old, tail = parts.groups()
    if not old:
        head, tail = head.rstrip(), head[len(head.rstrip()) :] + tail
    if re.search(r"[<>=] \d", old):
        specifier = re.sub(r"([<>=])(?=\d)", r"\1 ", specifier)
    return head + specifier.replace(",", ", " if ", " in old else ",") + tail
