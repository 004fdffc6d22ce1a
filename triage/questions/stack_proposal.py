"""The newest set of the stack that its tables and its requirements allow. Nothing is run."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from triage.model.cause import Cause, Unavailable
from triage.model.lock import Interpreter, Lock
from triage.model.pair_table import Mark, PairTable
from triage.model.pins import name_of
from triage.model.release import Release, last_patches
from triage.model.scenario import Scenario, load_scenario
from triage.model.scenario_folder import table_paths
from triage.oracle.locker import Locker
from triage.symptoms.working import publishable

_MOST_RESOLUTIONS = 60


@dataclass(frozen=True)
class Stack:
    """The packages that the table scripts are about."""

    scripts: Sequence[Scenario]

    @classmethod
    def of(cls, scenarios: Path) -> "Stack":
        scripts = map(load_scenario, table_paths(scenarios))
        return cls([each for each in scripts if each.options.axes and not each.options.private])

    @cached_property
    def members(self) -> list[str]:
        """The most needed first. That one is the base, on which the others build."""
        axes = Counter(name for each in self.scripts for name in each.options.axes or ())
        needed = Counter(name_of(one) for each in self.scripts for one in each.requirements)
        return sorted(axes, key=lambda name: (-axes[name], -needed[name], name))

    @property
    def optional(self) -> list[str]:
        """Those that no script but their own asks for."""
        return [
            name
            for name in self.members[1:]
            if all(name not in map(name_of, each.requirements) for each in self.without([name]).scripts)
        ]

    def without(self, names: Collection[str]) -> "Stack":
        return Stack([each for each in self.scripts if set(names).isdisjoint(each.options.axes or ())])

    @property
    def requirements(self) -> list[Requirement]:
        """In the order of the members, which is the order in which the resolver favours them."""
        stated = [f"{n}{window}" for e in self.scripts for n, window in (e.options.axes or {}).items()]
        stated += [str(one) for each in self.scripts for one in each.requirements]
        order = {name: at for at, name in enumerate(self.members)}
        return sorted(
            map(Requirement, dict.fromkeys(stated)), key=lambda e: order.get(name_of(e), len(order))
        )


class Proposal(NamedTuple):
    lock: Lock
    left_out: dict[str, str]


@dataclass(frozen=True)
class Proposer:
    locker: Locker
    stack: Stack
    tables: Sequence[PairTable]
    asked: Sequence[Requirement]
    python: Interpreter
    as_of: datetime

    def propose(self) -> Proposal:
        """As few as can be are left out, and then the base is as new as it can be. Raises Unavailable."""
        refusals = []
        for base, dropped in islice(self._choices(), _MOST_RESOLUTIONS):
            try:
                lock = self._resolve(base, self.stack.without(dropped), with_tables=True)
            except Unavailable as failure:
                if failure.cause is not Cause.CONFLICT:
                    raise
                refusals.append(failure)
                continue
            return Proposal(lock, {name: self._why_not(name, base) for name in dropped})
        raise refusals[0] if refusals else Unavailable(Cause.CONFLICT, "the tables show no pair that works")

    @property
    def _base(self) -> str:
        return self.stack.members[0]

    def _choices(self) -> Iterator[tuple[Version, list[str]]]:
        named = set(map(name_of, self.asked))
        optional = [name for name in self.stack.optional if name not in named]
        bases, choices = last_patches(self._admitted(self._base))[::-1], []
        for base in (each.version for each in bases):
            hopeless = [name for name in self.stack.members[1:] if not self._promising(name, base)]
            # Where the user has fixed both, only a run can tell.
            if (dropped := [name for name in hopeless if name in optional]) == hopeless or not bases[1:]:
                further = ([*dropped, name] for name in reversed(optional) if name not in dropped)
                choices += [(base, each) for each in (dropped, *further)]
        return iter(sorted(choices, key=lambda each: len(each[1])))

    def _admitted(self, name: str) -> list[Release]:
        limits = [e.specifier for e in (*self.asked, *self.stack.requirements) if name_of(e) == name]
        releases = (each for each in self.locker.index.releases(name) if each.is_stable)
        return [each for each in releases if all(each.version in limit for limit in limits)]

    def _promising(self, name: str, base: Version) -> list[Release]:
        """Those that work by the table, and those that are newer than it."""
        if not (marks := self._marks(name, base)):
            return self._admitted(name)
        return [
            each
            for each in self._admitted(name)
            if (series := each.version.release[:2]) > max(marks) or marks.get(series, Mark.UNKNOWN).works
        ]

    def _marks(self, name: str, base: Version) -> Mapping[tuple[int, ...], Mark]:
        """By minor release, beside the last of the base that is no newer than this one."""
        return {series: mark for series, (mark, _) in self._beside(name, base).items()}

    def _beside(self, name: str, base: Version) -> dict[tuple[int, ...], tuple[Mark, str]]:
        if not (table := next((e for e in self.tables if {*e.packages} == {name, self._base}), None)):
            return {}
        side = table.packages.index(self._base)
        sides = table.rows, table.columns
        earlier = [each for each in sides[side] if Version(each).release[:2] <= base.release[:2]]
        return {
            Version(pair[1 - side]).release[:2]: (
                mark,
                table.run_at[pair].error if pair in table.run_at else "",
            )
            for pair, mark in table.cells()
            if pair[side] in earlier[-1:]
        }

    def _resolve(self, base: Version, stack: Stack, *more: str, with_tables: bool = False) -> Lock:
        limits = [*more, *(self._limit(name, base) for name in stack.members[1:] if with_tables)]
        wanted = [Requirement(f"{self._base}=={base}"), *stack.requirements, *self.asked]
        return self.locker.locks.resolve([*wanted, *map(Requirement, limits)], self.python, self.as_of, {})

    def _limit(self, name: str, base: Version) -> str:
        kept = {each.series for each in self._promising(name, base)}
        others = (each.version for each in last_patches(self._admitted(name)) if each.series not in kept)
        return name + ",".join(f"!={each.major}.{each.minor}.*" for each in others if kept)

    def _why_not(self, name: str, base: Version) -> str:
        lead, newest = f"no release of it works with {self._base} {base}", self._admitted(name)[-1].version
        alone = self.stack.without([each for each in self.stack.optional if each != name])
        try:
            self._resolve(base, alone, f"{name}=={newest}")
        except Unavailable as failure:
            return f"{lead}. With {newest}, it {publishable(failure.reason)}"
        errors = [error for mark, error in self._beside(name, base).values() if mark is Mark.FAILS]
        if self._promising(name, base):
            return "it cannot be installed beside all of the others"
        return f"{lead}: {errors[-1]}" if errors else lead
