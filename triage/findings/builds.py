"""A known bug as it bears on another build of its package.

Some projects publish the same code and version numbers under several names, such as NAME, NAME-cpu and
NAME-headless. What was run with one of them is inferred for the others.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import lru_cache
from typing import Any

from triage.model.finding import Finding
from triage.model.names import modules_of
from triage.model.observation import Outcome

# The words by which a name says how the code was compiled, or for which machine. At a name's end, `contrib` means
# a separate package of add-ons.
BUILD_WORDS = re.compile(
    r"-contrib(?=-python)|(-(cpu|gpu|cu\d+|cuda\d*x?|rocm[\d-]*|directml|mkl|noavx|headless|binary"
    r"|macos|silicon|intel|aarch64))+$"
)
# A compiled library that is missing is just what builds differ in.
_OF_THE_BUILD = re.compile(r"\.(so|dylib|dll)\b|\bDLL\b|\bCUDA\b|\bGPU\b")
_NAME_FIELDS = ("package", "packages", "rows", "columns", "cause", "prerequisites")
_TEXT_FIELDS = ("headline", "command", "description")


@dataclass(frozen=True)
class OfAnotherBuild(Finding):
    """A finding in the names of the user's own builds, which were never run."""


@lru_cache(maxsize=10_000)
def family(package: str) -> str:
    """The name without its build. `package` is normalised."""
    return BUILD_WORDS.sub("", package)


def for_builds_in(packages: Collection[str], findings: Iterable[Finding]) -> list[Finding]:
    """Each finding, in the names of the builds that are among these packages."""
    builds = {family(name): name for name in sorted(packages, reverse=True)}
    fitted = []
    for finding in findings:
        own = {*finding.packages, *finding.reporter.versions, *(axis.package for axis in finding.axes)}
        renames = {
            name: theirs
            for name in sorted(own)
            if name not in packages
            and (theirs := builds.get(family(name)))
            and theirs not in (*own, *finding.supplied_by)
        }
        fitted.append(_for_builds(finding, renames) if renames and holds_for_any_build(finding) else finding)
    return fitted


def holds_for_any_build(finding: Finding) -> bool:
    """Not a failure to install, a cost, or what showed only on a GPU."""
    if finding.kind in ("install", "slow", "memory") or _OF_THE_BUILD.search(finding.error or ""):
        return False
    reported = finding.reporter.cell
    return reported.device != "cuda" or reported.cpu_outcome is Outcome.BUG


def _for_builds(finding: Finding, renames: Mapping[str, str]) -> OfAnotherBuild:
    renamed = _renamed(finding, renames)
    run, theirs = " and ".join(renames), " and ".join(renames.values())
    has_title = finding.title and not finding.scenario.startswith(finding.title)
    modules = {new: (*finding.modules.get(old, ()), *sorted(modules_of(old))) for old, new in renames.items()}
    values: dict[str, Any] = {each.name: getattr(renamed, each.name) for each in fields(Finding)}
    values |= {
        "title": f"{finding.title}, as run with {run}" if has_title else finding.title,
        "headline": f"{renamed.headline}; this was run with {run}, another build of {theirs}",
        "modules": renamed.modules | modules,
    }
    return OfAnotherBuild(**values)


def _renamed(value: Any, renames: Mapping[str, str], place: str = "") -> Any:
    """`place` is the name of the field that holds the value."""
    if is_dataclass(value) and not isinstance(value, type):
        parts = {each.name: _renamed(getattr(value, each.name), renames, each.name) for each in fields(value)}
        return replace(value, **parts)
    if isinstance(value, dict):
        return {renames.get(key, key): _renamed(each, renames) for key, each in value.items()}
    if isinstance(value, tuple):
        return tuple(_renamed(each, renames, place) for each in value)
    if isinstance(value, str) and place in _NAME_FIELDS:
        return renames.get(value, value)
    if isinstance(value, str) and place in _TEXT_FIELDS:
        # A version follows a package's name. The same word by itself may be a module's or a scenario's.
        return re.sub(r"[\w.-]+(?=(==| | to )\d)", lambda found: renames.get(found[0], found[0]), value)
    return value
