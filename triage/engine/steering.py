"""Runs that begin with the heavy packages already imported. They guide one axis's search, and decide nothing."""

from dataclasses import replace

from triage.engine.prober import Prober, Purpose
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON


class Steering:
    def __init__(self, prober: Prober, package: str, *, is_on: bool) -> None:
        self._prober, self._package = prober, package
        self.is_on = is_on and package != PYTHON and not prober.subject.watch
        self.contradicted: set[Lock] = set()
        """Locks whose plain run ended otherwise. From then on, only plain runs count."""

    @property
    def is_trusted(self) -> bool:
        return self.is_on and not (self.contradicted or self._prober.is_flaky)

    def result(self, lock: Lock, label: str, *, plainly: bool, purpose: Purpose = "search") -> Result:
        """What is stored counts, however it was run. `plainly` is about a new run."""
        if purpose == "search" and (known := self.known(lock)):
            return known
        steers = self._package if self.is_trusted and not plainly else ""
        fresh = self._prober.result(lock, label, purpose=purpose, steers=steers)
        # A fork can hang or crash where a fresh process would not.
        if fresh.is_preloaded and fresh.observation and fresh.observation.exit_status not in range(256):
            fresh = self._prober.result(lock, label, purpose="confirm")
        return self.known(lock) or fresh

    def known(self, lock: Lock) -> Result | None:
        plain = self._prober.known(lock)
        stored = self._prober.stored(lock, preloaded=True) if self.is_on else ()
        quick = list(map(self._prober.classify, stored))
        if len({(each.outcome, each.is_advisable) for each in (plain, *quick) if each}) > 1:
            self.contradicted.add(lock)
        if not (quick and self.is_trusted):
            return plain
        result = plain or replace(quick[0], runs=0, failures=0)
        runs = result.runs + len(quick) * result.outcome.is_decisive
        return replace(result, runs=runs, failures=runs * (result.outcome is Outcome.BUG))
