"""One package's releases, searched with the others held: its boundaries, made sure of and explained."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.findings.ranges import axis_of, with_boundaries
from triage.model.errors import BadInput
from triage.model.finding import Axis, Boundary, Jump, SourceChange
from triage.model.lock import Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins
from triage.model.release import HEAVY_BYTES, Release
from triage.model.symptom import Output
from triage.oracle.cost_judge import CostJudge
from triage.oracle.loop import together
from triage.questions.axis_probes import AxisProbes, search_until_sure
from triage.questions.boundaries import examine_boundary
from triage.questions.costs import survey_axis
from triage.questions.inquiry import Inquiry
from triage.questions.missing_name import forecast
from triage.questions.source_clues import read_source
from triage.releases.source import AxisSource
from triage.search.bisection import Bisection, Step
from triage.search.flaky import Belief
from triage.search.forecast import Forecast, as_clues
from triage.search.history import History
from triage.symptoms import output
from triage.symptoms.error import lacks_a_name

# Where the probe of a release with a wheel costs 1.
_COST_OF_A_BUILD = 2.0


@dataclass(frozen=True)
class AxisPlan:
    package: str
    window: SpecifierSet = field(default_factory=SpecifierSet)
    where: str = ""
    """The line or the option that asks for it."""
    first: Sequence[Version] = ()
    """Releases to try before any others."""
    immovable: Collection[str] = ()
    """Pins that do not give way to it, because they are likelier causes and have axes of their own."""
    large: Collection[str] = ()
    """Pins that do not give way either, because another release of them is a large download."""
    newer_pythons: bool = False
    """Run a release that needs a newer Python on one."""
    patches: Collection[Version] = ()
    """Of Python, besides one release of each minor version."""


def search_axis(inquiry: Inquiry, plan: AxisPlan) -> Axis:
    axis = _Search(inquiry, plan).axis()
    if wider := _on_newer_pythons(inquiry, plan, axis) or _with_patches(inquiry, plan, axis):
        run = [Version(version) for version, cell in axis.cells.items() if cell.observation]
        return search_axis(inquiry, replace(wider, first=run))
    return axis


def search_axes(inquiry: Inquiry, plans: Sequence[AxisPlan]) -> list[Axis]:
    return together(lambda plan: search_axis(inquiry, plan), plans, inquiry.oracle.axes_at_once)


def list_releases(inquiry: Inquiry, plan: AxisPlan) -> list[Release]:
    locker, base = inquiry.oracle.locker, inquiry.base
    if plan.package == PYTHON:
        pythons = sorted({*locker.minors(base), *plan.patches})
        listed = [
            Release(each) for each in pythons if each in plan.window or f"3.{each.minor}" in plan.window
        ]
    else:
        named = (base.version_of(plan.package), *plan.first)
        listed = [
            each
            for each in locker.index.required(plan.package, plan.where)
            if plan.window.contains(each.version, prereleases=True)
            and (inquiry.prereleases or not each.version.is_prerelease or each.version in named)
        ]
    if not listed:
        raise BadInput(f"{plan.where}: no release of {plan.package} matches '{plan.window}'.")
    return listed


def _on_newer_pythons(inquiry: Inquiry, plan: AxisPlan, axis: Axis) -> AxisPlan | None:
    """Only a bug that lasts until this Python's last release is worth the downloads for another."""
    if plan.newer_pythons or PYTHON in inquiry.holds:
        return None
    own, wider = _Search(inquiry, plan), _Search(inquiry, replace(plan, newer_pythons=True))
    newest = axis.cells.get(str(own.releases[-1].version)) if own.releases else None
    is_unfixed = newest and newest.outcome is Outcome.BUG
    return wider.plan if is_unfixed and wider.releases != own.releases else None


def _with_patches(inquiry: Inquiry, plan: AxisPlan, axis: Axis) -> AxisPlan | None:
    """Python's patch releases are run only where a boundary lies among them."""
    if plan.package != PYTHON or plan.patches:
        return None
    pythons = inquiry.oracle.locker.locks.pythons
    sides = [(Version(each.before), Version(each.after)) for span in axis.ranges for each in span.boundaries]
    patches = {patch for pair in sides for patch in pythons.patches_between(*pair)}
    return replace(plan, patches=patches) if patches else None


