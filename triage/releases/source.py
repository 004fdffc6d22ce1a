"""The code that a failure points at, followed through a package's releases or commits, as clues for the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from triage.model.clue import ABSENT, Clue
from triage.model.finding import SourceChange
from triage.model.observation import Result
from triage.model.release import Release
from triage.releases.evidence import Evidence
from triage.releases.index import Index
from triage.releases.outline import Outline
from triage.releases.repository import Repository
from triage.releases.watches import Watch, hints_for

# Every release this near to the reporter's is read, and as many again beyond, at the edges of series.
_NEAR = 40
# A commit changes far less than a release does, so the same clue says more about it.
_COMMIT_FACTOR = 8


@dataclass(frozen=True)
class Trail:
    """What a run that showed the bug says about one package."""

    sighting: Result | None = None
    release: Release | None = None
    hints: Sequence[str] = ()
    folders: Sequence[str] = ()
    executed: Sequence[tuple[str, int]] = ()

    @classmethod
    def of(cls, sighting: Result | None, code: str, package: str, index: Index) -> "Trail":
        if not (sighting and sighting.lock and sighting.error and sighting.observation):
            return cls()
        version = sighting.lock.version_of(package) if package in sighting.lock.packages else None
        folders = sighting.observation.imported.get(package, (package.replace("-", "_"),))
        return cls(
            sighting,
            index.release(package, version) if version else None,
            hints_for(sighting.error, code),
            folders,
            sighting.observation.executed,
        )

    def watches(self, evidence: Evidence) -> list[Watch]:
        seen = self.sighting
        if not (self.release and seen and seen.error and seen.observation):
            return []
        return evidence.watches(self.release, seen.error, self.executed, self.hints)


class AxisSource:
    def __init__(self, evidence: Evidence, trail: Trail, releases: Sequence[Release], start: int) -> None:
        self._evidence, self._releases = evidence, releases
        self.folders = trail.folders
        self._watches, self._start = trail.watches(evidence), start
        self._clues: list[Clue] | None = None

    def clues(self) -> list[Clue]:
        """This reads many releases, which a search that a missing name guides can do without."""
        if self._clues is None:
            self._clues = self._read_clues(self._releases)
        return self._clues

    def _read_clues(self, releases: Sequence[Release]) -> list[Clue]:
        wanted = _worth_reading(releases, self._start) if self._watches else []
        read = self._evidence.fingerprints(self._watches, [releases[position] for position in wanted])
        by_position = dict(zip(wanted, read, strict=True))
        prints = [by_position.get(n) for n in range(len(releases))]
        clues = (
            Clue([each[number] if each else None for each in prints], watch.weight)
            for number, watch in enumerate(self._watches)
        )
        return [clue for clue in clues if len(set(clue.values) - {None}) > 1]

    def change(self, before: int, after: int, earlier: Result, later: Result) -> SourceChange | None:
        good, bad, failing = (before, after, later) if earlier.outcome.is_good else (after, before, earlier)
        if not failing.error:
            return None
        return self._evidence.change(failing.error, self._watches, self._releases[good], self._releases[bad])


def _worth_reading(releases: Sequence[Release], start: int) -> list[int]:
    def edges_series(position: int) -> bool:
        return len({release.series for release in releases[max(position - 1, 0) : position + 2]}) > 1

    far = [n for n in range(len(releases)) if abs(n - start) > _NEAR and edges_series(n)]
    near = range(max(start - _NEAR, 0), min(start + _NEAR + 1, len(releases)))
    return sorted([*near, *sorted(far, key=lambda position: abs(position - start))[:_NEAR]])


def commit_clues(repository: Repository, watches: Sequence[Watch], chain: Sequence[str]) -> list[Clue]:
    outline = cache(lambda blob: Outline(repository.text(blob)) if blob else None)
    inside = [path for path in repository.files(chain[-1]) if path.startswith(repository.subdirectory)]
    clues, folders = [], set()
    for file in dict.fromkeys(watch.file for watch in watches):
        if path := min((path for path in inside if f"/{path}".endswith(f"/{file}")), key=len, default=None):
            folders.add(path.removesuffix(file) + file.partition("/")[0])
            blobs = repository.objects(chain, path)
            for watch in (watch for watch in watches if watch.file == file):
                fingerprint = cache(partial(lambda each, blob: each.fingerprint(outline(blob), ""), watch))
                clues.append(Clue([fingerprint(blob) for blob in blobs], watch.weight * _COMMIT_FACTOR))
    return clues + [
        Clue([each or ABSENT for each in repository.objects(chain, folder)], 2) for folder in sorted(folders)
    ]
