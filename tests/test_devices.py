"""Giving GPUs to probes. Only `nvidia-smi` is a fake."""

import json
import os
import tempfile
from itertools import combinations

import pytest

from tests.support.packages import CODE
from triage.probe.devices import Gpu, find_gpus, reserve

HOLDS_ITS_CARDS = """
    import json, os, time
    began = time.time()
    time.sleep(0.4)
    print(json.dumps([os.environ["CUDA_VISIBLE_DEVICES"].split(","), began, time.time()]))
"""


@pytest.fixture
def cards(triage):
    def install(*memory_used):
        rows = [
            f"{n}, GPU-{letter * 4}, Fake A100, 550.54, 8.0, 00000000:0{n}:00.0, {used}, 40000"
            for n, (letter, used) in enumerate(zip("abc", memory_used, strict=False))
        ]
        triage.write("bin/nvidia-smi", "#!/bin/sh\n" + "".join(f"echo '{row}'\n" for row in rows)).chmod(
            0o755
        )
        triage.env["PATH"] = f"{triage.folder / 'bin'}:{triage.env['PATH']}"
        triage.env.pop("CUDA_VISIBLE_DEVICES", None)

    return install


@pytest.mark.parametrize(
    ("visible", "indexes"), [("2,0", "20"), ("GPU-bb", "1"), ("", ""), ("-1", ""), ("0,7,1", "0")]
)
def test_cuda_visible_devices_is_honoured(triage, cards, monkeypatch, visible, indexes):
    cards(0, 0, 0)
    monkeypatch.setenv("PATH", triage.env["PATH"])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert "".join(gpu.index for gpu in find_gpus()) == indexes


@pytest.mark.slow
def test_no_two_probes_share_a_card_even_across_processes(triage, index, cards):
    cards(0, 0, 0)
    index.history("lib", "oooo")
    for count in (1, 2):
        options = f'gpu = "required"\ngpus = {count}\nsymptom = {{ exception = "TypeError" }}'
        triage.scenario(
            "lib==1.0", code=f"{HOLDS_ITS_CARDS}    # {count}", options=options, name=f"on{count}"
        )
    running = [
        triage.start("bisect", name, "--full", "--jobs", "4", "--json", env={"TRIAGE_CACHE": f"cache-{name}"})
        for name in ("on1", "on2")
    ]
    assert [triage.result(each)["probes"] for each in running] == [4, 4]
    rows = triage.query("SELECT log, hardware FROM observations")
    assert {hardware for _, hardware in rows} == {"Fake A100, driver 550.54, compute capability 8.0"}
    uses = [json.loads(log) for log, _ in rows]
    assert {len(held) for held, *_ in uses} == {1, 2}
    together = [(a[0], b[0]) for a, b in combinations(uses, 2) if a[1] < b[2] and b[1] < a[2]]
    assert all(set(one).isdisjoint(other) for one, other in together)


@pytest.mark.slow
def test_a_gpu_result_stands_beside_the_cpus_and_outranks_it(triage, index, cards):
    index.history("lib", "xo")
    triage.scenario("lib==1.0", options='gpu = "stand-in"')
    assert triage.json("bisect", "bug")["axes"][0]["cells"]["1.1"]["outcome"] == "clear"
    cards(0)
    triage.json("bisect", "bug")
    finding = triage.json("bisect", "bug", env={"CUDA_VISIBLE_DEVICES": ""})
    cell = finding["axes"][0]["cells"]["1.1"]
    assert (cell["outcome"], cell["device"], cell["cpu_outcome"]) == ("pass", "cuda", "clear")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("used", "message", "outcome"),
    [
        (0, "no kernel image is available", "unavailable"),
        (39000, "out of memory", None),
        (0, "out of memory", "bug"),
    ],
)
def test_a_fault_of_the_card_is_never_the_bug(triage, index, cards, used, message, outcome):
    cards(used)
    index.history("lib", "o")
    options = 'gpu = "required"\nsymptom = { exception = "RuntimeError" }'
    triage.scenario("lib==1.0", code=f"raise RuntimeError('CUDA error: {message}')", options=options)
    if outcome:
        assert triage.json("run", "bug")["outcome"] == outcome
    else:
        assert "another program" in triage.run("run", "bug", status=3).stderr
    assert len(triage.observed()) == (outcome == "bug")


