"""Has the process print every thread's stack when its warden asks, even from inside compiled code."""

from __future__ import annotations

import faulthandler
import os
from signal import SIGURG


def start(file: str) -> None:
    # A copy, since a test runner will redirect the standard error.
    faulthandler.register(SIGURG, os.dup(2), all_threads=True)
