"""`grid`: which releases of one package work with which of another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from packaging.requirements import Requirement

from triage.envs.baseline import Baseline
from triage.envs.resolver import PLATFORM
from triage.findings.support import check_support
from triage.model.errors import BadInput
from triage.model.files import digest
from triage.model.pair_table import Mark, PairTable
from triage.model.pins import PYTHON, name_of
from triage.model.release import Release, last_patches
from triage.model.subject import Subject
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle
from triage.oracle.revision import all_notes, until_settled
from triage.oracle.workbench import Workbench
from triage.questions.grid_cells import GridCells
from triage.questions.whether_it_works import in_its_own, works_oracle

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
    oracle = works_oracle(bench, subject, "grid")
    asked = question.packages or _declared_pair(subject)
    rows, columns = (_releases(oracle, each, minors=question.minors) for each in asked)
    if len(rows) * len(columns) > MOST_CELLS:
        raise BadInput(
            f"{len(rows)} by {len(columns)} releases is more than {MOST_CELLS:,} cells. "
            f"Give a range, as in --package '{asked[0].name}>={rows[len(rows) // 2].version}', or --minors."
        )
    stored = bench.pair_tables.current([oracle.prober.id]) if subject.scenario else ()
    earlier = next(
        (e for e in stored if (e.name, {*e.packages}) == (oracle.prober.id, {*map(name_of, asked)})), None
    )

    def ask(oracle: Oracle) -> tuple[GridAnswer, Oracle]:
        oracle, base = _start(oracle, list(map(name_of, asked)))
        table = _empty_table(oracle, base, asked, (rows, columns), minors=question.minors)
        reused = (
            earlier if earlier and not question.afresh and _can_go_on(oracle, base, table, earlier) else None
        )
        table = GridCells(oracle, base, table, rows, columns).trace(reused, full=question.full)
        check_support(table)
        return GridAnswer(table, oracle.prober.probes, all_notes(oracle)), oracle

    answer = until_settled(oracle, ask)
    if not (earlier and _lies_within(answer.table, earlier)):
        _keep(bench, subject, answer.table)
    return answer


def _keep(bench: Workbench, subject: Subject, table: PairTable) -> None:
    if any(mark.works for _, mark in table.cells()):
        # Every stored table is published.
        if subject.scenario and not (subject.draft or subject.options.private):
            bench.pair_tables.record(table)
    elif len(table.rows) * len(table.columns) > 1:
        why = next((run.error for run in reversed(table.runs)), "") or next(
            iter(table.conflicts.values()), ""
        )
        raise BadInput(
            f"{subject.name} works with no pair of {' and '.join(table.packages)} that was tried: {why}"
        )


def _declared_pair(subject: Subject) -> list[Requirement]:
    if len(axes := subject.options.axes or {}) != 2:
        example = subject.command_line("grid", "--package", "A>=1", "--package", "B")
        raise BadInput(f"A grid needs two packages: {example}")
    return [Requirement(f"{name}{window}") for name, window in axes.items()]


def _releases(oracle: Oracle, asked: Requirement, *, minors: bool) -> list[Release]:
    if (name := name_of(asked)) == PYTHON:
        raise BadInput("A grid is of two packages. For Python's versions: triage bisect --package python")
    if name in oracle.subject.needs.supplied:
        raise BadInput(f"--package {name}: it comes from your own files, so it has no releases to try.")
    listed = oracle.locker.index.required(name, "--package")
    if not (releases := [each for each in listed if each.is_stable and each.version in asked.specifier]):
        raise BadInput(f"--package {asked}: no release matches. The newest is {listed[-1].version}.")
    return last_patches(releases) if minors else releases


def _start(oracle: Oracle, names: Sequence[str]) -> tuple[Oracle, Baseline]:
    base, subject = oracle.baselines.reporter, oracle.subject
    if not (subject.is_command or subject.watch or subject.needs.installed):
        return oracle, base
    oracle, own = in_its_own(oracle, Cell(base))
    return oracle, oracle.baselines.focused(
        base, {*names, *(own.observation.imported if own.observation else base.packages)}
    )


def _empty_table(
    oracle: Oracle,
    base: Baseline,
    asked: Sequence[Requirement],
    sides: Sequence[Sequence[Release]],
    *,
    minors: bool,
) -> PairTable:
    subject, device = oracle.subject, oracle.prober.device
    rows, columns = (tuple(str(each.version) for each in side) for side in sides)
    needs = list(map(str, base.requirements)), subject.needs.uv.model_dump(), base.python.minor
    return PairTable(
        name=oracle.prober.id,
        title=subject.options.title or subject.name,
        packages=(name_of(asked[0]), name_of(asked[1])),
        ranges=(str(asked[0].specifier), str(asked[1].specifier)),
        minors=minors,
        rows=rows,
        columns=columns,
        marks=(Mark.UNKNOWN * len(columns),) * len(rows),
        runs=(),
        setting=digest(subject.code_digest, str(subject.symptom), needs, PLATFORM, device),
        device=device,
        platform=PLATFORM,
        requirements=() if subject.needs.installed else tuple(map(_without_version, base.active)),
        script=subject.scenario.source if subject.scenario else "",
    )


def _can_go_on(oracle: Oracle, base: Baseline, table: PairTable, earlier: PairTable) -> bool:
    """A folder's wheels can be built again under the same versions, so only the observations speak for them."""
    is_local = oracle.locker.index.sources.find_links or any(each.url for each in base.requirements)
    return (earlier.setting, earlier.packages) == (table.setting, table.packages) and not is_local


def _without_version(requirement: Requirement) -> str:
    return name_of(requirement) + (f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else "")


def _lies_within(part: PairTable, whole: PairTable) -> bool:
    """A look at a few cells must not replace the table."""
    # A table that was imported may have no script.
    is_same = whole.script == part.script if whole.script else whole.setting == part.setting
    ours, theirs = (
        {(name, each) for name, side in zip(t.packages, (t.rows, t.columns), strict=True) for each in side}
        for t in (part, whole)
    )
    return is_same and ours < theirs and part.ranges != whole.ranges
