"""Whether a report is of a bug that is already known. A wrong match is worse than none."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from triage.findings.affected import Standing, standing
from triage.model.finding import Finding
from triage.model.names import distribution
from triage.model.observation import Raised
from triage.model.report import Report
from triage.model.symptom import DeclaredSymptom, LearnedError, gist
from triage.symptoms.error import find

# A name in quotes or with an underscore. "index out of range" could come from anywhere.
_NAMES_SOMETHING = re.compile(r"""['"`][A-Za-z_][\w.]*['"`]|\w_\w""")


@dataclass(frozen=True)
class Match:
    finding: Finding
    error: Raised
    standing: Standing
    """`good` means that the error is the known one, on versions that were measured not to have it."""


def shows_symptom(finding: Finding, exception: str, message: str) -> bool:
    """`templates/site/assets/match.js` does the same in the browser."""
    symptom = finding.symptom
    if isinstance(symptom, DeclaredSymptom) and symptom.message:
        named = DeclaredSymptom(None, symptom.message)
        kinds = ((symptom.exception or exception).rpartition(".")[2], _known_error(finding)[0])
        return exception in kinds and bool(find(named, [Raised(exception, message)]))
    known = symptom if isinstance(symptom, LearnedError) else LearnedError(*_known_error(finding))
    # A quotation often stops after the first line, or runs on into the writer's own words.
    quoted = [Raised(exception, text) for text in (message, message.partition("\n")[0])]
    return bool(known.gist and find(LearnedError(known.exception, known.gist), quoted))


def _known_error(finding: Finding) -> tuple[str, str]:
    kind, _, message = (finding.error or "").partition(": ")
    return kind, gist(kind, message)


def match_report(report: Report, findings: Iterable[Finding]) -> list[Match]:
    """In the order of the report's errors."""
    matches = []
    for finding in findings:
        shown = (
            (number, error)
            for number, chain in enumerate(report.errors)
            for error in chain
            if shows_symptom(finding, error.exception, error.message[:2000])
        )
        if any(axis.ranges for axis in finding.axes) and (first := next(shown, None)):
            where = standing(finding, report.environment)
            if _corroborated(finding, report, first[1], where):
                matches.append((first[0], where == "good", Match(finding, first[1], where)))
    ordered = [match for *_, match in sorted(matches, key=lambda entry: entry[:2])]
    explained = [match.error for match in ordered if match.standing != "good"]
    return [match for match in ordered if match.standing != "good" or match.error not in explained]


def _corroborated(finding: Finding, report: Report, error: Raised, where: Standing) -> bool:
    """The same words are not enough: the frames must not disagree, and frames or versions must agree."""
    known = [frame.rpartition(":")[0] for frame in finding.frames]
    ours = _files_of(finding.packages, known)
    # Only a path below site-packages has been made relative.
    in_libraries = [frame.file for frame in error.frames if "/" in frame.file and frame.file[0] not in "/~.<"]
    theirs = _files_of(finding.packages, in_libraries)
    same_place = bool(ours and theirs and (ours[-1] in theirs[-2:] or theirs[-1] in ours[-2:]))
    if where == "absent" or (ours and theirs and not same_place):
        return False
    if (
        known
        and in_libraries
        and not same_place
        and {_folder(f) for f in known}.isdisjoint(map(_folder, in_libraries))
    ):
        return False
    if where != "unknown":
        return True
    stated = report.environment.packages.keys() & set(finding.packages)
    return bool(_NAMES_SOMETHING.search(error.message)) and (same_place or bool(stated))


def _folder(file: str) -> str:
    return distribution(file.partition("/")[0].removesuffix(".py"))


def _files_of(packages: Sequence[str], files: Sequence[str]) -> list[str]:
    return [file for file in files if _folder(file) in packages]
