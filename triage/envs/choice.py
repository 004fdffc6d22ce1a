"""Choosing the interpreter for an environment, among this machine's or a cluster's."""

import sys
from collections.abc import Callable, Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.interpreters import Interpreters, minors_admitted
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter
from triage.model.release import Release


class InterpreterChoice:
    def __init__(self, local: Interpreters, remote: Callable[[], list[Interpreter] | None]) -> None:
        self._local, self._remote = local, remote

    def at_hand(self) -> list[Interpreter]:
        """Oldest first."""
        return self._remote() or self._local.installed()

    def minors(self, current: Interpreter) -> list[Interpreter]:
        """One for each minor version, oldest first, with the current one among them."""
        return sorted(
            {each.minor: each for each in (*self.at_hand(), current)}.values(), key=lambda each: each.version
        )

    def _matching(self, wanted: SpecifierSet) -> list[Interpreter]:
        if remote := self._remote():
            return [python for python in remote if wanted.contains(python.version)]
        return self._local.matching(wanted)

    def exactly(self, version: Version) -> Interpreter:
        """`3.9` means the newest 3.9 at hand."""
        found = self._matching(SpecifierSet(f"=={version}.*" if len(version.release) < 3 else f"=={version}"))
        if not found:
            raise Unavailable(
                Cause.NO_PYTHON, f"no Python {version} is installed, and none could be downloaded"
            )
        return found[-1]

    def in_order(self, wanted: SpecifierSet, pinned: Sequence[Release]) -> list[Interpreter]:
        """The interpreters to try: those that are wanted, or else all, the nearest first."""
        matching = self._matching(wanted)
        targets = [sys.version_info.minor] if matching else minors_admitted(wanted) or [0]

        def rank(python: Interpreter) -> tuple[int, ...]:
            lacking = sum(not each.has_wheel_for(python.version) for each in pinned)
            distance = min(abs(python.version.minor - minor) for minor in targets)
            return (lacking, distance, -python.version.minor) if matching else (distance, lacking)

        newest_patches = {python.minor: python for python in matching or self.at_hand()}
        return sorted(newest_patches.values(), key=rank)

    def lowest_for(self, releases: Sequence[Release], current: Interpreter) -> Interpreter:
        """The current one if these releases accept it, or else the lowest newer one that they do."""
        newer = (python for python in self.minors(current) if python.version >= current.version)
        return next((p for p in newer if not any(r.python_needed(p.version) for r in releases)), current)
