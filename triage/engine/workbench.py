"""What all the work of one command shares: the database, the processes, the index and the executor."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, TypeVar

from triage.engine.executor import Executor, LocalExecutor
from triage.envs.toolchain import Toolchains
from triage.model.progress import Progress
from triage.model.scenario import Scenario
from triage.model.settings import Settings
from triage.model.sources import Sources
from triage.process.supervisor import Stopped, Supervisor
from triage.releases.evidence import Evidence
from triage.releases.http import IndexClient
from triage.releases.index import Index
from triage.releases.user_sources import user_sources
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.observations import Observations

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Choices:
    """What the command line says about how to probe."""

    jobs: int | None = None
    sources: Sources = field(default_factory=Sources)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    sandbox: bool = False
    scheduler: str | None = None
    refresh: bool = False
    """Ask the index again, however fresh the cached pages are."""
    most_probes: int | None = None


class Workbench:
    def __init__(self, settings: Settings, choices: Choices, progress: Progress) -> None:
        self.settings = settings
        self.choices = choices
        self.progress = progress
        self._indexes: dict[Sources, Index] = {}
        self._opening = threading.Lock()
        with ExitStack() as stack:
            database = stack.enter_context(closing(Database(settings.db)))
            self.observations, self.findings = Observations(database), Findings(database)
            self.supervisor = stack.enter_context(closing(Supervisor()))
            self._client = stack.enter_context(closing(IndexClient(_http_timeout(), self.supervisor.pause)))
            self.evidence = Evidence(self._client, settings.cache / "source", self.supervisor.pause)
            self.toolchains = Toolchains(settings.cache, settings.disk_budget, self.supervisor, progress)
            self.executor = stack.enter_context(closing(self._make_executor()))
            self._closing = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def _make_executor(self) -> Executor:
        if self.choices.scheduler:
            from triage.engine.cluster import ClusterExecutor

            return ClusterExecutor(self.choices.scheduler, self.toolchains, self.supervisor, self.progress)
        return LocalExecutor(self.toolchains, self.supervisor, self.choices.jobs or self.settings.jobs)

    def is_sandboxed(self, scenario: Scenario) -> bool:
        return self.choices.sandbox or scenario.options.sandbox

    def index_for(self, scenario: Scenario | None) -> Index:
        own = scenario.uv.sources(scenario.path.parent) if scenario else Sources()
        if scenario and self.is_sandboxed(scenario):
            # Installing happens outside the sandbox, so the script has no say in where from, or in what is built.
            own = Sources(buildable=self.settings.bot.sdists)
        sources = self.choices.sources.over(self.settings.sources).over(own)
        with self._opening:
            if sources not in self._indexes:
                folder, everything = self.settings.cache / "index", sources.over(user_sources(Path.cwd()))
                self._indexes[sources] = Index(
                    everything, self._client, folder, self.progress, refresh=self.choices.refresh
                )
            return self._indexes[sources]

    def together(
        self, work: Callable[[_Item], _Answer], items: Iterable[_Item], *, at_once: int | None = None
    ) -> list[_Answer]:
        """The work on each item, in threads. After a failure, what has begun is finished and stored."""
        items = list(items)
        if len(items) <= 1:
            return [work(item) for item in items]
        failed = threading.Event()

        def attempt(item: _Item) -> _Answer:
            if failed.is_set():
                raise Stopped
            try:
                return work(item)
            except BaseException:
                failed.set()
                raise

        # More threads than probes, since resolving and downloading mostly wait.
        with ThreadPoolExecutor(at_once or self.executor.capacity + 3) as pool:
            try:
                futures = [pool.submit(attempt, item) for item in items]
                errors = [error for future in futures if (error := future.exception())]
            except KeyboardInterrupt:
                failed.set()
                self.supervisor.stop()
                raise
        if errors:
            raise next((error for error in errors if not isinstance(error, Stopped)), errors[0])
        return [future.result() for future in futures]


def _http_timeout() -> float:
    seconds = os.environ.get("UV_HTTP_TIMEOUT", "")
    return float(seconds) if seconds.isdecimal() and int(seconds) else 30.0
