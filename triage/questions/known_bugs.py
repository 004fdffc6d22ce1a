"""Telling at once that the failure is a known bug, and what that suggests running first."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from triage.findings.matching import match_report
from triage.model.environment import Environment
from triage.model.finding import Axis, Finding
from triage.model.pins import PYTHON, Pins
from triage.model.report import Report
from triage.questions.inquiry import Inquiry


def with_hunches(inquiry: Inquiry, known: Sequence[Finding]) -> Inquiry:
    """What is known only chooses probes. The answer still rests on this subject's own runs."""
    oracle, seen = inquiry.oracle, inquiry.oracle.judge.sighting
    if not (known and seen and seen.lock and seen.observation and seen.error):
        return inquiry
    installed = Environment.of(seen.lock.packages, str(seen.lock.python.version))
    others = (each for each in known if each.code != oracle.subject.code_digest)
    chain = (seen.error, *(each for each in seen.observation.errors if each.test == seen.error.test))
    matches = match_report(Report("", installed, {}, (chain,)), others)
    if not (finding := next((each.finding for each in matches if each.standing != "good"), None)):
        return inquiry
    oracle.progress.note(
        f"This is a known bug, {finding.scenario}: {finding.headline}. Trying those releases first."
    )
    axes = [each for each in finding.axes if each.is_telling and each.package != PYTHON]
    return replace(
        inquiry,
        hunches={axis.package: list(map(Version, axis.sides)) for axis in axes},
        said_to_work=inquiry.said_to_work or _from_before_the_bug(axes, installed.versions),
    )


def _from_before_the_bug(axes: Sequence[Axis], installed: Pins) -> dict[str, str]:
    for axis in (each for each in axes if each.package in installed):
        begun = [span for span in axis.ranges if Version(span.first_bad) <= installed[axis.package]]
        if begun and (last_good := begun[-1].last_good):
            return {axis.package: last_good}
    return {}
