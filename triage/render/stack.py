"""What `triage stack` reports."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.version import Version
from rich.console import RenderableType

from triage.model.finding import plain
from triage.model.pins import PYTHON, describe_pins
from triage.model.stack import StackSet
from triage.render.terminal import indented, table, text
from triage.render.wording import count, shorten


def set_document(found: StackSet | None) -> dict[str, object]:
    if not found:
        return {"schema": 1, "python": None, "packages": None, "ran": [], "command": None}
    return {
        "schema": 1,
        "python": found.python,
        "packages": found.packages,
        "ran": found.ran,
        "command": found.command,
        "lock": found.locked,
        "held": list(map(plain, found.held)),
        "left_out": found.left_out,
        "added": {name: plain(each) for name, each in found.added.items()},
        "day": str(found.day),
    }


def remarks(found: StackSet) -> Iterator[str]:
    for name, why in found.left_out.items():
        yield f"{name} is left out: {shorten(why, 300).rstrip('.')}."
    for each in found.held:
        yield f"{each.package} stays at {each.version}, since {each.first_bad} fails: {shorten(each.error, 160)}"
    for name, without in found.added.items():
        yield f"Nothing requires {name}, but {without.test} fails without it: {shorten(without.error, 160)}"


def basis(found: StackSet) -> str:
    machine = f"{'a GPU' if found.device == 'cuda' else 'a CPU'} ({found.platform})"
    return f"{count(len(found.ran), 'script')} passed in this very set on {found.day}, on {machine}."


def show_set(found: StackSet, lock: Path | None) -> Iterator[RenderableType]:
    yield text(f"These work together on Python {found.minor}: {describe_pins(found.packages)}.", "bold")
    yield text(f"  {found.command}", "cyan")
    yield text(
        f"Or with pip: pip install -r {shlex.quote(str(lock))}"
        if lock
        else "For pip, --lock FILE writes every pin."
    )
    yield from (text(each, "yellow") for each in remarks(found))
    yield text(basis(found), "dim")


def show_none(asked: str, command: str, nearest: StackSet | None) -> Iterator[RenderableType]:
    yield text(f"No set that was run has {asked}. To find one by running:", "bold")
    yield text(f"  {command}", "cyan")
    if nearest:
        yield text(
            f"The nearest that was run is on Python {nearest.minor}: {describe_pins(nearest.packages)}."
        )


def members(sets: Sequence[StackSet]) -> list[str]:
    whole_first = sorted(sets, key=lambda each: len(each.left_out))
    return list(dict.fromkeys(name for each in whole_first for name in each.packages))


def releases(sets: Sequence[StackSet], name: str) -> list[str]:
    """Newest first."""
    found = {each.minor if name == PYTHON else each.packages.get(name) for each in sets}
    return sorted(filter(None, found), key=Version, reverse=True)


def show_sets(sets: Sequence[StackSet]) -> Iterator[RenderableType]:
    names = members(sets)
    rows = ([*(text(each.packages.get(name, "")) for name in names), text(each.minor)] for each in sets)
    yield (
        indented(table([*names, "python"], rows, unbroken=len(names) + 1))
        if sets
        else text("No set is known.")
    )
