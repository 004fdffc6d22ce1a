"""The chance that each release is good, bad or untestable, given the probes so far. It only ever chooses probes.

Along each link of the tree, the bug comes or goes with odds that follow from the link's traits. Each
suspect gives the odds in its own way, and counts by how well it has foretold the probes. Whether a
release can be tested spreads in the same manner. The sum over all histories is exact, in two passes.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from math import exp, log, log2
from operator import mul
from pathlib import Path
from typing import NamedTuple

from triage.search.history import History, Mark, Seen
from triage.search.traits import Link, Traits, terms, tree_of

WEIGHTS = Path(__file__).with_name("weights.json")
# No guess is so sure that a probe against it has no say.
_SUREST = 9.0
# The corpus has few held packages. Releases soon part from those, and for good, so that is a guess of its own.
_WALL_ENDS = 0.0005
# The chance of a change where nothing else is known: with a new series, and with a patch release.
_BY_SERIES, _BY_PATCH = 0.08, 0.005
# The log odds that a bug is like none in the corpus, so that only those chances hold.
_UNLIKE = -1.0


class Prior:
    def __init__(self, bug: Traits, testable: Traits) -> None:
        self.bug, self.testable = bug, testable


@cache
def fitted_prior() -> Prior:
    """Written by `python -m benchmarks.corpus_fit`."""
    return Prior(**json.loads(WEIGHTS.read_bytes()))


class _Turn(NamedTuple):
    near: int
    far: int
    ends: float
    """The chance that what holds at the near end does not at the far one."""
    begins: float


_Guess = tuple[float, list[_Turn]]
"""Its log odds, and the turns that it expects."""


class Posterior:
    def __init__(self, history: History, seen: Seen, prior: Prior) -> None:
        """Some release must have shown the bug."""
        root = min((n for n in seen if seen[n] is Mark.BAD), key=lambda n: abs(n - history.start))
        testable, guesses = _chains(history, root, prior)
        self.testable = _mix(testable, {n: mark is not Mark.SKIP for n, mark in seen.items()}, root)
        self.bad = _mix(guesses, {n: m is Mark.BAD for n, m in seen.items() if m is not Mark.SKIP}, root)

    def chance(self, position: int, mark: Mark) -> float:
        testable, bad = self.testable[position], self.bad[position]
        return 1 - testable if mark is Mark.SKIP else testable * (bad if mark is Mark.BAD else 1 - bad)

    def information(self, position: int) -> float:
        """The bits that its probe is expected to tell about where the bug shows."""
        return _entropy(self.chance(position, Mark.BAD))

    def need(self, position: int) -> float:
        """About the chance that the bug begins or ends beside it, so that it must be run whatever else is."""
        sides = [n for n in (position - 1, position + 1) if 0 <= n < len(self.bad)]
        own = self.chance(position, Mark.BAD)
        return min(sum(abs(own - self.chance(n, Mark.BAD)) for n in sides), 1)


def _mix(guesses: Sequence[_Guess], known: Mapping[int, bool], root: int) -> list[float]:
    inferred = [(odds, *_infer(turns, known, root)) for odds, turns in guesses]
    best = max(odds + fit for odds, fit, _ in inferred)
    weights = [exp(odds + fit - best) for odds, fit, _ in inferred]
    total = sum(weights)
    return [
        sum(map(mul, weights, each)) / total for each in zip(*(each[2] for each in inferred), strict=True)
    ]


def _entropy(chance: float) -> float:
    return -sum(part * log2(part) for part in (chance, 1 - chance) if part > 0)


@lru_cache(maxsize=64)
def _chains(history: History, root: int, prior: Prior) -> tuple[list[_Guess], list[_Guess]]:
    """About being testable, and about the bug."""
    links, suspects = tree_of(history, root)

    def odds(weights: Traits, traits: Traits, link: Link) -> list[float]:
        return [_sum(weights, terms(traits, link, holds=holds)) for holds in (True, False)]

    def turn(link: Link, *parts: Sequence[float]) -> _Turn:
        summed = (max(-_SUREST, min(sum(each), _SUREST)) for each in zip(*parts, strict=True))
        return _Turn(link.near, link.far, *(1 / (1 + exp(-each)) for each in summed))

    plain = [odds(prior.bug, link.traits, link) for link in links]
    guesses = [(0.0, list(map(turn, links, plain)))]
    for suspect in suspects:
        own = (odds(prior.bug, traits, link) for traits, link in zip(suspect.along, links, strict=True))
        guesses.append((_sum(prior.bug, suspect.traits.items()), list(map(turn, links, plain, own))))
    fitted = [turn(link, odds(prior.testable, link.traits, link)) for link in links]
    rates = [(link, _BY_SERIES if link.traits["new series"] else _BY_PATCH) for link in links]
    wall = [_Turn(link.near, link.far, rate, _WALL_ENDS) for link, rate in rates]
    unlike = [_Turn(link.near, link.far, rate, rate / 10) for link, rate in rates]
    return [(0.0, fitted), (0.0, wall)], [*guesses, (_UNLIKE, unlike)]


def _sum(weights: Traits, factors: Iterable[tuple[str, float]]) -> float:
    return sum(weights.get(name, 0) * factor for name, factor in factors)


def _infer(turns: Sequence[_Turn], known: Mapping[int, bool], root: int) -> tuple[float, list[float]]:
    """The log chance of what is known, and each release's chance that it holds there. It holds at the root."""
    # How likely the probes at and beyond a release are if it holds there, and if it does not.
    if_so, if_not = (
        [float(known.get(n, case) == case) for n in range(len(turns) + 1)] for case in (True, False)
    )
    fit = 0.0
    for near, far, ends, begins in reversed(turns):
        so, otherwise = if_so[far], if_not[far]
        if so != otherwise:
            fit += log(so + otherwise)
            share = so / (so + otherwise)
            if_so[near] *= (1 - ends) * share + ends * (1 - share)
            if_not[near] *= begins * share + (1 - begins) * (1 - share)
        else:
            fit += log(so)
    chances = [1.0] * (len(turns) + 1)
    for near, far, ends, begins in turns:
        so, otherwise = if_so[far], if_not[far]
        stays = (1 - ends) * so / ((1 - ends) * so + ends * otherwise)
        arrives = begins * so / (begins * so + (1 - begins) * otherwise)
        chances[far] = chances[near] * stays + (1 - chances[near]) * arrives
    return fit + log(if_so[root]), chances
