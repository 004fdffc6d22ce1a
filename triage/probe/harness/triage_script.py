"""Runs a scenario as `python script.py` would, and writes down the exception that ends it.

python triage_script.py SCRIPT REPORT [--trace]
"""

from __future__ import annotations

import os
import sys

import triage_reads
import triage_watch as watch
from triage_ending import run_as_main
from triage_errors import describe, imported_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_HARNESS, *_SEARCH_PATH = sys.path
_executed: set[tuple[str, int]] = set()


def _note_call(frame: FrameType, event: str, argument: object) -> None:
    _executed.add((frame.f_code.co_filename, frame.f_code.co_firstlineno))


def _compile_traced(source: str, filename: str) -> CodeType:
    """The script, with tracing switched on after its imports, which are slow and say little."""
    import _ast

    tree: Any = compile(source, filename, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    imports = [n for n, node in enumerate(tree.body) if isinstance(node, (_ast.Import, _ast.ImportFrom))]
    switch: Any = compile("globals().pop('__trace__')()", filename, "exec", _ast.PyCF_ONLY_AST)
    tree.body.insert(imports[-1] + 1 if imports else len(tree.body), switch.body[0])
    vars(sys.modules["__main__"])["__trace__"] = lambda: sys.settrace(sys.gettrace() or _note_call)
    code: CodeType = compile(tree, filename, "exec", dont_inherit=True)
    return code


def _watch_tests(source: str) -> None:
    """A test runner's exit says only that some test failed."""
    if "unittest" in source and "main(" in source:
        import triage_unittest

        triage_unittest.attach()
    if "pytest.main(" in source:
        sys.path.append(_HARNESS)
        watch.watch_pytest()


def _write_report(path: str, started: bool, error: BaseException | None, stack: list[dict[str, Any]]) -> None:
    sys.settrace(None)
    imported = imported_files()
    # A helper called json.py must not be taken for the standard one.
    path_of_script, sys.path = sys.path, _SEARCH_PATH
    try:
        import json

        failed = watch.kept["failed"] if isinstance(error, SystemExit) and error.code else []
        report = {
            "started": started,
            "errors": describe(error) if error is not None else [],
            "imported": imported,
            "executed": sorted(_executed),
            "failed_tests": [link for chain in failed for link in chain],
            "passed": watch.kept["passed"],
            "has_runner": "runner" in watch.kept,
            "broken": "".join(watch.kept.get("broken", [])[:1]),
            "last_stack": stack,
            "inputs": triage_reads.inputs(),
            "claims": bool(triage_reads.claimed),
        }
        with open(path, "w") as file:
            json.dump(report, file)
    finally:
        sys.path = path_of_script


def main() -> None:
    script, report, *tracing = sys.argv[1:]
    # Spelled so that this process's frames can be told from those of a child that runs the same file.
    spelling = os.path.join(os.path.dirname(script), ".", os.path.basename(script))
    sys.argv, started = [script], []
    with open(script, encoding="utf-8") as file:
        source = file.read()
    _watch_tests(source)

    def compiled() -> CodeType:
        code = (
            _compile_traced(source, spelling)
            if tracing
            else compile(source, spelling, "exec", dont_inherit=True)
        )
        with open(report, "w") as file:
            file.write("{}")
        started.append(True)
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(triage_reads.note)
        return code

    run_as_main(script, compiled, lambda error, stack: _write_report(report, bool(started), error, stack))


if __name__ == "__main__":
    main()