@dataclass
class _Search:
    inquiry: Inquiry
    plan: AxisPlan

    def axis(self) -> Axis:
        oracle, package = self.inquiry.oracle, self.plan.package
        if not self.releases:
            return self._axis_of({}, None)
        with ThreadPoolExecutor(1) as reader:
            # The newest release is probed whatever the source says, so that is read meanwhile.
            asked = oracle, package, self.releases, self._start
            self._forecast: Future[Forecast] = reader.submit(forecast, *asked)
            self._source: Future[AxisSource] = reader.submit(read_source, *asked)
            probes = AxisProbes(
                self.inquiry, package, self._pins(), self.releases, self.plan.immovable, self.plan.large
            )
            belief, jumps = None, tuple[Jump, ...]()
            if isinstance(oracle.judge, CostJudge):
                results, jumps = survey_axis(oracle, self._bisection(), probes.probe, package, self._versions)
            else:
                results, belief = search_until_sure(probes, self._bisection(), self._source.result)
        axis = replace(self._axis_of(results, belief), jumps=jumps)
        return with_boundaries(
            axis, lambda edges: together(lambda each: self._examined(axis, each, results, belief), edges)
        )

    @cached_property
    def releases(self) -> list[Release]:
        """Those that can be run."""
        return [each for each in self._listed if each.version in self._pythons]

    @cached_property
    def _listed(self) -> list[Release]:
        return list_releases(self.inquiry, self.plan)

    @cached_property
    def _versions(self) -> list[Version]:
        return [release.version for release in self.releases]

    @cached_property
    def _start(self) -> int:
        reported, last = self.inquiry.base.version_of(self.plan.package), len(self.releases) - 1
        return min(bisect_left(self._versions, reported), last) if reported else last

    @cached_property
    def _python(self) -> Version:
        python = self.inquiry.holds.get(PYTHON, self.inquiry.base.python.version)
        return python if len(python.release) > 2 else Version(f"{python}.99")

    @cached_property
    def _pythons(self) -> dict[Version, Pins]:
        """Each release that can be run, with the Python that it needs in place of this one."""
        found: dict[Version, Pins] = {}
        for release in self._listed:
            if not release.python_needed(self._python):
                found[release.version] = {}
            elif self.plan.newer_pythons and (
                other := self.inquiry.oracle.locker.python_for([release], self.inquiry.base)
            ):
                found[release.version] = {PYTHON: other.version}
        return found

    @cached_property
    def _held(self) -> dict[str, str]:
        pins = {**self.inquiry.base.pins, **self.inquiry.holds}
        return {name: str(version) for name, version in pins.items() if name != self.plan.package}

    @cached_property
    def _history(self) -> History:
        base, prober = self.inquiry.base, self.inquiry.oracle.prober
        python, numbered = base.python.version, list(enumerate(self.releases))
        unbuilt = {n for n, each in numbered if each.files and not each.has_wheel_for(python)}
        large = {
            n: 1 + each.size_for(python) / HEAVY_BYTES
            for n, each in numbered
            if each.is_heavy(python) and not prober.has_downloaded(self.plan.package, each.version)
        }
        return replace(
            History.of(self.releases, self._start, base.as_of, unbuilt),
            costs=dict.fromkeys(unbuilt, _COST_OF_A_BUILD) | large,
            large=large.keys(),
            clues=[*self._source.result().clues(), *as_clues(self._forecast.result())],
        )

    def _history_once_read(self) -> History:
        # Python 3.11 has one lock for a cached property of all instances, so other axes must not wait inside it.
        self._source.result().clues()
        return self._history

    def _pins(self) -> list[Pins]:
        return [{self.plan.package: version, **self._pythons[version]} for version in self._versions]

    def _bisection(self) -> Bisection:
        inquiry, oracle = self.inquiry, self.inquiry.oracle
        earlier = next(filter(self._is_same_question, inquiry.earlier_axes), None)
        wanted = dict.fromkeys([*self.plan.first, *inquiry.hunches.get(self.plan.package, ())])
        first = [Step(self._versions.index(each)) for each in wanted if each in self._versions]
        return Bisection(
            len(self.releases),
            self._start,
            self._history_once_read,
            first + (_recalled(earlier, self._versions) if earlier else []),
            inquiry.full,
            lambda result: bool(result.error and lacks_a_name(result.error, self._source.result().folders)),
            recall_only=bool(earlier and earlier.failure_rate and len(earlier.releases) == len(self._listed)),
            exact_edges=inquiry.exact_edges and not oracle.is_dear,
            idle=lambda: (
                oracle.prober.idle if oracle.is_dear and not isinstance(oracle.judge, CostJudge) else 0
            ),
            forecast=self._forecast.result,
            yanked={n for n, each in enumerate(self.releases) if each.yanked},
        )

    def _is_same_question(self, axis: Axis) -> bool:
        base = self.inquiry.base
        return axis.package == self.plan.package and all(
            self._held.get(name, str(base.version_of(name))) == version for name, version in axis.held.items()
        )

    def _axis_of(self, results: Mapping[int, Result], belief: Belief | None) -> Axis:
        start = self.releases[self._start] if self.releases else self._listed[-1]
        return axis_of(
            self.plan.package, self._held, self._listed, self._python, self._versions, start, results, belief
        )

    def _examined(
        self, axis: Axis, boundary: Boundary, results: Mapping[int, Result], belief: Belief | None
    ) -> Boundary:
        low, high = (self._versions.index(Version(side)) for side in (boundary.before, boundary.after))
        boundary = examine_boundary(self.inquiry, axis.package, boundary, results[low], results[high])
        confidence = round(belief.confidence(low, high), 4) if belief else None
        jump = axis.jump_at(boundary)
        change = self._change(boundary, low, high, results)
        return replace(boundary, change=change, confidence=jump.confidence if jump else confidence)

    def _change(
        self, boundary: Boundary, low: int, high: int, results: Mapping[int, Result]
    ) -> SourceChange | None:
        oracle, before, after = self.inquiry.oracle, results[low], results[high]
        if isinstance(oracle.judge.symptom, Output) and before.observation and after.observation:
            return output.difference(oracle.judge.symptom, before.observation, after.observation)
        if oracle.subject.watch or (boundary.cause and self.plan.package not in boundary.cause):
            return None
        return self._source.result().change(low, high, before, after)


def _recalled(earlier: Axis, versions: Sequence[Version]) -> list[Step]:
    cells = {n: cell for n, each in enumerate(versions) if (cell := earlier.cells.get(str(each)))}
    run = {n: cell for n, cell in cells.items() if not cell.inferred or cell.runs}
    steps = [Step(n, Way.LOOSENED if cell.moved else Way.HELD) for n, cell in run.items()]
    return steps + [Step(n, Way.AFRESH) for n, cell in cells.items() if cell.resolved_afresh]
