"""The real questions, oracle and database in a made-up world.

Three outer edges are replaced, since they take seconds where this has milliseconds: the index's pages, uv's
resolver, and the process that runs the subject.
"""

import errno
import random
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.worlds import Versions, World
from triage.envs.pythons import InterpreterChoice
from triage.envs.resolver import Request
from triage.model.cause import Cause, Unavailable
from triage.model.errors import MachineFault
from triage.model.header import TriageTable
from triage.model.lock import Interpreter, Lock
from triage.model.observation import SCRIPT, Frame, Observation, Raised
from triage.model.progress import Progress
from triage.model.scenario import load_scenario
from triage.model.sources import Sources
from triage.model.subject import Command, Dependency, Needs, Subject
from triage.oracle.prober import Load
from triage.oracle.workbench import Choices, Workbench
from triage.probe.job import Job
from triage.releases.index import Index
from triage.releases.pages import Listed
from triage.store.catalogue import Catalogue
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.observations import Observations
from triage.store.pair_tables import PairTables
from triage.subjects.scenario import scenario_subject

PRIVATE_INDEX = "https://private.invalid/simple"
_Answer = TypeVar("_Answer")
_NOTHING: Any = None
_BUG = "unexpected keyword argument 'mask'"
TROUBLES = (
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
    leaks: list[str]

    def _page(self, url: str, package: str | None) -> list[Listed] | None:
        assert package
        if package == self.world.private and not url.startswith(PRIVATE_INDEX):
            self.leaks.append(f"the public index was asked for {package}")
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
            for v in self.world.states.get(package, ())
            if (package, v) not in self.world.unpublished
        ]


@dataclass
class _Resolver:
    world: World
    undated: set[str] = field(default_factory=set)

    def resolve(self, request: Request) -> Lock:
        wanted = list(map(Requirement, request.requirements))
        forced = {Requirement(each).name for each in request.overrides}

        def candidates(name: str) -> list[str]:
            own = [each.specifier for each in wanted if each.name == name]
            is_pinned = any(clause.operator == "==" for specifier in own for clause in specifier)
            admitted = [
                version
                for version in reversed(self.world.states[name])
                if all(specifier.contains(version) for specifier in own)
                and (name, version) not in self.world.unpublished
                and (
                    is_pinned
                    or version == request.prefer.get(name)
                    or (name, version) not in self.world.yanked
                )
                and (is_pinned or not request.as_of or _uploaded(self.world, name, version) <= request.as_of)
            ]
            return sorted(admitted, key=lambda version: version != request.prefer.get(name))

        for versions in product(*map(candidates, self.world.states)):
            if self.world.resolves(chosen := dict(zip(self.world.states, versions, strict=True)), forced):
                return Lock(request.python, chosen, as_of=request.as_of)
        raise Unavailable(
            Cause.CONFLICT, "does not resolve", f"No solution found for {', '.join(self.world.states)}"
        )


class _Executor:
    capacity, gpus, platform = 1, 0, "made-up"

    def __init__(self, world: World, leaks: list[str]) -> None:
        self._leaks = leaks
        self.world, self.runs, self._chance = world, 0, random.Random(world.seed)
        self._runs_of: Counter[str] = Counter()
        self._outage, self._turn = 0, threading.Lock()

    def _luck(self, job: Job) -> float:
        """It goes by the lock and its count of runs, so the order of threads does not decide which run is lucky."""
        self._runs_of[lock := job.key.lock.digest] += 1
        return random.Random(f"{self.world.seed} {lock} {self._runs_of[lock]}").random()

    def run(self, job: Job, keep: Callable[[Observation], None]) -> Observation:
        world, chance = self.world, self._chance
        if world.private and dict(job.sources.package_indexes).get(world.private) != PRIVATE_INDEX:
            self._leaks.append(f"a stranger's {world.private} was run")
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
            is_spared = world.pythons[str(job.key.lock.python.version)] == "o"
            state = "o" if state == "x" and (is_spared or self._luck(job) > world.failure_rate) else state
            # Half of the errors are raised in a package that is not to blame.
            place = world.culprits[0] if world.seed % 2 else list(world.states)[-1]
            frames = (
                Frame("./train.py" if isinstance(job.program, Command) else SCRIPT, 1, "<module>"),
                Frame(f"{place}/core.py", 1, "work"),
            )
            raised = {
                "x": Raised("TypeError", _BUG, frames=frames),
                "-": Raised("ValueError", "no", frames=frames),
            }
            error = chance.choice(TROUBLES) if self._outage else raised.get(state)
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


