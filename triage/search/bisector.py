"""From the probes so far to the releases worth probing next.

The answer depends on nothing but the arguments, so a search can be resumed, run in parallel, or
simulated. With `.` for a release that was not run, and the reporter's in capitals:

    ....X....    both ends first
    o...X...-    then the gaps beside the bad release are halved, by the odds that the clues give
    o.oxX-.o-    a gap between good and bad is run in full, since a skip there hides nothing
    o.oxX-oo-    done, unless another series may hold a back-port or a relapse
"""

from bisect import bisect
from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise

from triage.search.clues import WeighedClues
from triage.search.history import History, Mark, Seen, decisive, stretches, transitions

# Beyond this many skips between a good release and a bad one, the rest are sampled.
_LONGEST_FULL_GAP = 32
# Two releases that agree vouch for this many between them, or a quarter of the history.
_LONGEST_INFERRED = 24
# Where the clues hold, one sample this far past a boundary stands for the end of the usable history.
_USABLE_SAMPLE = 6
_UNDATED_SERIES = 4


def next_cells(
    history: History, seen: Seen, running: Collection[int] = (), *, full: bool = False
) -> list[int]:
    """Positions that can be probed beside the running ones. With none of either, the search is over."""
    last, taken = len(history) - 1, {*seen, *running}
    if full:
        return sorted(set(range(last + 1)) - taken, key=lambda position: abs(position - history.start))
    if ends := sorted({0, history.start, last} - taken):
        return ends
    weighed, settled = WeighedClues(history, seen), decisive(seen)
    narrowing = [*_close_transitions(weighed, seen), *_find_open_edges(history, weighed, seen)]
    # A running probe may make another one in its gap needless.
    busy = {bisect(settled, position) for position in running}
    # Checks are placed by the boundaries, so they wait until those stand.
    wanted = narrowing if narrowing or running else _checks(history, weighed, seen)
    return sorted({position for position in wanted if bisect(settled, position) not in busy} - taken)


def close_gap(history: History, seen: Seen) -> list[int]:
    """Only the probes that bring good and bad together, for a history with one change in it."""
    return sorted(set(_close_transitions(WeighedClues(history, seen), seen)))


def _split(weighed: WeighedClues, low: int, high: int) -> list[int]:
    odds = weighed.odds(low, high)
    likeliest = max(odds, key=odds.__getitem__)
    if odds[likeliest] >= 0.6:
        return [position for position in (likeliest - 1, likeliest) if low < position < high]
    below = dict(zip(odds, accumulate(odds.values()), strict=True))
    return [min(range(low + 1, high), key=lambda position: abs(below[position] - 0.5))]


def _close_transitions(weighed: WeighedClues, seen: Seen) -> Iterator[int]:
    for low, high in transitions(seen):
        open_stretches = list(stretches(seen, low, high))
        if sum(low < position < high for position in seen) == 1:
            # One skip is usually a lone broken release, so only its likelier side is tried next.
            odds = weighed.odds(low, high)
            open_stretches.sort(key=lambda pair: -sum(odds[n] for n in range(pair[0] + 1, pair[1] + 1)))
            del open_stretches[1:]
        for left, right in open_stretches:
            between_skips = seen[left] is seen[right]
            if not between_skips or (right - left) * _LONGEST_FULL_GAP > high - low:
                yield from _split(weighed, left, right)


def _find_open_edges(history: History, weighed: WeighedClues, seen: Seen) -> Iterator[int]:
    """Where the bug runs into releases that cannot be tested, the last one that shows it is found."""
    known = decisive(seen)
    for left, right in stretches(seen, 0, len(history) - 1) if known else ():
        if (right == known[0] and seen[right] is Mark.BAD) or (left == known[-1] and seen[left] is Mark.BAD):
            yield from _split(weighed, left, right)


