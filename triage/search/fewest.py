"""The block `fewest`: of the packages that differ between two environments, the least set that makes the difference.

A cell is the first environment with some packages taken from the second.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from triage.model.lock import Lock
from triage.model.observation import Result
from triage.search.clues import by_the_odds
from triage.search.edges import Gap, edges
from triage.search.history import History, Mark, Seen
from triage.search.strategy import Results

Mixture = frozenset[str]


@dataclass(frozen=True)
class Fewest:
    start: Lock
    wanted: Mark
    """What the second environment shows."""
    suspects: Sequence[str]
    """The likeliest first."""
    unlikely: Sequence[str] = ()
    """They are looked at only if the suspects are not enough."""
    with_followers: bool = False
    """What the resolver moves along with them is as suspect as they are. Each then costs a run."""

    def __call__(self, results: Results[Mixture]) -> list[str]:
        """Empty where no mixture that was run shows the difference."""
        suspects = list(self.suspects)
        if self.unlikely and not (suspects and self._flips(results.of(Mixture(suspects)))):
            suspects += self.unlikely
        needed = self._by_prefixes(suspects, results)
        result = results.of(Mixture(needed))
        if not (self._flips(result) and result.lock):
            return []
        moved = [
            n
            for n in (*self.suspects, *self.unlikely)
            if n in {*needed, *self.start.differences(result.lock)}
        ]
        if self.with_followers:
            return self._without_the_idle(moved, results)
        for name in needed if len(moved) > len(needed) else ():
            # It may matter only by what it brings along.
            rest = [other for other in moved if other != name]
            if self._flips(result := results.of(Mixture(rest))) and result.lock:
                if result.lock.version_of(name) == self.start.version_of(name):
                    return replace(self, suspects=rest, unlikely=())(results)
        return self._without_the_idle(needed, results)

    def _flips(self, result: Result) -> bool:
        return Mark.of(result.outcome) is self.wanted

    def _by_prefixes(self, suspects: Sequence[str], results: Results[Mixture]) -> list[str]:
        def look(mixtures: Sequence[Sequence[str]]) -> list[Mark]:
            return [Mark.of(each.outcome) for each in results.of_all(map(Mixture, mixtures))]

        def short_is_likely(seen: Seen, gap: Gap) -> list[int]:
            return by_the_odds(History([0] * (max(seen) + 1), start=0), seen, gap)

        return by_prefixes(suspects, look, self.wanted, short_is_likely)

    def _without_the_idle(self, needed: list[str], results: Results[Mixture]) -> list[str]:
        for name in reversed(needed):
            rest = [other for other in needed if other != name]
            if rest and self._flips(results.of(Mixture(rest))):
                needed = rest
        return needed


def by_prefixes(
    suspects: Sequence[str],
    look: Callable[[Sequence[Sequence[str]]], list[Mark]],
    wanted: Mark,
    prior: Callable[[Seen, Gap], list[int]],
) -> list[str]:
    """Finds the shortest prefix of the suspects that makes the difference, keeps its end, and does so again."""
    needed: list[str] = []

    def of_lengths(lengths: Sequence[int]) -> list[Mark]:
        return look([[*needed, *suspects[:length]] for length in lengths])

    while suspects:
        low, high = edges({0: wanted.opposite, len(suspects): wanted}, of_lengths, prior)[0]
        needed, suspects = [*needed, *suspects[low:high]], suspects[:low]
        if look([needed]) == [wanted]:
            break
    return needed
