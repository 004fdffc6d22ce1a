"""A table of two packages in words, which the terminal, Markdown and the site share."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from triage.model.observation import Outcome
from triage.model.pair_table import Mark, PairTable, TableRun, Versions
from triage.render.wording import span

SYMBOLS = {
    Mark.WORKS: "✓",
    Mark.INFERRED_WORKS: "+",
    Mark.FAILS: "✗",
    Mark.INFERRED_FAILS: "x",
    Mark.RULED_OUT: "·",
    Mark.UNKNOWN: "?",
}
MEANINGS = {
    Mark.WORKS: "works",
    Mark.INFERRED_WORKS: "works, inferred",
    Mark.FAILS: "declared compatible but fails",
    Mark.INFERRED_FAILS: "fails, inferred",
    Mark.RULED_OUT: "ruled out by their requirements",
    Mark.UNKNOWN: "not known",
}
STYLES = {
    Mark.WORKS: "pass run",
    Mark.INFERRED_WORKS: "pass",
    Mark.FAILS: "bug run",
    Mark.INFERRED_FAILS: "bug",
    Mark.RULED_OUT: "out",
    Mark.UNKNOWN: "other",
}


class Failure(NamedTuple):
    error: str
    where: str
    runs: int


class Match(NamedTuple):
    """What goes with some neighbouring releases of the first package."""

    rows: str
    columns: str


@dataclass
class TableView:
    table: PairTable

    @cached_property
    def marks(self) -> dict[Versions, Mark]:
        return dict(self.table.cells())

    @property
    def summary(self) -> str:
        marks = list(self.marks.values())
        counts = {
            "working": sum(mark.works for mark in marks),
            "declared compatible but failing": sum(mark.fails for mark in marks),
            "ruled out by their requirements": marks.count(Mark.RULED_OUT),
            "not known": marks.count(Mark.UNKNOWN),
        }
        said = ", ".join(f"{number:,} {words}" for words, number in counts.items() if number)
        inferred = sum(mark.is_inferred for mark in marks)
        return f"Pairs: {said}." + f" Of these, {inferred:,} inferred from the runs around them." * bool(
            inferred
        )

    @property
    def device(self) -> str:
        return f"{'a GPU' if self.table.device == 'cuda' else 'a CPU'} ({self.table.platform})"

    def _working_with(self, row: str) -> str:
        stretches = groupby(self.table.columns, lambda column: self.marks[row, column].works)
        return ", ".join(span(list(columns)) for works, columns in stretches if works)

    def matches(self) -> Iterator[Match]:
        """Newest first."""
        for columns, rows in groupby(reversed(self.table.rows), self._working_with):
            yield Match(span(list(rows)[::-1]), columns)

    def failures(self) -> list[Failure]:
        """The commonest first."""
        alike: dict[str, list[TableRun]] = defaultdict(list)
        for run in self.table.runs:
            if run.works is False:
                alike[run.error.partition(" (…")[0][:120]].append(run)
        found = [Failure(runs[0].error, self._extent(runs), len(runs)) for runs in alike.values()]
        return sorted(found, key=lambda failure: -failure.runs)

    def _extent(self, runs: Sequence[TableRun]) -> str:
        sides = (
            [each for each in releases if any(run.versions[side] == each for run in runs)]
            for side, releases in enumerate((self.table.rows, self.table.columns))
        )
        return " with ".join(f"{n} {span(side)}" for n, side in zip(self.table.packages, sides, strict=True))

    def name_of(self, versions: Versions) -> str:
        return " with ".join(f"{n} {v}" for n, v in zip(self.table.packages, versions, strict=True))

    def install_command(self, run: TableRun) -> str:
        """What was run. With the date, the packages that are not named are of that time too."""
        versions = dict(each.split("==") for each in run.lock.split())
        named = {each.partition("[")[0]: each for each in (*self.table.packages, *self.table.requirements)}
        pins = [f"{each}=={versions[name]}" for name, each in named.items() if name in versions]
        pins += [each for each in run.held if each.partition("==")[0] not in named]
        dated = (
            [f"--exclude-newer={run.as_of:%Y-%m-%dT%H:%M:%SZ}"]
            if run.as_of and self.table.requirements
            else []
        )
        return shlex.join(["uv", "pip", "install", *dated, *pins])


def table_document(table: PairTable, probes: int, notes: Sequence[str]) -> dict[str, Any]:
    def cell(versions: Versions, mark: Mark) -> dict[str, Any]:
        run = table.run_at.get(versions)
        return {
            "versions": list(versions),
            "outcome": Outcome.PASS if mark.works else Outcome.BUG if mark.fails else Outcome.UNAVAILABLE,
            "inferred": mark.is_inferred,
            "declared_compatible": mark is not Mark.RULED_OUT,
            "error": run.error or None if run else None,
        }

    return {
        "schema": 1,
        "packages": list(table.packages),
        "cells": [cell(versions, mark) for versions, mark in table.cells()],
        "device": table.device,
        "probes": probes,
        "notes": list(notes),
    }
