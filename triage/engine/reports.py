"""A report's answer: its draft bisected, shrunk and kept."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from triage.drafting.candidate import Candidate
from triage.engine.bisect import bisect
from triage.engine.drafting import Drafted, Drafter, subject_of
from triage.engine.question import Question
from triage.engine.shrinking import Shrinker
from triage.engine.workbench import Workbench
from triage.findings.outline import outline
from triage.intake.code import imported_modules
from triage.model.draft import Draft
from triage.model.errors import BadInput
from triage.model.files import write_atomically
from triage.model.finding import Finding, Verdict
from triage.model.lock import Lock, Summary
from triage.model.names import distribution
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON
from triage.model.scenario import Scenario, load_scenario
from triage.model.subject import Subject
from triage.search.suspects import rank_suspects
from triage.subjects.scenario import scenario_subject

_NO_SCRIPT = "raise SystemExit(125)  # The report has no script. Write one that raises when the bug is there."
_SECONDS_TO_SHRINK, _SECONDS_TO_SHRINK_AND_KEEP = 10, 120


def answer_report(
    bench: Workbench, drafted: Drafted, question: Question, keep_at: Path | None = None
) -> Finding:
    brief, (candidate, lock) = drafted.brief, (drafted.best.candidate, drafted.best.lock)
    if not (drafted.best.is_reproduced and lock):
        return _unanswered(bench, drafted, is_to_keep=bool(keep_at))
    pinned = with_pins(candidate, lock)
    draft = Draft(candidate.code, tuple(map(str, pinned.requirements.values())), candidate.all_changes)
    subject = replace(subject_of(pinned, brief, bench, lock), draft=draft)
    finding = bisect(
        bench, subject, replace(question, advise=True, private=question.private or not brief.allowed)
    )
    finding = replace(
        finding, probes=finding.probes + drafted.probes, repeats=finding.repeats + drafted.repeats
    )
    if sides := _sides(bench, subject, finding):
        shrinker = Shrinker(
            bench, brief, *sides, _SECONDS_TO_SHRINK_AND_KEEP if keep_at else _SECONDS_TO_SHRINK
        )
        candidate = shrinker.shrink(candidate) if subject.symptom else candidate
        finding = replace(
            finding, draft=replace(draft, shortest=candidate.code), repeats=finding.repeats + shrinker.runs
        )
    finding = replace(finding, saved=bool(brief.allowed) and finding.saved)
    return _kept(bench, drafted, candidate, finding, keep_at) if keep_at else finding


def drafted_subject(bench: Workbench, drafted: Drafted, *, must_reproduce: bool) -> Subject:
    """For the commands that run a subject without bisecting it."""
    candidate, lock = drafted.best.candidate, drafted.best.lock
    if not lock or (must_reproduce and not drafted.best.is_reproduced):
        raise BadInput(f"No run showed what the report describes. {' '.join(drafted.obstacles)}")
    subject = subject_of(with_pins(candidate, lock), drafted.brief, bench, lock)
    return replace(subject, notes=(*candidate.all_changes, *drafted.obstacles))


def with_pins(candidate: Candidate, lock: Lock, also: Iterable[str] = ()) -> Candidate:
    for name in dict.fromkeys([*candidate.requirements, *also]):
        if version := lock.version_of(name):
            candidate = candidate.requiring(Requirement(f"{name}=={version}"))
    return candidate


def write_draft(bench: Workbench, drafted: Drafted, path: Path) -> tuple[str, ...]:
    """Returns what was supplied or replaced in it."""
    candidate, lock = drafted.best.candidate, drafted.best.lock
    if lock:
        candidate = with_pins(candidate, lock, _suspects(drafted))
    else:
        index, written_at = bench.index_for(), drafted.brief.written_at
        for name, requirement in candidate.requirements.items():
            then = [
                each
                for each in index.releases(name)
                if not (written_at and each.uploaded and each.uploaded > written_at)
            ]
            if fitting := list(
                requirement.specifier.filter(each.version for each in then if not each.yanked)
            ):
                candidate = candidate.requiring(Requirement(f"{name}=={fitting[-1]}"))
    write_scenario(
        replace(candidate, code=candidate.code or _NO_SCRIPT).scenario(path, drafted.brief.options), path
    )
    return candidate.all_changes


def _suspects(drafted: Drafted) -> list[str]:
    """Only pins are searched in a scenario."""
    seen = drafted.best.result.observation if drafted.best.result and drafted.best.is_reproduced else None
    return rank_suspects(seen.errors, seen.imported, lambda _: "").pointed if seen else []


def write_scenario(scenario: Scenario, path: Path) -> None:
    files = {path.parent / name: data for name, data in scenario.companions.items()} | {
        path: scenario.source.encode()
    }
    if taken := next(
        (each for each, data in files.items() if each.exists() and each.read_bytes() != data), None
    ):
        raise BadInput(f"{taken} exists already, and was left as it is. Choose another name or folder.")
    for each, data in files.items():
        write_atomically(each, data)


def _unanswered(bench: Workbench, drafted: Drafted, *, is_to_keep: bool) -> Finding:
    best = drafted.best
    candidate = with_pins(best.candidate, best.lock) if best.lock else best.candidate
    subject = subject_of(candidate, drafted.brief, bench)
    versions = {
        name: v
        for name in (*candidate.requirements, PYTHON)
        if best.lock and (v := best.lock.version_of(name))
    }
    result = best.shown or Result(Outcome.UNAVAILABLE, reason="was not run")
    finding = outline(subject, subject.id, Summary("", [], [], versions), result, subject.symptom)
    verdict = Verdict.NOT_REPRODUCED if result.outcome.is_good else Verdict.INCONCLUSIVE
    return replace(
        finding,
        verdict=verdict,
        headline=f"{verdict.replace('-', ' ')}: no run showed what the report describes",
        probes=drafted.probes,
        repeats=drafted.repeats,
        saved=False,
        draft=Draft(candidate.code, tuple(map(str, candidate.requirements.values())), candidate.all_changes),
        obstacles=drafted.obstacles,
        notes=("Nothing was saved, since the bug was not seen.",) * is_to_keep,
    )


def _sides(bench: Workbench, subject: Subject, finding: Finding) -> tuple[Lock, Lock] | None:
    """The bad and the good lock at the culprit's boundary."""
    axis = next((each for each in finding.axes if each.has_boundary and not each.symptom), None)
    span = axis and axis.main_range
    if not (axis and span and span.boundaries):
        return None
    cells = sorted(
        (axis.cells[span.boundaries[0].before], axis.cells[span.boundaries[0].after]),
        key=lambda cell: cell.outcome.is_good,
    )
    stored = bench.observations.by_id([str(cell.observation) for cell in cells])
    locks = bench.prepare(subject)[1]
    bad, good = (locks.runnable(stored[str(cell.observation)].key.lock) for cell in cells)
    return bad, good


