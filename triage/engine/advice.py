"""The smallest changes to an environment that were run and got rid of the bug."""

import shlex
from collections.abc import Sequence
from itertools import combinations, product

from packaging.version import Version

from triage.engine.inquiry import Inquiry
from triage.engine.locks import Baseline
from triage.model.environment import as_version
from triage.model.finding import Axis, Cell, Option, Trial
from triage.model.lock import Lock, Unavailable
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, Pins, describe_pins
from triage.model.release import Release
from triage.search.nearest import next_candidate

_Rank = tuple[int, bool, int]


class Advisor:
    def __init__(self, inquiry: Inquiry, base: Baseline, *, may_probe: bool) -> None:
        """Without `may_probe`, it offers only what the bisection has already run."""
        self._inquiry, self._base, self._may_probe = inquiry, base, may_probe

    def workarounds(self) -> list[Trial]:
        lock, inquiry = self._base.resolved, self._inquiry
        if not isinstance(lock, Lock):
            return []

        def attempt(name: str) -> Trial | None:
            result = inquiry.prober.known(lock, name)
            if self._may_probe:
                result = self._confirmed(inquiry.try_lock(lambda: lock, f"workaround {name}", name), name)
            return (
                Trial(name, inquiry.scenario.options.workarounds[name], {}, Cell.of(result))
                if result
                else None
            )

        return [
            trial for trial in inquiry.bench.together(attempt, inquiry.scenario.options.workarounds) if trial
        ]

    def options(self, axes: Sequence[Axis], workarounds: Sequence[Trial]) -> list[Option]:
        """Those that pass come first, and among them new versions before doing without a feature."""
        searches = list(product(axes, (True, False)))
        found = self._inquiry.bench.together(lambda search: self._nearest(*search), searches)
        ranked = [entry for entry in found if entry] or self._pairs(axes)
        options = [option for _, option in sorted(ranked, key=lambda entry: entry[0])]
        options = list({option.observation: option for option in options}.values())
        for trial in workarounds:
            if trial.cell.outcome.is_good and not trial.cell.later_error:
                command = shlex.join(
                    ["triage", "run", self._inquiry.scenario.name, "--workaround", trial.name]
                )
                outcome, seen = trial.cell.outcome, trial.cell.observation
                options.append(
                    Option({}, trial.name, outcome, command, trial.description, outcome is Outcome.PASS, seen)
                )
        options += [self._from_head(axis) for axis in axes if axis.head and axis.head.requirement]
        return sorted(options, key=lambda option: not option.proven)

    def _from_head(self, axis: Axis) -> Option:
        assert axis.head
        assert axis.head.requirement
        address, outcome = axis.head.requirement.partition(" @ ")[2], axis.head.outcome
        command, description = (
            shlex.join(["pip", "install", axis.head.requirement]),
            f"Install {axis.package} from source",
        )
        return Option({axis.package: address}, None, outcome, command, description, outcome is Outcome.PASS)

    def _candidates(self, axis: Axis, upward: bool) -> list[Release]:
        """Releases that might do, nearest first. Some that were unavailable are not, once other pins may move."""
        current = self._base.version_of(axis.package)
        if current is None:
            return []
        listed = [
            version
            for version in axis.releases
            if Version(version) != current and (Version(version) > current) == upward
        ]
        hopeful = []
        for version in listed if upward else reversed(listed):
            cell = axis.cells.get(version)
            blocked = (
                cell and cell.outcome is Outcome.UNAVAILABLE and "does not build" not in (cell.error or "")
            )
            if cell is None or cell.outcome.is_good or (blocked and upward):
                hopeful.append((version, cell))
        # Before the first good or blocked release, an unknown one lies between two that failed.
        while hopeful and hopeful[0][1] is None:
            del hopeful[0]
        find = (
            (lambda _, version: Release(version))
            if axis.package == PYTHON
            else self._inquiry.locks.index.release
        )
        releases = [find(axis.package, Version(version)) for version, _ in hopeful]
        return [release for release in releases if release and release.is_stable]

    def _nearest(self, axis: Axis, upward: bool) -> tuple[_Rank, Option] | None:
        candidates = self._candidates(axis, upward) if axis.ranges else []
        if not self._may_probe:
            run = {
                version for version, cell in axis.cells.items() if cell.outcome.is_good and not cell.inferred
            }
            candidates = [release for release in candidates if str(release.version) in run][:1]
        results: dict[int, Result | None] = {}
        accepted: dict[int, bool] = {}
        while (position := next_candidate(len(candidates), accepted)) is not None:
            results[position] = result = self._try(
                {axis.package: candidates[position].version}, candidates[position]
            )
            accepted[position] = bool(result and result.is_advisable)
        best = min((position for position, good in accepted.items() if good), default=None)
        if best is None or not (result := results[best]):
            return None
        distance = abs(axis.releases.index(str(candidates[best].version)) - axis.releases.index(axis.start))
        option = self._option(result, [axis.package])
        return (len(option.changes), not upward, distance), option

    def _pairs(self, axes: Sequence[Axis]) -> list[tuple[_Rank, Option]]:
        """Where no one package helps, two may: each just past the bug, or at its newest."""
        beyond = {}
        for axis in axes:
            span = axis.main_range
            later = axis.releases[axis.releases.index(span.last_bad) + 1 :] if span else ()
            if later := tuple(version for version in later if version not in axis.yanked):
                beyond[axis.package] = Version(later[0]), Version(later[-1])
        pairs = [{a: beyond[a][end], b: beyond[b][end]} for a, b in combinations(beyond, 2) for end in (0, 1)]
        for pins in pairs if self._may_probe else ():
            if (result := self._try(pins)) and result.is_advisable:
                return [((len(pins), False, 0), self._option(result, list(pins)))]
        return []

    def _try(self, pins: Pins, release: Release | None = None) -> Result | None:
        locks, base = self._inquiry.locks, self._base
        if release and (python := locks.pythons.lowest_for([release], base.python)) != base.python:
            pins = {**pins, PYTHON: python.version}
        result = None
        for way in ({}, {"relaxed": True}, {"afresh": True}):
            try:
                lock = locks.vary(base, pins, **way)
            except Unavailable:
                continue
            if self._moves_to_yanked(lock):
                continue
            result = self._inquiry.prober.known(lock)
            # A fresh resolution counts only where the bisection has already found that it is needed.
            if self._may_probe and "afresh" not in way:
                result = self._confirmed(self._inquiry.try_lock(lambda: lock, describe_pins(pins)))  # noqa: B023
            if result and result.outcome.is_decisive:
                break
        return result

    def _confirmed(self, result: Result, workaround: str = "") -> Result:
        """One pass of a flaky script is no cure. It is run until a miss has under one chance in a hundred."""
        seen = self._inquiry.sighting
        stored = self._inquiry.prober.known(seen.lock) if seen and seen.lock else None
        if stored and (lock := result.lock) and (self._inquiry.is_flaky or stored.failures < stored.runs):
            miss = 1 - (stored.failures + 1) / (stored.runs + 3)
            for _ in range(30):
                if result.outcome.is_good and miss**result.runs > 0.01:
                    result = self._inquiry.try_lock(lambda: lock, "confirming a cure", workaround, again=True)
        return result

    def _moves_to_yanked(self, lock: Lock) -> bool:
        index, pinned = self._inquiry.locks.index, self._base.pins
        moved = [(n, v) for n in pinned if (v := lock.version_of(n)) and v != pinned[n]]
        return any((release := index.release(name, version)) and release.yanked for name, version in moved)

    def _option(self, result: Result, chosen: Sequence[str]) -> Option:
        assert result.lock
        assert result.observation
        base, lock = self._base, result.lock
        before = (
            base.resolved
            if isinstance(base.resolved, Lock)
            else Lock(base.python, {n: str(v) for n, v in base.pins.items()})
        )
        differences = sorted(before.differences(lock).items(), key=lambda entry: entry[0] not in chosen)
        changes = {name: new for name, (old, new) in differences if new and (old or name in chosen)}
        installs = [f"{name}=={version}" for name, version in changes.items() if name != PYTHON]
        command = shlex.join(["pip", "install", *installs])
        steps = []
        for name in chosen:
            old, new = base.version_of(name), as_version(changes.get(name))
            steps.append(f"{'upgrade' if old and new and new > old else 'downgrade'} {name} to {new}")
        description = " and ".join(steps)
        if PYTHON in changes:
            changes[PYTHON] = lock.python.minor
            # A new interpreter starts empty.
            everything = dict.fromkeys(
                [*chosen, *self._inquiry.scenario.dependency_names & lock.packages.keys(), *changes]
            )
            installs = sorted(f"{name}=={lock.packages[name]}" for name in everything if name != PYTHON)
            folder = f".venv-{lock.python.minor}"
            command = f"uv venv --python {lock.python.minor} {folder} && "
            command += shlex.join(["uv", "pip", "install", "--python", folder, *installs])
            if PYTHON not in chosen:
                description += (
                    f", which needs a newer Python: {lock.python.minor} in place of {base.python.minor}"
                )
        proven = result.outcome is Outcome.PASS
        return Option(
            changes,
            None,
            result.outcome,
            command,
            description[0].upper() + description[1:],
            proven,
            result.observation.id,
        )
