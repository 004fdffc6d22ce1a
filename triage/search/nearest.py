"""The first release of a list that can be advised, where the nearer ones are better."""

from triage.model.observation import Result
from triage.search.strategy import Results


def nearest(size: int, results: Results[int]) -> tuple[int, Result] | None:
    """Tries 0, 1, 3, 7 and so on, then halves back from the first success."""
    failed, found = -1, None
    while (size if found is None else found) - failed > 1:
        position = (
            min(max(2 * failed + 1, failed + 1), size - 1) if found is None else (failed + found + 1) // 2
        )
        if results.of(position).is_advisable:
            found = position
        else:
            failed = position
    return None if found is None else (found, results.of(found))
