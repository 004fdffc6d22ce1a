"""It worked then and fails now: which of the packages that differ is the cause."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.advise import Advisor
from triage.engine.axis import AxisPlan, search_axis
from triage.engine.drive import drive, together
from triage.engine.prober import Prober
from triage.engine.reproduce import (
    another_failure,
    choose_symptom,
    cured_in,
    reproduce,
    suspects_of,
    used_in,
    with_all_tests,
)
from triage.engine.revising import until_settled
from triage.engine.sides import baseline_at, between_branches, with_packages
from triage.engine.workbench import Workbench
from triage.envs.baseline import Baseline
from triage.envs.baselines import Baselines
from triage.envs.locks import Locks
from triage.findings.options import pins_in_the_way
from triage.model.blame import Blame, Culprit
from triage.model.cause import Cause
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.finding import Axis, Option
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, describe_move, describe_pins, with_pins
from triage.model.side import AtBranch, AtRelease, Side
from triage.model.subject import Subject
from triage.releases.evidence import Evidence
from triage.search.history import Mark
from triage.search.reduction import Mixture, Reduction


def blame(
    bench: Workbench, subject: Subject, good: Side | None, bad: Side | None, repositories: Mapping[str, str]
) -> Blame:
    if subject.kind == "install" and not isinstance(good, Environment | AtRelease):
        raise BadInput(
            "For an installation, --good takes a version or a list of requirements. "
            f"This also looks at the tools that build them: {subject.command_line('bisect')}"
        )
    prober, locks, baselines = bench.prepare(subject)
    return until_settled(
        prober, partial(_answer, bench, prober, locks, baselines, baselines.reporter, good, bad, repositories)
    )


def _answer(
    bench: Workbench,
    prober: Prober,
    locks: Locks,
    baselines: Baselines,
    base: Baseline,
    good: Side | None,
    bad: Side | None,
    repositories: Mapping[str, str],
) -> Blame:
    subject = prober.subject

    def concluded(headline: str, culprits: Sequence[Culprit] = (), way_back: Option | None = None) -> Blame:
        # The way back names its own obstacles.
        last_good = {} if way_back else {each.package: each.last_good for each in culprits}
        for obstacle in pins_in_the_way(last_good, subject.needs.declared):
            prober.notes.add(f"To go back: {obstacle}.")
        return Blame(
            subject.name,
            tuple(culprits),
            prober.probes,
            headline,
            tuple(prober.notes),
            prober.repeats,
            way_back,
        )

    good, bad = with_packages(prober, locks, base, (good, bad), list(repositories))
    if isinstance(good, AtBranch) or isinstance(bad, AtBranch):
        failing, axis = between_branches(
            prober, locks, bench.evidence, bench.upstreams(subject, repositories), base, good, bad
        )
        if axis and (culprit := _culprit(axis, "break") or _culprit(axis, "fix")):
            return concluded(f"caused by {culprit}", [culprit])
        return concluded(
            "the good side does not work" if failing.outcome is Outcome.BUG else _not_shown(failing)
        )
    assert good
    failing_base = baseline_at(baselines, base, bad, "--bad") if bad else base
    failing = reproduce(prober, lambda: failing_base.lock, "the bad environment")
    if failing.outcome is not Outcome.BUG or not failing.lock:
        return concluded(_not_shown(failing))
    working_base = baseline_at(
        baselines,
        baselines.focused(failing_base if subject.needs.installed else base, used_in(prober)),
        good,
        "--good",
    )
    working = prober.confirmed(prober.result(lambda: working_base.lock, "the good environment"))
    if cured := cured_in(prober, working, prober.candidates):
        choose_symptom(prober, cured[0])
        working = prober.result(working_base.lock, "")
    if not working.outcome.is_good or not working.lock:
        return concluded(f"the good environment does not work: {_in_words(working)}")
    failing_base = baselines.focused(failing_base, used_in(prober))
    causes, way_back = _causes(prober, locks, bench.evidence, working_base, failing_base)
    if not causes:
        differing = ", ".join(working.lock.differences(failing.lock)) or "nothing"
        return concluded(
            f"no one of the packages could be singled out; the two environments differ in {differing}"
        )
    named = ", and also by ".join(" together with ".join(map(str, cause)) for cause in causes)
    return concluded(f"caused by {named}", [culprit for cause in causes for culprit in cause], way_back)


def _causes(
    prober: Prober, locks: Locks, evidence: Evidence, good: Baseline, bad: Baseline
) -> tuple[list[list[Culprit]], Option | None]:
    """Finds a cause and undoes it in the bad environment, again and again until that works."""
    causes: list[list[Culprit]] = []
    undone: dict[str, Version] = {}
    failing, back = bad.lock, None
    with ExitStack() as later_failures:
        while (cause := _Mixtures(prober, locks, good, failing).culprits(evidence)) and cause not in causes:
            causes.append(cause)
            undone |= {each.package: _release_to_return_to(locks, each) for each in cause}
            undone, back = _go_back(prober, locks, good, bad, undone)
            if not (back.lock and _still_fails(prober, back)):
                break
            failing = back.lock
            if back.outcome is not Outcome.BUG:
                if not _is_another_cause(prober, good.lock, failing, later_failures):
                    break
                back = prober.known(failing) or back
    if not back:
        return [], None
    if not back.is_advisable:
        prober.notes.add(
            f"Going back to {describe_pins(undone)} is not enough. That gives: {_in_words(back)}."
        )
    elif yanked := {name: version for name, version in undone.items() if _is_yanked(locks, name, version)}:
        prober.notes.add(f"Going back works, but needs {describe_pins(yanked)}, which was yanked.")
    else:
        return causes, Advisor(prober, locks, bad, {}, may_probe=False).describe(back, list(undone))
    return causes, None


def _go_back(
    prober: Prober, locks: Locks, good: Baseline, bad: Baseline, nearest: dict[str, Version]
) -> tuple[dict[str, Version], Result]:
    """Runs the bad environment with those releases, or else with the good side's, which are known to go together."""
    prober.subject = with_all_tests(prober.subject)
    for pins in (nearest, {name: good.lock.version_of(name) or nearest[name] for name in nearest}):
        cell = partial(locks.vary, bad, pins, Way.LOOSENED)
        result = prober.confirmed(prober.result(cell, f"bad, with {describe_move(pins)}"))
        if result.outcome.is_decisive or result.cause is Cause.FAILED:
            break
    return pins, result


