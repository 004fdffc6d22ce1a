"""Where a probe runs. This is the executor for this machine, which a cluster's workers use too."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property, partial
from typing import Protocol

from triage.envs.copies import WorkingCopies, WorkingCopy
from triage.envs.resolver import PLATFORM
from triage.envs.toolchain import Toolchains
from triage.envs.virtualenvs import Contaminated
from triage.model.errors import MachineFault
from triage.model.lock import Interpreter
from triage.model.observation import Observation
from triage.model.subject import Command
from triage.probe.devices import Gpu, find_gpus, reserve
from triage.probe.job import Job
from triage.probe.neighbours import Neighbours
from triage.probe.preloading import Parents
from triage.probe.runner import Probed, run_probe
from triage.process.cancellation import Cancelled, check_cancelled
from triage.process.supervisor import Supervisor

_MOST_CONTAMINATIONS = 6


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many probes can run at once."""

    @property
    def gpus(self) -> int:
        """The most that one probe can have."""

    @property
    def platform(self) -> str: ...

    def interpreters(self) -> list[Interpreter] | None:
        """Those on which probes can run, if they are not this machine's."""

    def run(self, job: Job, keep: Callable[[Observation], None]) -> Observation:
        """Hands the observation to `keep` as soon as it is known.

        Raises Unavailable or MachineFault where there is none.
        """

    def close(self) -> None: ...


class LocalExecutor:
    platform = PLATFORM

    def __init__(self, toolchains: Toolchains, supervisor: Supervisor, jobs: int) -> None:
        self.capacity = jobs
        self._toolchains = toolchains
        self._supervisor = supervisor
        self._copies = WorkingCopies(toolchains.slots)
        self._parents = Parents(supervisor)
        self._neighbours = Neighbours(toolchains.cache / "probing", supervisor.pause)
        self._running = threading.Semaphore(jobs)
        # One more, so that the next virtualenv is made ready while the scripts run.
        self._prepared = threading.Semaphore(jobs + 1)
        self._queue = threading.Lock()

    @cached_property
    def cards(self) -> list[Gpu]:
        return find_gpus()

    @property
    def gpus(self) -> int:
        return len(self.cards)

    def interpreters(self) -> None:
        return None

    def close(self) -> None:
        self._parents.close()
        self._copies.close()
        self._toolchains.budget.enforce()

    def stop(self) -> None:
        """Ends the probes in flight."""
        self._supervisor.stop()

    @contextmanager
    def _turn(self, job: Job) -> Iterator[None]:
        """A probe that is timed takes every place, so that nothing is run or installed beside it."""
        with ExitStack() as places:
            with self._queue:
                for _ in range(self.capacity + 1 if job.is_timed else 1):
                    places.enter_context(self._prepared)
            check_cancelled()
            yield

    def _files_for(self, job: Job) -> AbstractContextManager[WorkingCopy | None]:
        if not isinstance(job.program, Command):
            return nullcontext()
        return self._copies.lease(job.program, job.key.lock.python, self._toolchains[job.sources].projects)

    def run(self, job: Job, keep: Callable[[Observation], None] = lambda observation: None) -> Observation:
        self._toolchains[job.sources].installer.check(job.key.lock)
        for _ in range(_MOST_CONTAMINATIONS):
            with suppress(Contaminated):
                if probed := self._attempt(job, keep):
                    self._toolchains.bytecode.remember(job.imports_key, probed.imported)
                    return probed.observation
        raise MachineFault(f"The files of {job.name}'s virtualenv keep being edited while it runs.")

    def _attempt(self, job: Job, keep: Callable[[Observation], None]) -> Probed | None:
        """None if a run beside it may have changed its result."""
        cards = reserve(self.cards if job.gpus else (), job.gpus, self._supervisor.pause)
        with (
            self._turn(job),
            self._toolchains[job.sources].virtualenvs.lease(job.key.lock, job.imports_key) as virtualenv,
            self._files_for(job) as files,
        ):
            imports = self._toolchains.bytecode.imported_by(job.imports_key) if job.steers else ()
            with self._parents.lease(job, virtualenv, imports) as parent, self._running, cards as reserved:
                probe = partial(run_probe, job, virtualenv, files, reserved, self._supervisor, parent)
                try:
                    check_cancelled()
                    probed = self._neighbours.run(job.imports_key, probe)
                except Cancelled:
                    virtualenv.verify()
                    raise
                # Before the next script starts, so that a kill loses only the probes in flight.
                virtualenv.verify()
                if probed:
                    keep(probed.observation)
                return probed
