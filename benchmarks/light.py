"""Bugs in packages that need no torch, each axis from an empty database."""

import tomllib
from pathlib import Path
from statistics import median

from benchmarks.measuring import Rows, Triage, costing
from tests.support.project import ranges

CASES = Path(__file__).with_name("cases")


def measure(folder: Path) -> Rows:
    yield "Axis", "Releases", "Right", "Probes", "Repeats", "Time, warm"
    triage, counts = Triage(folder), []
    for axis in tomllib.loads((CASES / "answers.toml").read_text())["axis"]:
        holds = [f"--hold={pin}" for pin in axis.get("hold", ())]
        question = (
            "bisect",
            CASES / axis["script"],
            "--package",
            axis["package"],
            "--range",
            axis["range"],
            *holds,
        )
        triage(*question)
        triage.forget()
        with costing(folder) as cost:
            finding = triage(*question)
        found = [[side or "" for side in span] for span in ranges(finding)]
        right = "yes" if found == axis["ranges"] else f"no: {found}"
        counts.append(finding["probes"])
        size = len(finding["axes"][0]["releases"])
        yield axis["package"], size, right, counts[-1], finding["repeats"], f"{cost.seconds:.1f} s"
    yield "median", "", "", median(counts), "", ""
