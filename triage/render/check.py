"""What `triage check` reports."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from triage.findings.checkup import Checkup
from triage.model.finding import plain
from triage.render.terminal import show_options, text
from triage.render.wording import count, sentence, title


def check_document(checkup: Checkup, known: int, notes: Sequence[str]) -> dict[str, object]:
    entries = [
        {
            "scenario": finding.scenario,
            "inferred": inferred,
            "options": list(map(plain, options)),
            "title": finding.title,
            "headline": finding.headline,
        }
        for finding, inferred, options in checkup.affected
    ]
    return {
        "schema": 1,
        "answer": checkup.answer,
        "affected": entries,
        "options": list(map(plain, checkup.for_all)),
        "possible": [each.scenario for each in checkup.possible],
        "unknown": [each.scenario for each in checkup.unknown],
        "checked": known,
        "notes": list(notes),
    }


def show_check(checkup: Checkup, known: int, notes: Sequence[str]) -> Iterator[RenderableType]:
    yield from (text(f"Note: {note}", "yellow") for note in notes)
    for finding, inferred, options in checkup.affected:
        yield text(title(finding), "bold red") + text(
            " (inferred: this very combination was not run)" * inferred, "dim"
        )
        yield text(sentence(finding.headline))
        yield from show_options(() if checkup.for_all else options)
        yield ""
    if checkup.for_all:
        yield text("For all of them:", "bold")
        yield from show_options(checkup.for_all)
    for finding in checkup.possible:
        yield text(
            f"May have, since no fix is known: {title(finding)}. {sentence(finding.headline)}", "yellow"
        )
    for finding in checkup.unknown:
        yield text(f"Not known for these versions: {title(finding)}.", "dim")
    yield text(_summary(checkup, known), "bold")


def _summary(checkup: Checkup, known: int) -> str:
    if not known:
        return "No bugs are known yet. Run `triage matrix`, or give a published site with --from."
    if checkup.affected:
        return f"This environment has {len(checkup.affected)} of {count(known, 'known bug')}."
    if checkup.answer == "fine":
        return f"Checked and fine: this environment has none of {count(known, 'known bug')}."
    unsettled = len(checkup.possible) + len(checkup.unknown)
    reason = (
        f"{count(unsettled, 'bug')} cannot be ruled out"
        if unsettled
        else "no known bug is about these packages"
    )
    return f"Not known: {reason}. If something fails, run it: triage bisect -- COMMAND"
