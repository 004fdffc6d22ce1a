"""The strategy between two commits, through branches, cherry-picks and merges. A cell is a commit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from triage.model.clue import Clue
from triage.search.clues import by_the_odds
from triage.search.edges import edges
from triage.search.history import ANYWHERE, History, Mark
from triage.search.strategy import Results


class Graph(Protocol):
    def fork(self, one: str, other: str) -> str | None: ...

    def path(self, ancestor: str, descendant: str) -> list[str]: ...

    def parents(self, commit: str) -> list[str]: ...

    def twin(self, commit: str, fork: str, tip: str) -> str | None: ...


@dataclass(frozen=True)
class Culprits:
    commits: Sequence[str]
    """One, or several where those between do not build or fail in another way."""
    merge: str | None = None
    """The merge that brought it in, whose subject may name the pull request."""
    doubt: str | None = None


def between(
    graph: Graph,
    clues: Callable[[tuple[str, ...]], Sequence[Clue]],
    old: str,
    new: str,
    results: Results[str],
) -> Culprits:
    """One of the two is good and the other bad."""
    search = _Search(graph, clues, results)
    before, fork = search.mark(old), graph.fork(old, new)
    if fork is None:
        return Culprits([], doubt="the two sides share no history")
    if fork == old or search.mark(fork) in (before, Mark.SKIP):
        return search.along(fork, new, before)
    # The older release's own branch made the difference. If the newer one had that change too,
    # by a cherry-pick, then something later undid it.
    on_branch = search.along(fork, old, search.mark(fork))
    twin = graph.twin(on_branch.commits[-1], fork, new)
    if twin and search.mark(twin) is before:
        return search.along(twin, new, before)
    return replace(
        on_branch, doubt="the difference was made on the older release's own branch, which the newer lacks"
    )


@dataclass(frozen=True)
class _Search:
    graph: Graph
    clues: Callable[[tuple[str, ...]], Sequence[Clue]]
    results: Results[str]

    def mark(self, commit: str) -> Mark:
        return Mark.of(self.results.of(commit).outcome)

    def along(self, old: str, new: str, before: Mark) -> Culprits:
        """`old` is taken to be `before`, and `new` the opposite. Each is run if the answer rests on it."""
        chain = tuple(self.graph.path(old, new))

        def look(positions: Sequence[int]) -> list[Mark]:
            return [Mark.of(each.outcome) for each in self.results.of_all(chain[n] for n in positions)]

        prior = partial(by_the_odds, History([0] * len(chain), ANYWHERE, clues=self.clues(chain)))
        # Where it changes more than once, the last change is the one that the newer release has.
        low, high = edges({0: before, len(chain) - 1: before.opposite}, look, prior)[-1]
        candidates = chain[low + 1 : high + 1]
        if (self.mark(chain[low]), self.mark(chain[high])) != (before, before.opposite):
            return Culprits(
                candidates, doubt="the commit at which the branches part does not show either outcome"
            )
        if high - low > 1:
            return Culprits(
                candidates, doubt="the commits before the last of these do not build, or fail in another way"
            )
        return self._into_merge(chain[low], chain[high], before) or Culprits(candidates)

    def _into_merge(self, parent: str, commit: str, before: Mark) -> Culprits | None:
        """None where it is no merge, or where neither side alone has the change."""
        for side in self.graph.parents(commit):
            fork = self.graph.fork(parent, side)
            if side == parent or not fork or fork == side or self.mark(side) is before:
                continue
            if self.mark(side) is Mark.SKIP:
                return Culprits(
                    [*self.graph.path(fork, side)[1:], commit], doubt="the merged branch cannot be run"
                )
            found = self.along(fork, side, before)
            if not found.doubt or self.mark(fork) is before:
                return replace(found, merge=found.merge or commit)
        return None
