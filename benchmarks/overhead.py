"""What a warm probe adds to the bare script, and the quickest commands."""

import time
from pathlib import Path
from statistics import median

from packaging.version import Version

from benchmarks.measuring import Rows, Triage, timed
from benchmarks.speed import ANSWER, QUESTION, SCRIPT, describe, install
from triage.model.progress import Progress
from triage.model.scenario import load_scenario
from triage.model.settings import load_settings
from triage.oracle.locker import Cell
from triage.oracle.workbench import Choices, Workbench
from triage.subjects.scenario import scenario_subject

_ROUNDS = 7


def measure(folder: Path) -> Rows:
    triage = Triage(folder)
    triage(*QUESTION)
    good, bad = ANSWER[-1], ANSWER[-2]
    pythons = {version: install(describe(triage, version), folder / version) for version in (good, bad)}
    (folder / "triage.toml").write_text("db = 'probes.sqlite'")
    extra: dict[bool, list[float]] = {False: [], True: []}
    bare = []
    with Workbench(load_settings(folder), Choices(jobs=1), Progress()) as bench:
        oracle = bench.oracle(scenario_subject(load_scenario(SCRIPT), bench.snapshots))
        for number, version in enumerate([good, good, bad, bad] * (1 + _ROUNDS // 2)):
            bare.append(timed([pythons[version], SCRIPT]))
            began = time.monotonic()
            pins = {"transformers": Version(version)}
            oracle.once(Cell(oracle.baselines.reporter, pins), "", purpose="again")
            if number >= 4:
                extra[number % 2 == 0].append(time.monotonic() - began - bare[-1])

    yield "Measure", "Median"
    yield "the bare script", f"{median(bare[4:]):.2f} s"
    yield "a probe of the same release adds", f"{median(extra[False]):.2f} s"
    yield "a probe of another release adds", f"{median(extra[True]):.2f} s"
    for name, arguments in (("a repeated `bisect`", QUESTION), ("`triage --help`", ("--help",))):
        yield (
            name,
            f"{median(timed([*triage.command, *arguments], triage.env) for _ in range(_ROUNDS)):.2f} s",
        )
