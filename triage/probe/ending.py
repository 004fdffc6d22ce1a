"""Whether a script that exited with 0 had got to its end."""

import ast
from collections.abc import Callable, Sequence

from triage.model.observation import Frame


def why_cut_short(stack: Sequence[Frame] | None, source_of: Callable[[str], str]) -> str:
    """Empty if it ran to its end, chose to exit, or ended by handing over to a library's command line."""
    if stack is None:
        return "the process ended before the script did"
    if not stack or stack[-1].is_own:
        return ""
    own = [frame for frame in stack if frame.is_own]
    theirs = stack[stack.index(own[-1]) + 1 :] if own else stack
    if all("_sitebuiltins" in frame.file for frame in theirs):  # The script called `exit()` or `quit()`.
        return ""
    is_command_line = any("main" in each.function or each.file.endswith("main.py") for each in theirs)
    is_command_line |= theirs[-1].function == "exit"
    if is_command_line and own and all(_is_last_call(source_of(each.file), each) for each in own):
        return ""
    culprit = theirs[-1].file.rpartition("/site-packages/")[2]
    return f"{culprit} ended the process before the script's end"


def _is_last_call(code: str, frame: Frame) -> bool:
    """Whether the frame's line is a call with nothing left to do after it."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError):
        return False
    scopes = [node for node in ast.walk(tree) if getattr(node, "name", None) == frame.function] or [tree]
    return any(_ends_with(getattr(scope, "body", []), frame.line) for scope in scopes)


def _ends_with(body: Sequence[ast.stmt], line: int) -> bool:
    if not body or not body[-1].lineno <= line <= (body[-1].end_lineno or 0):
        return False
    last = body[-1]
    if isinstance(last, ast.Expr | ast.Return | ast.Raise):
        return True
    return any(_ends_with(getattr(last, part, []), line) for part in ("body", "orelse"))
