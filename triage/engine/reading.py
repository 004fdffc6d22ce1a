"""What the source of one package's releases suggests about a subject's failure."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from triage.engine.prober import Prober
from triage.model.observation import Raised
from triage.model.progress import Progress
from triage.model.release import Release
from triage.releases.evidence import Evidence
from triage.releases.index import Index
from triage.releases.source import AxisSource, Trail

# Among fewer releases, clues cannot save the run that it takes to get them.
_WORTH_A_RUN = 12


def read_source(
    prober: Prober, index: Index, evidence: Evidence, package: str, releases: Sequence[Release], start: int
) -> AxisSource:
    subject, sighting = prober.subject, prober.sighting
    error = sighting.error if sighting else None
    is_silent = subject.kind == "output" or bool(error and not subject.watch and _is_a_check(error))
    has_trail = is_silent or not subject.watch or (error and error.frames)
    trail = Trail.of(sighting if has_trail else None, subject.program.code, package, index)
    if is_silent and trail.release and not trail.executed and len(releases) >= _WORTH_A_RUN:
        trail = replace(trail, executed=_calls(prober))
    return AxisSource(evidence, trail, releases, start)


def _is_a_check(error: Raised) -> bool:
    """Whether the user's own code found a result wrong, so that the traceback names no library's."""
    last = error.frames[-1] if error.frames else None
    return error.exception in ("AssertionError", "Failed") or bool(
        last and last.is_own and "raise" in last.source
    )


def _calls(prober: Prober) -> Sequence[tuple[str, int]]:
    """From a run of its own, which is no outcome: being watched slows a subject, and it may notice."""
    assert prober.sighting
    assert prober.sighting.lock
    tracer, lock = copy(prober), prober.sighting.lock
    tracer.subject, tracer.symptom, tracer.progress = (
        replace(prober.subject, instrument="calls"),
        None,
        Progress(),
    )
    result = tracer.known(lock) or tracer.result(lock, "as reported, noting what runs", purpose="confirm")
    return result.observation.readings.calls if result.observation else ()
