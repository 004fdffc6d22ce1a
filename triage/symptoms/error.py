"""An exception as the symptom: learning it from one failure, and recognising it in another."""

import ast
import re
from collections.abc import Callable, Sequence

from triage.model.observation import SCRIPT, Frame, Observation, Outcome, Raised
from triage.model.symptom import (
    DeclaredSymptom,
    LearnedError,
    LearnedStatement,
    codes_in,
    gist,
    missing_module,
)
from triage.symptoms.protocol import CannotLearn, Judgement, Reported

_PASSES_ON_A_STATUS = re.compile(
    r"returncode|exit_?code|subprocess\.|os\.system|(exit|SystemExit)\(\s*[\w.]+\("
)
_PRINTED_ERROR = re.compile(r"\b([A-Z]\w*)(?:: |\(['\"])(.*)")
# Without its exception's name, a shorter message could be about anything.
_SHORTEST_TELLING = 16
# An instance's attribute is not among them, since a race can leave one unset.
_MISSING = re.compile(
    r"AttributeError: (module|type object) '|NameError: |TypeError: .*(got an unexpected keyword argument"
    r"|got multiple values for|missing \d+ required|takes .* positional argument)"
)
_TEST_LIBRARY = re.compile(r"(^|/)(unittest|_?testing|_pytest)(/|\.py$)")


Error = DeclaredSymptom | LearnedError | LearnedStatement


def judge(symptom: Error, observation: Observation) -> Judgement:
    errors = observation.errors
    # Where a child crashed, the script's own error only passes that on.
    if not isinstance(symptom, DeclaredSymptom) and errors and relays_a_status(errors[0]):
        errors = tuple(each for each in errors if each.relation == "child") or errors
    if shown := find(symptom, errors):
        return Judgement(Outcome.BUG, shown)
    if not observation.failed and (line := _printed(symptom, observation.log)):
        return Judgement(Outcome.OTHER, Raised("", f"exited with 0, but printed the error: {line[:200]}"))
    return Judgement(Outcome.OTHER if observation.failed else Outcome.PASS)


def _printed(symptom: Error, log: str) -> str | None:
    """A line that shows the symptom, from a thread, a child, or a handler that only logged it."""
    if isinstance(symptom, LearnedStatement):
        return None
    words = (
        max(re.split(r"\(?<\w+>\)?", symptom.gist), key=len).strip()
        if isinstance(symptom, LearnedError)
        else ""
    )
    for line in log.splitlines() if words in log else ():
        errors = [
            Raised(*found) for found in _PRINTED_ERROR.findall(line[:2000]) if "Warning" not in found[0]
        ]
        is_bare = (
            len(words) >= _SHORTEST_TELLING and words in line and not re.search("(?i)warn|deprecat", line)
        )
        if is_bare or find(symptom, [each for each in errors if words or each.exception.endswith("Error")]):
            return line.strip()
    return None


def relays_a_status(error: Raised) -> bool:
    """Whether it says no more than that something else failed."""
    frame = error.frames[-1] if error.frames else None
    if frame and frame.is_own:
        return error.exception in ("SystemExit", "AssertionError") and bool(
            _PASSES_ON_A_STATUS.search(frame.source)
        )
    is_status = error.exception == "SystemExit" and bool(re.fullmatch(r"-?\d+|True", error.message))
    return is_status or "subprocess.CalledProcessError" in error.ancestry


def own_output(observation: Observation) -> str:
    """The log, without the traceback of an error that only relays a status."""
    before, heading, _ = observation.log.rpartition("Traceback (most recent call last):")
    errors = observation.errors
    is_relayed = errors and relays_a_status(errors[0]) and errors[0].exception != "SystemExit"
    return before if heading and is_relayed else observation.log


