"""Which packages matter, where nobody has named one."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.axis import AxisPlan
from triage.engine.drive import drive, together
from triage.engine.prober import Prober
from triage.engine.reproduce import choose_symptom, cured_in, suspects_of
from triage.envs.baseline import Baseline
from triage.envs.locks import Locks
from triage.model.lock import Way
from triage.model.observation import Result
from triage.model.pins import PYTHON, Pins, describe_move
from triage.model.release import Release
from triage.model.symptom import Symptom
from triage.search.history import Mark
from triage.search.reduction import Mixture, Reduction
from triage.search.scout import Found, Move, Scout


class CulpritSearch:
    """Of the symptoms, the first that some move cures becomes the prober's."""

    def __init__(
        self, prober: Prober, locks: Locks, base: Baseline, holds: Pins, symptoms: Sequence[Symptom]
    ) -> None:
        self._prober, self._locks, self._base = prober, locks, base
        self._holds, self._symptoms = holds, symptoms
        self._movable = {name: version for name, version in base.pins.items() if name not in holds}
        self.in_vain: dict[str, set[Version]] = {}
        """The releases to which each package was moved, with the failure still there."""
        self.has_seen_it_work = False

    def axes(self, good: Result | None = None, *, quick: bool = False) -> list[AxisPlan]:
        """Those worth searching, the culprit first. `good` is an environment that is known to work."""
        found = Found(good, None) if good else drive(self._scout(quick), self._probe, self._prober.jobs)
        culprits = self._fewest(found, self._holds) if found else {}
        cures = [culprits, *self._newer_cures(culprits, everything=not (culprits or quick))]
        staying = self._large_downloads(sparing={name for cure in cures for name in cure})
        plans = {
            name: replace(self._plan(name, cure), large=staying) for cure in reversed(cures) for name in cure
        }
        return [
            plans[name]
            for name in sorted(dict.fromkeys(n for cure in cures for n in cure), key=PYTHON.__eq__)
        ]

    def _newer_cures(self, culprits: Pins, *, everything: bool) -> list[dict[str, Version]]:
        """Another package may have adapted to the culprit. Without a culprit, that may be the only cure."""
        suspects = suspects_of(self._prober)
        staying = [*culprits, *self._large_downloads(sparing=suspects.pointed[:1])] if culprits else []
        keeping = {**self._holds, **{name: self._movable[name] for name in staying if name in self._movable}}
        later = {
            name: found
            for name in self._movable
            if name not in keeping and (found := self._others(name, later=True))
        }

        def upgrade(name: str) -> Result:
            result = self._probe(Move(((name, later[name][-1].version),)), keeping)
            # Where the newest fails in another way, the fix may still lie in the next series.
            nearer = next(
                (each for each in later[name] if each.series > later[name][0].series), later[name][0]
            )
            return (
                self._probe(Move(((name, nearer.version),)), keeping)
                if self._mark(result) is Mark.SKIP
                else result
            )

        pointed = [name for name in suspects.pointed if name in later]
        heavy = [name for name in pointed if self._is_heavy(later[name][-1])]
        results = together(upgrade, [name for name in pointed if name not in heavy])
        callers = [name for name in suspects.callers if name in later and not self._is_heavy(later[name][-1])]
        for names in (callers, [name for name in heavy if not culprits or name == pointed[0]]):
            if Mark.GOOD not in map(self._mark, results):
                results += together(upgrade, names)
        if everything and later.keys() - pointed and Mark.GOOD not in map(self._mark, results):
            results.append(
                self._probe(Move(tuple((name, each[-1].version) for name, each in later.items())), keeping)
            )
        return [
            self._fewest(Found(result, None), keeping)
            for result in results
            if self._mark(result) is Mark.GOOD
        ]

    def _fewest(self, found: Found, holds: Pins) -> dict[str, Version]:
        """The packages that have to move as they did in the good environment."""
        self.has_seen_it_work = True
        self._symptoms = cured_in(self._prober, found.good, self._symptoms)[:1]
        choose_symptom(self._prober, self._symptoms[0])
        base, good, last_bad = self._base, found.good.lock, found.last_bad.lock if found.last_bad else None
        assert good
        versions = {
            n: v
            for n in base.lock.differences(good)
            if n not in holds and base.version_of(n) and (v := good.version_of(n))
        }
        ranked = [name for name in (*suspects_of(self._prober).ranked, PYTHON) if name in versions]
        # What had already moved as far in the last failing environment is less likely.
        ranked.sort(key=lambda name: last_bad is not None and last_bad.version_of(name) == versions[name])

        def probe(mixture: Mixture) -> Result:
            pins = {name: versions[name] for name in sorted(mixture)}
            lock = partial(self._locks.vary, base, {**holds, **pins}, Way.LOOSENED)
            return self._prober.confirmed(self._prober.result(lock, describe_move(pins)))

        reduction = Reduction(
            base.lock, Mark.GOOD, ranked, [n for n in versions if n not in ranked], leaders_only=True
        )
        needed = drive(reduction, probe, self._prober.jobs)
        if not needed:
            self._prober.notes.add(
                f"It works with {describe_move(versions)}, but that could not be narrowed down."
            )
        return {name: versions[name] for name in needed}

    def _plan(self, name: str, cure: Pins) -> AxisPlan:
        """No further back than has been run, and with what else the cure needs already in place."""
        installed = self._base.version_of(name) or cure[name]
        known = sorted({cure[name], *(self.in_vain.get(name, ()) if len(cure) == 1 else ())})
        oldest = cure[name] if cure[name] < installed else min(installed, known[0])
        window = SpecifierSet(
            f">={oldest.public}" + (f",<={max(installed, cure[name])}" if name == PYTHON else "")
        )
        others = {other: version for other, version in cure.items() if other != name}
        return AxisPlan(name, window, {**self._holds, **others}, self._locks.needs.origin, first=known)

    def _scout(self, quick: bool) -> Scout:
        base, suspects = self._base, suspects_of(self._prober)
        installed = {
            name: self._locks.index.release(name, v) or Release(v) for name, v in self._movable.items()
        }
        earlier = {name: [release, *self._others(name, later=False)] for name, release in installed.items()}
        heavy = frozenset(name for name, each in installed.items() if self._is_heavy(each))
        older = [
            each.version
            for each in self._locks.pythons.minors(base.python)
            if each.version < base.python.version
        ]
        is_fixed = PYTHON in self._holds or self._prober.subject.borrows
        pointed = [name for name in suspects.pointed if name in earlier]
        return Scout(
            earlier,
            pointed,
            self._mark,
            heavy,
            () if is_fixed else older[::-1],
            quick,
            self._prober.subject.last_commit,
            self._prober.subject.said_to_work or self._prober.known_to_work,
        )

    def _large_downloads(self, sparing: Collection[str]) -> list[str]:
        """Once something works without moving them, a further answer is not worth gigabytes."""
        installed = {name: self._locks.index.release(name, v) for name, v in self._movable.items()}
        return [
            name for name, each in installed.items() if each and self._is_heavy(each) and name not in sparing
        ]

    def _is_heavy(self, release: Release) -> bool:
        return release.is_heavy(self._base.python.version)

    def _others(self, name: str, *, later: bool) -> list[Release]:
        """The releases on one side of the installed one that could replace it, the nearest first."""
        installed, python = self._movable[name], self._base.python.version
        usable = [
            each
            for each in self._locks.index.releases(name)
            if each.is_stable and not each.python_needed(python)
        ]
        return (
            [r for r in usable if r.version > installed]
            if later
            else [r for r in usable[::-1] if r.version < installed]
        )

    def _probe(self, move: Move, holds: Pins | None = None) -> Result:
        versions, holds = dict(move.versions), self._holds if holds is None else holds
        alone = partial(self._locks.vary, self._base, {**holds, **versions}, Way.LOOSENED)
        cell = alone if len(versions) == 1 else partial(self._locks.approach, self._base, versions, holds)
        likeliest_first = {
            name: versions[name] for name in suspects_of(self._prober).pointed if name in versions
        }
        result = self._prober.confirmed(self._prober.result(cell, describe_move(likeliest_first | versions)))
        if result.lock and self._mark(result) is Mark.BAD:
            for name in self._base.displaced(result.lock, ()):
                self.in_vain.setdefault(name, set()).update(
                    [versions[name]] if versions.keys() == {name} else ()
                )
        return result

    def _mark(self, result: Result) -> Mark:
        if cured_in(self._prober, result, self._symptoms):
            return Mark.GOOD
        # The commonest failure decides, or any trouble with a rarer one would end the search.
        return (
            Mark.of(self._prober.classify(result.observation, self._symptoms[0]).outcome)
            if result.observation
            else Mark.SKIP
        )
