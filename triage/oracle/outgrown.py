"""Held packages that later releases have left behind, moved on to those releases' own time.

An old torch fails every new transformers in the same way. Once a newer one has helped, in any
scenario, the release is run with a newer torch straight away.
"""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.model.cause import Cause
from triage.model.files import digest, read_cached, write_cached
from triage.model.observation import Result
from triage.model.pins import Pins, name_of
from triage.model.release import Release
from triage.model.symptom import obstacle
from triage.releases.evidence import Evidence
from triage.releases.index import Index

_LACKS = ("ImportError", "ModuleNotFoundError", "AttributeError", "NameError")


class Outgrown:
    def __init__(
        self,
        index: Index,
        evidence: Evidence,
        base: Baseline,
        package: str,
        movable: Collection[str],
        cache: Path,
    ) -> None:
        self._index, self._evidence, self._base, self._package = index, evidence, base, package
        self._held = {name: base.pins[name] for name in movable}
        self._cache = cache
        self._incurable: set[object] = set()

    def foreseen(self, release: Release) -> Pins:
        """The moves that this release is likely to need."""
        return self._moves([name for name, wall in self._walls().items() if wall <= release.version], release)

    def blamed(self, release: Release, result: Result) -> Pins:
        """The moves of those packages that the failure shows to be too old."""
        seen = result.observation
        if not (self._held and seen and result.cause is Cause.FAILED) or obstacle(result) in self._incurable:
            return {}
        # Paths may hold any name. Within site-packages, they say whose file it is.
        lacks = [re.sub(r"\S*/site-packages/", "", e.message) for e in seen.errors if e.exception in _LACKS]
        raisers = {error.frames[-1].file.partition("/")[0] for error in seen.errors if error.frames}

        def folders(name: str) -> set[str]:
            return {name.replace("-", "_"), *seen.imported.get(name, ())}

        words = set(re.findall(r"\w+", " ".join(lacks).lower())) | raisers
        names = [name for name in self._held if folders(name) & words]
        if folders(self._package) & raisers:
            names += self._declared_too_old(release)
        return self._moves(names, release)

    def learn(self, release: Release, moves: Pins, before: Result, after: Result) -> None:
        if not after.outcome.is_decisive:
            self._incurable.add(obstacle(before))
            return
        walls = self._walls()
        for name in moves:
            write_cached(self._entry(name), str(min(release.version, walls.get(name, release.version))))

    def _walls(self) -> Mapping[str, Version]:
        """For a held package, the first release that is known to need a newer one."""
        return {name: Version(wall) for name in self._held if (wall := read_cached(self._entry(name)))}

    def _entry(self, name: str) -> Path:
        return (
            self._cache / f"behind-{digest(self._package, name, self._held[name], self._index.sources)}.json"
        )

    def _declared_too_old(self, release: Release) -> list[str]:
        """By the requirements of its extras, which the resolver does not look at."""
        names = []
        for needed in self._evidence.requirements(release):
            held = self._held.get(name_of(needed)) if "extra" in str(needed.marker) else None
            floors = [each for each in needed.specifier if each.operator in (">", ">=")]
            if held and not all(each.contains(held, prereleases=True) for each in floors):
                names.append(name_of(needed))
        return names

    def _moves(self, names: Collection[str], release: Release) -> Pins:
        reported, python = self._base.version_of(self._package), self._base.python.version
        moves = {}
        for name in names if reported and release.version > reported else ():
            later = [
                each
                for each in self._index.releases(name)
                if each.version > self._held[name] and each.is_stable and not each.python_needed(python)
            ]
            # A large download goes to its newest release at once, which then serves every period.
            if not (later and later[-1].is_heavy(python)) and (day := release.uploaded):
                later = [each for each in later if (each.uploaded or day) <= day]
            if later:
                moves[name] = later[-1].version
        return moves
