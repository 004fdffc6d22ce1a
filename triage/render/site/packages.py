"""Which bugs touch which releases of a package, or of a pair, across all scenarios."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, combinations, groupby

from packaging.version import Version

from triage.findings.affected import crossing, is_owed_to_a_partner, ruled_out, standing, was_run_and_works
from triage.model.catalogue import is_difference
from triage.model.environment import Environment
from triage.model.finding import Axis, Cell, Finding, Range
from triage.model.observation import Outcome
from triage.model.pair_table import Versions
from triage.model.pins import PYTHON
from triage.render import wording
from triage.render.pair_table import TableView
from triage.render.site import addresses
from triage.render.site.machines import status

SYMPTOMS = {
    "import": "cannot be imported",
    "error": "raises an error",
    "output": "gives another result",
    "warning": "warns",
    "install": "does not install",
    "slow": "is slow",
    "memory": "needs more memory",
    "hang": "hangs",
}
_WIDEST_GRID = 16
_CELLS = {
    "affected": Cell(Outcome.BUG),
    "inferred": Cell(Outcome.BUG, inferred=True),
    "good": Cell(Outcome.PASS, inferred=True),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """As much of a finding as the lists need."""

    scenario: str
    title: str
    error: str
    headline: str
    verdict: str
    packages: tuple[str, ...]
    updated: str
    symptom: str
    condition: str = ""


@dataclass(slots=True)
class Tally:
    """The scenarios that say something about one release, or one pair of releases."""

    bugs: list[Entry] = field(default_factory=list)
    conditional: list[Entry] = field(default_factory=list)
    """Bugs that it has only beside releases of another package that has since adapted to it."""
    passes: int = 0
    clears: int = 0
    is_run: bool = False

    def add(self, entry: Entry, cell: Cell | None, *, is_conditional: bool = False) -> None:
        if cell and cell.outcome is Outcome.BUG and is_conditional:
            self.conditional.append(entry)
        elif cell and cell.outcome.is_decisive and not cell.later_error:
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
    cells: list[tuple[Entry, Mapping[str, Cell]]] = field(default_factory=list)
    read: Sequence[str] = ()
    """The releases whose names were read."""

    def choices(self) -> list[str]:
        return sorted({*self.releases, *self.read}, key=Version, reverse=True)

    def newest_first(self) -> list[str]:
        return sorted(self.releases, key=Version, reverse=True)

    def rows(self) -> Iterator[tuple[list[str], Tally, int]]:
        """Newest first: releases with the same tally, that tally, and how many of them were run."""

        def kind(version: str) -> object:
            tally = self.releases[version]
            return [entry.scenario for entry in tally.bugs], tally.conditional, tally.passes, tally.clears

        for _, alike in groupby(self.newest_first(), key=kind):
            versions = list(alike)[::-1]
            yield versions, self.releases[versions[0]], sum(self.releases[each].is_run for each in versions)

    def marks(self) -> dict[str, object]:
        """For each bug a letter for each release: has it (x), lacks it (o), or is not known."""
        ordered = self.newest_first()
        bugs = [
            {
                "title": wording.shorten(entry.title, 120),
                "page": addresses.bug_page(entry.scenario),
                "condition": entry.condition,
                "marks": "".join(_letter(cells.get(each)) for each in ordered),
            }
            for entry, cells in self.cells
        ]
        return {"releases": ordered, "bugs": bugs}


@dataclass
class Pair:
    names: tuple[str, str]
    bugs: list[Entry] = field(default_factory=list)
    tables: list[TableView] = field(default_factory=list)
    _findings: list[Finding] = field(default_factory=list)

    def add(self, entry: Entry, finding: Finding) -> None:
        self.bugs.append(entry)
        self._findings.append(finding)

    def versions(self, side: int) -> list[str]:
        axes = (axis for each in self._findings for axis in each.axes if axis.package == self.names[side])
        newest = {each.latest.versions.get(self.names[side]) for each in self._findings if each.latest}
        return sorted(filter(None, newest.union(*map(_landmarks, axes))), key=Version)[-_WIDEST_GRID:]

    def rule(self, entry: Entry) -> str:
        """Each package's bad releases, as they were found with the other held."""
        axes = [axis for axis in self._findings[self.bugs.index(entry)].axes if axis.package in self.names]
        spans = [f"{axis.package} {' or '.join(map(_in_words, axis.ranges))}" for axis in axes if axis.ranges]
        return f"Shows with {', together with '.join(spans)}." if spans else "Not seen in any release."

    @cached_property
    def conflicts(self) -> set[Versions]:
        """The pairs that were found to rule each other out."""
        return {
            (pins[self.names[0]], pins[self.names[1]])
            for finding in self._findings
            for pins in ruled_out(finding)
            if pins.keys() == {*self.names}
        }

    def tally(self, row: str, column: str) -> Tally:
        """Every bug is asked, or one scenario's pass would hide another's bug."""
        releases, tally = dict(zip(self.names, (row, column), strict=True)), Tally()
        for entry, finding in zip(self.bugs, self._findings, strict=True):
            environment = Environment.of(finding.reporter.versions | releases)
            environment = environment.on(
                finding.reporter.versions.get(PYTHON) if PYTHON not in releases else releases[PYTHON]
            )
            where = standing(finding, environment)
            exact = crossing(finding, releases) if was_run_and_works(finding, environment) else None
            tally.add(entry, exact or _CELLS.get(where))
        return tally