def test_the_sandbox_is_given_only_the_assigned_card(triage, cards, sandbox, monkeypatch, tmp_path):
    from triage.model.settings import SandboxTable
    from triage.probe.sandbox import sandboxed

    cards(0, 0, 0)
    monkeypatch.setenv("PATH", triage.env["PATH"])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    command = sandboxed(
        ["true"], SandboxTable(), scratch=tmp_path, writable=(), readable=(), cards=find_gpus()
    )
    assert {word for word in command if word.startswith("/dev/nvidia") and word[-1].isdigit()} == {
        "/dev/nvidia1"
    }


@pytest.mark.slow
def test_a_build_that_is_too_old_for_the_card_gets_the_stand_in(triage, index, cards):
    cards(0)
    old = "import os\nif os.environ['TRIAGE_DEVICE'] == 'cuda':\n    raise RuntimeError('no kernel image is available')\n"
    warns = "print('A100 is not compatible with the current PyTorch installation')\n"
    index.publish("lib", "1.0", old + CODE["o"])
    index.publish("lib", "1.1", warns + CODE["x"])
    triage.scenario("lib==1.1", options='gpu = "stand-in"')
    cells = triage.json("bisect", "bug")["axes"][0]["cells"].values()
    assert [(cell["outcome"], cell["device"]) for cell in cells] == [("clear", "cpu"), ("bug", "cuda")]


def test_a_release_that_wants_a_gpu_on_a_cpu_does_not_fail_in_another_way(triage, index):
    index.publish(
        "lib", "1.0", "raise RuntimeError('CUDA driver version is insufficient for CUDA runtime version')"
    )
    triage.scenario("lib==1.0", options='gpu = "stand-in"')
    done = triage.json("run", "bug")
    assert (done["outcome"], done["message"][:11]) == ("unavailable", "needs a GPU")
    assert [triage.json("bisect", "bug")["probes"], len(triage.observed())] == [0, 1]


@pytest.mark.slow
def test_a_probe_gets_its_cards_by_number(triage, index, cards):
    cards(30000, 0)
    index.history("lib", "o")
    triage.scenario("lib==1.0", code=HOLDS_ITS_CARDS, options='gpu = "required"')
    assert json.loads(triage.json("run", "bug")["log"])[0] == ["1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "visible", "words"),
    [
        (
            'case "$1" in *compute_cap*) exit 2;; esac; echo "0, GPU-a, K80, 470.1, 0, 00:1, 0, 9"',
            "0",
            "K80, driver 470.1",
        ),
        ('echo "0, GPU-a, A100, 550.1, 8.0, 00:1, 0, 9"', "MIG-1234", "names a MIG slice"),
        ("echo Driver/library version mismatch; exit 18", "0", "version mismatch"),
    ],
)
def test_doctor_finds_an_old_card_and_says_why_there_is_none(triage, cards, script, visible, words):
    cards()
    triage.write("bin/nvidia-smi", f"#!/bin/sh\n{script}\n")
    checks = triage.json("doctor", env={"CUDA_VISIBLE_DEVICES": visible})["checks"]
    assert words in next(each["detail"] for each in checks if each["name"] == "gpus")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become a second user")
def test_a_second_user_can_take_a_card_that_the_first_has_used(monkeypatch):
    card = Gpu("0", "GPU-a", "", "", "", "", False)
    with tempfile.TemporaryDirectory(dir="/tmp") as shared:
        os.chmod(shared, 0o1777)
        monkeypatch.setattr(tempfile, "tempdir", shared)
        for user in (60001, 60002):
            os.seteuid(user)
            try:
                with reserve([card], 1, pytest.fail) as taken:
                    assert taken == [card]
            finally:
                os.seteuid(0)
