"""Sets of releases that were run together, and choosing among them."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Literal

from packaging.requirements import Requirement
from packaging.version import Version

from triage.model.files import digest
from triage.model.pins import name_of, pinned_version
from triage.model.repair import Held, Remaining
from triage.model.scenario import Scenario

STACK = "stack-sets"
"""What `triage list` and `triage forget` call the sets."""


@dataclass(frozen=True)
class StackSet:
    """One virtualenv in which each of the scripts passed. It holds nothing of the machine."""

    asked: str
    """The requirements that it was found for, with spaces between them."""
    python: str
    packages: dict[str, str]
    """The stack's own, with the one that the others build on first."""
    ran: tuple[str, ...]
    lock: str
    """Every package's pin, with spaces between them."""
    pins: tuple[str, ...]
    """The few that give the whole lock, as of `as_of`."""
    as_of: datetime | None
    day: date
    device: str
    platform: str
    held: tuple[Held, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    """Each with the reason."""
    added: dict[str, Remaining] = field(default_factory=dict)
    """What nothing requires, each with the script that fails without it."""
    code: str = ""
    """A digest of the scripts, as they were."""
    format: Literal[1] = 1

    @property
    def minor(self) -> str:
        return ".".join(self.python.split(".")[:2])

    @property
    def key(self) -> str:
        return f"{self.asked} {self.minor}"

    @cached_property
    def locked(self) -> dict[str, str]:
        return {name: version for name, _, version in (each.partition("==") for each in self.lock.split())}

    @property
    def command(self) -> str:
        dated = [f"--exclude-newer={self.as_of:%Y-%m-%dT%H:%M:%SZ}"] if self.as_of else []
        return shlex.join(["uv", "pip", "install", *dated, *self.pins])

    @property
    def requirements_file(self) -> str:
        heading = f"# Run together on {self.day}, with Python {self.python} on {self.platform}."
        return "\n".join([heading, *self.lock.split()]) + "\n"

    def has(self, wanted: Requirement) -> bool:
        """A package that was left out may be there as a dependency, but nothing shows that it works."""
        version = None if (name := name_of(wanted)) in self.left_out else self.locked.get(name)
        # A build such as 2.4.1+cu121 is the same release.
        limits = str(wanted.specifier).split(",")
        public = Requirement(name + ",".join(each.partition("+")[0] for each in limits)).specifier
        return bool(version and public.contains(version, prereleases=True))


def code_of(scripts: Iterable[Scenario]) -> str:
    return digest(sorted((each.name, each.code_digest) for each in scripts))


def newest_first(sets: Iterable[StackSet]) -> list[StackSet]:
    """By the package that the others build on, then by how whole the set is, and then by the others."""

    def rank(each: StackSet) -> tuple[object, ...]:
        first, *others = map(Version, each.packages.values())
        return first, -len(each.left_out), others, Version(each.python), each.day, each.asked

    return sorted(sets, key=rank, reverse=True)


def fitting(sets: Iterable[StackSet], wanted: Sequence[Requirement], python: str | None) -> list[StackSet]:
    """The newest first. Any patch release of the Python will do."""
    minor = python and ".".join(python.split(".")[:2])
    return [e for e in newest_first(sets) if minor in (None, e.minor) and all(map(e.has, wanted))]


def nearest(sets: Iterable[StackSet], wanted: Sequence[Requirement]) -> StackSet | None:
    """The one that has most of what is wanted, where another patch release counts for half."""

    def alike(each: Requirement) -> Requirement:
        version = pinned_version(each)
        return Requirement(f"{each.name}=={version.major}.{version.minor}.*") if version else each

    def met(found: StackSet) -> tuple[int, int]:
        scores = [(bool(each.specifier), found.has(each) + found.has(alike(each))) for each in wanted]
        return sum(score for is_fixed, score in scores if is_fixed), sum(score for _, score in scores)

    best = max(newest_first(sets), key=met, default=None)
    return best if best and (any(met(best)) or not wanted) else None
