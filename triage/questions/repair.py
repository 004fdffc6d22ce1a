"""`repair` and `upgrade`: find an environment that works, and then climb from it as far as it still does."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from packaging.requirements import Requirement

from triage.model.cause import Unavailable
from triage.model.environment import Environment
from triage.model.errors import BadInput, suggestion
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import Pins
from triage.model.repair import Repair
from triage.model.side import AtBranch, AtRelease, Side
from triage.model.subject import Subject
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle
from triage.oracle.repeats import runs_of_an_environment, runs_of_any_failure, runs_to_reproduce
from triage.oracle.reproduction import with_time_for
from triage.oracle.revision import until_settled
from triage.oracle.wholes import Wholes
from triage.oracle.workbench import Workbench
from triage.questions.ascent import Ascent
from triage.questions.good_day import GoodDay, worth
from triage.questions.needed import needed_by_name
from triage.questions.repaired import Conclusion
from triage.questions.sides import baseline_at
from triage.questions.trials import Trials
from triage.questions.whether_it_works import works_oracle
from triage.symptoms.working import why_not

_MOST_FLAKY_ROUNDS = 4


@dataclass(frozen=True)
class Goal:
    holds: Pins = field(default_factory=dict)
    packages: Sequence[str] = ()
    """The only ones to upgrade."""
    to: Side | None = None
    start: Side | None = None
    """In place of the user's environment."""


class Interrupted(KeyboardInterrupt):
    def __init__(self, best: Repair) -> None:
        self.best = best


def repair(bench: Workbench, subject: Subject, goal: Goal) -> Repair:
    return until_settled(_oracle(bench, subject, "repair"), partial(_repair, bench, goal))


def upgrade(bench: Workbench, subject: Subject, goal: Goal) -> Repair:
    return until_settled(_oracle(bench, subject, "upgrade"), partial(_upgrade, bench, goal))


def _oracle(bench: Workbench, subject: Subject, command: str) -> Oracle:
    if subject.watch or subject.symptom:
        raise BadInput(
            f"triage {command} asks whether it works, and looks for no one symptom. "
            f"For that: {subject.command_line('bisect')}"
        )
    return works_oracle(bench, subject, command)


def _repair(bench: Workbench, goal: Goal, oracle: Oracle) -> tuple[Repair, Oracle]:
    oracle, wholes, own = _start(oracle, goal)
    conclusion = Conclusion(bench, oracle, "repair", own)
    if own.outcome.is_good:
        own = oracle.repeated(own, runs_to_reproduce(own, oracle.subject), "your environment")
    if own.outcome.is_good:
        chance = oracle.subject.command_line("bisect", "--repeat")
        oracle.notes.add(f"It passed {own.runs} runs. If it fails only sometimes: {chance}")
        return conclusion.of(own), oracle
    search = GoodDay(oracle, wholes, own, oracle.baselines.reporter.python)
    good = search.find()
    if worth(good) <= worth(own) or not good.lock:
        return conclusion.without_an_answer(), oracle
    oracle.progress.note("Found an environment in which it works better. Now coming forward from there.")
    top = own.lock or _as_declared_today(search.wholes, good.lock, search)
    return _climbed(replace(conclusion, added=search.added), search.wholes, top, good), oracle


def _as_declared_today(wholes: Wholes, good: Lock, search: GoodDay) -> Lock:
    """For a project whose requirements no longer install as they stand."""
    for python in dict.fromkeys((search.python, good.python)):
        with suppress(Unavailable):
            return wholes.newest(Lock(python, {}))
    return good


def _upgrade(bench: Workbench, goal: Goal, oracle: Oracle) -> tuple[Repair, Oracle]:
    oracle, wholes, own = _start(oracle, goal)
    subject = oracle.subject
    if not (own.lock and any(worth(own))):
        raise BadInput(
            f"{subject.name} does not work in {subject.needs.origin}, so nothing can show what an upgrade breaks: "
            f"{why_not(own)}. To make it work: {subject.command_line('repair')}"
        )
    for name in set(goal.packages).difference(own.lock.packages):
        raise BadInput(
            f"--package {name}: it is not in {subject.needs.origin}.{suggestion(name, own.lock.packages)}"
        )
    wholes = wholes.unpinned(goal.packages)
    try:
        top = (
            _at(oracle, wholes, own.lock, goal.to, "--to")
            if goal.to
            else wholes.newest(own.lock, goal.packages)
        )
    except Unavailable as failure:
        raise BadInput(f"The upgrade {failure}.") from failure
    return _climbed(
        Conclusion(bench, oracle, "upgrade", own, starts_elsewhere=bool(goal.start)), wholes, top, own
    ), oracle


