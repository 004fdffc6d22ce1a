"""The real engine in a made-up world, and each claim of its finding held against that world.

Three outer edges are replaced, since they take seconds where this has milliseconds: the index's pages, uv's
resolver, and the process that runs the subject. The search, the locks, the symptoms and the database are real.
"""

import errno
import random
import re
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.worlds import Versions, World, plant_world
from triage.engine.bisect import bisect
from triage.engine.blame import blame
from triage.engine.prober import Load
from triage.engine.question import Question
from triage.engine.workbench import Choices, Workbench
from triage.envs.choice import InterpreterChoice
from triage.envs.resolver import Request
from triage.model.blame import Blame
from triage.model.cause import Cause, Unavailable
from triage.model.environment import Environment
from triage.model.errors import MachineFault
from triage.model.finding import Axis, Boundary, Finding
from triage.model.header import TriageTable
from triage.model.lock import Interpreter, Lock
from triage.model.observation import SCRIPT, Frame, Observation, Outcome, Raised
from triage.model.progress import Progress
from triage.model.scenario import scenario_from_text
from triage.model.sources import Sources
from triage.model.subject import Command, Needs, Subject
from triage.probe.job import Job
from triage.releases.index import Index
from triage.releases.pages import Listed
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.observations import Observations
from triage.subjects.scenario import scenario_subject

_Answer = TypeVar("_Answer")
_PYTHON = Interpreter(Version("3.11.0"), "python")
_BUG = "unexpected keyword argument 'mask'"
_TROUBLES = (
    Raised(
        "ConnectionRefusedError",
        "[Errno 111] Connection refused",
        ancestry=("builtins.ConnectionRefusedError",),
    ),
    Raised("HTTPError", "429 Client Error: Too Many Requests for url: hub"),
    Raised("OSError", "[Errno 27] File too large", errno=errno.EFBIG),
    Raised("MemoryError"),
    Raised("SIGKILL"),
    Raised("SIGTERM"),
)


class _Killed(MachineFault):
    pass


def _uploaded(world: World, name: str, version: str) -> datetime:
    releases = list(world.states[name])
    return datetime(2021, 1, 1, tzinfo=UTC) + timedelta(days=1000 * releases.index(version) / len(releases))


class _Index(Index):
    world: World

    def _page(self, url: str, package: str | None) -> list[Listed] | None:
        assert package
        return [
            Listed(
                package,
                v,
                f"{package}-{v}-py3-none-any.whl",
                "",
                1,
                None,
                _uploaded(self.world, package, v).isoformat(),
                (package, v) in self.world.yanked,
            )
            for v in self.world.states[package]
        ]


@dataclass
class _Resolver:
    world: World
    undated: set[str] = field(default_factory=set)

    def resolve(self, request: Request) -> Lock:
        wanted = list(map(Requirement, request.requirements))

        def candidates(name: str) -> list[str]:
            own = [each.specifier for each in wanted if each.name == name]
            is_pinned = any(clause.operator == "==" for specifier in own for clause in specifier)
            admitted = [
                version
                for version in reversed(self.world.states[name])
                if all(specifier.contains(version) for specifier in own)
                and (
                    is_pinned
                    or version == request.prefer.get(name)
                    or (name, version) not in self.world.yanked
                )
                and (is_pinned or not request.as_of or _uploaded(self.world, name, version) <= request.as_of)
            ]
            return sorted(admitted, key=lambda version: version != request.prefer.get(name))

        for versions in product(*map(candidates, self.world.states)):
            if self.world.resolves(chosen := dict(zip(self.world.states, versions, strict=True))):
                return Lock(request.python, chosen, as_of=request.as_of)
        raise Unavailable(Cause.CONFLICT, "does not resolve")


