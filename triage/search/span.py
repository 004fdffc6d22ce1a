"""Finding the releases of one package on which a subject works, and the lowest that work together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from triage.model.observation import Outcome
from triage.search.edges import edges, next_probes, strides
from triage.search.forecast import Foresee, at_the_foreseen
from triage.search.strategy import Results, Wanted

MOST_RUN_WHOLE = 32
"""Up to this many releases between the bounds are all run, since nothing else finds a single bad one."""
_FAILURES_TO_GIVE_UP = 4


@dataclass(frozen=True)
class Span:
    """A strategy over releases' positions. Its answer is the outcome of each that was run or can be inferred."""

    count: int
    start: int
    landmarks: Sequence[int] = ()
    """Always run: the ends of what is declared."""
    series_starts: Sequence[int] = ()
    """The first release of each minor series, where most breaks come."""
    full: bool = False
    foresee: Foresee | None = None

    def __call__(self, results: Results[int]) -> dict[int, Outcome]:
        results.of_all(range(self.count) if self.full else {self.start, self.count - 1, *self.landmarks})
        known = {at: result.outcome for at, result in sorted(results.known.items())}
        passes = [at for at, outcome in known.items() if outcome is Outcome.PASS]
        low, high = (passes[0], passes[-1]) if passes else (self.start, self.start)
        wanted = [*self._outward(known, low, -1), *self._outward(known, high, 1)]
        # A release that cannot be tried says nothing of its neighbours, unless the next run is such a one too.
        wanted += next_probes(known, at_the_foreseen(self.foresee, results.known))
        if wanted := wanted or [at for at in self._inside(low, high) if at not in known]:
            raise Wanted(wanted)
        for a, b in pairwise(list(known)):
            known |= dict.fromkeys(range(a, b), known[a])
        return known

    def _outward(self, known: Mapping[int, Outcome], edge: int, direction: int) -> list[int]:
        """The next release to run beyond the outermost pass. One failure there may be a single bad release."""
        failures = 0
        for step in strides(1, 2, self.count - 1 - edge if direction > 0 else edge):
            at = edge + direction * step
            if at not in known:
                return [at]
            failures += known[at] is Outcome.BUG
            if failures == _FAILURES_TO_GIVE_UP:
                break
        return []

    def _inside(self, low: int, high: int) -> list[int]:
        if high - low < MOST_RUN_WHOLE:
            return list(range(low, high))
        starts = [at for at in self.series_starts if low < at < high]
        # By position in the whole history, so that a new release does not shift the choice.
        stride = 2 ** ((high - low) // MOST_RUN_WHOLE).bit_length()
        evenly = [at for at in range(low, high) if at % stride == 0]
        return [*evenly, *(starts if len(starts) <= MOST_RUN_WHOLE else ())]


Choice = tuple[tuple[str, str], ...]
"""Packages, each with a version."""


def lowest_together(
    working: Mapping[str, Sequence[str]], results: Results[Choice]
) -> tuple[Choice, list[Choice]]:
    """`working` has each package's releases that work by themselves, from its lowest to the installed one.

    Returns the lowest that work at once, and the failing choices just below them.
    """
    floor = tuple((name, versions[0]) for name, versions in working.items())
    if results.of(floor).outcome is Outcome.PASS:
        return floor, []
    chosen: Choice = ()
    blocked = []
    for name, versions in working.items():
        choices = [(*chosen, (name, version)) for version in versions]
        at = _first_pass(choices, results)
        if at and results.of(choices[at - 1]).outcome is Outcome.BUG:
            blocked.append(choices[at - 1])
        chosen = choices[at] if at < len(choices) else chosen
    return chosen, blocked


def _first_pass(choices: Sequence[Choice], results: Results[Choice]) -> int:
    """The length of the list if there is none."""

    def look(positions: Sequence[int]) -> list[bool]:
        return [each.outcome is Outcome.PASS for each in results.of_all(choices[n] for n in positions)]

    return 0 if look([0])[0] else edges({0: False, len(choices): True}, look)[0][1]
