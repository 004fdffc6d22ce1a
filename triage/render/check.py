"""What `triage check` reports. Each finding comes with whether its match is only inferred."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from triage.model.finding import Finding, plain
from triage.render.terminal import show_options, text
from triage.render.wording import count, sentence

Affected = Sequence[tuple[Finding, bool]]


def check_document(affected: Affected, known: int, notes: Sequence[str]) -> dict[str, object]:
    entries = [
        {
            "scenario": finding.scenario,
            "inferred": inferred,
            "options": [plain(option) for option in finding.options],
            "title": finding.title,
            "headline": finding.headline,
        }
        for finding, inferred in affected
    ]
    return {"schema": 1, "affected": entries, "checked": known, "notes": list(notes)}


def show_check(affected: Affected, known: int, notes: Sequence[str]) -> Iterator[RenderableType]:
    yield from (text(f"Note: {note}", "yellow") for note in notes)
    for finding, inferred in affected:
        yield text(finding.title, "bold red") + text(
            " (inferred: this very combination was not run)" * inferred, "dim"
        )
        yield text(sentence(finding.headline))
        yield from show_options(finding.options)
        yield ""
    if known:
        yield text(f"This environment has {len(affected) or 'none'} of {count(known, 'known bug')}.", "bold")
    else:
        yield text(
            "No bugs are known yet. Run `triage matrix`, or give a published site with --from.", "bold"
        )
