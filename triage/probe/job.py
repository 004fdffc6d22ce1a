"""All that a machine needs for one probe."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from triage.model.files import digest
from triage.model.observation import ProbeKey
from triage.model.scenario import Scenario
from triage.model.settings import SandboxTable
from triage.model.sources import Sources
from triage.model.subject import Command
from triage.model.symptom import DeclaredSymptom


@dataclass(frozen=True)
class Job:
    name: str
    program: Scenario | Command
    key: ProbeKey
    sources: Sources
    seconds: float
    gpus: int = 0
    variables: Mapping[str, str] = field(default_factory=dict)
    declared: DeclaredSymptom | None = None
    """A failure that would otherwise be put down to the machine is kept if it is this one."""
    trace: bool = False
    sandbox: SandboxTable | None = None
    watch: str = ""
    """What it is watched for beyond its errors: a kind of symptom, `profile` or `calls`."""
    steers: str = ""
    """The package whose search it only steers. Other packages may then be imported beforehand."""

    @property
    def is_timed(self) -> bool:
        return self.watch in ("slow", "profile")

    @property
    def imports_key(self) -> str:
        """Jobs with the same one import much the same files, whose bytecode can be made ready."""
        return digest(self.name) if isinstance(self.program, Command) else self.key.code
