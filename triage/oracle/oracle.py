"""The oracle: cell in, outcome out.

It is a value. A question that learns a symptom, or narrows the tests, gets a new oracle, which shares the store, the
counts and the ledger with the old one.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeVar

from triage.model.cause import Unavailable
from triage.model.lock import Lock
from triage.model.observation import Observation, Outcome, Result
from triage.model.pins import PYTHON
from triage.model.progress import Notes, Progress
from triage.model.subject import Command, Subject
from triage.model.symptom import Symptom
from triage.names.library import Names
from triage.oracle import repeats
from triage.oracle.baselines import Baselines
from triage.oracle.cost_judge import CostJudge
from triage.oracle.judge import Judge
from triage.oracle.ledger import Ledger
from triage.oracle.locker import Cell, Locker
from triage.oracle.loop import drive, together
from triage.oracle.preloading import Preloading, may_be_the_forks_doing, with_quick_runs
from triage.oracle.prober import Order, Prober, Purpose
from triage.releases.evidence import Evidence
from triage.search.comparison import MOST_PAIRS
from triage.search.strategy import Cell as Position
from triage.search.strategy import Strategy

Askable = Cell | Lock | Callable[[], Lock]
"""A function stands for a lock that takes more than a cell to make, such as a commit's."""

_Answer = TypeVar("_Answer")
# From this many seconds for a run, shortcuts save more than they cost.
_DEAR = 1.5