def find(symptom: Error, errors: Sequence[Raised]) -> Raised | None:
    """The error in the chain that shows the symptom."""
    for position, error in enumerate(errors):
        match symptom:
            case DeclaredSymptom():
                shows = _is_declared(symptom, error)
            case LearnedStatement():
                frame, same_kind = _own_frame(error), error.exception == symptom.exception
                shows = bool(
                    frame
                    and same_kind
                    and frame.file == (symptom.file or SCRIPT)
                    and frame.line in symptom.lines
                )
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
        and (not symptom.codes or symptom.codes == codes_in(error.message))
    )


def _own_frame(error: Raised) -> Frame | None:
    """The user's line, if that raised this itself or through an assertion helper."""
    for frame in reversed(error.frames):
        if frame.is_own:
            return frame
        if error.exception != "AssertionError" or not _TEST_LIBRARY.search(frame.file):
            break
    return None


def learn(reported: Reported) -> list[Error]:
    observation, source_of = reported.run, reported.source_of
    errors = observation.errors
    if not errors:
        return []
    if children := [error for error in errors if error.relation == "child"]:
        errors = (children[-1],)
    if relays_a_status(errors[0]) and len(errors) == 1:
        # What was printed is the symptom, and the kind `complaint` learns it.
        if re.search(r"[^\W\d]{2}", own_output(observation)):
            return []
        if errors[0].message:
            return [LearnedError.of(errors[0])]
    frame, missing = _own_frame(errors[0]), missing_module(errors[0])
    if frame and frame.file == SCRIPT and missing:
        raise CannotLearn(
            f"the script imports {missing}, which its dependencies do not install "
            "(if that is the bug, declare it as the symptom)"
        )
    return [learn_from_chain(errors, source_of)]


def learn_from_chain(
    errors: Sequence[Raised], source_of: Callable[[str], str]
) -> LearnedError | LearnedStatement:
    frame = _own_frame(errors[0])
    if frame and (statement := _own_statement(source_of(frame.file), frame, errors[0])):
        lines, source, catches_all = statement
        # `except Exception: sys.exit(1)` reports every failure alike, so the failure itself is the symptom.
        if catches_all and len(errors) > 1:
            return _learn_error(errors[1:])
        return LearnedStatement(
            errors[0].exception, tuple(lines), source, file=None if frame.file == SCRIPT else frame.file
        )
    return _learn_error(errors)


def lacks_a_name(error: Raised, folders: Sequence[str]) -> bool:
    """Whether a caller asked the package in these folders for a name that it does not have."""
    caller = next(
        (each for each in reversed(error.frames) if not each.function.startswith("__getattr")), None
    )
    if not caller or caller.file.partition("/")[0] in folders or caller.source.startswith("raise"):
        return False
    return error.exception in ("AttributeError", "ImportError", "ModuleNotFoundError") or (
        error.exception == "TypeError" and "got an unexpected keyword argument" in error.message
    )


def is_steady(error: Raised) -> bool:
    """Whether the installed code alone decides it, and chance has no part: a name, module or argument is missing."""
    last = error.frames[-1] if error.frames else None
    # Python's own words, from a library's `raise`, may stand behind any condition.
    is_imitated = last and re.search(r"\braise\b", last.source) and not last.function.startswith("__getattr")
    if error.exception in ("ImportError", "ModuleNotFoundError", "SyntaxError"):
        return True
    return not is_imitated and bool(_MISSING.match(str(error)))


def _learn_error(errors: Sequence[Raised]) -> LearnedError:
    """The first cause, since one wrapper ("the worker failed") may stand for many bugs."""
    root = errors[0]
    for error in errors[1:]:
        if error.relation not in ("cause", "member") or error.exception.endswith("RemoteTraceback"):
            break
        if error.relation == "member" and not root.exception.endswith("Group"):
            break
        root = error
    outer = LearnedError.of(errors[0])
    return outer if root is errors[0] else LearnedError.of(root, outer)


def _own_statement(code: str, frame: Frame, error: Raised) -> tuple[range, str, bool] | None:
    """The lines and text of the statement by which the script raised, and whether it catches all."""
    line = frame.line
    deliberate = error.exception in ("AssertionError", "SystemExit")
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):  # Written for a newer Python than this one.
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