def _still_fails(prober: Prober, result: Result) -> bool:
    """A run that is free of the symptom can fail all the same, as where other tests do."""
    if result.outcome in (Outcome.BUG, Outcome.CLEAR) or prober.subject.watch:
        return result.outcome is Outcome.BUG
    return bool(result.observation and result.observation.failed)


def _is_another_cause(prober: Prober, good: Lock, failing: Lock, stack: ExitStack) -> bool:
    """Whether the good environment is free of this failure. It is then the one that is searched for."""
    if not stack.enter_context(another_failure(prober, failing)):
        return False
    cured = cured_in(prober, prober.result(good, "the good environment"), prober.candidates)
    return bool(cured and choose_symptom(prober, cured[0]))


def _is_yanked(locks: Locks, package: str, version: Version) -> bool:
    return package != PYTHON and bool((release := locks.index.release(package, version)) and release.yanked)


def _release_to_return_to(locks: Locks, culprit: Culprit) -> Version:
    """The last good one, or the next beyond it if that was yanked."""
    good, bad = Version(culprit.last_good), Version(culprit.first_bad)
    if not _is_yanked(locks, culprit.package, good):
        return good
    stable = [each.version for each in locks.index.releases(culprit.package) if each.is_stable]
    if good < bad:
        return max((each for each in stable if each < good), default=good)
    return min((each for each in stable if each > good), default=good)


def _not_shown(result: Result) -> str:
    return f"the bad environment does not show the bug: {_in_words(result)}"


def _in_words(result: Result) -> str:
    return f"{result.outcome} ({result.explanation})" if result.explanation else str(result.outcome)


def _culprit(axis: Axis, side: str) -> Culprit | None:
    edge = next(
        (each for each in (axis.main_range.boundaries if axis.main_range else ()) if each.side == side), None
    )
    if not edge:
        return None
    sides = (edge.before, edge.after) if side == "break" else (edge.after, edge.before)
    return Culprit(
        axis.package, *sides, edge.untestable, edge.change, commit=edge.commit, jump=axis.jump_at(edge)
    )


class _Mixtures:
    """The good environment, with some packages taken from the bad one."""

    def __init__(self, prober: Prober, locks: Locks, good: Baseline, bad: Lock) -> None:
        self._prober, self._locks, self._good, self._bad = prober, locks, good.lock, bad
        # A package that only one side has comes and goes with what needs it, as the bad side has it.
        self._versions = {
            n: v for n in good.lock.differences(bad) if good.lock.version_of(n) and (v := bad.version_of(n))
        }
        preferred = replace(good.lock, packages={**bad.packages, **good.packages})
        as_of = good.lock.as_of and bad.as_of and max(good.lock.as_of, bad.as_of)
        # Nothing is pinned, so that whatever a mixture forces to move can do so.
        requirements = tuple(with_pins(good.requirements, dict.fromkeys(good.pins)))
        self._loose = replace(good, requirements=requirements, as_of=as_of, resolved=preferred)

    def culprits(self, evidence: Evidence) -> list[Culprit]:
        """The fewest packages that make it fail together, each narrowed down to a release."""
        needed = self._smallest()
        return together(lambda name: self._narrow(evidence, name, needed), needed, self._prober.axes_at_once)

    def _smallest(self) -> list[str]:
        ranked = [name for name in (*suspects_of(self._prober).ranked, PYTHON) if name in self._versions]
        reduction = Reduction(
            self._good, Mark.BAD, ranked, [name for name in self._versions if name not in ranked]
        )
        return drive(reduction, self._probe, self._prober.jobs)

    def _probe(self, names: Collection[str]) -> Result:
        pins = {name: self._versions[name] for name in sorted(names)}
        lock = partial(self._locks.vary, self._loose, pins, Way.HELD) if names else self._good
        return self._prober.confirmed(self._prober.result(lock, f"good, with {describe_move(pins)}"))

    def _narrow(self, evidence: Evidence, package: str, culprits: Collection[str]) -> Culprit:
        """Where the other culprits need this one to move, they are left to follow it."""
        good, bad = self._good.version_of(package), self._versions[package]
        assert good
        window = SpecifierSet(f">={min(good, bad).public},<={max(good, bad).public}")
        others = {name: self._versions[name] for name in culprits if name != package}
        start = self._probe(Mixture(culprits)).lock or self._bad
        base = replace(self._loose, python=start.python, resolved=start)
        for holds in (others, {}) if others else ({},):
            axis = search_axis(
                self._prober, self._locks, evidence, base, AxisPlan(package, window, holds, "blame")
            )
            if culprit := _culprit(axis, "break" if good < bad else "fix"):
                return culprit
        if package != PYTHON:
            self._prober.notes.add(
                f"{package} cannot be moved by itself, so its releases were not narrowed down."
            )
        return Culprit(package, str(good), str(bad), narrowed=False)
