"""It worked then and fails now: which of the packages that differ is the cause."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from packaging.specifiers import SpecifierSet

from triage.engine.axis import AxisPlan, search_axis
from triage.engine.drive import drive, together
from triage.engine.prober import Prober
from triage.engine.reproduce import choose_symptom, cured_in, reproduce, suspects_of, used_in
from triage.engine.revising import until_settled
from triage.engine.sides import baseline_at, between_branches, with_packages
from triage.engine.workbench import Workbench
from triage.envs.baseline import Baseline
from triage.envs.baselines import Baselines
from triage.envs.locks import Locks
from triage.findings.options import pins_in_the_way
from triage.model.blame import Blame, Culprit
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.finding import Axis
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, describe_move, with_pins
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

    def concluded(headline: str, culprits: Sequence[Culprit] = ()) -> Blame:
        for obstacle in pins_in_the_way(
            {each.package: each.last_good for each in culprits}, subject.needs.declared
        ):
            prober.notes.add(f"To go back: {obstacle}.")
        return Blame(
            subject.name, tuple(culprits), prober.probes, headline, tuple(prober.notes), prober.repeats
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
    mixtures = _Mixtures(prober, locks, working_base, failing.lock)
    if not (needed := mixtures.smallest()):
        differing = ", ".join(working.lock.differences(failing.lock)) or "nothing"
        return concluded(
            f"no one of the packages could be singled out; the two environments differ in {differing}"
        )
    culprits = together(
        lambda name: mixtures.narrow(bench.evidence, name, needed), needed, prober.axes_at_once
    )
    return concluded(f"caused by {' together with '.join(map(str, culprits))}", culprits)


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

    def smallest(self) -> list[str]:
        ranked = [name for name in (*suspects_of(self._prober).ranked, PYTHON) if name in self._versions]
        reduction = Reduction(
            self._good, Mark.BAD, ranked, [name for name in self._versions if name not in ranked]
        )
        return drive(reduction, self._probe, self._prober.jobs)

    def _probe(self, names: Collection[str]) -> Result:
        pins = {name: self._versions[name] for name in sorted(names)}
        lock = partial(self._locks.vary, self._loose, pins, Way.HELD) if names else self._good
        return self._prober.confirmed(self._prober.result(lock, f"good, with {describe_move(pins)}"))

    def narrow(self, evidence: Evidence, package: str, culprits: Collection[str]) -> Culprit:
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
