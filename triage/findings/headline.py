"""A finding as one sentence that a maintainer can paste."""

from collections.abc import Iterator, Sequence

from triage.findings.support import check_support
from triage.model.cause import Cause
from triage.model.environment import as_version
from triage.model.finding import Axis, Boundary, Finding, Range, Verdict
from triage.model.observation import Outcome
from triage.model.pins import PYTHON


def headline(finding: Finding) -> str:
    check_support(finding)
    if finding.verdict is Verdict.NOT_REPRODUCED:
        if finding.reporter.cell.outcome is Outcome.BUG:
            names = _listed([axis.package for axis in finding.axes], "or")
            return f"it shows {finding.reporter.place}, but not in the releases of {names} that were run"
        if not finding.saved:
            return f"not reproduced: {finding.title} passes {finding.reporter.place}"
        return "not reproduced: no run showed the bug" + _stand_in(finding)
    if finding.verdict is Verdict.INCONCLUSIVE:
        reporter = finding.reporter.cell
        if reporter.outcome is Outcome.BUG and not finding.axes:
            return "inconclusive: it fails, but no package could be tied to the failure"
        if reporter.outcome is Outcome.BUG:
            return "inconclusive: the bug shows as reported, but no other release could be tried"
        return f"inconclusive: the reported environment gives '{reporter.outcome}': {reporter.error}"
    if finding.cleared:
        others = (
            _listed(finding.cleared, "and")
            if len(finding.cleared) < 5
            else f"{len(finding.cleared)} packages"
        )
        return (
            f"no culprit found: it fails in the same way with the other releases of {others} that were tried, "
            "so the cause may lie in the code or the machine"
        )
    spans = [(axis, span) for axis in finding.axes if (span := axis.main_range) and not axis.symptom]
    if finding.verdict is Verdict.VERSION_INDEPENDENT:
        tried = _listed([f"{axis.package} {_extent(span)}" for axis, span in spans], "and")
        # Advice may let Python or the held pins move, and so reach a release that no axis could.
        reached = next(
            (each.description for each in finding.options if each.changes and each.observation), ""
        )
        clauses = [f"no version cures this, of {_reach(spans)}: it shows in {tried}"]
        if not any(cell.outcome.is_good for cell in finding.all_cells()):
            clauses = [
                f"it fails in the same way in {tried} ({_reach(spans).removeprefix('the ')}) "
                "and was never seen to work, so the cause may be the script's or the machine's"
            ]
        if reached:
            clauses = [f"it shows in {tried}", f"to get past it, {reached[0].lower()}{reached[1:]}"]
    else:
        clauses = [_beginning(spans), _ending(spans), *_other_ranges(spans)]
    is_closed = all(axis.ranges[-1].first_fixed for axis, span in spans if span.first_fixed)
    if (
        finding.verdict is Verdict.FIXED
        and is_closed
        and finding.latest
        and finding.latest.cell.outcome is Outcome.BUG
    ):
        clauses.append("but it shows again with the newest releases")
    cures = [option for option in finding.options if option.workaround]
    if cures and finding.verdict is not Verdict.FIXED:
        word = "or" if clauses[-1].startswith("to get past") else "instead,"
        clauses.append(f"{word} {cures[0].description[:1].lower()}{cures[0].description[1:].rstrip('.')}")
    for axis, _ in spans:
        if axis.head and axis.head.fixed_by:
            clauses.append(
                f"fixed on {axis.package}'s default branch by {axis.head.fixed_by.hash[:10]}, not yet released"
            )
    for symptom in dict.fromkeys(axis.symptom for axis in finding.axes if axis.symptom):
        further = [
            (axis, span) for axis in finding.axes if (span := axis.main_range) and axis.symptom == symptom
        ]
        has_break = any(span.last_good for _, span in further)
        clauses.append(f"another failure {_beginning(further) if has_break else f'is {_ending(further)}'}")
    return "; ".join(clauses) + _stand_in(finding) + _flakiness(finding.axes)


