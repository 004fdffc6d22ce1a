"""pdm.lock. It does not say which index a package came from, so that is read from pyproject.toml."""

import os
from dataclasses import replace
from fnmatch import fnmatch
from typing import Any

from packaging.utils import canonicalize_name

from triage.intake.environments.file import File, repository_address
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, FromIndex, Package, Source
from triage.model.sources import Sources


def read_lock(lock: dict[str, Any], file: File, wanted: Wanted) -> Environment:
    project, locked = file.project(), lock.get("package", ())
    # By default pdm installs the development groups, and no extras.
    extras = project.get("project", {}).get("optional-dependencies", {})
    parts = {extra: [_name(each) for each in locked if extra in each.get("groups", ())] for extra in extras}
    usual = [_name(each) for each in locked if set(each.get("groups", [""])) - parts.keys()]
    names = {*usual, *(name for extra in wanted.among(parts, usual) for name in parts[extra])}
    # A package is locked once more for each of its extras.
    packages = dict.fromkeys(_package(each, project, file) for each in locked)
    targets = lock["metadata"].get("targets", ())
    return replace(
        declared_sources(project, file),
        entries=tuple(each for each in packages if each.name in names),
        unused=tuple(each for each in packages if each.name not in names),
        is_complete=True,
        requires_python=targets[0].get("requires_python", "") if len(targets) == 1 else "",
    )


def declared_sources(project: dict[str, Any], file: File) -> Environment:
    tables = _tables(project)
    links = [_url(each, file) for each in tables if each.get("type") == "find_links"]
    indexes = {each.get("name"): _url(each, file) for each in tables if _url(each, file) not in links}
    main = indexes.pop("pypi", None)
    return Environment(sources=Sources(main, find_links=tuple(links)), extra_indexes=tuple(indexes.values()))


def _tables(project: dict[str, Any]) -> list[dict[str, Any]]:
    return [each for each in project.get("tool", {}).get("pdm", {}).get("source", ()) if "url" in each]


def _url(table: dict[str, Any], file: File) -> str:
    return _place(table["url"], file)


def _place(text: str, file: File) -> str:
    return file.locate(os.path.expandvars(text.replace("file:///${PROJECT_ROOT}", ".")))


def _name(entry: dict[str, Any]) -> str:
    return canonicalize_name(entry["name"])


def _package(entry: dict[str, Any], project: dict[str, Any], file: File) -> Package:
    name, marker = _name(entry), entry.get("marker", "")
    if "git" in entry:
        commit = entry.get("revision") or entry.get("ref")
        return Package(
            name, None, marker, repository_address("git", entry["git"], commit, entry.get("subdirectory"))
        )
    if place := entry.get("path") or entry.get("url"):
        return Package(name, None, marker, file.source_at(_place(place, file)))
    claiming = (t for t in _tables(project) if any(fnmatch(name, p) for p in t.get("include_packages", ())))
    source: Source | None = next((FromIndex(_url(table, file)) for table in claiming), None)
    return Package(name, entry["version"], marker, source)
