"""Probes over the whole history of transformers, with no range given."""

from pathlib import Path

from benchmarks.measuring import SCENARIOS, Rows, Triage
from tests.support.project import ranges

ANSWERS = {
    "bettertransformer_padding_mask": [("4.33.3", "4.34.0", "4.34.1", "4.35.0")],
    "deepspeed_llama_kernel_inject": [
        ("4.37.2", "4.38.0", "4.38.1", "4.38.2"),
        ("4.38.2", "4.39.0", "4.39.2", "4.39.3"),
    ],
}


def measure(folder: Path) -> Rows:
    yield "Scenario", "Releases", "Right", "Probes", "Repeats"
    for name, answer in ANSWERS.items():
        finding = Triage(folder)(
            "bisect", SCENARIOS / f"{name}.py", "--package", "transformers", "--no-latest"
        )
        right = "yes" if ranges(finding) == answer else f"no: {ranges(finding)}"
        yield name, len(finding["axes"][0]["releases"]), right, finding["probes"], finding["repeats"]
