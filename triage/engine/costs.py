"""A bisection for time or memory: the work first, and then the imports."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import inf, sqrt

from triage.engine.drive import drive
from triage.engine.measuring import MeasuringProber
from triage.engine.prober import Prober
from triage.engine.reproduce import choose_symptom
from triage.findings.ranges import derive_axis
from triage.model.cause import Cause
from triage.model.finding import Axis, Jump
from triage.model.observation import Outcome, Result
from triage.model.symptom import Cost
from triage.search.bisection import Bisection, Step
from triage.search.comparison import Scale
from triage.search.repetition import Rerun
from triage.search.survey import REPORTER, in_between, labelled, survey

_TOO_NOISY = "The machine was too noisy to settle every comparison. Try again when it is quieter."
Searched = tuple[list[Axis], list[str]]


def survey_axis(
    prober: MeasuringProber,
    bisection: Bisection,
    probe: Callable[[Step], Result],
    package: str,
    versions: Sequence[object],
) -> tuple[dict[int, Result], tuple[Jump, ...]]:
    symptom, sighting = prober.symptom, prober.sighting
    assert isinstance(symptom, Cost)
    assert sighting
    assert sighting.lock
    locks = {REPORTER: sighting.lock}

    def run(cell: Step | Rerun) -> Result:
        if isinstance(cell, Rerun):
            label = "as reported" if cell.position == REPORTER else f"{package} {versions[cell.position]}"
            return prober.measured(locks[cell.position], f"{label}, again", "confirm")
        if (result := probe(cell)).samples and result.lock:
            locks.setdefault(cell.position, result.lock)
        return result

    # The cheapest release draws the line, and may be the oldest.
    bisection = replace(
        bisection, first=[*bisection.first, Step(0), Step(bisection.start), Step(bisection.size - 1)]
    )
    strategy = partial(survey, bisection, Scale.of(symptom), prober.known(sighting.lock) or sighting)
    results, steps, is_unclear = drive(strategy, run, prober.jobs)
    if is_unclear:
        prober.notes.add(_TOO_NOISY)
    jumps = []
    for (low, high), found in steps.items():
        is_gradual = any(n in results and results[n].cause is Cause.IN_BETWEEN for n in range(low + 1, high))
        quicker, slower = (low, high) if found.ratio > 1 else (high, low)
        gains = prober.gains(locks[quicker], locks[slower], package) if symptom.gauge != "memory" else ()
        sides = str(versions[low]), str(versions[high])
        figures = float(f"{found.ratio:.3g}"), round(found.confidence, 4)
        jumps.append(Jump(*sides, *figures, symptom.part, is_gradual, gains))
    return results, tuple(jumps)


def search_parts(prober: MeasuringProber, search: Callable[[], Searched], *, is_named: bool) -> Searched:
    """The first part that has a boundary is the symptom. On named axes, the other's steps are told too."""
    found: dict[Cost, Searched] = {}
    if not is_named and prober.subject.kind == "slow":
        prober.find_busiest()
    for part in prober.candidates:
        assert isinstance(part, Cost)
        if is_named or not any(_has_boundary(axes) for axes, _ in found.values()):
            prober.candidates = [part]
            choose_symptom(prober, part)
            found[part] = search()
    main = next((part for part, (axes, _) in found.items() if _has_boundary(axes)), next(iter(found)))
    prober.candidates, (axes, cleared) = [main], found.pop(main)
    others = {axis.package: _at_boundaries(axis) for axes, _ in found.values() for axis in axes}
    factors = [max(each.factor, 1 / each.factor) for axis in axes for each in _at_boundaries(axis)]
    prober.line = sqrt(min(factors)) if factors else None
    choose_symptom(prober, main)
    return [replace(axis, jumps=(*axis.jumps, *others.get(axis.package, ()))) for axis in axes], cleared


def without_a_step(
    prober: Prober, reported: Result, axes: Sequence[Axis], cleared: Sequence[str]
) -> tuple[Result, list[Axis], list[str]]:
    """Where no release costs clearly less, none is bad."""
    if any(cell.outcome.is_good for axis in axes for cell in axis.cells.values()):
        return reported, list(axes), list(cleared)
    figures = [[cell.measure.value for cell in axis.cells.values() if cell.measure] for axis in axes]
    has_compared = cleared or any(each[1:] for each in figures)
    if _TOO_NOISY in prober.notes or not has_compared:
        reason = "the runs are too noisy to tell" if has_compared else "no other release could be measured"
        return in_between(reported, reason), [], []
    assert isinstance(prober.symptom, Cost)
    scale, least = Scale.of(prober.symptom), min(chain(*figures), default=inf)
    if reported.measure and reported.measure.value > scale.suspect * max(least, scale.floor):
        prober.notes.add(
            f"Some releases take a little less. --factor {scale.suspect:.3g} looks for smaller steps."
        )
    asked = prober.subject.command_line("blame", "--good", "DATE")
    searched = ", ".join(cleared or [axis.package for axis in axes])
    prober.notes.add(
        f"Releases of {searched} were run. If it once took less, `{asked}` looks at all that changed."
    )
    return labelled(reported, is_good=True), list(map(_all_good, axes)), []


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
