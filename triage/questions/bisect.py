"""`bisect`: reproduce the failure, find the packages that matter and their boundaries, and then the fixes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from triage.envs.upstream import Upstreams
from triage.findings.headline import headline
from triage.findings.options import source_options, workaround_options
from triage.findings.outline import is_same_setting, trial_of
from triage.model.finding import Finding, Verdict
from triage.model.lock import Way
from triage.model.observation import Outcome, Result
from triage.model.side import AtBranch, AtRelease, Side
from triage.model.subject import Subject
from triage.oracle.cost_judge import CostJudge
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle
from triage.oracle.reproduction import reproduce
from triage.oracle.revision import until_settled
from triage.oracle.unresolved import UnresolvedLocker
from triage.oracle.workbench import Workbench
from triage.questions.axis import AxisPlan
from triage.questions.branches import between_branches
from triage.questions.commits import trace_to_commits
from triage.questions.conclusion import concluded, keep, outlined, own_earlier
from triage.questions.costs import search_parts, without_a_step
from triage.questions.culprits import search_culprits
from triage.questions.fixes import Fixes, try_workarounds
from triage.questions.further_failures import with_further_failures
from triage.questions.inquiry import Inquiry, Searched
from triage.questions.installation import InstallationSearch
from triage.questions.known_bugs import with_hunches
from triage.questions.missing_name import way_back, with_removal
from triage.questions.named_axes import crossing, search_named
from triage.questions.question import Question, plan_axes
from triage.questions.sides import baseline_at, with_packages
from triage.questions.suspects import used_in


def bisect(bench: Workbench, subject: Subject, question: Question) -> Finding:
    oracle, upstreams = bench.oracle(subject), bench.upstreams(subject, question.repositories)
    named = question.packages or list(question.repositories) or list(subject.options.axes or ())
    good, bad = with_packages(oracle, (question.good, question.bad), named)
    if isinstance(good, AtBranch) or isinstance(bad, AtBranch):
        return until_settled(oracle, partial(_between_branches, upstreams, good, bad))
    question = replace(question, good=good, bad=bad, holds=oracle.baselines.checked(question.holds, "--hold"))
    earlier = own_earlier(bench, oracle)
    finding = until_settled(oracle, partial(_answer, upstreams, question, earlier))
    return keep(bench, oracle, question, earlier, finding)


def _between_branches(
    upstreams: Upstreams, good: Side | None, bad: Side | None, oracle: Oracle
) -> tuple[Finding, Oracle]:
    searched, reported = between_branches(oracle, upstreams, good, bad)
    return concluded(
        searched.oracle, outlined(searched, oracle.baselines.reporter, reported)
    ), searched.oracle


def _answer(
    upstreams: Upstreams, question: Question, earlier: Finding | None, oracle: Oracle
) -> tuple[Finding, Oracle]:
    inquiry = _inquiry(oracle, question)
    plans = plan_axes(inquiry, question, earlier)
    inquiry, reported = _reproduced(inquiry, question, plans, earlier)
    oracle = inquiry.oracle
    if isinstance(oracle.locker, UnresolvedLocker) and oracle.judge.sighting:
        search = InstallationSearch(inquiry, oracle.locker)
        axes = search.named_axes(plans) if question.packages else search.axes()
        finding = replace(
            outlined(Searched(oracle, axes), inquiry.base, reported), options=tuple(search.options(axes))
        )
        return concluded(oracle, finding), oracle
    lacks_its_gpu = oracle.subject.options.gpu == "required" and reported.outcome is Outcome.UNAVAILABLE
    if not oracle.judge.symptom or lacks_its_gpu:
        return concluded(oracle, outlined(Searched(oracle), inquiry.base, reported)), oracle
    searched, reported = _judged_again(_search(inquiry, question, plans), reported)
    inquiry = inquiry.asking(searched.oracle)
    if question.commits or question.head:
        trace = partial(trace_to_commits, inquiry, upstreams, commits=question.commits, head=question.head)
        searched = searched._replace(axes=list(map(trace, searched.axes)))
    finding = with_removal(inquiry.oracle, outlined(searched, inquiry.base, reported))
    if (question.advise or question.latest) and any(axis.has_boundary for axis in finding.axes):
        oracle.progress.note(f"So far: {headline(finding)}. Now trying the fixes.")
    finding = _with_other_cells(inquiry, question, finding)
    if reported.outcome is Outcome.BUG:
        finding = _with_fixes(inquiry, question, finding, is_named=bool(plans))
    return concluded(inquiry.oracle, finding, has_good_side=bool(question.good)), inquiry.oracle


def _inquiry(oracle: Oracle, question: Question) -> Inquiry:
    base = oracle.baselines.reporter
    if question.bad:
        base = baseline_at(oracle.baselines, base, question.bad, "--bad")
    if oracle.subject.needs.installed:
        base = oracle.baselines.moved(base, question.holds)
    return Inquiry(
        oracle,
        base,
        question.holds,
        question.full,
        question.prereleases,
        question.exact_edges,
        said_to_work=oracle.subject.said_to_work,
    )


def _reproduced(
    inquiry: Inquiry, question: Question, plans: Sequence[AxisPlan], earlier: Finding | None
) -> tuple[Inquiry, Result]:
    """With all that the failing run tells: the symptom, the packages in use, and what is known of it already."""
    oracle, reported = _first_runs(inquiry)
    if not (question.full or oracle.subject.kind == "install"):
        oracle = replace(oracle, built=oracle.judge.bad_lock)
    base = oracle.baselines.focused(
        inquiry.base, {*used_in(oracle), *inquiry.holds, *(each.package for each in plans)}
    )
    is_same = earlier and is_same_setting(earlier, outlined(Searched(oracle), base, reported))
    inquiry = replace(
        inquiry, oracle=oracle, base=base, earlier_axes=earlier.axes if earlier and is_same else ()
    )
    inquiry = with_hunches(inquiry, question.known)
    return replace(inquiry, said_to_work=inquiry.said_to_work or way_back(inquiry.oracle)), reported


def _first_runs(inquiry: Inquiry) -> tuple[Oracle, Result]:
    """A scenario's symptom is learned where it was reported, even for a question about another environment."""
    oracle, base, reporter = inquiry.oracle, inquiry.base, inquiry.oracle.baselines.reporter
    if oracle.subject.needs.installed:
        return reproduce(oracle, Cell(base), "as installed" if base is reporter else "the bad environment")
    if base is reporter or not oracle.judge.symptom:
        oracle, reported = reproduce(oracle, Cell(reporter))
        if inquiry.holds and not oracle.judge.sighting:
            oracle, _ = reproduce(oracle, Cell(reporter, inquiry.holds, Way.HELD), "with the held pins")
    return (oracle, reported) if base is reporter else reproduce(oracle, Cell(base), "your environment")


