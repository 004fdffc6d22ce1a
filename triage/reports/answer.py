"""A report's answer: its draft bisected and shrunk, or what stood in the way."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.version import Version

from triage.drafting.brief import Drafted
from triage.drafting.ignoring import options_unknown_to
from triage.findings.outline import outline
from triage.findings.phrases import listed
from triage.model.draft import Draft
from triage.model.errors import BadInput
from triage.model.finding import Finding, Verdict
from triage.model.lock import Lock, Summary
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON
from triage.model.subject import Subject
from triage.oracle.workbench import Workbench
from triage.questions.bisect import bisect
from triage.questions.question import Question
from triage.reports.drafter import Drafter, subject_of
from triage.reports.scenario_file import keep_answered
from triage.reports.shrinker import Shrinker

_SECONDS_TO_SHRINK, _SECONDS_TO_SHRINK_AND_KEEP = 10, 120
_MOST_SUPPLEMENTS = 2


def answer_report(
    bench: Workbench, drafted: Drafted, question: Question, keep_at: Path | None = None
) -> Finding:
    if not drafted.best.is_reproduced:
        notes = ("Nothing was saved, since the bug was not seen.",) if keep_at else ()
        return replace(_unanswered(drafted, _subject(bench, drafted)), notes=notes)
    drafted, finding = _bisected(bench, drafted, replace(question, advise=True), _MOST_SUPPLEMENTS)
    if not any(axis.has_boundary for axis in finding.axes) and (
        bare := Drafter(bench, drafted.brief).bare_name(drafted)
    ):
        # Another failure may hide every good release from the fuller script.
        bare = replace(bare, probes=bare.probes + finding.probes)
        drafted, finding = _bisected(bench, bare, replace(question, advise=True), 0)
    subject, candidate = _subject(bench, drafted), drafted.best.candidate
    assert subject.draft
    probes, repeats = finding.probes + drafted.probes, finding.repeats + drafted.repeats
    finding = replace(finding, notes=(*finding.notes, *_doubts(bench, drafted, finding)))
    if subject.symptom and (sides := _sides(bench, subject, finding)):
        seconds = _SECONDS_TO_SHRINK_AND_KEEP if keep_at else _SECONDS_TO_SHRINK
        shrinker = Shrinker(bench, drafted.brief, *sides, seconds)
        candidate = shrinker.shrink(candidate)
        repeats += shrinker.runs
        finding = replace(finding, draft=replace(subject.draft, shortest=candidate.code))
    finding = replace(finding, probes=probes, repeats=repeats, saved=finding.saved and not question.private)
    if not question.bad:  # The bot's comment is written from what is stored.
        bench.findings.record(replace(finding, scenario=finding.id, derived_at=datetime.now(UTC)))
    return keep_answered(bench, drafted, candidate, finding, keep_at) if keep_at else finding


def _bisected(
    bench: Workbench, drafted: Drafted, question: Question, supplements: int
) -> tuple[Drafted, Finding]:
    """Where no release is seen to work before the bug, the draft may lack a package that it needs further on."""
    finding = bisect(bench, _subject(bench, drafted), question)
    if supplements and not any(span.last_good for axis in finding.axes for span in axis.ranges):
        runs = bench.observations.since(finding.code, datetime.fromtimestamp(0, UTC))
        if fuller := Drafter(bench, drafted.brief).supplemented(drafted, runs):
            fuller = replace(fuller, probes=fuller.probes + finding.probes)
            return _bisected(bench, fuller, question, supplements - 1)
    return drafted, finding


def _doubts(bench: Workbench, drafted: Drafted, finding: Finding) -> Iterator[str]:
    seen = drafted.best.result and drafted.best.result.observation
    frames = [frame for error in (seen.errors if seen else ()) for frame in error.frames]
    index = bench.index_for(sandboxed=drafted.brief.sandbox)
    for axis in finding.axes:
        span = axis.main_range
        if not (span and span.last_good) or axis.package == PYTHON:
            continue
        good, bad = (index.release(axis.package, Version(each)) for each in (span.last_good, span.first_bad))
        code = drafted.best.candidate.code
        if good and bad and (unknown := options_unknown_to(good, bad, code, frames, bench.evidence)):
            yield (
                f"The failing files of {axis.package} {span.last_good} do not mention {listed(unknown, 'or')}, "
                "so that release may pass only by ignoring it."
            )


def drafted_subject(bench: Workbench, drafted: Drafted, *, must_reproduce: bool) -> Subject:
    """For the commands that run a subject without bisecting it."""
    if not drafted.best.lock or (must_reproduce and not drafted.best.is_reproduced):
        raise BadInput(f"No run showed what the report describes. {' '.join(drafted.obstacles)}")
    return replace(_subject(bench, drafted), notes=(*drafted.best.candidate.all_changes, *drafted.obstacles))


def _subject(bench: Workbench, drafted: Drafted) -> Subject:
    candidate, lock = drafted.best.candidate, drafted.best.lock
    candidate = candidate.pinned_to(lock) if lock else candidate
    draft = Draft(candidate.code, tuple(map(str, candidate.requirements.values())), candidate.all_changes)
    subject = subject_of(candidate, drafted.brief, bench, lock)
    return replace(subject, draft=draft, said_to_work=drafted.brief.report.known_good)


def _unanswered(drafted: Drafted, subject: Subject) -> Finding:
    lock, names = drafted.best.lock, (*drafted.best.candidate.requirements, PYTHON)
    versions = {name: version for name in names if lock and (version := lock.version_of(name))}
    result = drafted.best.shown or Result(Outcome.UNAVAILABLE, reason="was not run")
    verdict = Verdict.NOT_REPRODUCED if result.outcome.is_good else Verdict.INCONCLUSIVE
    what = "no run showed what the report describes" if drafted.best.result else "nothing could be run"
    return replace(
        outline(subject, subject.id, Summary("", [], [], versions), result, subject.symptom),
        verdict=verdict,
        headline=f"{verdict.replace('-', ' ')}: {what}",
        probes=drafted.probes,
        repeats=drafted.repeats,
        saved=False,
        obstacles=drafted.obstacles,
    )


def _sides(bench: Workbench, subject: Subject, finding: Finding) -> tuple[Lock, Lock] | None:
    """The bad and the good lock at the culprit's boundary."""
    axis = next((each for each in finding.axes if each.has_boundary and not each.symptom), None)
    span = axis.main_range if axis else None
    if not (axis and span and span.boundaries):
        return None
    edge = span.boundaries[0]
    cells = sorted((axis.cells[edge.before], axis.cells[edge.after]), key=lambda cell: cell.outcome.is_good)
    stored = bench.observations.by_id([str(cell.observation) for cell in cells])
    locks = bench.oracle(subject).locker.locks
    bad, good = (locks.runnable(stored[str(cell.observation)].key.lock) for cell in cells)
    return bad, good
