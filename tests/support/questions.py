"""Each question, asked in a made-up world and judged."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from packaging.requirements import Requirement

from tests.support.claims import FAILS, WORKS, Truth
from tests.support.simulation import TROUBLES, Machine, machine_in
from tests.support.worlds import Versions, World, plant_world
from triage import api
from triage.findings.checkup import check_up
from triage.model.blame import Blame
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.finding import Finding
from triage.oracle.workbench import Workbench
from triage.questions.bisect import bisect
from triage.questions.blame import blame
from triage.questions.bounds import bounds
from triage.questions.grid import GridQuestion, grid
from triage.questions.matrix import Answered
from triage.questions.question import Question
from triage.questions.repair import Goal, repair, upgrade

_LARGEST_SIDE = 10
_CHECKED = 10


@dataclass(frozen=True)
class Judged:
    world: World
    headline: str
    false_claims: Sequence[str]
    has_declined: bool | None
    """None where there was no answer to be found."""
    runs: int
    guesses: Sequence[bool] = ()
    """Whether each claim that is marked as inferred is right."""


def _truth(machine: Machine) -> Truth:
    return Truth(machine.world, {id: each.key.lock.packages for id, each in machine.stored().items()})


def _judged(
    machine: Machine,
    headline: str,
    false: Iterable[str],
    has_declined: bool | None,
    guesses: Sequence[bool] = (),
) -> Judged:
    troubles = [
        f"stored {run.errors[0]}"
        for run in machine.stored().values()
        if run.errors and run.errors[0] in TROUBLES
    ]
    return Judged(
        machine.world, headline, [*false, *troubles, *machine.leaks], has_declined, machine.runs, guesses
    )


def _guesses(world: World, finding: Finding) -> list[bool]:
    return [
        world.truth({**world.reporter, **axis.held, axis.package: version}) != "ox"[cell.outcome.is_good]
        for axis in finding.axes
        if not (axis.symptom or any(cell.moved for cell in axis.cells.values()))
        for version, cell in axis.cells.items()
        if cell.inferred and cell.outcome.is_decisive
    ]


def bisected(machine: Machine, *, advise: bool = False) -> Finding:
    is_scenario = machine.world.is_scenario
    question = Question(advise=advise or not is_scenario, latest=is_scenario and not advise)
    return machine.ask(lambda bench: bisect(bench, machine.subject(), question))


def _bisect(machine: Machine, *, advise: bool = False) -> Judged:
    world, finding = machine.world, bisected(machine, advise=advise)
    has_answered = finding.options if advise else any(axis.has_boundary for axis in finding.axes)
    has_declined = not has_answered if world.has_a_cure() else None
    return _judged(
        machine,
        finding.headline,
        _truth(machine).of_a_finding(finding),
        has_declined,
        _guesses(world, finding),
    )


def blamed(machine: Machine, good: Versions) -> tuple[Blame, list[str]]:
    """The answer, and those of its claims that are false."""
    found = machine.ask(lambda bench: blame(bench, machine.subject(), Environment.of(good), None, {}))
    return found, list(_truth(machine).of_blame(found))


def _own(world: World) -> Versions:
    own = world.working_environment()
    assert own
    return own


def _blame(machine: Machine) -> Judged:
    found, false = blamed(machine, _own(machine.world))
    return _judged(machine, found.headline, false, not found.way_back)


def _bounds(machine: Machine) -> Judged:
    world, own, chance = machine.world, _own(machine.world), random.Random(machine.world.seed)
    floors = {
        name: chance.choice(list(each)[: list(each).index(own[name]) + 1])
        for name, each in world.states.items()
    }
    subject = machine.command(own, [f"{name}>={floor}" for name, floor in floors.items()])
    try:
        found = machine.ask(lambda bench: bounds(bench, subject, (), full=False))
    except BadInput as error:
        return _judged(machine, str(error), [], True)
    headline = " ".join(f"{each.package}{each.specifier}" for each in found.bounds)
    return _judged(
        machine,
        headline,
        _truth(machine).of_bounds(found, own),
        not all(each.lowest for each in found.bounds),
    )


def _grid(machine: Machine) -> Judged:
    world, own, asked = machine.world, _own(machine.world), []
    for name, states in list(world.states.items())[:2]:
        start = max(list(states).index(own[name]) - _LARGEST_SIDE // 2, 0)
        side = list(states)[start : start + _LARGEST_SIDE]
        asked.append(Requirement(f"{name}>={side[0]},<={side[-1]}"))
    subject = machine.scenario(own) if world.is_scenario else machine.command(own)
    try:
        table = machine.ask(lambda bench: grid(bench, subject, GridQuestion(asked))).table
    except BadInput as error:
        return _judged(machine, str(error), [], True)
    inferred = [
        ({**own, **dict(zip(table.packages, at, strict=True))}, mark)
        for at, mark in table.cells()
        if mark.is_inferred
    ]
    guesses = [
        world.truth(each) not in (FAILS if mark.works else WORKS)
        for each, mark in inferred
        if world.resolves(each)
    ]
    return _judged(machine, " ".join(table.marks), _truth(machine).of_a_table(table), False, guesses)


def _check(machine: Machine) -> Judged:
    world = machine.world = replace(machine.world, is_scenario=True)
    finding = bisected(machine, advise=True)
    environments = [world.reporter, *world.environments()[:_CHECKED]]
    checkups = [(each, check_up(Environment.of(each), [finding])) for each in environments]
    false = [
        claim for versions, checkup in checkups for claim in _truth(machine).of_a_checkup(checkup, versions)
    ]
    guesses = [
        world.has_a_bug(versions) is bool(checkup.affected)
        for versions, checkup in checkups
        if checkup.inferred_fine or any(each.is_inferred for each in checkup.affected)
    ]
    has_declined = checkups[0][1].answer == "not-known" if world.has_a_cure() else None
    return _judged(machine, finding.headline, false, has_declined, guesses)


def _watch(machine: Machine) -> Judged:
    def watch(bench: Workbench) -> Answered:
        (answered,) = api.watch(bench, ())
        if answered.error:
            raise answered.error
        return answered

    world = replace(machine.world, is_scenario=True)
    machine.world = before = world.earlier()
    machine.subject()
    first = machine.ask(watch)
    machine.world = world
    answered = machine.ask(watch)
    assert first.finding
    assert answered.finding
    truth, finding = _truth(machine), answered.finding
    false = [*truth.of_a_finding(finding), *truth.of_changes(answered.changes, before)]
    has_declined = not any(axis.has_boundary for axis in finding.axes) if world.has_a_cure() else None
    return _judged(machine, finding.headline, false, has_declined, _guesses(world, finding))


def _repair(machine: Machine) -> Judged:
    world = machine.world
    found = machine.ask(lambda bench: repair(bench, machine.subject(), Goal()))
    has_declined = found.outcome == "none" if world.has_a_cure() else None
    return _judged(machine, found.headline, _truth(machine).of_a_repair(found, world.reporter), has_declined)


def _upgrade(machine: Machine) -> Judged:
    own = _own(machine.world)
    subject = machine.scenario(own) if machine.world.is_scenario else machine.command(own)
    try:
        found = machine.ask(lambda bench: upgrade(bench, subject, Goal()))
    except BadInput as error:
        return _judged(machine, str(error), [], True)
    return _judged(machine, found.headline, _truth(machine).of_a_repair(found, own), False)


QUESTIONS: dict[str, Callable[[Machine], Judged]] = {
    "bisect": _bisect,
    "advise": lambda machine: _bisect(machine, advise=True),
    "blame": _blame,
    "bounds": _bounds,
    "grid": _grid,
    "check": _check,
    "watch": _watch,
    "repair": _repair,
    "upgrade": _upgrade,
}


def applies(question: str, world: World) -> bool:
    """A grid needs two packages, and four of the questions need an environment that works."""
    if question in ("blame", "bounds", "grid", "upgrade") and not world.working_environment():
        return False
    return question != "grid" or len(world.states) > 1


def judge(question: str, world: World) -> Judged:
    with machine_in(world) as machine:
        try:
            return QUESTIONS[question](machine)
        except Exception as error:  # One world's crash must not hide what thousands of others show.
            return _judged(machine, "", [f"no answer: {error!r}"], None)


def judge_seed(question: str, seed: int) -> Judged:
    return judge(question, plant_world(seed))
