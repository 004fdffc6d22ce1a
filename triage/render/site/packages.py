"""Which bugs touch which releases of a package, or of a pair, across all scenarios."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby, product

from packaging.version import Version

from triage.model.finding import Axis, Cell, Finding, Range, Verdict
from triage.model.observation import Outcome
from triage.search.affected import crossing

_WIDEST_GRID = 16


@dataclass(frozen=True, slots=True)
class Entry:
    """As much of a finding as the lists need. The whole of 1,000 would not be kept in memory."""

    scenario: str
    title: str
    error: str
    headline: str
    verdict: Verdict
    packages: tuple[str, ...]
    updated: str


@dataclass(slots=True)
class Tally:
    """The scenarios that say something about one release, or one pair of releases."""

    bugs: list[Entry] = field(default_factory=list)
    passes: int = 0
    clears: int = 0
    is_run: bool = False

    def add(self, entry: Entry, cell: Cell | None) -> None:
        if cell and cell.outcome.is_decisive and not cell.later_error:
            if cell.outcome is Outcome.BUG:
                self.is_run = (self.is_run and bool(self.bugs)) or not cell.inferred
                self.bugs.append(entry)
            else:
                self.is_run |= not (self.bugs or cell.inferred)
                self.passes += cell.outcome is Outcome.PASS
                self.clears += cell.outcome is Outcome.CLEAR

    @property
    def outcome(self) -> Outcome | None:
        return (
            Outcome.BUG
            if self.bugs
            else Outcome.PASS
            if self.passes
            else Outcome.CLEAR
            if self.clears
            else None
        )


@dataclass
class Package:
    bugs: list[tuple[Entry, dict[str, str], Sequence[Range]]] = field(default_factory=list)
    releases: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    yanked: set[str] = field(default_factory=set)

    def rows(self) -> Iterator[tuple[list[str], Tally, int]]:
        """Newest first: releases with the same tally, that tally, and how many of them were run."""

        def kind(version: str) -> object:
            tally = self.releases[version]
            return [entry.scenario for entry in tally.bugs], tally.passes, tally.clears

        for _, alike in groupby(sorted(self.releases, key=Version, reverse=True), key=kind):
            versions = list(alike)[::-1]
            yield versions, self.releases[versions[0]], sum(self.releases[each].is_run for each in versions)


@dataclass
class Pair:
    bugs: list[Entry] = field(default_factory=list)
    cells: defaultdict[tuple[str, str], Tally] = field(default_factory=lambda: defaultdict(Tally))

    def versions(self, side: int) -> list[str]:
        return sorted({place[side] for place in self.cells}, key=Version)[-_WIDEST_GRID:]


class Catalogue:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.packages: defaultdict[str, Package] = defaultdict(Package)
        self.pairs: defaultdict[tuple[str, str], Pair] = defaultdict(Pair)

    def add(self, finding: Finding) -> None:
        names = tuple(axis.package for axis in finding.axes)
        updated = finding.derived_at.date().isoformat()
        entry = Entry(
            finding.scenario,
            finding.title,
            finding.error or "",
            finding.headline,
            finding.verdict,
            names,
            updated,
        )
        self.entries.append(entry)
        for axis in finding.axes:
            package = self.packages[axis.package]
            package.bugs.append((entry, axis.held, axis.ranges))
            package.yanked.update(axis.yanked)
            for version in axis.releases:
                package.releases[version].add(entry, axis.cells.get(version))
        for rows, columns in combinations(sorted(finding.axes, key=lambda axis: axis.package), 2):
            pair = self.pairs[rows.package, columns.package]
            pair.bugs.append(entry)
            for row, column in product(_landmarks(rows), _landmarks(columns)):
                cell = crossing(finding, {rows.package: row, columns.package: column})
                both_bad = all(
                    axis.cells[v].outcome is Outcome.BUG for axis, v in ((rows, row), (columns, column))
                )
                pair.cells[row, column].add(
                    entry, cell or (Cell(Outcome.BUG, inferred=True) if both_bad else None)
                )


def _landmarks(axis: Axis) -> set[str]:
    edges = {
        each
        for span in axis.ranges
        for each in (span.last_good, span.first_bad, span.last_bad, span.first_fixed)
    }
    return {version for version in (*edges, axis.start) if version and version in axis.cells}
