"""Releases that are run whatever the odds say, since a corpus holds too few relapses to teach where they hide."""

from collections.abc import Iterator
from itertools import pairwise

from triage.search.clues import WeighedClues
from triage.search.history import History, Mark, Seen, decisive, stretches, transitions

# Two runs that agree settle this many changes of the watched code between them, or this share of all its changes.
_MOST_CHANGES, _SHARE_OF_CHANGES = 5, 0.1
# Where no source could be read, they settle this many releases, or a quarter of the history.
_LONGEST_UNREAD = 24
_UNDATED_SERIES = 4


def safeguards(history: History, seen: Seen) -> set[int]:
    clues = WeighedClues(history, seen)
    # A maintained branch is always run: its fix may lie in code that no clue watches.
    due = {
        position
        for position, assumed in (*_on_other_branches(history, seen), *_beside_the_report(history, seen))
        if history.was_maintained(position) or not clues.vouches_for(position, assumed)
    }
    return (due - seen.keys()) or set(_between_agreeing_runs(history, clues, seen))


def _between_agreeing_runs(history: History, clues: WeighedClues, seen: Seen) -> Iterator[int]:
    changes = clues.changed_releases()
    most = max(_MOST_CHANGES, _SHARE_OF_CHANGES * len(changes))
    # Before saying that no release is good, it looks harder.
    longest = max(_LONGEST_UNREAD, len(history) / 4) / (1 if Mark.GOOD in seen.values() else 3)
    for low, high in pairwise(decisive(seen)):
        for left, right in stretches(seen, low, high) if seen[low] is seen[high] else ():
            unsettled = [n for n in changes if left < n < right and not clues.vouches_for(n, seen[low])]
            if (suspect := next(clues.suspects(left, right, seen[low]), None)) is not None:
                yield suspect
            elif len(unsettled) > most:
                yield unsettled[len(unsettled) // 2]
            elif not history.clues and right - left > longest:
                yield (left + right) // 2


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
