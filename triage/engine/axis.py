"""One package's releases, searched with the others held."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.boundaries import examine_boundary
from triage.engine.cells import AxisCells
from triage.engine.confirming import confirmed
from triage.engine.costs import survey_axis
from triage.engine.drive import drive, together
from triage.engine.following import Following
from triage.engine.measuring import MeasuringProber
from triage.engine.prober import Prober
from triage.engine.reading import read_source
from triage.engine.steering import Steering
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.findings.ranges import axis_of, make_range
from triage.model.errors import BadInput
from triage.model.finding import Axis, Boundary, Jump
from triage.model.lock import Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins
from triage.model.release import HEAVY_BYTES, Release
from triage.model.symptom import Output
from triage.releases.evidence import Evidence
from triage.search import flaky
from triage.search.bisection import Bisection, Step
from triage.search.history import History, Seen
from triage.symptoms import output
from triage.symptoms.error import lacks_a_name

# Where the probe of a release with a wheel costs 1.
_COST_OF_A_BUILD = 2.0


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
    large: Collection[str] = ()
    """Pins that do not give way either, because another release of them is a large download."""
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

    cells = _cells(prober, locks, evidence, base, plan, releases, pythons)
    earlier = next(filter(is_same_question, known), None)
    with ThreadPoolExecutor(1) as reader:
        # The newest release is probed whatever the source says, so that is read meanwhile.
        source = reader.submit(read_source, prober, locks.index, evidence, package, releases, start)

        @cache
        def history() -> History:
            return replace(_history(prober, base, package, releases, start), clues=source.result().clues)

        def lacks_feature(result: Result) -> bool:
            return bool(result.error and lacks_a_name(result.error, source.result().folders))

        def doubts(seen: Seen) -> list[int]:
            return flaky.contradictions(history(), seen, source.result().builds)

        wanted = dict.fromkeys([*plan.first, *prober.hunches.get(package, ())])
        first = [Step(versions.index(each)) for each in wanted if each in versions]
        bisection = Bisection(
            len(releases),
            start,
            history,
            first + _recalled(earlier, versions),
            plan.full,
            lacks_feature,
            recall_only=bool(earlier and earlier.failure_rate and len(earlier.releases) == len(listed)),
            exact_edges=plan.exact_edges and not prober.is_dear,
        )
        belief, jumps = None, tuple[Jump, ...]()
        if isinstance(prober, MeasuringProber):
            results, jumps = survey_axis(prober, bisection, cells.probe, package, versions)
        else:
            bisection = replace(bisection, idle=lambda: prober.idle * prober.is_dear)
            search = partial(drive, bisection, cells.probe, prober.jobs)
            results, belief = confirmed(
                cells, search, start, doubts, lambda *sides: source.result().change(*sides)
            )
    # Only a bug that lasts until this Python's last release is worth the downloads for another.
    is_unfixed = (newest := results.get(len(releases) - 1)) and newest.outcome is Outcome.BUG
    if is_unfixed and not (PYTHON in plan.holds or prober.subject.borrows):
        if _pythons_for(locks, base, listed, python, newer=True) != pythons:
            wider = replace(plan, newer_pythons=True, first=[versions[n] for n in results])
            return search_axis(prober, locks, evidence, base, wider, known)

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


def _cells(
    prober: Prober,
    locks: Locks,
    evidence: Evidence,
    base: Baseline,
    plan: AxisPlan,
    releases: Sequence[Release],
    pythons: Mapping[Version, Pins],
) -> AxisCells:
    package, takes_shortcuts = plan.package, prober.is_dear and not plan.full
    # The user's own environment stays as it is, and a package with an axis of its own is not carried along another.
    staying = {package, *plan.holds, *plan.immovable, *(prober.subject.options.axes or ())}
    can_follow = not (locks.needs.installed or prober.subject.watch or package == PYTHON)
    movable = sorted(base.pins.keys() - staying) if can_follow else []
    return AxisCells(
        prober,
        locks,
        base,
        package,
        releases,
        [{**plan.holds, package: each.version, **pythons[each.version]} for each in releases],
        plan.holds.keys(),
        plan.immovable,
        plan.large,
        Way.LOOSENED if locks.needs.installed or plan.full else Way.HELD,
        Steering(prober, package, is_on=takes_shortcuts),
        Following(locks.index, evidence, base, package, movable, prober.hints),
        foresees=takes_shortcuts,
    )


def _history(
    prober: Prober, base: Baseline, package: str, releases: Sequence[Release], start: int
) -> History:
    python = base.python.version
    unbuilt = {n for n, each in enumerate(releases) if each.files and not each.has_wheel_for(python)}
    costs = dict.fromkeys(unbuilt, _COST_OF_A_BUILD) | {
        n: 1 + each.size_for(python) / HEAVY_BYTES
        for n, each in enumerate(releases)
        if each.is_heavy(python) and not prober.has_downloaded(package, each.version)
    }
    return replace(
        History.of(releases, start, base.as_of, unbuilt), costs=costs, large=costs.keys() - unbuilt
    )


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
