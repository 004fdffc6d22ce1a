"""One package's releases, searched with the others held."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.boundaries import examine_boundary
from triage.engine.costs import survey_axis
from triage.engine.drive import drive, together
from triage.engine.measuring import MeasuringProber
from triage.engine.prober import Prober, Purpose
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.findings.ranges import axis_of, make_range
from triage.model.cause import Cause, Unavailable
from triage.model.errors import BadInput
from triage.model.finding import Axis, Boundary, Jump
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins
from triage.model.release import Release
from triage.model.symptom import Output
from triage.releases.evidence import Evidence
from triage.releases.source import AxisSource, Trail
from triage.search import flaky, repetition
from triage.search.bisection import Bisection, Step
from triage.search.history import History, marks
from triage.symptoms import output
from triage.symptoms.error import lacks_a_name

_DOUBTED_RUNS = 3


@dataclass(frozen=True)
class AxisPlan:
    package: str
    window: SpecifierSet = field(default_factory=SpecifierSet)
    holds: Pins = field(default_factory=dict)
    where: str = ""
    """The line or the option that asks for it."""
    first: Sequence[Version] = ()
    """Releases to try before any others."""
    immovable: Collection[str] = ()
    """Pins that do not give way to it, because they are likelier causes and have axes of their own."""
    full: bool = False
    prereleases: bool = False
    exact_edges: bool = False
    newer_pythons: bool = False
    """Run a release that needs a newer Python on one."""


def list_releases(locks: Locks, base: Baseline, plan: AxisPlan) -> list[Release]:
    inside = partial(plan.window.contains, prereleases=True)
    if plan.package == PYTHON:
        listed = [
            Release(p.version)
            for p in locks.pythons.minors(base.python)
            if inside(p.version) or inside(p.minor)
        ]
    else:
        named = (base.version_of(plan.package), *plan.first)
        listed = [
            each
            for each in locks.index.required(plan.package, plan.where)
            if inside(each.version)
            and (plan.prereleases or not each.version.is_prerelease or each.version in named)
        ]
    if not listed:
        raise BadInput(f"{plan.where}: no release of {plan.package} matches '{plan.window}'.")
    return listed


def search_axis(
    prober: Prober,
    locks: Locks,
    evidence: Evidence,
    base: Baseline,
    plan: AxisPlan,
    known: Sequence[Axis] = (),
) -> Axis:
    """`known` are the last finding's axes. Starting from their cells, only what is new needs probes."""
    package, listed = plan.package, list_releases(locks, base, plan)
    held = {name: str(version) for name, version in {**base.pins, **plan.holds}.items() if name != package}
    python = plan.holds.get(PYTHON, base.python.version)
    python = python if len(python.release) > 2 else Version(f"{python}.99")
    pythons = _pythons_for(locks, base, listed, python, newer=plan.newer_pythons)
    releases = [each for each in listed if each.version in pythons]
    if not releases:
        return axis_of(package, held, listed, python, (), listed[-1], {}, None)
    versions, reported = [release.version for release in releases], base.version_of(package)
    start = min(bisect_left(versions, reported) if reported else len(versions), len(versions) - 1)

    def is_same_question(axis: Axis) -> bool:
        return axis.package == package and all(
            held.get(n, str(base.version_of(n))) == v for n, v in axis.held.items()
        )

    def resolve(step: Step) -> Lock:
        pins = {**plan.holds, package: versions[step.position], **pythons[versions[step.position]]}
        lock = locks.vary(
            base, pins, step.way or (Way.LOOSENED if locks.needs.installed or plan.full else Way.HELD)
        )
        if blocking := sorted(base.displaced(lock, pins).keys() & plan.immovable):
            raise Unavailable(
                Cause.CONFLICT, f"does not resolve: it needs another release of {', '.join(blocking)}"
            )
        return lock

    def probe(step: Step) -> Result:
        afresh = step.way is Way.AFRESH and not locks.needs.installed
        result = (prober.measured if isinstance(prober, MeasuringProber) else prober.result)(
            partial(resolve, step), f"{package} {versions[step.position]}{', resolved afresh' * afresh}"
        )
        moved = base.displaced(result.lock, {package, *plan.holds}) if result.lock else {}
        moved |= {name: str(version) for name, version in pythons[versions[step.position]].items()}
        return replace(result, resolved_afresh=afresh, moved=moved)

    def rerun(purpose: Purpose, cell: repetition.Rerun) -> Result:
        if (first := results.get(cell.position)) and first.lock:
            again = prober.result(first.lock, f"{package} {versions[cell.position]}, again", purpose=purpose)
            return replace(again, resolved_afresh=first.resolved_afresh, moved=first.moved)
        results[cell.position] = probe(Step(cell.position))
        return results[cell.position]

    has_frames = prober.sighting and prober.sighting.error and prober.sighting.error.frames
    trail = Trail.of(
        prober.sighting if has_frames or not prober.subject.watch else None,
        prober.subject.program.code,
        package,
        locks.index,
    )
    earlier = next(filter(is_same_question, known), None)
    with ThreadPoolExecutor(1) as reader:
        # The ends are probed whatever the source says, so it is read meanwhile.
        source = reader.submit(AxisSource, evidence, trail, releases, start)

        def history() -> History:
            return History.of(releases, start, source.result().clues, exact_edges=plan.exact_edges)

        def lacks_feature(result: Result) -> bool:
            return bool(result.error and lacks_a_name(result.error, trail.folders))

        first = [Step(versions.index(each)) for each in plan.first if each in versions] + _recalled(
            earlier, versions
        )
        was_flaky = bool(earlier and earlier.failure_rate and len(earlier.releases) == len(listed))
        bisection = Bisection(len(releases), start, history, first, plan.full, lacks_feature, was_flaky)
        belief, jumps = None, tuple[Jump, ...]()
        if isinstance(prober, MeasuringProber):
            results, jumps = survey_axis(prober, bisection, probe, package, versions)
        else:
            results = drive(bisection, probe, prober.jobs)
    # Only a bug that lasts until this Python's last release is worth the downloads for another.
    if results[len(releases) - 1].outcome is Outcome.BUG and not (
        PYTHON in plan.holds or prober.subject.borrows
    ):
        if _pythons_for(locks, base, listed, python, newer=True) != pythons:
            return search_axis(prober, locks, evidence, base, replace(plan, newer_pythons=True), known)
    is_measured = isinstance(prober, MeasuringProber)
    if not (prober.is_flaky or is_measured):
        runs = dict.fromkeys(
            flaky.contradictions(history(), marks(results), source.result().builds), _DOUBTED_RUNS
        )
        for position, wanted in repetition.runs_to_confirm(results, start).items():
            runs[position] = max(wanted, runs.get(position, 0))
        results = drive(partial(repetition.confirm, results, runs), partial(rerun, "confirm"), prober.jobs)
    if not is_measured and (prober.is_flaky or repetition.disagree(results)):
        prober.found_flaky()
        strategy = partial(repetition.repeat, len(releases), dict(results))
        results, belief = drive(strategy, partial(rerun, "again"), prober.jobs)

    def examined(boundary: Boundary) -> Boundary:
        low, high = versions.index(Version(boundary.before)), versions.index(Version(boundary.after))
        boundary = examine_boundary(prober, locks, base, package, boundary, results[low], results[high])
        before, after, change = results[low], results[high], None
        if isinstance(prober.symptom, Output) and before.observation and after.observation:
            change = output.difference(prober.symptom, before.observation, after.observation)
        elif not prober.subject.watch and (package in boundary.cause or not boundary.cause):
            change = source.result().change(low, high, before, after)
        confidence = round(belief.confidence(low, high), 4) if belief else None
        measured = (
            each.confidence
            for each in jumps
            if (each.before, each.after) == (boundary.before, boundary.after)
        )
        return replace(boundary, change=change, confidence=next(measured, confidence))

    axis = axis_of(package, held, listed, python, versions, releases[start], results, belief)
    ranges = [
        make_range(span.first_bad, span.last_bad, together(examined, span.boundaries)) for span in axis.ranges
    ]
    return replace(axis, ranges=tuple(ranges), jumps=jumps)


def _pythons_for(
    locks: Locks, base: Baseline, listed: Sequence[Release], python: Version, *, newer: bool
) -> dict[Version, Pins]:
    """The releases that can be run, each with the Python that it needs in place of this one."""
    found: dict[Version, Pins] = {}
    for release in listed:
        if not release.python_needed(python):
            found[release.version] = {}
        elif newer and (other := locks.pythons.lowest_for([release], base.python)) != base.python:
            found[release.version] = {PYTHON: other.version}
    return found


def _recalled(earlier: Axis | None, versions: Sequence[Version]) -> list[Step]:
    cells = {n: cell for n, each in enumerate(versions) if earlier and (cell := earlier.cells.get(str(each)))}
    steps = [
        Step(n, Way.LOOSENED if cell.moved else Way.HELD)
        for n, cell in cells.items()
        if not cell.inferred or cell.runs
    ]
    return steps + [Step(n, Way.AFRESH) for n, cell in cells.items() if cell.resolved_afresh]
