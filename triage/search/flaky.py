"""The search for a script that shows its bug only on some runs.

A good release never shows the bug, and a bad one shows it with an unknown rate p. From one release
to the next, the state flips with a small chance. That is a hidden Markov chain, so for each p on a
grid the forward-backward algorithm gives every release's chance of being bad and every step's
chance of being a boundary. These are averaged over p by its own posterior.

The next probe is the one whose result says most about its release's state. With q the chance that
it is bad, and H the entropy of a coin, that mutual information is H(q p) - q H(p).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log2
from typing import NamedTuple

from triage.model.observation import Outcome, Result
from triage.search.history import Mark, Seen, marks, stretches
from triage.search.strategy import Rerun, Results, Wanted

_RATES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99)
_SURE = 0.99
_EXPECTED_FLIPS = 0.5
MOST_RUNS = 400
_MOST_LOST_RUNS = 20


class Tally(NamedTuple):
    runs: int
    failures: int


@dataclass(frozen=True)
class Belief:
    rate: float
    bad: Mapping[int, float]
    flips: Mapping[tuple[int, int], float]
    """For each two neighbouring candidates, the chance of a boundary between them."""

    def is_good(self, position: int) -> bool:
        return self.bad.get(position, 1) <= 1 - _SURE

    def confidence(self, low: int, high: int) -> float:
        """Never above what the search asks for, since the model itself is not surer than that."""
        inside = (chance for (left, right), chance in self.flips.items() if low <= left and right <= high)
        return min(sum(inside), _SURE)


def until_sure(
    size: int, before: Mapping[int, Result], results: Results[Rerun]
) -> tuple[dict[int, Result], Belief | None]:
    """The strategy: runs releases again until every boundary is sure."""
    latest = dict(before)
    for (position, _), result in sorted(results.known.items(), key=lambda entry: entry[0]):
        # A repeat that met an outage takes nothing away from the runs before it.
        if result.outcome.is_decisive or position not in latest:
            latest[position] = result
    tallies = {n: Tally(each.runs, each.failures) for n, each in latest.items() if each.outcome.is_decisive}
    if not any(tally.failures for tally in tallies.values()):
        return latest, None
    belief = believe(candidates(size, marks(latest)), tallies)
    due = next_run(belief, tallies)
    lost = sum(each.outcome is Outcome.UNAVAILABLE for each in results.known.values())
    if due is None or len(results.known) >= MOST_RUNS or lost > _MOST_LOST_RUNS:
        return latest, belief
    raise Wanted([Rerun(due, len(results.known))])


def candidates(size: int, seen: Seen) -> list[int]:
    """All releases but the skips, and those that lie between two skips."""
    lost = {position for position, mark in seen.items() if mark is Mark.SKIP}
    for left, right in stretches(seen, 0, size):
        if left in lost and right in lost:
            lost.update(range(left, right))
    return [position for position in range(size) if position not in lost]


def believe(positions: Sequence[int], tallies: Mapping[int, Tally]) -> Belief:
    flip = _EXPECTED_FLIPS / max(len(positions), 5)
    counts = [tallies.get(position, Tally(0, 0)) for position in positions]
    bad, flips = [0.0] * len(positions), [0.0] * (len(positions) - 1)
    total = mean_rate = 0.0
    for rate in _RATES:
        shows = [(0.0 if hits else 1.0, rate**hits * (1 - rate) ** (runs - hits)) for runs, hits in counts]
        ahead, behind = _sweep(shows, flip), _sweep(shows[::-1], flip)[::-1]
        # Each release's own runs, times the chance of all the runs on one side of it.
        up = [(a[0] * s[0], a[1] * s[1]) for a, s in zip(ahead, shows, strict=True)]
        down = [(b[0] * s[0], b[1] * s[1]) for b, s in zip(behind, shows, strict=True)]
        for n in range(len(positions)):
            bad[n] += up[n][1] * behind[n][1]
            if n:
                flips[n - 1] += flip * (up[n - 1][0] * down[n][1] + up[n - 1][1] * down[n][0])
        total += sum(up[-1])
        mean_rate += rate * sum(up[-1])
    return Belief(
        mean_rate / total,
        {position: chance / total for position, chance in zip(positions, bad, strict=True)},
        {pair: chance / total for pair, chance in zip(pairwise(positions), flips, strict=True)},
    )


def _sweep(shows: Sequence[tuple[float, float]], flip: float) -> list[tuple[float, float]]:
    """For each release, the chance of the runs before it, if it is good and if it is bad."""
    chances = [(1.0, 1.0)]
    for if_good, if_bad in shows[:-1]:
        good, bad = chances[-1][0] * if_good, chances[-1][1] * if_bad
        chances.append((good * (1 - flip) + bad * flip, bad * (1 - flip) + good * flip))
    return chances


def next_run(belief: Belief, tallies: Mapping[int, Tally]) -> int | None:
    """The release to run once more, or None when every boundary is sure."""
    if sum(tally.runs for tally in tallies.values()) >= MOST_RUNS:
        return None
    positions = list(belief.bad)
    doubtful = [end for end in (positions[0], positions[-1]) if 1 - _SURE < belief.bad[end] < _SURE]
    for left, right in belief.flips:
        if (belief.bad[left] > 0.5) != (belief.bad[right] > 0.5):
            if belief.flips[left, right] < _SURE or not (left in tallies and right in tallies):
                # Only near this boundary. Far from it, the prior's slight doubt would never be satisfied.
                doubtful += [n for n in positions if 0.05 < belief.bad[n] < 0.95] + [left, right]
            # The chain's prior favours long stretches, so a good side must also stand on its own runs.
            good = right if belief.bad[left] > 0.5 else left
            if good in tallies and (1 - belief.rate) ** tallies[good].runs > 1 - _SURE:
                doubtful.append(good)
    return max(doubtful, key=lambda n: _information(belief.bad[n], belief.rate), default=None)


def _information(bad: float, rate: float) -> float:
    def entropy(chance: float) -> float:
        return -sum(part * log2(part) for part in (chance, 1 - chance) if part > 0)

    return entropy(bad * rate) - bad * entropy(rate)
