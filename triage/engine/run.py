"""One probe, with pins as the command line gives them."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from packaging.requirements import Requirement

from triage.engine.measuring import MeasuringProber
from triage.engine.reproduce import reproduce
from triage.engine.sides import baseline_at
from triage.engine.trust import contradicts
from triage.engine.workbench import Workbench
from triage.envs.baselines import Baselines
from triage.envs.builder import Build
from triage.envs.locks import Locks
from triage.envs.upstream import Upstreams
from triage.model.cause import Unavailable
from triage.model.errors import BadInput, MachineFault, suggestion, without_credentials
from triage.model.lock import Lock, Way
from triage.model.observation import Outcome, Result
from triage.model.pins import describe_pins, name_of, parse_pins
from triage.model.progress import Notes
from triage.model.side import Side
from triage.model.subject import Subject
from triage.probe.variables import scenario_variables
from triage.releases.repository import NoHistory, split_reference


class Chosen(NamedTuple):
    pins: Sequence[str]
    workaround: str
    afresh: bool
    environment: Side | None
    """In place of the subject's own."""


def run_once(bench: Workbench, subject: Subject, chosen: Chosen) -> tuple[Result, Notes]:
    """The subject is really run, even where the store knows the outcome."""
    pins, workaround = chosen.pins, chosen.workaround
    _check_workaround(subject, workaround)
    prober, locks, baselines = bench.prepare(subject)
    as_reported = not any(chosen)
    label = (
        "as reported"
        if as_reported
        else ", ".join(filter(None, [*pins, workaround]))
        or ("afresh" if chosen.afresh else "your environment")
    )
    cell = partial(_lock_for, locks, baselines, bench.upstreams(subject, {}), prober.notes, chosen)
    result = prober.result(cell, label, workaround, purpose="again", trace=as_reported)
    if not result.lock or result.outcome is Outcome.UNAVAILABLE:
        return result, prober.notes
    assert result.observation
    *older, newest = prober.stored(result.lock, workaround, result.observation.key.device)
    if contradicts(newest, older):
        prober.notes.add("An earlier run of the same thing ended otherwise. The next bisection runs anew.")
    if (newest.failed or subject.watch) and not prober.symptom and not newest.reached_kernel:
        reproduce(prober, lambda: baselines.reporter.lock, narrow=False)
    if isinstance(prober, MeasuringProber):
        return prober.of_any_part(newest, workaround), prober.notes
    # Of several failing tests, any that still fails as it did is the bug.
    results = [prober.classify(newest, symptom) for symptom in prober.candidates] or [prober.classify(newest)]
    result = min(results, key=lambda each: (each.outcome is not Outcome.BUG, each.outcome.is_good))
    return result, prober.notes


def describe_lock(bench: Workbench, subject: Subject, chosen: Chosen) -> dict[str, Any]:
    """All that another tool needs to build the cell's virtualenv and run the script there."""
    _check_workaround(subject, chosen.workaround)
    prober, locks, baselines = bench.prepare(subject, for_export=True)
    try:
        lock = _lock_for(locks, baselines, bench.upstreams(subject, {}), prober.notes, chosen)
    except Unavailable as failure:
        raise BadInput(f"That environment {failure}.") from failure
    uv = bench.toolchains[locks.index.sources].uv
    return {
        "schema": 1,
        "python": str(lock.python.version),
        "interpreter": lock.python.executable,
        "requirements": lock.requirements(),
        "variables": scenario_variables(prober.device, chosen.workaround),
        "uv_options": uv.index_options(lock.as_of, lock.packages),
        "uv_variables": uv.variables_to_export(),
    }


def _check_workaround(subject: Subject, name: str) -> None:
    if name and name not in (known := subject.options.workarounds):
        hint = suggestion(name, known) or f" It declares: {', '.join(known) or 'none'}."
        raise BadInput(f"{subject.name} has no workaround {name!r}.{hint}")


def _lock_for(locks: Locks, baselines: Baselines, upstreams: Upstreams, notes: Notes, chosen: Chosen) -> Lock:
    pins, _, afresh, environment = chosen
    from_git = [pin for pin in pins if "git+" in pin]
    versions = baselines.checked(parse_pins([pin for pin in pins if pin not in from_git], "--pin"), "--pin")
    base = (
        baseline_at(baselines, baselines.reporter, environment, "--env")
        if environment
        else baselines.reporter
    )
    base = baselines.focused(base, base.packages) if pins else base
    lock = locks.vary(base, versions, Way.AFRESH if afresh else Way.LOOSENED)
    if moved := base.displaced(lock, versions):
        notes.add(f"To make room for {describe_pins(versions)}, it was run with {describe_pins(moved)}.")
    builds = [_build(upstreams, pin, lock, notes) for pin in from_git]
    return locks.with_builds(base, lock, builds, None) if builds else lock


def _build(upstreams: Upstreams, pin: str, neighbour: Lock, notes: Notes) -> Build:
    try:
        requirement = Requirement(pin)
        address, reference = split_reference(requirement.url or "")
    except ValueError as error:
        raise BadInput(f"--pin {without_credentials(pin)}: expected 'PACKAGE @ git+URL@REF'.") from error
    try:
        upstream = upstreams.open(name_of(requirement), (), address)
        upstream.repository.update()
        if not (commit := upstream.repository.commit_of(reference)):
            raise BadInput(f"--pin {without_credentials(pin)}: the repository has no {reference}.")
        notes.add(f"{upstream.package} was built from commit {commit}.")
        return upstream.build(commit, neighbour.python, None)
    except NoHistory as why:
        raise MachineFault(f"{why}.") from why
