"""Runs a scenario as `python script.py` would, and writes down the exception that ends it.

    python harness.py SCRIPT REPORT [--trace]

Runs inside the generated virtualenv, on Python 3.7 or later, with the standard library alone. It
imports next to nothing until the script has ended, so that the script finds a fresh interpreter.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType, TracebackType
    from typing import Any

_LONGEST_CHAIN = 50
_LONGEST_MESSAGE = 20000
_DEEPEST_STACK = 120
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


def _frames(trace: TracebackType | None) -> list[dict[str, Any]]:
    import linecache

    frames = []
    while trace:
        code, line = trace.tb_frame.f_code, trace.tb_lineno or 0
        if code.co_filename != __file__:
            source = linecache.getline(code.co_filename, line).strip()[:300]
            frames.append(
                {"file": code.co_filename, "line": line, "function": code.co_name, "source": source}
            )
        trace = trace.tb_next
    return frames if len(frames) <= _DEEPEST_STACK else frames[:20] + frames[20 - _DEEPEST_STACK :]


def _text(value: object) -> str:
    try:
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    except Exception:
        return "<unprintable>"
    half = _LONGEST_MESSAGE // 2
    return text if len(text) <= _LONGEST_MESSAGE else text[:half] + " ... " + text[-half:]


def _chain(error: BaseException, relation: str, seen: set[int]) -> list[dict[str, Any]]:
    if id(error) in seen or len(seen) >= _LONGEST_CHAIN:
        return []
    seen.add(id(error))
    kinds = type(error).__mro__[:-1]
    ancestry = [f"{kind.__module__}.{kind.__qualname__}" for kind in kinds]
    link: dict[str, Any] = {
        "exception": type(error).__name__,
        "message": _text(error),
        "relation": relation,
        "ancestry": ancestry,
        "frames": _frames(error.__traceback__),
        "errno": error.errno if isinstance(error, OSError) and isinstance(error.errno, int) else None,
    }
    if "subprocess.CalledProcessError" in ancestry:
        fields = vars(error)
        link["child_status"] = fields["returncode"] if isinstance(fields.get("returncode"), int) else None
        link["child_output"] = _text(fields.get("stderr") or fields.get("output") or "")
    links = [link]
    if any(name.endswith(".BaseExceptionGroup") for name in ancestry):
        for member in getattr(error, "exceptions", ()):
            links += _chain(member, "member", seen)
    if error.__cause__ is not None:
        links += _chain(error.__cause__, "cause", seen)
    elif error.__context__ is not None and not error.__suppress_context__:
        links += _chain(error.__context__, "context", seen)
    return links


def _write_report(path: str, started: bool, error: BaseException | None) -> None:
    sys.settrace(None)
    imported = [getattr(module, "__dict__", {}).get("__file__") for module in _plain_modules()]
    # A helper called json.py must not be taken for the standard one.
    path_of_script, sys.path = sys.path, _SEARCH_PATH
    try:
        import json

        report = {
            "started": started,
            "errors": _chain(error, "final", set()) if error is not None else [],
            "imported": [file for file in imported if isinstance(file, str)],
            "executed": sorted(_executed),
        }
        with open(path, "w") as file:
            json.dump(report, file)
    finally:
        sys.path = path_of_script


def _plain_modules() -> list[object]:
    # Any attribute of a LazyLoader's module, even __dict__, would make it load.
    return [module for module in list(sys.modules.values()) if type(module).__module__ != "importlib.util"]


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
