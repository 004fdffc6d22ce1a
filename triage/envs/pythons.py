"""Choosing the interpreter for an environment, among this machine's or a cluster's."""

import sys
from collections.abc import Callable, Iterable, Sequence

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

    def patches_between(self, low: Version, high: Version) -> list[Version]:
        """Those of the two's own minor versions that are at hand or can be downloaded, oldest first."""

        def inside(versions: Iterable[Version]) -> list[Version]:
            return [each for each in versions if low < each < high and each.minor in (low.minor, high.minor)]

        offered = [] if self._remote() else inside(self._local.downloadable())
        # Whether downloads work shows only by trying. The first of the newer minor version is needed anyway.
        first = next((each for each in offered if each.minor == high.minor), None) or max(
            offered, default=None
        )
        can_download = first and self._matching(SpecifierSet(f"=={first}")) and self._local.downloadable()
        return sorted({*inside(each.version for each in self.at_hand()), *(offered if can_download else ())})

    def for_header(self, wanted: SpecifierSet, pinned: Sequence[Release]) -> list[Interpreter]:
        """Those to try: the ones that are wanted, or else all, the nearest to those first."""
        matching = self._matching(wanted)
        newest_patches = {python.minor: python for python in matching or self.at_hand()}
        if matching:
            return _best_first(newest_patches.values(), pinned, [sys.version_info.minor])
        targets = minors_admitted(wanted) or [0]
        ranked = _best_first(newest_patches.values(), pinned, targets)
        return sorted(ranked, key=lambda python: _distance(python, targets))

    def for_releases(
        self, releases: Sequence[Release], own: Interpreter, is_allowed: Callable[[Version], bool]
    ) -> list[Interpreter]:
        """Those that the releases accept, among one's own and the allowed ones."""
        allowed = [each for each in self.minors(own) if each == own or is_allowed(each.version)]
        accepted = [each for each in allowed if not any(r.python_needed(each.version) for r in releases)]
        return _best_first(accepted, releases, [own.version.minor])


def _best_first(
    pythons: Iterable[Interpreter], releases: Sequence[Release], targets: Sequence[int]
) -> list[Interpreter]:
    """The one for which the fewest releases lack a wheel, then the nearest, then the newer."""

    def rank(python: Interpreter) -> tuple[int, ...]:
        lacking = sum(not each.has_wheel_for(python.version) for each in releases)
        return lacking, _distance(python, targets), -python.version.minor

    return sorted(pythons, key=rank)


def _distance(python: Interpreter, minors: Sequence[int]) -> int:
    return min(abs(python.version.minor - minor) for minor in minors)
