"""When a name came or went, and what a project would miss after an upgrade. These are also the JSON."""

from dataclasses import dataclass
from typing import Literal

from triage.model.environment import Environment
from triage.model.finding import Option
from triage.model.symbol import SymbolKind


@dataclass(frozen=True)
class Caller:
    """The package that asked for the name."""

    package: str
    first: str | None
    """Its first later release that no longer asks."""
    before: str | None = None
    """Its last earlier release that did not yet ask."""


@dataclass(frozen=True)
class NameHistory:
    symbol: str
    kind: SymbolKind
    package: str
    change: Literal["removed", "added"]
    last: str
    first: str
    """The last release on the old side, and the first on the new."""
    now: str | None = None
    deprecation: str | None = None
    caller: Caller | None = None
    basis: Literal["source", "run"] = "source"
    options: tuple[Option, ...] = ()
    version: str | None = None
    """The user's, where it is known."""


@dataclass(frozen=True)
class Break:
    file: str
    line: int
    symbol: str
    kind: SymbolKind
    package: str
    first: str
    """The release that dropped it."""
    now: str | None = None
    user: str | None = None
    """The installed package whose file it is. None for the project's own."""


@dataclass(frozen=True)
class Outlook:
    """What an upgrade would do."""

    environment: Environment
    changes: dict[str, tuple[str, str]]
    breaks: tuple[Break, ...]
