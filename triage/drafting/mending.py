"""What to try next, after a draft that did not show the reported symptom."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from packaging.requirements import Requirement

from triage.drafting.candidate import Candidate
from triage.drafting.packages import Packages
from triage.drafting.reported import own_frames
from triage.drafting.trees import brief, text_of, tree_of
from triage.model.cause import Cause
from triage.model.environment import as_version
from triage.model.lock import Lock
from triage.model.names import distribution, is_popular
from triage.model.observation import SCRIPT, Observation, Result
from triage.model.pins import PYTHON, pinned_version
from triage.model.report import Report
from triage.model.symptom import missing_module
from triage.model.uv_output import UvOutput

_STEPS_BACK = (timedelta(days=45), timedelta(days=240), timedelta(days=700))
_FAR_BEHIND = timedelta(days=365)
_ASKS_TO_INSTALL = re.compile(
    r"pip install (?:-U |--upgrade )?['\"`]?([\w.-]+)|[Mm]issing optional dependency '([\w.-]+)"
)
_WANTS_A_GPU = re.compile(
    r"cuda|nvidia|pinned memory|pin_memory|op_builder|accelerator|ninja|not been implemented", re.I
)


def with_stated_versions(candidate: Candidate, lock: Lock, packages: Packages) -> Candidate:
    """Packages that only came along are held at the reporter's versions too."""
    for name in lock.packages.keys() - candidate.requirements.keys() - candidate.remarks.keys():
        if (stated := packages.stated_version(name)) and stated != lock.version_of(name):
            candidate = candidate.requiring(Requirement(f"{name}=={stated}"))
    return candidate


def not_held_back(candidate: Candidate, lock: Lock, packages: Packages) -> Candidate:
    """To avoid a dependency that has no wheel, the resolver goes back by as many years as it takes."""
    for name in [name for name, each in candidate.requirements.items() if not each.specifier]:
        days = {
            each.version: each.uploaded
            for each in packages.releases(name)
            if each.is_stable and each.uploaded and not (lock.as_of and each.uploaded > lock.as_of)
        }
        had = days.get(version) if (version := lock.version_of(name)) else None
        if had and days[newest := max(days)] - had > _FAR_BEHIND:
            candidate = replace(candidate.requiring(Requirement(f"{name}=={newest}")), builds=True)
    return candidate


def with_python_named(candidate: Candidate, lock: Lock, report: Report) -> Candidate:
    stated = as_version(report.environment.python)
    if not stated or stated.release[:2] == lock.python.version.release[:2]:
        return candidate
    said = f"It was run on Python {lock.python.minor}, and not on the report's {stated}."
    return replace(candidate, remarks={**candidate.remarks, PYTHON: said})


def resolvable(
    candidate: Candidate, refusal: UvOutput, needed: set[str], *, may_build: bool
) -> Iterator[Candidate]:
    """After its requirements did not resolve. `needed` are the packages that its code imports."""
    if may_build and not candidate.builds and refusal.lacks_wheels:
        yield replace(candidate, builds=True)
    named = list(filter(refusal.mentions, candidate.requirements))
    pinned = [name for name in named if pinned_version(candidate.requirements[name])]
    if (
        len(pinned) > 1
        and not candidate.forced
        and not (refusal.lacks_wheels or refusal.needs_another_python)
    ):
        said = "The stated versions rule each other out, and were installed all the same."
        yield replace(candidate.changed(candidate.code, said), forced=True)
    for name in sorted(named, key=needed.__contains__):
        said = f"{candidate.requirements[name]} could not be installed with the rest, and"
        if name not in needed:
            yield candidate.without(name, f"{said} was left out.")
        elif candidate.requirements[name].specifier:
            yield candidate.requiring(Requirement(name), f"{said} another release was taken.")
    if candidate.python:
        yield replace(candidate, python="")


