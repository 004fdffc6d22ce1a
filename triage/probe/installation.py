"""The executor for which a probe is an installation, as the user would make it today."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from packaging.requirements import Requirement
from packaging.version import Version

from triage.envs.resolver import PLATFORM, Request
from triage.envs.toolchain import Toolchain
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Lock
from triage.model.observation import Observation, Raised, Readings
from triage.model.pins import name_of, with_pins
from triage.model.subject import Needs
from triage.model.uv_output import UvOutput
from triage.probe.job import Job
from triage.process.supervisor import scratch_folder
from triage.releases.index import Index

# uv names the tools of a build only in its debugging log.
_TELL_TOOLS = {"RUST_LOG": "uv_dispatch=debug"}


class InstallationExecutor:
    platform, gpus = PLATFORM, 0

    def __init__(self, toolchain: Toolchain, index: Index, needs: Needs, jobs: int) -> None:
        self.capacity = jobs
        self._toolchain, self._index, self._needs = toolchain, index, needs
        self._running = threading.Semaphore(jobs)

    def interpreters(self) -> None:
        return None

    def close(self) -> None:
        pass

    def run(self, job: Job, keep: Callable[[Observation], None]) -> Observation:
        with self._running:
            began, failure = time.monotonic(), self._failure(job.key.lock)
        seconds, output = round(time.monotonic() - began, 3), failure.detail if failure else ""
        observation = Observation(
            job.key,
            job.name,
            datetime.now(UTC),
            seconds,
            job.seconds,
            exit_status=int(bool(failure)),
            started=True,
            reached_kernel=False,
            errors=(Raised("", failure.reason),) if failure else (),
            log=UvOutput(output).log,
            readings=_readings(failure) if failure else Readings(),
        )
        keep(observation)
        return observation

    def _failure(self, pins: Lock) -> Unavailable | None:
        uv, tools = self._needs.uv, {name_of(Requirement(each)) for each in pins.build_constraints}
        versions = {name: Version(version) for name, version in pins.packages.items() if name not in tools}
        request = Request(
            tuple(map(str, with_pins(self._needs.requirements, versions))),
            pins.python,
            uv.exclude_newer,
            {},
            uv.constraint_dependencies,
            uv.override_dependencies,
            (*uv.build_constraint_dependencies, *pins.build_constraints),
        )
        nothing = Lock(pins.python, {}, {}, request.as_of, request.build_constraints)
        try:
            lock = self._toolchain.resolver.resolve(request)
        except Unavailable as failure:
            # Raises where it was the index that failed.
            self._index.fetch_all((said := UvOutput.of(failure)).unlisted)
            # Its metadata could not be built. Building it by itself tells with which tools.
            name, version = said.failed_release
            return self._build(nothing, {name: version} if version else {}) or failure
        self._index.fetch_all(name for name in lock.packages if lock.version_of(name))
        ready = {name: version for name, version in lock.packages.items() if self._has_wheel(lock, name)}
        if unbuilt := self._build(nothing, {n: v for n, v in lock.packages.items() if n not in ready}):
            return unbuilt
        try:
            with scratch_folder() as folder:
                self._toolchain.installer.install(replace(lock, packages=ready), folder / "venv")
        except Unavailable as failure:
            return failure
        return None

    def _has_wheel(self, lock: Lock, name: str) -> bool:
        release = (version := lock.version_of(name)) and self._index.release(name, version)
        return bool(release and release.has_wheel_for(lock.python.version))

    def _build(self, setting: Lock, packages: Mapping[str, str]) -> Unavailable | None:
        """One at a time, so that the tools in the log are those of the build that failed."""
        for name, version in packages.items():
            try:
                with scratch_folder() as folder:
                    lock = replace(setting, packages={name: version})
                    self._toolchain.installer.build_afresh(lock, folder, _TELL_TOOLS)
            except Unavailable as failure:
                return failure
        return None


def _readings(failure: Unavailable) -> Readings:
    said = UvOutput(failure.detail)
    if failure.cause is Cause.CONFLICT:
        return Readings(not_installed=dict.fromkeys(said.at_odds, ""))
    name, version = said.failed_release
    return Readings(
        not_installed={name: version},
        build_error=said.build_error or failure.reason.removeprefix(f"{name}=={version}").strip(),
        build_tools=said.build_tools,
    )
