"""Notes the functions of installed packages that run, other than while something is being imported."""

from __future__ import annotations

import atexit
import sys

from triage_events import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any


def start(file: str) -> None:
    import threading

    called: set[tuple[str, int]] = set()
    importing: list[None] = []

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if importing:
            return None
        if code.co_name == "_find_and_load":
            importing.append(None)
            return until_imported
        called.add((code.co_filename, code.co_firstlineno))
        return None

    def until_imported(frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            importing.clear()
        return until_imported

    def tell() -> None:
        sys.settrace(None)
        places = ((path.partition("/site-packages/")[2], line) for path, line in list(called))
        record(file, "calls", [place for place in places if place[0].endswith(".py")])

    atexit.register(tell)
    threading.settrace(on_call)
    sys.settrace(on_call)
