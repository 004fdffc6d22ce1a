"""On a real card: `pytest -m gpu`. It needs no network, and the probes use the torch that this Python has."""

import importlib.util
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.project import ranges

TORCH = importlib.util.find_spec("torch")
pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not (TORCH and shutil.which("nvidia-smi")), reason="needs nvidia-smi and torch"),
]
WORK = "import os, time, torch\nDEVICE = os.environ['TRIAGE_DEVICE']\ndef work():\n    {}\n"
ON_A_CARD = 'gpu = "required"\ntimeout = 120'


@pytest.fixture
def releases(triage, index):
    """Each is one line of `work`. A tiny wheel puts this machine's torch on the probe's path."""
    index.publish("own-torch", "1.0", {"own_torch.pth": f"{Path(TORCH.origin).parents[1]}\n"})
    del triage.env["CUDA_VISIBLE_DEVICES"]
    triage.env |= {
        name: os.environ[name] for name in ("CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH") if name in os.environ
    }

    def publish(*lines):
        for minor, line in enumerate(lines):
            index.publish("lib", f"1.{minor}", WORK.format(line), requires=["own-torch"])

    return publish


def test_a_probe_sees_only_its_card_and_one_on_the_cpu_sees_none(triage, releases):
    releases("print('cards', torch.cuda.device_count(), (torch.ones(2, device=DEVICE) + 1).device.type)")
    triage.scenario("lib==1.0", options=ON_A_CARD)
    triage.scenario("lib==1.0", name="plain")
    assert "cards 1 cuda" in triage.json("run", "bug")["log"]
    assert "cards 0 cpu" in triage.json("run", "plain")["log"]
    assert "compute capability" in json.dumps(triage.query("SELECT hardware FROM observations"))


def test_more_memory_on_the_card_is_placed(triage, releases):
    releases(
        *(
            f"held = torch.ones({size} * 10**8, dtype=torch.uint8, device=DEVICE); time.sleep(2)"
            for size in (1, 80)
        )
    )
    triage.scenario("lib==1.1", options=f'{ON_A_CARD}\nsymptom = {{ kind = "memory", factor = 2 }}')
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.0", "1.1", "1.1", None)]
    assert finding["reporter"]["cell"]["measure"]["value"] > 7000


def test_a_cuda_error_is_neither_the_bug_nor_a_pass(triage, releases):
    releases(
        "torch.ones(2, device=DEVICE)[torch.tensor([5], device=DEVICE)].sum().item()",
        "torch.ones(2, device=DEVICE).sum().item()",
        "torch.ones(2, device=DEVICE) @ torch.ones(3, device=DEVICE)",
    )
    triage.scenario("lib==1.2", options=ON_A_CARD)
    cells = triage.json("bisect", "bug", "--full", "--no-latest")["axes"][0]["cells"]
    assert [cell["outcome"] for cell in cells.values()] == ["other", "pass", "bug"]
    assert "CUDA error" in cells["1.0"]["error"]
