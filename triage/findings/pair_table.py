"""From runs to a table, and what a table says."""

from collections.abc import Mapping
from dataclasses import replace

from triage.model.observation import Outcome, Result
from triage.model.pair_table import Mark, PairTable, TableRun, Versions
from triage.symptoms.working import publishable, why_not

_WORKS = {Outcome.PASS: True, Outcome.BUG: False}
_INFERRED = {Outcome.PASS: Mark.INFERRED_WORKS, Outcome.BUG: Mark.INFERRED_FAILS}


def as_run(versions: Versions, result: Result, failed: TableRun | None = None) -> TableRun:
    """`failed` is the same pair among newer packages."""
    lock, seen = result.lock, result.observation
    run = TableRun(
        versions,
        _WORKS.get(result.outcome),
        "" if result.outcome is Outcome.PASS else why_not(result),
        seen.observed_at.date() if seen else None,
        str(lock.python.version) if lock else "",
        lock.as_of.replace(microsecond=0) if lock and lock.as_of else None,
        " ".join(f"{n}=={v}" for n, v in sorted(lock.packages.items()) if "://" not in v) if lock else "",
    )
    if failed:
        held = [each for each in run.lock.split() if each not in failed.lock.split()]
        return replace(run, error=failed.error, held=tuple(held))
    return run


def as_result(run: TableRun) -> Result:
    outcome = Outcome.UNAVAILABLE if run.works is None else Outcome.PASS if run.works else Outcome.BUG
    return Result(outcome, reason=run.error)


def with_cells(
    table: PairTable,
    outcomes: Mapping[Versions, Outcome],
    runs: Mapping[Versions, TableRun],
    conflicts: Mapping[Versions, str],
) -> PairTable:
    """A conflict that has no reason takes the one that the table holds."""

    def mark(versions: Versions) -> Mark:
        if versions in conflicts:
            return Mark.RULED_OUT
        if run := runs.get(versions):
            return Mark.UNKNOWN if run.works is None else Mark.WORKS if run.works else Mark.FAILS
        return _INFERRED.get(outcomes.get(versions, Outcome.UNAVAILABLE), Mark.UNKNOWN)

    reasons = {}
    for row in table.rows:
        for before, column in zip(("", *table.columns), table.columns, strict=False):
            if (row, column) in conflicts and (row, before) not in conflicts:
                key = f"{row} {column}"
                reasons[key] = publishable(conflicts[row, column]) or table.conflicts.get(key, "")
    return replace(
        table,
        marks=tuple("".join(mark((row, column)) for column in table.columns) for row in table.rows),
        runs=tuple(
            runs[row, column] for row in table.rows for column in table.columns if (row, column) in runs
        ),
        conflicts={key: reason for key, reason in reasons.items() if reason},
    )
