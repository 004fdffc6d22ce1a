"""For each direct dependency, the releases on which a subject works."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Failing:
    """A release, or several packages' releases together, that was run and fails."""

    versions: Mapping[str, str]
    error: str
    test: str | None = None
    tests: int = 0
    """How many fail."""
    moved: Mapping[str, str] = field(default_factory=dict)
    """What else had to change to install it, Python included."""


@dataclass(frozen=True)
class Bound:
    package: str
    declared: str
    specifier: str
    """What to declare: what is declared, without the releases that fail. It never admits more."""
    lowest: str | None = None
    highest: str | None = None
    excluded: tuple[str, ...] = ()
    """The failing releases between the two."""
    extra: str | None = None
    below: Failing | None = None
    above: Failing | None = None
    between: tuple[Failing, ...] = ()
    admitted_failing: tuple[str, ...] = ()
    """Releases that `declared` admits, and that were run and fail."""
    inferred: tuple[str, ...] = ()
    """Releases between the bounds that were not run."""
    unknown: Mapping[str, str] = field(default_factory=dict)
    """Releases that `declared` or `specifier` admits and that could not be tried, with the reason where one was."""
    remarks: tuple[str, ...] = ()
    works: str | None = None
    """The releases that work as a specifier, whatever is declared."""


@dataclass(frozen=True)
class Together:
    """All the lower bounds at once."""

    versions: Mapping[str, str]
    """The lowest that were run together and work."""
    failures: tuple[Failing, ...] = ()
    is_admitted: bool = False
    """Whether the declared bounds admit one of those failures."""


@dataclass(frozen=True)
class Bounds:
    subject: str
    bounds: tuple[Bound, ...]
    together: Together | None
    left_out: tuple[str, ...]
    """The tests that fail in the user's own environment."""
    probes: int
    repeats: int
    notes: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    """The requirements that were put into pyproject.toml."""
    schema: Literal[1] = 1

    @property
    def admits_a_failure(self) -> bool:
        is_joint = self.together and self.together.is_admitted
        return bool(is_joint or any(each.admitted_failing for each in self.bounds))
