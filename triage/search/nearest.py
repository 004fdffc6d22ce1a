"""The first acceptable entry of a list in which the nearer ones are better."""

from collections.abc import Mapping


def next_candidate(size: int, accepted: Mapping[int, bool]) -> int | None:
    """Tries 0, 1, 3, 7 and so on, then halves back from the first success. None when done."""
    found = min((position for position, good in accepted.items() if good), default=None)
    failed = max((position for position in accepted if found is None or position < found), default=-1)
    if found is None:
        return min(max(2 * failed + 1, failed + 1), size - 1) if failed < size - 1 else None
    return (failed + found + 1) // 2 if found - failed > 1 else None
