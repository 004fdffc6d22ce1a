"""A bisection for time or memory: the work first, and then the imports."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import inf, sqrt

from triage.findings.ranges import derive_axis
from triage.model.cause import Cause
from triage.model.finding import Axis, Jump
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.symptom import Cost
from triage.oracle.oracle import Oracle
from triage.questions.inquiry import Searched
from triage.questions.profiles import busiest, gains
from triage.search.bisection import Bisection, Step
from triage.search.comparison import Comparison, Scale
from triage.search.strategy import Rerun
from triage.search.survey import REPORTER, in_between, labelled, survey

_TOO_NOISY = "The machine was too noisy to settle every comparison. Try again when it is quieter."


def survey_axis(
    oracle: Oracle,
    bisection: Bisection,
    probe: Callable[[Step], Result],
    package: str,
    versions: Sequence[object],
) -> tuple[dict[int, Result], tuple[Jump, ...]]:
    symptom, reported = oracle.judge.symptom, oracle.judge.bad_lock
    assert isinstance(symptom, Cost)
    assert reported
    locks: dict[int, Lock] = {REPORTER: reported}

    def run(cell: Step | Rerun) -> Result:
        if isinstance(cell, Rerun):
            label = "as reported" if cell.position == REPORTER else f"{package} {versions[cell.position]}"
            return oracle.once(locks[cell.position], f"{label}, again", purpose="confirm")
        if (result := probe(cell)).samples and result.lock:
            locks.setdefault(cell.position, result.lock)
        return result

    def jump(low: int, high: int, found: Comparison) -> Jump:
        quicker, slower = (locks[low], locks[high]) if found.ratio > 1 else (locks[high], locks[low])
        return Jump(
            str(versions[low]),
            str(versions[high]),
            float(f"{found.ratio:.3g}"),
            round(found.confidence, 4),
            symptom.part,
            _is_gradual(results, low, high),
            () if symptom.gauge == "memory" else gains(oracle, quicker, slower, package),
        )

    # The cheapest release draws the line, and may be the oldest.
    bisection = replace(
        bisection, first=[*bisection.first, Step(0), Step(bisection.start), Step(bisection.size - 1)]
    )
    strategy = partial(survey, bisection, Scale.of(symptom), oracle.once(reported, "as reported"))
    results, steps, is_unclear = oracle.search(strategy, run)
    if is_unclear:
        oracle.notes.add(_TOO_NOISY)
    return results, tuple(jump(*sides, found) for sides, found in steps.items())


def search_parts(oracle: Oracle, search: Callable[[Oracle], Searched], *, is_named: bool) -> Searched:
    """The first part that has a boundary is the symptom. On named axes, the other's steps are told too."""
    if not is_named and oracle.subject.kind == "slow":
        oracle = oracle.judging(leads=busiest(oracle))
    found: list[Searched] = []
    for part in oracle.judge.candidates:
        if is_named or not any(_has_boundary(each.axes) for each in found):
            found.append(search(oracle.about(part)))
    main = next((each for each in found if _has_boundary(each.axes)), found[0])
    others = {axis.package: _at_boundaries(axis) for each in found if each is not main for axis in each.axes}
    factors = [max(each.factor, 1 / each.factor) for axis in main.axes for each in _at_boundaries(axis)]
    return main._replace(
        oracle=main.oracle.judging(line=sqrt(min(factors)) if factors else None),
        axes=[replace(axis, jumps=(*axis.jumps, *others.get(axis.package, ()))) for axis in main.axes],
    )


def without_a_step(searched: Searched, reported: Result) -> tuple[Searched, Result]:
    """Where no release costs clearly less, none is bad."""
    oracle, axes, cleared = searched
    cells = [list(axis.cells.values()) for axis in axes]
    if any(cell.outcome.is_good for cell in chain(*cells)):
        return searched, reported
    figures = [[cell.measure.value for cell in each if cell.measure] for each in cells]
    if not (cleared or any(each[1:] for each in figures)):
        return Searched(oracle), in_between(reported, "no other release could be measured")
    if _TOO_NOISY in oracle.notes:
        return Searched(oracle), in_between(reported, "the runs are too noisy to tell")
    _suggest_next(
        oracle, reported, min(chain(*figures), default=inf), cleared or [axis.package for axis in axes]
    )
    return Searched(oracle, list(map(_all_good, axes))), labelled(reported, is_good=True)


def _suggest_next(oracle: Oracle, reported: Result, least: float, searched: Sequence[str]) -> None:
    assert isinstance(oracle.judge.symptom, Cost)
    scale = Scale.of(oracle.judge.symptom)
    if reported.measure and reported.measure.value > scale.suspect * max(least, scale.floor):
        oracle.notes.add(
            f"Some releases take a little less. --factor {scale.suspect:.3g} looks for smaller steps."
        )
    asked = oracle.subject.command_line("blame", "--good", "DATE")
    oracle.notes.add(
        f"Releases of {', '.join(searched)} were run. If it once took less, `{asked}` looks at all that changed."
    )


def _is_gradual(results: Mapping[int, Result], low: int, high: int) -> bool:
    return any(n in results and results[n].cause is Cause.IN_BETWEEN for n in range(low + 1, high))


def _has_boundary(axes: Sequence[Axis]) -> bool:
    return any(axis.has_boundary for axis in axes)


def _at_boundaries(axis: Axis) -> list[Jump]:
    return [jump for span in axis.ranges for each in span.boundaries if (jump := axis.jump_at(each))]


def _all_good(axis: Axis) -> Axis:
    run = {
        version: replace(cell, outcome=Outcome.PASS, error=None, cause=None, failures=0)
        if cell.measure
        else cell
        for version, cell in axis.cells.items()
        if not cell.inferred
    }
    flat = derive_axis(axis.package, axis.held, axis.releases, axis.start, run, axis.yanked)
    return replace(flat, jumps=axis.jumps)
