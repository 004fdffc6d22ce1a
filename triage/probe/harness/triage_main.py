"""Runs the user's code as `python script.py` or `python -m module` would, and reports whether it got to its end."""

from __future__ import annotations

import os
import sys

import triage_watch as watch
from triage_ending import run_as_main

if __name__ == "__main__":
    del sys.argv[0]
    if sys.argv[0] == "-m":
        # This is the function that Python itself calls. The current folder comes first on the search path.
        _source = f"__import__('runpy')._run_module_as_main({sys.argv.pop(1)!a})".encode()
        _script, _filename = os.path.abspath("-m"), __file__
    else:
        _script = _filename = os.path.abspath(sys.argv[0])
        with open(_script, "rb") as _file:
            _source = _file.read()
    run_as_main(
        _script,
        lambda: compile(_source, _filename, "exec", dont_inherit=True),
        lambda error, stack: watch.ended(stack),
    )
