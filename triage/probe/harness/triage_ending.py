"""Runs a script as `__main__`, and tells how it ended."""

from __future__ import annotations

import os
import sys

from triage_errors import frames_of, stack_above

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

_kept_alive: list[object] = []


def run_as_main(
    script: str,
    compiled: Callable[[], CodeType],
    tell: Callable[[BaseException | None, list[dict[str, Any]]], None],
) -> None:
    """`tell` gets the exception that ended it, if any, and the stack at an exit before its last line."""
    module = type(sys)("__main__")
    vars(module).update(__file__=script, __cached__=None, __builtins__=sys.modules["builtins"])
    _kept_alive.append(sys.modules["__main__"])
    sys.modules["__main__"], sys.path[0] = module, os.path.dirname(os.path.realpath(script))
    pid, plain_exit = os.getpid(), os._exit

    def _exit(status: int) -> Any:
        if os.getpid() == pid:
            tell(None, stack_above(sys._getframe()))
        plain_exit(status)

    os._exit = _exit
    try:
        exec(compiled(), vars(module))
    except BaseException as error:
        if os.getpid() == pid:
            tell(error, frames_of(error.__traceback__))
        if isinstance(error, SystemExit):
            raise
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.last_value = error
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
    if os.getpid() == pid:
        tell(None, [])
