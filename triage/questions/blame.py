"""`blame`: it worked then and fails now. `fewest` finds the packages that matter, and `edges` their releases."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.upstream import Upstreams
from triage.findings.options import pins_in_the_way
from triage.findings.support import check_support
from triage.model.blame import Blame, Culprit
from triage.model.cause import Cause
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.finding import Axis, Boundary, Option
from triage.model.finding import Side as BoundarySide
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins, describe_move, describe_pins, with_pins
from triage.model.side import AtBranch, AtRelease, Side
from triage.model.subject import Subject
from triage.oracle.locker import Cell
from triage.oracle.loop import together
from triage.oracle.oracle import Oracle
from triage.oracle.reproduction import next_failure, reproduce
from triage.oracle.revision import all_notes, until_settled
from triage.oracle.workbench import Workbench
from triage.questions.axis import AxisPlan, search_axis
from triage.questions.branches import between_branches
from triage.questions.inquiry import Inquiry
from triage.questions.offers import offer
from triage.questions.sides import baseline_at, with_packages
from triage.questions.suspects import suspects_of, used_in
from triage.releases.index import Index
from triage.search.fewest import Fewest
from triage.search.history import Mark

_Blamed = tuple[Blame, Oracle]


def blame(
    bench: Workbench, subject: Subject, good: Side, bad: Side | None, repositories: Mapping[str, str]
) -> Blame:
    if subject.kind == "install" and not isinstance(good, Environment | AtRelease):
        raise BadInput(
            "For an installation, --good takes a version or a list of requirements. "
            f"This also looks at the tools that build them: {subject.command_line('bisect')}"
        )
    oracle = bench.oracle(subject)
    working, failing = with_packages(oracle, (good, bad), list(repositories))
    assert working
    if isinstance(working, AtBranch) or isinstance(failing, AtBranch):
        return until_settled(
            oracle, partial(_between_branches, bench.upstreams(subject, repositories), working, failing)
        )
    return until_settled(oracle, partial(_answer, working, failing))


def _between_branches(upstreams: Upstreams, good: Side, bad: Side | None, oracle: Oracle) -> _Blamed:
    (oracle, axes, _), failing = between_branches(oracle, upstreams, good, bad)
    if axes and (culprit := _culprit(axes[0], "break") or _culprit(axes[0], "fix")):
        return _concluded(oracle, f"caused by {culprit}", [culprit])
    return _concluded(
        oracle, "the good side does not work" if failing.outcome is Outcome.BUG else _not_shown(failing)
    )


def _answer(good_side: Side, bad_side: Side | None, oracle: Oracle) -> _Blamed:
    baselines, own = oracle.baselines, oracle.baselines.reporter
    bad = baseline_at(baselines, own, bad_side, "--bad") if bad_side else own
    oracle, failing = reproduce(oracle, Cell(bad), "the bad environment")
    if failing.outcome is not Outcome.BUG:
        return _concluded(oracle, _not_shown(failing))
    bad = baselines.focused(bad, used_in(oracle))
    good = baseline_at(baselines, bad if oracle.subject.needs.installed else own, good_side, "--good")
    working = oracle.outcome(Cell(good), "the good environment")
    if not (cured := oracle.cured_in(working)):
        return _concluded(oracle, f"the good environment does not work: {_in_words(working)}")
    causes, way_back = _causes(cured, good, bad)
    if not causes:
        differing = ", ".join(good.lock.differences(bad.lock)) or "nothing"
        return _concluded(
            cured, f"no one of the packages could be singled out; the two environments differ in {differing}"
        )
    named = ", and also by ".join(" together with ".join(map(str, cause)) for cause in causes)
    return _concluded(
        cured, f"caused by {named}", [culprit for cause in causes for culprit in cause], way_back
    )


def _concluded(
    oracle: Oracle, headline: str, culprits: Sequence[Culprit] = (), way_back: Option | None = None
) -> _Blamed:
    # The way back names its own obstacles.
    last_good = {} if way_back else {each.package: each.last_good for each in culprits}
    obstacles = [f"To go back: {each}." for each in pins_in_the_way(last_good, oracle.subject.needs.declared)]
    notes, prober = (*all_notes(oracle), *obstacles), oracle.prober
    found = Blame(
        oracle.subject.name, tuple(culprits), prober.probes, headline, notes, prober.repeats, way_back
    )
    check_support(found, oracle.ledger.results)
    return found, oracle


def _causes(oracle: Oracle, good: Baseline, bad: Baseline) -> tuple[list[list[Culprit]], Option | None]:
    """Finds a cause and undoes it in the bad environment, again and again until that works."""
    causes: list[list[Culprit]] = []
    undone: dict[str, Version] = {}
    failing, back, earlier = bad.lock, None, list[Oracle]()
    while (cause := _Mixtures(oracle, good, failing).culprits()) and cause not in causes:
        causes.append(cause)
        undone |= {each.package: _release_to_return_to(oracle.locker.index, each) for each in cause}
        oracle = oracle.with_tests(())
        undone, back = _go_back(Inquiry(oracle, bad), good.lock, undone)
        if not (back.lock and (following := _about_what_remains(oracle, good.lock, back))):
            break
        earlier.append(oracle)
        oracle, failing = following, back.lock
        back = oracle.known(failing) or back
    if back and back.lock and back.is_advisable:  # An earlier failure may still be there, and only be logged.
        judged = filter(None, (each.known(back.lock) for each in earlier))
        back = next((each for each in judged if not each.is_advisable), back)
    return causes, _way_back(Inquiry(oracle, bad), undone, back) if back else None


def _go_back(inquiry: Inquiry, good: Lock, nearest: dict[str, Version]) -> tuple[dict[str, Version], Result]:
    """Runs the bad environment with those releases, or else with the good side's, which are known to go together."""
    for pins in (nearest, {name: good.version_of(name) or nearest[name] for name in nearest}):
        result = inquiry.oracle.outcome(inquiry.cell(pins), f"bad, with {describe_move(pins)}")
        if result.outcome.is_decisive or result.cause is Cause.FAILED:
            break
    return pins, result


