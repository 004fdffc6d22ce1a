"""What the source suggests. It only ever chooses probes: no function here says what a release does."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from triage.model.clue import Clue
from triage.search.edges import Gap
from triage.search.history import History, Mark, Seen, transitions

# The share of the odds that clues may take. When they mislead, the rest still halves the gap every
# few probes: losing 85% of the odds costs log2(1 / 0.15), under three probes.
_TRUST = 0.85
_LEADING = 3
_SHARP = 4
_FEW = 8
_SHORT_LIFE = 2
# A new series brings about this many times the change of a patch release.
_SERIES_START = 4
_REFUTED = 0.5
# The summed squares of clues' weights that earn half of the trust.
_HALF_TRUSTED = 4
# With this chance that the change is at one place, both its sides are run at once.
_WORTH_BOTH_SIDES = 0.6


def _changes(clue: Clue, low: int, high: int) -> list[tuple[int, int]]:
    known = [position for position in range(low, high + 1) if clue.values[position] is not None]
    return [(left, right) for left, right in pairwise(known) if clue.values[left] != clue.values[right]]


def by_the_odds(history: History, seen: Seen, gap: Gap) -> list[int]:
    """A prior for `edges` in a list that has one change in it, such as the commits between two releases."""
    weighed = WeighedClues(history, seen)
    across = weighed.odds(gap[0].start - 1, gap[-1].stop)
    stretch = max(gap, key=lambda each: sum(across[n] for n in range(each.start, each.stop + 1)))
    odds = weighed.odds(stretch.start - 1, stretch.stop)
    likeliest = max(odds, key=odds.__getitem__)
    if odds[likeliest] >= _WORTH_BOTH_SIDES:
        return [position for position in (likeliest - 1, likeliest) if position in stretch]
    below = dict(zip(odds, accumulate(odds.values()), strict=True))
    return [min(stretch, key=lambda position: abs(below[position] - 0.5))]


class WeighedClues:
    """The clues in the light of the probes so far."""

    def __init__(self, history: History, seen: Seen) -> None:
        self._history = history
        self._seen = seen
        self._standing: list[tuple[Clue, dict[str, Mark]]] = []
        for clue in history.clues:
            marks = defaultdict(set)
            for position, mark in seen.items():
                if mark is not Mark.SKIP and (value := clue.values[position]) is not None:
                    marks[value].add(mark)
            # The same code in a good release and a bad one refutes the clue.
            if all(len(both) == 1 for both in marks.values()):
                self._standing.append((clue, {value: only.pop() for value, only in marks.items()}))

    @cached_property
    def _leading(self) -> list[tuple[Clue, dict[str, Mark]]]:
        """Those that tell good from bad, the ones that change least often first."""
        last = len(self._history) - 1
        telling = [
            entry for entry in self._standing if len(set(entry[1].values())) == 2 and entry[0].weight >= 1
        ]
        return sorted(telling, key=lambda entry: len(_changes(entry[0], 0, last)) / entry[0].weight)[
            :_LEADING
        ]

    def explains(self, low: int, high: int) -> bool:
        return any(_changes(clue, low, high) for clue, _ in self._leading)

    def vouches_for(self, position: int, mark: Mark) -> bool:
        """Whether the code that best explains the boundaries is there as in a release which showed this mark."""
        return self._explains_all and any(
            marks.get(clue.values[position] or "") is mark for clue, marks in self._leading[:1]
        )

    @cached_property
    def _explains_all(self) -> bool:
        return all(self.explains(*pair) for pair in transitions(self._seen))

    @cached_property
    def changed_releases(self) -> list[int]:
        """Those in which any of the watched code is new."""
        last = len(self._history) - 1
        return sorted({right for clue in self._history.clues for _, right in _changes(clue, 0, last)})

    def short_lived(self) -> Iterator[int]:
        """The first release with each form of the likeliest code that was soon replaced, and was never run."""
        for clue in (each for each in self._history.clues if each.weight >= _SHARP):
            tried = {None, *(clue.values[position] for position in self._seen)}
            for value, releases in groupby(range(len(clue.values)), key=clue.values.__getitem__):
                if value not in tried and len(spell := list(releases)) <= _SHORT_LIFE:
                    yield spell[0]

    def odds(self, low: int, high: int) -> dict[int, float]:
        """For each release after `low` up to `high`, the chance that the outcome changes with it."""
        plain = {n: self._prior(n) for n in range(low + 1, high + 1)}
        hinted = dict.fromkeys(plain, 0.0)
        standing = {id(clue) for clue, _ in self._standing}
        for clue in self._history.clues:
            # The code that brought a bug need not be the code that cured it, so a refuted clue keeps a voice.
            weight = clue.weight if id(clue) in standing else clue.weight * _REFUTED
            changes = _changes(clue, low, high)
            if not changes or clue.values[changes[0][0]] == clue.values[changes[-1][1]]:
                continue
            if self._seen[high] is Mark.BAD:
                changes.reverse()
            # The first departure from the bad release's code is the likeliest. Code that changes
            # all the time says little, and so do many light clues.
            for rank, (left, right) in enumerate(changes, start=1):
                for n in range(left + 1, right + 1):
                    hinted[n] += (weight / rank / len(changes)) ** 2 / (right - left)
        strength, total = sum(hinted.values()), sum(plain.values())
        # A few light clues are trusted too, if they point at one place. Many agree on any large release.
        agreement = max(hinted.values()) / (strength or 1) if len(self._history.clues) <= _FEW else 0
        trust = _TRUST * max(strength / (strength + _HALF_TRUSTED), agreement**4)
        return {n: (1 - trust) * plain[n] / total + trust * hinted[n] / (strength or 1) for n in plain}

    def _prior(self, position: int) -> float:
        """Reports come soon after a break, and fixes soon after a report, so near is far likelier than far."""
        history = self._history
        return (_SERIES_START if history.opens_series(position) else 1) / abs(position - 0.5 - history.start)
