"""`stack --run`: the newest set with some releases in which every table script passes.

It is `upgrade` for several scripts: the tables propose the goal, and where that fails, the climb starts from a
set of those releases' own day.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.resolver import PLATFORM
from triage.model.cause import Unavailable
from triage.model.errors import BadInput
from triage.model.lock import Interpreter, Lock
from triage.model.observation import Result
from triage.model.pins import describe_pins, name_of
from triage.model.repair import Held, Remaining
from triage.model.stack import StackSet, code_of
from triage.oracle.wholes import BareWholes
from triage.oracle.workbench import Workbench
from triage.questions.ascent import Ascent
from triage.questions.script_trials import ScriptTrials
from triage.questions.stack_proposal import Proposer, Stack
from triage.questions.whether_it_works import works_oracle
from triage.subjects.scenario import scenario_subject
from triage.symptoms.working import why_not

# A release's companions need some weeks to catch up with it.
_LATER = (timedelta(days=30), timedelta(days=1), timedelta(days=240))


class NoSet(BadInput):
    """What was asked for cannot be had, or does not work."""


class SetFinder:
    def __init__(self, bench: Workbench) -> None:
        self._bench, folder = bench, bench.settings.scenarios
        if not (stack := Stack.of(folder)).scripts:
            raise BadInput(f"{folder / 'tables'} has no script with axes, so there is no stack.")
        self.stack, self._tables = stack, bench.pair_tables.published(folder)
        # A set is for others to install, so it has the default builds.
        self._oracles = {
            each.name: works_oracle(bench, scenario_subject(each, bench.snapshots), "stack", for_export=True)
            for each in stack.scripts
        }
        self.locker = next(iter(self._oracles.values())).locker
        self._now = datetime.now(UTC).replace(microsecond=0)

    @property
    def probes(self) -> int:
        return sum(each.prober.probes for each in self._oracles.values())

    def python(self, minor: str | None) -> Interpreter:
        """By default, the one that the scripts ask for."""
        if not minor:
            wanted = SpecifierSet(self.stack.scripts[0].header.table.requires_python)
            return self._bench.pythons.for_header(wanted, ())[0]
        try:
            return self._bench.pythons.exactly(Version(minor))
        except Unavailable as failure:
            raise BadInput(f"--python {minor}: {failure}.") from failure

    def find(self, asked: Sequence[Requirement], python: Interpreter, like: StackSet | None) -> StackSet:
        """What held the packages of a set `like` it most likely holds these too."""
        for name in map(name_of, asked):
            self.locker.index.required(name, "triage stack")
        words, left_out = " ".join(map(str, asked)), dict[str, str]()
        while True:
            stack = self.stack.without(left_out)
            try:
                top, dropped = Proposer(self.locker, stack, self._tables, asked, python, self._now).propose()
            except Unavailable as failure:
                raise NoSet(f"No set has {words} on Python {python.minor}: {failure}.") from failure
            search = _Search(self, stack.without(dropped), asked, top, like)
            if not (failing := search.hopeless()):
                return search.climb({**left_out, **dropped})
            optional = [name for name in stack.optional if name not in map(name_of, asked)]
            for script in (each for each in stack.scripts if each.name in failing):
                if not (own := [name for name in script.options.axes or () if name in optional]):
                    raise NoSet(f"No set with {words} passes {script.name}: {why_not(failing[script.name])}")
                left_out[own[0]] = (
                    f"{script.name} fails in each set that was tried: {why_not(failing[script.name])}"
                )

    def trials(self, stack: Stack, like: StackSet | None) -> ScriptTrials:
        telling = {each.package: each.tests[0] for each in (like.held if like else ()) if each.tests}
        telling |= {name: each.test for name, each in (like.added.items() if like else ()) if each.test}
        return ScriptTrials({each.name: self._oracles[each.name] for each in stack.scripts}, telling)


class _Search:
    def __init__(
        self, finder: SetFinder, stack: Stack, asked: Sequence[Requirement], top: Lock, like: StackSet | None
    ) -> None:
        self._stack, self._asked, self._top = stack, asked, top
        self._locker, self._trials = finder.locker, finder.trials(stack, like)
        ceilings = [Requirement(f"{name}<={top.packages[name]}") for name in stack.members]
        self._wholes = BareWholes(finder.locker, [*stack.requirements, *asked, *ceilings])
        self._carried = [
            each
            for each in (like.held if like else ())
            if Version(each.version) < (top.version_of(each.package) or Version("0"))
            and all(each.version in one.specifier for one in asked if name_of(one) == each.package)
        ]
        self._held: dict[str, Version | None] = {
            each.package: Version(each.version) for each in self._carried
        }
        self._held |= {name: Version(like.locked[name]) for name in like.added} if like else {}
        self._label = " ".join(map(str, asked)) or "the newest"
        self._good: Result | None = None

    def hopeless(self) -> dict[str, Result]:
        """Looks for a set that works. Failing that, gives the scripts that fail in the best one."""
        holding = partial(self._wholes.holding, self._top, self._held, self._top)
        tried = [first := self._trials.of(holding, self._label, whole=True)]
        if not first.lock:
            self._held = {}
            tried.append(self._trials.of(lambda: self._top, self._label, whole=True))
        for lock in () if tried[-1].outcome.is_good else self._of_their_day():
            tried.append(
                self._trials.of(
                    partial(_given, lock), f"{self._label}, as of {lock.as_of:%Y-%m-%d}", whole=True
                )
            )
            if tried[-1].outcome.is_good:
                break
        if tried[-1].outcome.is_good:
            self._good = tried[-1]
            return {}
        locks = [each.lock for each in tried if each.lock] or [self._top]
        return min((self._trials.all_failing(each, self._label) for each in locks), key=len)

    def _of_their_day(self) -> Iterator[Lock]:
        """Another day's torch is gigabytes, so each day is first tried with this one."""
        top, index = self._top, self._locker.index
        fixed = [name_of(each) for each in self._asked if each.specifier] or self._stack.members[:1]
        day = index.day_after({name: version for name in fixed if (version := top.version_of(name))})
        heavy = {
            name: version
            for name in self._stack.members
            if (version := top.version_of(name))
            and (release := index.release(name, version))
            and release.is_heavy(top.python.version)
        }
        for then in [min(day + later, top.as_of) for later in _LATER] if day and top.as_of else ():
            for kept in (heavy, {}):
                with suppress(Unavailable):
                    yield self._wholes.on_day(then, top.python, kept)

    def climb(self, left_out: dict[str, str]) -> StackSet:
        assert self._good
        likely = {each.package: Version(each.first_bad) for each in self._carried}
        ascent = Ascent(self._trials, self._wholes, self._top, self._good, self._held, likely)
        ascent.climb()
        stops = ascent.reasons()
        proven, added = self._without_the_needless(ascent.proven)
        lock, seen = proven.lock, proven.observation
        assert lock
        assert seen
        runs = {name: stop.nearest_run for name, stop in stops.items() if stop.nearest_run}
        held = tuple(
            Held(name, lock.packages[name], str(bad), why_not(run), tuple(self._trials.failing_tests(run)))
            for name, (bad, run) in runs.items()
            if (lock.version_of(name) or bad) < bad
        )
        packages = {name: lock.packages[name] for name in self._stack.members}
        self._trials.oracle.progress.note(f"A set that works: {describe_pins(packages)}.")
        return StackSet(
            " ".join(map(str, self._asked)),
            str(lock.python.version),
            packages,
            tuple(each.name for each in self._stack.scripts),
            " ".join(f"{name}=={version}" for name, version in sorted(lock.packages.items())),
            *self._pins_for(lock, [*(each.package for each in held), *added]),
            seen.observed_at.date(),
            seen.key.device,
            PLATFORM,
            held,
            left_out,
            added,
            code_of(self._stack.scripts),
        )

    def _without_the_needless(self, proven: Result) -> tuple[Result, dict[str, Remaining]]:
        """What an older release needed and did not declare, the one that was reached may not."""
        assert proven.lock
        lock, reasons = proven.lock, {}
        for name in list(added := self._wholes.added_to(lock)):
            others = {each: version for each, version in added.items() if each != name}
            result = self._trials.of(
                partial(self._wholes.beside, lock, others), f"without {name}", whole=True
            )
            if result.outcome.is_good:
                proven, added = result, others
            else:
                reasons[name] = Remaining(
                    next(iter(self._trials.failing_tests(result)), None), why_not(result)
                )
        return proven, reasons

    def _pins_for(self, lock: Lock, held: Sequence[str]) -> tuple[tuple[str, ...], datetime | None]:
        """The fewest from which a resolver arrives at the whole lock, and the date that it needs for that."""
        named = [each for each in (*self._stack.requirements, *self._asked) if name_of(each) in lock.packages]
        names = dict.fromkeys([*map(name_of, named), *held])

        def pin(name: str) -> str:
            extras = sorted({extra for each in named if name_of(each) == name for extra in each.extras})
            return f"{name}{'[' + ','.join(extras) + ']' if extras else ''}=={lock.packages[name]}"

        if len(self._locker.index.uploads(lock.versions)) < len(lock.packages):
            return tuple(map(pin, {**names, **lock.packages})), None
        while True:
            given = self._locker.locks.resolve(
                map(Requirement, map(pin, names)), lock.python, self._top.as_of, {}
            )
            if not (others := [n for n in lock.differences(given) if n in lock.packages and n not in names]):
                return tuple(map(pin, names)), self._top.as_of
            names |= dict.fromkeys(others)


def _given(lock: Lock) -> Lock:
    return lock
