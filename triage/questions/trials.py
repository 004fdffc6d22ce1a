"""Whether an environment passes all that a good one did, asked with only the tests that have told so far."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Protocol

from triage.model.cause import Unavailable
from triage.model.lock import Lock
from triage.model.observation import Result
from triage.model.symptom import gist, obstacle
from triage.oracle.judge import AllPassJudge
from triage.oracle.oracle import Oracle
from triage.symptoms.failing_tests import function_of
from triage.symptoms.working import broken_tests, not_passed, root_error

# Of each way of failing, so many tests are enough to tell it. In a quick suite all are kept, which saves later rounds.
_FEW, _QUICK_SUITE = 10, 15

Failure = tuple[object, ...]
"""Equal for two runs that fail in the same way."""


class Trying(Protocol):
    """What a climb needs to know of environments."""

    oracle: Oracle

    def of(self, make: Callable[[], Lock], label: str, *, whole: bool = False) -> Result: ...
    def failures(self, result: Result) -> list[Failure]: ...
    def failing_tests(self, result: Result) -> list[str]: ...
    def oracle_of(self, failure: Result) -> Oracle: ...


def ways_of_failing(result: Result, required: Collection[str] = ()) -> list[Failure]:
    """The commonest first."""
    errors = broken_tests(result.observation, required) if result.observation else []
    if not (errors := errors or list(filter(None, [root_error(result)]))):
        return [] if result.outcome.is_good else [obstacle(result)]
    ways = Counter((each.exception, gist(each.exception, each.message)[:200]) for each in errors)
    return [way for way, _ in ways.most_common()]


class Trials:
    def __init__(self, oracle: Oracle, good: Result, set_aside: Collection[str] = ()) -> None:
        assert good.observation
        assert good.lock
        self.required = frozenset(good.observation.passed).difference(set_aside)
        judge = AllPassJudge(**{**vars(oracle.judge), "required": self.required})
        self.oracle = replace(oracle, judge=judge)
        self._built = good.lock
        self._is_quick = good.observation.seconds < _QUICK_SUITE
        self._telling: set[str] = set()
        self._may_narrow = bool(self.required)
        self._failed: dict[Lock, tuple[Oracle, Result]] = {}

    def of(self, make: Callable[[], Lock], label: str, *, whole: bool = False) -> Result:
        """A failure is final. A pass holds for the whole subject only if that was asked for."""
        lock = None
        try:
            self.oracle.locker.refuse_long_builds(self._built, lock := make())
        except Unavailable as failure:
            if not (lock and self.oracle.stored(lock)):
                return Result.unavailable(failure, lock)
        assert lock
        if lock in self._failed:
            return self._failed[lock][1]
        oracle = self.oracle if whole or self.oracle.stored(lock) else self._narrowed()
        result = oracle.outcome(
            lock, label + ", all the tests" * (whole and self._narrowed() is not self.oracle)
        )
        # With a few tests, a file that cannot be imported may only look as if it had none.
        if (
            oracle is not self.oracle
            and result.observation
            and not (result.outcome.is_good or broken_tests(result.observation, self.required))
        ):
            return self.of(make, label, whole=True)
        if not result.outcome.is_good:
            self._failed[lock] = oracle, result
            self._learn(result, had_passed_in_part=whole and self._passes_in_part(lock))
        return result

    def repeated(self, result: Result, runs: int, label: str) -> Result:
        """With the tests that gave it. Of a pass, with those that tell."""
        if not result.lock:
            return result
        oracle = self._failed[result.lock][0] if result.lock in self._failed else self._narrowed()
        return oracle.repeated(oracle.outcome(result.lock, label), runs, label)

    def failing_tests(self, result: Result) -> list[str]:
        judge = (self._failed[result.lock][0] if result.lock in self._failed else self.oracle).judge
        assert isinstance(judge, AllPassJudge)
        return sorted(not_passed(result.observation, judge.required)) if result.observation else []

    def failures(self, result: Result) -> list[Failure]:
        return ways_of_failing(result, self.required)

    def oracle_of(self, failure: Result) -> Oracle:
        return self.oracle

    def _narrowed(self) -> Oracle:
        if not (self._may_narrow and 0 < len(self._telling) <= len(self.required) // 2):
            return self.oracle
        return self.oracle.with_tests(sorted(self._telling)).judging(required=frozenset(self._telling))

    def _passes_in_part(self, lock: Lock) -> bool:
        known = self._narrowed().known(lock) if self._narrowed() is not self.oracle else None
        return bool(known and known.outcome.is_good)

    def _learn(self, result: Result, *, had_passed_in_part: bool) -> None:
        if not result.observation:
            return
        errors = {each.test: each for each in broken_tests(result.observation, self.required)}
        alike: defaultdict[str, list[str]] = defaultdict(list)
        for test in (failing := self.failing_tests(result)):
            error = errors.get(test) or errors.get(function_of(test))
            alike[gist(error.exception, error.message) if error else ""].append(test)
        # Tests that fail only in the company of others cannot be run alone.
        if had_passed_in_part and self._telling.issuperset(failing):
            self._may_narrow = False
        for tests in alike.values():
            if self._is_quick or self._telling.isdisjoint(tests) or had_passed_in_part:
                self._telling.update(tests[:: 1 if self._is_quick else len(tests) // _FEW + 1])
