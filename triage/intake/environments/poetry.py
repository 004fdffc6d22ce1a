"""poetry.lock, and what a pyproject.toml declares in Poetry's own tables."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from triage.intake.environments.file import File, repository_address
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, FromIndex, Package, Source
from triage.model.errors import BadInput
from triage.model.pins import for_parts, name_of
from triage.model.sources import Sources, with_login

Table = dict[str, Any]


def read_lock(lock: Table, file: File, wanted: Wanted) -> Environment:
    from triage.intake.environments import poetry_graph

    project, locked = file.project(), lock.get("package", ())
    declared = poetry_graph.Declared(project, file)
    groups, extras = _chosen(lock, declared.groups, project, wanted)
    if all("groups" in entry for entry in locked):
        markers = [_marker(entry, groups, extras) for entry in locked]
    else:  # Before version 2.1, a lock says only what each package depends on.
        markers = poetry_graph.markers(locked, declared, groups, extras, file)
    packages = [_package(entry, file) for entry in locked]
    return replace(
        declared_sources(project),
        entries=tuple(p._replace(marker=m) for p, m in zip(packages, markers, strict=True) if m is not None),
        unused=tuple(p for p, m in zip(packages, markers, strict=True) if m is None),
        is_complete=True,
        requires_python=poetry_graph.specifier(lock["metadata"].get("python-versions", "*")),
    )


def _chosen(
    lock: Table, declared: dict[str, list[Requirement]], project: Table, wanted: Wanted
) -> tuple[set[str], set[str]]:
    """The groups and extras to install. Poetry takes every group that is not optional, and no extra."""
    optional = optional_groups(project)
    members = {name: set(map(name_of, listed)) for name, listed in declared.items()}
    for entry in lock.get("package", ()):
        for group in entry.get("groups", ()) if not entry.get("optional") else ():
            members.setdefault(canonicalize_name(group), set()).add(canonicalize_name(entry["name"]))
    extras: dict[str, set[str]] = {
        canonicalize_name(extra): {canonicalize_name(re.split(r"[^\w.-]", each)[0]) for each in listed}
        for extra, listed in lock.get("extras", {}).items()
    }
    groups = {"main", *members} - optional
    usual = {name for group in groups for name in members.get(group, ())}.difference(*extras.values())
    more = set(wanted.among({**extras, **{name: members.get(name, ()) for name in optional}}, usual))
    return groups | (more & optional), more & extras.keys()


def optional_groups(project: Table) -> set[str]:
    tables = _table(project).get("group", {})
    return {canonicalize_name(name) for name, table in tables.items() if table.get("optional")}


def _marker(entry: Table, groups: set[str], extras: set[str]) -> str | None:
    """None where no chosen group needs it. A package may have a marker for each group."""
    stated = entry.get("markers", "")
    markers = [
        stated.get(group, "") if isinstance(stated, dict) else stated
        for group in entry["groups"]
        if canonicalize_name(group) in groups
    ]
    if not markers or (entry.get("optional") and not extras and not any("extra" in each for each in markers)):
        return None
    return for_parts(" or ".join(f"({each})" for each in markers), extras) if all(markers) else ""


def _package(entry: Table, file: File) -> Package:
    name, table = canonicalize_name(entry["name"]), entry.get("source", {})
    source: Source
    match table.get("type"):
        case "git":
            commit = table.get("resolved_reference") or table.get("reference")
            source = repository_address("git", table["url"], commit, table.get("subdirectory"))
        case "directory" | "file" | "url":
            source = file.source_at(table["url"])
        case _:
            source = FromIndex(_with_login(table.get("reference"), table["url"]) if "url" in table else None)
    return Package(name, entry["version"] if isinstance(source, FromIndex) else None, source=source)


def declared_sources(project: Table) -> Environment:
    """Poetry asks its primary sources in order, and PyPI only if it is one of them or there are none."""
    tables = _table(project).get("source", ())
    urls = {t["name"]: _with_login(t["name"], t["url"]) for t in tables if "url" in t}
    priorities = {
        t["name"]: t.get("priority", "secondary" if t.get("secondary") else "primary") for t in tables
    }
    # `default = true` and a source without a priority are from Poetry 1, where PyPI stayed behind the latter.
    replaces_pypi = any(t.get("default") or t.get("priority") in ("primary", "default") for t in tables)
    primary = [urls.get(name) for name, kind in priorities.items() if kind in ("primary", "default")]
    main = primary.pop() if replaces_pypi and primary and None not in primary else None
    others = (urls.get(name) for name, kind in priorities.items() if kind in ("supplemental", "secondary"))
    return Environment(
        sources=Sources(main, package_indexes=tuple(_ties(project, urls))),
        extra_indexes=tuple(filter(None, (*primary, *others))),
    )


def _ties(project: Table, urls: dict[str, str]) -> Iterator[tuple[str, str]]:
    poetry = _table(project)
    tables = [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    for name, stated in (pair for table in tables for pair in table.items()):
        for each in stated if isinstance(stated, list) else [stated]:
            source = each.get("source", "pypi") if isinstance(each, dict) else "pypi"
            if source in urls:
                yield canonicalize_name(name), urls[source]
            elif source.lower() != "pypi":
                raise BadInput(
                    f"pyproject.toml takes {name} from the source {source!r}, but no [[tool.poetry.source]] "
                    "has that name. Add it, or the public package of that name could be installed."
                )


def _table(project: Table) -> Table:
    table: Table = project.get("tool", {}).get("poetry", {})
    return table


def _with_login(name: str | None, url: str) -> str:
    prefix = f"POETRY_HTTP_BASIC_{re.sub(r'[^A-Za-z0-9]', '_', name or '').upper()}_"
    return with_login(url, *(os.environ.get(prefix + part, "") for part in ("USERNAME", "PASSWORD")))
