"""A bisection in which nobody has named a package, and which may have several failures to explain."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.advise import Advisor
from triage.engine.axis import AxisPlan, search_axis
from triage.engine.culprits import CulpritSearch
from triage.engine.drive import together
from triage.engine.prober import Prober
from triage.engine.question import Question
from triage.engine.reproduce import another_failure, choose_symptom, cured_in, used_in
from triage.envs.baseline import Baseline
from triage.envs.baselines import Baselines
from triage.envs.locks import Locks
from triage.model.cause import Cause
from triage.model.environment import as_version
from triage.model.finding import Axis, Finding, Option
from triage.model.lock import Way
from triage.model.observation import Result
from triage.model.pins import Pins, describe_move, describe_pins
from triage.model.symptom import FailingTests, Symptom, missing_module
from triage.releases.evidence import Evidence

_MOST_FURTHER_FAILURES = 4
# Above this many seconds for a run, a further failure gets only the likeliest moves.
_SLOW_RUN = 2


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
    search = CulpritSearch(prober, locks, base, question.holds, prober.candidates or [prober.symptom])
    plans = [
        replace(
            plan,
            full=question.full,
            prereleases=question.prereleases,
            window=SpecifierSet() if question.full else plan.window,
        )
        for plan in search.axes(good, quick=quick)
    ]

    def start_of(plan: AxisPlan) -> Result:
        return prober.result(partial(locks.vary, base, plan.holds, Way.LOOSENED), describe_move(plan.holds))

    # A package that the cure needs only because a second failure lies behind the first gets an axis about that one.
    behind = [plan for plan in plans if plan.holds != question.holds and start_of(plan).cause is Cause.FAILED]
    axes = together(
        lambda plan: search_axis(prober, locks, evidence, base, plan, known),
        [p for p in plans if p not in behind],
    )
    for plan in behind:
        cure = {**plan.holds, plan.package: plan.first[0]}
        with another_failure(prober, locks.vary(base, plan.holds, Way.LOOSENED)) as failure:
            working = prober.result(partial(locks.vary, base, cure, Way.LOOSENED), describe_move(cure))
            if failure and (cured := cured_in(prober, working, prober.candidates)):
                choose_symptom(prober, cured[0])
                axes.append(
                    replace(search_axis(prober, locks, evidence, base, plan, known), symptom=str(cured[0]))
                )
    found = [axis for axis in axes if any(span.boundaries for span in axis.ranges)]
    if not found and not prober.is_flaky and any(axis.failure_rate for axis in axes):
        # A lucky pass led the search astray. From here on, each pass is confirmed.
        prober.is_flaky = True
        return search_unnamed(prober, locks, evidence, base, question, good, known, quick=quick)
    if plans and all(axis.symptom for axis in found) and not prober.is_flaky:
        cure = {**plans[0].holds, plans[0].package: plans[0].first[0]}
        prober.notes.add(
            f"It works with {describe_pins(cure)}, but no one release could be shown to be the cause."
        )
        return [], []
    return found, sorted(search.in_vain) * (not search.has_seen_it_work or prober.is_flaky)


def add_other_failures(
    prober: Prober,
    locks: Locks,
    baselines: Baselines,
    evidence: Evidence,
    base: Baseline,
    question: Question,
    finding: Finding,
    known: Sequence[Axis],
) -> Finding:
    """With the best cure in place, what still fails is searched for in turn. All the cures together come first."""
    axes, chosen, option, cured = list(finding.axes), dict[str, Version](), finding.options[0], base
    for round in range(_MOST_FURTHER_FAILURES + 1):
        changes = {name: version for name, text in option.changes.items() if (version := as_version(text))}
        chosen |= {axis.package: changes[axis.package] for axis in axes if axis.package in changes}
        cured = baselines.moved(cured, changes)
        result = prober.result(lambda: cured.lock, describe_move(chosen))  # noqa: B023
        if not (result.is_advisable and (seen := result.observation)):
            break
        if round:
            combined = Advisor(prober, locks, base, question.holds, False).describe(result, list(chosen))
            options = (combined, *finding.options[round > 1 :])
            finding = replace(finding, axes=tuple(axes), options=options)
        if not seen.failed:
            break
        with another_failure(prober, cured.lock) as failure:
            cured = baselines.focused(cured, {*cured.pins, *used_in(prober)})
            # What went back may have to go back further. What went forward stays.
            upgraded = {n: v for n, v in chosen.items() if v > (base.version_of(n) or v)}
            holding = replace(question, holds={**question.holds, **upgraded})
            quick, further = seen.seconds > _SLOW_RUN, []
            if failure and round < _MOST_FURTHER_FAILURES:
                further = search_unnamed(prober, locks, evidence, cured, holding, None, known, quick=quick)[0]
            cures = Advisor(prober, locks, cured, holding.holds, True).options(further)
            if not cures:
                prober.notes.add(_unexplained(prober.candidates if failure else ()))
                break
            symptom, moved = str(prober.symptom), tuple(chosen)
            axes += [
                replace(
                    axis,
                    symptom=axis.symptom or symptom,
                    prerequisites=tuple(name for name in moved if name in axis.held),
                )
                for axis in further
            ]
        option = next((each for each in cures if not _undoes(each, chosen, base)), cures[0])
    return finding


def _undoes(option: Option, chosen: Pins, base: Baseline) -> bool:
    """Whether it takes a package that was downgraded forward again."""
    return any(
        (version := as_version(option.changes.get(name))) and version > old < (base.version_of(name) or old)
        for name, old in chosen.items()
    )


def _unexplained(symptoms: Sequence[Symptom]) -> str:
    tests = [test for each in symptoms if isinstance(each, FailingTests) for test in each.tests]
    if not tests:
        return f"It then still fails, and no release was found to explain that. {next(iter(symptoms), '')}".strip()
    named = ", ".join(tests[:3]) + (f" and {len(tests) - 3} more" if tests[3:] else "")
    return f"No release was found to explain why these still fail: {named}. --message REGEX asks about one error."
