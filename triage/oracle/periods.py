"""The locker's rules for the other packages, when they are to be those of some releases' own time."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time

from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock
from triage.model.pins import Pins, name_of, with_pins
from triage.model.release import Release, last_patches
from triage.model.uv_output import UvOutput
from triage.releases.index import DAY


@dataclass(frozen=True)
class Period:
    """Each method is one `Way`, and raises Unavailable where that gives no lock."""

    locks: Locks
    base: Baseline
    pins: Pins
    python: Interpreter

    def afresh(self) -> Lock:
        as_of = self.locks.index.day_after({**self.base.pins, **self.pins})
        return self._holding({}, as_of, {})

    def of_the_newer(self) -> Lock:
        as_of = self._day_after(self.pins)
        try:
            return self._resolve(as_of)
        except Unavailable as failure:
            if not as_of or failure.cause is not Cause.CONFLICT or UvOutput.of(failure).is_between_two_pins:
                raise
        # A package that reconciles the two may have come out after both.
        today = max(as_of, datetime.combine(datetime.now(UTC), time(), UTC))
        lock = self._resolve(today)
        with suppress(Unavailable):
            lock = self._resolve(min(as_of + 30 * DAY, today))
        return lock

    def of_the_older(self) -> Lock:
        uploads = self.locks.index.uploads(self.pins)
        if len(uploads) < len(self.pins):
            return self.of_the_newer()
        older, newer = sorted(self.pins, key=uploads.__getitem__)
        own = {older: self.pins[older]}
        without, day = (
            [each for each in self.base.requirements if name_of(each) != newer],
            self._day_after(own),
        )
        then = self.locks.resolve(with_pins(without, {**self._spared(day), **own}), self.python, day, {})
        return self._resolve(self._day_after(self.pins), then)

    def _resolve(self, as_of: datetime | None, like: Lock | None = None) -> Lock:
        """Other pins give way before the pair is called impossible."""
        prefer = like.packages if like else {}
        for day in [like.as_of, as_of] if like else [as_of]:
            spared = self._spared(day)
            try:
                return self._holding(spared, as_of, prefer)
            except Unavailable as failure:
                others = {*self.base.pins, *spared} - self.pins.keys()
                if failure.cause is not Cause.CONFLICT or not any(map(UvOutput.of(failure).mentions, others)):
                    raise
        return self._holding(dict.fromkeys(self.base.pins), as_of, prefer)

    def _holding(
        self, others: Mapping[str, Version | None], as_of: datetime | None, prefer: Mapping[str, str]
    ) -> Lock:
        requirements = with_pins(self.base.requirements, {**others, **self.pins})
        return self.locks.resolve(requirements, self.python, as_of, prefer)

    def _day_after(self, pins: Pins) -> datetime | None:
        own = self.locks.index.day_after({**self.base.pins, **pins})
        return own and max(own, self.locks.needs.uv.exclude_newer or own)

    def _heavy(self) -> dict[str, list[Release]]:
        """The large downloads that nothing pins, each with the last patch of each series that is admitted."""
        heavy = {}
        for each in self.base.active:
            if not each.url and (name := name_of(each)) not in {*self.pins, *self.base.pins}:
                admitted = [
                    r for r in self.locks.index.releases(name) if r.is_stable and r.version in each.specifier
                ]
                if admitted and admitted[-1].is_heavy(self.base.python.version):
                    heavy[name] = last_patches(admitted)
        return heavy

    def _spared(self, as_of: datetime | None) -> dict[str, Version]:
        """A package of torch's size moves only twice a year, or a grid would download every release of it."""
        if not as_of:
            return {}
        half_year = datetime(as_of.year, 1 if as_of.month < 7 else 7, 1, tzinfo=UTC)
        chosen = {}
        for name, releases in self._heavy().items():
            dated = {each.version: each.uploaded + DAY for each in releases if each.uploaded}
            if out := [version for version, day in dated.items() if day <= as_of]:
                chosen[name] = max(
                    (version for version in out if dated[version] <= half_year), default=out[0]
                )
        return chosen