class _Executor:
    capacity, gpus, platform = 1, 0, "made-up"

    def __init__(self, world: World) -> None:
        self.world, self.runs, self._chance = world, 0, random.Random(world.seed)
        self._runs_of: Counter[str] = Counter()
        self._outage, self._turn = 0, threading.Lock()

    def _luck(self, job: Job) -> float:
        """It goes by the lock and its count of runs, so the order of threads does not decide which run is lucky."""
        self._runs_of[lock := job.key.lock.digest] += 1
        return random.Random(f"{self.world.seed} {lock} {self._runs_of[lock]}").random()

    def run(self, job: Job, keep: Callable[[Observation], None]) -> Observation:
        world, chance = self.world, self._chance
        with self._turn:
            self.runs += 1
            if self.runs == world.killed_after:
                raise _Killed
            self._outage = (
                self._outage - 1
                if self._outage
                else chance.choice((1, 1, 4)) * (chance.random() < world.trouble_rate)
            )
            state = world.truth(job.key.lock.packages)
            state = "o" if state == "x" and self._luck(job) > world.failure_rate else state
            # Half of the errors are raised in a package that is not to blame.
            place = world.culprits[0] if world.seed % 2 else list(world.states)[-1]
            frames = (
                Frame(SCRIPT if world.is_scenario else "./train.py", 1, "<module>"),
                Frame(f"{place}/core.py", 1, "work"),
            )
            raised = {
                "x": Raised("TypeError", _BUG, frames=frames),
                "-": Raised("ValueError", "no", frames=frames),
            }
            error = chance.choice(_TROUBLES) if self._outage else raised.get(state)
        observation = Observation(
            job.key,
            job.name,
            datetime.now(UTC),
            world.seconds,
            job.seconds,
            int(bool(error)),
            True,
            False,
            (error,) if error else (),
            log=f"TypeError: {_BUG}" * (state == "l"),
            imported={name: (name,) for name in world.states},
            cut_short="the process ended before the script did" * (state == "t" and not error),
        )
        keep(observation)
        return observation


@cache
def _empty_database() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Database(path := Path(folder, "empty.sqlite")).close()
        return path.read_bytes()


def _workbench(world: World, folder: Path, stack: ExitStack) -> Any:
    bench: Any = object.__new__(Workbench)
    nothing: Any = None
    (folder / "default.json").write_text('"made-up"')
    index = _Index(Sources(), nothing, folder, Progress())
    index.world = world
    (folder / "results.sqlite").write_bytes(_empty_database())
    database = stack.enter_context(closing(Database(folder / "results.sqlite")))
    toolchain = SimpleNamespace(resolver=_Resolver(world))
    parts = {
        "__getitem__": lambda _, sources: toolchain,
        "budget": SimpleNamespace(is_downloaded=lambda *_: True),
    }
    vars(bench).update(
        settings=SimpleNamespace(cpu_torch=False, cpu_torch_mirror=None, cache=folder),
        choices=Choices(),
        load=Load(),
        progress=Progress(),
        observations=Observations(database),
        findings=Findings(database),
        supervisor=SimpleNamespace(holding=lambda path: nullcontext()),
        evidence=SimpleNamespace(
            watches=lambda *_: [], metadata=lambda _: "", fingerprints=lambda *_: [], change=lambda *_: None
        ),
        toolchains=type("Toolchains", (), parts)(),
        executor=_Executor(world),
        pythons=InterpreterChoice(nothing, lambda: [_PYTHON]),
        index_for=lambda *_, **__: index,
    )
    return bench


def _subject(world: World, folder: Path) -> Subject:
    if world.is_scenario:
        pins = [f"{name}=={version}" for name, version in world.reporter.items()]
        header = f"# /// script\n# dependencies = {pins}\n# [tool.triage]\n"
        header += f"# flaky = {str(world.is_marked_flaky).lower()}\n# ///\n"
        nothing: Any = None
        return scenario_subject(scenario_from_text(folder / "bug.py", f"{header}work()\n"), nothing)
    command = Command(("python", "train.py"), folder, "", ".", ".venv", "train.py")
    needs = Needs(".venv", installed=Lock(_PYTHON, world.reporter))
    return Subject("train", command, needs, ("train.py",), "", TriageTable(flaky=world.is_marked_flaky))


@dataclass
class Judged:
    world: World
    headline: str
    runs: int
    false_claims: list[str]
    boundaries: list[tuple[bool, float | None]]
    """Whether each is true, and the confidence that was stated for it."""
    has_answered: bool
    """Whether it names a boundary."""
    inferred: tuple[int, int]
    """How many good or bad cells were inferred, and how many of those wrongly."""


