"""A draft written to a file, as a scenario."""

from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from triage.drafting.brief import Drafted
from triage.drafting.candidate import Candidate
from triage.intake.code import imported_modules
from triage.model.cause import Unavailable
from triage.model.errors import BadInput
from triage.model.files import write_atomically
from triage.model.finding import Finding
from triage.model.lock import Lock
from triage.model.names import distribution
from triage.model.observation import Outcome
from triage.model.pins import PYTHON
from triage.model.scenario import Scenario, load_scenario
from triage.oracle.workbench import Workbench
from triage.questions.bisect import bisect
from triage.questions.question import Question
from triage.reports.drafter import subject_of
from triage.search.suspects import rank_suspects
from triage.subjects.scenario import scenario_subject

_NO_SCRIPT = "raise SystemExit(125)  # The report has no script. Write one that raises when the bug is there."


def write_draft(bench: Workbench, drafted: Drafted, path: Path) -> None:
    best, written_at = drafted.best, drafted.brief.written_at
    candidate = replace(best.candidate, code=best.candidate.code or _NO_SCRIPT)
    if best.lock:
        # Only pins are searched in a scenario.
        seen = best.result.observation if best.result and best.is_reproduced else None
        suspects = rank_suspects(seen.errors, seen.imported, lambda _: "").pointed if seen else []
        candidate = candidate.pinned_to(best.lock, suspects)
    for name, requirement in () if best.lock else candidate.requirements.items():
        usable = [each for each in bench.index_for().releases(name) if not each.yanked]
        then = [each for each in usable if not (written_at and each.uploaded and each.uploaded > written_at)]
        if fitting := list(requirement.specifier.filter(each.version for each in then or usable)):
            candidate = candidate.requiring(Requirement(f"{name}=={fitting[-1]}"))
    _write(candidate.scenario(path, drafted.brief.options), path)


def keep_answered(
    bench: Workbench, drafted: Drafted, shortest: Candidate, finding: Finding, path: Path
) -> Finding:
    """It becomes a known bug by the runs of the scenario that was written."""
    brief, lock = drafted.brief, drafted.best.lock
    assert lock
    axes = {
        each.package: f">={Version(each.releases[0]).public}" for each in finding.axes if not each.symptom
    }
    needed = {*axes, *map(distribution, imported_modules(shortest.code))}
    candidate = shortest.pinned_to(lock, sorted(axes.keys() - {PYTHON}))
    for name in [each for each in candidate.requirements if each not in needed]:
        if _fails_too(bench, drafted, fewer := candidate.without(name), lock):
            candidate = fewer
    _write(candidate.scenario(path, {**brief.options, "axes": axes}), path)
    # A pin that overrides others cannot be moved.
    if axes and not candidate.forced:
        saved = scenario_subject(load_scenario(path), bench.snapshots)
        saved = replace(saved, variables=brief.variables, draft=finding.draft)
        again = bisect(bench, saved, Question(advise=True, latest=False))
        told = again if any(axis.has_boundary for axis in again.axes) else finding
        finding = replace(told, probes=finding.probes + again.probes, repeats=finding.repeats + again.repeats)
    return replace(finding, notes=(*finding.notes, f"Saved as {path}."))


def _fails_too(bench: Workbench, drafted: Drafted, candidate: Candidate, reported: Lock) -> bool:
    """A pin that holds its package to another release than the date would is kept, and costs no download."""
    oracle = bench.oracle(subject_of(candidate, drafted.brief, bench))
    try:
        lock = oracle.baselines.as_declared().lock
    except Unavailable:
        return False
    is_part = lock.packages.items() <= reported.packages.items()
    return is_part and oracle.once(lock, "with fewer pins").outcome is Outcome.BUG


def _write(scenario: Scenario, path: Path) -> None:
    files = {path.parent / name: data for name, data in scenario.companions.items()}
    files[path] = scenario.source.encode()
    for each, data in files.items():
        if each.exists() and each.read_bytes() != data:
            raise BadInput(f"{each} exists already, and was left as it is. Choose another name or folder.")
    for each, data in files.items():
        write_atomically(each, data)
