"""A cure tried on all of the user's tests, and the search for whatever still fails then."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from triage.engine.advise import Advisor
from triage.engine.prober import Prober
from triage.engine.question import Question
from triage.engine.reproduce import another_failure, used_in, with_all_tests
from triage.engine.unnamed import search_unnamed
from triage.envs.baseline import Baseline
from triage.envs.baselines import Baselines
from triage.envs.locks import Locks
from triage.findings.headline import headline
from triage.model.environment import as_version
from triage.model.finding import Axis, Finding, Option
from triage.model.observation import Result
from triage.model.pins import Pins, describe_move
from triage.model.symptom import FailingTests, Symptom
from triage.releases.evidence import Evidence

_MOST_FURTHER_FAILURES = 4
# Above this many seconds for a run, a further failure gets only the likeliest moves.
_SLOW_RUN = 2


def with_remaining_failures(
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
    prober.subject = with_all_tests(prober.subject)
    advisor = Advisor(prober, locks, base, question.holds, False)
    finding = replace(finding, options=_harmless_first(prober, baselines, advisor, finding))
    axes, chosen, option, cured = list(finding.axes), dict[str, Version](), finding.options[0], base
    for round in range(_MOST_FURTHER_FAILURES + 1):
        chosen |= _chosen(option, axes)
        cured = baselines.moved(cured, _versions(option))
        result = _run(prober, cured, describe_move(chosen))
        if not (result.is_advisable and (seen := result.observation)):
            break
        if round:
            options = (advisor.describe(result, list(chosen)), *finding.options[round > 1 :])
            finding = replace(finding, axes=tuple(axes), options=options)
        if not seen.failed:
            break
        prober.progress.note(f"So far: {headline(finding)}. Looking into what still fails.")
        with another_failure(prober, cured.lock) as failure:
            cured = baselines.focused(cured, {*cured.pins, *used_in(prober)})
            # What went back may have to go back further. What went forward stays.
            upgraded = {name: new for name, new in chosen.items() if new > (base.version_of(name) or new)}
            holding = replace(question, holds={**question.holds, **upgraded})
            quick, further = seen.seconds > _SLOW_RUN, []
            if failure and round < _MOST_FURTHER_FAILURES:
                further = search_unnamed(prober, locks, evidence, cured, holding, None, known, quick=quick)[0]
            cures = Advisor(prober, locks, cured, holding.holds, True).options(further)
            if not (cures := [each for each in cures if not _undoes(each, chosen)]):
                prober.notes.add(_unexplained(prober.candidates if failure else ()))
                break
            for axis in further:
                before = tuple(name for name in chosen if name in axis.held)
                axes.append(replace(axis, symptom=axis.symptom or str(prober.symptom), prerequisites=before))
        option = cures[0]
    return finding


def _harmless_first(
    prober: Prober, baselines: Baselines, advisor: Advisor, finding: Finding
) -> tuple[Option, ...]:
    """The search ran only the failing tests. Cures are run with all, until one breaks none that passed."""
    before = prober.known(advisor.base.lock)
    passed = set(before.observation.passed if before and before.observation else ())
    harmful: list[Option] = []
    for number, option in enumerate(finding.options):
        chosen = _chosen(option, finding.axes)
        result = _run(prober, baselines.moved(advisor.base, _versions(option)), describe_move(chosen))
        if not (broken := _failed(result) & passed):
            described = advisor.describe(result, list(chosen)) if result.is_advisable else option
            return (described, *finding.options[number + 1 :], *harmful)
        warning = f"but that breaks tests that pass now: {_listed(sorted(broken))}"
        harmful.append(replace(option, description=f"{option.description}, {warning}"))
    return tuple(harmful)


def _run(prober: Prober, environment: Baseline, label: str) -> Result:
    return prober.result(lambda: environment.lock, f"{label}, as a whole")


def _failed(result: Result) -> set[str]:
    return {each.test for each in (result.observation.errors if result.observation else ()) if each.test}


def _versions(option: Option) -> dict[str, Version]:
    return {name: version for name, text in option.changes.items() if (version := as_version(text))}


def _chosen(option: Option, axes: Sequence[Axis]) -> dict[str, Version]:
    """Without the packages that only move along."""
    versions = _versions(option)
    return {axis.package: versions[axis.package] for axis in axes if axis.package in versions}


def _undoes(option: Option, chosen: Pins) -> bool:
    return any(version > chosen.get(name, version) for name, version in _versions(option).items())


def _listed(tests: Sequence[str]) -> str:
    return ", ".join(tests[:3]) + (f" and {len(tests) - 3} more" if tests[3:] else "")


def _unexplained(symptoms: Sequence[Symptom]) -> str:
    if tests := [test for each in symptoms if isinstance(each, FailingTests) for test in each.tests if test]:
        return (
            f"No release was found to explain why these still fail: {_listed(tests)}. "
            "--message REGEX asks about one error."
        )
    return (
        f"It then still fails, and no release was found to explain that. {next(iter(symptoms), '')}".strip()
    )
