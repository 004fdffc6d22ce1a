"""From a subject to its finding."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import combinations, product

from packaging.version import Version

from triage.drafting.obstacles import no_good_side
from triage.engine.advise import Advisor, try_workarounds
from triage.engine.axis import AxisPlan, search_axis
from triage.engine.commits import trace_to_commits
from triage.engine.costs import Searched, search_parts, without_a_step
from triage.engine.drive import together
from triage.engine.installing import InstallationSearch
from triage.engine.measuring import MeasuringProber
from triage.engine.prober import Prober
from triage.engine.question import Question, plan_axes
from triage.engine.recognising import recognise
from triage.engine.remaining import with_remaining_failures
from triage.engine.reproduce import cured_in, reproduce, suspects_of, used_in
from triage.engine.revising import limit_note, until_settled
from triage.engine.sides import baseline_at, between_branches, with_packages
from triage.engine.unnamed import search_unnamed
from triage.engine.workbench import Workbench
from triage.envs.baseline import Baseline
from triage.envs.baselines import Baselines
from triage.envs.locks import Locks
from triage.envs.long_builds import refuse_long_builds
from triage.envs.unresolved import UnresolvedLocks
from triage.findings.headline import headline
from triage.findings.merge import merge_findings
from triage.findings.options import source_options, workaround_options
from triage.findings.outline import companion_notes, is_same_setting, outline, trial_of
from triage.findings.traits import with_traits
from triage.model.catalogue import is_borrowed
from triage.model.cause import Cause
from triage.model.finding import Axis, Cell, Finding, Grid, Verdict
from triage.model.lock import Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins, describe_pins
from triage.model.side import AtBranch, AtRelease, Side
from triage.model.subject import Subject
from triage.releases.evidence import Evidence


def bisect(bench: Workbench, subject: Subject, question: Question) -> Finding:
    prober, locks, baselines = bench.prepare(subject)
    if not (question.full or subject.kind == "install"):
        prober.vet = partial(refuse_long_builds, locks.index)
    finding, to_keep = until_settled(
        prober, partial(_answer, bench, prober, locks, baselines, baselines.reporter, question)
    )
    finding = replace(finding, repeats=prober.repeats)
    if to_keep and question.kept:
        kept = replace(to_keep, scenario=prober.id, saved=to_keep.saved and not question.private)
        bench.findings.record(kept)
    return finding


def _answer(
    bench: Workbench, prober: Prober, locks: Locks, baselines: Baselines, base: Baseline, question: Question
) -> tuple[Finding, Finding | None]:
    """The finding, and what is to be stored of it."""
    subject = prober.subject
    upstreams = bench.upstreams(subject, question.repositories)
    named = question.packages or list(question.repositories) or list(subject.options.axes or ())
    good, bad = with_packages(prober, locks, base, (question.good, question.bad), named)
    if isinstance(good, AtBranch) or isinstance(bad, AtBranch):
        reported, axis = between_branches(prober, locks, bench.evidence, upstreams, base, good, bad)
        finding = outline(subject, prober.id, base.summary, reported, prober.symptom, [axis] if axis else [])
        return _concluded(prober, finding), None
    question = replace(question, holds=baselines.checked(question.holds, "--hold"), good=good)
    base = baseline_at(baselines, base, bad, "--bad") if bad else base
    base = baselines.moved(base, question.holds) if subject.needs.installed else base
    earlier = bench.findings.latest(prober.id)
    # The catalogue's cells have no runs here to be recalled or merged with.
    earlier = None if earlier and is_borrowed(earlier) else earlier
    plans = plan_axes(subject, locks, baselines, base, question, earlier)
    reported = _reproduce(prober, locks, baselines.reporter, base, question.holds)
    recognise(prober, question.known)
    base = baselines.focused(base, {*used_in(prober), *question.holds, *(plan.package for plan in plans)})
    finding = outline(subject, prober.id, base.summary, reported, prober.symptom)
    earlier = earlier if earlier and earlier.runs_since == prober.trust.since else None
    known = earlier.axes if earlier and is_same_setting(earlier, finding) else ()
    needs_a_gpu = subject.options.gpu == "required" and reported.outcome is Outcome.UNAVAILABLE
    if isinstance(locks, UnresolvedLocks) and prober.sighting:
        search = InstallationSearch(prober, locks, bench.evidence, base, question)
        axes = search.axes(plans, known)
        finding = outline(subject, prober.id, base.summary, reported, prober.symptom, axes)
        finding = replace(finding, options=tuple(search.options(axes)))
    elif prober.symptom and not needs_a_gpu:
        working = _try_good(prober, baselines, base, good) if good and prober.sighting else None
        axes, cleared = _search(prober, locks, bench.evidence, base, question, plans, working, known)
        if question.commits or question.head:
            trace = partial(trace_to_commits, prober, locks, bench.evidence, upstreams, base)
            axes = [trace(axis, commits=question.commits, head=question.head) for axis in axes]
        # Of several failing tests, or of the work and the imports, the search has settled on one.
        if reported.lock and (subject.is_command or reported.measure):
            reported = prober.known(reported.lock) or reported
        if reported.measure:
            reported, axes, cleared = without_a_step(prober, reported, axes, cleared)
        finding = outline(subject, prober.id, base.summary, reported, prober.symptom, axes, cleared)
        finding = _with_cures(prober, locks, base, question, finding)
        is_cured = finding.options and finding.options[0].observation
        if is_cured and not (subject.scenario or plans or subject.watch):
            finding = with_remaining_failures(
                prober, locks, baselines, bench.evidence, base, question, finding, known
            )
    finding = _concluded(prober, finding)
    if finding.saved:
        ids = {cell.observation for cell in finding.all_cells() if cell.observation}
        finding = with_traits(finding, bench.observations.by_id(ids))
    earlier = (
        earlier if earlier and (earlier.code, earlier.setting) == (finding.code, finding.setting) else None
    )
    as_reported = all(base.version_of(name) == version for name, version in question.holds.items())
    if bad or (earlier and not as_reported):
        return finding, None
    # Costs that were measured on different days cannot stand in one table.
    can_merge = subject.scenario and not (subject.needs.installed or isinstance(prober, MeasuringProber))
    return finding, merge_findings(earlier, finding) if earlier and can_merge else finding


def _reproduce(prober: Prober, locks: Locks, reporter: Baseline, base: Baseline, holds: Pins) -> Result:
    """A scenario's symptom is learned where it was reported, even for a question about another environment."""
    if locks.needs.installed:
        return reproduce(
            prober, lambda: base.lock, "as installed" if base is reporter else "the bad environment"
        )
    if base is reporter or not prober.symptom:
        reported = reproduce(prober, lambda: reporter.lock)
        if holds and not prober.sighting:
            reproduce(prober, partial(locks.vary, reporter, holds), "with the held pins")
    return reported if base is reporter else reproduce(prober, lambda: base.lock, "your environment")


