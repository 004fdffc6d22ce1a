"""What a search shows may change how it should have been made. It is then made again, mostly from the store."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from typing import TypeVar

from triage.findings.support import Unsupported
from triage.model.subject import Subject
from triage.model.symptom import Hang, Output
from triage.oracle.ledger import Ledger
from triage.oracle.oracle import Oracle
from triage.oracle.reproduction import learned_from

_Answer = TypeVar("_Answer")
_MOST_REVISIONS = 4
_FIRST_WAIT = 10
# A run hangs if it takes this many times as long as any that finished.
_HANG_FACTOR = 5
_LONGEST_WAIT = 250


def until_settled(oracle: Oracle, ask: Callable[[Oracle], tuple[_Answer, Oracle]]) -> _Answer:
    """`ask` gives its answer, and the oracle that it ended with."""
    for _ in range(_MOST_REVISIONS):
        notes, was_flaky, overturned = list(oracle.notes), oracle.is_flaky, oracle.ledger.overturned
        try:
            answer, last = ask(oracle)
        except Unsupported:
            # One step may have relied on a pass that another step's repeat then contradicted.
            if oracle.ledger.overturned == overturned:
                raise
        else:
            if (limit := _longer_limit(last)) or _varies_more(last):
                oracle = replace(oracle, time_limit=limit or oracle.time_limit, ledger=Ledger())
            elif last.is_flaky == was_flaky:  # Otherwise a lucky pass may have led it astray.
                return answer
        oracle.notes[:] = notes
    return ask(oracle)[0]


def first_time_limit(subject: Subject) -> float:
    return _FIRST_WAIT if _finds_its_limit(subject) else subject.sought.timeout or subject.options.timeout


def all_notes(oracle: Oracle) -> list[str]:
    """With those on how the runs were made."""
    notes = list(oracle.notes)
    if oracle.is_flaky and not oracle.subject.options.flaky:
        notes.append("It showed the bug on some runs and not on others, so probes were repeated.")
    if isinstance(oracle.judge.symptom, Hang) and _finds_its_limit(oracle.subject):
        seen = "none finished. If it needs longer, say so with --timeout"
        if longest := oracle.ledger.longest_pass:
            seen = f"the slowest that finished took {longest:.1f} s"
        notes.append(f"Runs were stopped after {oracle.time_limit:g} s; {seen}.")
    return notes


def _finds_its_limit(subject: Subject) -> bool:
    return subject.kind == "hang" and not (
        subject.sought.timeout or "timeout" in subject.options.model_fields_set
    )


def _longer_limit(oracle: Oracle) -> int | None:
    if not (isinstance(oracle.judge.symptom, Hang) and _finds_its_limit(oracle.subject)):
        return None
    if longest := oracle.ledger.longest_pass:
        # With room to spare, so that the next run's noise does not raise it again.
        limit = ceil(1.5 * _HANG_FACTOR * longest) if _HANG_FACTOR * longest > oracle.time_limit else 0
    else:
        limit = int(min(_HANG_FACTOR * oracle.time_limit, oracle.subject.options.timeout, _LONGEST_WAIT))
    if limit <= oracle.time_limit:
        return None
    oracle.progress.note(f"{oracle.time_limit:g} s may be too short to tell a hang. Trying {limit} s.")
    return limit


def _varies_more(oracle: Oracle) -> bool:
    """The reporter's environment is run last too, since something that it prints may change only slowly."""
    before, lock = oracle.judge.symptom, oracle.judge.bad_lock
    if not (isinstance(before, Output) and oracle.prober.probes and lock):
        return False
    oracle.once(lock, "as reported, again", purpose="confirm")
    return (learned_from(oracle, lock) or oracle).judge.symptom != before
