"""Notes the time that each function takes by itself, with the compiled functions that it calls."""

from __future__ import annotations

import atexit
import os
import sys

from triage_events import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST = 400
_HERE = os.path.dirname(__file__)


def start(file: str) -> None:
    import cProfile
    import threading

    profiles: list[Any] = []

    def begin(*_: object) -> None:
        profiles.append(cProfile.Profile(builtins=False))
        profiles[-1].enable()

    def tell() -> None:
        profiles[0].disable()
        entries = [each for profile in profiles for each in profile.getstats()]
        dearest = [
            [each.code.co_filename, each.code.co_name, each.inlinetime]
            for each in sorted(entries, key=lambda each: -each.inlinetime)[:_MOST]
            if not isinstance(each.code, str) and os.path.dirname(each.code.co_filename) != _HERE
        ]
        record(file, "profile", dearest)

    # From Python 3.12 on, one profiler sees every thread.
    if sys.version_info < (3, 12):
        threading.setprofile(begin)
    atexit.register(tell)
    begin()
