"""torch's CPU build, from an index on loopback that is laid out like PyTorch's."""

from contextlib import closing

import pytest
from packaging.tags import sys_tags

from tests.support.index import Index
from tests.support.packages import wheel
from tests.support.project import ranges
from tests.support.serving import Response

USES_BOTH = "import lib, torch\nprint('built for', torch.BUILD)\nlib.work()"


@pytest.fixture
def mirror(triage, index):
    index.publish("nvidia-cublas", "12.0", {"cublas.py": ""})
    for version in ("2.0", "2.1"):
        index.publish("torch", version, "BUILD = 'cuda'", requires=["nvidia-cublas==12.0"])
    index.history("lib", "oxo")
    with closing(Index()) as served:
        served.dated = False
        served.publish("torch", "2.1+cpu", "BUILD = 'cpu'")
        triage.env["TRIAGE_CPU_TORCH"] = served.url
        yield served


def builds(triage):
    return {log.split("built for ")[1].split()[0] for log in triage.logs()}


def test_no_cuda_library_is_installed(triage, mirror):
    triage.scenario("lib==1.1", "torch==2.1", code=USES_BOTH, options='axes = { lib = "" }')
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.0", "1.1", "1.1", "1.2")]
    assert builds(triage) == {"cpu"}
    assert not list(triage.cache.rglob("cublas.py"))
    assert any("CPU build" in note for note in finding["notes"])
    assert triage.json("bisect", "bug")["probes"] == 0
    assert "nvidia-cublas==12.0" in triage.json("lock", "bug")["requirements"]


@pytest.mark.slow
@pytest.mark.parametrize("why", ["unreachable", "no such build", "turned off", "an extension"])
def test_the_default_build_is_the_fallback(triage, index, mirror, why):
    needs = ["lib==1.1", "torch==2.0" if why == "no such build" else "torch==2.1"]
    if why == "unreachable":
        mirror.interfere = lambda request: Response(503)
    if why == "turned off":
        triage.env["TRIAGE_CPU_TORCH"] = "false"
    if why == "an extension":
        tag = next(tag for tag in sys_tags() if tag.interpreter == "py3")
        index.upload("kernels", "1.0", wheel("kernels", "1.0", {}, ["Requires-Dist: torch>=2"], str(tag)))
        needs.append("kernels==1.0")
    triage.scenario(*needs, code=USES_BOTH, options='axes = { lib = "" }')
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.0", "1.1", "1.1", "1.2")]
    assert builds(triage) == {"cuda"}
    assert not any("CPU build" in note for note in finding["notes"])
    if why in ("unreachable", "turned off"):
        assert len(mirror.requests) == (why == "unreachable")


def test_a_setting_that_is_no_address_is_refused(triage):
    triage.scenario("lib==1.1")
    assert "TRIAGE_CPU_TORCH" in triage.run("run", "bug", env={"TRIAGE_CPU_TORCH": "cpu"}, status=2).stderr
