"""`bounds`: the `edges` of each direct dependency, judged by whether the subject works."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.findings.bounds import admits, as_failing, bound_of, raised_to, unbounded
from triage.findings.support import check_support
from triage.model.bounds import Bound, Bounds, Together
from triage.model.cause import Cause, Unavailable
from triage.model.errors import BadInput
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins, describe_pins, holds_here
from triage.model.release import Release
from triage.model.subject import Dependency, Subject
from triage.oracle.judge import WorksJudge
from triage.oracle.locker import Cell
from triage.oracle.loop import together
from triage.oracle.oracle import Oracle
from triage.oracle.repeats import runs_at_bounds, runs_of_any_failure
from triage.oracle.revision import all_notes, until_settled
from triage.oracle.workbench import Workbench
from triage.questions.dependencies import dependencies_to_bound, with_extras
from triage.questions.missing_name import foreseer
from triage.questions.whether_it_works import in_its_own, works_oracle
from triage.search.span import Choice, Span, lowest_together
from triage.symptoms.failing_tests import failures
from triage.symptoms.working import why_not

_Dependencies = Mapping[str, Dependency]


class _Bounded(NamedTuple):
    bound: Bound
    floors: Sequence[str] = ()
    """The working releases that could be its floor, oldest first."""


def bounds(bench: Workbench, subject: Subject, packages: Sequence[str], *, full: bool) -> Bounds:
    return until_settled(works_oracle(bench, subject, "bounds"), partial(_answer, packages, full))


def _answer(packages: Sequence[str], full: bool, oracle: Oracle) -> tuple[Bounds, Oracle]:
    subject, dependencies = oracle.subject, dependencies_to_bound(oracle, packages)
    search, own = _start(oracle, with_extras(oracle, dependencies), dependencies, full)
    oracle, seen = search.oracle, own.observation
    assert seen

    def one(name: str) -> _Bounded:
        if name not in search.base.packages:
            return _Bounded(unbounded(dependencies[name], "It cannot be installed beside the others."))
        if seen.imported and name not in seen.imported and name not in packages:
            remark = f"{subject.name} never imports it. --package {name} tries it anyway."
            return _Bounded(unbounded(dependencies[name], remark))
        return search.bound(name)

    each_bound, jointly = search.jointly(together(one, dependencies, at_once=oracle.prober.jobs + 1))
    left_out = tuple(sorted({test for test, _ in failures(seen)})) if seen.passed else ()
    counts = oracle.prober.probes, oracle.prober.repeats
    found = Bounds(subject.name, each_bound, jointly, left_out, *counts, tuple(all_notes(oracle)))
    check_support(found, oracle.ledger.results)
    return found, oracle


def _start(
    oracle: Oracle, base: Baseline, dependencies: _Dependencies, full: bool
) -> tuple["_Search", Result]:
    """From an environment in which the subject works."""
    subject = oracle.subject
    oracle, own = in_its_own(oracle, Cell(base), only_green=True)
    if not own.observation or own.outcome is Outcome.UNAVAILABLE or own.cause is Cause.TIMED_OUT:
        hint = " Give it longer with --timeout." * (own.cause is Cause.TIMED_OUT)
        raise BadInput(f"{subject.name} could not be run in {subject.needs.origin}: {why_not(own)}.{hint}")
    base = oracle.baselines.focused(base, {*dependencies, *own.observation.imported})
    search = _Search(replace(oracle, built=None if full else own.lock), base, dependencies, full)
    if own.outcome is Outcome.PASS:
        return search, own
    # The other packages can be judged only beside a release that fixes the failure.
    frames = " ".join(frame.file for frame in (own.error.frames if own.error else ()))
    for name in sorted(dependencies, key=lambda name: name not in frames):
        if highest := search.bound(name).bound.highest:
            oracle.notes.add(
                f"It fails in {subject.needs.origin}, so the other packages were tried with {name} {highest}."
            )
            base = oracle.baselines.moved(base, {name: Version(highest)})
            oracle, own = in_its_own(search.oracle, Cell(base), only_green=True)
            if own.outcome is not Outcome.PASS:
                raise BadInput(f"{subject.name} could not be run with {name} {highest}: {why_not(own)}.")
            return replace(search, oracle=oracle, base=base), own
    raise BadInput(
        f"{subject.name} fails with every release that was tried, so it has no bounds: {why_not(own)}"
    )


@dataclass(frozen=True)
class _Search:
    oracle: Oracle
    base: Baseline
    dependencies: _Dependencies
    full: bool

    def bound(self, name: str) -> _Bounded:
        dependency, own, needs = (
            self.dependencies[name],
            self.base.version_of(name),
            self.oracle.subject.needs,
        )
        releases = [
            each for each in self.oracle.locker.index.releases(name) if each.is_stable or each.version == own
        ]
        if not releases:
            return _Bounded(unbounded(dependency, "It has only pre-releases."))
        versions, declared = [each.version for each in releases], dependency.requirement.specifier
        span = replace(
            _span(releases, own, declared, full=self.full), foresee=foreseer(self.oracle, name, releases)
        )
        outcomes, run = self._edges(span, name, versions)
        is_scenarios_pin = not (needs.installed or needs.direct) and "==" in str(declared)
        bound = bound_of(
            dependency,
            {versions[at]: outcomes[at] for at in sorted(outcomes)},
            {versions[at]: result for at, result in run.items()},
            self._required,
            is_binding=not is_scenarios_pin,
        )
        return _Bounded(
            bound, _floors(bound, {versions[at]: run[at] for at in sorted(run) if at <= span.start})
        )

    def jointly(self, found: Sequence[_Bounded]) -> tuple[tuple[Bound, ...], Together | None]:
        """Raises the floors that fail in company."""
        working = {each.bound.package: each.floors for each in found if each.floors}
        if len(working) < 2:
            return tuple(each.bound for each in found), None
        run: dict[Choice, Result] = {}
        chosen, blocked = self.oracle.search(partial(lowest_together, working), self._run_together, run)
        floors = {choice[-1][0]: dict(chosen).get(choice[-1][0]) for choice in blocked}
        raised = (
            raised_to(bound, floor) if (floor := floors.get(bound.package)) else bound for bound, _ in found
        )
        failing = tuple(as_failing(dict(choice), run[choice], self._required) for choice in blocked)
        return tuple(raised), Together(
            dict(chosen), failing, bool(blocked) and self._admits_any(blocked, working)
        )

    @property
    def _required(self) -> frozenset[str]:
        assert isinstance(self.oracle.judge, WorksJudge)
        return self.oracle.judge.required

    def _edges(
        self, span: Span, name: str, versions: Sequence[Version]
    ) -> tuple[dict[int, Outcome], dict[int, Result]]:
        """Each release's outcome, and the runs. A repeat that ends otherwise opens the search again."""
        run: dict[int, Result] = {}
        while True:
            outcomes = self.oracle.search(span, lambda at: self._run({name: versions[at]}), run)
            again = self.oracle.all_repeated(run, runs_at_bounds(run), lambda at: f"{name} {versions[at]}")
            if all(again[at].outcome is run[at].outcome for at in run):
                return outcomes, run
            run = again

    def _admits_any(self, blocked: Sequence[Choice], working: Mapping[str, Sequence[str]]) -> bool:
        declared = {name: self.dependencies[name].requirement.specifier for name in working}
        lowest = tuple(
            (name, version) for name in working for version in list(declared[name].filter(working[name]))[:1]
        )
        return self._run_together(lowest).outcome is Outcome.BUG or any(
            all(version in declared[name] for name, version in choice) for choice in blocked
        )

    def _run_together(self, choice: Choice) -> Result:
        result = self._run(pins := {name: Version(version) for name, version in choice})
        return self.oracle.repeated(result, runs_of_any_failure(result), describe_pins(pins))

    def _run(self, pins: Pins) -> Result:
        """On the user's own Python, or else on the nearest that the project supports."""
        markers = [self.dependencies[name].requirement.marker for name in pins]

        def is_supported(python: Version) -> bool:
            return python in self.oracle.subject.needs.requires_python and all(
                holds_here(m, python) for m in markers
            )

        result = self.oracle.outcome(Cell(self.base, pins, pythons=is_supported), describe_pins(pins))
        if not (lock := result.lock):
            return result
        if result.outcome is Outcome.BUG and lock.python != self.base.python:
            plain = self.oracle.outcome(
                Cell(self.base, {PYTHON: lock.python.version}), f"Python {lock.python.minor}"
            )
            if not plain.outcome.is_good:
                reason = f"needs Python {lock.python.minor}, on which it fails with any release"
                return Result.unavailable(Unavailable(Cause.NO_PYTHON, reason))
        return replace(result, moved=_moved(self.base.lock, lock, pins))


