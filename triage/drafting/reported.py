"""The symptom that a report shows, and whether a run showed the same."""

import re
from collections.abc import Sequence
from itertools import takewhile

from triage.model.header import SymptomTable
from triage.model.observation import Frame, Observation, Raised
from triage.model.report import Report
from triage.model.symptom import gist

_SHORTEST_TELLING = 25
_STANDARD_LIBRARY = re.compile(r"(^|/)(lib(64)?/python3\.\d+|Lib)/|^<frozen ")


def root_error(report: Report) -> Raised | None:
    """The first cause, since one wrapper ("the worker failed") may stand for many bugs."""
    chain = report.errors[0] if report.errors else ()
    root = next(iter(chain), None)
    for error in chain[1:]:
        if error.relation != "cause" or error.exception.endswith("RemoteTraceback"):
            break
        root = error
    return root


def all_frames(report: Report) -> list[Frame]:
    """Of the main failure, from the reporter's own code to the first cause."""
    return [frame for error in (report.errors[0] if report.errors else ()) for frame in error.frames]


def module_of(frame: Frame, report: Report) -> str | None:
    """The installed module that it lies in."""
    top = frame.file.partition("/")[0].removesuffix(".py")
    return top if top in report.installed_modules else None


def dotted(frame: Frame) -> str:
    return frame.file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def own_frames(report: Report) -> list[Frame]:
    """The reporter's, up to the first call into a package."""
    outer = takewhile(lambda frame: not module_of(frame, report), all_frames(report))
    return [frame for frame in outer if not _STANDARD_LIBRARY.search(frame.file)]


def reported_symptom(report: Report) -> SymptomTable | None:
    if error := root_error(report):
        return SymptomTable.model_validate({"exception": error.exception, **_message(error)})
    if warning := next(iter(report.warnings), None):
        return SymptomTable.model_validate(
            {"kind": "warning", "exception": warning.exception, **_message(warning)}
        )
    return None


def _message(error: Raised) -> dict[str, str]:
    first, second, *_ = [*error.message.split("\n"), ""]
    # A first line that only announces the next is the same for many bugs.
    line = second if first.endswith(":") and second.strip() else first
    # Only some Pythons and some installations say where a module lies.
    line = re.sub(r"^(cannot import name .* from '[\w.]+') \(.*", r"\1", line[:1000])
    # At most two wildcards, so that no report can make the pattern slow.
    pieces = re.split("<(?:path|address|number)>", gist(error.exception, line)[:200].rstrip(".… "))[:3]
    space = r"\s+" if "  " in line else " "
    escaped = (
        re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", piece.strip()).replace(" ", space) for piece in pieces
    )
    pattern = re.sub(r" \\\((\.\*.*)?$", "", ".*".join(escaped)).removeprefix(".*").removesuffix(".*")
    return {"message": pattern} if pattern else {}


def is_same_place(report: Report, seen: Observation, *, has_guesses: bool) -> bool:
    """A wrong guess can give a short message too, such as a KeyError's, so that must come from the same package."""
    error = root_error(report)
    modules = [module for frame in (error.frames if error else ()) if (module := module_of(frame, report))]
    if not error or not modules:
        return not (error and has_guesses and not error.message)
    ran: Sequence[str] = [
        frame.file.partition("/")[0].removesuffix(".py") for each in seen.errors for frame in each.frames
    ]
    return modules[-1] in ran or (len(error.message) >= _SHORTEST_TELLING and "NoneType" not in error.message)
