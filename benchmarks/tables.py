"""How often a grid's inferred cells are right, and for how many probes."""

import random
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.measuring import Rows, Triage
from tests.support.index import Index
from tests.support.project import Project
from triage.model.files import bundled
from triage.model.pair_table import PairTable, Versions
from triage.oracle.loop import together
from triage.store.pair_tables import read_table

_SIDE = 30
_STEPS = (
    0,
    0,
    0,
    2,
    2,
    3,
    7,
    7,
    7,
    7,
    8,
    9,
    9,
    14,
    14,
    14,
    15,
    15,
    19,
    19,
    19,
    19,
    22,
    22,
    23,
    26,
    26,
    26,
    28,
    28,
)
_SAMPLE = 20


def measure(folder: Path) -> Rows:
    yield "Grid", "Cells checked", "Right", "Probes"
    yield planted(folder)
    yield real_pair(Triage(folder))
    yield bundled_sample(Triage(folder))


def planted(folder: Path) -> tuple[object, ...]:
    with closing(Index()) as index, closing(Project(folder / "planted", index.url)) as project:
        for minor, needed in zip(range(_SIDE), _STEPS, strict=True):
            index.publish("base", f"1.{minor}", f"LEVEL = {minor}")
            index.publish("addon", f"1.{minor}", f"import base\nassert base.LEVEL >= {needed}")
        project.scenario("base", "addon", code="import addon")
        found = project.result(
            project.start("grid", "bug", "--package", "base", "--package", "addon", "--json")
        )
    right = 0
    for versions, works in _works(found).items():
        base, addon = (int(version.partition(".")[2]) for version in versions)
        right += works == (base >= _STEPS[addon])
    return "Planted, 30 × 30 with a stepped edge", len(found["cells"]), right, found["probes"]


def real_pair(triage: Triage) -> tuple[object, ...]:
    script = Path(__file__).with_name("cases") / "client_app.py"
    asked = "grid", script, "--package", "starlette>=0.21,<0.48", "--package", "httpx>=0.20,<0.29", "--minors"
    traced, full = triage(*asked), triage(*asked, "--full")
    right = sum(
        ours["outcome"] == true["outcome"] for ours, true in zip(traced["cells"], full["cells"], strict=True)
    )
    probes = f"{traced['probes']}, and {full['probes']} more for --full"
    return "starlette × httpx, against --full", len(full["cells"]), right, probes


def bundled_sample(triage: Triage) -> tuple[object, ...]:
    tables = map(read_table, sorted(bundled("db").glob("tables/*.json")))
    inferred = [(table, at, mark.works) for table in tables for at, mark in table.cells() if mark.is_inferred]

    def check(cell: tuple[PairTable, Versions, bool]) -> tuple[bool, int]:
        table, versions, works = cell
        pins = (
            f"--package={name}=={version}" for name, version in zip(table.packages, versions, strict=True)
        )
        found = triage("grid", table.name, *pins, "--afresh")
        outcome = found["cells"][0]["outcome"]
        if not (agrees := outcome == ("pass" if works else "bug")):
            print(f"{table.name} {versions}: {outcome}, {found['cells'][0]['error']}")
        return agrees, found["probes"]

    right, probes = map(sum, zip(*together(check, random.sample(inferred, _SAMPLE), at_once=2), strict=True))
    return (
        f"The bundled tables: a random sample of their {len(inferred):,} inferred cells",
        _SAMPLE,
        right,
        probes,
    )


def _works(found: Any) -> dict[Versions, bool]:
    return {tuple(cell["versions"]): cell["outcome"] == "pass" for cell in found["cells"]}
