"""What each kind of subject is made from, and with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from triage.envs.pythons import InterpreterChoice
from triage.envs.toolchain import Toolchains
from triage.model.progress import Progress
from triage.model.settings import Settings
from triage.model.sources import Sources
from triage.model.subject import Subject
from triage.releases.evidence import Evidence
from triage.releases.index import Index
from triage.subjects.snapshot import Snapshots


@dataclass(frozen=True)
class Typed:
    """What the command line says about the subject."""

    words: Sequence[str]
    after_dashes: bool = False
    env: Path | None = None
    python: str | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    sandbox: bool = False
    kind: str | None = None
    """Of the symptom."""
    may_be_broken: bool = False
    """The environment may be missing or beyond installing, since the question is to find one."""


class Machine(Protocol):
    settings: Settings
    snapshots: Snapshots
    toolchains: Toolchains
    pythons: InterpreterChoice
    progress: Progress
    evidence: Evidence

    def index_for(self, own: Sources, *, sandboxed: bool = False) -> Index: ...

    def pips_places(self) -> list[str]: ...


class Kind(Protocol):
    def __call__(self, typed: Typed, machine: Machine) -> Subject | None:
        """None where the words do not name a subject of this kind."""
