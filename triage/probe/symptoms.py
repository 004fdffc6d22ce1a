"""Learning a symptom from one failure, and recognising it in another."""

import ast
import re
from collections.abc import Sequence

from triage.model.observation import DOES_NOT_APPLY, SCRIPT, Observation, Raised
from triage.model.symptom import DeclaredSymptom, LearnedError, LearnedStatement, Symptom, gist

# Signals that come from outside say nothing about the code.
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")
_TEST_LIBRARY = re.compile(r"(^|/)(unittest|_?testing|_pytest)(/|\.py$)")


class CannotLearn(Exception):
    """The failure is not one that can serve as a symptom. The message says why."""


def find_symptom(symptom: Symptom, errors: Sequence[Raised]) -> Raised | None:
    """The error in the chain that shows the symptom."""
    for position, error in enumerate(errors):
        match symptom:
            case DeclaredSymptom():
                shows = _is_declared(symptom, error)
            case LearnedStatement():
                shows = error.exception == symptom.exception and _script_line(error) in symptom.lines
            case LearnedError():
                caused = any(
                    after.relation in ("cause", "member") for after in errors[position + 1 : position + 2]
                )
                shows = _is_learned(symptom, error) or (not caused and _is_learned(symptom.wrapper, error))
        if shows:
            return error
    return None


def _is_declared(symptom: DeclaredSymptom, error: Raised) -> bool:
    if symptom.exception and symptom.exception != error.exception:
        # A base class alone, such as Exception, would match nearly anything.
        kinds = error.ancestry if symptom.message else error.ancestry[:1]
        package, _, name = symptom.exception.rpartition(".")
        if not any(
            kind.rpartition(".")[2] == name and kind.startswith(package.partition(".")[0]) for kind in kinds
        ):
            return False
    return not symptom.message or any(
        re.search(symptom.message, text) for text in (error.message, str(error))
    )


def _is_learned(symptom: LearnedError | None, error: Raised) -> bool:
    return bool(
        symptom
        and symptom.exception == error.exception
        and symptom.gist == gist(error.exception, error.message)
    )


def _script_line(error: Raised) -> int | None:
    """The script's line, if the script raised this itself or through an assertion helper."""
    for frame in reversed(error.frames):
        if frame.file == SCRIPT:
            return frame.line
        if error.exception != "AssertionError" or not _TEST_LIBRARY.search(frame.file):
            break
    return None


def learn_symptom(observation: Observation, code: str) -> Symptom:
    errors = observation.errors
    if not observation.started:
        raise CannotLearn("the script did not start")
    if observation.exit_status in (None, DOES_NOT_APPLY) or not errors:
        raise CannotLearn("it raised nothing")
    if children := [error for error in errors if error.relation == "child"]:
        errors = (children[-1],)
    final = errors[0]
    if final.exception in _OUTSIDE_SIGNALS:
        raise CannotLearn(f"{final.exception} comes from outside the script")
    line = _script_line(final)
    missing = re.fullmatch(r"No module named '(\w+)'", final.message)
    if line and missing:
        raise CannotLearn(f"the script imports {missing[1]}, which its dependencies do not install")
    if line and (statement := _own_statement(code, line, final)):
        lines, source, catches_all = statement
        # `except Exception: sys.exit(1)` reports every failure alike, so the failure itself is the symptom.
        if not (catches_all and len(errors) > 1):
            return LearnedStatement(final.exception, tuple(lines), source)
        return _learn_error(errors[1:])
    return _learn_error(errors)


def _learn_error(errors: Sequence[Raised]) -> LearnedError:
    """The first cause, since one wrapper ("the worker failed") may stand for many bugs."""
    root = errors[0]
    for error in errors[1:]:
        if error.relation not in ("cause", "member") or error.exception.endswith("RemoteTraceback"):
            break
        if error.relation == "member" and not root.exception.endswith("Group"):
            break
        root = error
    outer = LearnedError(errors[0].exception, gist(errors[0].exception, errors[0].message))
    return (
        outer
        if root is errors[0]
        else LearnedError(root.exception, gist(root.exception, root.message), outer)
    )


def _own_statement(code: str, line: int, error: Raised) -> tuple[range, str, bool] | None:
    """The lines and text of the statement by which the script raised, and whether it catches all."""
    frame = next(frame for frame in reversed(error.frames) if frame.file == SCRIPT)
    deliberate = error.exception in ("AssertionError", "SystemExit")
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except SyntaxError:  # Written for a newer Python than this one.
        return (
            (range(line, line + 1), frame.source, False)
            if deliberate or frame.source.startswith("raise")
            else None
        )

    def span(node: ast.stmt | ast.ExceptHandler) -> range:
        return range(node.lineno, (node.end_lineno or node.lineno) + 1)

    around = [node for node in nodes if isinstance(node, ast.stmt) and line in span(node)]
    if not around or not (deliberate or isinstance(around[-1], ast.Raise)):
        return None
    catches_all = any(
        isinstance(node, ast.ExceptHandler)
        and line in span(node)
        and (node.type is None or ast.unparse(node.type) in ("Exception", "BaseException"))
        for node in nodes
    )
    return span(around[-1]), ast.unparse(around[-1]).partition("\n")[0], catches_all
