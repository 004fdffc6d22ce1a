"""A table of two packages for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from triage.model.pair_table import Mark, PairTable
from triage.render.pair_table import MEANINGS, SYMBOLS, TableView
from triage.render.terminal import indented, table, text
from triage.render.wording import count, shorten

_MOST_FAILURES = 6
_COLOURS = {
    Mark.WORKS: "bold green",
    Mark.INFERRED_WORKS: "green",
    Mark.FAILS: "bold red",
    Mark.INFERRED_FAILS: "red",
}


def show_pair_table(pairs: PairTable, probes: int, notes: Sequence[str]) -> Iterator[RenderableType]:
    view, (first, second) = TableView(pairs), pairs.packages
    yield text(f"{first} × {second}", "bold") + text(f": {pairs.title}, on {view.device}")
    yield ""
    yield from _heat_map(pairs)
    present = [mark for mark in MEANINGS if mark in view.marks.values()]
    yield Text("   ").join(_symbol(mark) + text(f" {MEANINGS[mark]}", "dim") for mark in present)
    yield ""
    rows = ([text(match.rows), text(match.columns or "none")] for match in view.matches())
    yield indented(table([first, f"works with {second}"], rows, unbroken=1))
    yield from (text(each) for each in (*view.conditions(), view.extras) if each)
    if failures := view.failures():
        yield from ("", text("Declared compatible, but fails:", "bold"))
    for failure in failures[:_MOST_FAILURES]:
        yield text(f"  {shorten(failure.error, 150)}")
        yield text(f"    {count(failure.runs, 'run')} of {failure.where}", "dim")
    if rest := failures[_MOST_FAILURES:]:
        yield text(f"  and {count(len(rest), 'rarer error')}, which --json and the site give", "dim")
    if unknown := next((run for run in pairs.runs if run.works is None), None):
        yield text(f"Not known, such as {view.name_of(unknown.versions)}: {unknown.error}", "dim")
    yield ""
    yield from (text(note, "dim") for note in notes)
    yield text(view.summary, "bold") + text(f" {count(probes, 'probe')}.", "dim")


def _heat_map(pairs: PairTable) -> Iterator[Text]:
    """The columns' versions are written downward, so that each takes one character."""
    margin, height = max(map(len, (*pairs.rows, *pairs.packages))) + 3, max(map(len, pairs.columns))
    gap = " " * (len(pairs.columns) <= 50)
    for line in range(height):
        caption = f"{pairs.packages[1]} → " if line == 0 else ""
        yield text(
            caption.rjust(margin) + gap.join(each.rjust(height)[line] for each in pairs.columns), "dim"
        )
    yield text(f"{pairs.packages[0]} ↓ ".rjust(margin), "dim")
    for row, letters in reversed(list(zip(pairs.rows, pairs.marks, strict=True))):
        yield text(f"{row}   ".rjust(margin)) + Text(gap).join(_symbol(Mark(letter)) for letter in letters)


def _symbol(mark: Mark) -> Text:
    return text(SYMBOLS[mark], _COLOURS.get(mark, "dim"))
