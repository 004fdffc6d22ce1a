"""What the source of one package's releases suggests about a subject's failure."""

from collections.abc import Sequence
from dataclasses import replace

from triage.model.observation import Raised
from triage.model.progress import Progress
from triage.model.release import Release
from triage.oracle.oracle import Oracle
from triage.releases.source import AxisSource, Trail

# Among fewer releases, clues cannot save the run that it takes to get them.
_WORTH_A_RUN = 12


def read_source(oracle: Oracle, package: str, releases: Sequence[Release], start: int) -> AxisSource:
    subject, sighting = oracle.subject, oracle.judge.sighting
    error = sighting.error if sighting else None
    is_silent = subject.kind == "output" or bool(error and not subject.watch and _is_a_check(error))
    has_trail = is_silent or not subject.watch or (error and error.frames)
    trail = Trail.of(sighting if has_trail else None, subject.program.code, package, oracle.locker.index)
    if is_silent and trail.release and not trail.executed and len(releases) >= _WORTH_A_RUN:
        trail = replace(trail, executed=_calls(oracle))
    return AxisSource(oracle.evidence, trail, releases, start)


def _is_a_check(error: Raised) -> bool:
    """Whether the user's own code found a result wrong, so that the traceback names no library's."""
    last = error.frames[-1] if error.frames else None
    return error.exception in ("AssertionError", "Failed") or bool(
        last and last.is_own and "raise" in last.source
    )


def _calls(oracle: Oracle) -> Sequence[tuple[str, int]]:
    tracer, lock = replace(oracle.watching("calls"), progress=Progress()), oracle.judge.bad_lock
    assert lock
    result = tracer.known(lock) or tracer.once(lock, "as reported, noting what runs", purpose="confirm")
    return result.observation.readings.calls if result.observation else ()
