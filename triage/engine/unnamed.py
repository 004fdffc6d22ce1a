"""A bisection in which nobody has named a package."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from packaging.specifiers import SpecifierSet

from triage.engine.axis import AxisPlan, search_axis
from triage.engine.culprits import CulpritSearch
from triage.engine.drive import together
from triage.engine.prober import Prober
from triage.engine.question import Question
from triage.engine.reproduce import another_failure, choose_symptom, cured_in, suspects_of
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.cause import Cause
from triage.model.finding import Axis
from triage.model.lock import Way
from triage.model.observation import Result
from triage.model.pins import describe_move, describe_pins
from triage.model.symptom import missing_module
from triage.releases.evidence import Evidence


def search_unnamed(
    prober: Prober,
    locks: Locks,
    evidence: Evidence,
    base: Baseline,
    question: Question,
    good: Result | None,
    known: Sequence[Axis],
    *,
    quick: bool = False,
) -> tuple[list[Axis], list[str]]:
    """The axes that have a boundary, and the packages that were moved in vain."""
    if not (prober.symptom and prober.sighting and (error := prober.sighting.error)):
        return [], []
    # A module that the user's own code misses was most likely never installed.
    quick = quick or bool(missing_module(error) and error.frames and error.frames[-1].is_own)
    was_flaky = prober.is_flaky
    search = CulpritSearch(prober, locks, base, question.holds, prober.candidates or [prober.symptom])
    plans = [
        replace(
            plan,
            full=question.full,
            prereleases=question.prereleases,
            large=() if question.full else plan.large,
            window=SpecifierSet() if question.full else plan.window,
        )
        for plan in search.axes(good, quick=quick)
    ]

    def start_of(plan: AxisPlan) -> Result:
        return prober.result(partial(locks.vary, base, plan.holds, Way.LOOSENED), describe_move(plan.holds))

    # A package that the cure needs only because a second failure lies behind the first gets an axis about that one.
    moved = [plan for plan in plans if plan.holds != question.holds and not prober.subject.watch]
    behind = [plan for plan in moved if start_of(plan).cause is Cause.FAILED]
    axes = together(
        lambda plan: search_axis(prober, locks, evidence, base, plan, known),
        [p for p in plans if p not in behind],
        prober.axes_at_once,
    )
    if not (plans or quick or search.has_seen_it_work):
        # The moves go by leaps, and may have passed over a few good releases of the likeliest package.
        likeliest = [
            name for name in suspects_of(prober).pointed if name in base.pins.keys() - question.holds.keys()
        ]
        axes = [
            search_axis(prober, locks, evidence, base, AxisPlan(n, holds=question.holds), known)
            for n in likeliest[:1]
        ]
    for plan in behind:
        cure = {**plan.holds, plan.package: plan.first[0]}
        with another_failure(prober, locks.vary(base, plan.holds, Way.LOOSENED)) as failure:
            working = prober.result(partial(locks.vary, base, cure, Way.LOOSENED), describe_move(cure))
            if failure and (cured := cured_in(prober, working, prober.candidates)):
                choose_symptom(prober, cured[0])
                axes.append(
                    replace(search_axis(prober, locks, evidence, base, plan, known), symptom=str(cured[0]))
                )
    found = [axis for axis in axes if axis.has_boundary]
    if not found and prober.is_flaky and not was_flaky:
        # A lucky pass led the search astray. From here on, each pass is confirmed.
        return search_unnamed(prober, locks, evidence, base, question, good, known, quick=quick)
    if plans and all(axis.symptom for axis in found) and not prober.is_flaky:
        cure = {**plans[0].holds, plans[0].package: plans[0].first[0]}
        prober.notes.add(
            f"It works with {describe_pins(cure)}, but no one release could be shown to be the cause."
        )
        return [], []
    return found, sorted(search.in_vain) * (not search.has_seen_it_work or prober.is_flaky)
