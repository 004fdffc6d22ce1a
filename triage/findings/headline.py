"""A finding as one sentence that a maintainer can paste."""

from collections.abc import Iterator, Sequence

from triage.findings.cost_headline import cost_headline
from triage.findings.phrases import beginning, ending, listed
from triage.findings.ranges import installable_fix
from triage.findings.support import check_support
from triage.model.finding import Axis, Finding, Range, Verdict
from triage.model.observation import Outcome

# By the kind of symptom, how it begins and how it ends.
_VERBS = {
    "warning": ("the warning came", "gone"),
    "output": ("the output changed", "changed again"),
    "hang": ("began to hang", "fixed"),
    "install": ("stopped installing", "fixed"),
}
_ABSENCES = {
    "warning": "it gives no such warning",
    "output": "it does not print that",
    "hang": "it ends by itself",
    "install": "there is no such failure to install",
}
_STATES = {
    "warning": "it warns",
    "output": "it prints the same",
    "hang": "it hangs",
    "install": "it fails to install",
    "slow": "it is slow",
    "memory": "it needs that memory",
}


def headline(finding: Finding) -> str:
    check_support(finding)
    has_boundary = any(axis.has_boundary for axis in finding.axes)
    if finding.reporter.cell.measure and (has_boundary or finding.reporter.cell.outcome is not Outcome.BUG):
        return cost_headline(finding)
    if finding.kind != "error" and finding.reporter.cell.outcome.is_good and not finding.axes:
        return f"not reproduced: {_ABSENCES.get(finding.kind, 'it passes')} {finding.reporter.place}"
    began, ended = _VERBS.get(finding.kind, ("broke", "fixed"))
    state = _STATES.get(finding.kind, "it fails")
    alike = state if finding.kind == "output" else f"{state} in the same way"
    if finding.verdict is Verdict.NOT_REPRODUCED:
        if finding.reporter.cell.outcome is Outcome.BUG:
            names = listed([axis.package for axis in finding.axes], "or")
            return f"it shows {finding.reporter.place}, but not in the releases of {names} that were run"
        if not finding.saved:
            return f"not reproduced: {finding.title} passes {finding.reporter.place}"
        return "not reproduced: no run showed the bug" + _stand_in(finding)
    if finding.verdict is Verdict.INCONCLUSIVE:
        reporter = finding.reporter.cell
        if reporter.outcome is Outcome.BUG and not finding.axes:
            what = "that" if finding.kind in _STATES else "the failure"
            return f"inconclusive: {state}, but no package could be tied to {what}"
        if reporter.outcome is Outcome.BUG:
            return "inconclusive: the bug shows as reported, but no other release could be tried"
        return f"inconclusive: the reported environment gives '{reporter.outcome}': {reporter.error}"
    if finding.cleared:
        others = (
            listed(finding.cleared, "and") if len(finding.cleared) < 5 else f"{len(finding.cleared)} packages"
        )
        return (
            f"no culprit found: {alike} with the other releases of {others} that were tried, "
            "so the cause may lie in the code or the machine"
        )
    spans = [(axis, span) for axis in finding.axes if (span := axis.main_range) and not axis.symptom]
    if finding.verdict is Verdict.VERSION_INDEPENDENT:
        tried = listed([f"{axis.package} {_extent(span)}" for axis, span in spans], "and")
        # Advice may let Python or the held pins move, and so reach a release that no axis could.
        reached = next(
            (each.description for each in finding.options if each.changes and each.observation), ""
        )
        clauses = [f"no version cures this, of {_reach(spans)}: it shows in {tried}"]
        if not any(cell.outcome.is_good for cell in finding.all_cells()):
            clauses = [
                f"{alike} in {tried} ({_reach(spans).removeprefix('the ')}) "
                "and was never seen to work, so the cause may be the script's or the machine's"
            ]
        if works := _where_it_works(finding):
            clauses = [
                f"it shows in {tried}",
                f"it works with {works}, but no release could be shown to be the cause",
            ]
        if reached:
            clauses = [f"it shows in {tried}", f"to get past it, {reached[0].lower()}{reached[1:]}"]
    else:
        clauses = [beginning(spans, began), ending(spans, ended), *_other_ranges(spans)]
    # A package that is another's prerequisite is a cause of its own, and must be fixed too.
    needed = {name for axis, _ in spans for name in axis.prerequisites}
    is_closed = all(
        installable_fix(axis, axis.ranges[-1])
        for axis, span in spans
        if span.first_fixed or axis.package in needed
    )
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
        clauses.append(f"another failure {beginning(further) if has_break else f'is {ending(further)}'}")
    return "; ".join(clauses) + _stand_in(finding) + _flakiness(finding.axes)


def _where_it_works(finding: Finding) -> str | None:
    """A change of versions that was seen to help, although no axis has a boundary."""
    releases = (
        f"{axis.package} {version}"
        for axis in finding.axes
        for version, cell in axis.cells.items()
        if cell.outcome.is_good and not (cell.inferred or cell.yanked or axis.symptom)
    )
    is_cured_today = finding.latest and finding.latest.cell.outcome.is_good
    return "the newest releases" if is_cured_today else next(releases, None)


def _reach(spans: Sequence[tuple[Axis, Range]]) -> str:
    """How much of the history was really tested."""
    cells = [cell for axis, _ in spans for cell in axis.cells.values()]
    run = [cell for cell in cells if not cell.inferred and cell.outcome is not Outcome.UNAVAILABLE]
    reach = f"the {len(run)} tested among {sum(len(axis.releases) for axis, _ in spans)} releases"
    others = sum(cell.outcome is Outcome.OTHER for cell in run)
    return f"{reach}, {others} of which ended in another way" if others else reach


def _extent(span: Range) -> str:
    return span.first_bad if span.first_bad == span.last_bad else f"{span.first_bad} to {span.last_bad}"


def _other_ranges(spans: Sequence[tuple[Axis, Range]]) -> Iterator[str]:
    for axis, main in spans:
        for number, span in enumerate(axis.ranges):
            if span is not main:
                verb = "back in" if number > axis.ranges.index(main) else "also in"
                fixed = f", gone by {fix}" if (fix := installable_fix(axis, span)) else ""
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
