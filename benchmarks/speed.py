"""padding_mask over transformers 4.31 to 4.35, by triage and by the ways that it replaces."""

import json
import shutil
import subprocess
import sys
from bisect import bisect_left
from functools import cache
from itertools import chain
from pathlib import Path
from statistics import median
from typing import Any

from uv import find_uv_bin

from benchmarks.measuring import SCENARIOS, Cost, Rows, Triage, costing, plain_variables, timed
from tests.support.project import ranges

SCRIPT = SCENARIOS / "bettertransformer_padding_mask.py"
QUESTION = ("bisect", SCRIPT, "--package", "transformers", "--range", ">=4.31,<4.36")
ANSWER = ["4.33.3", "4.34.0", "4.34.1", "4.35.0"]
_REPEATS = 3


def describe(triage: Triage, version: str) -> dict[str, Any]:
    """What someone would type to install this release with the dependencies of its time."""
    cell = triage("lock", SCRIPT, "--pin", f"transformers=={version}")
    direct = [
        line for line in cell["requirements"] if line.split("==")[0] in ("transformers", "optimum", "torch")
    ]
    return {
        "python": cell["interpreter"],
        "install": [*cell["uv_options"], *direct],
        "env": cell["uv_variables"],
    }


def install(cell: dict[str, Any], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for command in (
        ["venv", "-p", cell["python"], folder],
        ["pip", "install", "-p", folder, *cell["install"]],
    ):
        subprocess.run([find_uv_bin(), "--quiet", *command], env=plain_variables() | cell["env"], check=True)
    return folder / "bin" / "python"


def _plain_bisection(cells: dict[str, Any], reported: str, folder: Path) -> tuple[list[str], int]:
    @cache
    def fails(version: str) -> bool:
        python = install(cells[version], folder)
        return subprocess.run([python, SCRIPT], env=plain_variables(), capture_output=True).returncode != 0

    releases = list(cells)
    start, last = releases.index(reported), len(releases) - 1
    if [fails(releases[position]) for position in (0, start, last)] != [False, True, False]:
        return [], 3
    broke = bisect_left(releases, True, 1, start, key=fails)
    fixed = bisect_left(releases, True, start + 1, last, key=lambda version: not fails(version))
    return [releases[n] for n in (broke - 1, broke, fixed - 1, fixed)], fails.cache_info().currsize


def _nox_matrix(cells: dict[str, Any], folder: Path) -> list[str]:
    report, noxfile = folder / "report.json", Path(__file__).with_name("every_release.py")
    variables = plain_variables() | {"CELLS": json.dumps(cells), "SCRIPT": str(SCRIPT)}
    timed(
        [sys.executable, "-m", "nox", "-f", noxfile, "--envdir", folder / "nox", "--report", report],
        variables,
    )
    sessions, releases = json.loads(report.read_text())["sessions"], list(cells)
    bad = [n for n, session in enumerate(sessions) if session["result"] != "success"]
    return (releases[max(bad[0] - 1, 0) : bad[-1] + 2]) if bad else []


def measure(folder: Path) -> Rows:
    def row(name: str, found: object, runs: int, cost: Cost) -> tuple[object, ...]:
        return (
            name,
            "yes" if found == ANSWER else f"no: {found}",
            runs,
            f"{cost.seconds:.1f} s",
            f"{cost.disk / 1e6:,.0f} MB",
        )

    triage = Triage(folder)
    (axis,) = triage(*QUESTION, "--full")["axes"]
    cells = {version: describe(triage, version) for version in axis["releases"]}
    for cell in cells.values():
        install(cell, folder / "plain")
    shutil.rmtree(folder / "plain")

    yield "Way", "Right", "Runs", "Time", "Peak disk, besides downloads"
    for name, is_cold, options in (
        ("cold", True, ()),
        ("warm", False, ()),
        ("warm, one job", False, ("-j", 1)),
    ):
        costs = []
        for _ in range(_REPEATS):
            triage.forget(cache=is_cold)
            with costing(folder) as cost:
                finding = triage(*QUESTION, *options)
            costs.append(cost)
        middle = sorted(costs, key=lambda each: each.seconds)[_REPEATS // 2]
        yield row(
            f"triage, {name}", list(chain(*ranges(finding))), finding["probes"] + finding["repeats"], middle
        )
    with costing(folder) as cost:
        found, steps = _plain_bisection(cells, axis["start"], folder / "plain")
    yield row("plain bisection", found, steps, cost)
    with costing(folder) as cost:
        found = _nox_matrix(cells, folder)
    yield row("nox matrix", found, len(cells), cost)
    pythons = [install(cells[version], folder / version) for version in ANSWER]
    bare = [median([timed([python, SCRIPT]) for _ in range(_REPEATS + 1)][1:]) for python in pythons]
    yield "the limit, one after another", "", len(bare), f"{sum(bare):.1f} s", ""
