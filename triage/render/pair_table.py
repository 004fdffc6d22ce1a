"""A table of two packages in words, which the terminal, Markdown and the site share."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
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

    @cached_property
    def given(self) -> dict[Versions, str]:
        """The limits on other packages that a working pair needs. An inferred pair has those of the runs beside it."""
        table, found = self.table, dict[Versions, str]()
        limited = [run.versions for run in table.runs if run.given]
        # A limit comes from the older package's release, so it holds along the side that has fewer of them.
        side = min((0, 1), key=lambda each: len({pair[each] for pair in limited}))
        for release in {pair[side] for pair in limited}:
            line = [pair for pair, mark in self.marks.items() if pair[side] == release and mark.works]
            run = [at for at, pair in enumerate(line) if pair in table.run_at]
            for at, pair in enumerate(line):
                beside = [*[n for n in run if n <= at][-1:], *[n for n in run if n >= at][:1]]
                if limits := sorted({each for n in beside for each in table.run_at[line[n]].given}):
                    found[pair] = ", ".join(limits)
        return found

    @property
    def extras(self) -> str:
        """What the table says of a package holds only with the extras that the script needs."""
        named = [each for each in self.table.requirements if "[" in each]
        return f"The script needs {' and '.join(named)}. Without that extra, more pairs may install." * bool(
            named
        )

    def working_with(self, side: int, release: str) -> str:
        """The other package's releases."""
        line = [pair for pair in self.marks if pair[side] == release]
        stretches = groupby(line, lambda pair: self.given.get(pair, "") if self.marks[pair].works else None)
        return ", ".join(
            span([pair[1 - side] for pair in pairs]) + f" given {limits}" * bool(limits)
            for limits, pairs in stretches
            if limits is not None
        )

    def failing_with(self, side: int, release: str) -> str:
        stretches = groupby(
            (e for e in self.marks if e[side] == release), lambda pair: self.marks[pair].fails
        )
        return ", ".join(span([pair[1 - side] for pair in pairs]) for fails, pairs in stretches if fails)

    def conditions(self) -> Iterator[str]:
        for limits in sorted(set(self.given.values())):
            pairs = [pair for pair, own in self.given.items() if own == limits]
            error = next((self.table.run_at[each].error for each in pairs if each in self.table.run_at), "")
            yield f"Some pairs of {self._extent(pairs)} work only given {limits}. Without that: {error}"

    def matches(self) -> Iterator[Match]:
        """Newest first."""
        for columns, rows in groupby(reversed(self.table.rows), partial(self.working_with, 0)):
            yield Match(span(list(rows)[::-1]), columns)

    def failures(self) -> list[Failure]:
        """The commonest first."""
        alike: dict[str, list[TableRun]] = defaultdict(list)
        for run in self.table.runs:
            if run.works is False:
                alike[run.error.partition(" (…")[0][:120]].append(run)
        found = [
            Failure(runs[0].error, self._extent([e.versions for e in runs]), len(runs))
            for runs in alike.values()
        ]
        return sorted(found, key=lambda failure: -failure.runs)

    def _extent(self, pairs: Sequence[Versions]) -> str:
        sides = (
            [each for each in releases if any(pair[side] == each for pair in pairs)]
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
    given = TableView(table).given

    def cell(versions: Versions, mark: Mark) -> dict[str, Any]:
        run = table.run_at.get(versions)
        return {
            "versions": list(versions),
            "outcome": Outcome.PASS if mark.works else Outcome.BUG if mark.fails else Outcome.UNAVAILABLE,
            "inferred": mark.is_inferred,
            "declared_compatible": mark is not Mark.RULED_OUT,
            "given": given.get(versions),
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
