"""Whether an environment has a known bug, from the finding alone."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from typing import Literal

from packaging.version import Version

from triage.findings.builds import OfAnotherBuild
from triage.model.cause import Cause
from triage.model.environment import Environment, as_version
from triage.model.finding import Axis, Cell, Finding
from triage.model.observation import Outcome, Raised
from triage.model.pins import PYTHON
from triage.names.errors import missing_in

Standing = Literal["affected", "inferred", "possible", "good", "absent", "unknown"]
"""`affected` was run as it is, `inferred` lies inside the bug's ranges, `possible` lies past an end that no run has
found, and `absent` lacks a package."""

_Located = Mapping[str, tuple[str | None, Cell | None]]
"""For each of a bug's packages, the release that is installed, and its cell."""

# A list this long is taken to be all that is installed, so that a package which it lacks is absent.
COMPLETE_LIST = 10


@lru_cache(maxsize=10_000)
def _public(release: str) -> Version:
    return Version(release.partition("+")[0])


def locate(axis: Axis, version: Version) -> tuple[str | None, Cell | None]:
    """The release that the version is, and its cell. Between two releases with the bug, that is inferred."""
    if axis.package == PYTHON:
        # A patch release that was not run goes by the last one before it, or else by the first of its minor version.
        patches = [each for each in axis.releases if Version(each).release[:2] == version.release[:2]]
        release = next(
            (each for each in reversed(patches) if Version(each) <= version), next(iter(patches), None)
        )
        return (
            (None, None)
            if _may_have_broken(axis, release, version)
            else (release, axis.cells.get(release or ""))
        )
    version = Version(version.public)
    position = bisect_left(axis.releases, version, key=_public)
    around = axis.releases[max(position - 1, 0) : position + 1]
    if position < len(axis.releases) and _public(around[-1]) == version:
        return around[-1], axis.cells.get(around[-1])
    inside = len(around) == 2 and all(
        each in axis.cells and axis.cells[each].outcome is Outcome.BUG for each in around
    )
    return None, Cell(Outcome.BUG, inferred=True) if inside else None


def _may_have_broken(axis: Axis, release: str | None, python: Version) -> bool:
    """A later patch release than the last good one. No name goes, and no wheel stops fitting, in one of those."""
    span = next((each for each in axis.ranges if release and each.last_good == release), None)
    if not (span and python > Version(span.last_good or "")):
        return False
    exception, _, message = (axis.cells[span.first_bad].error or "").partition(": ")
    return (
        exception.endswith("Error")
        and exception.isidentifier()
        and not missing_in(Raised(exception, message))
    )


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


def ruled_out(finding: Finding) -> Iterator[dict[str, str]]:
    """Pairs that do not install together. A release that made its partner move rules out all that it passed."""
    for grid in finding.grids:
        for row, cells in grid.cells.items():
            conflicts = (column for column, cell in cells.items() if cell.cause is Cause.CONFLICT)
            yield from ({grid.rows: row, grid.columns: column} for column in conflicts)
    for axis, partner in permutations(finding.axes, 2):
        for release, cell in axis.cells.items():
            if partner.package != PYTHON and (moved := cell.moved.get(partner.package)):
                low, high = sorted(map(_public, (moved, axis.held.get(partner.package, partner.start))))
                passed = (e for e in partner.releases if low <= _public(e) <= high and e != moved)
                yield from ({axis.package: release, partner.package: each} for each in passed)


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


def needed_by(finding: Finding) -> set[str]:
    return {*finding.reporter.versions, *(axis.package for axis in finding.axes if axis.is_telling)} - {
        PYTHON
    }


def bearing(finding: Finding, axis: Axis, version: Version) -> object:
    """Equal for two versions of a package that make no difference to any standing."""
    release, cell = locate(axis, version)
    crossed = {each for grid in finding.grids for row, cells in grid.cells.items() for each in (row, *cells)}
    special = {axis.start, finding.latest and finding.latest.versions.get(axis.package), *crossed}
    return (
        release if release in special else bool(release),
        cell and (cell.outcome, cell.inferred),
        bool(release and is_owed_to_a_partner(finding, axis, release)),
        _is_past_the_end(axis, version),
    )


