"""Findings for the terminal. Everything goes through `text`, so nothing from a script acts as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from triage.model.blame import Blame
from triage.model.draft import Draft
from triage.model.finding import Axis, Boundary, Commit, Finding, Grid, Jump, Option, SourceChange
from triage.model.observation import Outcome
from triage.model.stored import Stored
from triage.render import wording

_COLOURS = {
    Outcome.PASS: "green",
    Outcome.CLEAR: "cyan",
    Outcome.BUG: "bold red",
    Outcome.OTHER: "yellow",
    Outcome.UNAVAILABLE: "dim",
}
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def text(content: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("", str(content)), style)


def outcome_text(outcome: Outcome | None) -> Text:
    return (
        text(f"{wording.SYMBOLS[outcome]} {outcome}", _COLOURS[outcome])
        if outcome
        else text("? unknown", "dim")
    )


def indented(content: RenderableType, by: int = 2) -> Padding:
    return Padding(content, (0, 0, 0, by), expand=False)


def table(headings: Sequence[str], rows: Iterable[Sequence[Text]], *, unbroken: int = 0) -> Table:
    made = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), header_style="dim"
    )
    for number, heading in enumerate(headings):
        made.add_column(text(heading), no_wrap=number < unbroken, overflow="fold")
    for row in rows:
        made.add_row(*row)
    return made


def show_finding(finding: Finding) -> Iterator[RenderableType]:
    """The answer, the command, the alternatives, and then the evidence."""
    yield text(finding.headline, "bold")
    yield from show_options(finding.options)
    if removal := finding.removal:
        yield from show_way_forward(removal.now, removal.deprecation)
    yield from (text(obstacle, "yellow") for obstacle in finding.obstacles)
    yield from ("", *_what_was_run(finding))
    for axis in finding.axes:
        yield from ("", *_axis(axis))
        for jump in axis.jumps:
            yield indented(text(wording.jump_text(axis, jump, finding.kind)))
            yield from (indented(line, 4) for line in _gains(jump))
    for grid in finding.grids:
        yield from ("", _grid(grid))
    if remarks := list(_remarks(finding)):
        yield ""
        yield from remarks


def _what_was_run(finding: Finding) -> Iterator[RenderableType]:
    if not finding.saved:
        yield text(finding.title, "bold") + text(f" ({finding.reporter.place})")
    else:
        yield text(finding.scenario, "bold") + text(
            f": {finding.title}" if finding.title != finding.scenario else ""
        )
    if finding.symptom:
        label = "Symptom" if finding.symptom.kind == "declared" else "Learned symptom"
        yield text(f"{label}: {wording.shorten(str(finding.symptom), 300)}", "dim")
    if finding.excerpt:
        yield from (text(wording.excerpt_caption(finding), "dim"), indented(text(finding.excerpt)))
    if finding.draft:
        yield from _draft(finding.draft)


def _remarks(finding: Finding) -> Iterator[Text]:
    for trial in wording.failed_workarounds(finding):
        yield text(f"The workaround '{trial.name}' does not help: {trial.cell.outcome}.")
    if finding.latest:
        yield text(wording.latest_text(finding))
    yield from (text(f"Note: {note}", "yellow") for note in finding.notes)


def _draft(draft: Draft) -> Iterator[RenderableType]:
    if script := (draft.shortest or draft.script).strip():
        yield text(f"\nThe script, with {', '.join(draft.dependencies) or 'no packages'}:")
        yield indented(text(script))
    yield from (text(f"- {change}", "dim") for change in draft.changes)


def _axis(axis: Axis) -> Iterator[RenderableType]:
    if axis.symptom:
        yield text(f"Another failure: {wording.shorten(axis.symptom, 200)}", "dim")
    yield text(axis.package, "bold") + text(f" {wording.held(axis)}".rstrip(), "dim")
    rows = [
        (
            text(each.span),
            outcome_text(each.outcome),
            text(each.basis, "dim"),
            text(each.figures)
            + text("; " * bool(each.figures and each.remark) + wording.shorten(each.remark, 110), "dim"),
        )
        for each in wording.stretches(axis)
    ]
    yield indented(table(("releases", "outcome", "basis", ""), rows, unbroken=3))
    for boundary in wording.boundaries(axis):
        if details := list(_boundary(axis, boundary)):
            yield indented(text(wording.boundary_title(axis, boundary)))
            yield from (indented(detail, 4) for detail in details)
    if axis.head:
        yield indented(
            text("Default branch: ")
            + outcome_text(axis.head.outcome)
            + text(f" at {axis.head.commit.hash[:10]}")
        )
        if axis.head.fixed_by:
            yield indented(_commit("Fixed by", axis.head.fixed_by), 4)


def _gains(jump: Jump | None) -> Iterator[Text]:
    if jump and jump.gains:
        yield text(wording.gains_caption(jump), "dim")
        yield text(wording.gains_text(jump))


def _boundary(axis: Axis, boundary: Boundary) -> Iterator[RenderableType]:
    yield from (text(remark, "dim") for remark in wording.boundary_remarks(axis, boundary))
    if boundary.commit:
        yield _commit("Commit", boundary.commit)
    yield from (_commit("Candidate", commit) for commit in boundary.candidates[:10])
    if boundary.compare_url:
        yield text(boundary.compare_url, "dim")
    if boundary.change and boundary.change.caption:
        yield _change(boundary.change)


def _commit(label: str, commit: Commit) -> Text:
    links = "".join(f"\n{link}" for link in (commit.url, commit.pull_request) if link)
    return text(f"{label} {commit.hash[:10]} ", "bold") + text(commit.subject) + text(links, "dim")


def _change(change: SourceChange) -> Group:
    styles = {"+": "green", "-": "red"}
    lines = [text(line, styles.get(line[:1], "dim")) for line in change.diff]
    return Group(text(wording.caption(change), "dim"), *lines)


def _grid(grid: Grid) -> Padding:
    columns = list(next(iter(grid.cells.values())))
    rows = [
        (text(version), *(outcome_text(cell.outcome) for cell in row.values()))
        for version, row in grid.cells.items()
    ]
    return indented(table((f"{grid.rows} \\ {grid.columns}", *columns), rows))


def show_options(options: Sequence[Option]) -> Iterator[Text]:
    """The best, and then the others as alternatives, since a numbered list reads as steps."""
    for number, option in enumerate(options):
        words = wording.option_text(option)
        yield text(f"Or {words[:1].lower()}{words[1:]}" if number else words)
        if not option.workaround:
            yield text(f"  {option.command}", "cyan")


def show_way_forward(now: str | None, deprecation: str | None) -> Iterator[Text]:
    if now:
        yield text(f"Or change the code to use {now}.")
    if deprecation:
        yield text(f'The last release that has it warns: "{deprecation}"')


def show_summary(findings: Sequence[Finding]) -> Table:
    rows = [(text(each.scenario, "bold"), text(each.verdict), text(each.headline)) for each in findings]
    return table(("scenario", "verdict", "answer"), rows, unbroken=2)


def show_blame(blame: Blame) -> Iterator[RenderableType]:
    yield text(blame.headline, "bold")
    yield from show_options([blame.way_back] if blame.way_back else [])
    for culprit in blame.culprits:
        yield text(f"{culprit.package}: {culprit.last_good} → {culprit.first_bad}")
        if culprit.change:
            yield indented(_change(culprit.change))
        yield from map(indented, _gains(culprit.jump))
    yield from (text(f"Note: {note}", "yellow") for note in blame.notes)


def show_stored(stored: Sequence[Stored]) -> Iterator[RenderableType]:
    rows = [
        (
            text(each.id, "bold"),
            text("known bug" if each.saved else "question"),
            text(each.observations),
            text(each.title if each.title != each.id and each.title else ""),
            text(each.headline or "not bisected"),
        )
        for each in stored
    ]
    yield (
        table(("id", "kind", "runs", "subject", "answer"), rows, unbroken=3)
        if rows
        else text("Nothing is stored.")
    )
