"""The parts of a headline that name boundaries."""

from collections.abc import Iterable, Sequence
from typing import Literal

from triage.findings.ranges import installable_fix
from triage.model.cause import Cause
from triage.model.environment import as_version
from triage.model.finding import Axis, Boundary, Cell, Range
from triage.model.observation import Outcome
from triage.model.pins import PYTHON

_OTHER_ENDS: dict[Cause | None, str] = {
    Cause.CUT_SHORT: "exit with 0 without passing",
    Cause.TIMED_OUT: "time out",
    Cause.DOES_NOT_APPLY: "do not apply",
    Cause.IN_BETWEEN: "cost something in between",
}


def listed(parts: Sequence[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else parts[0]


def place_of(axis: Axis, boundary: Boundary) -> str:
    place = (
        f"between {axis.package} {boundary.before} and {boundary.after}"
        if boundary.untestable
        else f"{axis.package} {_python_at(boundary) if axis.package == PYTHON else boundary.after}"
    )
    if axis.is_build_tool:
        place += " (which builds it)"
    if boundary.commit and not (as_version(boundary.before) and as_version(boundary.after)):
        place = f"{axis.package} commit {boundary.commit.hash[:10]} ({boundary.commit.subject})"
    return place + _other_causes(axis, boundary)


def _python_at(boundary: Boundary) -> str:
    """The minor version, unless the boundary lies within one."""
    before, after = (".".join(side.split(".")[:2]) for side in (boundary.before, boundary.after))
    return boundary.after if before == after else after


def _other_causes(axis: Axis, boundary: Boundary) -> str:
    """The packages that moved too, where they are the cause or may be."""
    if boundary.cause and axis.package not in boundary.cause:
        moves = [f"{name} {boundary.also_moved[name][1]}" for name in boundary.cause]
        return f" (through the {listed(moves, 'or')} that comes with it)"
    along = [f"{name} {new}" for name, (old, new) in boundary.also_moved.items() if old and new]
    if along and not boundary.cause and not boundary.change:
        others = listed(along, "or") if len(along) < 3 else f"{len(along)} other releases"
        return f" (or the {others} that came with it)"
    return ""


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
        return _unfixed(spans, verb)
    if not (places := [place for axis, boundary in fixes if (place := _place_of_fix(axis, boundary))]):
        yanked = listed([f"{axis.package} {boundary.after}" for axis, boundary in fixes], "or")
        return f"gone only in {yanked}, which was yanked"
    # Where each fix was seen only with another cause out of the way, neither is enough alone.
    packages = {axis.package for axis, _ in spans}
    is_joint = len(packages) > 1 and all(packages <= {axis.package, *axis.prerequisites} for axis, _ in fixes)
    fixed = placed(verb, "by" if verb == "fixed" else "in", places, "together with" if is_joint else "or")
    left = [(axis, span) for axis, span in spans if not installable_fix(axis, span)] if is_joint else []
    return f"{fixed}, but {_unfixed(left, verb)}" if left else fixed


def _unfixed(spans: Sequence[tuple[Axis, Range]], verb: str) -> str:
    newest = listed([f"{axis.package} {span.last_bad}" for axis, span in spans], "or")
    state = "not fixed" if verb == "fixed" else "still so"
    later = [axis.cells.get(each) for axis, span in spans for each in _after(axis, span.last_bad)]
    return f"{state} as of {newest}" + (f" (later releases {_why_undecided(later)})" if later else "")


def _why_undecided(cells: Iterable[Cell | None]) -> str:
    """What became of releases that are neither good nor bad, as in "later releases ..."."""
    tried = [cell for cell in cells if cell and not cell.inferred]
    ways = {
        _OTHER_ENDS.get(cell.cause, "fail in another way") for cell in tried if cell.outcome is Outcome.OTHER
    }
    untested = not ways or any(cell.outcome is Outcome.UNAVAILABLE for cell in tried)
    return listed([*sorted(ways), *["could not be tested"] * untested], "or")


def _after(axis: Axis, version: str) -> Sequence[str]:
    return axis.releases[axis.releases.index(version) + 1 :]


def _place_of_fix(axis: Axis, boundary: Boundary) -> str | None:
    span = next(each for each in axis.ranges if boundary in each.boundaries)
    if not (fix := installable_fix(axis, span)):
        return None
    cell, place = axis.cells[fix], place_of(axis, boundary)
    if fix != boundary.after:
        place = f"{axis.package} {fix} ({'inferred; ' * cell.inferred}{boundary.after} works, but was yanked)"
        place += _other_causes(axis, boundary)
    if cell.later_error:
        place += ", which then fails in another way"
    if python := cell.moved.get(PYTHON):
        place += f" (on Python {python.rpartition('.')[0]})"
    return place