def ask(
    world: World, question: Callable[[Workbench, Subject], _Answer]
) -> tuple[_Answer, int, dict[str, Observation]]:
    """The answer, the number of runs, and what was stored. After a kill, it is asked again."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bench, subject = _workbench(world, folder, stack), _subject(world, folder)
        try:
            answer = question(bench, subject)
        except _Killed:
            answer = question(bench, subject)
        return answer, bench.executor.runs, {each.id: each for each in bench.observations}


def blame_in(world: World, good: Versions) -> tuple[Blame, list[str]]:
    """The answer, and those of its claims that are false."""
    side = Environment.of(good)
    found, _, stored = ask(world, lambda bench, subject: blame(bench, subject, side, None, {}))
    run = [each.key.lock.packages for each in stored.values()]
    # Logging the first failure's error is no sign of a later failure.
    fine = "ol" if "also by" in found.headline else "o"
    false = [
        f"{culprit.package} {version} {'works' if works else 'fails'}"
        for culprit in found.culprits
        for version, works in ((culprit.last_good, True), (culprit.first_bad, False))
        if not any(each[culprit.package] == version and (world.truth(each) in fine) is works for each in run)
    ]
    if way_back := found.way_back:
        cured = {**world.reporter, **way_back.changes}
        if (
            cured not in run
            or world.truth(cured) != "o"
            or not world.yanked.isdisjoint(way_back.changes.items())
        ):
            false.append(f"the way back {way_back.command}")
    elif found.culprits and not any("Going back" in note for note in found.notes):
        false.append("these are all the causes")
    return found, false


def judge_world(seed: int) -> Judged:
    return judge(plant_world(seed))


def judge(world: World) -> Judged:
    question = Question(advise=True, latest=world.is_scenario)
    finding, runs, stored = ask(world, partial(bisect, question=question))
    locks = {id: each.key.lock.packages for id, each in stored.items()}
    false = list(_false_claims(world, finding, locks))
    false += [
        f"stored {each.errors[0]}" for each in stored.values() if each.errors and each.errors[0] in _TROUBLES
    ]
    edges = [(axis, each) for axis in finding.axes for span in axis.ranges for each in span.boundaries]
    boundaries = [(_is_true(world, finding, axis, each, locks), each.confidence) for axis, each in edges]
    false += [
        f"{axis.package} {each}"
        for (axis, each), (true, _) in zip(edges, boundaries, strict=True)
        if not true
    ]
    guesses = [
        (world.truth({**world.reporter, **axis.held, axis.package: version}), cell.outcome.is_good)
        for axis in finding.axes
        for version, cell in axis.cells.items()
        if cell.inferred
        and cell.outcome.is_decisive
        and not axis.symptom
        and not any(c.moved for c in axis.cells.values())
    ]
    wrong = sum(truth == ("x" if is_good else "o") for truth, is_good in guesses)
    return Judged(world, finding.headline, runs, false, boundaries, bool(edges), (len(guesses), wrong))


def _false_claims(world: World, finding: Finding, locks: dict[str, Versions]) -> Iterator[str]:
    for axis in (axis for axis in finding.axes if not axis.symptom):
        for version, cell in axis.cells.items():
            if cell.outcome.is_decisive and not cell.inferred:
                claimed = {**world.reporter, **axis.held, **cell.moved, axis.package: version}
                if claimed != locks[str(cell.observation)]:
                    yield f"{claimed} was run"
                elif world.truth(claimed) != "xo"[cell.outcome.is_good]:
                    yield f"{claimed} is {cell.outcome}"
    for option in finding.options:
        cured = {**world.reporter, **option.changes}
        if not world.resolves(cured) or world.truth(cured) != "o":
            yield f"the cure {option.command}"
        if not world.yanked.isdisjoint(option.changes.items()):
            yield f"the yanked cure {option.command}"
    for name, version in world.yanked:
        if re.search(
            rf"(fixed by|gone by|works with)( [^;(]+ or)? {name} {re.escape(version)}\b", finding.headline
        ):
            yield f"the yanked fix {name} {version}"
    if "(later releases could not be tested)" in finding.headline:
        for axis in (axis for axis in finding.axes if axis.main_range and not axis.symptom):
            span = axis.main_range
            if f"{axis.package} {span.last_bad} (later" in finding.headline:
                later = (
                    axis.cells.get(each) for each in axis.releases[axis.releases.index(span.last_bad) + 1 :]
                )
                yield from (f"untested: {cell.error}" for cell in later if cell and cell.observation)
    if "no version cures this" in finding.headline or "never seen to work" in finding.headline:
        tested = [cell for axis in finding.axes for cell in axis.cells.values() if cell.observation]
        if any(world.truth(locks[str(cell.observation)]) == "o" for cell in tested):
            yield finding.headline
    if finding.headline.startswith("not reproduced") or finding.reporter.cell.outcome is Outcome.OTHER:
        yield finding.headline


def _is_true(
    world: World, finding: Finding, axis: Axis, boundary: Boundary, locks: dict[str, Versions]
) -> bool:
    before, after = (locks[str(axis.cells[side].observation)] for side in (boundary.before, boundary.after))
    sides = world.truth(before) + world.truth(after)
    if axis.symptom:
        return "o" in sides and sides != "oo"
    to_blame = {name for name in world.culprits if before[name] != after[name]}
    # With no cause settled, the headline has to leave the others open.
    named = boundary.cause or (
        (axis.package, *boundary.also_moved) if "that came with it" in finding.headline else (axis.package,)
    )
    is_in_headline = axis.main_range and boundary in axis.main_range.boundaries
    is_fair = not to_blame.isdisjoint(named) or not (boundary.cause or is_in_headline)
    return sides == {"break": "ox", "fix": "xo"}[boundary.side] and is_fair
