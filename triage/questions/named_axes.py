"""Where the packages are named: the `edges` of each, and the cells in which two of them cross."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from packaging.version import Version

from triage.model.cause import Cause
from triage.model.finding import Axis, Cell, Grid
from triage.model.lock import Way
from triage.model.observation import Result
from triage.model.pins import PYTHON
from triage.oracle.cost_judge import CostJudge
from triage.oracle.loop import together
from triage.questions.axis import AxisPlan, search_axes
from triage.questions.culprits import search_culprits
from triage.questions.inquiry import Inquiry, Searched
from triage.questions.suspects import suspects_of


def search_named(inquiry: Inquiry, plans: Sequence[AxisPlan]) -> Searched:
    # Where two pins can only move together, the boundary is put on the axis of the likelier one.
    named = [plan.package for plan in plans]
    order = [name for name in dict.fromkeys([*suspects_of(inquiry.oracle).ranked, *named]) if name in named]
    axes = search_axes(
        inquiry, [replace(plan, immovable=order[: order.index(plan.package)]) for plan in plans]
    )
    if jointly := _working_only_together(inquiry, axes):
        if (searched := search_culprits(inquiry, jointly)).axes:
            return searched
    return Searched(inquiry.oracle, axes)


def _working_only_together(inquiry: Inquiry, axes: Sequence[Axis]) -> Result | None:
    """With two causes, no package helps alone. So all go to just before the bug, or else just past it, at once."""
    if any(axis.has_boundary for axis in axes) or isinstance(inquiry.oracle.judge, CostJudge):
        return None
    spans = [(axis, span) for axis in axes if (span := axis.main_range) and axis.package != PYTHON]
    earlier = {axis.package: _beside(axis, span.first_bad, -1) for axis, span in spans}
    later = {axis.package: _beside(axis, span.last_bad, 1) for axis, span in spans}
    for pins in (earlier, later):
        moved = [name for name, version in pins.items() if version != inquiry.base.version_of(name)]
        if moved[1:] and (result := inquiry.outcome(pins)).outcome.is_good:
            return result
    return None


def _beside(axis: Axis, end: str, step: int) -> Version:
    """A release that fails in another way may only be showing the second cause."""
    at = axis.releases.index(end) + step
    cell = axis.cells.get(axis.releases[at]) if 0 <= at < len(axis.releases) else None
    return Version(axis.releases[at] if cell and cell.cause is Cause.FAILED else end)


def crossing(inquiry: Inquiry, rows: Axis, columns: Axis) -> Grid:
    """Each side of the one's boundaries with each side of the other's."""

    def cell(versions: tuple[str, str]) -> Cell:
        row, column = versions
        if found := _on_the_axis(inquiry, rows, row, columns.package, column) or _on_the_axis(
            inquiry, columns, column, rows.package, row
        ):
            return found
        result = inquiry.outcome({rows.package: Version(row), columns.package: Version(column)}, Way.HELD)
        return replace(Cell.of(result), yanked=row in rows.yanked or column in columns.yanked)

    down, across = ([v for v in axis.releases if v in {*axis.sides, axis.start}] for axis in (rows, columns))
    places = list(product(down, across))
    cells = dict(zip(places, together(cell, places), strict=True))
    return Grid(rows.package, columns.package, {r: {c: cells[r, c] for c in across} for r in down})


def _on_the_axis(inquiry: Inquiry, axis: Axis, version: str, other: str, its_version: str) -> Cell | None:
    """The axis's own cell, if that was run beside this very version of the other package."""
    found = axis.cells.get(version)
    is_there = inquiry.base.version_of(other) == Version(its_version)
    return found if found and is_there and other not in found.moved else None
