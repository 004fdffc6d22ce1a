"""Choosing the interpreter for an environment."""

import sys
from collections.abc import Callable, Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.workbench import Workbench
from triage.envs.interpreters import minors_admitted
from triage.model.lock import Interpreter, Unavailable
from triage.model.release import Release


class Pythons:
    def __init__(self, bench: Workbench, note: Callable[[str], None]) -> None:
        self._bench = bench
        self._note = note

    def at_hand(self) -> list[Interpreter]:
        """Oldest first."""
        return self._bench.executor.interpreters() or self._bench.toolchains.interpreters.installed()

    def _matching(self, wanted: SpecifierSet) -> list[Interpreter]:
        if remote := self._bench.executor.interpreters():
            return [python for python in remote if wanted.contains(python.version)]
        return self._bench.toolchains.interpreters.matching(wanted)

    def exactly(self, version: Version) -> Interpreter:
        """`3.9` means the newest 3.9 at hand."""
        found = self._matching(SpecifierSet(f"=={version}.*" if len(version.release) < 3 else f"=={version}"))
        if not found:
            raise Unavailable(f"no Python {version} is installed, and none could be downloaded")
        return found[-1]

    def in_order(self, wanted: SpecifierSet, pinned: Sequence[Release]) -> list[Interpreter]:
        """The interpreters to try: those that are wanted, or else all, the nearest first."""
        matching = self._matching(wanted)
        targets = [sys.version_info.minor] if matching else minors_admitted(wanted) or [0]

        def rank(python: Interpreter) -> tuple[int, ...]:
            lacking = sum(
                not any(file.is_wheel_for(python.version) for file in each.files) for each in pinned
            )
            distance = min(abs(python.version.minor - minor) for minor in targets)
            return (lacking, distance, -python.version.minor) if matching else (distance, lacking)

        newest_patches = {python.minor: python for python in matching or self.at_hand()}
        return sorted(newest_patches.values(), key=rank)

    def explain(self, wanted: SpecifierSet, chosen: Interpreter) -> None:
        if not wanted.contains(chosen.version):
            self._note(
                f"No Python{wanted} is at hand, so Python {chosen.version} was used, the nearest that resolves."
            )

    def lowest_for(self, releases: Sequence[Release], current: Interpreter) -> Interpreter:
        """The current one if these releases accept it, or else the lowest newer one that they do."""
        newest_patches = {
            python.minor: python for python in self.at_hand() if python.version > current.version
        }
        usable = (
            p
            for p in (current, *newest_patches.values())
            if not any(r.python_needed(p.version) for r in releases)
        )
        return next(usable, current)