def standing(finding: Finding, environment: Environment) -> Standing:
    axes = [axis for axis in finding.axes if axis.is_telling]
    if not environment.packages.keys().isdisjoint(finding.supplied_by):
        return "good"
    needed = needed_by(finding)
    if len(environment.packages) >= COMPLETE_LIST and not needed <= environment.packages.keys():
        return "absent"
    if not (located := _located(finding, versions := _versions(environment))):
        return "unknown"
    if causes := several_causes(finding):
        return _of_several_causes([located.get(name, (None, None))[1] for name in causes])
    exact = crossing(finding, {name: release for name, (release, _) in located.items()})
    cells = [exact] if exact else [cell for _, cell in located.values()]
    if any(cell and cell.outcome.is_good for cell in cells):
        return "good"
    # Of a package that may matter and was not searched, only the reporter's release is known to be bad.
    if not _are_as_reported(
        finding, versions, {*finding.packages, *(axis.package for axis in axes)} - located.keys()
    ):
        return "unknown"
    if not all(map(_is_bad, cells)):
        return _past_the_end(axes, versions, located)
    is_as_run = _are_as_reported(finding, versions, needed & versions.keys() - located.keys())
    was_run = exact and not exact.inferred and is_as_run and not isinstance(finding, OfAnotherBuild)
    return "affected" if was_run else "inferred"


def was_run_and_works(finding: Finding, environment: Environment) -> bool:
    """With these very releases of the bug's packages."""
    located = _located(finding, _versions(environment))
    exact = crossing(finding, {name: release for name, (release, _) in located.items()}) if located else None
    return bool(
        exact and exact.outcome.is_good and not (exact.inferred or exact.moved or several_causes(finding))
    )


def several_causes(finding: Finding) -> list[str]:
    """The packages that were each searched with the others out of the way, so that no one good release is enough."""
    own = [axis for axis in finding.axes if axis.is_telling]
    packages = [axis.package for axis in own]
    return packages if any({*axis.prerequisites} & {*packages} for axis in own) else []


def _of_several_causes(cells: Sequence[Cell | None]) -> Standing:
    if any(map(_is_bad, cells)):
        return "inferred"
    return "good" if all(cell and cell.outcome.is_good for cell in cells) else "unknown"


def _versions(environment: Environment) -> dict[str, Version]:
    return environment.versions | ({PYTHON: python} if (python := as_version(environment.python)) else {})


def _located(finding: Finding, versions: Mapping[str, Version]) -> _Located:
    axes = {axis.package: axis for axis in finding.axes if axis.is_telling}
    located = {name: locate(axis, versions[name]) for name, axis in axes.items() if name in versions}
    # Which Pythons have a wheel differs from release to release, so a good one holds for the reporter's alone.
    if finding.kind == "install" and (cell := located.get(PYTHON, (None, None))[1]) and cell.outcome.is_good:
        if any(located.get(name, (None,))[0] != axis.start for name, axis in axes.items() if name != PYTHON):
            located[PYTHON] = None, None
    return {
        name: (None, None)
        if release and is_owed_to_a_partner(finding, axes[name], release)
        else (release, cell)
        for name, (release, cell) in located.items()
    }


def _is_bad(cell: Cell | None) -> bool:
    return bool(cell and cell.outcome is Outcome.BUG)


def _are_as_reported(finding: Finding, versions: Mapping[str, Version], names: Collection[str]) -> bool:
    reported = {name: as_version(finding.reporter.versions.get(name)) for name in names}
    return all(
        each and name in versions and Version(versions[name].public) == Version(each.public)
        for name, each in reported.items()
    )


def _past_the_end(axes: Sequence[Axis], versions: Mapping[str, Version], located: _Located) -> Standing:
    past = {a.package for a in axes if a.package in located and _is_past_the_end(a, versions[a.package])}
    rest = [cell for name, (_, cell) in located.items() if name not in past]
    return "possible" if past and all(map(_is_bad, rest)) else "unknown"
