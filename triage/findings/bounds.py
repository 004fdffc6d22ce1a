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
) -> Bound:
    """`outcomes` is in version order, and holds the inferred ones too."""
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
    clauses = [f">={lowest}", *_exclusions(excluded, list(outcomes)), *[f"<{above}"] * bool(above)]
    proposed = SpecifierSet(",".join(clauses))
    if not above:
        # A cap that no release has reached yet is the maintainer's guess, and nothing here speaks against it.
        clauses += [str(c) for c in _caps(declared) if all(version in c for version in outcomes)]

    def failure(version: Version) -> Failing:
        return as_failing({name: str(version)}, runs[version], required)

    return Bound(
        name,
        in_order(declared),
        ",".join(clauses),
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
        tuple(_remarks(lowest, runs[lowest], required)),
    )


def raised_to(bound: Bound, floor: str) -> Bound:
    kept = [
        clause
        for clause in bound.specifier.split(",")[1:]
        if not clause.startswith("!=") or Version(clause[2:].removesuffix(".*")) > Version(floor)
    ]
    return replace(bound, specifier=",".join([f">={floor}", *kept]))


def as_failing(versions: Mapping[str, str], result: Result, required: Collection[str]) -> Failing:
    broken = broken_tests(result.observation, required) if result.observation else []
    test = result.error.test if result.error else None
    return Failing(versions, why_not(result), test or None, len(broken), result.moved)


def in_order(specifier: SpecifierSet) -> str:
    """As people write one: the floor, the exclusions, the cap."""
    return ",".join(sorted(map(str, specifier), key=lambda clause: (">=~!<".index(clause[0]), clause)))


def _caps(declared: SpecifierSet) -> list[SpecifierSet]:
    caps = [str(clause) for clause in declared if clause.operator in ("<", "<=")]
    for clause in (clause for clause in declared if clause.operator == "~="):
        *leading, last = Version(clause.version).release[:-1]
        caps.append("<" + ".".join(map(str, [*leading, last + 1])))
    return list(map(SpecifierSet, caps))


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
