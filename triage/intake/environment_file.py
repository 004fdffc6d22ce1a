"""An environment from a file, in whichever form its owner has it."""

import json
import os
import platform
import re
import sys
import tomllib
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from packaging.markers import InvalidMarker, Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from triage.intake.lines import read_lines
from triage.intake.listings import VERSION, Authority, ListingReader, Stated
from triage.model.environment import Environment, as_version
from triage.model.errors import BadInput
from triage.model.pins import PYTHON, name_of, pinned_version
from triage.model.text import read_text

_FORMS = "pip freeze, pip list, requirements.txt, uv.lock, poetry.lock, pylock.toml or conda list"
_PYTHON_LINE = re.compile(rf"(?:#.*?\b)?python[ =:]+(?:version:? )?({VERSION})\b.*", re.IGNORECASE)
_DEEPEST_INCLUDE = 10


def read_environment(path: Path) -> Environment:
    return parse_environment(read_text(path, lenient=True), str(path), path.parent)


def active_environment() -> Environment:
    """The activated virtualenv or conda environment, or else the one that triage itself runs in."""
    prefix = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    folders = (
        sorted({path.resolve() for path in Path(prefix).glob("lib/python3*/site-packages")}) if prefix else []
    )
    installed = distributions(path=list(map(str, folders)) or sys.path)
    packages: dict[str, str] = {
        canonicalize_name(each.name): each.version for each in reversed(list(installed)) if each.name
    }
    python = (
        folders[0].parent.name.removeprefix("python").rstrip("t") if folders else platform.python_version()
    )
    return Environment(packages, python)


def parse_environment(text: str, origin: str, folder: Path | None = None) -> Environment:
    """`folder` is where `-r other.txt` is looked for."""
    notes: list[str] = []
    if re.search(r"^\[\[packages?\]\]", text, re.MULTILINE):
        stated = list(_from_lock(text, origin, notes))
    elif re.match(r"\s*(\[\s*\{|\{)", text):
        stated = list(_from_json(text, origin))
    else:
        stated = list(_from_lines(text, origin, folder, notes))
    packages: dict[str, str] = {}
    for name, version, *_ in stated:
        known = packages.setdefault(name, version)
        old, new = as_version(known), as_version(version)
        if old and new and old != new:
            packages[name] = known if old > new else version
            notes.append(f"{origin} gives several versions of {name}. The newest was taken.")
    python = packages.pop(PYTHON, None)
    notes += [
        f"{name} is not a release but {text}, so it was left out."
        for name, text in packages.items()
        if not as_version(text)
    ]
    if not packages and not notes:
        raise BadInput(f"{origin}: no package with a version was found. Expected {_FORMS}.")
    return Environment(packages, python, tuple(dict.fromkeys(notes)))


def _from_lock(text: str, origin: str, notes: list[str]) -> Iterator[Stated]:
    try:
        lock = tomllib.loads(text)
        wanted = lock.get("requires-python") or lock.get("metadata", {}).get("python-versions", "")
        if exact := re.fullmatch(r"(?:== ?|~)?(3\.\d+)(?:\.\*|\.\d+)?", wanted):
            yield Stated(PYTHON, exact[1], Authority.TOOL)
        for entry in lock.get("package") or lock["packages"]:
            name, source = canonicalize_name(entry["name"]), entry.get("source", {})
            kinds = {*entry, *source, source.get("type")}
            if kinds & {"editable", "virtual", "directory", "git", "vcs"} or "version" not in entry:
                notes.append(f"{name} is installed from a folder or a repository, so it was left out.")
            elif _applies(
                entry.get("resolution-markers") or entry.get("marker") or entry.get("markers"), lock, name
            ):
                yield Stated(name, str(entry["version"]), Authority.TOOL)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{origin}: not a valid lock file: {error}.") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise BadInput(f"{origin}: not a lock file of uv, poetry or pylock.toml's kind ({error}).") from error


def _applies(markers: object, lock: dict[str, Any], name: str) -> bool:
    """A lock for several platforms can hold several versions. This machine's is meant."""
    alone = (
        sum(entry.get("name") == name for entry in lock.get("package") or lock["packages"]) <= 1
        if markers
        else True
    )
    return alone or any(
        _holds_here(str(marker)) for marker in (markers if isinstance(markers, list) else [markers])
    )


def _holds_here(marker: str) -> bool:
    try:
        return Marker(marker).evaluate()
    except (InvalidMarker, UndefinedComparison, UndefinedEnvironmentName):
        return True


def _from_json(text: str, origin: str) -> Iterator[Stated]:
    """`pip list --format=json`, `conda list --json` or a Pipfile.lock."""
    try:
        data = json.loads(text)
        entries = (
            data
            if isinstance(data, list)
            else [{"name": name, **rest} for name, rest in data["default"].items()]
        )
        for entry in entries:
            name = canonicalize_name(entry["name"])
            if version := str(entry.get("version", "")).removeprefix("=="):
                yield Stated("torch" if name == "pytorch" else name, version, Authority.TOOL)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInput(f"{origin}: not the JSON of pip list or conda list ({error}).") from error


def _from_lines(
    text: str, origin: str, folder: Path | None, notes: list[str], depth: int = 0
) -> Iterator[Stated]:
    reader = ListingReader(only_listings=True)
    marked: list[tuple[Stated, bool]] = []
    unpinned = []
    for number, line in enumerate(read_lines(text), start=1):
        bare = line.text.strip()
        if included := re.fullmatch(r"(?:-r|--requirement)[ =]*(\S+).*", bare):
            if folder is None or depth >= _DEEPEST_INCLUDE:
                raise BadInput(f"{origin}:{number}: {included[1]} cannot be included from here.")
            path = folder / included[1]
            yield from _from_lines(read_text(path, lenient=True), str(path), path.parent, notes, depth + 1)
        elif python := _PYTHON_LINE.fullmatch(bare):
            yield Stated(PYTHON, python[1], Authority.TOOL)
        elif (requirement := _requirement(bare)) and (version := pinned_version(requirement)):
            here = not requirement.marker or _holds_here(str(requirement.marker))
            marked.append((Stated(name_of(requirement), str(version), Authority.TOOL), here))
        elif (listed := reader.read(bare)) is not None:
            yield from listed
        elif requirement and requirement.specifier:
            unpinned.append(name_of(requirement))
        elif re.match(r"[\w.-]+\s*==", bare):
            raise BadInput(f"{origin}:{number}: {bare[:80]!r} is not a requirement such as click==8.2.1.")
    here_anyway = {each.package for each, here in marked if here}
    yield from (each for each, here in marked if here or each.package not in here_anyway)
    notes += reader.notes
    if unpinned:
        notes.append(f"{origin} does not pin {', '.join(unpinned)}, so it does not say what is installed.")


def _requirement(line: str) -> Requirement | None:
    try:
        return Requirement(re.split(r"\s+(?:#|--|\\$)", line)[0])
    except InvalidRequirement:
        return None
