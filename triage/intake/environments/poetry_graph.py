"""Poetry's dependencies, read by poetry-core, and followed through a lock that has no markers of its own."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version
from poetry.core.constraints.version import VersionRange, parse_constraint
from poetry.core.factory import Factory

from triage.intake.environments.file import File, repository_address
from triage.model.environment import PYTHON_MINORS, last_patch
from triage.model.pins import for_parts, holds_here, name_of
from triage.model.pyproject import dependency_groups, project_requirements

Table = dict[str, Any]


def specifier(constraint: str) -> str:
    """In pip's terms. pip has no "or", so alternatives become the range that spans them."""
    ranges = parse_constraint(constraint).flatten()
    if not ranges or ranges[0].is_any():
        return ""
    if len(ranges) == 1 or re.fullmatch(r"[^|^~]*", constraint):
        text = str(parse_constraint(constraint))
        if "||" not in text:
            return f"=={text}" if text[0].isdigit() else text
    low, high = ranges[0], ranges[-1]
    span = VersionRange(low.min, high.max, low.include_min, high.include_max)
    return "" if span.is_any() else str(span)


def requirements_in(table: Table, file: File) -> Iterator[tuple[Requirement, bool]]:
    """Those of one table of dependencies, each with whether only an extra asks for it."""
    for name, stated in table.items():
        for each in stated if isinstance(stated, list) else [stated] if name.lower() != "python" else ():
            entry = each if isinstance(each, dict) else {"version": each}
            yield _requirement(name, entry, file), bool(entry.get("optional"))


def _requirement(name: str, entry: Table, file: File) -> Requirement:
    requirement = Requirement(name)
    requirement.extras = set(entry.get("extras", ()))
    if "git" in entry:
        reference = entry.get("rev") or entry.get("tag") or entry.get("branch")
        requirement.url = repository_address("git", entry["git"], reference, entry.get("subdirectory")).url
    elif place := entry.get("path") or entry.get("file") or entry.get("url"):
        requirement.url = file.locate(place)
    else:
        requirement.specifier = SpecifierSet(specifier(entry.get("version", "*")))
    conditions: Table = {key: entry[key] for key in ("markers", "python", "platform") if key in entry}
    marker = Factory.create_dependency(name, {"version": "*", **conditions}).marker if conditions else None
    return Requirement(f"{requirement} ; {marker}") if marker and not marker.is_any() else requirement


class Declared:
    """A project's dependencies, from Poetry's tables and the standard ones."""

    def __init__(self, project: Table, file: File) -> None:
        self._project, self._file = project, file
        self._poetry = project.get("tool", {}).get("poetry", {})

    @property
    def python(self) -> str:
        return specifier(self._poetry.get("dependencies", {}).get("python", "*"))

    @cached_property
    def main(self) -> list[Requirement]:
        """As a package's metadata would have them, with each extra's under a marker."""
        if "dependencies" in (standard := self._project.get("project", {})):
            return project_requirements(standard)
        listed = list(requirements_in(self._poetry.get("dependencies", {}), self._file))
        optional = {
            extra: [str(each) for each, _ in listed if name_of(each) in {*map(canonicalize_name, names)}]
            for extra, names in self._poetry.get("extras", {}).items()
        }
        required = [str(each) for each, is_optional in listed if not is_optional]
        optional |= standard.get("optional-dependencies", {})
        return project_requirements({"dependencies": required, "optional-dependencies": optional})

    @cached_property
    def groups(self) -> dict[str, list[Requirement]]:
        tables = [("dev", self._poetry.get("dev-dependencies", {}))]
        tables += [
            (name, each.get("dependencies", {})) for name, each in self._poetry.get("group", {}).items()
        ]
        groups = dependency_groups(self._project)
        for name, table in tables:
            listed = [each for each, _ in requirements_in(table, self._file)]
            groups[canonicalize_name(name)] = [*groups.get(canonicalize_name(name), ()), *listed]
        return groups


def markers(
    locked: Sequence[Table], declared: Declared, groups: Collection[str], extras: Collection[str], file: File
) -> list[str | None]:
    """For each locked package, the Pythons that install it on this platform. None where none does."""
    graph = _Graph(locked, file)
    roots = [*declared.main, *(each for name in groups for each in declared.groups.get(name, ()))]
    roots = roots or graph.unneeded()
    reached = {minor: graph.reach(roots, extras, last_patch(minor)) for minor in PYTHON_MINORS}
    found: list[str | None] = []
    for number in range(len(locked)):
        minors = [f'python_version == "3.{minor}"' for minor in reached if number in reached[minor]]
        found.append("" if len(minors) == len(reached) else " or ".join(minors) or None)
    return found


class _Graph:
    """A package is known by its place in the lock, since one name may be locked at several versions."""

    def __init__(self, locked: Sequence[Table], file: File) -> None:
        self._locked = locked
        self._places: dict[str, list[int]] = {}
        for number in sorted(range(len(locked)), key=lambda n: Version(locked[n]["version"]), reverse=True):
            self._places.setdefault(canonicalize_name(locked[number]["name"]), []).append(number)
        self._needs = cache(
            lambda number: list(requirements_in(locked[number].get("dependencies", {}), file))
        )

    def unneeded(self) -> list[Requirement]:
        """What the project must have asked for, where its own file is not at hand."""
        needed = {
            name_of(each)
            for n in range(len(self._locked))
            for each, optional in self._needs(n)
            if not optional
        }
        return [
            Requirement(name)
            for name, places in self._places.items()
            if name not in needed and not self._locked[places[0]].get("optional")
        ]

    def reach(self, roots: Sequence[Requirement], extras: Collection[str], python: Version) -> set[int]:
        """A later requirement may rule out the version that was taken, and then the walk starts again."""
        limits: dict[str, dict[str, Requirement]] = {}
        while True:
            taken: dict[str, int] = {}
            seen, known = set[tuple[int, frozenset[str]]](), sum(map(len, limits.values()))
            pending = [each for each in roots if _applies(each, extras, python)]
            while pending:
                requirement = pending.pop()
                if places := self._places.get(name := name_of(requirement)):
                    if places[1:]:
                        limits.setdefault(name, {})[str(requirement)] = requirement
                    if name not in taken:
                        taken[name] = self._best(places, limits.get(name, {}).values(), python)
                    if (
                        step := (taken[name], frozenset(map(canonicalize_name, requirement.extras)))
                    ) not in seen:
                        seen.add(step)
                        pending += self._required(*step, python)
            if sum(map(len, limits.values())) == known:
                return set(taken.values())

    def _best(self, places: list[int], limits: Collection[Requirement], python: Version) -> int:
        def fit(number: int) -> tuple[int, bool]:
            entry = self._locked[number]
            address = entry.get("source", {}).get("url")
            met = sum(
                e.url == address if e.url else e.specifier.contains(entry["version"], True) for e in limits
            )
            return met, SpecifierSet(specifier(entry.get("python-versions", "*"))).contains(python)

        return max(places, key=fit) if places[1:] else places[0]

    def _required(self, number: int, extras: Collection[str], python: Version) -> list[Requirement]:
        asked = {
            canonicalize_name(re.split(r"[^\w.-]", text)[0])
            for extra, texts in self._locked[number].get("extras", {}).items()
            for text in texts
            if canonicalize_name(extra) in extras
        }
        return [
            each
            for each, is_optional in self._needs(number)
            if (not is_optional or name_of(each) in asked) and _applies(each, extras, python)
        ]


def _applies(requirement: Requirement, extras: Collection[str], python: Version) -> bool:
    return not requirement.marker or holds_here(for_parts(str(requirement.marker), extras), python)
