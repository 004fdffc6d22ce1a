"""The parts of the site that programs read."""

import json
from dataclasses import dataclass
from typing import Literal

from triage.findings.ranges import installable_fix, is_back
from triage.model.catalogue import is_difference
from triage.model.finding import Finding, Verdict, adapter
from triage.model.observation import Outcome
from triage.render.site import addresses

BACK = "back"


@dataclass(frozen=True)
class Published:
    """What `triage matrix --json` prints and the site publishes."""

    findings: tuple[Finding, ...]
    schema: Literal[1] = 1


def json_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **adapter(Published).json_schema()}
    return json.dumps(schema, indent=1)


def constraint(finding: Finding) -> str | None:
    """Only where one package alone decides, and some release of it is good."""
    if is_difference(finding) or len(finding.axes) != 1 or set(finding.packages) - {finding.axes[0].package}:
        return None
    axis = finding.axes[0]
    bad = [f"!={version}" for version, cell in axis.cells.items() if cell.outcome is Outcome.BUG]
    if axis.package == "python" or finding.verdict not in (Verdict.FIXED, Verdict.REGRESSION):
        return None
    return f"{axis.package}{','.join(bad)}  # {addresses.slug(finding.scenario)}"


def status(finding: Finding) -> str:
    """Its verdict, as it holds for the newest releases."""
    return BACK if is_back(finding) else finding.verdict


def badge_text(finding: Finding) -> str:
    spans = [(axis.package, span) for axis in finding.axes if (span := axis.main_range)]
    if is_back(finding):
        again = [
            (a.package, a.ranges[-1]) for a in finding.axes if a.ranges[1:] and not a.ranges[-1].first_fixed
        ]
        return next(
            (f"back in {name} {span.first_bad}" for name, span in again), "back in the newest releases"
        )
    if finding.verdict is Verdict.FIXED:
        fixes = [(a, fix) for a in finding.axes if (fix := a.main_range and installable_fix(a, a.main_range))]
        if not fixes:
            return "gone only in a yanked release"
        axis, fix = fixes[0]
        if axis.cells[fix].outcome is Outcome.CLEAR:
            return f"clear in {axis.package} {fix}, unproven"
        return f"fixed by {axis.package} {fix}"
    if finding.verdict is Verdict.REGRESSION:
        return next(f"broken after {package} {span.last_good}" for package, span in spans if span.last_good)
    return finding.verdict.replace("-", " ")
