"""The loop that joins search, probe and store, for one axis."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.boundaries import examine_boundary
from triage.engine.inquiry import Inquiry
from triage.engine.leads import Leads
from triage.engine.locks import Baseline
from triage.model.errors import BadInput
from triage.model.finding import Axis, Boundary, Cell
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins
from triage.model.release import Release
from triage.search import flaky
from triage.search.bisector import next_cells
from triage.search.history import History, Mark, Seen, decisive, stretches
from triage.search.ranges import derive_axis, make_range

_CONFIRMING_RUNS = 3


@dataclass(frozen=True)
class AxisPlan:
    package: str
    window: SpecifierSet
    holds: Pins
    where: str
    """The line or the option that asks for it."""
    full: bool = False
    prereleases: bool = False
    exact_edges: bool = False


class AxisSearch:
    def __init__(self, inquiry: Inquiry, base: Baseline, plan: AxisPlan) -> None:
        self._inquiry, self._base, self._plan = inquiry, base, plan
        self.held = {
            name: str(version)
            for name, version in {**base.pins, **plan.holds}.items()
            if name != plan.package
        }
        reported = base.version_of(plan.package)
        self._listed = self._list_releases(reported)
        self._releases = [each for each in self._listed if not each.python_needed(self._python)]
        versions = [release.version for release in self._releases]
        self._start = min(bisect_left(versions, reported) if reported else len(versions), len(versions) - 1)
        self._results: dict[int, Result] = {}
        self._retried: set[int] = set()
        self._belief: flaky.Belief | None = None

    def run(self, known: Sequence[Axis] = ()) -> Axis:
        """`known` are the last finding's axes. Starting from their cells, only what is new needs probes."""
        same = (axis for axis in known if axis.package == self._plan.package)
        earlier = next((axis for axis in same if all(self._holds(*pin) for pin in axis.held.items())), None)
        if self._releases:
            with ThreadPoolExecutor(1) as reader:
                # The ends are probed whatever the source says, so it is read meanwhile.
                reading = reader.submit(lambda: self._leads)
                self._recall(earlier)
                self._probe(
                    next_cells(self._history(with_clues=False), self._seen) if not self._results else ()
                )
                reading.result()
            was_flaky = earlier and earlier.failure_rate and len(earlier.releases) == len(self._listed)
            while not was_flaky and (self._search() or self._retry_afresh()):
                pass
            if self._inquiry.is_flaky or self._contradicts_itself():
                self._repeat()
        return self._conclude()

    def _holds(self, package: str, version: str) -> bool:
        return self.held.get(package, str(self._base.version_of(package))) == version

    def _search(self) -> bool:
        cells = next_cells(self._history(), self._seen, full=self._plan.full) or self._working_edges()
        self._probe(cells)
        return bool(cells)

    def _working_edges(self) -> list[int]:
        """Among the clear releases, where those that run to the end give way to those that fail later."""
        results = self._results
        return [
            (low + high) // 2
            for low, high in stretches(self._seen, 0, len(self._releases))
            if self._plan.exact_edges
            and results[low].outcome is results[high].outcome is Outcome.CLEAR
            and results[low].is_advisable != results[high].is_advisable
        ]

    @cached_property
    def _python(self) -> Version:
        held = self._plan.holds.get(PYTHON)
        return (
            (held if len(held.release) > 2 else Version(f"{held}.99")) if held else self._base.python.version
        )

    def _list_releases(self, reported: Version | None) -> list[Release]:
        plan = self._plan
        if plan.package == PYTHON:
            pythons = {
                python.minor: python for python in (*self._inquiry.locks.pythons.at_hand(), self._base.python)
            }
            inside = [
                p
                for p in pythons.values()
                if plan.window.contains(p.version) or plan.window.contains(p.minor)
            ]
            listed = [Release(version) for version in sorted(python.version for python in inside)]
        else:
            listed = [
                release
                for release in self._inquiry.locks.releases(plan.package, plan.where)
                if plan.window.contains(release.version, prereleases=True)
                and (plan.prereleases or not release.version.is_prerelease or release.version == reported)
            ]
        if not listed:
            raise BadInput(f"{plan.where}: no release of {plan.package} matches '{plan.window}'.")
        return listed

    @cached_property
    def _leads(self) -> Leads:
        return Leads(self._inquiry, self._plan.package, self._releases, self._start)

    def _history(self, *, with_clues: bool = True) -> History:
        times = [release.uploaded.timestamp() if release.uploaded else None for release in self._releases]
        series = [release.series for release in self._releases]
        return History(
            series, self._start, times, self._leads.clues if with_clues else (), self._plan.exact_edges
        )

    @property
    def _seen(self) -> Seen:
        return {position: Mark.of(result.outcome) for position, result in self._results.items()}

    def _try(self, position: int, *, afresh: bool = False) -> Result:
        package, version = self._plan.package, self._releases[position].version
        label = f"{package} {version}{', resolved afresh' if afresh else ''}"
        result = self._inquiry.try_cell(
            self._base, {**self._plan.holds, package: version}, label, afresh=afresh
        )
        return replace(result, resolved_afresh=afresh)

    def _probe(self, positions: Iterable[int]) -> None:
        positions = list(positions)
        self._results.update(zip(positions, self._inquiry.bench.together(self._try, positions), strict=True))

    def _recall(self, earlier: Axis | None) -> None:
        cells = earlier.cells if earlier else {}
        known = {n: cell for n, each in enumerate(self._releases) if (cell := cells.get(str(each.version)))}
        self._probe(position for position, cell in known.items() if not cell.inferred or cell.runs)
        self._try_afresh([position for position, cell in known.items() if cell.resolved_afresh])

    def _retry_afresh(self) -> bool:
        """A skip beside a boundary may only be the reporter's old dependencies' doing."""
        seen = self._seen
        skips = {position for position, mark in seen.items() if mark is Mark.SKIP} - self._retried
        if not any(result.resolved_afresh for result in self._results.values()):
            known = decisive(seen)

            def borders_bug(position: int) -> bool:
                sides = [n for n in known if n < position][-1:] + [n for n in known if n > position][:1]
                marks = [seen[side] for side in sides]
                return marks.count(Mark.BAD) == 1 and any(abs(side - position) == 1 for side in sides)

            skips = set(filter(borders_bug, skips))
        self._try_afresh(sorted(skips))
        return bool(skips)

    def _try_afresh(self, positions: Sequence[int]) -> None:
        self._retried.update(positions)
        retries = self._inquiry.bench.together(lambda position: self._try(position, afresh=True), positions)
        for position, result in zip(positions, retries, strict=True):
            if result.outcome.is_decisive and not self._results[position].outcome.is_decisive:
                self._results[position] = result

    def _run_again(self, position: int) -> None:
        before = self._results[position]
        if lock := before.lock:
            label = f"{self._plan.package} {self._releases[position].version}, again"
            after = self._inquiry.try_lock(lambda: lock, label, again=True)
            self._results[position] = replace(after, resolved_afresh=before.resolved_afresh)

    def _contradicts_itself(self) -> bool:
        def disagrees() -> bool:
            return any(0 < result.failures < result.runs for result in self._results.values())

        for position in flaky.contradictions(self._history(), self._seen, self._leads.builds):
            for _ in range(_CONFIRMING_RUNS - self._results[position].runs):
                if not disagrees():
                    self._run_again(position)
        if disagrees():
            self._inquiry.note(
                "The script showed the bug on some runs and not on others, so probes were repeated."
            )
        return disagrees()

    def _repeat(self) -> None:
        for _ in range(flaky.MOST_RUNS):
            tallies = {
                n: flaky.Tally(r.runs, r.failures) for n, r in self._results.items() if r.outcome.is_decisive
            }
            if not any(tally.failures for tally in tallies.values()):
                return
            self._belief = flaky.believe(flaky.candidates(len(self._releases), self._seen), tallies)
            if (position := flaky.next_run(self._belief, tallies)) is None:
                return
            self._run_again(position) if position in self._results else self._probe([position])

    def _conclude(self) -> Axis:
        belief, names = self._belief, [str(release.version) for release in self._releases]
        cells = {names[position]: Cell.of(result) for position, result in self._results.items()}
        # Too few passes of a flaky script prove nothing.
        unsure = {
            names[n]
            for n, r in self._results.items()
            if belief and r.outcome.is_good and not belief.is_good(n)
        }
        run = {version: cell for version, cell in cells.items() if version not in unsure}
        for release in self._listed:
            if needed := release.python_needed(self._python):
                run[str(release.version)] = Cell(
                    Outcome.UNAVAILABLE, error=f"needs another Python ({needed})"
                )
        listed = [str(release.version) for release in self._listed]
        yanked = {str(release.version) for release in self._listed if release.yanked}
        axis = derive_axis(
            self._plan.package, self.held, listed, names[self._start] if names else listed[-1], run, yanked
        )
        for version in unsure & axis.cells.keys():
            axis.cells[version] = replace(axis.cells[version], runs=cells[version].runs)

        def examined(boundary: Boundary) -> Boundary:
            low, high = names.index(boundary.before), names.index(boundary.after)
            sides = self._results[low], self._results[high]
            return replace(
                examine_boundary(self._inquiry, self._base, self._plan.package, boundary, *sides),
                change=self._leads.change(low, high),
                confidence=round(belief.confidence(low, high), 4) if belief else None,
            )

        together = self._inquiry.bench.together
        ranges = [
            make_range(span.first_bad, span.last_bad, together(examined, span.boundaries))
            for span in axis.ranges
        ]
        return replace(axis, ranges=tuple(ranges), failure_rate=round(belief.rate, 2) if belief else None)
