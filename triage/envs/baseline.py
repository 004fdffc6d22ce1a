"""The environment that cells depart from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from packaging.requirements import Requirement
from packaging.version import Version

from triage.model.cause import Unavailable
from triage.model.environment import as_version
from triage.model.lock import Interpreter, Lock, Summary
from triage.model.pins import PYTHON, holds_here, name_of, pinned_version


@dataclass(frozen=True)
class Baseline:
    requirements: tuple[Requirement, ...]
    python: Interpreter
    as_of: datetime | None
    resolved: Lock | Unavailable
    bystanders: Mapping[str, str] = field(default_factory=dict)
    """Installed, but not used by the subject. They stay in every cell, and have no say in resolving it."""
    is_consistent: bool = True
    """If its packages rule each other out, a cell is what pip would make of it: only the one package is resolved."""
    lacking: frozenset[str] = frozenset()
    """Required, but not installed. Cells do without them too, or any move would seem to be the cure."""

    @property
    def packages(self) -> Mapping[str, str]:
        return self.resolved.packages if isinstance(self.resolved, Lock) else {}

    @property
    def lock(self) -> Lock:
        """Raises Unavailable."""
        if isinstance(self.resolved, Unavailable):
            raise Unavailable(*self.resolved.args)
        return self.resolved

    @property
    def active(self) -> list[Requirement]:
        """Without those that a marker rules out."""
        return [each for each in self.requirements if holds_here(each.marker, self.python.version)]

    @cached_property
    def pins(self) -> dict[str, Version]:
        return {name_of(each): version for each in self.active if (version := pinned_version(each))}

    @property
    def summary(self) -> Summary:
        identity = (
            self.resolved.digest if isinstance(self.resolved, Lock) else list(map(str, self.requirements))
        )
        versions = {name: v for name in (*map(name_of, self.active), PYTHON) if (v := self.version_of(name))}
        return Summary(
            identity, list(self.pins), [name_of(each) for each in self.active if not each.url], versions
        )

    def version_of(self, package: str) -> Version | None:
        if package == PYTHON:
            return self.python.version
        return self.pins.get(package) or as_version(self.packages.get(package, "").partition("+")[0])

    def displaced(self, lock: Lock, chosen: Collection[str]) -> dict[str, str]:
        """The pins, other than the chosen ones, that have another version in this lock."""
        now = {name: lock.version_of(name) for name in self.pins if name not in chosen}
        return {name: str(new) for name, new in now.items() if new and new.public != self.pins[name].public}
