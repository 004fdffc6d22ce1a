"""Runs that begin with the heavy packages already imported. They steer one axis's search, and decide nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from triage.model.lock import Lock
from triage.model.observation import Outcome, Result


@dataclass(frozen=True)
class Preloading:
    package: str
    """The one under search, which is never preloaded."""
    contradicted: set[Lock] = field(default_factory=set)
    """Locks whose plain run ended otherwise. From then on, only plain runs count."""

    def compare(self, lock: Lock, plain: Result | None, quick: Sequence[Result]) -> None:
        if len({(each.outcome, each.is_advisable) for each in (plain, *quick) if each}) > 1:
            self.contradicted.add(lock)


def with_quick_runs(plain: Result | None, quick: Sequence[Result]) -> Result:
    """They all agree."""
    result = plain or replace(quick[0], runs=0, failures=0)
    runs = result.runs + len(quick) * result.outcome.is_decisive
    return replace(result, runs=runs, failures=runs * (result.outcome is Outcome.BUG))


def may_be_the_forks_doing(result: Result) -> bool:
    """A fork can hang or crash where a fresh process would not."""
    return bool(
        result.is_preloaded and result.observation and result.observation.exit_status not in range(256)
    )
