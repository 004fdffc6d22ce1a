"""Runs a scenario as `python script.py` would, and writes down the exception that ends it.

python triage_script.py SCRIPT REPORT [--trace]
"""

from __future__ import annotations

import os
import sys

from triage_errors import describe, imported_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_SEARCH_PATH = sys.path[1:]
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


def _write_report(path: str, started: bool, error: BaseException | None) -> None:
    sys.settrace(None)
    imported = imported_files()
    # A helper called json.py must not be taken for the standard one.
    path_of_script, sys.path = sys.path, _SEARCH_PATH
    try:
        import json

        report = {
            "started": started,
            "errors": describe(error) if error is not None else [],
            "imported": imported,
            "executed": sorted(_executed),
        }
        with open(path, "w") as file:
            json.dump(report, file)
    finally:
        sys.path = path_of_script


def main() -> None:
    script, report, *tracing = sys.argv[1:]
    # Spelled so that this process's frames can be told from those of a child that runs the same file.
    spelling = os.path.join(os.path.dirname(script), ".", os.path.basename(script))
    module = type(sys)("__main__")
    vars(module).update(__file__=script, __cached__=None, __builtins__=sys.modules["builtins"])
    harness, sys.modules["__main__"] = sys.modules["__main__"], module  # noqa: F841  # Keeps our globals alive.
    sys.argv, sys.path[0] = [script], os.path.dirname(script)
    pid, started = os.getpid(), False
    try:
        with open(script, encoding="utf-8") as file:
            source = file.read()
        code = (
            _compile_traced(source, spelling)
            if tracing
            else compile(source, spelling, "exec", dont_inherit=True)
        )
        with open(report, "w") as file:
            file.write("{}")
        started = True
        exec(code, vars(module))
    except BaseException as error:
        if os.getpid() == pid:
            _write_report(report, started, error)
        if isinstance(error, SystemExit):
            raise
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
    if os.getpid() == pid:
        _write_report(report, started, None)


if __name__ == "__main__":
    main()
