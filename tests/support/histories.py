"""The pure search, played against planted histories such as `--ooxx oo-`."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from triage.model.clue import Clue
from triage.oracle.repeats import RUNS_OF_A_FLAKY_REPORT
from triage.search import flaky
from triage.search.bisector import Bisector
from triage.search.history import History, Mark, transitions


def planted(text: str, clues: Sequence[str] = ()) -> tuple[History, list[Mark]]:
    """Spaces part the series, and X is the reporter's release. A clue has one letter for each release."""
    letters = text.replace(" ", "")
    series = [number for number, part in enumerate(text.split()) for _ in part]
    history = History(series, letters.index("X"), clues=[Clue(list(clue), 8) for clue in clues])
    return history, [Mark(letter) for letter in letters.lower()]


def search(history: History, truth: Sequence[Mark], order: random.Random | None = None) -> dict[int, Mark]:
    """With an `order`, only some of each round's probes arrive before the search is asked again."""
    seen: dict[int, Mark] = {}
    while wanted := Bisector(history, seen).next_cells():
        arrived = order.sample(wanted, order.randint(1, len(wanted))) if order else wanted
        if not seen.keys().isdisjoint(arrived):
            raise AssertionError("a probe was asked for twice")
        seen |= {position: truth[position] for position in arrived}
    return seen


class Claim(NamedTuple):
    is_right: bool
    confidence: float


class Trial(NamedTuple):
    claims: list[Claim]
    planted: int
    probes: int


def flaky_trial(chance: random.Random) -> Trial:
    """One history of 10 to 60 releases, whose bug shows in 30 to 90% of runs, searched as the engine does."""
    size, rate = chance.randint(10, 60), chance.uniform(0.3, 0.9)
    first, last = sorted(chance.choices(range(size), k=2))
    history = History([position // 3 for position in range(size)], chance.randint(first, last))
    tallies: dict[int, flaky.Tally] = {}

    def run(position: int) -> None:
        runs, failures = tallies.get(position, (0, 0))
        shows = first <= position <= last and chance.random() < rate
        tallies[position] = flaky.Tally(runs + 1, failures + shows)

    def seen() -> dict[int, Mark]:
        return {position: Mark.BAD if each.failures else Mark.GOOD for position, each in tallies.items()}

    for _ in range(RUNS_OF_A_FLAKY_REPORT):
        if Mark.BAD not in seen().values():
            run(history.start)
    claims = []
    if Mark.BAD in seen().values():
        while wanted := Bisector(history, seen()).next_cells():
            for each in wanted:
                run(each)
        while (chosen := flaky.next_run(belief := flaky.believe(range(size), tallies), tallies)) is not None:
            run(chosen)
        sure = {n: mark for n, mark in seen().items() if mark is Mark.BAD or belief.is_good(n)}
        real = ((first - 1, first), (last, last + 1))
        claims = [Claim(pair in real, belief.confidence(*pair)) for pair in transitions(sure)]
    return Trial(claims, (first > 0) + (last < size - 1), sum(each.runs for each in tallies.values()))