def _listed(parts: Sequence[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else parts[0]


def _reach(spans: Sequence[tuple[Axis, Range]]) -> str:
    """How much of the history was really tested."""
    cells = [cell for axis, _ in spans for cell in axis.cells.values()]
    tested = sum(cell.outcome.is_decisive and not cell.inferred for cell in cells)
    return f"the {tested} tested among {sum(len(axis.releases) for axis, _ in spans)} releases"


def _extent(span: Range) -> str:
    return span.first_bad if span.first_bad == span.last_bad else f"{span.first_bad} to {span.last_bad}"


def _place(axis: Axis, boundary: Boundary) -> str:
    place = (
        f"between {axis.package} {boundary.before} and {boundary.after}"
        if boundary.untestable
        # Of Python, one release of each minor version is run.
        else f"{axis.package} {'.'.join(boundary.after.split('.')[:2]) if axis.package == PYTHON else boundary.after}"
    )
    if boundary.commit and not (as_version(boundary.before) and as_version(boundary.after)):
        place = f"{axis.package} commit {boundary.commit.hash[:10]} ({boundary.commit.subject})"
    if boundary.cause and axis.package not in boundary.cause:
        moves = [f"{name} {boundary.also_moved[name][1]}" for name in boundary.cause]
        place += f" (through the {_listed(moves, 'or')} that comes with it)"
    along = [f"{name} {new}" for name, (old, new) in boundary.also_moved.items() if old and new]
    if along and not boundary.cause and not boundary.change:
        others = _listed(along, "or") if len(along) < 3 else f"{len(along)} other releases"
        place += f" (or the {others} that came with it)"
    return place


def _placed(verb: str, preposition: str, places: Sequence[str], word: str) -> str:
    exact = [place for place in places if not place.startswith("between ")]
    parts = [f"{preposition} {_listed(exact, word)}"] if exact else []
    return f"{verb} {_listed(parts + [place for place in places if place not in exact], word)}"


def _beginning(spans: Sequence[tuple[Axis, Range]]) -> str:
    if breaks := [_place(axis, boundary) for axis, span in spans if (boundary := span.boundary("break"))]:
        return _placed("broke", "in", breaks, "and")
    for axis, span in spans:
        earlier = axis.releases[: axis.releases.index(span.first_bad)]
        cell = axis.cells.get(earlier[-1]) if earlier else None
        if cell and cell.cause is Cause.DOES_NOT_APPLY:
            return f"broken from {axis.package} {span.first_bad}, the release that introduced the feature"
    axis, span = next((pair for pair in spans if pair[1].first_fixed), spans[0])
    return f"broken as far back as {axis.package} {span.first_bad}"


def _ending(spans: Sequence[tuple[Axis, Range]]) -> str:
    fixes = [(axis, boundary) for axis, span in spans if (boundary := span.boundary("fix"))]
    if not fixes:
        newest = _listed([f"{axis.package} {span.last_bad}" for axis, span in spans], "or")
        is_open = any(span.last_bad != axis.releases[-1] for axis, span in spans)
        return f"not fixed as of {newest}{' (later releases could not be tested)' * is_open}"
    places = []
    for axis, boundary in fixes:
        cell = axis.cells[boundary.after]
        caveat = (
            ", which then fails in another way" if cell.later_error else " (yanked)" if cell.yanked else ""
        )
        if python := cell.moved.get(PYTHON):
            caveat += f" (on Python {python.rpartition('.')[0]})"
        places.append(_place(axis, boundary) + caveat)
    return _placed("fixed", "by", places, "or")


def _other_ranges(spans: Sequence[tuple[Axis, Range]]) -> Iterator[str]:
    for axis, main in spans:
        for number, span in enumerate(axis.ranges):
            if span is not main:
                verb = "back in" if number > axis.ranges.index(main) else "also in"
                fixed = f", gone by {span.first_fixed}" if span.first_fixed else ""
                yield f"{verb} {axis.package} {_extent(span)}{fixed}"


def _stand_in(finding: Finding) -> str:
    unproven = any(cell.outcome is Outcome.CLEAR for axis in finding.axes for cell in axis.cells.values())
    return (
        " (run with a stand-in for the GPU, so clear of the symptom but not shown to work)"
        if unproven
        else ""
    )


def _flakiness(axes: Sequence[Axis]) -> str:
    rates = [axis.failure_rate for axis in axes if axis.failure_rate]
    if not rates:
        return ""
    sure = [b.confidence for axis in axes for span in axis.ranges for b in span.boundaries if b.confidence]
    confidence = f"; confidence {min(sure):.1%}" if sure else ""
    return f" (shows in about {sum(rates) / len(rates):.0%} of runs{confidence})"
