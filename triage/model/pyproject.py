"""The requirements in a pyproject.toml's standard tables."""

from collections.abc import Mapping
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def project_requirements(table: Mapping[str, Any]) -> list[Requirement]:
    """Of `[project]`, as a package's metadata would have them, with each extra's under a marker."""
    found = list(map(Requirement, table.get("dependencies", ())))
    for extra, texts in table.get("optional-dependencies", {}).items():
        for each in map(Requirement, texts):
            marker = f"({each.marker}) and " if each.marker else ""
            each.marker = None
            found.append(Requirement(f"{each} ; {marker}extra == '{canonicalize_name(extra)}'"))
    return found


def dependency_groups(project: Mapping[str, Any]) -> dict[str, list[Requirement]]:
    """Raises ValueError where one is malformed."""
    tables = project.get("dependency-groups", {})
    try:
        return {
            canonicalize_name(name): list(map(Requirement, resolve_dependency_groups(tables, name)))
            for name in tables
        }
    except ExceptionGroup as errors:
        raise ValueError(errors.exceptions[0]) from errors
