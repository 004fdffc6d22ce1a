"""Releases that are run whatever the odds say, since a corpus holds too few relapses to teach where they hide."""

from bisect import bisect
from collections.abc import Collection, Iterator
from itertools import pairwise

from triage.search.clues import WeighedClues
from triage.search.history import History, Mark, Seen, decisive, stretches, transitions

# Two runs that agree settle this many changes of the watched code between them, or this share of all its changes.
_MOST_CHANGES, _SHARE_OF_CHANGES = 3, 0.1
# Where no source could be read, they settle this many releases, or a quarter of the history.
_LONGEST_UNREAD = 24
_UNDATED_SERIES = 4
# After more untestable releases than this on one side, nothing behind them is tried.
_MOST_MISSES = 2


def safeguards(history: History, seen: Seen, walled: Collection[int] = ()) -> set[int]:
    clues = WeighedClues(history, seen)
    # A maintained branch is always run: its fix may lie in code that no clue watches.
    due = {
        position
        for position, assumed in (*_on_other_branches(history, seen), *_beside_the_report(history, seen))
        if history.was_maintained(position) or not clues.vouches_for(position, assumed)
    }
    return (
        (due - seen.keys())
        # Gigabytes are too much to fetch for a mere sample.
        or set(_between_agreeing_runs(history, clues, seen)).difference(history.large)
        or set(_soon_undone(history, clues, seen)).difference(seen, walled, history.large)
        or set(_beyond_the_outermost_pass(history, clues, seen, walled))
    )


def _most_changes(clues: WeighedClues) -> float:
    return max(_MOST_CHANGES, _SHARE_OF_CHANGES * len(clues.changed_releases))


def _between_agreeing_runs(history: History, clues: WeighedClues, seen: Seen) -> Iterator[int]:
    changes = clues.changed_releases
    # Before saying that no release is good, it looks harder.
    longest = max(_LONGEST_UNREAD, len(history) / 4) / (1 if Mark.GOOD in seen.values() else 3)
    for low, high in pairwise(decisive(seen)):
        for left, right in stretches(seen, low, high) if seen[low] is seen[high] else ():
            unsettled = [n for n in changes if left < n < right and not clues.vouches_for(n, seen[low])]
            if len(unsettled) > _most_changes(clues):
                yield unsettled[len(unsettled) // 2]
            elif not history.clues and right - left > longest:
                yield (left + right) // 2


def _soon_undone(history: History, clues: WeighedClues, seen: Seen) -> Iterator[int]:
    """A fresh fix is the change most often taken back. A yanked release, or code that did not last, hints at one."""
    known, changes = decisive(seen), clues.changed_releases
    after_fixes = [high + 1 for _, high in transitions(seen) if seen[high] is Mark.GOOD]
    for position in (
        *(n for n in after_fixes if n in changes or (not history.clues and n < len(history))),
        *(n for n in history.yanked if known[0] < n < known[-1] and n in changes and n + 1 in changes),
        *clues.short_lived(),
    ):
        if not clues.vouches_for(position, seen[known[max(bisect(known, position) - 1, 0)]]):
            yield position


def _beyond_the_outermost_pass(
    history: History, clues: WeighedClues, seen: Seen, walled: Collection[int]
) -> Iterator[int]:
    """Another range may lie between that pass and the releases that cannot be tested, or behind a few of them."""
    known, changes = decisive(seen), set(clues.changed_releases if history.clues else range(len(history)))
    most = _most_changes(clues) if history.clues else _LONGEST_UNREAD / 2
    for edge, outward in ((known[0], range(known[0])[::-1]), (known[-1], range(known[-1] + 1, len(history)))):
        misses = [step for step, position in enumerate(outward) if position in seen]
        parts = [outward[low + 1 : high] for low, high in pairwise([-1, *misses, len(outward)])]
        for part in parts[: 1 if len(misses) > _MOST_MISSES else 2] if seen[edge] is Mark.GOOD else ():
            # A build or a large download is too dear for so slight a chance.
            new = [
                n for n in part if n + (n < edge) in changes and n not in walled and n not in history.costs
            ]
            if len(new) > most:
                yield new[len(new) // 2]
                break


def _beside_the_report(history: History, seen: Seen) -> Iterator[tuple[int, Mark]]:
    """People report the release that broke, and the next one often mends it, whatever came long before or after."""
    if seen.get(history.start) is Mark.BAD:
        yield from ((n, Mark.BAD) for n in (history.start - 1, history.start + 1) if 0 <= n < len(history))


def _on_other_branches(history: History, seen: Seen) -> Iterator[tuple[int, Mark]]:
    """Releases that version order may put in the wrong place, each with the mark that it is assumed to have."""
    for low, high in transitions(seen):
        if seen[high] is Mark.GOOD:
            # A fix made on a release branch may be missing from the next series.
            following = history.series_of(high).stop
            if following < len(history) and not history.opens_series(high):
                yield following, Mark.GOOD
        elif history.opens_series(high) or high - low > 1:
            # And the good release before a break may be such a fix.
            yield from ((position, Mark.GOOD) for position in _before_a_back_port(history, low))
    closing = [
        n
        for low, high in pairwise(decisive(seen))
        if seen[low] is seen[high] is Mark.BAD
        for n in range(low, high)
        if history.opens_series(n + 1) and not history.opens_series(n)
    ]
    for position in closing:
        # The reporter's series, or one that went on after the next began, may have had a fix of its own.
        if position in history.series_of(history.start) or history.was_maintained(position):
            yield position, Mark.BAD
    undated = [position for position in closing if not history.time(position)]
    yield from ((position, Mark.BAD) for position in undated[-_UNDATED_SERIES:])


def _before_a_back_port(history: History, good: int) -> Iterator[int]:
    series, reported = history.series_of(good), history.time(history.start)
    yield series.start
    earlier = [n for n in range(series.start, good) if reported and (history.time(n) or reported) < reported]
    if earlier and (history.time(good) or 0) > (reported or 0):
        yield earlier[-1]
