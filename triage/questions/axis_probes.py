"""The probes of one axis: from each step of its search to a result, and the repeats on which its answer rests."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from triage.model.lock import Lock, Way
from triage.model.observation import Result
from triage.model.pins import PYTHON, Pins, describe_pins
from triage.model.release import Release
from triage.oracle.locker import Cell
from triage.oracle.loop import together
from triage.oracle.outgrown import Outgrown
from triage.oracle.repeats import RUNS_AGAINST_LUCK, runs_at_boundaries
from triage.questions.inquiry import Inquiry
from triage.releases.source import AxisSource
from triage.search import flaky
from triage.search.bisection import Bisection, Step
from triage.search.history import marks, transitions
from triage.search.strategy import Rerun

Found = dict[int, Result]


@dataclass
class AxisProbes:
    inquiry: Inquiry
    package: str
    pins: Sequence[Pins]
    """For each release, what is pinned to run it."""
    releases: Sequence[Release]
    immovable: Collection[str]
    large: Collection[str]
    may_take_shortcuts: bool = True
    """Where a run takes seconds: preloading, and moving held packages on before they have been seen to fail."""
    _foreseen: dict[int, Step] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        inquiry, oracle = self.inquiry, self.inquiry.oracle
        self._takes_shortcuts = self.may_take_shortcuts and oracle.is_dear and not inquiry.full
        self.oracle = oracle.preloaded_for(self.package) if self._takes_shortcuts else oracle
        # The user's own environment stays as it is, and a package with an axis of its own is not carried along another.
        staying = {self.package, *inquiry.holds, *self.immovable, *(oracle.subject.options.axes or ())}
        can_follow = not (oracle.subject.needs.installed or oracle.subject.watch or self.package == PYTHON)
        movable = sorted(inquiry.base.pins.keys() - staying) if can_follow else []
        self._outgrown = Outgrown(
            oracle.locker.index, oracle.evidence, inquiry.base, self.package, movable, oracle.prober.hints
        )

    def label(self, position: int) -> str:
        return f"{self.package} {self.releases[position].version}"

    def probe(self, step: Step) -> Result:
        is_foreseeable = self._takes_shortcuts and step.way is not Way.AFRESH
        if is_foreseeable and (moves := self._outgrown.foreseen(self.releases[step.position])):
            held, followed = (self.oracle.locker.lock_or_none(self._cell(step, each)) for each in ({}, moves))
            if held and followed and not self.oracle.known(held):
                self._foreseen[step.position] = step
                return self._run(step, moves)
        return self._held_first(step)

    def needed_its_moves(self, position: int, result: Result) -> bool:
        """False if held packages were moved on by a guess, and the release can be tested without that."""
        step = self._foreseen.get(position)
        return not step or self._held_first(replace(step, may_bound=True)).lock == result.lock

    def _held_first(self, step: Step) -> Result:
        release, result = self.releases[step.position], self._run(step, {})
        if step.way is not Way.AFRESH and (moves := self._outgrown.blamed(release, result)):
            self._outgrown.learn(release, moves, result, followed := self._run(step, moves))
            if followed.outcome.is_decisive:
                return followed
        return result

    def _cell(self, step: Step, moves: Pins) -> Cell:
        is_loose = self.oracle.subject.needs.installed or self.inquiry.full
        way = Way.LOOSENED if step.way is Way.HELD and is_loose else step.way
        cell = self.inquiry.cell({**self.pins[step.position], **moves}, way)
        return replace(cell, immovable=self.immovable, large=self.large)

    def _run(self, step: Step, moves: Pins) -> Result:
        afresh = step.way is Way.AFRESH and not self.oracle.subject.needs.installed
        label = self.label(step.position) + ", resolved afresh" * afresh
        label += f" with {describe_pins(moves)}" if moves else ""
        result = self.oracle.once(self._cell(step, moves), label, only_steers=not step.may_bound)
        chosen = {self.package, *self.inquiry.holds}
        moved = self.inquiry.base.displaced(result.lock, chosen) if result.lock else {}
        moved |= {
            name: str(version) for name, version in self.pins[step.position].items() if name not in chosen
        }
        return replace(result, resolved_afresh=afresh, moved=moved)


def search_until_sure(
    probes: AxisProbes, bisection: Bisection, source: Callable[[], AxisSource]
) -> tuple[Found, flaky.Belief | None]:
    """Searches, and repeats the runs that carry the answer: many times if the subject turns out to be flaky."""
    oracle = probes.oracle
    was_trusted, found = oracle.trusts_preloading, oracle.search(bisection, probes.probe)
    sides = sorted({side for pair in transitions(marks(found)) for side in pair})
    stands = all(together(lambda side: probes.needed_its_moves(side, found[side]), sides))
    if stands:
        found = _repeated(probes, bisection, source(), found)
    if not stands or was_trusted != oracle.trusts_preloading or any(found[n].is_preloaded for n in sides):
        plainly = replace(probes, may_take_shortcuts=False)
        found = _repeated(
            plainly, bisection, source(), oracle.search(bisection, plainly.probe), _disputed(probes)
        )
        probes = plainly
    return _as_flaky(probes, found) if oracle.is_flaky else (found, None)


def _disputed(probes: AxisProbes) -> Collection[Lock]:
    """Where the two ways of running disagreed, chance is as likely a cause as the way."""
    return probes.oracle.preloading.contradicted if probes.oracle.preloading else ()


def _repeated(
    probes: AxisProbes,
    bisection: Bisection,
    source: AxisSource,
    found: Found,
    disputed: Collection[Lock] = (),
) -> Found:
    def is_explained(low: int, high: int) -> bool:
        return not probes.oracle.subject.watch and bool(source.change(low, high, found[low], found[high]))

    runs = runs_at_boundaries(
        found, bisection.start, is_explained, is_foretold=bool(bisection.foretold(found))
    )
    for position in (n for n, each in found.items() if each.lock in disputed):
        runs[position] = max(runs.get(position, 0), RUNS_AGAINST_LUCK)
    return probes.oracle.all_repeated(found, runs, probes.label)


def _as_flaky(probes: AxisProbes, found: Found) -> tuple[Found, flaky.Belief | None]:
    first = {n: each for n, each in found.items() if not each.is_preloaded}

    def rerun(cell: Rerun) -> Result:
        if (result := first.get(cell.position)) and result.lock:
            return probes.oracle.again(result, probes.label(cell.position), "again")
        first[cell.position] = probes.probe(Step(cell.position))
        return first[cell.position]

    return probes.oracle.search(partial(flaky.until_sure, len(probes.releases), dict(first)), rerun)
