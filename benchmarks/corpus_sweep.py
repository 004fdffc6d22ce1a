"""`python -m benchmarks.corpus_sweep [SCENARIO]...` runs every release of each axis, and records the histories."""

import sys
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

from benchmarks.corpus_data import CORPUS, Record, load_records, save_records
from triage.cli.progress import open_workbench
from triage.model.cause import Cause
from triage.model.finding import Cell
from triage.model.observation import Outcome
from triage.model.scenario import load_scenario
from triage.oracle.reproduction import reproduce
from triage.oracle.workbench import Choices, Workbench
from triage.questions.bisect import bisect
from triage.questions.missing_name import forecast
from triage.questions.question import Question
from triage.questions.source_clues import read_source
from triage.subjects.scenario import scenario_subject


def sweep(bench: Workbench, path: Path) -> Iterator[Record]:
    subject = scenario_subject(load_scenario(path), bench.snapshots)
    finding = bisect(bench, subject, Question(full=True, latest=False))
    oracle = bench.oracle(subject)
    base = oracle.baselines.reporter
    oracle, _ = reproduce(oracle, lambda: base.lock)
    for axis in finding.axes:
        if not (axis.has_boundary and axis.cells[axis.start].outcome is Outcome.BUG):
            continue
        versions = [each for each in axis.releases if axis.cells[each].cause is not Cause.NO_PYTHON]
        releases = [
            found for each in versions if (found := oracle.locker.index.release(axis.package, Version(each)))
        ]
        start = versions.index(axis.start)
        source = read_source(oracle, axis.package, releases, start)
        outcomes = "".join(_letter(axis.cells[each]) for each in versions)
        yield Record.of(
            path.stem,
            axis.package,
            outcomes,
            start,
            base.as_of,
            releases,
            base.python.version,
            source.clues(),
            forecast(oracle, axis.package, releases, start),
        )


def _letter(cell: Cell) -> str:
    if "older than the feature" in (cell.error or ""):
        return "f"
    return {Outcome.BUG: "x", Outcome.OTHER: "-", Outcome.UNAVAILABLE: "u"}.get(cell.outcome, "o")


def main() -> None:
    with open_workbench(Choices()) as bench:
        for path in list(map(Path, sys.argv[1:])) or sorted(CORPUS.glob("*.py")):
            swept = list(sweep(bench, path))
            save_records([*(each for each in load_records() if each.scenario != path.stem), *swept])


if __name__ == "__main__":
    main()