def _about_what_remains(oracle: Oracle, good: Lock, result: Result) -> Oracle | None:
    """The oracle for a failure that this run still shows, and that the good environment is free of."""
    if result.outcome is Outcome.BUG:
        return oracle
    has_failed = result.observation and result.observation.failed
    if not (has_failed and result.lock) or result.outcome is Outcome.CLEAR or oracle.subject.watch:
        return None
    failure = next_failure(oracle, result.lock)
    return failure and failure.cured_in(failure.outcome(good, "the good environment"))


def _way_back(inquiry: Inquiry, undone: Pins, result: Result) -> Option | None:
    notes, index = inquiry.oracle.notes, inquiry.oracle.locker.index
    moved = {**inquiry.base.displaced(result.lock, ()), **undone} if result.lock else undone
    if not result.is_advisable:
        notes.add(f"Going back to {describe_pins(undone)} is not enough. That gives: {_in_words(result)}.")
    elif yanked := {
        name: each for name, each in moved.items() if _is_yanked(index, name, Version(str(each)))
    }:
        notes.add(f"Going back works, but needs {describe_pins(yanked)}, which was yanked.")
    else:
        return offer(inquiry, result, list(undone))
    return None


def _is_yanked(index: Index, package: str, version: Version) -> bool:
    return package != PYTHON and bool((release := index.release(package, version)) and release.yanked)


def _release_to_return_to(index: Index, culprit: Culprit) -> Version:
    """The last good one, or the next beyond it if that was yanked."""
    good, bad = Version(culprit.last_good), Version(culprit.first_bad)
    if not _is_yanked(index, culprit.package, good):
        return good
    stable = [each.version for each in index.releases(culprit.package) if each.is_stable]
    if good < bad:
        return max((each for each in stable if each < good), default=good)
    return min((each for each in stable if each > good), default=good)


def _not_shown(result: Result) -> str:
    return f"the bad environment does not show the bug: {_in_words(result)}"