def _span(releases: Sequence[Release], own: Version | None, declared: SpecifierSet, *, full: bool) -> Span:
    versions = [each.version for each in releases]
    admitted = [at for at, version in enumerate(versions) if version in declared]
    return Span(
        len(versions),
        versions.index(own) if own in versions else len(versions) - 1,
        # With no declared floor, the oldest releases are reached only if the others lead there.
        [at for at in (*admitted[:1], *admitted[-1:]) if at or len(admitted) < len(versions)],
        [at for at in range(1, len(releases)) if releases[at].series != releases[at - 1].series],
        full,
    )


def _floors(bound: Bound, up_to_own: Mapping[Version, Result]) -> list[str]:
    # A lowest release that needs another Python is tried too, though the others may not all be had there.
    here = [
        str(v) for v, each in up_to_own.items() if each.outcome is Outcome.PASS and PYTHON not in each.moved
    ]
    working = dict.fromkeys([bound.lowest, *here]) if bound.lowest else ()
    return [version for version in working if admits(SpecifierSet(bound.specifier), version)]


def _moved(own: Lock, lock: Lock, pins: Pins) -> dict[str, str]:
    changes = own.differences(lock)
    if PYTHON in changes:
        return {PYTHON: lock.python.minor}
    return {name: new for name, (old, new) in changes.items() if old and new and name not in pins}
