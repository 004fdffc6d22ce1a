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
    reporter, has_boundary = finding.reporter.cell, any(axis.has_boundary for axis in finding.axes)
    if reporter.measure and (has_boundary or reporter.outcome is not Outcome.BUG):
        return cost_headline(finding)
    if finding.kind != "error" and reporter.outcome.is_good and not finding.axes:
        return f"not reproduced: {_ABSENCES.get(finding.kind, 'it passes')} {finding.reporter.place}"
    if finding.verdict is Verdict.NOT_REPRODUCED:
        return _not_reproduced(finding)
    if finding.verdict is Verdict.INCONCLUSIVE:
        return _inconclusive(finding)
    if finding.cleared:
        return _no_culprit(finding)
    return "; ".join(_clauses(finding)) + _stand_in(finding) + _flakiness(finding.axes)


def _not_reproduced(finding: Finding) -> str:
    if finding.reporter.cell.outcome is Outcome.BUG:
        names = listed([axis.package for axis in finding.axes], "or")
        return f"it shows {finding.reporter.place}, but not in the releases of {names} that were run"
    if not finding.saved:
        return f"not reproduced: {finding.title} passes {finding.reporter.place}"
    return "not reproduced: no run showed the bug" + _stand_in(finding)


def _inconclusive(finding: Finding) -> str:
    reporter = finding.reporter.cell
    if reporter.outcome is not Outcome.BUG:
        return f"inconclusive: the reported environment gives '{reporter.outcome}': {reporter.error}"
    if finding.axes:
        return "inconclusive: the bug shows as reported, but no other release could be tried"
    what = "that" if finding.kind in _STATES else "the failure"
    return f"inconclusive: {_STATES.get(finding.kind, 'it fails')}, but no package could be tied to {what}"


def _no_culprit(finding: Finding) -> str:
    others = (
        listed(finding.cleared, "and") if len(finding.cleared) < 5 else f"{len(finding.cleared)} packages"
    )
    return (
        f"no culprit found: {_alike(finding)} with the other releases of {others} that were tried, "
        "so the cause may lie in the code or the machine"
    )


def _alike(finding: Finding) -> str:
    state = _STATES.get(finding.kind, "it fails")
    return state if finding.kind == "output" else f"{state} in the same way"


def _spans(finding: Finding, symptom: str | None) -> list[tuple[Axis, Range]]:
    return [(axis, span) for axis in finding.axes if (span := axis.main_range) and axis.symptom == symptom]


def _clauses(finding: Finding) -> list[str]:
    spans, (began, ended) = _spans(finding, None), _VERBS.get(finding.kind, ("broke", "fixed"))
    if finding.verdict is Verdict.VERSION_INDEPENDENT:
        clauses = _in_every_release(finding, spans)
    else:
        clauses = [
            *(_as_a_removal(finding, spans) or (beginning(spans, began), ending(spans, ended))),
            *_other_ranges(spans),
        ]
    if _is_back_today(finding, spans):
        clauses.append("but it shows again with the newest releases")
    workaround = next((option.description for option in finding.options if option.workaround), "")
    if workaround and finding.verdict is not Verdict.FIXED:
        word = "or" if clauses[-1].startswith("to get past") else "instead,"
        clauses.append(f"{word} {workaround[:1].lower()}{workaround[1:].rstrip('.')}")
    return [*clauses, *_unreleased_fixes(spans), *_further_failures(finding)]


def _as_a_removal(finding: Finding, spans: Sequence[tuple[Axis, Range]]) -> list[str]:
    """Nobody waits for a fix from the package that took a name out."""
    removal = finding.removal
    own = [
        (axis, span)
        for axis, span in spans
        if removal and (axis.package, span.first_bad) == (removal.package, removal.first)
    ]
    if not (removal and own and own[0][1].last_good) or own[0][1].first_fixed:
        return []
    others = [each for each in spans if each[0].package != removal.package]
    start = beginning(spans)
    which = (
        ", which"
        if start == f"broke in {removal.package} {removal.first}"
        else f"; {removal.package} {removal.first}"
    )
    has_fix = any(span.boundary("fix") for _, span in others)
    return [
        f"{start}{which} removed {removal.words}",
        *([ending(spans if has_fix else others)] if others else []),
    ]


def _in_every_release(finding: Finding, spans: Sequence[tuple[Axis, Range]]) -> list[str]:
    tried = listed([f"{axis.package} {_extent(span)}" for axis, span in spans], "and")
    # Advice may let Python or the held pins move, and so reach a release that no axis could.
    if reached := next(
        (each.description for each in finding.options if each.changes and each.observation), ""
    ):
        return [f"it shows in {tried}", f"to get past it, {reached[0].lower()}{reached[1:]}"]
    if works := _where_it_works(finding):
        return [
            f"it shows in {tried}",
            f"it works with {works}, but no release could be shown to be the cause",
        ]
    if any(cell.outcome.is_good for cell in finding.all_cells()):
        return [f"no version fixes this, of {_reach(spans)}: it shows in {tried}"]
    return [
        f"{_alike(finding)} in {tried} ({_reach(spans).removeprefix('the ')}) "
        "and was never seen to work, so the cause may be the script's or the machine's"
    ]


def _is_back_today(finding: Finding, spans: Sequence[tuple[Axis, Range]]) -> bool:
    if not (
        finding.verdict is Verdict.FIXED and finding.latest and finding.latest.cell.outcome is Outcome.BUG
    ):
        return False
    # A package that is another's prerequisite is a cause of its own, and must be fixed too.
    needed = {name for axis, _ in spans for name in axis.prerequisites}
    return all(
        installable_fix(axis, axis.ranges[-1])
        for axis, span in spans
        if span.first_fixed or axis.package in needed
    )


def _unreleased_fixes(spans: Sequence[tuple[Axis, Range]]) -> Iterator[str]:
    for axis, _ in spans:
        if axis.head and axis.head.fixed_by:
            yield f"fixed on {axis.package}'s default branch by {axis.head.fixed_by.hash[:10]}, not yet released"


def _further_failures(finding: Finding) -> Iterator[str]:
    for symptom in dict.fromkeys(axis.symptom for axis in finding.axes if axis.symptom):
        further = _spans(finding, symptom)
        has_break = any(span.last_good for _, span in further)
        yield f"another failure {beginning(further) if has_break else f'is {ending(further)}'}"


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
