"""An exception and those behind it, as plain values.

Like all in this folder, it runs inside the generated virtualenv, on Python 3.7 or later, with the standard
library alone. It imports next to nothing until it is needed, so that the subject finds a fresh interpreter.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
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


def _frames(trace: TracebackType | None) -> list[dict[str, Any]]:
    import linecache

    frames = []
    while trace:
        code, line = trace.tb_frame.f_code, trace.tb_lineno or 0
        if os.path.dirname(code.co_filename) != _HERE:
            source = linecache.getline(code.co_filename, line).strip()[:300]
            frames.append(
                {"file": code.co_filename, "line": line, "function": code.co_name, "source": source}
            )
        trace = trace.tb_next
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
        "frames": _frames(error.__traceback__),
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