def _checks(history: History, weighed: WeighedClues, seen: Seen) -> Iterator[int]:
    known = decisive(seen)
    if Mark.BAD not in seen.values():
        yield from _sample_outward(seen, history.start, 0, len(history) - 1)
        return
    for edge, low, high in ((known[0], 0, known[0]), (known[-1], known[-1], len(history) - 1)):
        if seen[edge] is Mark.BAD:
            yield from _sample_outward(seen, edge, low, high)
        else:
            yield from _sample_usable_end(history, weighed, seen, low, high)
    for low, high in pairwise(known):
        for left, right in stretches(seen, low, high) if seen[low] is seen[high] else ():
            yield from _sample_inside(history, weighed, seen, left, right, seen[low])
    for position, assumed in _other_series(history, seen):
        # The sharpest clue is enough where the dates do not suggest two branches.
        own, previous = history.time(position), history.time(max(position - 1, 0))
        in_order = bool(own and previous and own > previous) and history.opens_series(position)
        # A maintained branch is always run: its fix may lie in code that no clue watches.
        if history.was_maintained(position) or not weighed.vouches_for(
            position, assumed, strictly=not in_order
        ):
            yield position


def _sample_outward(seen: Seen, origin: int, low: int, high: int) -> Iterator[int]:
    """Looks for a usable release among skips, ever more thinly with the distance."""
    # Before saying that no release is good, it looks twice as hard.
    thinning = 4 if Mark.GOOD in seen.values() else 2
    for left, right in stretches(seen, low, high):
        near, far = sorted((abs(left - origin), abs(right - origin)))
        if far > (2 if near < 4 else thinning) * near:
            distance = min(max(round((max(near, 1) * far) ** 0.5), near + 1), far - 1)
            yield origin + (distance if left >= origin else -distance)


def _sample_usable_end(
    history: History, weighed: WeighedClues, seen: Seen, low: int, high: int
) -> Iterator[int]:
    """Looks for more of the bug between the outermost good release and the skips beyond it."""
    for left, right in stretches(seen, low, high):
        if seen[left] is seen[right]:
            continue
        good, inside = left if seen[left] is Mark.GOOD else right, range(left + 1, right)
        reach = min(abs(good - position) for position, mark in seen.items() if mark is Mark.BAD)
        vouched = sum(weighed.vouches_for(n, Mark.GOOD, strictly=False) for n in inside) > len(inside) / 2
        misses = sum(low < position < high for position in seen)
        # Forward, where a relapse would lie, is worth more samples than backward.
        if good == left and not vouched:
            wanted = misses < 2 and reach < _LONGEST_INFERRED
        else:
            wanted = not misses and reach < _USABLE_SAMPLE < len(inside)
        if (suspect := next(weighed.suspects(left, right, Mark.GOOD), None)) is not None:
            yield suspect
        elif wanted or history.exact_edges:
            # Held pins work with their contemporaries, so the edge is likelier to be near.
            step = min(len(inside) // 2 + 1, max(_USABLE_SAMPLE, 2 * reach))
            yield good + (step if good == left else -step)


def _sample_inside(
    history: History, weighed: WeighedClues, seen: Seen, left: int, right: int, assumed: Mark
) -> Iterator[int]:
    # Before saying that no release is good, it looks three times as hard.
    middle, closeness = (left + right) // 2, 1 if Mark.GOOD in seen.values() else 3
    if (suspect := next(weighed.suspects(left, right, assumed), None)) is not None:
        yield suspect
    elif (right - left) * closeness > max(_LONGEST_INFERRED, len(history) / 4):
        if not weighed.vouches_for(middle, assumed, strictly=False):
            yield middle


def _other_series(history: History, seen: Seen) -> Iterator[tuple[int, Mark]]:
    """Releases that version order puts in the wrong place, each with the mark that it is assumed to have."""
    for low, high in transitions(seen):
        if seen[high] is Mark.GOOD:
            # A fix made on a release branch may be missing from the next series.
            following = history.series_of(high).stop
            if following < len(history) and not history.opens_series(high):
                yield following, Mark.GOOD
        elif history.opens_series(high) or high - low > 1:
            # And the good release before a break may be such a fix.
            yield from ((position, Mark.GOOD) for position in _before_a_back_port(history, low))
    bad = {
        n
        for low, high in pairwise(decisive(seen))
        if seen[low] is seen[high] is Mark.BAD
        for n in range(low, high)
    }
    closing = [n for n in sorted(bad) if history.opens_series(n + 1) and not history.opens_series(n)]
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