def _try_good(prober: Prober, baselines: Baselines, base: Baseline, good: Side) -> Result | None:
    side = baseline_at(baselines, base, good, "--good")
    label = f"{good.package} {good.version}" if isinstance(good, AtRelease) else "the good environment"
    result = prober.confirmed(prober.result(lambda: side.lock, label))
    if result.outcome.is_good or cured_in(prober, result, prober.candidates):
        return result
    prober.notes.add(f"What --good names does not work here ({result.explanation}), so it was not relied on.")
    return None


def _search(
    prober: Prober,
    locks: Locks,
    evidence: Evidence,
    base: Baseline,
    question: Question,
    plans: Sequence[AxisPlan],
    working: Result | None,
    known: Sequence[Axis],
) -> Searched:
    is_named = bool(plans and (not working or question.packages or isinstance(question.good, AtRelease)))

    def search() -> Searched:
        if not is_named:
            return search_unnamed(prober, locks, evidence, base, question, working, known)
        axes = _search_named(prober, locks, evidence, base, plans, known)
        if jointly := _working_only_together(prober, locks, base, question.holds, axes):
            axes = search_unnamed(prober, locks, evidence, base, question, jointly, known)[0] or axes
        return axes, []

    return (
        search_parts(prober, search, is_named=is_named) if isinstance(prober, MeasuringProber) else search()
    )


def _search_named(
    prober: Prober,
    locks: Locks,
    evidence: Evidence,
    base: Baseline,
    plans: Sequence[AxisPlan],
    known: Sequence[Axis],
) -> list[Axis]:
    # Where two pins can only move together, the boundary is put on the axis of the likelier one.
    order = [
        name
        for name in dict.fromkeys([*suspects_of(prober).ranked, *(p.package for p in plans)])
        if any(name == p.package for p in plans)
    ]
    plans = [replace(plan, immovable=order[: order.index(plan.package)]) for plan in plans]
    return together(
        lambda plan: search_axis(prober, locks, evidence, base, plan, known), plans, prober.axes_at_once
    )


def _working_only_together(
    prober: Prober, locks: Locks, base: Baseline, holds: Pins, axes: Sequence[Axis]
) -> Result | None:
    """With two causes, no package helps alone. So all go to just before the bug, or else just past it, at once."""
    spans = [(axis, span) for axis in axes if (span := axis.main_range) and axis.package != PYTHON]
    if len(spans) < 2 or any(axis.has_boundary for axis in axes) or isinstance(prober, MeasuringProber):
        return None

    def beside(axis: Axis, end: str, step: int) -> Version:
        """A release that fails in another way may only be showing the second cause."""
        at = axis.releases.index(end) + step
        cell = axis.cells.get(axis.releases[at]) if 0 <= at < len(axis.releases) else None
        return Version(axis.releases[at] if cell and cell.cause is Cause.FAILED else end)

    earlier = {axis.package: beside(axis, span.first_bad, -1) for axis, span in spans}
    later = {axis.package: beside(axis, span.last_bad, 1) for axis, span in spans}
    for pins in (earlier, later):
        if sum(version != base.version_of(name) for name, version in pins.items()) > 1:
            cell = partial(locks.vary, base, {**holds, **pins}, Way.LOOSENED)
            if (result := prober.confirmed(prober.result(cell, describe_pins(pins)))).outcome.is_good:
                return result
    return None