def _at(oracle: Oracle, wholes: Wholes, own: Lock, side: Side, option: str) -> Lock:
    if isinstance(side, AtBranch) or (isinstance(side, AtRelease) and not side.package):
        raise BadInput(
            f"{option} takes a lock file, a revision of one, a date, or a release such as click==8.3.0."
        )
    if isinstance(side, AtRelease):
        return wholes.stepped(own, oracle.baselines.checked({str(side.package): side.version}, option))
    if isinstance(side, Environment):
        lock = baseline_at(oracle.baselines, oracle.baselines.reporter, side, option).lock
        return wholes.stepped(lock, {}) if wholes.holds else lock
    return wholes.on_day(side, own.python, {})


def _start(oracle: Oracle, goal: Goal) -> tuple[Oracle, Wholes, Result]:
    baselines, base = oracle.baselines, oracle.baselines.reporter
    wanted: list[Requirement] = needed_by_name(oracle, base)
    wholes = Wholes(oracle.locker, wanted, baselines.checked(goal.holds, "--hold"))
    if oracle.subject.needs.refusal:
        return oracle, wholes, Result.unavailable(Unavailable(*oracle.subject.needs.refusal))
    make: Callable[[], Lock] = partial(oracle.locker.lock, Cell(base, wholes.holds))
    if goal.start:
        make = partial(_at, oracle, wholes, base.lock, goal.start, "--from")
    own = oracle.outcome(make, "your environment")
    return with_time_for(oracle, own.observation) if own.observation else oracle, wholes, own


def _climbed(conclusion: Conclusion, wholes: Wholes, top: Lock, good: Result) -> Repair:
    """Climbs again without any test that turns out to fail by chance."""
    oracle = conclusion.oracle
    ascent = Ascent(Trials(oracle, good), wholes, top, good)
    try:
        flaky = _lucky_in(oracle, good, conclusion.own)
        for _ in range(_MOST_FLAKY_ROUNDS):
            (ascent := Ascent(trials := Trials(oracle, good, flaky), wholes, top, good)).climb()
            if not (unsteady := _by_chance(ascent, trials, conclusion.own)):
                break
            flaky.update(unsteady)
        if flaky:
            tests = ", ".join(sorted(flaky)[:10])
            oracle.notes.add(f"These tests pass or fail by chance, and were set aside: {tests}.")
        return conclusion.of(ascent.proven, ascent)
    except KeyboardInterrupt as interruption:
        raise Interrupted(conclusion.of(ascent.proven, is_finished=False)) from interruption


def _lucky_in(oracle: Oracle, good: Result, own: Result) -> set[str]:
    """Of many days that are tried, a flaky test will pass on one. No climb from there could end."""
    if good is own or runs_of_any_failure(own) == 1:
        return set()
    trials = Trials(oracle, good)
    again = trials.oracle.repeated(good, runs_of_any_failure(own), "the environment that works")
    return set() if again.outcome.is_good else set(trials.failing_tests(again))


def _by_chance(ascent: Ascent, trials: Trials, own: Result) -> Collection[str]:
    """Repeats the runs that the answer rests on, and gives the tests that ended otherwise."""
    stops, unsteady = ascent.reasons(), set[str]()
    for name, stop in stops.items():
        again = trials.repeated(stop.result, runs_of_any_failure(stop.result), f"{name} {stop.version}")
        if stop.result.outcome is Outcome.BUG and again.outcome is Outcome.UNAVAILABLE:
            unsteady.update(trials.failing_tests(stop.result))
    failures = [own, *(each.result for each in stops.values())]
    again = trials.repeated(ascent.proven, runs_of_an_environment(ascent.proven, failures), "the answer")
    return unsteady if again.outcome.is_good else unsteady.union(trials.failing_tests(again))