@dataclass(frozen=True)
class Oracle:
    subject: Subject
    judge: Judge
    time_limit: float
    locker: Locker
    baselines: Baselines
    evidence: Evidence
    names: Names
    prober: Prober
    progress: Progress
    notes: Notes
    ledger: Ledger = field(default_factory=Ledger)
    built: Lock | None = None
    """If given, a lock that would take minutes more to build than this one is not run."""
    preloading: Preloading | None = None

    def judging(self, **changes: Any) -> Self:
        return replace(self, judge=replace(self.judge, **changes))

    def about(self, symptom: Symptom) -> Self:
        """For one of the symptoms that the reporter's environment shows."""
        narrowed, lock = self.judging(symptom=symptom, candidates=(symptom,)), self.judge.bad_lock
        return narrowed.judging(sighting=narrowed.known(lock) if lock else None)

    def cured_in(self, result: Result) -> Self | None:
        """The oracle for the first symptom that this run is free of, if there is one."""
        if not (seen := result.observation):
            return None
        symptoms = self.judge.candidates or filter(None, [self.judge.symptom])
        cured = (each for each in symptoms if self.judging(symptom=each).judged(seen).outcome.is_good)
        return next(map(self.about, cured), None)

    def with_tests(self, tests: Sequence[str]) -> Self:
        """A test runner runs only these. With none, it runs all."""
        if not isinstance(program := self.subject.program, Command):
            return self
        return replace(self, subject=replace(self.subject, program=replace(program, tests=tuple(tests))))

    def watching(self, instrument: Literal["profile", "calls"]) -> Self:
        """For a run that looks for the cause. It is no outcome, since being watched slows a subject."""
        return replace(
            self, subject=replace(self.subject, instrument=instrument), judge=Judge(), ledger=Ledger()
        )

    def preloaded_for(self, package: str) -> Self:
        is_worth_it = self.is_dear and package != PYTHON and not self.subject.watch
        return replace(self, preloading=Preloading(package) if is_worth_it else None)

    @property
    def is_flaky(self) -> bool:
        return self.subject.options.flaky or bool(self.ledger.unsteady)

    @property
    def is_dear(self) -> bool:
        seen = self.judge.sighting and self.judge.sighting.observation
        return bool(seen and seen.seconds >= _DEAR)

    @property
    def trusts_preloading(self) -> bool:
        return bool(self.preloading and not (self.preloading.contradicted or self.is_flaky))

    @property
    def axes_at_once(self) -> int:
        """Runs that are compared must follow each other."""
        return 1 if self.subject.kind == "slow" else 8

    def stored(self, lock: Lock, workaround: str = "", device: str | None = None) -> list[Observation]:
        """The plain runs that still count, the oldest first."""
        return self.prober.stored(self.prober.key(self.subject, lock, workaround, device), self.time_limit)

    def judged(self, run: Observation) -> Result:
        return self.judge.weighed(self.judge.of_run(run), self.stored)

    def known(self, lock: Lock, workaround: str = "") -> Result | None:
        """What the store holds."""
        plain = self._from_plain_runs(lock, workaround)
        if not self.preloading:
            return plain
        runs = self.prober.stored(
            self.prober.key(self.subject, lock, workaround), self.time_limit, preloaded=True
        )
        self.preloading.compare(lock, plain, quick := list(map(self.judged, runs)))
        return with_quick_runs(plain, quick) if quick and self.trusts_preloading else plain

    def outcome(self, cell: Askable, label: str, workaround: str = "") -> Result:
        """With as many runs as it takes to believe it."""
        return self.believed(self.once(cell, label, workaround), label)

    def once(
        self,
        cell: Askable,
        label: str,
        workaround: str = "",
        *,
        purpose: Purpose = "search",
        trace: bool = False,
        only_steers: bool = False,
    ) -> Result:
        """From the store, or else from one run. A run that `only_steers` may be preloaded."""
        lock = None
        try:
            lock = self._lock(cell)
            if purpose == "search" and (known := self.known(lock, workaround)):
                return known
            if self.built:
                self.locker.refuse_long_builds(self.built, lock)
            steers = (
                self.preloading.package if self.preloading and only_steers and self.trusts_preloading else ""
            )
            key = self.prober.key(self.subject, lock, workaround)
            fresh = self._run(Order(self.subject, key, self.time_limit, purpose, trace, steers), label)
        except Unavailable as failure:
            self.tell(label, unavailable := Result.unavailable(failure, lock))
            return unavailable
        if may_be_the_forks_doing(fresh):
            return self.once(lock, label, workaround, purpose="confirm")
        return self.known(lock, workaround) or fresh

    def again(self, result: Result, label: str, purpose: Purpose = "confirm") -> Result:
        """After one more run, which is a plain one if there has been none."""
        assert result.lock
        workaround = result.observation.key.workaround if result.observation else ""
        label, only_steers = f"{label}, again", bool(self.preloading and not result.is_preloaded)
        after = self.once(result.lock, label, workaround, purpose=purpose, only_steers=only_steers)
        return replace(after, resolved_afresh=result.resolved_afresh, moved=result.moved)

    def believed(self, result: Result, label: str) -> Result:
        """One pass of a flaky subject proves little, and so does one measurement of a cost."""
        if isinstance(self.judge, CostJudge):
            return self._compared(self.judge, result, label)
        if not (result.outcome.is_good and self.is_flaky):
            return result
        bad = self.known(self.judge.bad_lock) if self.judge.bad_lock else None
        needed = repeats.runs_of_a_flaky_pass([bad] if bad else self.ledger.unsteady)
        for _ in range(needed - result.runs):
            if result.outcome.is_good:
                result = self.again(result, label)
        return result

    def repeated(self, result: Result, runs: int, label: str) -> Result:
        """Until it has had so many runs, or the subject has turned out to be flaky."""
        for _ in range(runs - result.runs):
            # A repeat that meets an outage takes nothing away from the runs before it.
            if result.lock and not self.is_flaky and (after := self.again(result, label)).observation:
                result = after
        return result

    def all_repeated(
        self, results: Mapping[int, Result], runs: Mapping[int, int], label: Callable[[int], str]
    ) -> dict[int, Result]:
        after = together(lambda n: self.repeated(results[n], runs[n], label(n)), runs, self.prober.jobs + 1)
        return {**results, **dict(zip(runs, after, strict=True))}

    def search(
        self,
        strategy: Strategy[Position, _Answer],
        probe: Callable[[Position], Result],
        known: dict[Position, Result] | None = None,
    ) -> _Answer:
        return drive(strategy, probe, self.prober.jobs, known)

    def tell(self, label: str, result: Result) -> None:
        self.progress.probed(f"{self.subject.name}: {label}", result)

    def _lock(self, cell: Askable) -> Lock:
        if isinstance(cell, Cell):
            return self.locker.lock(cell)
        return cell if isinstance(cell, Lock) else cell()

    def _run(self, order: Order, label: str) -> Result:
        with self.prober.turn(order):
            # Whoever else wanted this probe, in any process, has stored it by now.
            if order.purpose == "search" and (known := self.known(order.key.lock, order.key.workaround)):
                return known
            with self.progress.working(f"{self.subject.name}: {label}"):
                fresh = self.judged(self.prober.observe(order))
        # Until the symptom has been learned, the bug would be shown as another failure.
        if (
            self.judge.symptom
            or not order.trace
            or not (fresh.outcome is Outcome.OTHER or self.subject.watch)
        ):
            self.tell(label, fresh)
        return fresh

    def _from_plain_runs(self, lock: Lock, workaround: str) -> Result | None:
        """A GPU's result outranks a CPU's, wherever it was run."""
        on_cpu, on_gpu = (
            self.judge.of_runs(runs) if (runs := self.stored(lock, workaround, device)) else None
            for device in ("cpu", "cuda")
        )
        if on_gpu and "cuda" in self.prober.devices:
            result = replace(on_gpu, cpu_outcome=on_cpu.outcome if on_cpu else None)
        elif on_cpu and self.prober.runs_on_cpu(lock):
            result = on_cpu
        else:
            return None
        self.ledger.enter(self.judge.symptom, result := self.judge.weighed(result, self.stored))
        return result

    def _compared(self, judge: CostJudge, result: Result, label: str) -> Result:
        if not (result.lock and result.observation):
            return result
        lock, workaround = result.lock, result.observation.key.workaround
        for _ in range(3 * MOST_PAIRS):
            if not (due := judge.next_to_run(result, self.stored)):
                break
            if due is judge.bad_lock:
                self.once(due, "as reported, again", purpose="confirm")
            else:
                self.again(result, label)
            result = self.known(lock, workaround) or result
        return result
