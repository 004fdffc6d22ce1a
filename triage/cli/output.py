"""Standard output: one JSON document, or text for people."""

import json
import sys
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.text import Text

_WIDTH_IN_A_LOG = 120


def report(document: object, shown: Iterable[RenderableType], *, as_json: bool) -> None:
    """With `as_json`, what people would have read goes to standard error."""
    show(shown, stderr=as_json)
    if as_json:
        print(json.dumps(document, indent=2))


def show(items: Iterable[RenderableType], *, stderr: bool = False) -> None:
    stream = sys.stderr if stderr else sys.stdout
    console = Console(stderr=stderr, highlight=False, width=None if stream.isatty() else _WIDTH_IN_A_LOG)
    with console.capture() as captured:
        for item in items:
            # A sentence or a command stays on one line, so that it can be pasted.
            console.print(item, soft_wrap=isinstance(item, Text))
    lines = "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())
    stream.write(lines.encode(stream.encoding, "replace").decode(stream.encoding))
    stream.flush()