def _in_words(result: Result) -> str:
    return f"{result.outcome} ({result.explanation})" if result.explanation else str(result.outcome)


def _culprit(axis: Axis, side: BoundarySide) -> Culprit | None:
    if not (edge := axis.main_range and axis.main_range.boundary(side)):
        return None
    sides = (edge.before, edge.after) if side == "break" else (edge.after, edge.before)
    return Culprit(
        axis.package, *sides, edge.untestable, edge.change, commit=edge.commit, jump=axis.jump_at(edge)
    )


@dataclass(frozen=True)
class _Mixtures:
    """The good environment, with some packages taken from the bad one."""

    oracle: Oracle
    good: Baseline
    bad: Lock

    def culprits(self) -> list[Culprit]:
        """The fewest packages that make it fail together, each narrowed down to a release."""
        ranked = [name for name in (*suspects_of(self.oracle).ranked, PYTHON) if name in self._versions]
        strategy = Fewest(
            self.good.lock, Mark.BAD, ranked, [name for name in self._versions if name not in ranked]
        )
        needed = self.oracle.search(strategy, self._probe)
        found = together(lambda name: self._behind(name, needed), needed, self.oracle.axes_at_once)
        return list({each.package: each for some in found for each in some}.values())

    @cached_property
    def _versions(self) -> dict[str, Version]:
        """A package that only one side has comes and goes with what needs it, as the bad side has it."""
        differing = [name for name in self.good.lock.differences(self.bad) if self.good.lock.version_of(name)]
        return {name: version for name in differing if (version := self.bad.version_of(name))}

    @cached_property
    def _loose(self) -> Baseline:
        """Nothing is pinned, so that whatever a mixture forces to move can do so."""
        good, bad = self.good, self.bad
        return replace(
            good,
            requirements=tuple(with_pins(good.requirements, dict.fromkeys(good.pins))),
            as_of=good.lock.as_of and bad.as_of and max(good.lock.as_of, bad.as_of),
            resolved=replace(good.lock, packages={**bad.packages, **good.packages}),
        )

    def _probe(self, names: Collection[str]) -> Result:
        pins = {name: self._versions[name] for name in sorted(names)}
        cell = Cell(self._loose, pins, Way.LOOSENED, lender=self.bad) if names else self.good.lock
        return self.oracle.outcome(cell, f"good, with {describe_move(pins)}")

    def _behind(self, package: str, needed: Collection[str]) -> list[Culprit]:
        """The package, or else those that move along with it at its boundary, if they may be what matters."""
        culprit, edge = self._narrow(package, needed)
        if not edge or package in edge.cause or edge.change:
            return [culprit]
        along = edge.cause or [name for name, versions in edge.also_moved.items() if all(versions)]
        followers = [
            self._narrow(name, needed)[0] for name in along if name in self._versions.keys() - needed
        ]
        return followers if edge.cause and followers else [culprit, *followers]

    def _narrow(self, package: str, needed: Collection[str]) -> tuple[Culprit, Boundary | None]:
        """Where the others that are needed cannot stay as it moves, they are left to follow it."""
        oracle, good, bad = self.oracle, self.good.lock.version_of(package), self._versions[package]
        assert good
        plan = AxisPlan(
            package, SpecifierSet(f">={min(good, bad).public},<={max(good, bad).public}"), "blame"
        )
        others = {name: self._versions[name] for name in needed if name != package}
        start = self._probe(needed).lock or self.bad
        base = oracle.baselines.focused(
            replace(self._loose, python=start.python, resolved=start), used_in(oracle)
        )
        side: BoundarySide = "break" if good < bad else "fix"
        for holds in (others, {}) if others else ({},):
            axis = search_axis(Inquiry(oracle, base, holds), plan)
            if axis.main_range and (culprit := _culprit(axis, side)):
                return culprit, axis.main_range.boundary(side)
        if package != PYTHON:
            oracle.notes.add(f"{package} cannot be moved by itself, so its releases were not narrowed down.")
        return Culprit(package, str(good), str(bad), narrowed=False), None
