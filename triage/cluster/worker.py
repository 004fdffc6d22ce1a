"""The side of a cluster that runs probes. It needs no database, and no disk but its own cache."""

import asyncio
import ipaddress
import signal
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from packaging.version import Version

from triage.envs.toolchain import Toolchains
from triage.model.cause import Unavailable
from triage.model.errors import BadInput, MachineFault
from triage.model.files import write_atomically
from triage.model.observation import Observation
from triage.model.progress import Progress
from triage.model.settings import load_settings
from triage.probe.executor import LocalExecutor
from triage.probe.job import Job
from triage.process.supervisor import Supervisor

_setting_up = threading.Lock()


@dataclass(frozen=True)
class Offer:
    """What a worker announces."""

    platform: str
    gpus: int
    pythons: frozenset[Version]
    downloads: set[str]


def secured(address: str) -> tuple[str, Any, bool]:
    """The address in full, Dask's security settings for it, and whether it is on this machine."""
    try:
        from distributed.security import Security
    except ImportError as error:
        raise BadInput("A cluster needs Dask. Install version-triage with its `cluster` extra.") from error
    address = address if "://" in address else f"tcp://{address}"
    try:
        parts = urlsplit(address)
        if parts.scheme not in ("tcp", "tls") or not parts.port:
            raise ValueError
    except ValueError as error:
        raise BadInput(f"{address} is not a scheduler's address, such as tls://scheduler:8786.") from error
    try:
        is_local = parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        is_local = False
    if parts.scheme == "tcp" and not is_local:
        raise BadInput(
            f"{address}: beyond loopback only tls:// is allowed, since a cluster runs whatever it is sent."
        )
    security: Any = Security(require_encryption=parts.scheme == "tls")
    if parts.scheme == "tls" and not security.tls_ca_file:
        raise BadInput("tls:// needs certificates. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE and its kin.")
    return address, security, is_local


def _equipment(worker: Any) -> tuple[Toolchains, LocalExecutor]:
    """Made on first use, so that a worker which Dask's own launchers started serves as well as ours."""
    with _setting_up:
        if not hasattr(worker, "triage"):
            settings, supervisor = load_settings(Path.cwd()), Supervisor()
            toolchains = Toolchains(settings.cache, settings.disk_budget, supervisor, Progress())
            worker.triage = toolchains, LocalExecutor(toolchains, supervisor, worker.state.nthreads)
    equipment: tuple[Toolchains, LocalExecutor] = worker.triage
    return equipment


def announce(dask_worker: Any) -> Offer:
    toolchains, executor = _equipment(dask_worker)
    pythons = frozenset(python.version for python in toolchains.interpreters.installed())
    return Offer(executor.platform, executor.gpus, pythons, toolchains.budget.downloaded())


def work(job: Job, wheels: Mapping[str, bytes]) -> Observation | Unavailable | MachineFault:
    """`wheels` holds the content of those that were built from commits. Failures are returned, so Dask logs none."""
    from distributed import get_worker

    toolchains, executor = _equipment(get_worker())
    lock = job.key.lock
    try:
        python = next(
            each for each in toolchains.interpreters.installed() if each.version == lock.python.version
        )
        paths = {
            name: toolchains.cache / "builds" / lock.local_builds[name] / url.rpartition("/")[2]
            for name, url in lock.wheels.items()
        }
        for name, path in paths.items():
            write_atomically(path, wheels[name])
        lock = replace(lock, python=python, wheels={name: path.as_uri() for name, path in paths.items()})
        observation = executor.run(replace(job, key=replace(job.key, lock=lock)))
    except (Unavailable, MachineFault) as failure:
        return failure
    except OSError as error:
        return MachineFault(str(error))
    return replace(observation, key=job.key)


def serve(address: str, jobs: int, host: str | None, progress: Progress) -> None:
    address, security, is_local = secured(address)
    if host and address.startswith("tcp"):
        secured(f"tcp://{host}:1")

    from distributed import Worker

    async def run() -> None:
        # Dask's memory limit would count only this process, and probes are others.
        worker = Worker(
            address,
            nthreads=jobs,
            security=security,
            memory_limit=0,
            dashboard=False,
            death_timeout=120,
            host=host or ("127.0.0.1" if is_local else None),
            dashboard_address="127.0.0.1:0",
        )
        async with worker:
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(
                    number, lambda: asyncio.ensure_future(worker.close(executor_wait=False))
                )
            offer = announce(worker)
            pythons = ", ".join(map(str, sorted(offer.pythons)))
            progress.note(f"Working for {address} with {jobs} jobs, {offer.gpus} GPUs, and Python {pythons}.")
            try:
                await worker.finished()
            finally:
                _equipment(worker)[1].stop()

    try:
        asyncio.run(run())
    except (OSError, RuntimeError) as error:
        raise MachineFault(f"The scheduler at {address} cannot be reached: {error}") from error
