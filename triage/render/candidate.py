"""What `triage matrix --candidate` reports."""

from collections.abc import Iterator

from rich.console import RenderableType

from triage.model.candidate import Comparison
from triage.render.terminal import text
from triage.render.wording import count


def headline(found: Comparison) -> str:
    worse = sum(each.is_worse for each in found.changes)
    verdict = f"breaks {count(worse, 'thing')} that" if worse else "was not seen to break anything that"
    return f"{found.candidate} {verdict} worked with {found.before}."


def show_comparison(found: Comparison) -> Iterator[RenderableType]:
    yield text(headline(found), "bold")
    for each in found.changes:
        yield text(f"  {each.scenario} {each.text}", "red" if each.is_worse else "green")
    yield from (text(f"Note: {note}", "yellow") for note in found.notes)
    yield text(f"Tried: {', '.join(found.tried)}. {count(found.probes, 'probe')}.", "dim")
