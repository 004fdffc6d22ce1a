"""An exception and those behind it, as plain values.

Like all in this folder, it runs inside the generated virtualenv, on Python 3.7 or later, with the standard
library alone. It imports next to nothing until it is needed, so that the subject finds a fresh interpreter.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, TracebackType
    from typing import Any

_LONGEST_CHAIN = 50
_LONGEST_MESSAGE = 20000
_DEEPEST_STACK = 120
_HERE = os.path.dirname(__file__)


def describe(error: BaseException) -> list[dict[str, Any]]:
    return _chain(error, "final", set())


def imported_files() -> list[str]:
    # Any attribute of a LazyLoader's module, even __dict__, would make it load.
    modules = [module for module in list(sys.modules.values()) if type(module).__module__ != "importlib.util"]
    files = [getattr(module, "__dict__", {}).get("__file__") for module in modules]
    return [file for file in files if isinstance(file, str)]


def frames_of(trace: TracebackType | None) -> list[dict[str, Any]]:
    places = []
    while trace:
        places.append((trace.tb_frame, trace.tb_lineno))
        trace = trace.tb_next
    return _described(places)


def stack_above(frame: FrameType | None) -> list[dict[str, Any]]:
    places = []
    while frame:
        places.append((frame, frame.f_lineno))
        frame = frame.f_back
    return _described(places[::-1])


def _described(places: list[tuple[FrameType, int]]) -> list[dict[str, Any]]:
    import linecache

    frames = []
    for frame, line in places:
        code = frame.f_code
        if os.path.dirname(code.co_filename) != _HERE:
            source = linecache.getline(code.co_filename, line or 0).strip()[:300]
            frames.append(
                {"file": code.co_filename, "line": line or 0, "function": code.co_name, "source": source}
            )
    return frames if len(frames) <= _DEEPEST_STACK else frames[:20] + frames[20 - _DEEPEST_STACK :]


def _text(value: object) -> str:
    try:
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    except Exception:
        return "<unprintable>"
    half = _LONGEST_MESSAGE // 2
    return text if len(text) <= _LONGEST_MESSAGE else text[:half] + " ... " + text[-half:]


def _chain(error: BaseException, relation: str, seen: set[int]) -> list[dict[str, Any]]:
    if id(error) in seen or len(seen) >= _LONGEST_CHAIN:
        return []
    seen.add(id(error))
    kinds = type(error).__mro__[:-1]
    ancestry = [f"{kind.__module__}.{kind.__qualname__}" for kind in kinds]
    link: dict[str, Any] = {
        "exception": type(error).__name__,
        "message": _text(error),
        "relation": relation,
        "ancestry": ancestry,
        "frames": frames_of(error.__traceback__),
        "errno": error.errno if isinstance(error, OSError) and isinstance(error.errno, int) else None,
    }
    if "subprocess.CalledProcessError" in ancestry:
        fields = vars(error)
        link["child_status"] = fields["returncode"] if isinstance(fields.get("returncode"), int) else None
        link["child_output"] = _text(fields.get("stderr") or fields.get("output") or "")
    links = [link]
    if any(name.endswith(".BaseExceptionGroup") for name in ancestry):
        for member in getattr(error, "exceptions", ()):
            links += _chain(member, "member", seen)
    if error.__cause__ is not None:
        links += _chain(error.__cause__, "cause", seen)
    elif error.__context__ is not None and not error.__suppress_context__:
        links += _chain(error.__context__, "context", seen)
    return links