def _kept(bench: Workbench, drafted: Drafted, candidate: Candidate, finding: Finding, path: Path) -> Finding:
    """It becomes a known bug by the runs of the scenario that was written."""
    brief, lock = drafted.brief, drafted.best.lock
    assert lock
    axes = {
        each.package: f">={Version(each.releases[0]).public}" for each in finding.axes if not each.symptom
    }
    candidate = with_pins(candidate, lock, axes.keys() - {PYTHON})
    candidate = _fewest_pins(
        bench, drafted, candidate, {*axes, *map(distribution, imported_modules(candidate.code))}
    )
    write_scenario(candidate.scenario(path, {**brief.options, "axes": axes}), path)
    saved = replace(
        scenario_subject(load_scenario(path), bench.snapshots), variables=brief.variables, draft=finding.draft
    )
    answered = (
        bisect(bench, saved, Question(advise=True, latest=False))
        if axes and not candidate.forced
        else finding
    )
    answered = answered if any(axis.has_boundary for axis in answered.axes) else finding
    spent = finding if answered is not finding else replace(finding, probes=0, repeats=0)
    return replace(
        answered,
        probes=answered.probes + spent.probes,
        repeats=answered.repeats + spent.repeats,
        notes=(*answered.notes, f"Saved as {path}."),
    )


def _fewest_pins(bench: Workbench, drafted: Drafted, candidate: Candidate, needed: set[str]) -> Candidate:
    drafter = Drafter(
        bench,
        replace(
            drafted.brief,
            report=replace(
                drafted.brief.report, environment=replace(drafted.brief.report.environment, packages={})
            ),
        ),
    )
    for name in [each for each in candidate.requirements if each not in needed]:
        attempt = drafter.resolved(candidate.without(name))
        # Without torch's pin, gigabytes of another release would be fetched only to learn that it is needed.
        if not attempt.lock or (
            name in attempt.lock.packages
            and drafted.best.lock
            and attempt.lock.packages[name] != drafted.best.lock.packages[name]
        ):
            continue
        prober = bench.prepare(subject_of(attempt.candidate, drafted.brief, bench, attempt.lock))[0]
        if prober.result(attempt.lock, f"without {name}").outcome is Outcome.BUG:
            candidate = attempt.candidate
    return candidate
