"""Whether an environment has a known bug, from the finding alone.

`templates/site/assets/match.js` does the same in the browser, and the tests hold the two together.
"""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from packaging.version import Version

from triage.findings.builds import OfAnotherBuild
from triage.model.environment import Environment, as_version
from triage.model.finding import Axis, Cell, Finding
from triage.model.observation import Outcome
from triage.model.pins import PYTHON

Standing = Literal["affected", "inferred", "possible", "good", "absent", "unknown"]
"""`affected` was run as it is, `inferred` lies inside the bug's ranges, `possible` lies past an end that no run has
found, and `absent` lacks a package."""

# A list this long is taken to be all that is installed, so that a package which it lacks is absent.
_COMPLETE_LIST = 10


@lru_cache(maxsize=10_000)
def _public(release: str) -> Version:
    return Version(release.partition("+")[0])


def locate(axis: Axis, version: Version) -> tuple[str | None, Cell | None]:
    """The release that the version is, and its cell. Between two releases with the bug, that is inferred."""
    if axis.package == PYTHON:
        release = next(
            (each for each in axis.releases if Version(each).release[:2] == version.release[:2]), None
        )
        return release, axis.cells.get(release or "")
    version = Version(version.public)
    position = bisect_left(axis.releases, version, key=_public)
    around = axis.releases[max(position - 1, 0) : position + 1]
    if position < len(axis.releases) and _public(around[-1]) == version:
        return around[-1], axis.cells.get(around[-1])
    inside = len(around) == 2 and all(
        each in axis.cells and axis.cells[each].outcome is Outcome.BUG for each in around
    )
    return None, Cell(Outcome.BUG, inferred=True) if inside else None


def crossing(finding: Finding, releases: Mapping[str, str | None]) -> Cell | None:
    """The cell for one release of each of these axes, if the finding holds that very combination."""
    axes = {axis.package: axis for axis in finding.axes}
    latest = finding.latest
    if latest and releases.keys() == axes.keys() and releases.items() <= latest.versions.items():
        if len(releases) > 1 and latest.cell.outcome.is_decisive:
            return latest.cell
    moved = {name: release for name, release in releases.items() if release != axes[name].start}
    if len(moved) <= 1:
        name, release = next(iter((moved or releases).items()))
        return axes[name].cells.get(release or "")
    grid = next((grid for grid in finding.grids if {grid.rows, grid.columns} == moved.keys()), None)
    return grid.cells.get(moved[grid.rows] or "", {}).get(moved[grid.columns] or "") if grid else None


def is_owed_to_a_partner(finding: Finding, axis: Axis, release: str) -> bool:
    """It only passed beside a good release of the bug's other package, so it says nothing of a bad one."""
    cell, partners = axis.cells.get(release), [each for each in finding.axes if each is not axis]
    if not (partners and cell and cell.outcome.is_good):
        return False
    at = axis.releases.index(release)
    sides = (map(axis.cells.get, side) for side in (axis.releases[at::-1], axis.releases[at:]))
    nearest = (next((each for each in side if each and not each.inferred), cell) for side in sides)
    return any(
        (theirs := partner.cells.get(run.moved.get(partner.package, ""))) and theirs.outcome.is_good
        for run in nearest
        for partner in partners
    )


def clear_outside(finding: Finding) -> list[tuple[str, str | None, str | None]]:
    """For each package of a catalogue's entry, the last release before the bug and the one that ended it.

    As in any list of advisories, what lies outside those is taken not to have it, whether or not it was run.
    """
    return [
        (
            axis.package,
            axis.ranges[0].last_good,
            fix if fix and not is_owed_to_a_partner(finding, axis, fix) else None,
        )
        for axis in finding.axes
        if finding.catalogued and axis.is_telling
        for fix in [axis.ranges[-1].first_fixed]
    ]


def fails_otherwise_later(finding: Finding) -> bool:
    """Releases past an entry's last bad one were run and did not show it, as when the feature itself is gone."""
    return finding.catalogued and any(
        axis.cells[release].outcome is Outcome.OTHER
        for axis in finding.axes
        if axis.ranges and not axis.ranges[-1].first_fixed
        for release in axis.releases[axis.releases.index(axis.ranges[-1].last_bad) :]
        if release in axis.cells
    )


def _is_past_the_end(axis: Axis, version: Version) -> bool:
    """Newer than the last release with the bug, where no fix was found."""
    last = axis.ranges[-1]
    return not last.first_fixed and Version(version.public) > Version(last.last_bad.partition("+")[0])


def standing(finding: Finding, environment: Environment) -> Standing:
    axes = [axis for axis in finding.axes if axis.is_telling]
    versions = environment.versions | ({PYTHON: python} if (python := as_version(environment.python)) else {})
    if not environment.packages.keys().isdisjoint(finding.supplied_by):
        return "good"
    needed = {*finding.reporter.versions, *(axis.package for axis in axes)} - {PYTHON}
    if len(environment.packages) >= _COMPLETE_LIST and not needed <= environment.packages.keys():
        return "absent"
    located = {
        axis.package: locate(axis, versions[axis.package]) for axis in axes if axis.package in versions
    }
    if not located:
        return "unknown"
    # Which Pythons have a wheel differs from release to release, so a good one holds for the reporter's alone.
    if finding.kind == "install" and (cell := located.get(PYTHON, (None, None))[1]) and cell.outcome.is_good:
        if any(located.get(a.package, (None,))[0] != a.start for a in axes if a.package != PYTHON):
            located[PYTHON] = None, None
    for axis in axes:
        if (release := located.get(axis.package, (None,))[0]) and is_owed_to_a_partner(
            finding, axis, release
        ):
            located[axis.package] = None, None
    exact = crossing(finding, {name: release for name, (release, _) in located.items()})
    cells = [exact] if exact else [cell for _, cell in located.values()]
    if any(cell and cell.outcome.is_good for cell in cells):
        return "good"

    def as_reported(name: str) -> bool:
        reported = as_version(finding.reporter.versions.get(name))
        return bool(
            reported and name in versions and Version(versions[name].public) == Version(reported.public)
        )

    # Of a package that may matter and was not searched, only the reporter's release is known to be bad.
    unsearched = {*finding.packages, *(axis.package for axis in axes)} - located.keys()
    if not all(map(as_reported, unsearched)):
        return "unknown"
    if not all(cell and cell.outcome is Outcome.BUG for cell in cells):
        past = {a.package for a in axes if a.package in located and _is_past_the_end(a, versions[a.package])}
        rest = [cell for name, (_, cell) in located.items() if name not in past]
        return (
            "possible" if past and all(cell and cell.outcome is Outcome.BUG for cell in rest) else "unknown"
        )
    others_differ = any(not as_reported(name) for name in needed & versions.keys() - located.keys())
    was_run = exact and not (exact.inferred or others_differ or isinstance(finding, OfAnotherBuild))
    return "affected" if was_run else "inferred"
