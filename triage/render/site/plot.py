"""Where the releases that were measured lie on a bug's plot."""

from dataclasses import dataclass

from triage.model.finding import Axis, Cell

WIDTH, HEIGHT = 720, 216
_TOP, BASE = 24, 170
_MOST_LABELS = 14
_WIDEST_BAR = 44


@dataclass(frozen=True)
class Bar:
    release: str
    cell: Cell
    x: float
    y: float
    width: float
    height: float
    is_labelled: bool


def bars(axis: Axis) -> list[Bar]:
    """From zero, so that a step's height is in proportion. Among many, the sides of each step get the labels."""
    measured = {release: cell.measure.value for release, cell in axis.cells.items() if cell.measure}
    sides = {side for jump in axis.jumps for side in (jump.before, jump.after)}
    room, highest = WIDTH / max(len(measured), 1), max(measured.values(), default=0) or 1
    width, found = min(0.7 * room, _WIDEST_BAR), []
    for number, (release, value) in enumerate(measured.items()):
        height = max((BASE - _TOP) * value / highest, 1)
        is_labelled = len(measured) <= _MOST_LABELS or release in sides or number in (0, len(measured) - 1)
        x, y = round((number + 0.5) * room), round(BASE - height)
        found.append(Bar(release, axis.cells[release], x, y, round(width, 1), BASE - y, is_labelled))
    return found
