"""For `repair`: an environment in which the subject works, or passes as many tests as it ever did."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial

from packaging.specifiers import SpecifierSet

from triage.model.cause import Unavailable
from triage.model.lock import Interpreter, Lock
from triage.model.names import distribution, is_popular
from triage.model.observation import Outcome, Result
from triage.model.pins import Pins, name_of, pinned_version
from triage.model.release import Release, python_in_use
from triage.model.subject import Command
from triage.model.symptom import missing_module
from triage.oracle.judge import Judge
from triage.oracle.oracle import Oracle
from triage.oracle.reproduction import reproduce
from triage.oracle.wholes import Wholes
from triage.questions.inquiry import Inquiry
from triage.questions.missing_name import day_of_the_loss
from triage.questions.moves import Moves
from triage.questions.suspects import used_in
from triage.subjects.days import end_of_day, likely_days

_MOST_DAYS, _MOST_ADDITIONS, _MOST_CAUSES = 12, 4, 4
_FIRST_STEP, _GROWTH = timedelta(days=120), 1.3
_EARLIEST, _FIRST_INSTALLABLE = datetime(2016, 1, 1, tzinfo=UTC), datetime(2019, 1, 1, tzinfo=UTC)
# Where the project names what its tests need, in words that no installer reads by default.
_CONFIGURATION = ("*.txt", "*.in", "requirements/*", "tox.ini", "setup.*", "*.toml", "Pipfile", ".travis.yml")
_ASKS_FOR = {
    r"unrecognized arguments:.* --cov": "pytest-cov",
    r"unrecognized arguments:.* (-n|--numprocesses)": "pytest-xdist",
    r"fixture 'mocker' not found": "pytest-mock",
    r"fixture 'requests_mock' not found": "requests-mock",
    r"async def functions are not natively supported": "pytest-asyncio",
}


def worth(result: Result) -> tuple[bool, int]:
    """The more, the better."""
    return result.outcome.is_good, len(result.observation.passed) if result.observation else 0


@dataclass
class GoodDay:
    oracle: Oracle
    wholes: Wholes
    own: Result
    python: Interpreter
    added: list[str] = field(default_factory=list)

    def find(self) -> Result:
        """The user's own run, if nothing is better."""
        slow = [name for name, newest in self._compiled.items() if newest.has_much_compiled]
        lock, declared = self.own.lock, replace(self.wholes, slow_to_build=slow)
        heavy = {name: version for name in self._heavy() if lock and (version := lock.version_of(name))}
        # Another day's torch is gigabytes, so that is tried only once every day has failed with this one.
        for kept in (heavy, {}) if heavy else ({},):
            for wholes in _distinct(declared, declared.unpinned()):
                self.wholes = wholes.adding(self.added)
                if (best := self._by_days(self.own, kept)) is not self.own:
                    return best
        better = (
            (each for each in self._without_days(lock) if worth(each) > worth(self.own)) if lock else iter(())
        )
        return next(better, self.own)

    def _without_days(self, own: Lock) -> Iterator[Result]:
        """Something may be too old, and not too new."""
        yield self._run(partial(self.wholes.newest, own), "the newest releases")
        base, lock = self.oracle.baselines.reporter, own
        for _ in range(_MOST_CAUSES):
            seeking, shown = reproduce(
                replace(self.oracle, judge=Judge(), built=own), lock, "what still fails"
            )
            moved = {name: version for name in own.differences(lock) if (version := lock.version_of(name))}
            start = seeking.baselines.focused(seeking.baselines.moved(base, moved), used_in(seeking))
            moves = Moves(Inquiry(seeking, start, self.wholes.holds))
            if not (found := moves.back(quick=False) if shown.outcome is Outcome.BUG else None):
                return
            lock = found.good.lock or lock
            yield self.oracle.outcome(lock, "with that failure gone")

    def _heavy(self) -> frozenset[str]:
        return self.oracle.locker.heavy(self.oracle.baselines.reporter) if self.own.lock else frozenset()

    def _by_days(self, best: Result, kept: Pins) -> Result:
        days, step, latest = self._known_days(), _FIRST_STEP, self.own
        earliest = min(days, default=end_of_day(datetime.now(UTC)))
        for _ in range(_MOST_DAYS):
            if not days:
                # The source may say when the name that is missed was still there.
                loss = day_of_the_loss(self.oracle, latest)
                earliest = loss if loss and loss < earliest else earliest - step
                days, step = [earliest], step if earliest == loss else step * _GROWTH
            if (day := days.pop(0)) < _EARLIEST and latest is not self.own:
                break
            before, latest = best, self._on(day, kept)
            best = max(best, latest, key=worth)
            # Tests that still fail after a day that helped, and one more that did not, never passed.
            if best.outcome.is_good or (best is before and _passes_most(best) and best is not self.own):
                break
        return best

    def _known_days(self) -> list[datetime]:
        pins = {name_of(each): version for each in self.wholes.wanted if (version := pinned_version(each))}
        pinned = self.oracle.locker.index.day_after(pins)
        days = [max(each, pinned or each) for each in likely_days(self.oracle.subject)]
        return list(dict.fromkeys([*days, *([end_of_day(pinned)] if pinned else [])]))

    def _on(self, day: datetime, kept: Pins) -> Result:
        results: list[Result] = []
        pythons = list(self._pythons(day))
        if pythons[1:] and self._compiled:
            pythons.reverse()
        for python in pythons:
            if python == self.python and results and results[0].observation:
                break  # The day's own Python has run it, and this one would take minutes to say the same.
            label = f"as of {day:%Y-%m-%d}" + f", on Python {python.minor}" * (python != self.python)
            results.append(self._supplied(day, python, kept, label))
            if results[-1].outcome.is_good:
                break
        # Its pins, or that day's releases, may not install on any Python that is at hand.
        first = max(day, _FIRST_INSTALLABLE)
        for later in (first, first + timedelta(days=365)):
            if later < datetime.now(UTC) and not any(each.observation for each in results):
                label = f"as of {later:%Y-%m-%d}, without its pins"
                oldest = min(pythons, key=lambda each: each.version)
                results.append(self._run(partial(self.wholes.unpinned().on_day, later, oldest, kept), label))
        return max(results, key=lambda each: (worth(each), bool(each.observation)))

    @cached_property
    def _compiled(self) -> dict[str, Release]:
        """The newest release of each. The old ones have no wheels for a newer Python."""
        index, lock = self.oracle.locker.index, self.own.lock
        names = (
            filter(lock.version_of, lock.packages)
            if lock
            else (name_of(e) for e in self.wholes.wanted if not e.url)
        )
        newest = {name: releases[-1] for name in names if (releases := index.releases(name))}
        return {
            name: e for name, e in newest.items() if all("-none-any" not in file.name for file in e.files)
        }

    def _pythons(self, day: datetime) -> Iterator[Interpreter]:
        """The user's, and then that of the day."""
        yield self.python
        minor, locker = python_in_use(day), self.oracle.locker
        if minor < self.python.version.minor and not self.oracle.subject.borrows:
            supported = self.oracle.subject.needs.requires_python
            minor = next((each for each in range(minor, 30) if supported.contains(f"3.{each}.99")), minor)
            nearest = locker.locks.pythons.for_header(SpecifierSet(f"==3.{minor}.*"), ())[0]
            yield from [nearest] * (nearest.version < self.python.version)

    def _supplied(self, day: datetime, python: Interpreter, kept: Pins, label: str) -> Result:
        """With the packages that it turns out to need, and that nothing declares."""
        result = self._run(partial(self.wholes.on_day, day, python, kept), label)
        for _ in range(_MOST_ADDITIONS):
            if not (lacking := sorted(set(self._lacking(result)).difference(self.added))):
                break
            fuller = self.wholes.adding(lacking)
            attempt = self._run(
                partial(fuller.on_day, day, python, kept), f"{label}, with {', '.join(lacking)}"
            )
            if not attempt.observation:
                break
            self.wholes, result = fuller, attempt
            self.added += lacking
        return result

    def _lacking(self, result: Result) -> Iterator[str]:
        """A stranger may own a module's name, so it must be widely used or named in the project's files."""
        if not (seen := result.observation) or not seen.failed:
            return
        names = {distribution(module) for error in seen.errors if (module := missing_module(error))}
        said = "\n".join([seen.log, *(each.message for each in seen.errors)])
        names.update(package for pattern, package in _ASKS_FOR.items() if re.search(pattern, said))
        for name in names - {*seen.key.lock.packages, *self.oracle.subject.needs.supplied}:
            if (is_popular(name) or self._is_named_in_files(name)) and self.oracle.locker.index.releases(
                name
            ):
                yield name

    def _is_named_in_files(self, package: str) -> bool:
        if not isinstance(program := self.oracle.subject.program, Command):
            return False
        folder = program.files / program.folder
        if any(folder.glob(f"**/{package.replace('-', '_')}")) or any(folder.glob(f"**/{package}.py")):
            return False
        listed = re.compile(
            rf"""(^\s*|["']){package.replace("-", "[-_.]")}\s*($|["'<>=~!\[;])""", re.I | re.M
        )
        files = (each for pattern in _CONFIGURATION for each in folder.glob(pattern))
        return any(listed.search(program.source_of(str(each))) for each in files)

    def _run(self, make: Callable[[], Lock], label: str) -> Result:
        try:
            lock = make()
            self.oracle.locker.refuse_long_builds(self.own.lock or Lock(self.python, {}), lock)
        except Unavailable as failure:
            self.oracle.tell(label, refused := Result.unavailable(failure))
            return refused
        return self.oracle.outcome(lock, label)


def _distinct(one: Wholes, other: Wholes) -> list[Wholes]:
    return [one] if list(one.wanted) == list(other.wanted) else [one, other]


def _passes_most(result: Result) -> bool:
    seen = result.observation
    return bool(seen and len(seen.passed) > len({each.test for each in seen.errors}))
