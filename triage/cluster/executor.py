"""The executor that sends probes to a Dask cluster's workers. Only this side writes the database."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from triage.cluster.worker import Offer, announce, secured, work
from triage.envs.downloads import release_key
from triage.envs.resolver import PLATFORM
from triage.envs.toolchain import Toolchains
from triage.model.cause import Cause, Unavailable
from triage.model.errors import MachineFault
from triage.model.lock import Interpreter
from triage.model.observation import Observation
from triage.model.progress import Progress
from triage.probe.job import Job
from triage.process.supervisor import Supervisor
from triage.releases.index import local_path

_ATTEMPTS = 3
_SECONDS_FOR_WORKERS = 60
_BETWEEN_ROLL_CALLS = 1.0


class ClusterExecutor:
    platform = PLATFORM

    def __init__(
        self, address: str, toolchains: Toolchains, supervisor: Supervisor, progress: Progress
    ) -> None:
        self._address, security, _ = secured(address)
        self._toolchains, self._supervisor, self._progress = toolchains, supervisor, progress
        self._offers: dict[str, Offer | None] = {}
        self._threads: dict[str, int] = {}
        self._running: Counter[str] = Counter()
        self._cards_in_use: Counter[str] = Counter()
        self._called = 0.0
        self._calling = threading.Lock()
        self._freed = threading.Condition()

        from distributed import Client

        try:
            self._client: Any = Client(self._address, security=security, timeout=20, set_as_default=False)
        except (OSError, RuntimeError) as error:
            raise MachineFault(f"The scheduler at {self._address} cannot be reached: {error}") from error

    def close(self) -> None:
        self._client.close()

    @property
    def capacity(self) -> int:
        return sum(self._threads.get(worker, 1) for worker in self._await_workers())

    @property
    def gpus(self) -> int:
        return max(offer.gpus for offer in self._await_workers().values())

    def interpreters(self) -> list[Interpreter]:
        """For each minor version, the one that most workers have."""
        held = Counter(version for offer in self._await_workers().values() for version in offer.pythons)
        commonest = {version.minor: version for version in sorted(held, key=lambda each: (held[each], each))}
        here = {python.version: python for python in self._toolchains.interpreters.installed()}
        return [here.get(version, Interpreter(version, "")) for version in sorted(commonest.values())]

    def run(self, job: Job, keep: Callable[[Observation], None]) -> Observation:
        wheels = {
            name: path.read_bytes() for name, url in job.key.lock.wheels.items() if (path := local_path(url))
        }
        faulty: dict[str, MachineFault] = {}
        for _ in range(_ATTEMPTS):
            worker = self._place(job, faulty)
            try:
                answer = self._await(
                    self._client.submit(work, job, wheels, workers=[worker], pure=False), worker
                )
            finally:
                with self._freed:
                    self._running[worker] -= 1
                    self._cards_in_use[worker] -= job.gpus
                    self._freed.notify_all()
            if isinstance(answer, Observation):
                keep(answer)
                return answer
            if isinstance(answer, Unavailable):
                raise answer
            faulty[worker] = MachineFault(
                f"The worker {worker} failed: {answer or 'it was lost during a probe.'}"
            )
            self._progress.note(f"{faulty[worker]} The probe is tried again.")
        raise faulty[worker]

    def _await(self, future: Any, worker: str) -> Observation | Unavailable | MachineFault | None:
        """None for a lost worker, whose task Dask would keep waiting for its return."""
        try:
            while worker in self._workers() or future.done():
                self._supervisor.pause()
                with suppress(TimeoutError):
                    answer: Observation | Unavailable | MachineFault = future.result(
                        timeout=_BETWEEN_ROLL_CALLS
                    )
                    return answer
        except CancelledError:
            return None
        except Exception as error:
            self._supervisor.pause()
            return MachineFault(f"{type(error).__name__}: {error}")
        finally:
            future.release()
        return None

    def _place(self, job: Job, faulty: dict[str, MachineFault]) -> str:
        lock = job.key.lock
        wanted = {release_key(name, version) for name, version in lock.packages.items()}
        while True:
            able = {
                worker: offer
                for worker, offer in self._await_workers().items()
                if lock.python.version in offer.pythons and offer.gpus >= job.gpus
            }
            if not able:
                cards = f" and {job.gpus} GPU{'s' * (job.gpus > 1)}" if job.gpus else ""
                raise next(
                    iter(faulty.values()),
                    Unavailable(
                        Cause.NO_GPU if job.gpus else Cause.NO_PYTHON,
                        f"no worker has Python {lock.python.version}{cards}",
                    ),
                )
            able = {worker: offer for worker, offer in able.items() if worker not in faulty} or able
            with self._freed:
                free = [
                    worker
                    for worker, offer in able.items()
                    if self._running[worker] < self._threads.get(worker, 0)
                    and self._cards_in_use[worker] + job.gpus <= offer.gpus
                ]
                if free:
                    # Another torch is a download of gigabytes, and it comes with a dozen packages of its own.
                    worker = max(
                        free, key=lambda each: (len(wanted & able[each].downloads), -self._running[each])
                    )
                    able[worker].downloads.update(wanted)
                    self._running[worker] += 1
                    self._cards_in_use[worker] += job.gpus
                    return worker
                self._freed.wait(_BETWEEN_ROLL_CALLS)
            self._supervisor.pause()

    def _await_workers(self) -> dict[str, Offer]:
        deadline = time.monotonic() + _SECONDS_FOR_WORKERS
        while not (workers := self._workers()):
            if time.monotonic() > deadline:
                raise MachineFault(
                    f"{self._address} has no {PLATFORM} worker. Start one with `triage worker`."
                )
            with self._progress.working("waiting for a worker"):
                self._supervisor.pause(_BETWEEN_ROLL_CALLS)
        return workers

    def _workers(self) -> dict[str, Offer]:
        with self._calling:
            if time.monotonic() > self._called + _BETWEEN_ROLL_CALLS:
                try:
                    self._threads = self._client.nthreads()
                    new = [worker for worker in self._threads if worker not in self._offers]
                    answers = self._client.run(announce, workers=new, on_error="return") if new else {}
                except (OSError, RuntimeError) as error:
                    raise MachineFault(f"The scheduler at {self._address} was lost: {error}") from error
                for worker, offer in answers.items():
                    self._offers[worker] = (
                        offer if isinstance(offer, Offer) and offer.platform == PLATFORM else None
                    )
                    if not self._offers[worker]:
                        self._progress.note(
                            f"The worker {worker} is left out: {getattr(offer, 'platform', offer)}"
                        )
                self._called = time.monotonic()
            return {worker: offer for worker in self._threads if (offer := self._offers.get(worker))}
