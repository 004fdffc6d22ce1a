"""An environment held against all known bugs. "Fine" and "not known" are different answers."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from packaging.version import Version

from triage.findings.affected import (
    Standing,
    clear_outside,
    fails_otherwise_later,
    locate,
    standing,
    was_run_and_works,
)
from triage.findings.builds import for_builds_in
from triage.findings.cures import fitted_options
from triage.model.catalogue import is_difference
from triage.model.environment import Environment
from triage.model.finding import Finding, Option
from triage.model.observation import Outcome

Severity = Literal["import", "feature"]


@dataclass(frozen=True)
class Affected:
    finding: Finding
    is_inferred: bool
    unimportable: str | None
    """The module that cannot even be imported. Without one, the bug shows only where a feature is used."""
    options: list[Option]

    @property
    def severity(self) -> Severity:
        return "import" if self.unimportable else "feature"


@dataclass(frozen=True)
class Checkup:
    affected: list[Affected]
    """The worst first."""
    differences: list[Finding]
    """What its releases have dropped for good, or do not have yet. Every environment has some."""
    possible: list[Finding]
    fine: list[Finding]
    unknown: list[Finding]
    """Bugs of its packages about which its versions settle nothing."""
    ignored: list[Finding]
    for_all: list[Option]
    """What cures several together: the failed imports, or where there are none, all its bugs."""
    inferred_fine: list[Finding]
    """Those of `fine` that were not run with these very releases."""

    @property
    def answer(self) -> Literal["affected", "fine", "not-known"]:
        if self.affected:
            return "affected"
        return (
            "fine" if (self.fine or self.differences) and not (self.possible or self.unknown) else "not-known"
        )


def check_up(environment: Environment, findings: Sequence[Finding], ignore: Collection[str] = ()) -> Checkup:
    findings = for_builds_in(environment.packages, findings)
    standings = [
        (each, standing_by_versions(each, environment))
        for each in findings
        if any(axis.is_telling and axis.package in environment.packages for axis in each.axes)
    ]
    bugs = [
        (each, where) for each, where in standings if each.scenario not in ignore and not is_difference(each)
    ]

    def those(*kinds: str) -> list[Finding]:
        return [each for each, where in bugs if where in kinds]

    affected = [
        Affected(
            each,
            where == "inferred",
            unimportable(each, environment),
            fitted_options([each], environment, findings),
        )
        for each, where in bugs
        if where in ("affected", "inferred")
    ]
    affected.sort(key=lambda each: not each.unimportable)
    worst = [each.finding for each in affected if each.severity == affected[0].severity]
    has = [each for each, where in standings if where in ("affected", "inferred", "possible")]
    return Checkup(
        affected,
        [each for each in has if each.scenario not in ignore and is_difference(each)],
        those("possible"),
        those("good", "absent"),
        those("unknown"),
        [each for each in has if each.scenario in ignore],
        fitted_options(worst, environment, findings) if worst[1:] else [],
        [each for each in those("good") if not was_run_and_works(each, environment)],
    )


def standing_by_versions(finding: Finding, environment: Environment) -> Standing:
    """Where no error has been seen."""
    where = standing(finding, environment)
    if where == "possible" and fails_otherwise_later(finding):
        return "absent"
    is_clear = where == "unknown" and any(
        lies_outside(version, before, after)
        for package, before, after in clear_outside(finding)
        if (version := environment.version_of(package))
    )
    return "good" if is_clear else where


def lies_outside(version: Version, before: str | None, after: str | None) -> bool:
    return bool((before and version <= Version(before)) or (after and version >= Version(after)))


def unimportable(finding: Finding, environment: Environment) -> str | None:
    """Only where the nearest runs on both sides of each installed release failed to import it."""
    modules: set[str | None] = set()
    for axis in (each for each in finding.axes if each.is_telling):
        if version := environment.version_of(axis.package):
            run = [
                name for name, cell in axis.cells.items() if cell.outcome is Outcome.BUG and not cell.inferred
            ]
            version = Version(locate(axis, version)[0] or version.public)
            low, high = bisect_right(run, version, key=Version) - 1, bisect_left(run, version, key=Version)
            modules |= {axis.cells[name].unimportable for name in run[max(low, 0) : high + 1]}
    return modules.pop() if len(modules) == 1 else None
