"""What someone has installed or asks to install. Each package keeps its version, its marker and its source."""

import platform
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from triage.model.pins import PYTHON, holds_here, name_of, pinned_version
from triage.model.sources import Sources

PYTHON_MINORS = range(7, 20)


@dataclass(frozen=True)
class FromIndex:
    url: str | None = None
    """None for the public index, or whichever mirror of it the user has configured."""


@dataclass(frozen=True)
class FromAddress:
    """A repository or one file."""

    url: str


@dataclass(frozen=True)
class FromFolder:
    path: Path | None
    """None where this machine has no such project."""


@dataclass(frozen=True)
class FromFiles:
    """A lock gives the files of the release, and not the index that listed them."""

    urls: tuple[str, ...]


@dataclass(frozen=True)
class FromConda:
    """A package of the same name on an index may be another project."""

    may_be_private: bool = False


Source = FromIndex | FromAddress | FromFolder | FromFiles | FromConda


class Package(NamedTuple):
    name: str
    """Normalised. Empty for a folder or an address, until its metadata is read."""
    version: str | None = None
    """As it was stated. In a report that may be `latest`, `main` or an address."""
    marker: str = ""
    source: Source | None = None
    """None leaves it to the user's settings."""
    specifier: str = ""
    extras: tuple[str, ...] = ()

    @classmethod
    def asked_by(cls, requirement: Requirement) -> "Package":
        version = pinned_version(requirement)
        return cls(
            name_of(requirement),
            str(version) if version else None,
            str(requirement.marker or ""),
            FromAddress(requirement.url) if requirement.url else None,
            str(requirement.specifier),
            tuple(sorted(requirement.extras)),
        )

    @property
    def address(self) -> str | None:
        return self.source.url if isinstance(self.source, FromAddress) else None

    @property
    def is_on_an_index(self) -> bool:
        return not isinstance(self.source, FromAddress | FromFolder)

    def requirement(self) -> Requirement:
        """Without its marker."""
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        pin = f"=={self.version}" if as_version(self.version) else ""
        wanted = f" @ {self.address}" if self.address else self.specifier or pin
        return Requirement(f"{self.name}{extras}{wanted}")


@dataclass(frozen=True)
class Environment:
    entries: tuple[Package, ...] = ()
    """For every platform and Python. `installed` has those that apply."""
    python: str | None = None
    notes: tuple[str, ...] = ()
    origin: str = ""
    """Where it was read from, in the user's words."""
    is_complete: bool = False
    """It lists every package, as a lock does, so nothing is left to resolve."""
    requires_python: str = ""
    constraints: tuple[Package, ...] = ()
    unused: tuple[Package, ...] = ()
    """Locked for groups or extras that were not asked for."""
    sources: Sources = field(default_factory=Sources)
    extra_indexes: tuple[str, ...] = ()
    """In pip's sense: a package may come from any of them, or from the main one."""

    @classmethod
    def of(
        cls, versions: Mapping[str, str], python: str | None = None, notes: Collection[str] = ()
    ) -> "Environment":
        return cls(tuple(Package(name, version) for name, version in versions.items()), python, tuple(notes))

    def with_versions(self, changes: Mapping[str, str]) -> "Environment":
        return Environment.of(self.packages | dict(changes), self.python)

    def on(self, python: Version | str | None) -> "Environment":
        return replace(self, python=str(python)) if python else self

    def plus(self, other: "Environment") -> "Environment":
        """As pip reads two requirements files."""
        return replace(
            self,
            entries=self.entries + other.entries,
            python=self.python or other.python,
            notes=self.notes + other.notes,
            constraints=self.constraints + other.constraints,
            sources=other.sources.over(self.sources),
            extra_indexes=tuple(dict.fromkeys(self.extra_indexes + other.extra_indexes)),
        )

    @cached_property
    def marker_python(self) -> Version:
        """Its own Python. If that is not known, the nearest to this program's that it allows."""
        if stated := as_version(self.python):
            return stated if stated.release[2:] else last_patch(stated.minor)
        running = Version(platform.python_version().rstrip("+"))
        nearest = sorted(PYTHON_MINORS, key=lambda minor: abs(minor - running.minor))
        allowed = SpecifierSet(self.requires_python).filter([running, *map(last_patch, nearest)])
        return next(iter(allowed), running)

    @cached_property
    def installed(self) -> list[Package]:
        """The entries for this platform and its Python, each at the version that a constraint pins."""
        pinned = {each.name: each.version for each in self.limits if each.version}
        return [
            each if each.version or not each.is_on_an_index else each._replace(version=pinned.get(each.name))
            for each in self.entries
            if holds_here(each.marker, self.marker_python)
        ]

    @cached_property
    def limits(self) -> list[Package]:
        """The constraints for this platform and its Python."""
        return [each for each in self.constraints if holds_here(each.marker, self.marker_python)]

    @cached_property
    def packages(self) -> dict[str, str]:
        """Name to version as it was stated. Of several, the newest."""
        found: dict[str, str] = {}
        for each in self.installed:
            if each.version:
                known, new = as_version(found.setdefault(each.name, each.version)), as_version(each.version)
                if known and new and new > known:
                    found[each.name] = each.version
        return found

    @cached_property
    def versions(self) -> dict[str, Version]:
        """The packages whose version is a real one."""
        return {name: version for name, text in self.packages.items() if (version := as_version(text))}

    def version_of(self, name: str) -> Version | None:
        return as_version(self.python) if name == PYTHON else self.versions.get(name)

    @property
    def addresses(self) -> dict[str, str]:
        return {each.name: each.address for each in self.installed if each.address and each.name}

    @property
    def folders(self) -> list[tuple[Package, Path]]:
        return [
            (each, each.source.path)
            for each in self.installed
            if isinstance(each.source, FromFolder) and each.source.path
        ]

    @property
    def in_missing_folders(self) -> list[str]:
        return [each.name for each in self.installed if each.source == FromFolder(None)]

    @property
    def requirements(self) -> list[Requirement]:
        """For all that has a name and lies in no folder."""
        return [
            each.requirement()
            for each in self.installed
            if each.name and not isinstance(each.source, FromFolder)
        ]

    @property
    def constraint_lines(self) -> list[str]:
        return [str(each.requirement()) for each in self.limits if each.name]

    def gaps(self) -> list[str]:
        """Sentences on the packages whose release it does not give."""
        unpinned = dict.fromkeys(
            each.name for each in self.installed if each.is_on_an_index and each.name not in self.packages
        )
        found = [
            f"{each.name} is installed from a folder or an address, so it was left out."
            for each in self.installed
            if each.name and not each.is_on_an_index and each.name not in self.packages
        ]
        if unpinned:
            found.append(
                f"{self.origin} does not pin {', '.join(unpinned)}, so it does not say what is installed."
            )
        return found


def last_patch(minor: int) -> Version:
    """Stands for a Python of which only the minor version is known."""
    return Version(f"3.{minor}.99")


@lru_cache(maxsize=4096)
def as_version(text: str | None) -> Version | None:
    try:
        return Version(text or "")
    except InvalidVersion:
        return None
