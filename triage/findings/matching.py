"""Whether a report is of a bug that is already known. A wrong match is worse than none.

`templates/site/assets/match.js` applies the same rules in the browser, and `tests/site/vectors` holds both to them.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from packaging.utils import canonicalize_name

from triage.findings.affected import Standing, standing
from triage.model.finding import Finding
from triage.model.names import modules_of
from triage.model.observation import Outcome, Raised
from triage.model.report import Report
from triage.model.symptom import DeclaredSymptom, codes_in, gist
from triage.symptoms.error import find

# A name in quotes or with an underscore. "index out of range" could come from anywhere.
_NAMES_SOMETHING = re.compile(r"""['"`][A-Za-z_][\w.]*['"`]|\w_\w""")
_WHERE_IT_LIES = re.compile(r"(?<=') \((?:[^()]*[/\\]|unknown location|[^()]*\.py\b|<path>).*", re.DOTALL)
_CALLEE = re.compile(r"(?:[\w<>]+\.)*?(?:(\w+)\.)?(\w+)\(\) ")
_WRONG_COUNT = re.compile(r"\(\) (?:missing \d+ required positional|takes .{1,30} positional)")
_MOST_WORDINGS = 8

Certainty = Literal["same", "alike"]
"""`alike` has the bug's words or its cause, but nothing else in the report confirms it."""


@dataclass(frozen=True)
class Match:
    finding: Finding
    error: Raised
    standing: Standing
    """`good` means that the error is the known one, on versions that were measured not to have it."""
    certainty: Certainty = "same"


def wordings(finding: Finding) -> list[tuple[str, str]]:
    """The exception and message of each way in which the bug was seen."""
    # A cost, a hang or an output has no words that a report would quote.
    cells = (finding.reporter.cell, *finding.all_cells()) if finding.kind in ("error", "warning") else ()
    errors = (cell.error.partition(": ") for cell in cells if cell.outcome is Outcome.BUG and cell.error)
    distinct = {
        (kind, essence(kind, message), _callee(message)): (kind, message) for kind, _, message in errors
    }
    return list(distinct.values())[:_MOST_WORDINGS]


def own_modules(finding: Finding) -> list[str]:
    packages = {*finding.packages, *(axis.package for axis in finding.axes if axis.ranges)}
    return sorted(module for package in packages for module in modules_of(package))


def essence(exception: str, message: str) -> str:
    return gist(exception, _WHERE_IT_LIES.sub("", message))


def resemblance(finding: Finding, exception: str, message: str) -> Certainty | None:
    """By the error's words alone."""
    symptom, known = finding.symptom, wordings(finding)
    if isinstance(symptom, DeclaredSymptom) and symptom.message:
        kinds = ((symptom.exception or exception).rpartition(".")[2], *(kind for kind, _ in known))
        if exception in kinds and find(DeclaredSymptom(None, symptom.message), [Raised(exception, message)]):
            # Its author left the function open, so only another class's constructor is ruled out.
            owner, function = _callee(message)
            others = {_callee(text)[0] for _, text in known}
            return None if function == "__init__" and owner and others.isdisjoint((owner, "")) else "same"
    # A quotation often stops after the first line, or runs on into the writer's own words.
    quotations = (message, message.partition("\n")[0])
    known = [(kind, text) for kind, text in known if kind == exception and text]
    if any(_is_worded_as(exception, text, quoted) for _, text in known for quoted in quotations):
        return "same"
    # A changed signature is felt from both sides: a call with too few arguments, and an override with too few.
    function = _callee(message)[1]
    is_telling = "_" in function.strip("_") and _WRONG_COUNT.search(message)
    return (
        "alike"
        if is_telling and any(_callee(t)[1] == function and _WRONG_COUNT.search(t) for _, t in known)
        else None
    )


def _is_worded_as(exception: str, known: str, quoted: str) -> bool:
    (owner, function), (other_owner, other_function) = _callee(known), _callee(quoted)
    # Before Python 3.10, a message names no class.
    if (function and other_function and function != other_function) or (
        owner and other_owner and owner != other_owner
    ):
        return False
    ours, theirs = essence(exception, known.removesuffix("…")), essence(exception, quoted)
    is_same = theirs.startswith(ours[:-20]) if known.endswith("…") else ours == theirs
    return is_same and codes_in(known) == codes_in(quoted)[: len(codes_in(known))]


def _callee(message: str) -> tuple[str, str]:
    found = _CALLEE.match(message)
    return (found[1] or "", found[2]) if found else ("", "")


def match_report(report: Report, findings: Iterable[Finding], *, also_alike: bool = False) -> list[Match]:
    """In the order of the report's errors."""
    matches = []
    for finding in (each for each in findings if any(axis.ranges for axis in each.axes)):
        chains = (*report.errors, report.warnings if finding.kind == "warning" else ())
        for number, error in ((number, error) for number, chain in enumerate(chains) for error in chain):
            if words := resemblance(finding, error.exception, error.message[:2000]):
                where = standing(finding, report.environment)
                certainty = _confirmed(finding, report, error, where, words)
                if certainty == "same" or (certainty and also_alike):
                    matches.append((number, where == "good", Match(finding, error, where, certainty)))
                    break
    ordered = [match for *_, match in sorted(matches, key=lambda entry: entry[:2])]
    explained = [match.error for match in ordered if match.standing != "good"]
    return [match for match in ordered if match.standing != "good" or match.error not in explained]


def _confirmed(
    finding: Finding, report: Report, error: Raised, where: Standing, words: Certainty
) -> Certainty | None:
    """The same words are not enough: the frames must not disagree, and frames, versions or names must agree."""
    known, modules = [frame.rpartition(":")[0] for frame in finding.frames], own_modules(finding)
    # Only a path below site-packages has been made relative.
    pasted = [frame.file for frame in error.frames if "/" in frame.file and frame.file[0] not in "/~.<"]
    ours, theirs = ([file for file in files if _module(file) in modules] for files in (known, pasted))
    same_place = bool(ours and theirs and (ours[-1] in theirs[-2:] or theirs[-1] in ours[-2:]))
    elsewhere = not {*map(_module, known), *modules} & {*map(_module, pasted)} and bool(pasted)
    quoted = map(canonicalize_name, re.findall(r"'(\w+)[\w.]*'", error.message))
    owner = _callee(error.message)[0]
    names_it = not set(modules).isdisjoint(quoted) or bool(
        owner and any(owner == _callee(t)[0] for _, t in wordings(finding))
    )
    if words == "alike":
        return (
            None
            if elsewhere or where in ("absent", "good")
            else "same"
            if where in ("affected", "inferred")
            else "alike"
        )
    if where == "absent" or elsewhere or (ours and theirs and not same_place):
        return "alike" if names_it and where != "absent" else None
    if where != "unknown":
        return "same"
    if not _NAMES_SOMETHING.search(error.message):
        return "alike" if same_place else None
    return "same" if same_place or names_it or report.environment.packages.keys() & set(modules) else "alike"


def _module(file: str) -> str:
    return canonicalize_name(file.partition("/")[0].removesuffix(".py").strip("_"))
