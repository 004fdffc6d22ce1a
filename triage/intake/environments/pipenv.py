"""Pipfile.lock. A package comes from the source that it names, or else from the first."""

import os
from typing import Any

from packaging.utils import canonicalize_name

from triage.intake.environments.file import File, repository_address
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, FromIndex, Package, Source
from triage.model.errors import BadInput
from triage.model.sources import Sources


def read_lock(lock: dict[str, Any], file: File, wanted: Wanted) -> Environment:
    about = lock.get("_meta", {})
    indexes = {each.get("name"): os.path.expandvars(each["url"]) for each in about.get("sources", ())}
    parts = {
        part: [_package(name, entry, indexes, file) for name, entry in entries.items()]
        for part, entries in lock.items()
        if part != "_meta"
    }
    usual = parts.pop("default")
    names = {part: [each.name for each in packages] for part, packages in parts.items()}
    chosen = wanted.among(names, [each.name for each in usual])
    # Where a package is locked twice, pipenv takes the version under `default`.
    entries = {each.name: each for each in (*(each for part in chosen for each in parts[part]), *usual)}
    python = about.get("requires", {})
    return Environment(
        tuple(entries.values()),
        python.get("python_full_version") or python.get("python_version"),
        is_complete=True,
        unused=tuple(each for packages in parts.values() for each in packages if each.name not in entries),
        sources=Sources(next(iter(indexes.values()), None)),
    )


def _package(name: str, entry: dict[str, Any], indexes: dict[str, str], file: File) -> Package:
    source: Source | None = None
    if system := next((each for each in ("git", "hg", "svn", "bzr") if each in entry), None):
        url = os.path.expandvars(entry[system])
        source = repository_address(system, url, entry.get("ref"), entry.get("subdirectory"))
    elif place := entry.get("file") or entry.get("path"):
        source = file.source_at(place)
    elif index := entry.get("index"):
        if index not in indexes and index != "pypi":
            raise BadInput(f"{file.origin} takes {name} from the source {index!r}, which it does not list.")
        source = FromIndex(indexes.get(index))
    version = None if system or entry.get("path") else entry.get("version", "").lstrip("=") or None
    return Package(canonicalize_name(name), version, entry.get("markers", ""), source)
