"""From the probes so far to the releases worth probing next.

The answer depends on nothing but the arguments, so a search can be resumed, run in parallel, or
simulated. With `.` for a release that was not run, and the reporter's in capitals:

    ....X....    the newest first, and the oldest if it is likely to run
    ....X...o    then, beside the bug, the release whose probe tells most for its cost
    ...oxX-oo    until it borders a release that was run, on each side
    .x.oxX-oo    then any release that may well not be what its neighbours suggest
"""

from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile

from triage.search.edges import gaps
from triage.search.history import History, Mark, Seen, decisive, stretches
from triage.search.posterior import Posterior, Prior, fitted_prior
from triage.search.safeguards import safeguards

# A release is run if it has this chance of showing a range, or a fix, that is not yet known.
_DOUBT = 0.06
# What a release that must be run anyway is worth, in bits.
_NEEDED = 1.0
# A probe starts before the result that would ask for it, if that result is this likely.
_ALL_BUT_SURE, _WORTH_AN_IDLE_CORE = 0.9, 0.3
_MOST_AHEAD = 8
# Long histories begin with years of releases that cannot be tested.
_MOST_MISSES = 2


@dataclass(frozen=True)
class Bisector:
    history: History
    seen: Seen
    exact_edges: bool = False
    """Also find the very release at which good ones give way to skips. A table wants it; an answer does not."""
    prior: Prior = field(default_factory=fitted_prior)
    walled: Collection[int] = ()
    """Releases that are all but bound to fail as their untestable neighbours did."""

    def next_cells(self, running: Collection[int] = (), idle: int = 0) -> list[int]:
        """Positions that can be probed beside the running ones. With none of either, the search is over."""
        chosen = self._due(running)
        supposed, chance = self, 1.0
        while (pending := {*running, *chosen} - supposed.seen.keys()) and len(chosen) < _MOST_AHEAD:
            if Mark.BAD not in self.seen.values():
                break
            for position in pending:
                likeliest = max(Mark, key=lambda mark: supposed._posterior.chance(position, mark))
                chance *= supposed._posterior.chance(position, likeliest)
                supposed = replace(supposed, seen={**supposed.seen, position: likeliest})
            # A probe that only steers is brief, and leaves its core all but idle.
            spare = idle - sum(map(self.may_bound, chosen))
            if chance >= _ALL_BUT_SURE:
                chosen += supposed._due(())
            elif chance >= _WORTH_AN_IDLE_CORE and spare > 0 and len(chosen) <= 2 * idle:
                chosen += supposed._due(())[:spare]
        return chosen

    def is_needless(self, position: int) -> bool:
        """Whether what has been seen since leaves no reason to run it."""
        if Mark.BAD not in self.seen.values() or self.exact_edges or position in (0, len(self.history) - 1):
            return False
        wanted = (*self._beside_the_bug, self._safeguards)
        return self._doubt(position) < _DOUBT / 2 and not any(position in each for each in wanted)

    def may_bound(self, position: int) -> bool:
        """Whether it is likelier than not to be a side of a boundary."""
        return Mark.BAD in self.seen.values() and self._posterior.need(position) > 0.5

    @cached_property
    def _posterior(self) -> Posterior:
        return Posterior(self.history, self.seen, self.prior)

    @cached_property
    def _settled(self) -> list[int]:
        return decisive(self.seen)

    @cached_property
    def _safeguards(self) -> set[int]:
        return safeguards(self.history, self.seen, self.walled)

    def _due(self, running: Collection[int]) -> list[int]:
        history, seen = self.history, self.seen
        last, taken = len(history) - 1, {*seen, *running}
        if history.start not in taken:
            return sorted({history.start, last} - taken)
        if Mark.BAD not in seen.values():
            if running:
                return []
            return sorted({0, last} - taken) or list(_sample_outward(seen, history.start, 0, last))
        # The oldest tells little, but with it the table has every release.
        is_likely_to_run = self._posterior.testable[0] > 0.5 or self.exact_edges
        if ends := sorted({last, 0 if is_likely_to_run else last} - taken):
            return ends
        narrowing = [self._best(each) for each in self._beside_the_bug]
        # A running probe may make another one in its gap needless.
        busy = {bisect(self._settled, position) for position in running}
        # Checks are placed by the boundaries, so they wait until those stand.
        wanted = narrowing if narrowing or running else (self._safeguards or self._checks())
        return sorted(
            {position for position in wanted if bisect(self._settled, position) not in busy} - taken
        )

    @cached_property
    def _beside_the_bug(self) -> list[Sequence[int]]:
        """Groups of releases of which one must be run."""
        seen = self.seen
        groups: list[Sequence[int]] = [[n for stretch in gap for n in stretch] for gap in gaps(seen)]
        # Where the bug runs into releases that cannot be tested, the last one that shows it is found.
        first, last = self._settled[0], self._settled[-1]
        if seen[first] is Mark.BAD:
            groups.append(range(max((n for n in seen if n < first), default=-1) + 1, first))
        if seen[last] is Mark.BAD:
            groups.append(range(last + 1, min((n for n in seen if n > last), default=len(self.history))))
        return list(filter(None, groups))

    def _best(self, positions: Sequence[int]) -> int:
        posterior, costs = self._posterior, self.history.costs
        return max(
            positions,
            key=lambda n: (posterior.information(n) + _NEEDED * posterior.need(n)) / costs.get(n, 1),
        )

    def _doubt(self, position: int) -> float:
        """The chance that it is good or bad where the nearest such releases are not."""
        at = bisect(self._settled, position)
        around = {self.seen[n] for n in self._settled[max(at - 1, 0) : at + 1]}
        return max(self._posterior.chance(position, mark.opposite) for mark in around)

    def _before_the_wall(self, outward: range) -> list[int]:
        """Of the releases beyond the last one that could be tested, those that are still worth a try."""
        misses = sum(n in self.seen for n in outward[:-1])
        return list(takewhile(lambda n: n not in self.seen, outward)) if misses < _MOST_MISSES else []

    def _checks(self) -> Iterator[int]:
        seen, size, known = self.seen, len(self.history), self._settled
        inner = (range(low + 1, high) for low, high in pairwise(known) if seen[low] is seen[high])
        for stretch in (
            *inner,
            *map(self._before_the_wall, (range(known[0])[::-1], range(known[-1] + 1, size))),
        ):
            doubts = {n: self._doubt(n) for n in stretch if n not in seen and n not in self.walled}
            if max(doubts.values(), default=0) > _DOUBT:
                yield max(doubts, key=lambda n: doubts[n] / self.history.costs.get(n, 1))
        for edge, low, high in ((known[0], 0, known[0]), (known[-1], known[-1], size - 1)):
            if seen[edge] is Mark.BAD:
                samples = _sample_outward(seen, edge, low, high) if low in seen else [low]
                yield from (n for n in samples if n not in self.walled)
        for left, right in stretches(seen, 0, size - 1) if self.exact_edges else ():
            if {seen[left], seen[right]} == {Mark.GOOD, Mark.SKIP}:
                yield min(range(left + 1, right), key=lambda n: abs(self._posterior.testable[n] - 0.5))


def _sample_outward(seen: Seen, origin: int, low: int, high: int) -> Iterator[int]:
    """Looks for a usable release among skips, ever more thinly with the distance."""
    # Before saying that no release is good, it looks harder.
    thinning = 4 if Mark.GOOD in seen.values() else 1.5
    for left, right in stretches(seen, low, high):
        near, far = sorted((abs(left - origin), abs(right - origin)))
        if far > (2 if near < 4 else thinning) * near:
            distance = min(max(round((max(near, 1) * far) ** 0.5), near + 1), far - 1)
            yield origin + (distance if left >= origin else -distance)
