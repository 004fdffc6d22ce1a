"""Running a subject with some of its dependencies moved, on whichever Python can install them."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from packaging.version import Version

from triage.engine.working import Trials
from triage.envs.baseline import Baseline
from triage.envs.resolver import lacks_wheels
from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins, describe_pins, holds_here, name_of, with_pins
from triage.model.release import Release
from triage.model.subject import Dependency

# A compiled package whose wheels are larger than this takes many minutes to build, and mostly fails.
_LARGEST_TO_BUILD = 3 * 10**6


class Moves:
    def __init__(self, trials: Trials, base: Baseline, dependencies: Sequence[Dependency]) -> None:
        self.base = base
        self._trials, self._locks = trials, trials.locks
        self._markers = {name_of(each.requirement): each.requirement.marker for each in dependencies}
        self._confirming: defaultdict[Lock, threading.Lock] = defaultdict(threading.Lock)

    def result(self, pins: Pins) -> Result:
        label = describe_pins(pins)
        result = Result.unavailable(Unavailable(Cause.NO_PYTHON, "no build for a Python that is installed"))
        for python in self._pythons(pins):
            is_own = python == self.base.python
            where = label if is_own else f"{label}, Python {python.minor}"
            result = self._trials.result(partial(self._lock, pins, python), where)
            if result.outcome is Outcome.BUG and not is_own and not self._works_on(python):
                reason = f"needs Python {python.minor}, on which it fails with any release"
                result = Result.unavailable(Unavailable(Cause.NO_PYTHON, reason))
            elif not _is_for_another_python(result):
                break
        return replace(result, moved=self._moved(result.lock, pins)) if result.lock else result

    def confirmed(self, result: Result) -> Result:
        """A failure that sets a bound is run twice, since a flaky test would set a false one."""
        if result.outcome is not Outcome.BUG or not (lock := result.lock) or result.cause is Cause.TIMED_OUT:
            return result
        with self._confirming[lock]:
            if len(self._trials.runs(lock)) < 2:
                self._trials.prober.result(lock, "a failure, once more", purpose="confirm")
        if any(each.outcome is Outcome.PASS for each in self._trials.runs(lock)):
            return replace(result, outcome=Outcome.UNAVAILABLE, reason=f"flaky: {result.explanation}")
        return result

    def _lock(self, pins: Pins, python: Interpreter) -> Lock:
        base = self.base
        if python == base.python:
            return self._locks.vary(base, pins, Way.LOOSENED)
        # What is installed is only preferred, since much of it may not exist for that Python.
        free = dict.fromkeys(base.packages if self._locks.needs.installed else base.pins)
        wanted = with_pins(base.requirements, {**free, **pins})
        return self._locks.resolve(wanted, python, None, base.packages)

    def _works_on(self, python: Interpreter) -> bool:
        return self._trials.result(partial(self._lock, {}, python), f"Python {python.minor}").outcome.is_good

    def _pythons(self, pins: Pins) -> Iterator[Interpreter]:
        """The user's own first, and then the nearest that the project supports."""
        own, subject = self.base.python, self._trials.prober.subject
        releases = [
            each for name, version in pins.items() if (each := self._locks.index.release(name, version))
        ]
        others = [
            python
            for python in self._locks.pythons.minors(own)
            if python != own and not subject.borrows and python.version in subject.needs.requires_python
            if all(holds_here(self._markers.get(name), python.version) for name in pins)
        ]
        others.sort(key=lambda python: abs(python.version.minor - own.version.minor))
        with_wheels = [
            p for p in (own, *others) if all(_has_wheel_or_is_pure(r, p.version) for r in releases)
        ]
        yield from with_wheels[:2]
        if not with_wheels and all(_can_be_built(each, own.version) for each in releases):
            yield own

    def _moved(self, lock: Lock, pins: Pins) -> dict[str, str]:
        changes = self.base.lock.differences(lock)
        if PYTHON in changes:
            return {PYTHON: lock.python.minor}
        return {name: new for name, (old, new) in changes.items() if old and new and name not in pins}


def _has_wheel_or_is_pure(release: Release, python: Version) -> bool:
    only_sources = not any(file.is_wheel for file in release.files)
    return release.has_wheel_for(python) or (only_sources and not release.python_needed(python))


def _can_be_built(release: Release, python: Version) -> bool:
    is_small = all((file.size or 0) < _LARGEST_TO_BUILD for file in release.files)
    sources = [file for file in release.files if not file.is_wheel and file.accepts(python)]
    return release.has_wheel_for(python) or (is_small and bool(sources))


def _is_for_another_python(result: Result) -> bool:
    if result.cause is Cause.CONFLICT:
        return lacks_wheels(result.reason or "")
    return result.cause is Cause.BUILD