def failing_statement(code: str, result: Result) -> ast.stmt | None:
    """The top-level one. `code` is the scenario's, by whose lines the frames count."""
    errors = result.observation.errors if result.observation else ()
    line = next((frame.line for error in errors for frame in error.frames if frame.file == SCRIPT), 0)
    return next((node for node in tree_of(code).body if line and line <= (node.end_lineno or 0)), None)


def up_to(candidate: Candidate, code: str, last: ast.stmt) -> Candidate:
    """What comes after the failure never ran for the reporter, and may need what the report lacks."""
    lines = code.split("\n")
    if not tree_of("\n".join(lines[last.end_lineno :])).body:
        return candidate
    kept = "\n".join(lines[: last.end_lineno]).strip() + "\n"
    return candidate.changed(kept, f"The statements after the failing one, {brief(last)}, were left out.")


def with_missing_package(candidate: Candidate, seen: Observation | None, packages: Packages) -> Candidate:
    """A script can raise any message, so only a package that is vouched for or widely used is added."""
    for error in seen.errors if seen else ():
        asked = ["".join(found) for found in _ASKS_TO_INSTALL.findall(error.message)]
        for name in filter(None, (missing_module(error), *asked)):
            package = packages.of_module(name) or (
                distribution(name) if is_popular(distribution(name)) else None
            )
            if package and seen and package not in seen.key.lock.packages:
                return packages.adding(candidate, package)
    return candidate


def wants_a_stand_in(candidate: Candidate, result: Result) -> bool:
    has_kernels = "init_inference" in candidate.code
    return result.cause is Cause.NO_GPU or has_kernels or bool(_WANTS_A_GPU.search(result.explanation or ""))


def without_statement(candidate: Candidate, statement: ast.stmt, report: Report) -> Candidate | None:
    """`candidate` is from before anything was supplied, so the statement is looked up by how it begins."""
    tree = tree_of(candidate.code)

    def opening(node: ast.stmt) -> str:
        return ast.unparse(node).partition("(")[0]

    found = next((node for node in tree.body if opening(node) == opening(statement)), None)
    reported = {frame.source.partition("(")[0] for frame in own_frames(report)}
    if not found or found is tree.body[-1] or opening(found) in reported:
        return None
    tree.body.remove(found)
    said = f"{brief(found)} failed in another way, and was left out."
    return replace(candidate.changed(text_of(tree), said), is_cut=True)


def at_other_times(
    candidate: Candidate, lock: Lock, packages: Packages, traced: Sequence[str]
) -> Iterator[Candidate]:
    """Where it runs without the error: the reporter may have had a newer stack, or an old release of one package."""
    if not candidate.as_of and lock.as_of:
        said = "The report has no date, so what it does not state is of today."
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        yield replace(candidate.changed(candidate.code, said), as_of=today)
    suspects = [*traced, *candidate.requirements]
    unstated = [
        name
        for name in dict.fromkeys(suspects)
        if name in lock.packages and not packages.stated_version(name)
    ]
    # People name the release that announced a removal, or the one that they think they have.
    for name in [each for each in traced if packages.stated_version(each)][:1]:
        if (newest := packages.releases(name)[-1].version) > (lock.version_of(name) or newest):
            said = (
                f"The stated {name} did not show the error, so the newest of that time, {newest}, was tried."
            )
            yield candidate.requiring(Requirement(f"{name}=={newest}"), said)
    for step in _STEPS_BACK:
        for name in unstated[:2]:
            releases = [each for each in packages.releases(name) if each.is_stable and each.uploaded]
            had = next((each.uploaded for each in releases if each.version == lock.version_of(name)), None)
            earlier = [each for each in releases if had and each.uploaded and each.uploaded <= had - step]
            if earlier:
                version = earlier[-1].version
                said = f"The newest {name} of that time did not show the error, so {version} was tried."
                yield candidate.requiring(Requirement(f"{name}=={version}"), said)
