"""What `triage repair` and `triage upgrade` report."""

from collections.abc import Iterator
from dataclasses import replace

from rich.console import RenderableType

from triage.model.commands import is_plain_pin
from triage.model.pins import PYTHON
from triage.model.repair import Held, Repair
from triage.render.terminal import indented, table, text
from triage.render.wording import shorten

_MOST_REMAINING = 10


def failing_in(held: Held) -> str:
    more = f" and {len(held.tests) - 1} more" if held.tests[1:] else ""
    return f"{held.tests[0]}{more}" if held.tests else ""


def show_repair(found: Repair) -> Iterator[RenderableType]:
    yield text(found.headline, "bold")
    if found.command:
        yield text(f"  {found.command}", "cyan")
    if found.written:
        yield text(f"Written to {', '.join(found.written)}.")
    elif found.command and found.is_finished:
        yield text("Or ask again with --write, to put this in your project's files.")
    if found.held:
        rows = [
            (
                text(each.package, "bold"),
                text(each.version),
                text(each.first_bad, "red"),
                text(shorten(each.error, 160)) + text(f"\n{failing_in(each)}".rstrip(), "dim"),
            )
            for each in found.held
        ]
        yield from ("", indented(table(("held back", "at", "since", "fails with"), rows, unbroken=3)))
    if found.remaining:
        yield text("\nThese fail in every environment that was tried:")
        for each in found.remaining[:_MOST_REMAINING]:
            yield text(f"  {each.test}: " if each.test else "  ") + text(shorten(each.error, 120), "dim")
        if more := found.remaining[_MOST_REMAINING:]:
            yield text(f"  and {len(more)} more, which --json lists", "dim")
    yield from (text(f"Note: {note}", "yellow") for note in found.notes)
    if not found.is_finished:
        yield text("The same command goes on from here.", "dim")


def for_others(found: Repair) -> Repair:
    """With a command that is built from checked names and versions alone, and so shows no index."""
    pins = [f"{name}=={version}" for name, version in found.changes.items() if name != PYTHON]
    is_plain = pins and all(map(is_plain_pin, pins)) and "-url" not in (found.command or "")
    return replace(found, command=" ".join(["pip install", *pins]) if is_plain else None)
