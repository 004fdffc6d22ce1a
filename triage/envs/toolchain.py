"""The parts of this package, put together once for each set of package sources."""

import threading
from dataclasses import dataclass
from pathlib import Path

from triage.envs.budget import Budget
from triage.envs.builder import Builder
from triage.envs.bytecode import Bytecode
from triage.envs.downloads import Downloads
from triage.envs.installer import Installer
from triage.envs.interpreters import Interpreters
from triage.envs.projects import Projects
from triage.envs.resolver import Resolver
from triage.envs.slot import Slots
from triage.envs.uv import Uv
from triage.envs.virtualenvs import Virtualenvs
from triage.model.progress import Progress
from triage.model.sources import Sources
from triage.process.supervisor import Supervisor


@dataclass(frozen=True)
class Toolchain:
    uv: Uv
    resolver: Resolver
    installer: Installer
    virtualenvs: Virtualenvs
    builder: Builder
    projects: Projects


class Toolchains:
    def __init__(self, cache: Path, disk_budget: int, supervisor: Supervisor, progress: Progress) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self.cache = cache.resolve()
        self._supervisor = supervisor
        self.downloads = Downloads(self.cache)
        self.slots = Slots(self.cache)
        self._made: dict[Sources, Toolchain] = {}
        self._making = threading.Lock()
        self.budget = Budget(self.cache, disk_budget, self.downloads, self.slots)
        self.bytecode = Bytecode(self.cache, supervisor)
        self.interpreters = Interpreters(self.cache, self[Sources()].uv, progress)

    def __getitem__(self, sources: Sources) -> Toolchain:
        with self._making:
            if sources not in self._made:
                uv = Uv(sources, self.downloads, self._supervisor)
                installer = Installer(uv, self.cache)
                virtualenvs = Virtualenvs(self.slots, installer, self.downloads, self.bytecode, self.budget)
                builder = Builder(uv, self.cache)
                self._made[sources] = Toolchain(
                    uv, Resolver(uv, self.cache), installer, virtualenvs, builder, Projects(uv, self.cache)
                )
            return self._made[sources]
