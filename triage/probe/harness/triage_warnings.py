"""Notes each warning that is emitted or logged, also those that Python hides by default."""

from __future__ import annotations

import sys

from triage_errors import stack_above
from triage_events import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST = 500
_LONGEST_MESSAGE = 2000
_file = ""
_told: set[tuple[str, str]] = set()


def start(file: str) -> None:
    global _file
    import logging
    import warnings

    _file = file
    module: Any = warnings
    logger: Any = logging.Logger
    plain_show, printing, plain_call = module._showwarnmsg, module._showwarnmsg_impl, logger.callHandlers

    def show(warning: Any) -> None:
        warning.triage_stack = stack_above(sys._getframe())
        # Otherwise someone is collecting warnings, and they reach the user only if that is pytest.
        if module._showwarnmsg_impl is printing:
            emitted(warning)
        plain_show(warning)

    def call_handlers(self: Any, entry: Any) -> None:
        if entry.levelno >= logging.WARNING and entry.name != "py.warnings":
            try:
                message = entry.getMessage()
            except Exception:
                message = str(entry.msg)
            _tell(entry.levelname, ["logging", entry.name], message, stack_above(sys._getframe()))
        plain_call(self, entry)

    module._showwarnmsg, logger.callHandlers = show, call_handlers
    if not sys.warnoptions:
        warnings.resetwarnings()


def emitted(warning: Any) -> None:
    ancestry = [f"{kind.__module__}.{kind.__qualname__}" for kind in warning.category.__mro__[:-1]]
    _tell(warning.category.__name__, ancestry, str(warning.message), getattr(warning, "triage_stack", []))


def _tell(category: str, ancestry: list[str], message: str, stack: list[dict[str, Any]]) -> None:
    # A warning that is repeated with a counter in it must not crowd out the others.
    likeness = category, "".join(letter for letter in message[:_LONGEST_MESSAGE] if not letter.isdigit())
    if _file and likeness not in _told and len(_told) < _MOST:
        _told.add(likeness)
        told = {"exception": category, "message": message[:_LONGEST_MESSAGE], "ancestry": ancestry}
        record(_file, "warning", dict(told, frames=stack))
