"""A bisection in which nobody has named a package, and which may have several failures to explain."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.advise import Advisor
from triage.engine.axis import search_axis
from triage.engine.culprits import CulpritSearch
from triage.engine.drive import together
from triage.engine.prober import Prober
from triage.engine.question import Question
from triage.engine.reproduce import learn_from, used_in
from triage.envs.baseline import Baseline
from triage.envs.baselines import Baselines
from triage.envs.locks import Locks
from triage.model.environment import as_version
from triage.model.finding import Axis, Finding
from triage.model.lock import Lock
from triage.model.observation import Result
from triage.model.symptom import missing_module
from triage.releases.evidence import Evidence

_MOST_FURTHER_FAILURES = 4
# Above this many seconds for a run, a further failure gets only the likeliest moves.
_SLOW_RUN = 10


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
    axes = together(lambda plan: search_axis(prober, locks, evidence, base, plan, known), plans)
    found = [axis for axis in axes if any(span.boundaries for span in axis.ranges)]
    if not found and not prober.is_flaky and any(axis.failure_rate for axis in axes):
        # A lucky pass led the search astray. From here on, each pass is confirmed.
        prober.is_flaky = True
        return search_unnamed(prober, locks, evidence, base, question, good, known, quick=quick)
    return found, sorted(search.in_vain)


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
        chosen |= {
            name: version for name, version in changes.items() if any(name == axis.package for axis in axes)
        }
        cured = baselines.moved(cured, changes)
        result = prober.known(cured.resolved) if isinstance(cured.resolved, Lock) else None
        if not (result and (seen := result.observation)):
            break
        if round:
            combined = Advisor(prober, locks, base, question.holds, False).describe(result, list(chosen))
            finding = replace(finding, axes=tuple(axes), options=(combined, *finding.options[round > 1 :]))
        if not seen.failed:
            break
        prober.sighting = remaining = learn_from(prober, cured.lock)
        cured = baselines.focused(cured, {*cured.pins, *used_in(prober)})
        holding = replace(question, holds={**question.holds, **chosen})
        is_last = round == _MOST_FURTHER_FAILURES
        further = (
            []
            if is_last
            else search_unnamed(
                prober, locks, evidence, cured, holding, None, known, quick=seen.seconds > _SLOW_RUN
            )[0]
        )
        if not (options := Advisor(prober, locks, cured, holding.holds, True).options(further)):
            failure = f": {prober.symptom}" if remaining else ""
            prober.notes.add(f"Something else still fails, and no release was found to explain it{failure}")
            break
        axes += [replace(axis, symptom=str(prober.symptom)) for axis in further]
        option = options[0]
    return finding
