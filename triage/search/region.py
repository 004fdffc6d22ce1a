"""Tracing the region of a grid in which a subject works.

A few columns are bisected along their rows. A column between two settled ones inherits the rows on which those agree,
and is bisected only where they differ. Further runs then look for holes and islands.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise

from triage.model.observation import Outcome, Result
from triage.search.edges import Gap, middle, next_probes
from triage.search.forecast import both_sides
from triage.search.strategy import Results, Wanted

Place = tuple[int, int]
Labels = dict[int, Outcome]
"""Of one column, by row."""

_AT_ONCE = 4
_LEAST_REACH = 3
_SPOTS_ALONG_A_SIDE = 10


@dataclass(frozen=True)
class Region:
    """A strategy, whose answer is an outcome for each open place."""

    open: Collection[Place]
    """The places that can be installed together."""
    row_times: Sequence[float]
    column_times: Sequence[float]
    """When each release came out. Contemporaries are the likeliest to work together."""
    foresee: Callable[[Place, int], int | None] = lambda failing, row: None
    """The row at which the source says that a failure ends, on the way from its place to that row."""

    def __call__(self, results: Results[Place]) -> dict[Place, Outcome]:
        tracing = _Tracing(self, results.known)
        # A few at a time, since what one of these runs shows may spare the others.
        wanted = tracing.wanted or list(islice(tracing.lines_without_a_pass(), _AT_ONCE))
        if wanted := wanted or tracing.beyond_broken_rows() or tracing.newest_partners() or tracing.spots():
            raise Wanted(wanted)
        return tracing.outcomes


class _Tracing:
    def __init__(self, region: Region, known: Mapping[Place, Result]) -> None:
        self._region, self._known = region, known
        self._rows_of: list[list[int]] = [[] for _ in region.column_times]
        for row, column in sorted(region.open):
            self._rows_of[column].append(row)
        self.wanted: list[Place] = []
        self._labels: dict[int, Labels] = {}
        self._order = _coarse_to_fine(len(region.column_times))
        unsettled: set[int] = set()
        for column, sides in self._order.items():
            before = len(self.wanted)
            if is_ready := unsettled.isdisjoint(sides):
                self._labels[column] = self._trace(column, [self._labels[side] for side in sides])
            if not is_ready or len(self.wanted) > before:
                unsettled.add(column)
        self.outcomes = {
            (row, column): label for column, labels in self._labels.items() for row, label in labels.items()
        } | {place: known[place].outcome for place in region.open if place in known}

    def _want(self, row: int, column: int) -> None:
        if (row, column) not in self._known:
            self.wanted.append((row, column))

    def _trace(self, column: int, sides: Sequence[Labels]) -> Labels:
        if not (rows := self._rows_of[column]):
            return {}
        runs = {row: result.outcome for row in rows if (result := self._known.get((row, column)))}
        anchors = self._inherited(column, sides, runs) | runs
        for end in {rows[0], rows[-1]} - anchors.keys():
            self._want(end, column)
        placed = [at for at, row in enumerate(rows) if row in anchors]
        labels = dict(anchors)
        for at in next_probes({at: anchors[rows[at]] for at in placed}, partial(self._prior, column)):
            self._want(rows[at], column)
        for low, high in pairwise(placed):
            if anchors[rows[low]] is anchors[rows[high]]:
                labels |= dict.fromkeys(rows[low:high], anchors[rows[low]])
                for side in sides:
                    self._follow_patch(column, side, rows[low : high + 1], anchors[rows[low]])
            elif high - low == 1:
                self._check_edge(column, sides, {row: anchors[row] for row in rows[low : high + 1]})
        if Outcome.PASS not in anchors.values():
            self._look_for_a_pass(column, sorted(runs))
        return labels

    def _prior(self, column: int, seen: Mapping[int, Outcome], gap: Gap) -> list[int]:
        rows = self._rows_of[column]
        ends = gap[0].start - 1, gap[-1].stop
        for failing, other in (ends, ends[::-1]):
            if seen[other] is Outcome.PASS and self._was_run(place := (rows[failing], column), Outcome.BUG):
                if (row := self._region.foresee(place, rows[other])) is not None:
                    return both_sides(bisect_left(rows, row), gap) or middle(seen, gap)
        return middle(seen, gap)

    def _check_edge(self, column: int, sides: Sequence[Labels], edge: Labels) -> None:
        """An edge that has moved is run on both sides, since it may have gone on beyond its neighbours'."""
        if not all(edge.items() <= side.items() for side in sides):
            for row in edge:
                self._want(row, column)

    def _follow_patch(self, column: int, side: Labels, rows: Sequence[int], label: Outcome) -> None:
        """A hole or an island that lies wholly within these rows of a side may reach this column too."""
        if side.get(rows[0]) is side.get(rows[-1]) is label:
            if patch := [row for row in rows if side.get(row, label) is not label]:
                self._want(patch[len(patch) // 2], column)

    def _inherited(self, column: int, sides: Sequence[Labels], runs: Labels) -> Labels:
        """The rows on which both sides agree, without any stretch that a run contradicts."""
        if not sides:
            return {}
        left, right = sides
        stretches: list[list[int]] = [[]]
        for row in self._rows_of[column]:
            is_agreed = row in left and left[row] is right.get(row)
            if stretches[-1] and not (is_agreed and left[row] is left[stretches[-1][0]]):
                stretches.append([])
            if is_agreed:
                stretches[-1].append(row)
        inherited: Labels = {}
        for stretch in filter(None, stretches):
            label = left[stretch[0]]
            if surprises := [row for row in stretch if runs.get(row, label) is not label]:
                # A release that fails with everything makes a hole as wide as the grid.
                for side in self._order[column]:
                    self._want(surprises[0], side)
            else:
                inherited |= dict.fromkeys(stretch, label)
            if label is not Outcome.PASS and _is_crossed(stretch, left, right):
                self._want(stretch[len(stretch) // 2], column)
        return inherited

    def _look_for_a_pass(self, column: int, run_rows: Sequence[int]) -> None:
        """At its contemporary, and where "too old" turns into "too new"."""
        region, rows = self._region, self._rows_of[column]
        self._want(_contemporary(rows, region.row_times, region.column_times[column]), column)
        for low, high in pairwise(run_rows):
            between = rows[rows.index(low) + 1 : rows.index(high)]
            if between and _manner(self._known[low, column]) != _manner(self._known[high, column]):
                self._want(between[len(between) // 2], column)

    def lines_without_a_pass(self) -> Iterator[Place]:
        """No release is said to work unless it has worked in a run, or to fail unless it was run."""
        region, rank = self._region, {column: at for at, column in enumerate(self._order)}
        passed = [place for place in region.open if self._was_run(place, Outcome.PASS)]
        by_row: dict[int, list[int]] = {}
        for row, column in sorted(region.open):
            by_row.setdefault(row, []).append(column)
        for column in sorted(set(rank) - {column for _, column in passed}):
            if rows := [row for row in self._rows_of[column] if self.outcomes[row, column] is Outcome.PASS]:
                yield rows[-1], column
        for row in sorted(by_row.keys() - {row for row, _ in passed}):
            if columns := [column for column in by_row[row] if self.outcomes[row, column] is Outcome.PASS]:
                # The newest is the one to recommend. Beside a failure, the whole row may be bad, so it is halved.
                is_suspect = self._was_run((row, columns[-1] + 1), Outcome.BUG)
                yield row, min(columns, key=rank.__getitem__) if is_suspect else columns[-1]
            elif (
                place := (row, _contemporary(by_row[row], region.column_times, region.row_times[row]))
            ) not in self._known:
                yield place

    def beyond_broken_rows(self) -> list[Place]:
        """A release that works with nothing looks like the region's edge, and may hide some of it."""
        working = {row for (row, _), outcome in self.outcomes.items() if outcome is Outcome.PASS}
        return [
            (row + step, column)
            for row, column in self._known
            for step in (-1, 1)
            if row not in working and {row - 1, row + 1} <= working
            if self._was_run((row - step, column), Outcome.PASS) and (row + step, column) not in self._known
            if self.outcomes.get((row + step, column)) is Outcome.BUG
        ]

    def newest_partners(self) -> list[Place]:
        """Only a pair that was run is recommended, so each release needs one near the newest that it works with."""
        wanted = []
        for side, partners in enumerate((self._region.column_times, self._region.row_times)):
            passes = sorted(place for place, outcome in self.outcomes.items() if outcome is Outcome.PASS)
            newest = {place[side]: place for place in passes}
            newest_run = {place[side]: place[1 - side] for place in passes if place in self._known}
            slack = len(partners) // _SPOTS_ALONG_A_SIDE
            wanted += [at for line, at in newest.items() if at[1 - side] - newest_run[line] > slack]
        return wanted

    def _was_run(self, place: Place, outcome: Outcome) -> bool:
        return place in self._known and self._known[place].outcome is outcome

    def spots(self) -> list[Place]:
        """Runs after which no inferred place lies far from one."""
        down, across = (
            max(_LEAST_REACH, len(times) // _SPOTS_ALONG_A_SIDE)
            for times in (self._region.row_times, self._region.column_times)
        )
        far = set(self._region.open)

        def cover(row: int, column: int) -> None:
            far.difference_update(
                (row + r, column + c) for r in range(-down, down + 1) for c in range(-across, across + 1)
            )

        for place in self._known:
            cover(*place)
        chosen = []
        while far:
            row, column = min(far)
            near = (each for each in far if each[0] <= row + down and abs(each[1] - column) <= across)
            chosen.append(max(near))
            cover(*chosen[-1])
        return chosen


def _coarse_to_fine(count: int) -> dict[int, tuple[int, ...]]:
    """Each column with the two that it lies between. Steps are powers of two, so a new column changes few."""
    order: dict[int, tuple[int, ...]] = dict.fromkeys((0, count - 1), ())
    for column in sorted(range(1, count - 1), key=lambda each: -(each & -each)):
        step = column & -column
        order[column] = column - step, min(column + step, count - 1)
    return order


def _is_crossed(stretch: Sequence[int], left: Labels, right: Labels) -> bool:
    """Whether one side works only below these rows and the other only above, so that a band runs through them."""
    places = [
        {row < stretch[0] for row, label in side.items() if label is Outcome.PASS} for side in (left, right)
    ]
    return places in ([{True}, {False}], [{False}, {True}])


def _contemporary(choices: Sequence[int], times: Sequence[float], moment: float) -> int:
    return max((each for each in choices if times[each] <= moment), default=choices[0])


def _manner(result: Result) -> str:
    return (result.explanation or "")[:40]
