"""The first release of a list that can be advised, where the nearer ones are better."""

from triage.model.observation import Result
from triage.model.symptom import fail_alike
from triage.search.strategy import Results


def nearest(size: int, results: Results[int]) -> tuple[int, Result] | None:
    """Tries 0, 1, 3, 7 and so on, or the last once two fail alike. Then it halves back from the first success."""
    failed, found, is_walled = -1, None, False
    while (size if found is None else found) - failed > 1:
        ahead = size if is_walled else max(2 * failed + 1, failed + 1)
        position = min(ahead, size - 1) if found is None else (failed + found + 1) // 2
        if results.of(position).is_advisable:
            found = position
        else:
            ran = failed >= 0 and results.of(failed).observation
            is_walled, failed = bool(ran and fail_alike(results.of(failed), results.of(position))), position
    return None if found is None else (found, results.of(found))
