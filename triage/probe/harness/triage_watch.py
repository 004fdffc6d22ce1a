"""Watches every Python process of a command, and appends what it sees to one file, an event to a line.

A `.pth` file in the virtualenv starts it, so it does not matter how the command starts Python.
"""

from __future__ import annotations

import atexit
import os
import sys

import triage_reads
from triage_errors import describe, imported_files
from triage_events import append, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A suite in which everything fails has few causes, and each failure's frames take up room.
_MOST_FAILURES = 500
_PLUGIN = "triage_pytest"
_noted: set[str] = set()
_report = ""
_failures = 0
selected: list[str] = []
"""If any, only these tests are to run."""
kept: dict[str, list[Any]] = {"failed": [], "passed": []}
"""The tests' results in a scenario, which writes its own report."""


def start(report: str, tests: list[str]) -> None:
    global _report
    if _report:
        return
    _report, selected[:] = report, tests
    atexit.register(_at_exit)
    if os.environ.get("TRIAGE_WATCH_TESTS"):
        watch_pytest()
    # Noted as they happen, since a crash or `os._exit` skips the handler above.
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(_on_event)


def watch_pytest() -> None:
    """Done in each process, since a Makefile or the user may have set the variable to plugins of their own."""
    os.environ["PYTEST_PLUGINS"] = ",".join([*_other_plugins(), _PLUGIN])


def leave_later_runners_alone() -> None:
    """A pytest that one of the tests starts is that test's own business."""
    others = _other_plugins()
    for name in ("TRIAGE_WATCH_TESTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)


def _other_plugins() -> list[str]:
    return [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name not in ("", _PLUGIN)]


def runs_to_the_end() -> bool:
    """Whether one test's failure must not keep the others from running."""
    return bool(selected or os.environ.get("TRIAGE_ALL_TESTS"))


def passed(test: str) -> None:
    tell("passed", test)


def failed(test: str, error: BaseException) -> None:
    global _failures
    _failures += 1
    if _failures <= _MOST_FAILURES:
        tell("failed", [dict(link, test=test) for link in describe(error)])


def ended(stack: list[dict[str, Any]]) -> None:
    tell("ended", stack)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    triage_reads.note(event, arguments)
    if event == "open":
        _note(arguments[0])
    elif event == "import":
        _note(arguments[1])
        if arguments[0] == "unittest.main":
            import triage_unittest

            triage_unittest.attach()


def _note(file: object) -> None:
    path = file if isinstance(file, str) else str(file) if isinstance(file, os.PathLike) else ""
    if "/site-packages/" in path and path not in _noted:
        _noted.add(path)
        append(_report, b"used " + os.fsencode(path).replace(b"\n", b"?"))


def _at_exit() -> None:
    for file in imported_files():
        _note(file)
    inputs = triage_reads.inputs()
    if inputs:
        tell("inputs", inputs)
    if triage_reads.claimed:
        tell("claims", True)
    error = getattr(sys, "last_value", None)
    if isinstance(error, BaseException):
        tell("raised", describe(error))


def tell(kind: str, value: object) -> None:
    if _report:
        record(_report, kind, value)
    else:
        kept.setdefault(kind, []).append(value)
