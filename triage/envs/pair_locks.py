"""The lock in which two given releases are tried together."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time

from packaging.requirements import Requirement
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.envs.resolver import is_between_two_pins
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock, Way
from triage.model.pins import PYTHON, Pins, name_of, with_pins
from triage.model.release import Release, last_patches
from triage.releases.index import DAY


class PairLocks:
    """The user's own environment changes as little as it can. A scenario's is resolved for the pair's own time."""

    def __init__(self, locks: Locks, base: Baseline, packages: Sequence[str]) -> None:
        self._locks, self._base, self._index = locks, base, locks.index
        loose = [
            each for each in base.active if not each.url and name_of(each) not in {*packages, *base.pins}
        ]
        self._heavy = {
            name_of(each): releases
            for each in loose
            if (releases := self._admitted(each)) and releases[-1].is_heavy(base.python.version)
        }

    def newer(self, pins: Pins) -> Lock:
        """With the other packages as of the newer release's day. Raises Unavailable."""
        python = self._python(pins)
        if self._locks.needs.installed:
            moved = {} if python == self._base.python else {PYTHON: python.version}
            return self._locks.vary(self._base, {**pins, **moved}, Way.LOOSENED)
        as_of = self._day_after(pins)
        try:
            return self._resolve(pins, python, as_of, None)
        except Unavailable as failure:
            if not as_of or failure.cause is not Cause.CONFLICT or is_between_two_pins(failure):
                raise
        # A package that reconciles the two may have come out after both.
        today = datetime.combine(datetime.now(UTC), time(), UTC)
        lock = self._resolve(pins, python, max(as_of, today), None)
        with suppress(Unavailable):
            lock = self._resolve(pins, python, min(as_of + 30 * DAY, max(as_of, today)), None)
        return lock

    def older(self, pins: Pins) -> Lock | None:
        """With those of the older release's day, as far as the newer allows them."""
        uploads = self._index.uploads(pins)
        if self._locks.needs.installed or len(uploads) < len(pins):
            return None
        older, newer = sorted(pins, key=uploads.__getitem__)
        python, own = self._python(pins), {older: pins[older]}
        without = [each for each in self._base.requirements if name_of(each) != newer]
        with suppress(Unavailable):
            then = self._locks.resolve(
                with_pins(without, {**self._spared(self._day_after(own)), **own}),
                python,
                self._day_after(own),
                {},
            )
            return self._resolve(pins, python, self._day_after(pins), then)
        return None

    def _resolve(self, pins: Pins, python: Interpreter, as_of: datetime | None, like: Lock | None) -> Lock:
        """Other pins give way before the pair is called impossible."""
        base, prefer = self._base, like.packages if like else {}

        def holding(others: Mapping[str, Version | None]) -> Lock:
            return self._locks.resolve(
                with_pins(base.requirements, {**others, **pins}), python, as_of, prefer
            )

        for day in [*([like.as_of] if like else []), as_of]:
            spared = self._spared(day)
            try:
                return holding(spared)
            except Unavailable as failure:
                others = {*base.pins, *spared} - pins.keys()
                if failure.cause is not Cause.CONFLICT or not any(name in failure.detail for name in others):
                    raise
        return holding(dict.fromkeys(base.pins))

    def _python(self, pins: Pins) -> Interpreter:
        releases = [
            release for name, version in pins.items() if (release := self._index.release(name, version))
        ]
        python = self._locks.pythons.lowest_for(releases, self._base.python)
        for release in releases:
            if needed := release.python_needed(python.version):
                raise Unavailable(Cause.NO_PYTHON, f"needs Python{needed}, which is not installed")
        return python

    def _day_after(self, pins: Pins) -> datetime | None:
        own = self._index.day_after({**self._base.pins, **pins})
        return own and max(own, self._locks.needs.uv.exclude_newer or own)

    def _admitted(self, requirement: Requirement) -> list[Release]:
        releases = self._index.releases(name_of(requirement))
        return last_patches([r for r in releases if r.is_stable and r.version in requirement.specifier])

    def _spared(self, as_of: datetime | None) -> dict[str, Version]:
        """A package of torch's size moves only twice a year, or a grid would download every release of it."""
        if not as_of:
            return {}
        half_year = datetime(as_of.year, 1 if as_of.month < 7 else 7, 1, tzinfo=UTC)
        chosen = {}
        for name, releases in self._heavy.items():
            dated = {each.version: each.uploaded + DAY for each in releases if each.uploaded}
            if out := [version for version, day in dated.items() if day <= as_of]:
                chosen[name] = max(
                    (version for version in out if dated[version] <= half_year), default=out[0]
                )
        return chosen