class Listing:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.packages: defaultdict[str, Package] = defaultdict(Package)
        self.pairs: dict[tuple[str, str], Pair] = {}

    def add(self, finding: Finding) -> None:
        names = tuple(axis.package for axis in finding.axes)
        updated = finding.derived_at.date().isoformat()
        entry = Entry(
            finding.scenario,
            wording.title(finding),
            finding.error or "",
            finding.headline,
            status(finding),
            names,
            updated,
            _symptom(finding),
        )
        self.entries.append(entry)
        for axis in finding.axes:
            package = self.packages[axis.package]
            package.bugs.append((entry, axis.held, axis.ranges))
            package.yanked.update(axis.yanked)
            adapted = [
                f"{other.package} before {other.main_range.first_fixed}"
                for other in finding.axes
                if other is not axis and other.main_range and other.main_range.first_fixed
            ]
            is_conditional = bool(adapted and axis.ranges and not axis.ranges[-1].first_fixed)
            shown = replace(entry, condition=" and ".join(adapted)) if is_conditional else entry
            if is_difference(finding):
                shown, is_conditional = replace(entry, condition="code that relies on it"), True
            own = {v: c for v, c in axis.cells.items() if not is_owed_to_a_partner(finding, axis, v)}
            package.cells.append((shown, own))
            for version in axis.releases:
                package.releases[version].add(shown, axis.cells.get(version), is_conditional=is_conditional)
        for pair in combinations(sorted(names), 2):
            self.pairs.setdefault(pair, Pair(pair)).add(entry, finding)

    def releases(self, name: str, pair: Pair) -> list[str]:
        """All that are known, the newest first."""
        tables = (view.table for view in pair.tables)
        tabled = (each.rows if each.packages[0] == name else each.columns for each in tables)
        return sorted(
            {*self.packages[name].releases, *chain(*tabled), *pair.versions(pair.names.index(name))},
            key=Version,
            reverse=True,
        )

    def add_table(self, view: TableView) -> None:
        first, second = sorted(view.table.packages)
        for name in (first, second):
            self.packages.setdefault(name, Package())
        self.pairs.setdefault((first, second), Pair((first, second))).tables.append(view)


def _letter(cell: Cell | None) -> str:
    return "?" if not (cell and cell.outcome.is_decisive) else "o" if cell.outcome.is_good else "x"


def _symptom(finding: Finding) -> str:
    if finding.symptom and finding.symptom.kind == "statement":
        return "output"
    return "import" if finding.reporter.cell.unimportable else finding.kind


def _in_words(span: Range) -> str:
    if span.first_bad == span.last_bad:
        return span.first_bad
    return f"{span.first_bad} to {span.last_bad}"


def _landmarks(axis: Axis) -> set[str]:
    edges = {
        each
        for span in axis.ranges
        for each in (span.last_good, span.first_bad, span.last_bad, span.first_fixed)
    }
    return {version for version in (*edges, axis.start) if version and version in axis.cells}
