"""Whether several scripts all pass in one environment, asked first of those that have failed before."""

from collections import Counter
from collections.abc import Callable, Mapping

from triage.model.cause import Unavailable
from triage.model.lock import Lock
from triage.model.observation import Result
from triage.oracle.loop import together
from triage.oracle.oracle import Oracle
from triage.questions.trials import Failure, ways_of_failing

# A step is tried with so many of the scripts that failed last. All of them are run before a set counts.
_RECENT = 2


class ScriptTrials:
    def __init__(self, oracles: Mapping[str, Oracle], telling: Mapping[str, str]) -> None:
        """`telling` gives, for some packages, the script that is likeliest to fail when they move."""
        self.oracle = next(iter(oracles.values()))
        self._oracles = oracles
        self._telling = {name: script for name, script in telling.items() if script in oracles}
        self._failed: dict[Lock, dict[str, Result]] = {}
        self._latest: list[str] = []
        self._passing: Lock | None = None

    def of(self, make: Callable[[], Lock], label: str, *, whole: bool = False) -> Result:
        """A failure is final. A pass holds for all the scripts only if that was asked for."""
        try:
            lock = make()
            self.oracle.locker.refuse_long_builds(self._passing or Lock(lock.python, {}), lock)
        except Unavailable as failure:
            self.oracle.progress.probed(label, refused := Result.unavailable(failure))
            return refused
        moved = self._passing.differences(lock) if self._passing else lock.packages
        votes = Counter(self._telling[name] for name in moved if name in self._telling)
        likely = sorted(dict.fromkeys([*self._latest[:_RECENT], *votes]), key=lambda script: -votes[script])
        rest = [script for script in self._oracles if script not in likely and (whole or not likely)]
        for scripts in filter(None, [*([script] for script in likely), rest]):
            results = self._run(scripts, lock, label)
            if failed := self._failed.get(lock):
                self._latest = list(dict.fromkeys([*failed, *self._latest]))
                self._telling |= dict.fromkeys(moved if self._passing else (), self._latest[0])
                return next(iter(failed.values()))
        self._passing = lock
        return results[0]

    def all_failing(self, lock: Lock, label: str) -> dict[str, Result]:
        self._run(list(self._oracles), lock, label)
        return self._failed.get(lock, {})

    def _run(self, scripts: list[str], lock: Lock, label: str) -> list[Result]:
        results = together(lambda e: self._oracles[e].outcome(lock, label), scripts, self.oracle.prober.jobs)
        for script, result in zip(scripts, results, strict=True):
            if not result.outcome.is_good:
                self._failed.setdefault(lock, {})[script] = result
        return results

    def failing_tests(self, result: Result) -> list[str]:
        return list(self._failed.get(result.lock, ())) if result.lock else []

    def failures(self, result: Result) -> list[Failure]:
        failed = self._failed.get(result.lock) if result.lock else None
        return [(name, *way) for name, e in (failed or {"": result}).items() for way in ways_of_failing(e)]

    def oracle_of(self, failure: Result) -> Oracle:
        return next((self._oracles[script] for script in self.failing_tests(failure)), self.oracle)
