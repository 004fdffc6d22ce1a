"""Whether a report is of a bug that is already known. A wrong match is worse than none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from triage.findings.affected import Standing, standing
from triage.findings.builds import for_builds_in
from triage.findings.confirmation import confirmation, from_another_caller, traceback_facts
from triage.findings.rules import Facts, decide, holds
from triage.findings.signature import Signature, for_any_caller, signature
from triage.findings.wordings import Certainty, callee, facts_of, first_sign, resemblance
from triage.model.environment import Environment
from triage.model.finding import Finding
from triage.model.observation import Raised
from triage.model.report import Report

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


class _Quoted(NamedTuple):
    rank: int
    error: Raised
    facts: Facts

    @classmethod
    def of(cls, rank: int, error: Raised) -> "_Quoted":
        return cls(rank, error, facts_of(error.exception, error.message[:_LONGEST_MESSAGE]))


def match_report(report: Report, findings: Iterable[Finding], *, also_alike: bool = False) -> list[Match]:
    """In the order of the report's errors."""
    errors = [(number, each) for number, chain in enumerate(report.errors) for each in _with_wrapped(chain)]
    errors = errors or [(0, Raised("", report.title))]
    errors += [(len(report.errors), Raised("", message)) for message in report.complaints]
    # A class that the writer defines, with no base, is no library's.
    own = set(_DEFINED.findall("\n".join([report.cell, *report.fragments])))
    quoted = [_Quoted.of(rank, each) for rank, each in errors if callee(each.message).owner not in own]
    warnings = [_Quoted.of(len(quoted), each) for each in report.warnings]
    findings = for_builds_in(report.environment.packages, findings)
    ranked = []
    for finding in (each for each in findings if any(axis.ranges for axis in each.axes)):
        known = signature(finding)
        sign = first_sign(finding, known.errors)
        found = (
            (each.rank, match)
            for each in quoted + warnings * (finding.kind == "warning")
            if holds(sign, each.facts) and (match := _match(finding, known, each, report.environment))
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


def _match(finding: Finding, known: Signature, quoted: _Quoted, environment: Environment) -> Match | None:
    if not (words := decide(resemblance(finding, known.errors), quoted.facts)):
        return None
    facts = {**quoted.facts, **traceback_facts(quoted.error, known), "words": [words]}
    is_other_caller = holds(from_another_caller(known), facts)
    if known.provider and is_other_caller:
        finding = for_any_caller(finding, known.provider)
    where = standing(finding, environment)
    certainty = decide(
        confirmation(known), facts | {"standing": [where], "packages": list(environment.packages)}
    )
    return Match(finding, quoted.error, where, certainty, is_other_caller) if certainty else None
