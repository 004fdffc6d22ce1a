"""The end of a bisection: its finding with the notes and the headline, and what is stored of it."""

from dataclasses import replace
from datetime import UTC, datetime

from triage.drafting.obstacles import no_good_side
from triage.envs.baseline import Baseline
from triage.findings.headline import headline
from triage.findings.merge import merge_findings
from triage.findings.outline import companion_notes, outline, python_notes
from triage.findings.traits import with_traits
from triage.model.catalogue import is_borrowed
from triage.model.finding import Finding, Verdict
from triage.model.observation import Outcome, Result
from triage.oracle.cost_judge import CostJudge
from triage.oracle.oracle import Oracle
from triage.oracle.revision import all_notes
from triage.oracle.workbench import Workbench
from triage.questions.inquiry import Searched
from triage.questions.question import Question


def own_earlier(bench: Workbench, oracle: Oracle) -> Finding | None:
    """The last finding, if its runs are here and still count. The catalogue's are not."""
    earlier = bench.findings.latest(oracle.prober.id)
    return (
        earlier
        if earlier and not is_borrowed(earlier) and earlier.runs_since == oracle.prober.trust.since
        else None
    )


def outlined(searched: Searched, base: Baseline, reported: Result) -> Finding:
    oracle, axes, cleared = searched
    return outline(
        oracle.subject, oracle.prober.id, base.summary, reported, oracle.judge.symptom, axes, cleared
    )


def concluded(oracle: Oracle, finding: Finding, *, has_good_side: bool = True) -> Finding:
    notes = {
        *all_notes(oracle),
        *companion_notes(finding.axes, finding.reporter.versions),
        *python_notes(finding.axes),
        *([] if has_good_side else _asking_for_a_good_side(oracle, finding)),
    }
    finding = replace(
        finding,
        notes=tuple(sorted(notes)),
        derived_at=datetime.now(UTC),
        runs_since=oracle.prober.trust.since,
    )
    finding = replace(
        finding, headline=headline(finding), probes=oracle.prober.probes, repeats=oracle.prober.repeats
    )
    is_guessed = finding.draft and finding.draft.changes
    if is_guessed and finding.verdict is Verdict.VERSION_INDEPENDENT and not finding.options:
        return replace(
            finding,
            verdict=Verdict.INCONCLUSIVE,
            headline="inconclusive: the draft shows the error, but no release that was tried is free of it",
            obstacles=(no_good_side(oracle.subject.said_to_work),),
            saved=False,
        )
    return finding


def _asking_for_a_good_side(oracle: Oracle, finding: Finding) -> list[str]:
    is_unanswered = (
        finding.verdict in (Verdict.VERSION_INDEPENDENT, Verdict.INCONCLUSIVE) and not finding.options
    )
    if not is_unanswered or finding.reporter.cell.outcome is not Outcome.BUG or finding.draft:
        return []
    asked = oracle.subject.command_line("blame", "--good", "DATE")
    lead = "No pinned package explains the bug. If the script" if finding.axes else "If it"
    return [f"{lead} once worked, `{asked}` finds the dependency that changed."]


def keep(
    bench: Workbench, oracle: Oracle, question: Question, earlier: Finding | None, finding: Finding
) -> Finding:
    """Stores it, unless it is about another environment than the subject's own."""
    finding = replace(finding, repeats=oracle.prober.repeats)
    if finding.saved:
        ids = {cell.observation for cell in finding.all_cells() if cell.observation}
        finding = with_traits(finding, bench.observations.by_id(ids))
        finding = replace(
            finding, own_sources=oracle.locker.index.own_sources(oracle.baselines.reporter.pins)
        )
    if question.kept and not question.bad and (kept := _to_store(oracle, question, earlier, finding)):
        bench.findings.record(
            replace(kept, scenario=oracle.prober.id, saved=kept.saved and not question.private)
        )
    return finding


def _to_store(
    oracle: Oracle, question: Question, earlier: Finding | None, finding: Finding
) -> Finding | None:
    subject = oracle.subject
    if (
        not (earlier and (earlier.code, earlier.setting) == (finding.code, finding.setting))
        or subject.needs.installed
    ):
        return finding
    if any(oracle.baselines.reporter.version_of(name) != version for name, version in question.holds.items()):
        return None
    # Costs that were measured on different days cannot stand in one table.
    can_merge = subject.scenario and not isinstance(oracle.judge, CostJudge)
    return merge_findings(earlier, finding) if can_merge else finding
