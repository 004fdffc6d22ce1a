"""The exact packages that a cell resolves to, with the interpreter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from triage.model.files import digest
from triage.model.pins import PYTHON

CPU_BUILD = "cpu"


@dataclass(frozen=True)
class Interpreter:
    version: Version
    executable: str = field(compare=False)

    @property
    def minor(self) -> str:
        return f"{self.version.major}.{self.version.minor}"


@dataclass(frozen=True)
class Lock:
    python: Interpreter
    packages: Mapping[str, str]
    """Name to version, or to a URL for a direct reference."""
    local_builds: Mapping[str, str] = field(default_factory=dict)
    """Name to content hash, for local files, which can be rebuilt under the same version. Or CPU_BUILD."""
    as_of: datetime | None = field(default=None, compare=False)
    """The date that it was resolved for, which also binds the tools that build an sdist."""
    build_constraints: tuple[str, ...] = field(default=(), compare=False)
    wheels: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Name to the URL of a wheel built from a commit. Its content hash is in `local_builds`."""
    shadowed: frozenset[str] = field(default=frozenset(), compare=False)
    """Packages for which `==` would also admit a local version, such as `1.2+patched`."""

    @cached_property
    def digest(self) -> str:
        return digest(str(self.python.version), dict(self.packages), dict(self.local_builds))

    @property
    def has_cpu_builds(self) -> bool:
        return CPU_BUILD in self.local_builds.values()

    def __hash__(self) -> int:
        return hash(self.digest)

    def version_of(self, package: str) -> Version | None:
        if package == PYTHON:
            return self.python.version
        try:
            return Version(self.packages.get(package, ""))
        except InvalidVersion:
            return None

    @property
    def versions(self) -> dict[str, Version]:
        """Without the packages that come from an address."""
        return {name: version for name in self.packages if (version := self.version_of(name))}

    def requirements(self) -> list[str]:
        return [
            f"{name} @ {value}" if "://" in value else f"{name}=={'=' * (name in self.shadowed)}{value}"
            for name, value in sorted({**self.packages, **self.wheels}.items())
        ]

    def differences(self, other: "Lock") -> dict[str, tuple[str | None, str | None]]:
        """For each package that differs, its version here and there. None is "not installed"."""
        pairs = {
            name: (self.packages.get(name), other.packages.get(name))
            for name in sorted({*self.packages, *other.packages})
        }
        pairs[PYTHON] = str(self.python.version), str(other.python.version)
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


class Way(IntEnum):
    """What becomes of the other packages when some move."""

    HELD = 0
    """The pins stay, and the rest move only if they must."""
    LOOSENED = 1
    """Pins that rule the release out give way too, as few as can."""
    AFRESH = 2
    """The pins stay, and the rest are resolved anew, as of the pins' date."""
    FORCED = 3
    """As `LOOSENED`, but versions that rule each other out are installed all the same."""
    NEAR = 4
    """Each package that is asked for gets as near to its version as the others allow."""
    OF_THE_NEWER = 5
    """Of two releases, the newer one's day decides the rest."""
    OF_THE_OLDER = 6
    """The older one's day decides, as far as the newer allows."""


class Summary(NamedTuple):
    """What a finding keeps of the environment that its cells depart from."""

    identity: str | list[str]
    pinned: list[str]
    direct: list[str]
    """The packages that are asked for by name, and come from an index."""
    versions: dict[str, Version]
    """Of all that are asked for by name, and of Python."""
