"""Whether a report is of a bug that is already known. A wrong match is worse than none.

`templates/site/assets/match.js` applies the same rules in the browser, and `tests/site/vectors` holds both to them.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from triage.findings.affected import Standing, standing
from triage.findings.builds import for_builds_in
from triage.findings.signature import Signature, for_any_caller, is_in_a_package, module_of, signature
from triage.findings.wordings import Certainty, callee, is_same_class, resemblance
from triage.model.environment import Environment
from triage.model.finding import Finding
from triage.model.observation import Raised
from triage.model.report import Report

# A name in quotes or with an underscore. "index out of range" could come from anywhere.
_NAMES_SOMETHING = re.compile(r"""['"`][A-Za-z_][\w.]*['"`]|\w_\w""")
# A package that lies outside any installation, or one of Python's own hints at that.
_SHADOWED = re.compile(
    r"from '\w+' \((?![^()]*(?:-packages|\b[lL]ib[/\\]))(?:[/~]|\w:)[^()]*\.py\)"
    r"|partially initialized module|consider renaming|is not a package"
)
_DEFINED = re.compile(r"\bclass (\w+):")
_LONGEST_MESSAGE = 2000


@dataclass(frozen=True)
class Match:
    finding: Finding
    error: Raised
    standing: Standing
    """`good` means that the error is the known one, on versions that were measured not to have it."""
    certainty: Certainty = "same"
    is_other_caller: bool = False
    """The error comes from other code than in the known bug. `finding` then holds only the called package."""


def match_report(report: Report, findings: Iterable[Finding], *, also_alike: bool = False) -> list[Match]:
    """In the order of the report's errors."""
    errors = [(number, each) for number, chain in enumerate(report.errors) for each in _with_wrapped(chain)]
    errors = errors or [(0, Raised("", report.title))]
    errors += [(len(report.errors), Raised("", message)) for message in report.complaints]
    # A class that the writer defines, with no base, is no library's.
    own = set(_DEFINED.findall("\n".join([report.cell, *report.fragments])))
    errors = [(number, each) for number, each in errors if callee(each.message).owner not in own]
    warnings = [(len(errors), each) for each in report.warnings]
    findings = for_builds_in(report.environment.packages, findings)
    ranked = []
    for finding in (each for each in findings if any(axis.ranges for axis in each.axes)):
        known = signature(finding)
        found = (
            (number, match)
            for number, error in errors + warnings * (finding.kind == "warning")
            if (match := _match(finding, known, error, report.environment))
        )
        if best := min(found, key=lambda each: each[1].certainty != "same", default=None):
            number, match = best
            ranked.append(
                (match.certainty != "same", number, match.standing == "good", match.is_other_caller, match)
            )
    kept: list[Match] = []
    for *_, match in sorted(ranked, key=lambda entry: entry[:-1]):
        is_lesser = match.standing == "good" or match.is_other_caller or match.certainty != "same"
        is_explained = any(
            each.error == match.error and each.standing != "good" and each.certainty == "same"
            for each in kept
        )
        if not (is_lesser and is_explained) and (also_alike or match.certainty == "same"):
            kept.append(match)
    return kept


def _with_wrapped(chain: Iterable[Raised]) -> Iterator[Raised]:
    """A library that imports lazily quotes the real error's message in its own, after a colon."""
    for error in chain:
        yield error
        if wrapped := re.match(r"[^\n]*\berror\b[^\n]*:\s*\n(.+)", error.message, re.DOTALL):
            yield Raised("", wrapped[1])


