"""From a step along one axis to its lock, and to what that showed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from triage.engine.following import Following
from triage.engine.measuring import MeasuringProber
from triage.engine.prober import Prober, Purpose
from triage.engine.steering import Steering
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Lock, Way
from triage.model.observation import Result
from triage.model.pins import Pins, describe_pins
from triage.model.release import Release
from triage.search.bisection import Step


@dataclass
class AxisCells:
    prober: Prober
    locks: Locks
    base: Baseline
    package: str
    releases: Sequence[Release]
    pins: Sequence[Pins]
    """For each release, all that is pinned to run it."""
    holds: Collection[str]
    immovable: Collection[str]
    large: Collection[str]
    usual_way: Way
    steering: Steering
    following: Following
    foresees: bool
    """Whether held packages move on before they have been seen to fail."""
    _foreseen: dict[int, Step] = field(default_factory=dict)

    def probe(self, step: Step) -> Result:
        release = self.releases[step.position]
        if self.foresees and step.way is not Way.AFRESH and (moves := self.following.foreseen(release)):
            held, followed = (self._lock_or_none(step, each) for each in ({}, moves))
            if held and followed and not self.steering.known(held):
                self._foreseen[step.position] = step
                return self._run(step, moves)
        return self._held_first(step)

    def rerun(self, position: int, first: Result, purpose: Purpose) -> Result:
        """The first repeat of a preloaded run is a plain one."""
        assert first.lock
        label, is_only_preloaded = f"{self._label(position)}, again", not self.prober.known(first.lock)
        again = self.steering.result(first.lock, label, plainly=is_only_preloaded, purpose=purpose)
        return replace(again, resolved_afresh=first.resolved_afresh, moved=first.moved)

    def needed_its_moves(self, position: int, result: Result) -> bool:
        """False if held packages were moved on by a guess, and the release can be tested without that."""
        step = self._foreseen.get(position)
        return not step or self._held_first(replace(step, may_bound=True)).lock == result.lock

    def take_no_shortcuts(self) -> None:
        self.foresees = self.steering.is_on = False

    def _held_first(self, step: Step) -> Result:
        release, result = self.releases[step.position], self._run(step, {})
        if step.way is not Way.AFRESH and (moves := self.following.blamed(release, result)):
            self.following.learn(release, moves, result, followed := self._run(step, moves))
            if followed.outcome.is_decisive:
                return followed
        return result

    def _run(self, step: Step, moves: Pins) -> Result:
        afresh = step.way is Way.AFRESH and not self.locks.needs.installed
        label = self._label(step.position) + ", resolved afresh" * afresh
        label += f" with {describe_pins(moves)}" if moves else ""
        cell = partial(self._lock, step, moves)
        if isinstance(self.prober, MeasuringProber):
            result = self.prober.measured(cell, label)
        elif lock := self._lock_or_none(step, moves):
            result = self.steering.result(lock, label, plainly=step.may_bound)
        else:
            result = self.prober.result(cell, label)
        chosen = {self.package, *self.holds}
        moved = self.base.displaced(result.lock, chosen) if result.lock else {}
        moved |= {
            name: str(version) for name, version in self.pins[step.position].items() if name not in chosen
        }
        return replace(result, resolved_afresh=afresh, moved=moved)

    def _label(self, position: int) -> str:
        return f"{self.package} {self.releases[position].version}"

    def _lock_or_none(self, step: Step, moves: Pins) -> Lock | None:
        try:
            return self._lock(step, moves)
        except Unavailable:
            return None

    def _lock(self, step: Step, moves: Pins) -> Lock:
        pins = {**self.pins[step.position], **moves}
        lock = self.locks.vary(self.base, pins, step.way or self.usual_way)
        displaced = self.base.displaced(lock, pins).keys()
        if large := sorted(displaced & self.large):
            # Of torch and the CUDA libraries that it pins, torch is the one that people know.
            raise Unavailable(
                Cause.OVER_LIMIT, f"needs another {min(large, key=len)}, which only --full downloads"
            )
        if blocking := sorted(displaced & self.immovable):
            raise Unavailable(
                Cause.CONFLICT, f"does not resolve: it needs another release of {', '.join(blocking)}"
            )
        return lock
