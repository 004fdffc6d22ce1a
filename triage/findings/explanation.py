"""The known bugs that a pasted error shows, with cures for the versions at hand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from triage.findings.affected import Standing, standing
from triage.findings.builds import OfAnotherBuild, for_builds_in
from triage.findings.cures import fitted_options
from triage.findings.matching import Match, match_report
from triage.findings.signature import for_any_caller, signature
from triage.model.catalogue import is_difference
from triage.model.environment import Environment
from triage.model.finding import Finding, Option
from triage.model.history import NameHistory
from triage.model.pins import PYTHON
from triage.model.report import Report


@dataclass(frozen=True)
class Explained:
    match: Match
    options: Sequence[Option]
    versions: dict[str, str]
    """Those of its packages, as pasted or else as installed."""
    is_installed: bool
    standing: Standing
    """Of `versions`."""
    python: str | None


@dataclass(frozen=True)
class Explanation:
    matches: list[Explained]
    similar: list[Match]
    """Nothing confirms these, or the pasted versions rule them out."""
    has_error: bool
    history: Sequence[NameHistory] = ()
    remarks: Sequence[str] = ()
    """Why a missing name has no history."""


def explain(reports: Iterable[Report], known: Sequence[Finding], installed: Environment) -> Explanation:
    """Only the paste decides what matches, since it may come from another machine."""
    matches: dict[str, Explained] = {}
    similar: dict[str, Match] = {}
    has_error = False
    for report in reports:
        has_error |= bool(report.errors or report.warnings)
        for match in match_report(report, known, also_alike=True):
            if match.certainty == "same" and match.standing != "good":
                if match.finding.scenario not in matches:
                    matches[match.finding.scenario] = _fitted(match, report.environment, installed, known)
            else:
                similar.setdefault(match.finding.scenario, match)
    errors = [each.match.error for each in matches.values()]
    best_first = sorted(
        matches.values(),
        key=lambda each: (errors.index(each.match.error), each.standing not in ("affected", "inferred")),
    )
    return Explanation(best_first, [each for name, each in similar.items() if name not in matches], has_error)


def _packages(finding: Finding) -> set[str]:
    return {axis.package for axis in finding.axes if axis.is_telling}


def _fitted(match: Match, pasted: Environment, installed: Environment, known: Sequence[Finding]) -> Explained:
    # The text may name no build of a package at all.
    if not isinstance(match.finding, OfAnotherBuild) and _packages(match.finding).isdisjoint(pasted.versions):
        match = replace(match, finding=for_builds_in(installed.packages, [match.finding])[0])
    packages = _packages(match.finding)
    is_installed = packages.isdisjoint(pasted.versions)
    environment = installed if is_installed else pasted
    known = for_builds_in(environment.packages, known)
    where = standing(match.finding, environment)
    # With no traceback to name the caller, an environment that has only the called package's change says who it is not.
    provider = (
        None if match.error.frames or where not in ("absent", "good") else signature(match.finding).provider
    )
    if provider and standing(narrowed := for_any_caller(match.finding, provider), environment) in (
        "affected",
        "inferred",
    ):
        return _fitted(replace(match, finding=narrowed, is_other_caller=True), pasted, installed, known)
    stated = environment.packages | ({PYTHON: environment.python} if environment.python else {})
    versions = {name: stated[name] for name in sorted(packages) if name in stated and where != "absent"}
    fitted = fitted_options([match.finding], environment, known) if versions and where != "good" else ()
    options = list(fitted or match.finding.options)
    # What is gone for good is better done without than gone back to.
    options.sort(key=lambda each: not (each.workaround and is_difference(match.finding)))
    return Explained(match, options, versions, is_installed, where, environment.python if versions else None)