def _match(finding: Finding, known: Signature, error: Raised, environment: Environment) -> Match | None:
    words = resemblance(finding, known.errors, error.exception, error.message[:_LONGEST_MESSAGE])
    if not words:
        return None
    seen = {module_of(frame.file) for frame in error.frames if is_in_a_package(frame.file)}
    is_other_caller = bool(known.provider and error.frames and seen.isdisjoint(known.caller_modules))
    if known.provider and is_other_caller:
        finding = for_any_caller(finding, known.provider)
    where = standing(finding, environment)
    certainty = _confirmed(
        known, error, where, words, not environment.packages.keys().isdisjoint(known.modules)
    )
    return Match(finding, error, where, certainty, is_other_caller) if certainty else None


def _confirmed(
    known: Signature, error: Raised, where: Standing, words: Certainty, has_its_packages: bool
) -> Certainty | None:
    """The same words are not enough, unless they are this bug's alone. Frames or versions must then agree."""
    pasted = [(frame.file, frame.function) for frame in error.frames if is_in_a_package(frame.file)]
    ours, theirs = (
        [each for each in all_ if module_of(each[0]) in known.modules] for all_ in (known.frames, pasted)
    )
    files = [[file for file, _ in each[-2:]] for each in (ours, theirs)]
    same_place = bool(ours and theirs and (ours[-1][0] in files[1] or theirs[-1][0] in files[0]))
    familiar = {*known.modules, *(module_of(file) for file, _ in known.frames)}
    elsewhere = bool(pasted) and familiar.isdisjoint(module_of(file) for file, _ in pasted)
    if words == "alike":
        if elsewhere or where in ("absent", "good"):
            return None
        return "same" if where in ("affected", "inferred") else "alike"
    if where == "absent" and not same_place:
        return None
    if _SHADOWED.search(error.message) and not any(_SHADOWED.search(text) for _, text in known.errors):
        return "alike"  # A file of the user's may have the package's name.
    if _speaks_for_itself(known, error):
        return "same"
    if elsewhere or (ours and theirs and not same_place):
        return "alike" if _weight(known, error) else None
    if where in ("unknown", "absent") and _is_another_function(known, error):
        return "alike"
    if where not in ("unknown", "absent") or (
        same_place and ours[-1] == theirs[-1] and ours[-1][1] != "<module>"
    ):
        return "same"
    if not _NAMES_SOMETHING.search(error.message):
        return "alike" if same_place else None
    return "same" if same_place or has_its_packages else "alike"


def _is_another_function(known: Signature, error: Raised) -> bool:
    """A declared symptom may leave the function open. Many classes have one of the same everyday name."""
    owner, function = callee(error.message)
    return bool(function) and not any(
        function == other.name and ("_" in function or is_same_class(other.owner, owner))
        for other in (callee(text) for _, text in known.errors)
    )


def _weight(known: Signature, error: Raised) -> int:
    """What the bug's words prove, less for what this wording of them leaves open."""
    owner, function = callee(error.message)
    has_lost_its_class = function and not owner and any(callee(text).owner for _, text in known.errors)
    if _is_another_function(known, error) or (has_lost_its_class and "_" not in function):
        return 0
    return max(known.weight - (function == "__init__" and not owner), 0)


def _speaks_for_itself(known: Signature, error: Raised) -> bool:
    weight = _weight(known, error)
    named = {canonicalize_name(name) for name in re.findall(r"'(\w+)[\w.]*'", error.message)}
    if not weight or not error.frames or not named.isdisjoint(known.modules):
        return bool(weight)
    called = [module for module in known.modules if module not in known.caller_modules]
    pasted = [module_of(frame.file) for frame in error.frames if is_in_a_package(frame.file)]
    if known.frames and module_of(known.frames[-1][0]) in called and not callee(error.message).name:
        # Another package may have a class of the same name, and then its code is where the error is raised.
        if pasted:
            return pasted[-1] in called
        weight = 1
    traceback = " ".join(f"{frame.file} {frame.source}" for frame in error.frames).lower().replace("_", "-")
    classes = {
        owner.lower() for _, text in known.errors if (owner := callee(text).owner) and not owner.istitle()
    }
    return weight > 1 or any(name in traceback for name in (*called, *classes))
