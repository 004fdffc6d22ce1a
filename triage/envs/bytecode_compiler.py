"""Compiles source files without running them. Reads a JSON list of [source, target] from a file.

Runs on the probe's interpreter, Python 3.7 or later, with the standard library alone.
"""

import json
import os
import py_compile
import sys
import warnings


def main() -> None:
    with open(sys.argv[1]) as listing:
        jobs = json.load(listing)
    warnings.simplefilter("error")
    for source, target in jobs:
        draft = f"{target}.{os.getpid()}"
        try:
            # Checked against the source's hash on import, so it suits any copy of that source and no other.
            py_compile.compile(
                source, draft, doraise=True, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH
            )
        except py_compile.PyCompileError:
            # A warning at compile time may be the very bug, and bytecode would hide it.
            # The empty file says to leave this source alone.
            open(draft, "wb").close()
        os.replace(draft, target)


if __name__ == "__main__":
    main()
