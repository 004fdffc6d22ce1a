"""What all the work of one command shares: the database, the processes, the index and the executor."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from triage.envs.cpu_builds import CpuBuilds, cpu_sources
from triage.envs.locks import Locks
from triage.envs.notice import DownloadNotices
from triage.envs.pythons import InterpreterChoice
from triage.envs.toolchain import Toolchains
from triage.envs.upstream import Upstreams
from triage.model.errors import BadInput
from triage.model.pins import name_of
from triage.model.progress import Notes, Progress
from triage.model.settings import SandboxTable, Settings
from triage.model.sources import Sources
from triage.model.subject import Subject
from triage.names.library import Names
from triage.oracle.baselines import Baselines
from triage.oracle.confined import ConfinedBuilder, ConfinedLocks
from triage.oracle.cost_judge import CostJudge
from triage.oracle.judge import Judge
from triage.oracle.locker import Locker
from triage.oracle.oracle import Oracle
from triage.oracle.prober import Load, Prober, Runner
from triage.oracle.revision import first_time_limit
from triage.oracle.trust import Trust
from triage.oracle.unresolved import UnresolvedLocker, UnresolvedLocks
from triage.probe.executor import Executor, LocalExecutor
from triage.probe.installation import InstallationExecutor
from triage.probe.sandbox import check_confinable, check_sandbox
from triage.process.supervisor import Supervisor
from triage.releases.index import Index
from triage.releases.indexes import Indexes
from triage.store.catalogue import Catalogue
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.observations import Observations
from triage.store.pair_tables import PairTables
from triage.store.sets import Sets
from triage.subjects.snapshot import Snapshots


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
    database: Path | None = None
    """In place of the user's."""
    catalogue: bool = True


