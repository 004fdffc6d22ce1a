"""Filling a grid: the pairs that rule each other out, and runs of the others until the region that works is traced."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import product

from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.findings.pair_table import as_result, as_run, with_cells
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pair_table import Mark, PairTable, TableRun, Versions
from triage.model.pins import describe_pins
from triage.model.release import Release
from triage.oracle.locker import Cell, newer_than
from triage.oracle.loop import together
from triage.oracle.oracle import Askable, Oracle
from triage.oracle.repeats import runs_of_any_failure
from triage.questions.missing_name import foreseer, is_a_name_between, last_good
from triage.questions.suspects import suspects_between
from triage.questions.trials import Failure, ways_of_failing
from triage.search.region import Place, Region
from triage.symptoms.working import why_not

_PAIRS_THAT_REPEAT, _MOST_CONDITIONS = 6, 3


class GridCells:
    def __init__(
        self,
        oracle: Oracle,
        base: Baseline,
        table: PairTable,
        rows: Sequence[Release],
        columns: Sequence[Release],
    ) -> None:
        self._oracle, self._base, self._table = oracle, base, table
        self._runs: dict[Versions, TableRun] = {}
        self._steady: Counter[Failure] = Counter()
        self._stored: set[Versions] = set()
        # The search bisects along the longer side, where that saves the most.
        turn = -1 if len(rows) < len(columns) else 1
        self._failures: dict[Versions, Result] = {}
        self._foresee = foreseer(oracle, table.packages[::turn][0], (rows, columns)[::turn][0])
        self._times = _times(rows, columns)[::turn]
        self._at: dict[Place, Versions] = {
            ((r, c) if turn > 0 else (c, r)): (row, column)
            for (r, row), (c, column) in product(enumerate(table.rows), enumerate(table.columns))
        }

    def trace(self, earlier: PairTable | None, *, full: bool) -> PairTable:
        oracle = self._oracle
        if earlier:  # What could not be installed or run is tried again only with --full.
            self._runs = {run.versions: run for run in earlier.runs if not (full and run.works is None)}
        conflicts = self._conflicts(dict(earlier.cells()) if earlier else {})
        places = sorted(place for place, versions in self._at.items() if versions not in conflicts)
        ready = self._runs.keys() | self._stored
        first = [place for place in places if full or self._at[place] in ready]
        known = dict(zip(first, together(self._probe, first, at_once=oracle.prober.jobs + 1), strict=True))
        outcomes = oracle.search(
            Region(set(places), self._times[0], self._times[1], self._foreseen), self._probe, known
        )
        table = replace(self._table, conflicts=earlier.conflicts if earlier else {})
        return with_cells(table, {self._at[at]: each for at, each in outcomes.items()}, self._runs, conflicts)

    def _foreseen(self, failing: Place, row: int) -> int | None:
        result = self._failures.get(self._at[failing])
        return self._foresee(result, failing[0], row) if result else None

    def _conflicts(self, marks: dict[Versions, Mark]) -> dict[Versions, str]:
        """Each with its reason, unless the earlier table has that."""
        unread = [versions for versions in self._at.values() if versions not in marks]
        with self._oracle.progress.working(f"Reading what {len(unread):,} pairs of releases declare"):
            reasons = together(self._conflict, unread, at_once=self._oracle.prober.jobs + 1)
        known = {versions: "" for versions, mark in marks.items() if mark is Mark.RULED_OUT}
        return known | {versions: reason for versions, reason in zip(unread, reasons, strict=True) if reason}

    def _conflict(self, versions: Versions) -> str | None:
        try:
            if self._oracle.stored(self._oracle.locker.lock(self._cell(versions))):
                self._stored.add(versions)
        except Unavailable as failure:
            return failure.reason if failure.cause is Cause.CONFLICT else None
        return None

    def _cell(self, versions: Versions) -> Cell:
        pins = dict(zip(self._table.packages, map(Version, versions), strict=True))
        return Cell(self._base, pins, Way.OF_THE_NEWER, newer_than(self._base))

    def _probe(self, place: Place) -> Result:
        if (versions := self._at[place]) not in self._runs:
            self._runs[versions] = self._run(versions)
        return as_result(self._runs[versions])

    def _run(self, versions: Versions) -> TableRun:
        cell = self._cell(versions)
        run = as_run(versions, result := self._outcome(cell, label := describe_pins(cell.pins)))
        self._failures[versions] = result
        if result.outcome is not Outcome.BUG or is_a_name_between(self._oracle, result, cell.pins):
            return run
        again, given = self._under_conditions(cell, result, label, ())
        if again.outcome is Outcome.PASS:
            return replace(as_run(versions, again, failed=run), given=given)
        error = f"With the {' and '.join(given)} that it needs: {why_not(again)}" if given else run.error
        older = self._oracle.locker.lock_or_none(replace(cell, way=Way.OF_THE_OLDER))
        if not older or older == result.lock:
            return replace(run, error=error)
        again = self._outcome(older, f"{label}, with older packages")
        if again.outcome is Outcome.PASS:
            return as_run(versions, again, failed=run)
        return replace(run, error=error, tried_older=again.outcome is Outcome.BUG)

    def _under_conditions(
        self, cell: Cell, failure: Result, label: str, given: tuple[str, ...]
    ) -> tuple[Result, tuple[str, ...]]:
        """Third packages may be what the older release cannot bear, and one's break may hide another's.

        Gives the pass, or else the failure that is left, with the limits that lead to it.
        """
        for name, (limit, version) in self._limits(cell, failure).items():
            held, limits = replace(cell, holds={**cell.holds, name: version}), (*given, limit)
            again = self._outcome(held, f"{label}, with {' and '.join(limits)}")
            if again.outcome is Outcome.PASS:
                return again, limits
            if again.outcome is Outcome.BUG and ways_of_failing(again) != ways_of_failing(failure):
                is_the_pairs = is_a_name_between(self._oracle, again, cell.pins)
                goes_on = len(limits) < _MOST_CONDITIONS and not is_the_pairs
                return self._under_conditions(held, again, label, limits) if goes_on else (again, limits)
        return failure, given

    def _limits(self, cell: Cell, failure: Result) -> dict[str, tuple[str, Version]]:
        """For each other package that the error points at, its series on the older release's day.

        Where it has lost a name, the source tells better, and gives one release for all the pairs.
        """
        index, lock = self._oracle.locker.index, failure.lock
        if not (lock and (day := min(index.uploads(cell.pins).values(), default=None))):
            return {}
        others = sorted(lock.packages.keys() - cell.pins.keys() - cell.holds.keys())
        if (lost := last_good(self._oracle, failure)) and lost[0] in others:
            name, (good, bad) = lost
            return {name: (name + "<" + re.sub(r"(\.0)+$", "", str(bad.version)), good.version)}
        ranked, likely = suspects_between(self._oracle, failure, lock, others, with_runner=False)
        limits = {name: _series_then(index.releases(name), day, lock, name) for name in ranked[:likely]}
        return {name: limit for name, limit in limits.items() if limit}

    def _outcome(self, cell: Askable, label: str) -> Result:
        result = self._oracle.outcome(cell, label)
        # A failure that has come again and again in several pairs is no chance in the next.
        if any(self._steady[each] < _PAIRS_THAT_REPEAT for each in ways_of_failing(result)):
            result = self._oracle.repeated(result, runs_of_any_failure(result), label)
            self._steady.update(ways_of_failing(result) if result.outcome is Outcome.BUG else ())
        return result


def _series_then(
    releases: Sequence[Release], day: datetime, lock: Lock, name: str
) -> tuple[str, Version] | None:
    """As a limit, and the last release within it. None if the lock is within it, or for a large download."""
    stable = [each for each in releases if each.is_stable]
    then = [each.version for each in stable if each.uploaded and each.uploaded <= day]
    if not (then and (now := lock.version_of(name))) or stable[-1].is_heavy(lock.python.version):
        return None
    major, minor = then[-1].major, then[-1].minor
    cap = Version(str(major + 1) if major < now.major else f"{major}.{minor + 1}")
    return (f"{name}<{cap}", max(e.version for e in stable if e.version < cap)) if cap <= now else None


def _times(*sides: Sequence[Release]) -> list[list[float]]:
    """Upload times. Where the two histories do not overlap or have no dates, each release's share of its history."""
    dates = [[each.uploaded for each in side if each.uploaded] for side in sides]
    if all(len(found) == len(side) for found, side in zip(dates, sides, strict=True)):
        if min(map(max, dates)) - max(map(min, dates)) > timedelta(0):
            return [[each.timestamp() for each in found] for found in dates]
    return [[at / len(side) for at in range(len(side))] for side in sides]
