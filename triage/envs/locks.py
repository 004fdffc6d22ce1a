"""From requirements to a lock, under a subject's own constraints and sources."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import Self

from packaging.requirements import Requirement

from triage.envs.cpu_builds import CpuBuilds
from triage.envs.pythons import InterpreterChoice
from triage.envs.resolver import Request, Resolver
from triage.model.cause import Unavailable
from triage.model.lock import Interpreter, Lock
from triage.model.pins import NEVER, name_of, pinned_version
from triage.model.progress import Notes
from triage.model.subject import Needs
from triage.model.uv_output import UvOutput
from triage.releases.index import Index


class Locks:
    """Each method raises Unavailable where there is no such lock."""

    def __init__(
        self, needs: Needs, index: Index, resolver: Resolver, pythons: InterpreterChoice, notes: Notes
    ) -> None:
        self.needs, self.index, self.pythons = needs, index, pythons
        self._resolver, self._notes = resolver, notes
        self._wheels_only: tuple[str, ...] = ()
        self.cpu_builds: CpuBuilds | None = None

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
        """`staying` is installed too, where the requirements say nothing else."""
        uv = self.needs.uv
        # A requirement whose marker never holds is how uv is told to leave a package out.
        left_out = tuple(f"{name} ; {NEVER}" for name in self.needs.supplied)
        limits = (
            ((), left_out)
            if unconstrained
            else (uv.constraint_dependencies, (*uv.override_dependencies, *overrides, *left_out))
        )
        request = Request(
            tuple(map(self._exact, requirements)),
            python,
            as_of,
            prefer,
            *limits,
            uv.build_constraint_dependencies,
            self._wheels_only,
        )
        try:
            lock = self._resolver.resolve(request)
        except Unavailable as failure:
            # Raises where it was the index that failed.
            self.index.fetch_all(UvOutput.of(failure).unlisted)
            raise
        if undated := sorted(self._resolver.undated & lock.packages.keys()):
            self._notes.add(
                f"The index gives no upload times for {', '.join(undated)}, so no date binds them."
            )
        lock = self.index.with_local_builds(replace(lock, packages={**staying, **lock.packages}))
        return self.cpu_builds.in_place_of(lock, request) if self.cpu_builds else lock

    def building_with(self, tools: Sequence[str], never: Iterable[str] = ()) -> Self:
        """Its locks build their sdists with these releases of the tools, unless the subject has chosen any.

        They take only wheels of the packages that are `never` to be built.
        """
        other, uv = copy(self), self.needs.uv
        limits = {"build_constraint_dependencies": uv.build_constraint_dependencies or tuple(tools)}
        other.needs = replace(self.needs, uv=uv.model_copy(update=limits))
        other._wheels_only = tuple(sorted(never))
        return other

    def runnable(self, stored: Lock) -> Lock:
        """A lock from the database, which holds nothing of this machine."""
        return replace(stored, python=self.pythons.exactly(stored.python.version))

    def _exact(self, requirement: Requirement) -> str:
        is_shadowed = self.index.is_shadowed(name_of(requirement), pinned_version(requirement))
        return re.sub("===?", "===", str(requirement), count=1) if is_shadowed else str(requirement)