class Workbench(Indexes):
    def __init__(self, settings: Settings, choices: Choices, progress: Progress) -> None:
        self.choices = choices
        self.load = Load()
        self.catalogue = Catalogue(settings.db, left_out=not choices.catalogue)
        with ExitStack() as stack:
            self.database = database = stack.enter_context(closing(Database(choices.database or settings.db)))
            self.observations, self.findings = Observations(database), Findings(database)
            self.pair_tables, self.sets = PairTables(database), Sets(database)
            self.supervisor = stack.enter_context(closing(Supervisor()))
            super().__init__(settings, progress, choices.sources, self.supervisor, refresh=choices.refresh)
            stack.callback(self.close_indexes)
            self.names = Names(self.evidence)
            self.toolchains = Toolchains(settings.cache, settings.disk_budget, self.supervisor, progress)
            snapshots = Snapshots(settings, self.toolchains.slots, sandboxed=choices.sandbox)
            self.snapshots = stack.enter_context(closing(snapshots))
            self.executor = stack.enter_context(closing(self._make_executor()))
            self.pythons = InterpreterChoice(self.toolchains.interpreters, self.executor.interpreters)
            # First on the way out, so that after Ctrl-C no probe outlives what it uses.
            stack.callback(self.supervisor.stop)
            self._closing = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def _make_executor(self) -> Executor:
        if self.choices.scheduler:
            from triage.cluster.executor import ClusterExecutor

            return ClusterExecutor(self.choices.scheduler, self.toolchains, self.supervisor, self.progress)
        return LocalExecutor(self.toolchains, self.supervisor, self.choices.jobs or self.settings.jobs)

    def oracle(self, subject: Subject, *, for_export: bool = False) -> Oracle:
        """What any question about the subject works with. Locks `for_export` need no index but the user's."""
        sandbox, notes = self._sandbox_for(subject), Notes(subject.notes)
        index = self.index_for(subject.needs.sources, sandboxed=bool(sandbox))
        locker = self._locker(subject, index, sandbox, notes, may_take_cpu_builds=not (for_export or sandbox))
        kind_of_judge = CostJudge if subject.kind in ("slow", "memory") else Judge
        return Oracle(
            subject,
            kind_of_judge(
                None if subject.is_command else subject.symptom,
                has_stand_in=subject.options.gpu == "stand-in",
            ),
            first_time_limit(subject),
            locker,
            Baselines(locker, subject.options.axes or (), notes),
            self.evidence,
            self.names,
            self._prober(subject, index, sandbox),
            self.progress,
            notes,
        )

    def _sandbox_for(self, subject: Subject) -> SandboxTable | None:
        """Refuses what cannot be run in the way that was chosen."""
        sandbox, scheduler = (
            self.settings.sandbox if self._is_sandboxed(subject) else None,
            self.choices.scheduler,
        )
        if sandbox:
            check_confinable(subject)
        if sandbox and not scheduler:
            check_sandbox()
        if scheduler and subject.is_command:
            raise BadInput(
                f"A cluster's workers do not have your files. Run it here: {subject.command_line('bisect')}"
            )
        if scheduler and subject.kind in ("slow", "install"):
            raise BadInput(f"The answer for {subject.kind} depends on the machine. Leave out --scheduler.")
        if sandbox and subject.kind == "install":
            raise BadInput("Installing runs the packages' own code outside the sandbox. Leave out --sandbox.")
        return sandbox

    def _locker(
        self,
        subject: Subject,
        index: Index,
        sandbox: SandboxTable | None,
        notes: Notes,
        *,
        may_take_cpu_builds: bool,
    ) -> Locker:
        parts = subject.needs, index, self.toolchains[index.sources].resolver, self.pythons, notes
        if subject.kind == "install":
            return UnresolvedLocker(UnresolvedLocks(*parts))
        locks = Locks(*parts)
        if sandbox and subject.options.sdists == "sandbox":
            uv = self.toolchains[replace(index.sources, buildable=())].uv
            locks = ConfinedLocks(
                *parts, ConfinedBuilder(uv, self.evidence, self.supervisor, sandbox, self.toolchains.cache)
            )
        if may_take_cpu_builds and self._takes_cpu_builds(subject, index):
            tools = self.toolchains[cpu_sources(index.sources, self.settings.cpu_torch_mirror)]
            locks.cpu_builds = CpuBuilds(
                tools.uv, tools.resolver, index, self.evidence, self.toolchains.cache, notes
            )
        return Locker(locks, keeps_python=subject.borrows)

    def _prober(self, subject: Subject, index: Index, sandbox: SandboxTable | None) -> Prober:
        choices, needs, executor = self.choices, subject.needs, self.executor
        if subject.kind == "install":
            executor = InstallationExecutor(self.toolchains[index.sources], index, needs, executor.capacity)
        notices = DownloadNotices(
            self.toolchains.budget, index, set(map(name_of, needs.requirements)), self.progress
        )
        runner = Runner(
            executor,
            self.supervisor,
            self.settings.cache / "probing",
            index.sources,
            cpu_sources(index.sources, self.settings.cpu_torch_mirror),
            None if choices.scheduler else notices,
            choices.device,
            sandbox,
            choices.most_probes,
            self.load,
            self.settings.cache / "locks",
        )
        device: str = choices.device
        if device == "auto":
            device = (
                "cuda" if subject.options.gpu != "no" and executor.gpus >= subject.options.gpus else "cpu"
            )
        id = self.findings.id_for(subject)
        return Prober(id, device, runner, self.observations, self._trust(subject, id))

    def _trust(self, subject: Subject, id: str) -> Trust:
        trust = Trust(subject.symptom, is_perishable=subject.kind in ("slow", "install"))
        earlier = self.findings.latest(id)
        if earlier and earlier.code == subject.code_digest and not subject.options.flaky:
            if trust.overturns(earlier, self.observations):
                self.progress.note("A newer run contradicts an older one, so the older runs are made again.")
        return trust

    def _takes_cpu_builds(self, subject: Subject, index: Index) -> bool:
        """The user's own environment stays as it is, and so does one whose cost or installation is in question."""
        sources, choices = index.sources, self.choices
        has_chosen = sources.torch_backend or sources.package_indexes or sources.extra_index_urls
        return bool(
            self.settings.cpu_torch
            and (self.settings.cpu_torch_mirror or index.is_public)
            and not (has_chosen or choices.scheduler or subject.needs.installed or subject.is_command)
            and subject.kind not in ("slow", "memory", "install")
            and (choices.device == "cpu" or (choices.device == "auto" and not self.executor.gpus))
        )

    def upstreams(self, subject: Subject | None, addresses: Mapping[str, str]) -> Upstreams:
        untrusted = bool(subject and self._is_sandboxed(subject))
        index = self.index_for(subject.needs.sources if subject else Sources(), sandboxed=untrusted)
        return Upstreams(
            index, self.evidence, self.toolchains, self.supervisor, self.progress, addresses, untrusted
        )

    def _is_sandboxed(self, subject: Subject) -> bool:
        return self.choices.sandbox or subject.options.sandbox