def _with_cures(
    prober: Prober, locks: Locks, base: Baseline, question: Question, finding: Finding
) -> Finding:
    subject, axes = prober.subject, finding.axes
    crossing = [axis for axis in axes if axis.has_boundary and subject.scenario and not subject.draft]
    finding = replace(
        finding,
        grids=tuple(_grid(prober, locks, base, question.holds, *pair) for pair in combinations(crossing, 2)),
    )
    if any(axis.ranges for axis in axes) and question.latest:
        newest = prober.result(partial(locks.newest, base), "the newest releases")
        finding = replace(
            finding, latest=trial_of("latest", "The newest releases", base.summary, newest, axes)
        )
    if finding.reporter.cell.outcome is Outcome.BUG:
        workarounds = try_workarounds(
            prober, base.lock, may_probe=question.advise or finding.verdict is not Verdict.FIXED
        )
        # Where there are two causes, no run of the search has undone just those.
        may_probe = question.advise or any({*axis.prerequisites} - question.holds.keys() for axis in axes)
        advisor = Advisor(prober, locks, base, question.holds, may_probe)
        supplements = list(replace(advisor, may_probe=True).supplements(subject.options.supplied_by))
        added = [
            name for name in subject.options.supplied_by if any(name in each.changes for each in supplements)
        ]
        finding, versions = replace(finding, supplied_by=tuple(added)), [*supplements, *advisor.options(axes)]
        options = sorted(
            [*versions, *workaround_options(subject, workarounds), *source_options(axes)],
            key=lambda each: not each.proven,
        )
        finding = replace(
            finding, workarounds=tuple(workarounds), options=tuple(options), advised=question.advise
        )
    if (
        finding.verdict in (Verdict.VERSION_INDEPENDENT, Verdict.INCONCLUSIVE)
        and prober.sighting
        and finding.reporter.cell.outcome is Outcome.BUG
        and not (finding.options or question.good or subject.draft)
    ):
        asked = subject.command_line("blame", "--good", "DATE")
        lead = "No pinned package explains the bug. If the script" if axes else "If it"
        prober.notes.add(f"{lead} once worked, `{asked}` finds the dependency that changed.")
    return finding


def _concluded(prober: Prober, finding: Finding) -> Finding:
    notes = tuple(
        sorted(
            {
                *prober.notes,
                *filter(None, [limit_note(prober)]),
                *companion_notes(finding.axes, finding.reporter.versions),
            }
        )
    )
    finding = replace(
        finding, probes=prober.probes, repeats=prober.repeats, notes=notes, derived_at=datetime.now(UTC)
    )
    finding = replace(finding, headline=headline(finding), runs_since=prober.trust.since)
    is_guessed = finding.draft and finding.draft.changes
    if is_guessed and finding.verdict is Verdict.VERSION_INDEPENDENT and not finding.options:
        return replace(
            finding,
            verdict=Verdict.INCONCLUSIVE,
            headline="inconclusive: the draft shows the error, but no release that was tried is free of it",
            obstacles=(no_good_side(prober.subject.said_to_work),),
            saved=False,
        )
    return finding


def _grid(prober: Prober, locks: Locks, base: Baseline, holds: Pins, rows: Axis, columns: Axis) -> Grid:
    def edges(axis: Axis) -> list[str]:
        sides = {
            side for span in axis.ranges for each in span.boundaries for side in (each.before, each.after)
        }
        return [version for version in axis.releases if version in sides or version == axis.start]

    def cell(versions: tuple[str, str]) -> Cell:
        row, column = versions
        for along, version, across, other in ((rows, row, columns, column), (columns, column, rows, row)):
            found = along.cells.get(version)
            if (
                base.version_of(across.package) == Version(other)
                and found
                and across.package not in found.moved
            ):
                return found
        pins = {**holds, rows.package: Version(row), columns.package: Version(column)}
        result = prober.result(partial(locks.vary, base, pins), describe_pins(pins))
        return replace(Cell.of(result), yanked=row in rows.yanked or column in columns.yanked)

    places = list(product(edges(rows), edges(columns)))
    cells = dict(zip(places, together(cell, places), strict=True))
    return Grid(
        rows.package, columns.package, {r: {c: cells[r, c] for c in edges(columns)} for r in edges(rows)}
    )
