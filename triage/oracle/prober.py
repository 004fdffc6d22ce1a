"""Runs subjects, stores what they showed, and hands back the runs that still count. It judges nothing."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from packaging.version import Version

from triage.envs.notice import DownloadNotices
from triage.model.cause import Cause, Unavailable
from triage.model.errors import MachineFault
from triage.model.files import digest
from triage.model.lock import Lock
from triage.model.observation import Observation, ProbeKey
from triage.model.settings import SandboxTable
from triage.model.sources import Sources
from triage.model.subject import Subject
from triage.oracle.trust import Trust
from triage.probe.executor import Executor
from triage.probe.job import Job
from triage.process.supervisor import Supervisor
from triage.store.observations import Observations
from triage.symptoms.trouble import trouble_in

# A script that checks a result itself leaves no traceback in the library, so its calls are traced.
_CHECKS_ITSELF = re.compile(r"\b(assert|raise|exit)")
# Tracing slows a script and holds on to frames, so it is kept from those that could notice.
_SENSITIVE = re.compile(
    r"\b(time|timeit|\w*trace\w*|gc|weakref|threading|asyncio|resource|\w*[rR]ecursion\w*)\b"
)
_SHARE_OF_A_PRELOADED_RUN = 0.4

Purpose = Literal["search", "again", "confirm"]
"""`search` takes a stored result where there is one. The others always run, and `confirm` counts as a repeat."""


class Order(NamedTuple):
    subject: Subject
    key: ProbeKey
    time_limit: float
    purpose: Purpose
    trace: bool
    steers: str
    """The package whose search it only steers, so that it may be preloaded."""


class TooManyProbes(MachineFault):
    pass


class Load:
    """How many probes are under way, of all subjects together."""

    def __init__(self) -> None:
        self._shares: dict[int, float] = {}

    @property
    def jobs(self) -> int:
        return round(sum(list(self._shares.values())))

    @contextmanager
    def one_more(self, *, is_brief: bool) -> Iterator[None]:
        self._shares[threading.get_ident()] = _SHARE_OF_A_PRELOADED_RUN if is_brief else 1
        try:
            yield
        finally:
            del self._shares[threading.get_ident()]


@dataclass(frozen=True)
class Runner:
    """Where and under which rules probes run."""

    executor: Executor
    supervisor: Supervisor
    locks_folder: Path
    sources: Sources
    cpu_sources: Sources
    """For a lock with torch's CPU build."""
    notices: DownloadNotices | None
    device: str
    sandbox: SandboxTable | None
    most_probes: int | None
    load: Load
    hints: Path
    """A folder for what one search learns that may spare another some probes."""


class Prober:
    """One for each question, so that its counts are that answer's."""

    def __init__(
        self, id: str, device: str, runner: Runner, observations: Observations, trust: Trust
    ) -> None:
        self.id, self.device, self.trust, self.hints = id, device, trust, runner.hints
        self._runner, self._observations = runner, observations
        self._counts: Counter[str] = Counter()
        self._counting = threading.Lock()
        self._too_old_for_the_card: set[Lock] = set()

    @property
    def devices(self) -> list[str]:
        """Those whose stored results count, the weightiest first."""
        return ["cpu"] if self._runner.device == "cpu" else list(dict.fromkeys(["cuda", self.device]))

    @property
    def jobs(self) -> int:
        return self._runner.executor.capacity

    @property
    def idle(self) -> int:
        """Jobs to spend on probes that may not be needed. With a limit on probes, there are none."""
        return 0 if self._runner.most_probes else max(self.jobs - self._runner.load.jobs, 0)

    @property
    def probes(self) -> int:
        return self._counts["search"] + self._counts["again"]

    @property
    def repeats(self) -> int:
        return self._counts["confirm"]

    def has_downloaded(self, package: str, version: Version) -> bool:
        return bool(self._runner.notices and self._runner.notices.is_downloaded(package, str(version)))

    def runs_on_cpu(self, lock: Lock) -> bool:
        return self.device == "cpu" or lock in self._too_old_for_the_card

    def key(self, subject: Subject, lock: Lock, workaround: str = "", device: str | None = None) -> ProbeKey:
        return ProbeKey(
            subject.code_digest, lock, self._runner.executor.platform, device or self.device, workaround
        )

    def stored(self, key: ProbeKey, time_limit: float, *, preloaded: bool = False) -> list[Observation]:
        alike = (each for each in self._observations.of(key) if bool(each.readings.preloaded) is preloaded)
        return [each for each in alike if self.trust.counts(each, time_limit)]

    def turn(self, order: Order) -> AbstractContextManager[None]:
        """Of all processes, one at a time makes this probe, and one at a time makes any that is timed."""
        key = order.key
        name = digest(key.code, key.lock.digest, key.device, key.workaround)[:4]
        name = "timed" if order.subject.kind == "slow" else name
        return self._runner.supervisor.holding(self._runner.locks_folder / f"{name}.lock")

    def observe(self, order: Order) -> Observation:
        """Passing trouble gets a second try, and a build that cannot use the card gets the stand-in.

        Raises Unavailable where there is no observation.
        """
        with self._runner.load.one_more(is_brief=bool(order.steers)):
            try:
                return self._probe(order)
            except Unavailable as failure:
                if self._may_stand_in(order, failure):
                    return self._on_cpu(order)
                if failure.cause not in (Cause.INTERRUPTED, Cause.NO_NETWORK) or self._runner.sandbox:
                    raise
            return self._probe(order)

    def _may_stand_in(self, order: Order, failure: Unavailable) -> bool:
        is_allowed = order.subject.options.gpu == "stand-in" and self._runner.device == "auto"
        return is_allowed and failure.cause is Cause.NO_GPU and order.key.device == "cuda"

    def _on_cpu(self, order: Order) -> Observation:
        self._too_old_for_the_card.add(order.key.lock)
        order = order._replace(key=replace(order.key, device="cpu"))
        stored = self.stored(order.key, order.time_limit) if order.purpose == "search" else []
        return stored[-1] if stored else self._probe(order)

    def _probe(self, order: Order) -> Observation:
        runner, subject = self._runner, order.subject
        if subject.options.gpu == "required" and order.key.device == "cpu":
            raise Unavailable(Cause.NO_GPU, "needs a GPU")
        with self._counting:
            # Repeats have a limit of their own, of the same size.
            self._counts[kind := f"begun, confirming: {order.purpose == 'confirm'}"] += 1
            if runner.most_probes and self._counts[kind] > runner.most_probes:
                raise TooManyProbes(f"The limit of {runner.most_probes} probes was reached.")
        if runner.notices:
            runner.notices.announce(order.key.lock)

        def keep(observation: Observation) -> None:
            if not trouble_in(observation, subject.symptom):
                self._observations.add(observation)

        observation = runner.executor.run(self._job(order), keep)
        if trouble := trouble_in(observation, subject.symptom):
            raise trouble
        with self._counting:
            self._counts[order.purpose] += 1
        return observation

    def _job(self, order: Order) -> Job:
        runner, subject, key = self._runner, order.subject, order.key
        code = subject.program.code if order.trace and not subject.watch else ""
        return Job(
            self.id,
            subject.program,
            key,
            runner.cpu_sources if key.lock.has_cpu_builds else runner.sources,
            order.time_limit,
            gpus=subject.options.gpus if key.device == "cuda" else 0,
            variables=subject.variables,
            declared=subject.symptom,
            trace=bool(_CHECKS_ITSELF.search(code)) and not _SENSITIVE.search(code),
            sandbox=runner.sandbox,
            watch=subject.watch,
            steers=order.steers,
        )
