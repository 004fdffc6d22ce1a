"""`package==version`, as scenarios and the command line write it."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from packaging.markers import InvalidMarker, Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from triage.model.errors import BadInput

# The interpreter is an axis like any package, under this name.
PYTHON = "python"

Pins = Mapping[str, Version]

ALWAYS, NEVER = 'python_version > "0"', 'python_version < "0"'
_ABOUT_A_PART = re.compile(
    r"""\bextra *(?:==|(?P<unequal>!=)) *["'](?P<extra>[^"']+)["']"""
    r"""|["'](?P<member>[^"']+)["'] +(?P<absent>not +)?in +(?:extras|dependency_groups)\b"""
)


def name_of(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)


def pinned_version(requirement: Requirement) -> Version | None:
    for clause in requirement.specifier:
        if clause.operator in ("==", "==="):
            try:
                return Version(clause.version)
            except InvalidVersion:  # A wildcard is a range, not a pin.
                continue
    return None


def parse_requirements(texts: Iterable[str]) -> list[Requirement]:
    """Of a package's metadata. Old packages have some that today's rules refuse, and those are left out."""
    found = []
    for text in texts:
        with suppress(InvalidRequirement):
            found.append(Requirement(text))
    return found


def holds_here(marker: object, python: Version | None = None) -> bool:
    """On this machine, with that Python or this one. A marker that cannot be judged is taken to hold."""
    return not marker or _holds(str(marker), python)


@lru_cache(maxsize=4096)
def _holds(marker: str, python: Version | None) -> bool:
    values = (
        {"python_version": f"{python.major}.{python.minor}", "python_full_version": str(python)}
        if python
        else {}
    )
    try:
        return Marker(marker).evaluate(values)
    except (InvalidMarker, UndefinedComparison, UndefinedEnvironmentName):
        return True


def for_parts(marker: str, parts: Collection[str]) -> str:
    """The marker once these extras and groups are chosen, so that only platform and Python are left open."""

    def settled(term: re.Match[str]) -> str:
        is_chosen = canonicalize_name(term["extra"] or term["member"]) in parts
        return ALWAYS if is_chosen != bool(term["unequal"] or term["absent"]) else NEVER

    return _ABOUT_A_PART.sub(settled, marker)


def parse_pins(texts: Iterable[str], option: str) -> dict[str, Version]:
    pins: dict[str, Version] = {}
    for text in texts:
        complaint = f"{option} {text}: expected PACKAGE==VERSION, such as click==8.2.1."
        try:
            requirement = Requirement(text)
        except InvalidRequirement as error:
            raise BadInput(complaint) from error
        version = pinned_version(requirement)
        if version is None:
            raise BadInput(complaint)
        if pins.setdefault(name_of(requirement), version) != version:
            raise BadInput(f"{option} gives two versions of {name_of(requirement)}.")
    return pins


def with_pins(
    requirements: Iterable[Requirement], versions: Mapping[str, Version | None]
) -> list[Requirement]:
    """The requirements with these packages pinned (or freed, for None), keeping their extras."""
    changed = []
    for requirement in requirements:
        if name_of(requirement) in versions:
            version = versions[name_of(requirement)]
            requirement = Requirement(str(requirement))
            requirement.url = None
            requirement.specifier = SpecifierSet(f"=={version}" if version else "")
        changed.append(requirement)
    named = {name_of(requirement) for requirement in changed}
    added = [
        Requirement(f"{name}=={version}")
        for name, version in versions.items()
        if version and name not in named
    ]
    return changed + added


def describe_pins(pins: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {version}" for name, version in pins.items())


def describe_move(pins: Mapping[str, object]) -> str:
    named = dict(list(pins.items())[: 3 if len(pins) <= 3 else 2])
    return describe_pins(named) + (f" and {len(pins) - len(named)} more" if len(named) < len(pins) else "")
