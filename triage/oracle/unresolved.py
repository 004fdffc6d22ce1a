"""Locks for the question whether requirements install. Resolving is then part of the probe, so these hold only pins."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime

from packaging.requirements import Requirement
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.files import digest
from triage.model.lock import Interpreter, Lock
from triage.model.pins import PYTHON, holds_here, name_of, pinned_version, with_pins
from triage.oracle.locker import Cell, Locker


class UnresolvedLocks(Locks):
    build_tool: str | None = None
    """A pin of this package binds the builds, and not what is installed."""

    def resolve(
        self,
        requirements: Iterable[Requirement],
        python: Interpreter,
        as_of: datetime | None,
        prefer: Mapping[str, str],
        *,
        unconstrained: bool = False,
        overrides: Sequence[str] = (),
        staying: Mapping[str, str] = {},
    ) -> Lock:
        pins = {
            name_of(each): str(version)
            for each in requirements
            if (version := pinned_version(each)) and holds_here(each.marker, python.version)
        }
        tools = [f"{self.build_tool}=={pins[self.build_tool]}"] if self.build_tool in pins else []
        asked = digest(list(map(str, self.needs.requirements)), self.needs.uv.model_dump(), tools)
        lock = self.index.with_local_builds(Lock(python, pins, build_constraints=tuple(tools)))
        return replace(lock, local_builds={**lock.local_builds, "the requirements": asked})


class UnresolvedLocker(Locker):
    locks: UnresolvedLocks

    def lock(self, cell: Cell) -> Lock:
        packages = dict(cell.versions)
        python = self.locks.pythons.exactly(packages.pop(PYTHON)) if PYTHON in packages else cell.base.python
        return self.locks.resolve(with_pins(cell.base.requirements, packages), python, None, {})

    def pinning(self, base: Baseline, package: str, version: Version) -> Baseline:
        requirements = tuple(with_pins(base.requirements, {package: version}))
        return replace(
            base, requirements=requirements, resolved=self.locks.resolve(requirements, base.python, None, {})
        )

    def building_with(self, tool: str) -> "UnresolvedLocker":
        locks = copy(self.locks)
        locks.build_tool = tool
        return UnresolvedLocker(locks)
