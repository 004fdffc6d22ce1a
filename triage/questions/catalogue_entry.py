"""Answering a scenario from the catalogue, with probes only for the releases that have come out since."""

from dataclasses import replace
from datetime import UTC, datetime

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.findings.merge import merge_findings
from triage.model.files import digest
from triage.model.finding import Axis, Finding
from triage.model.observation import Outcome
from triage.model.pins import PYTHON
from triage.model.subject import Subject
from triage.oracle.workbench import Workbench
from triage.questions.bisect import bisect
from triage.questions.question import Question


def adopt(bench: Workbench, subject: Subject, entry: Finding, question: Question) -> Finding | None:
    """None where the entry does not answer the question, or a new release overturns it."""
    wants_a_gpu = bench.choices.device == "cuda" or (
        bench.choices.device == "auto" and subject.options.gpu != "no" and bench.executor.gpus
    )
    script = subject.scenario.source if subject.scenario else ""
    is_its_script = entry.code == subject.code_digest and digest(script) in (
        entry.script_digest,
        digest(entry.script),
    )
    if wants_a_gpu or question.full or question.prereleases or not (script and is_its_script):
        return None
    finding: Finding | None = replace(entry, probes=0, repeats=0, script=script, script_digest="")
    for axis in (each for each in entry.axes if each.package != PYTHON):
        if finding and (new := _new_releases(bench, subject, axis)):
            # Costs and builds that were tried on different machines cannot stand in one table.
            is_local = subject.kind in ("slow", "memory", "install")
            finding = None if is_local else _extended(bench, subject, finding, axis, new, question)
    return finding


def _new_releases(bench: Workbench, subject: Subject, axis: Axis) -> list[Version]:
    known = set(map(Version, axis.releases))
    window = SpecifierSet((subject.options.axes or {}).get(axis.package, "")) & f">={min(known).public}"
    listed = bench.index_for(subject.needs.sources).required(axis.package, subject.needs.where(axis.package))
    return [
        each.version for each in listed if each.version not in known and window.contains(each.version, False)
    ]


def _extended(
    bench: Workbench, subject: Subject, finding: Finding, axis: Axis, new: list[Version], question: Question
) -> Finding | None:
    run = [Version(name) for name, cell in axis.cells.items() if not cell.inferred]
    since = max((each for each in run if each < min(new)), default=min(new))
    asked = Question(
        [axis.package], window=SpecifierSet(f">={since.public}"), latest=question.latest, kept=False
    )
    later = bisect(bench, subject, asked)
    if later.reporter.cell.outcome is not Outcome.BUG:
        return None
    releases = {*axis.releases, *later.axes[0].releases}
    widened = replace(axis, releases=tuple(sorted(releases, key=Version)))
    earlier = replace(
        finding, axes=tuple(widened if each.package == axis.package else each for each in finding.axes)
    )
    merged = merge_findings(
        earlier,
        replace(
            later, notes=finding.notes, workarounds=finding.workarounds, printed_errors=finding.printed_errors
        ),
    )
    if _boundaries(merged) != _boundaries(finding):
        return None
    probes, repeats = finding.probes + later.probes, finding.repeats + later.repeats
    return replace(merged, probes=probes, repeats=repeats, derived_at=datetime.now(UTC))


def _boundaries(finding: Finding) -> list[tuple[str, str, str]]:
    return [
        (a.package, b.before, b.after) for a in finding.axes for span in a.ranges for b in span.boundaries
    ]
