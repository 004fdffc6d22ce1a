"""Runs the user's own script as `python script.py ARGUMENTS` would, and reports whether it reached its end."""

from __future__ import annotations

import os
import sys

import triage_watch as watch
from triage_ending import run_as_main

if __name__ == "__main__":
    del sys.argv[0]
    _script = os.path.abspath(sys.argv[0])
    with open(_script, "rb") as _file:
        _source = _file.read()
    run_as_main(
        _script,
        lambda: compile(_source, _script, "exec", dont_inherit=True),
        lambda error, stack: watch.ended(stack),
    )
