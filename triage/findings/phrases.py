"""The parts of a headline that name boundaries."""

from collections.abc import Sequence
from typing import Literal

from triage.model.cause import Cause
from triage.model.environment import as_version
from triage.model.finding import Axis, Boundary, Range
from triage.model.pins import PYTHON


def listed(parts: Sequence[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else parts[0]


def place_of(axis: Axis, boundary: Boundary) -> str:
    place = (
        f"between {axis.package} {boundary.before} and {boundary.after}"
        if boundary.untestable
        # Of Python, one release of each minor version is run.
        else f"{axis.package} {'.'.join(boundary.after.split('.')[:2]) if axis.package == PYTHON else boundary.after}"
    )
    if axis.is_build_tool:
        place += " (which builds it)"
    if boundary.commit and not (as_version(boundary.before) and as_version(boundary.after)):
        place = f"{axis.package} commit {boundary.commit.hash[:10]} ({boundary.commit.subject})"
    if boundary.cause and axis.package not in boundary.cause:
        moves = [f"{name} {boundary.also_moved[name][1]}" for name in boundary.cause]
        place += f" (through the {listed(moves, 'or')} that comes with it)"
    along = [f"{name} {new}" for name, (old, new) in boundary.also_moved.items() if old and new]
    if along and not boundary.cause and not boundary.change:
        others = listed(along, "or") if len(along) < 3 else f"{len(along)} other releases"
        place += f" (or the {others} that came with it)"
    return place


def placed(verb: str, preposition: str, places: Sequence[str], word: str) -> str:
    exact = [place for place in places if not place.startswith("between ")]
    parts = [f"{preposition} {listed(exact, word)}"] if exact else []
    return f"{verb} {listed(parts + [place for place in places if place not in exact], word)}"


def _edges(spans: Sequence[tuple[Axis, Range]], side: Literal["break", "fix"]) -> list[tuple[Axis, Boundary]]:
    """One that is only another axis's doing is left out, since it would name the same cause twice."""
    edges = [(axis, boundary) for axis, span in spans if (boundary := span.boundary(side))]
    own = {axis.package for axis, boundary in edges if axis.package in boundary.cause}
    return [(axis, each) for axis, each in edges if axis.package in own or own.isdisjoint(each.cause)]


def beginning(spans: Sequence[tuple[Axis, Range]], verb: str = "broke") -> str:
    if breaks := [place_of(axis, each) for axis, each in _edges(spans, "break")]:
        return placed(verb, "in", breaks, "and")
    for axis, span in spans:
        earlier = axis.releases[: axis.releases.index(span.first_bad)]
        cell = axis.cells.get(earlier[-1]) if earlier else None
        if cell and cell.cause is Cause.DOES_NOT_APPLY:
            return f"broken from {axis.package} {span.first_bad}, the release that introduced the feature"
    axis, span = next((pair for pair in spans if pair[1].first_fixed), spans[0])
    return f"{'broken' if verb == 'broke' else 'so'} as far back as {axis.package} {span.first_bad}"


def ending(spans: Sequence[tuple[Axis, Range]], verb: str = "fixed") -> str:
    if not (fixes := _edges(spans, "fix")):
        newest = listed([f"{axis.package} {span.last_bad}" for axis, span in spans], "or")
        is_open = any(span.last_bad != axis.releases[-1] for axis, span in spans)
        state = "not fixed" if verb == "fixed" else "still so"
        return f"{state} as of {newest}{' (later releases could not be tested)' * is_open}"
    places = []
    for axis, boundary in fixes:
        cell = axis.cells[boundary.after]
        caveat = (
            ", which then fails in another way" if cell.later_error else " (yanked)" if cell.yanked else ""
        )
        if python := cell.moved.get(PYTHON):
            caveat += f" (on Python {python.rpartition('.')[0]})"
        places.append(place_of(axis, boundary) + caveat)
    return placed(verb, "by" if verb == "fixed" else "in", places, "or")
