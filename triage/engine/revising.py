"""What a search shows may change what it should have looked for. It is then made again, mostly from the store."""

from collections.abc import Callable
from math import ceil
from typing import TypeVar

from triage.engine.prober import Prober
from triage.engine.reproduce import learn_from
from triage.model.symptom import Hang, Output

_Answer = TypeVar("_Answer")
_MOST_REVISIONS = 4
# A run hangs if it takes this many times as long as any that finished.
_HANG_FACTOR = 5
_LONGEST_WAIT = 250


def until_settled(prober: Prober, ask: Callable[[], _Answer]) -> _Answer:
    for _ in range(_MOST_REVISIONS):
        notes, answer = list(prober.notes), ask()
        if not (_needs_longer(prober) or _varies_more(prober)):
            return answer
        prober.symptom, prober.candidates, prober.sighting, prober.notes[:] = None, (), None, notes
    return ask()


def limit_note(prober: Prober) -> str | None:
    if not (isinstance(prober.symptom, Hang) and prober.finds_its_limit):
        return None
    seen = (
        f"the slowest that finished took {prober.longest_pass:.1f} s"
        if prober.longest_pass
        else "none finished. If it needs longer, say so with --timeout"
    )
    return f"Runs were stopped after {prober.time_limit:g} s; {seen}."


def _needs_longer(prober: Prober) -> bool:
    if not (isinstance(prober.symptom, Hang) and prober.finds_its_limit):
        return False
    if prober.longest_pass:
        wanted = _HANG_FACTOR * prober.longest_pass
        # With room to spare, so that the next run's noise does not raise it again.
        limit = ceil(1.5 * wanted) if wanted > prober.time_limit else 0
    else:
        limit = int(min(_HANG_FACTOR * prober.time_limit, prober.subject.options.timeout, _LONGEST_WAIT))
    if limit <= prober.time_limit:
        return False
    prober.progress.note(f"{prober.time_limit:g} s may be too short to tell a hang. Trying {limit} s.")
    prober.time_limit = limit
    return True


def _varies_more(prober: Prober) -> bool:
    """The reporter's environment is run last too, since something that it prints may change only slowly."""
    before = prober.symptom
    if not (isinstance(before, Output) and prober.probes and prober.sighting and prober.sighting.lock):
        return False
    prober.result(prober.sighting.lock, "as reported, again", purpose="confirm")
    learn_from(prober, prober.sighting.lock)
    return prober.symptom != before
