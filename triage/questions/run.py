"""One probe, with pins as the command line gives them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from triage.envs.builder import Build
from triage.envs.upstream import Upstreams
from triage.model.cause import Unavailable
from triage.model.errors import BadInput, suggestion
from triage.model.lock import Lock, Way
from triage.model.observation import Observation, Outcome, Result
from triage.model.pins import describe_pins, parse_pins
from triage.model.progress import Notes
from triage.model.side import Side
from triage.model.subject import Subject
from triage.oracle.baselines import at_odds
from triage.oracle.cost_judge import CostJudge
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle
from triage.oracle.reproduction import reproduce
from triage.oracle.trust import contradicts
from triage.oracle.workbench import Workbench
from triage.probe.variables import scenario_variables
from triage.questions.sides import baseline_at


class Chosen(NamedTuple):
    pins: Sequence[str] = ()
    workaround: str = ""
    afresh: bool = False
    environment: Side | None = None
    """In place of the subject's own."""


def run_once(bench: Workbench, subject: Subject, chosen: Chosen) -> tuple[Result, Notes]:
    """The subject is really run, even where the store knows the outcome."""
    _check_workaround(subject, chosen.workaround)
    oracle, workaround = bench.oracle(subject), chosen.workaround
    cell = partial(_lock_for, oracle, bench.upstreams(subject, {}), chosen)
    result = oracle.once(cell, _label(chosen), workaround, purpose="again", trace=not any(chosen))
    if not (result.lock and result.observation) or result.outcome is Outcome.UNAVAILABLE:
        return result, oracle.notes
    *older, newest = oracle.stored(result.lock, workaround, result.observation.key.device)
    if contradicts(newest, older):
        oracle.notes.add("An earlier run of the same thing ended otherwise. The next bisection runs anew.")
    if (newest.failed or subject.watch) and not oracle.judge.symptom and not newest.reached_kernel:
        oracle, _ = reproduce(oracle, Cell(oracle.baselines.reporter), narrow=False)
    return _for_any_symptom(oracle, newest), oracle.notes


def _label(chosen: Chosen) -> str:
    if not any(chosen):
        return "as reported"
    return ", ".join(filter(None, [*chosen.pins, chosen.workaround])) or (
        "afresh" if chosen.afresh else "your environment"
    )


def _for_any_symptom(oracle: Oracle, run: Observation) -> Result:
    """Of several failing tests, any that still fails as it did is the bug. Of costs, any that has dropped is good."""
    oracles = [oracle.judging(symptom=symptom) for symptom in oracle.judge.candidates] or [oracle]
    if isinstance(oracle.judge, CostJudge):
        results = [each.believed(each.judged(run), "as pinned") for each in oracles]
        return min(results, key=lambda each: not each.outcome.is_good)
    results = [each.judged(run) for each in oracles]
    return min(results, key=lambda each: (each.outcome is not Outcome.BUG, each.outcome.is_good))


def describe_lock(bench: Workbench, subject: Subject, chosen: Chosen) -> dict[str, Any]:
    """All that another tool needs to build the cell's virtualenv and run the script there."""
    _check_workaround(subject, chosen.workaround)
    oracle = bench.oracle(subject, for_export=True)
    try:
        lock = _lock_for(oracle, bench.upstreams(subject, {}), chosen)
    except Unavailable as failure:
        raise BadInput(f"That environment {failure}.") from failure
    for note in oracle.notes:
        bench.progress.note(note)
    uv = bench.toolchains[oracle.locker.index.sources].uv
    return {
        "schema": 1,
        "python": str(lock.python.version),
        "interpreter": lock.python.executable,
        "requirements": lock.requirements(),
        "variables": scenario_variables(oracle.prober.device, chosen.workaround),
        "uv_options": uv.index_options(lock.as_of, lock.packages),
        "uv_variables": uv.variables_to_export(),
    }


def _check_workaround(subject: Subject, name: str) -> None:
    if name and name not in (known := subject.options.workarounds):
        hint = suggestion(name, known) or f" It declares: {', '.join(known) or 'none'}."
        raise BadInput(f"{subject.name} has no workaround {name!r}.{hint}")


def _lock_for(oracle: Oracle, upstreams: Upstreams, chosen: Chosen) -> Lock:
    baselines, base = oracle.baselines, oracle.baselines.reporter
    from_git = [pin for pin in chosen.pins if "git+" in pin]
    versions = baselines.checked(
        parse_pins([pin for pin in chosen.pins if pin not in from_git], "--pin"), "--pin"
    )
    base = baseline_at(baselines, base, chosen.environment, "--env") if chosen.environment else base
    base = baselines.focused(base, base.packages) if chosen.pins else base
    lock = _even_if_at_odds(oracle, Cell(base, versions, Way.AFRESH if chosen.afresh else Way.LOOSENED))
    if moved := base.displaced(lock, versions):
        oracle.notes.add(
            f"To make room for {describe_pins(versions)}, it was run with {describe_pins(moved)}."
        )
    builds = [_build(upstreams, pin, lock, oracle.notes) for pin in from_git]
    return oracle.locker.with_builds(base, lock, builds, None) if builds else lock


def _even_if_at_odds(oracle: Oracle, cell: Cell) -> Lock:
    """People do have versions that rule each other out, and may want to see what happens with them."""
    try:
        return oracle.locker.lock(cell)
    except Unavailable as failure:
        if not (cell.pins and (lock := oracle.locker.lock_or_none(replace(cell, way=Way.FORCED)))):
            raise
        oracle.notes.add(at_odds(failure))
        return lock


def _build(upstreams: Upstreams, pin: str, neighbour: Lock, notes: Notes) -> Build:
    build, commit = upstreams.built(pin, neighbour.python, "--pin")
    notes.add(f"{build.package} was built from commit {commit}.")
    return build
