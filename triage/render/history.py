"""A name's history, and what an upgrade would take away, for the terminal."""

from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from triage.model.history import Break, NameHistory, Outlook
from triage.model.symbol import in_words
from triage.render.terminal import show_options, show_way_forward, text

_MOST_PLACES = 10


def show_history(history: NameHistory) -> Iterator[Text]:
    package, caller = history.package, history.caller
    other = "is the last to have it" if history.change == "removed" else "and those before it lack it"
    lead = f"{package} {history.first} {history.change} {in_words(history.symbol, history.kind)}."
    own = f" You have {history.version}." if history.version else ""
    yield text(lead, "bold") + text(f" {history.last} {other}.{own}")
    if caller and caller.first:
        yield text(f"{caller.package} asks for it, and no longer does from {caller.first} on.")
    elif caller:
        yield text(f"{caller.package} asks for it, and no later release of it was seen to do without.")
    yield from show_options(history.options)
    yield from show_way_forward(history.now, history.deprecation)
    if history.basis == "run":
        yield text(
            f"{history.last} and {history.first} were both run, with a line that asks for the name.", "dim"
        )
    else:
        yield text(
            "This was read from the releases' source, and not run. --run proves it in the sandbox.", "dim"
        )


def show_outlook(outlook: Outlook) -> Iterator[Text]:
    moves = ", ".join(f"{name} {old} → {new}" for name, (old, new) in outlook.changes.items())
    if not moves:
        yield text("That upgrade changes nothing.", "bold")
        return
    count = len(outlook.breaks)
    found = (
        f"{count} line{'s' * (count > 1)} would miss a name" if count else "No line was found to miss a name"
    )
    yield text(f"{found} after the upgrade.", "bold") + text(f" ({moves})", "dim")
    for _, alike in groupby(outlook.breaks, key=lambda each: (each.symbol, each.user)):
        places = list(alike)
        yield text(break_text(places[0]), "red")
        yield from (text(f"  {each.file}:{each.line}") for each in places[:_MOST_PLACES])
        if more := places[_MOST_PLACES:]:
            yield text(f"  and {len(more)} more, which --json lists", "dim")
    yield text("This was read from the source, and not run. It cannot show a change in behaviour.", "dim")


def break_text(each: Break) -> str:
    user = f", which {each.user} uses" if each.user else ""
    now = f" Use {each.now}." if each.now and not each.user else ""
    return f"{each.package} {each.first} removed {in_words(each.symbol, each.kind)}{user}.{now}"
