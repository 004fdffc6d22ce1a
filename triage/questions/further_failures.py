"""A fix tried on all of the user's tests, and the search for whatever still fails then."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from triage.findings.headline import headline
from triage.model.environment import as_version
from triage.model.finding import Axis, Finding, Option
from triage.model.observation import Observation, Result
from triage.model.pins import Pins, describe_move
from triage.model.symptom import FailingTests, Symptom
from triage.oracle.locker import Cell
from triage.oracle.reproduction import next_failure
from triage.questions.culprits import search_culprits
from triage.questions.fixes import Fixes
from triage.questions.inquiry import Inquiry
from triage.questions.missing_name import way_back
from triage.questions.offers import offer
from triage.questions.suspects import used_in

_MOST_FURTHER_FAILURES = 4
# Above this many seconds for a run, a further failure gets only the likeliest moves.
_SLOW_RUN = 2


def with_further_failures(inquiry: Inquiry, finding: Finding) -> Finding:
    """With the best fix in place, what still fails is searched for in turn. All the fixes together come first."""
    inquiry = inquiry.asking(inquiry.oracle.with_tests(()))
    finding = replace(finding, options=_harmless_first(inquiry, finding))
    axes, chosen, option, fixed = list(finding.axes), dict[str, Version](), finding.options[0], inquiry
    for round in range(_MOST_FURTHER_FAILURES + 1):
        chosen |= _chosen(option, axes)
        fixed, result = _with(fixed, option, chosen)
        if not (result.is_advisable and (seen := result.observation)):
            break
        if round:
            options = (offer(inquiry, result, list(chosen)), *finding.options[round > 1 :])
            finding = replace(finding, axes=tuple(axes), options=options)
        if not seen.failed:
            break
        inquiry.oracle.progress.note(f"So far: {headline(finding)}. Looking into what still fails.")
        # What went back may have to go back further. What went forward stays.
        upgraded = {name: new for name, new in chosen.items() if new > (inquiry.base.version_of(name) or new)}
        if not (step := _next_fix(fixed, seen, chosen, upgraded, may_search=round < _MOST_FURTHER_FAILURES)):
            break
        fixed, option, further = step
        axes += further
    return finding


def _next_fix(
    fixed: Inquiry, seen: Observation, chosen: Pins, upgraded: Pins, *, may_search: bool
) -> tuple[Inquiry, Option, list[Axis]] | None:
    failure = next_failure(fixed.oracle, fixed.base.lock)
    if failure and may_search:
        fixed = replace(
            fixed, base=failure.baselines.focused(fixed.base, {*fixed.base.pins, *used_in(failure)})
        )
        further = replace(fixed.holding(upgraded), oracle=failure, hunches={}, said_to_work=way_back(failure))
        oracle, axes, _ = search_culprits(further, quick=seen.seconds > _SLOW_RUN)
        if options := [
            each for each in Fixes(further.asking(oracle)).options(axes) if not _undoes(each, chosen)
        ]:
            return fixed, options[0], [_as_further(axis, str(oracle.judge.symptom), chosen) for axis in axes]
    fixed.oracle.notes.add(_unexplained(failure.judge.candidates if failure else ()))
    return None


def _as_further(axis: Axis, symptom: str, chosen: Pins) -> Axis:
    before = tuple(name for name in chosen if name in axis.held)
    return replace(axis, symptom=axis.symptom or symptom, prerequisites=before)


def _harmless_first(inquiry: Inquiry, finding: Finding) -> tuple[Option, ...]:
    """The search ran only the failing tests. Fixes are run with all, until one breaks none that passed."""
    before = inquiry.oracle.known(inquiry.base.lock)
    passed = set(before.observation.passed if before and before.observation else ())
    harmful: list[Option] = []
    for number, option in enumerate(finding.options):
        chosen = _chosen(option, finding.axes)
        result = _with(inquiry, option, chosen)[1]
        if not (broken := _failed(result) & passed):
            described = offer(inquiry, result, list(chosen)) if result.is_advisable else option
            return (described, *finding.options[number + 1 :], *harmful)
        warning = f"but that breaks tests that pass now: {_listed(sorted(broken))}"
        harmful.append(replace(option, description=f"{option.description}, {warning}"))
    return tuple(harmful)


def _with(inquiry: Inquiry, option: Option, chosen: Pins) -> tuple[Inquiry, Result]:
    """The environment that the option gives, and its run."""
    base = inquiry.oracle.baselines.moved(inquiry.base, _versions(option))
    return replace(inquiry, base=base), inquiry.oracle.outcome(
        Cell(base), f"{describe_move(chosen)}, as a whole"
    )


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
