"""From each release's outcome to the specifier that should be declared."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.model.bounds import Bound, Failing
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, name_of
from triage.model.subject import Dependency
from triage.symptoms.working import broken_tests, why_not


def unbounded(dependency: Dependency, remark: str) -> Bound:
    declared = in_order(dependency.requirement.specifier)
    name = name_of(dependency.requirement)
    return Bound(name, declared, declared, extra=dependency.extra or None, remarks=(remark,))


def bound_of(
    dependency: Dependency,
    outcomes: Mapping[Version, Outcome],
    runs: Mapping[Version, Result],
    required: Collection[str],
    *,
    is_binding: bool = True,
) -> Bound:
    """`outcomes` is in version order, and holds the inferred ones too.

    A scenario's pin only says where its bug was seen, so it is not binding.
    """
    name, declared = name_of(dependency.requirement), dependency.requirement.specifier
    working = [version for version, outcome in outcomes.items() if outcome is Outcome.PASS]
    failing = [version for version, outcome in outcomes.items() if outcome is Outcome.BUG]
    if not working:
        return unbounded(dependency, "It works with no release that was tried.")
    lowest, highest = working[0], working[-1]
    excluded = [version for version in failing if lowest < version < highest]
    run_failing = [version for version in failing if version in runs]
    below = max((version for version in run_failing if version < lowest), default=None)
    above = min((version for version in run_failing if version > highest), default=None)
    works = _narrowed(SpecifierSet(), outcomes, runs)
    specifier = _narrowed(declared, outcomes, runs) if is_binding else works
    proposed = SpecifierSet(specifier)

    def failure(version: Version) -> Failing:
        return as_failing({name: str(version)}, runs[version], required)

    return Bound(
        name,
        in_order(declared),
        specifier,
        str(lowest),
        str(highest),
        tuple(map(str, excluded)),
        dependency.extra or None,
        failure(below) if below else None,
        failure(above) if above else None,
        tuple(failure(version) for version in excluded if version in runs),
        tuple(str(version) for version in run_failing if version in declared),
        tuple(str(version) for version in outcomes if lowest < version < highest and version not in runs),
        {
            str(version): why_not(runs[version]) if version in runs else ""
            for version, outcome in outcomes.items()
            if outcome is Outcome.UNAVAILABLE and (version in declared or version in proposed)
        },
        (*_remarks(lowest, runs[lowest], required), *_on_ruled_out(working, proposed, works)),
        works,
    )


def raised_to(bound: Bound, floor: str) -> Bound:
    """`floor` is a release that the bound admits. Only exclusions that the user did not write can go."""
    declared = bound.declared.split(",")
    kept = [
        clause
        for clause in bound.specifier.split(",")
        if clause in declared
        or not clause.startswith("!=")
        or Version(clause[2:].removesuffix(".*")) >= Version(floor)
    ]
    return replace(bound, specifier=_joined(_replacing(kept, f">={floor}")))


def admits(specifier: SpecifierSet, version: Version | str) -> bool:
    return specifier.contains(version, prereleases=True)


def _narrowed(declared: SpecifierSet, outcomes: Mapping[Version, Outcome], run: Collection[Version]) -> str:
    """What is declared, less what fails. Tests cannot show why the user ruled a release out, so it stays out."""
    admitted = [version for version in outcomes if admits(declared, version)]
    working = [version for version in admitted if outcomes[version] is Outcome.PASS]
    if not working:
        return in_order(declared)
    lowest, highest = working[0], working[-1]
    failing = [version for version, outcome in outcomes.items() if outcome is Outcome.BUG]
    clauses = in_order(declared).split(",") if declared else []
    has_floor = any(clause[0] in ">=~" for clause in clauses)
    if admitted[0] < lowest or not has_floor:
        clauses = _replacing(clauses, f">={lowest}")
    between = [version for version in failing if lowest < version < highest and version in admitted]
    clauses += _exclusions(between, list(outcomes))
    above = [version for version in failing if version > highest]
    cap = next((version for version in above if version in run), None)
    if cap and any(version >= cap for version in above if version in admitted):
        clauses = _replacing(clauses, f"<{cap}")
    return _joined(clauses)


def _replacing(clauses: Sequence[str], tighter: str) -> list[str]:
    """With this floor or cap in place of the old ones. `~=` and `==` are both at once, and stay."""
    return [*(clause for clause in clauses if clause[0] != tighter[0]), tighter]


def _on_ruled_out(working: Sequence[Version], proposed: SpecifierSet, works: str) -> list[str]:
    ruled_out = [version for version in working if not admits(proposed, version)]
    if not ruled_out:
        return []
    if ruled_out == working:
        return [f"No release that you allow works. {works} works, but only you can allow more."]
    return [f"{works} works. What you have ruled out stays out, since tests cannot show your reason."]


def as_failing(versions: Mapping[str, str], result: Result, required: Collection[str]) -> Failing:
    broken = broken_tests(result.observation, required) if result.observation else []
    test = result.error.test if result.error else None
    return Failing(versions, why_not(result), test or None, len(broken), result.moved)


def in_order(specifier: SpecifierSet) -> str:
    return _joined(sorted(map(str, specifier)))


def _joined(clauses: Sequence[str]) -> str:
    """As people write a specifier: the floor, the exclusions, the cap."""
    return ",".join(sorted(clauses, key=lambda clause: "~=>!<".index(clause[0])))


def _exclusions(excluded: Sequence[Version], releases: Sequence[Version]) -> list[str]:
    """A series that fails throughout takes one clause."""
    clauses = []
    for version in excluded:
        series = [each for each in releases if each.release[:2] == version.release[:2]]
        is_whole = len(series) > 1 and set(series) <= set(excluded) and not version.epoch
        clauses.append(f"!={version.major}.{version.minor}.*" if is_whole else f"!={version}")
    return list(dict.fromkeys(clauses))


def _remarks(lowest: Version, result: Result, required: Collection[str]) -> list[str]:
    remarks = []
    if python := result.moved.get(PYTHON):
        remarks.append(f"{lowest} was run on Python {python}, since it cannot be installed on yours.")
    if result.observation and (skipped := sorted(set(required) - set(result.observation.passed))):
        more = f" and {len(skipped) - 1} more" * (len(skipped) > 1)
        remarks.append(f"With {lowest}, {skipped[0]}{more} did not run.")
    return remarks
