"""Making sure of the runs on which an axis's answer rests."""

from collections.abc import Callable, Iterable
from functools import partial

from triage.engine.cells import AxisCells
from triage.engine.drive import drive, together
from triage.engine.prober import Prober, Purpose
from triage.model.finding import SourceChange
from triage.model.observation import Result
from triage.search import flaky, repetition
from triage.search.bisection import Step
from triage.search.history import Seen, marks, transitions
from triage.symptoms.error import is_steady

_DOUBTED_RUNS = 3
Found = dict[int, Result]


def confirmed(
    cells: AxisCells,
    search: Callable[[], Found],
    start: int,
    doubts: Callable[[Seen], Iterable[int]],
    change: Callable[[int, int, Result, Result], SourceChange | None],
) -> tuple[Found, flaky.Belief | None]:
    """Searches, and repeats the runs that carry the verdict: many times if the subject turns out to be flaky."""
    prober = cells.prober

    def is_explained(found: Found, low: int, high: int) -> bool:
        return not prober.subject.watch and bool(change(low, high, found[low], found[high]))

    def repeated(found: Found) -> Found:
        # Where the two ways of running disagreed, chance is as likely a cause as the way.
        disputed = [n for n, each in found.items() if each.lock in cells.steering.contradicted]
        runs = dict.fromkeys([*doubts(marks(found)), *disputed], _DOUBTED_RUNS)
        due = list(repetition.runs_to_confirm(found, start).items())
        if _may_be_chance(prober):
            due += repetition.runs_to_rule_out_luck(found, start, partial(is_explained, found)).items()
        for position, wanted in due:
            runs[position] = max(wanted, runs.get(position, 0))
        strategy = partial(repetition.confirm, found, runs)
        return (
            found
            if prober.is_flaky
            else drive(strategy, partial(_rerun, cells, found, "confirm"), prober.jobs)
        )

    was_trusted, found = cells.steering.is_trusted, search()
    sides = sorted({side for pair in transitions(marks(found)) for side in pair})
    stands = all(together(lambda side: cells.needed_its_moves(side, found[side]), sides))
    results = repeated(found) if stands else found
    if not stands or was_trusted != cells.steering.is_trusted or any(results[n].is_preloaded for n in sides):
        cells.take_no_shortcuts()
        results = repeated(search())
    if not (prober.is_flaky or repetition.disagree(results)):
        return results, None
    prober.found_flaky()
    results = {n: each for n, each in results.items() if not each.is_preloaded}
    strategy = partial(repetition.repeat, len(cells.releases), dict(results))
    return drive(strategy, partial(_rerun, cells, results, "again"), prober.jobs)


def _may_be_chance(prober: Prober) -> bool:
    sighting = prober.sighting
    if prober.subject.kind in ("install", "warning") or not (sighting and sighting.observation):
        return False
    return not (sighting.observation.failed_import or (sighting.error and is_steady(sighting.error)))


def _rerun(cells: AxisCells, found: Found, purpose: Purpose, cell: repetition.Rerun) -> Result:
    if (first := found.get(cell.position)) and first.lock:
        return cells.rerun(cell.position, first, purpose)
    found[cell.position] = cells.probe(Step(cell.position))
    return found[cell.position]
