"""An environment from a file, in whichever form its owner has it. Each format has a module of its own."""

import json
import re
import tomllib
from dataclasses import replace
from pathlib import Path

from packaging.markers import InvalidMarker
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from triage.intake.environments.file import File
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment
from triage.model.errors import BadInput

_TOML_LOCK = re.compile(r"^(\[\[packages?\]\]|lock-version *=|package *= *\[\])", re.MULTILINE)
_CONDA = re.compile(r"^(dependencies *:|@EXPLICIT)", re.MULTILINE)
_USUAL = Wanted()


def read_environment(path: Path, wanted: Wanted = _USUAL) -> Environment:
    return parse_environment(File.at(path), wanted)


def parse_environment(file: File, wanted: Wanted = _USUAL) -> Environment:
    """The content decides the format, since a pasted file has no name."""
    try:
        found = _by_format(file, wanted)
        return replace(found, origin=file.origin, python=found.python or _only_minor(found.requires_python))
    except (tomllib.TOMLDecodeError, json.JSONDecodeError, InvalidSpecifier, InvalidMarker) as error:
        raise BadInput(f"{file.origin}: not a valid lock file: {error}.") from error
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise BadInput(
            f"{file.origin}: not a lock file or a list of packages as its tool writes one ({error!r})."
        ) from error


def _by_format(file: File, wanted: Wanted) -> Environment:
    # Each reader is imported once it is needed, since some libraries take longer than all of `check`.
    if _TOML_LOCK.search(file.text):
        return _from_toml(tomllib.loads(file.text), file, wanted)
    if re.match(r"\s*(\[\s*[{\]]|\{)", file.text):
        from triage.intake.environments import listing, pipenv

        data = json.loads(file.text)
        return listing.read_json(data) if isinstance(data, list) else pipenv.read_lock(data, file, wanted)
    if _CONDA.search(file.text):
        from triage.intake.environments import conda

        return conda.read(file)
    from triage.intake.environments import requirements

    return requirements.read(file)


def _from_toml(lock: dict[str, object], file: File, wanted: Wanted) -> Environment:
    from triage.intake.environments import pdm, poetry, pylock, uv_lock

    metadata = lock.get("metadata")
    if "packages" in lock or "lock-version" in lock:
        return pylock.read_lock(lock, file, wanted)
    if isinstance(metadata, dict):
        read = pdm.read_lock if "lock_version" in metadata else poetry.read_lock
        return read(lock, file, wanted)
    return uv_lock.read_lock(lock, file, wanted)


def _only_minor(requires_python: str) -> str | None:
    """The Python, where the file allows just one."""
    wanted = SpecifierSet(requires_python)
    allowed = [
        f"3.{minor}"
        for minor in range(20)
        if requires_python and any(wanted.contains(f"3.{minor}.{patch}") for patch in (*range(30), 99))
    ]
    return allowed[0] if len(allowed) == 1 else None
