"""The fewest statements with which a draft still fails on one side of its boundary and works on the other."""

import ast
import time
from collections.abc import Iterator
from dataclasses import replace

from triage.drafting.brief import Brief
from triage.drafting.candidate import Candidate
from triage.drafting.trees import names_in, text_of, tree_of, undefined_names
from triage.model.lock import Lock
from triage.model.observation import Outcome
from triage.oracle.workbench import Workbench
from triage.reports.drafter import subject_of


class Shrinker:
    def __init__(self, bench: Workbench, brief: Brief, bad: Lock, good: Lock, seconds: float) -> None:
        self._bench, self._brief, self._bad, self._good = bench, brief, bad, good
        self._deadline = time.monotonic() + seconds
        self.runs = 0

    def shrink(self, candidate: Candidate) -> Candidate:
        kept: set[str] = set()
        while time.monotonic() < self._deadline:
            shorter = next((each for each in _shorter(candidate.code) if each[0] not in kept), None)
            if not shorter:
                break
            dropped, code = shorter
            files = {path: data for path, data in candidate.files.items() if _is_used(path, code)}
            if self._holds(trial := replace(candidate, code=code, files=files)):
                candidate = trial
            else:
                kept.add(dropped)
        return candidate

    def _holds(self, candidate: Candidate) -> bool:
        oracle = self._bench.oracle(subject_of(candidate, self._brief, self._bench, self._bad))
        label = "a shorter script"
        holds = (
            oracle.once(self._bad, label).outcome is Outcome.BUG
            and oracle.outcome(self._good, label).outcome.is_good
        )
        self.runs += oracle.prober.probes
        return holds


def _is_used(path: str, code: str) -> bool:
    """An adapter's folder names its model's, which the code need not."""
    return path.partition("/")[0] in code


def _shorter(code: str) -> Iterator[tuple[str, str]]:
    """What is dropped, and the code without it. All that the last statement does not name comes first."""
    body = tree_of(code).body
    named = names_in(body[-1]) if body else set()
    unneeded = []
    for node in reversed(body[:-1]):
        names = names_in(node)
        if names & named or _bound(node) & named:
            named |= names
        else:
            unneeded.append(node)
    for dropped in (unneeded, *([node] for node in reversed(body))):
        rest = ast.Module([node for node in body if node not in dropped], [])
        if (
            dropped
            and rest.body
            and not undefined_names(rest)
            and "stand_in." not in "".join(map(ast.unparse, dropped))
        ):
            yield "\n".join(map(ast.unparse, dropped)), text_of(rest)


def _bound(node: ast.stmt) -> set[str]:
    aliases = (each for each in ast.walk(node) if isinstance(each, ast.alias))
    return {getattr(node, "name", ""), *((each.asname or each.name).partition(".")[0] for each in aliases)}
