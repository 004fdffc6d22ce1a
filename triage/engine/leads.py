"""Source evidence for one axis, in the form that the search takes."""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt

from triage.engine.inquiry import Inquiry
from triage.model.finding import SourceChange
from triage.model.release import Release
from triage.releases.evidence import Fingerprint
from triage.releases.watches import Watch, hints_for
from triage.search.history import Clue

# Every release this near to the reporter's is read, and as many again beyond, at the edges of series.
_NEAR = 40
_LEAST_SHARPNESS = 0.3


def _hints(inquiry: Inquiry) -> list[str]:
    seen = inquiry.sighting
    return hints_for(seen.error, inquiry.scenario.code) if seen and seen.error else []


def watches_for(inquiry: Inquiry, package: str) -> list[Watch]:
    seen = inquiry.sighting
    if not (seen and seen.lock and seen.error and seen.observation):
        return []
    version = seen.lock.version_of(package) if package in seen.lock.packages else None
    release = version and inquiry.locks.index.release(package, version)
    return (
        inquiry.bench.evidence.watches(release, seen.error, seen.observation.executed, _hints(inquiry))
        if release
        else []
    )


class Leads:
    def __init__(self, inquiry: Inquiry, package: str, releases: Sequence[Release], start: int) -> None:
        self._evidence = inquiry.bench.evidence
        self._releases = releases
        self._hints = _hints(inquiry)
        self._watches = watches_for(inquiry, package)
        wanted = _worth_reading(releases, start) if self._watches else []
        read = self._evidence.fingerprints(self._watches, [releases[position] for position in wanted])
        by_position = dict(zip(wanted, read, strict=True))
        self._prints: list[Fingerprint | None] = [by_position.get(n) for n in range(len(releases))]
        self.builds = [each.build if each else None for each in self._prints]
        clues = (
            Clue([each.watched[number] if each else None for each in self._prints], watch.weight)
            for number, watch in enumerate(self._watches)
        )
        self.clues = [clue for clue in clues if len(set(clue.values) - {None}) > 1]

    def change(self, before: int, after: int) -> SourceChange | None:
        """The change in the weightiest watch that differs between them and seldom elsewhere."""
        sides = self._releases[before], self._releases[after]
        old, new = self._evidence.fingerprints(self._watches, sides) if self._watches else (None, None)
        if not (old and new):
            return None
        read = [each.watched for each in self._prints if each]

        def sharpness(number: int) -> float:
            changes = sum(left[number] != right[number] for left, right in pairwise(read))
            return self._watches[number].weight / sqrt(max(changes, 1))

        differing = [n for n, watch in enumerate(self._watches) if old.watched[n] != new.watched[n]]
        # A whole file's longest hunk is seldom the reason, unless the file is all that there is to watch.
        specific = [n for n in differing if self._watches[n].kind != "file"]
        # Nor is one of many functions that change in most releases.
        specific = [n for n in specific if sharpness(n) >= _LEAST_SHARPNESS or len(specific) == 1]
        only_files = all(watch.kind == "file" for watch in self._watches)
        for number in sorted(differing if only_files else specific, key=sharpness, reverse=True)[:3]:
            if change := self._evidence.change(self._watches[number], sides[0], sides[1], self._hints):
                return change
        return None


def _worth_reading(releases: Sequence[Release], start: int) -> list[int]:
    def edges_series(position: int) -> bool:
        return len({release.series for release in releases[max(position - 1, 0) : position + 2]}) > 1

    far = [n for n in range(len(releases)) if abs(n - start) > _NEAR and edges_series(n)]
    near = range(max(start - _NEAR, 0), min(start + _NEAR + 1, len(releases)))
    return sorted([*near, *sorted(far, key=lambda position: abs(position - start))[:_NEAR]])