def _search(inquiry: Inquiry, question: Question, plans: Sequence[AxisPlan]) -> Searched:
    good = _good_side(inquiry, question.good) if question.good and inquiry.oracle.judge.sighting else None
    is_named = bool(plans and (not good or question.packages or isinstance(question.good, AtRelease)))

    def search(oracle: Oracle) -> Searched:
        return (
            search_named(inquiry.asking(oracle), plans)
            if is_named
            else search_culprits(inquiry.asking(oracle), good)
        )

    if isinstance(inquiry.oracle.judge, CostJudge) and inquiry.oracle.judge.candidates:
        return search_parts(inquiry.oracle, search, is_named=is_named)
    return search(inquiry.oracle)


def _good_side(inquiry: Inquiry, good: Side) -> Result | None:
    oracle = inquiry.oracle
    label = f"{good.package} {good.version}" if isinstance(good, AtRelease) else "the good environment"
    result = oracle.outcome(Cell(baseline_at(oracle.baselines, inquiry.base, good, "--good")), label)
    if oracle.cured_in(result):
        return result
    oracle.notes.add(f"What --good names does not work here ({result.explanation}), so it was not relied on.")
    return None


def _judged_again(searched: Searched, reported: Result) -> tuple[Searched, Result]:
    """The search may have narrowed the symptom to one test, or to the work or the imports."""
    if reported.lock and (searched.oracle.subject.is_command or reported.measure):
        reported = searched.oracle.known(reported.lock) or reported
    return without_a_step(searched, reported) if reported.measure else (searched, reported)


def _with_other_cells(inquiry: Inquiry, question: Question, finding: Finding) -> Finding:
    """Where a scenario's axes cross, and the newest releases."""
    oracle, axes = inquiry.oracle, finding.axes
    if oracle.subject.scenario and not oracle.subject.draft:
        pairs = combinations([axis for axis in axes if axis.has_boundary], 2)
        finding = replace(finding, grids=tuple(crossing(inquiry, *pair) for pair in pairs))
    if question.latest and any(axis.ranges for axis in axes):
        newest = oracle.outcome(partial(oracle.locker.newest, inquiry.base), "the newest releases")
        finding = replace(
            finding, latest=trial_of("latest", "The newest releases", inquiry.base.summary, newest, axes)
        )
    return finding


def _with_fixes(inquiry: Inquiry, question: Question, finding: Finding, *, is_named: bool) -> Finding:
    subject, axes = inquiry.oracle.subject, finding.axes
    is_unfixed = finding.verdict is not Verdict.FIXED
    workarounds = try_workarounds(inquiry.oracle, inquiry.base.lock, may_probe=question.advise or is_unfixed)
    supplements = list(Fixes(inquiry).supplements(subject.options.supplied_by))
    # Where there are two causes, no run of the search has undone just those.
    has_two_causes = any({*axis.prerequisites} - inquiry.holds.keys() for axis in axes)
    options = [
        *supplements,
        *Fixes(inquiry, question.advise or has_two_causes).options(axes),
        *workaround_options(subject, workarounds),
        *source_options(axes),
    ]
    finding = replace(
        finding,
        supplied_by=tuple(
            name for name in subject.options.supplied_by if any(name in o.changes for o in supplements)
        ),
        workarounds=tuple(workarounds),
        options=tuple(sorted(options, key=lambda each: not each.proven)),
        advised=question.advise,
    )
    may_fail_further = not (subject.scenario or is_named or subject.watch)
    if may_fail_further and finding.options and finding.options[0].observation:
        return with_further_failures(inquiry, finding)
    return finding