class Machine:
    """A user's folder and database, in a world that may change between questions."""

    def __init__(self, world: World, folder: Path, database: Database) -> None:
        self.world, self.leaks = world, list[str]()
        self._folder, self._database, self._executor = folder, database, _Executor(world, self.leaks)
        (folder / "default.json").write_text('"https://public.invalid/simple"')
        (folder / "scenarios").mkdir()

    @property
    def runs(self) -> int:
        return self._executor.runs

    def begin_outage(self, runs: int) -> None:
        self._executor._outage = runs + 1

    def stored(self) -> dict[str, Observation]:
        return {each.id: each for each in Observations(self._database)}

    def ask(self, question: Callable[[Workbench], _Answer]) -> _Answer:
        """After a kill, it is asked again."""
        try:
            return question(self._workbench())
        except _Killed:
            return question(self._workbench())

    def subject(self) -> Subject:
        """The reporter's."""
        return (
            self.scenario(self.world.reporter)
            if self.world.is_scenario
            else self.command(self.world.reporter)
        )

    def scenario(self, versions: Versions) -> Subject:
        world = self.world
        lines = [f"dependencies = {[f'{name}=={version}' for name, version in versions.items()]}"]
        lines += ["[tool.triage]", f"flaky = {str(world.is_marked_flaky).lower()}"]
        if world.private:
            lines += ["[tool.uv.sources]", f"{world.private} = {{ index = 'own' }}"]
            lines += ["[[tool.uv.index]]", "name = 'own'", f"url = '{PRIVATE_INDEX}'", "explicit = true"]
        path = self._folder / "scenarios" / "bug.py"
        path.write_text("".join(f"# {line}\n" for line in ["/// script", *lines, "///"]) + "work()\n")
        return scenario_subject(load_scenario(path), _NOTHING)

    def command(self, versions: Versions, declared: Sequence[str] = ()) -> Subject:
        world = self.world
        needs = Needs(
            ".venv",
            installed=Lock(self._pythons()[-1], versions),
            sources=Sources(package_indexes=((world.private, PRIVATE_INDEX),) if world.private else ()),
            direct=tuple(Dependency(Requirement(each)) for each in declared),
        )
        command = Command(("python", "train.py"), self._folder, "", ".", ".venv", "train.py")
        return Subject("train", command, needs, ("train.py",), "", TriageTable(flaky=world.is_marked_flaky))

    def _pythons(self) -> list[Interpreter]:
        return [Interpreter(Version(each), "python") for each in self.world.pythons]

    def _workbench(self) -> Any:
        world, folder, database = self.world, self._folder, self._database

        @cache
        def index_for(own: Sources, *, sandboxed: bool = False) -> Index:
            index = _Index(own, _NOTHING, folder, Progress())
            index.world, index.leaks = world, self.leaks
            return index

        toolchain = SimpleNamespace(resolver=_Resolver(world))
        parts = {
            "__getitem__": lambda _, sources: toolchain,
            "budget": SimpleNamespace(is_downloaded=lambda *_: True),
        }
        bench = object.__new__(Workbench)
        vars(bench).update(
            settings=SimpleNamespace(
                cpu_torch=False, cpu_torch_mirror=None, cache=folder, scenarios=folder / "scenarios"
            ),
            choices=Choices(),
            load=Load(),
            progress=Progress(),
            catalogue=Catalogue(database.path, left_out=True),
            observations=Observations(database),
            findings=Findings(database),
            pair_tables=PairTables(database),
            snapshots=_NOTHING,
            supervisor=SimpleNamespace(holding=lambda path: nullcontext()),
            evidence=SimpleNamespace(
                watches=lambda *_: [],
                metadata=lambda _: "",
                requirements=lambda _: [],
                fingerprints=lambda *_: [],
                change=lambda *_: None,
            ),
            names=_NOTHING,
            toolchains=type("Toolchains", (), parts)(),
            executor=self._executor,
            pythons=InterpreterChoice(_NOTHING, self._pythons),
            index_for=index_for,
        )
        return bench


@contextmanager
def machine_in(world: World) -> Iterator[Machine]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "results.sqlite")).write_bytes(_empty_database())
        with closing(Database(path)) as database:
            yield Machine(world, Path(folder), database)
