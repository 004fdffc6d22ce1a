"""Planted steps in time and memory, searched by the real command while another process loads the machine."""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.measuring import Rows
from tests.support.index import Index
from tests.support.packages import CODE
from tests.support.project import Project, edges

_RELEASES = 16
# Busy in bursts, with arithmetic and with copies that empty the processor's caches.
_LOAD = """
import random, time
while True:
    end = time.monotonic() + random.uniform(0.1, 3)
    while time.monotonic() < end:
        sum(range(10**5)), bytearray(20 * 10**6)
    time.sleep(random.uniform(0, 1))
"""
_WORK = {
    "slow": "def work():\n    for n in range(int({} * 2_000_000)):\n        n * n\n",
    "memory": "def work():\n    return b'x' * int({} * 60e6 - 10e6)\n",
}
_TRIALS = (
    ("error", 1, 10),
    ("slow", 5, 10),
    ("memory", 5, 10),
    ("slow", 1.5, 100),
    ("slow", 1, 100),
    ("memory", 1.5, 100),
    ("memory", 1, 100),
)


def _search(folder: Path, kind: str, factor: float, seed: int) -> dict[str, Any]:
    """The same seed puts the step and the reporter at the same place, whatever the kind."""
    chance = random.Random(seed)
    step = chance.randrange(1, _RELEASES)
    with closing(Index()) as index, closing(Project(folder, index.url)) as triage:
        for minor in range(_RELEASES):
            is_bad = minor >= step
            code = CODE["ox"[is_bad]] if kind == "error" else _WORK[kind].format(factor if is_bad else 1)
            index.publish("lib", f"1.{minor}", code)
        triage.scenario(f"lib==1.{chance.randrange(step, _RELEASES)}")
        finding = json.loads(triage.run("bisect", "bug", "--symptom", kind, "--no-latest", "--json").stdout)
    found = [span for axis in finding["axes"] for span in edges(axis) if span[0] or span[3]]
    return {
        "is_exact": found == [(f"1.{step - 1}", f"1.{step}", f"1.{_RELEASES - 1}", None)],
        "has_boundary": bool(found),
        "is_inconclusive": finding["verdict"] == "inconclusive",
        "runs": finding["probes"] + finding["repeats"],
    }


def measure(folder: Path) -> Rows:
    yield "Symptom", "Step", "Searches", "Placed exactly", "Another boundary", "Inconclusive", "Mean runs"
    with subprocess.Popen([sys.executable, "-c", _LOAD]) as load, ThreadPoolExecutor(2) as pool:
        try:
            for kind, factor, count in _TRIALS:
                places = [folder / f"{kind}-{factor}-{seed}" for seed in range(count)]
                found = list(pool.map(_search, places, [kind] * count, [factor] * count, range(count)))
                has_step = kind == "error" or factor > 1
                exact = sum(each["is_exact"] for each in found) * has_step
                yield (
                    kind,
                    "an exception" if kind == "error" else f"{factor}×" if has_step else "none",
                    count,
                    exact if has_step else "",
                    sum(each["has_boundary"] for each in found) - exact,
                    sum(each["is_inconclusive"] for each in found),
                    f"{mean(each['runs'] for each in found):.1f}",
                )
        finally:
            load.kill()
