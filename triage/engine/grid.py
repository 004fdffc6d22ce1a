"""Which releases of one package work with which of another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import product
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from triage.engine.drive import drive, together
from triage.engine.workbench import Workbench
from triage.engine.working import Trials
from triage.envs.baseline import Baseline
from triage.envs.pair_locks import PairLocks
from triage.envs.resolver import PLATFORM, lacks_wheels
from triage.findings.pair_table import as_result, as_run, with_cells
from triage.model.cause import Cause, Unavailable
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pair_table import Mark, PairTable, TableRun, Versions
from triage.model.pins import PYTHON, describe_pins, name_of
from triage.model.release import Release, last_patches
from triage.model.subject import Subject
from triage.search.region import Place, Region
from triage.symptoms.working import root_error

MOST_CELLS = 5000


@dataclass(frozen=True)
class GridQuestion:
    packages: Sequence[Requirement]
    minors: bool = False
    full: bool = False
    afresh: bool = False
    """Start from no stored table."""


class GridAnswer(NamedTuple):
    table: PairTable
    probes: int
    notes: Sequence[str]


def grid(bench: Workbench, subject: Subject, question: GridQuestion) -> GridAnswer:
    trials = Trials(bench, subject, "grid")
    asked = question.packages or _declared_pair(subject)
    rows, columns = (_releases(trials, each, minors=question.minors) for each in asked)
    if len(rows) * len(columns) > MOST_CELLS:
        raise BadInput(
            f"{len(rows)} by {len(columns)} releases is more than {MOST_CELLS:,} cells. "
            f"Give a range, as in --package '{asked[0].name}>={rows[len(rows) // 2].version}', or --minors."
        )
    names = name_of(asked[0]), name_of(asked[1])
    base = _base(trials, names)
    table = PairTable(
        name=trials.prober.id,
        title=subject.options.title or subject.name,
        packages=names,
        ranges=(str(asked[0].specifier), str(asked[1].specifier)),
        minors=question.minors,
        rows=tuple(str(each.version) for each in rows),
        columns=tuple(str(each.version) for each in columns),
        marks=(Mark.UNKNOWN * len(columns),) * len(rows),
        runs=(),
        setting=_setting(trials, base),
        device=trials.prober.device,
        platform=PLATFORM,
        requirements=() if subject.needs.installed else tuple(map(_without_version, base.active)),
        script=subject.scenario.source if subject.scenario else "",
    )
    stored = bench.pair_tables.current([table.name]) if subject.scenario else ()
    earlier = next((e for e in stored if (e.name, {*e.packages}) == (table.name, {*names})), None)
    # A folder's wheels can be built again under the same versions, so only the observations speak for them.
    is_reusable = earlier and (earlier.setting, earlier.packages) == (table.setting, names)
    is_local = trials.locks.index.sources.find_links or any(each.url for each in base.requirements)
    is_reusable = is_reusable and not (question.afresh or is_local)
    table = _Cells(trials, base, table, rows, columns).trace(
        earlier if is_reusable else None, full=question.full
    )
    # A table that was imported may have no script.
    is_same = earlier and (
        earlier.script == table.script if earlier.script else earlier.setting == table.setting
    )
    is_a_part = earlier and is_same and _lies_within(table, earlier)
    # Every stored table is published.
    may_be_kept = subject.scenario and not (subject.draft or subject.options.private)
    if not (is_a_part or any(mark.works for _, mark in table.cells())):
        why = next((run.error for run in reversed(table.runs)), "") or next(
            iter(table.conflicts.values()), ""
        )
        if len(rows) * len(columns) > 1:
            raise BadInput(
                f"{subject.name} works with no pair of {' and '.join(names)} that was tried: {why}"
            )
    elif may_be_kept and not is_a_part:
        bench.pair_tables.record(table)
    return GridAnswer(table, trials.prober.probes, trials.prober.notes)


def _declared_pair(subject: Subject) -> list[Requirement]:
    if len(axes := subject.options.axes or {}) != 2:
        example = subject.command_line("grid", "--package", "A>=1", "--package", "B")
        raise BadInput(f"A grid needs two packages: {example}")
    return [Requirement(f"{name}{window}") for name, window in axes.items()]


def _releases(trials: Trials, asked: Requirement, *, minors: bool) -> list[Release]:
    if (name := name_of(asked)) == PYTHON:
        raise BadInput("A grid is of two packages. For Python's versions: triage bisect --package python")
    if name in trials.prober.subject.needs.supplied:
        raise BadInput(f"--package {name}: it comes from your own files, so it has no releases to try.")
    listed = trials.locks.index.required(name, "--package")
    if not (releases := [each for each in listed if each.is_stable and each.version in asked.specifier]):
        raise BadInput(f"--package {asked}: no release matches. The newest is {listed[-1].version}.")
    return last_patches(releases) if minors else releases


def _base(trials: Trials, names: Sequence[str]) -> Baseline:
    base, subject = trials.baselines.reporter, trials.prober.subject
    if not (subject.is_command or subject.watch or subject.needs.installed):
        return base
    seen = trials.start(lambda: base.lock).observation
    return trials.baselines.focused(base, {*names, *(seen.imported if seen else base.packages)})


def _setting(trials: Trials, base: Baseline) -> str:
    subject = trials.prober.subject
    needs = list(map(str, base.requirements)), subject.needs.uv.model_dump(), base.python.minor
    return digest(subject.code_digest, str(subject.symptom), needs, PLATFORM, trials.prober.device)


def _without_version(requirement: Requirement) -> str:
    return name_of(requirement) + (f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else "")


def _lies_within(part: PairTable, whole: PairTable) -> bool:
    """A look at a few cells must not replace the table."""
    ours, theirs = (
        {(name, each) for name, side in zip(t.packages, (t.rows, t.columns), strict=True) for each in side}
        for t in (part, whole)
    )
    return ours < theirs and part.ranges != whole.ranges


class _Cells:
    def __init__(
        self,
        trials: Trials,
        base: Baseline,
        table: PairTable,
        rows: Sequence[Release],
        columns: Sequence[Release],
    ) -> None:
        self._trials, self._table = trials, table
        self._locks = PairLocks(trials.locks, base, table.packages)
        self._runs: dict[Versions, TableRun] = {}
        self._stored: set[Versions] = set()
        times = _times(rows, columns)
        # The search bisects along the longer side, where that saves the most.
        turn = -1 if len(rows) < len(columns) else 1
        self._times = times[::turn]
        self._at: dict[Place, Versions] = {
            ((r, c) if turn > 0 else (c, r)): (row, column)
            for (r, row), (c, column) in product(enumerate(table.rows), enumerate(table.columns))
        }

    def trace(self, earlier: PairTable | None, *, full: bool) -> PairTable:
        prober = self._trials.prober
        marks = dict(earlier.cells()) if earlier else {}
        # What could not be installed or run is tried again only with --full.
        self._runs = {
            run.versions: run for run in (earlier.runs if earlier else ()) if not (full and run.works is None)
        }
        conflicts = {versions: "" for versions, mark in marks.items() if mark is Mark.RULED_OUT}
        unread = [versions for versions in self._at.values() if versions not in marks]
        with prober.progress.working(f"Reading what {len(unread):,} pairs of releases declare"):
            reasons = together(self._conflict, unread, at_once=prober.jobs + 1)
        conflicts |= {versions: reason for versions, reason in zip(unread, reasons, strict=True) if reason}
        places = {place for place, versions in self._at.items() if versions not in conflicts}
        ready = [at for at in sorted(places) if self._at[at] in self._runs or self._at[at] in self._stored]
        known = dict(zip(ready, together(self._probe, ready, at_once=prober.jobs), strict=True))
        region = Region(places, *self._times)
        if full:
            drive(lambda results: results.of_all(sorted(places)), self._probe, prober.jobs, known)
        outcomes = drive(region, self._probe, prober.jobs, known)
        table = replace(self._table, conflicts=earlier.conflicts if earlier else {})
        return with_cells(table, {self._at[at]: each for at, each in outcomes.items()}, self._runs, conflicts)

    def _pins(self, versions: Versions) -> Mapping[str, Version]:
        return dict(zip(self._table.packages, map(Version, versions), strict=True))

    def _conflict(self, versions: Versions) -> str | None:
        try:
            if self._trials.prober.stored(self._locks.newer(self._pins(versions))):
                self._stored.add(versions)
        except Unavailable as failure:
            return (
                failure.reason
                if failure.cause is Cause.CONFLICT and not lacks_wheels(failure.reason)
                else None
            )
        return None

    def _probe(self, place: Place) -> Result:
        if not (run := self._runs.get(versions := self._at[place])):
            pins = self._pins(versions)
            label = describe_pins(pins)
            result = self._trials.result(lambda: self._locks.newer(pins), label)
            run = as_run(versions, result)
            if older := self._second_lock(result, pins):
                again = self._trials.result(older, f"{label}, with older packages")
                tried = replace(run, tried_older=again.outcome is Outcome.BUG)
                run = as_run(versions, again, failed=run) if again.outcome is Outcome.PASS else tried
            self._runs[versions] = run
        return as_result(run)

    def _second_lock(self, result: Result, pins: Mapping[str, Version]) -> Lock | None:
        """A third package may be what the older release cannot bear, unless one of the pair lacks a name."""
        if result.outcome is not Outcome.BUG:
            return None
        error = root_error(result)
        if error and error.exception in ("ImportError", "ModuleNotFoundError"):
            if any(f"'{name.replace('-', '_')}" in error.message for name in pins):
                return None
        older = self._locks.older(pins)
        return older if older != result.lock else None


def _times(*sides: Sequence[Release]) -> list[list[float]]:
    """Upload times. Where the two histories do not overlap or have no dates, each release's share of its history."""
    dates = [[each.uploaded for each in side if each.uploaded] for side in sides]
    if all(len(found) == len(side) for found, side in zip(dates, sides, strict=True)):
        if min(map(max, dates)) - max(map(min, dates)) > timedelta(0):
            return [[each.timestamp() for each in found] for found in dates]
    return [[at / len(side) for at in range(len(side))] for side in sides]
