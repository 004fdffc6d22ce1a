"""An environment that works, as `repair` and `upgrade` give it. These classes are also the JSON."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Held:
    """A package that stays where it is, because its next release fails."""

    package: str
    version: str
    first_bad: str
    error: str
    tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Remaining:
    test: str | None
    error: str


@dataclass(frozen=True)
class Repair:
    question: Literal["repair", "upgrade"]
    subject: str
    outcome: Literal["pass", "partial", "none"]
    headline: str
    python: str | None = None
    packages: dict[str, str] = field(default_factory=dict)
    changes: dict[str, str] = field(default_factory=dict)
    """What differs from the user's environment."""
    removed: tuple[str, ...] = ()
    held: tuple[Held, ...] = ()
    remaining: tuple[Remaining, ...] = ()
    command: str | None = None
    build_constraints: tuple[str, ...] = ()
    """The older tools without which one of the packages does not build."""
    added: tuple[str, ...] = ()
    """Packages that it needs, and that nothing declares."""
    floors: tuple[str, ...] = ()
    """Packages that a resolver would take back further than was run, unless they get a lower bound."""
    written: tuple[str, ...] = ()
    probes: int = 0
    repeats: int = 0
    notes: tuple[str, ...] = ()
    observation: str | None = None
    """The run of the whole subject in `packages`."""
    is_finished: bool = True
    """After Ctrl-C, it is the best that had passed so far."""
    schema: Literal[1] = 1
