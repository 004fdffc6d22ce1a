"""The parts of the site that programs read."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from triage.findings.affected import (
    clear_outside,
    fails_otherwise_later,
    is_owed_to_a_partner,
    several_causes,
)
from triage.findings.cures import is_cure
from triage.findings.ranges import installable_fix
from triage.findings.signature import for_any_caller, signature
from triage.model.catalogue import is_difference, is_minor
from triage.model.finding import Cell, Finding, Verdict, adapter, plain
from triage.model.observation import Outcome
from triage.render import wording
from triage.render.site import addresses

_LETTERS = {
    Outcome.PASS: "p",
    Outcome.CLEAR: "p",
    Outcome.BUG: "b",
    Outcome.OTHER: "o",
    Outcome.UNAVAILABLE: "o",
}


@dataclass(frozen=True)
class Published:
    """What `triage matrix --json` prints and the site publishes."""

    findings: tuple[Finding, ...]
    schema: Literal[1] = 1


def json_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **adapter(Published).json_schema()}
    return json.dumps(schema, indent=1)


def _letter(cell: Cell | None) -> str:
    """Upper case for a cell that was run."""
    return (
        "?" if cell is None else _LETTERS[cell.outcome] if cell.inferred else _LETTERS[cell.outcome].upper()
    )


def search_entry(finding: Finding) -> dict[str, Any]:
    """What the box on the home page needs of a finding."""
    known = signature(finding)
    narrowed = for_any_caller(finding, known.provider) if known.provider else None
    return {
        "scenario": finding.scenario,
        "page": addresses.bug_page(finding.scenario),
        "title": wording.title(finding),
        "headline": finding.headline,
        "verdict": finding.verdict,
        "errors": known.errors,
        "weight": known.weight,
        "frames": known.frames,
        "modules": known.modules,
        "callerModules": known.caller_modules,
        "anyCaller": narrowed
        and {"package": known.provider, "headline": narrowed.headline, "options": _options(narrowed)},
        "suppliedBy": finding.supplied_by,
        "failsOtherwiseLater": fails_otherwise_later(finding),
        "isMinor": is_minor(finding),
        "clearOutside": clear_outside(finding),
        "isDifference": is_difference(finding),
        "latest": [finding.latest.versions, _letter(finding.latest.cell)] if finding.latest else None,
        "symptom": plain(finding.symptom) if finding.symptom else None,
        "packages": finding.packages,
        "reported": finding.reporter.versions,
        "causes": several_causes(finding) or None,
        "axisCount": len(finding.axes),
        "axes": [
            {
                "package": axis.package,
                "start": axis.start,
                "releases": " ".join(axis.releases),
                "cells": "".join(
                    _letter(None if is_owed_to_a_partner(finding, axis, each) else axis.cells.get(each))
                    for each in axis.releases
                ),
                "unfixedAfter": None if axis.ranges[-1].first_fixed else axis.ranges[-1].last_bad,
                "cures": [
                    [release, cell.moved, cell.outcome is Outcome.PASS]
                    for release, cell in axis.cells.items()
                    if is_cure(cell)
                ],
            }
            for axis in finding.axes
            if axis.is_telling
        ],
        "grids": [
            {
                "rows": grid.rows,
                "columns": grid.columns,
                "cells": {
                    f"{r} {c}": _letter(cell) for r, row in grid.cells.items() for c, cell in row.items()
                },
            }
            for grid in finding.grids
        ],
        "options": _options(finding),
    }


def _options(finding: Finding) -> list[dict[str, Any]]:
    return [
        {
            "text": wording.option_text(option),
            "command": None if option.workaround else option.command,
            "changes": option.changes,
        }
        for option in finding.options[:4]
    ]


def constraint(finding: Finding) -> str | None:
    """Only where one package alone decides, and some release of it is good."""
    if is_difference(finding) or len(finding.axes) != 1 or set(finding.packages) - {finding.axes[0].package}:
        return None
    axis = finding.axes[0]
    bad = [f"!={version}" for version, cell in axis.cells.items() if cell.outcome is Outcome.BUG]
    if axis.package == "python" or finding.verdict not in (Verdict.FIXED, Verdict.REGRESSION):
        return None
    return f"{axis.package}{','.join(bad)}  # {addresses.slug(finding.scenario)}"


def badge_text(finding: Finding) -> str:
    spans = [(axis.package, span) for axis in finding.axes if (span := axis.main_range)]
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
