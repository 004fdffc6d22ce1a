"""Telling at once that the failure is a known bug, and what that suggests running first."""

from collections.abc import Sequence

from packaging.version import Version

from triage.engine.prober import Prober
from triage.findings.matching import match_report
from triage.model.environment import Environment
from triage.model.finding import Finding
from triage.model.pins import PYTHON
from triage.model.report import Report


def recognise(prober: Prober, known: Sequence[Finding]) -> None:
    """What is known only chooses probes. The answer still rests on this subject's own runs."""
    seen = prober.sighting
    if not (known and seen and seen.lock and seen.observation and seen.error):
        return
    installed = Environment.of(seen.lock.packages, str(seen.lock.python.version))
    others = (each for each in known if each.code != prober.subject.code_digest)
    chain = (seen.error, *(each for each in seen.observation.errors if each.test == seen.error.test))
    matches = match_report(Report("", installed, {}, (chain,)), others)
    if not (match := next((each for each in matches if each.standing != "good"), None)):
        return
    finding = match.finding
    prober.progress.note(
        f"This is a known bug, {finding.scenario}: {finding.headline}. Trying those releases first."
    )
    for axis in (each for each in finding.axes if each.is_telling and each.package != PYTHON):
        sides = (
            side for span in axis.ranges for each in span.boundaries for side in (each.before, each.after)
        )
        prober.hunches[axis.package] = [Version(side) for side in sides]
        version = installed.versions.get(axis.package)
        good = (
            each.last_good for each in reversed(axis.ranges) if version and Version(each.first_bad) <= version
        )
        if (last_good := next(good, None)) and not prober.known_to_work:
            prober.known_to_work[axis.package] = last_good
