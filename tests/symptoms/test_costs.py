"""Time and memory as the symptom, with real processes. The steps are large, so that a busy machine cannot hide them."""

import pytest
from playwright.sync_api import expect

from tests.support.project import CALLS_LIB, ranges

BURN = """
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""
CHILD = "subprocess.run([sys.executable, '-c', 'import lib; lib.burn({})'])"


def slow(triage, *arguments):
    return triage.json("bisect", *(arguments or ["bug"]), "--symptom", "slow", "--no-latest")


@pytest.mark.slow
def test_a_step_is_placed_measured_profiled_and_plotted(triage, releases, open_page):
    releases("burn(0.03)", "burn(0.03)", "burn(0.3)", "burn(0.3)", "burn(0.03)", top=BURN)
    triage.scenario("lib==1.2")
    finding = slow(triage)
    (axis,) = finding["axes"]
    assert ranges(finding) == [("1.1", "1.2", "1.3", "1.4")]
    measure = axis["cells"]["1.2"]["measure"]
    assert (measure["value"], measure["unit"], measure["runs"] > 2) == (
        pytest.approx(0.3, rel=0.3),
        "s",
        True,
    )
    assert [jump["gains"][0]["function"] for jump in axis["jumps"]] == ["burn in lib/__init__.py"] * 2
    assert [each["changes"] for each in finding["options"]] == [{"lib": "1.4"}, {"lib": "1.1"}]
    again = slow(triage)
    assert (again["probes"], again["repeats"], again["headline"]) == (0, 0, finding["headline"])
    triage.run("site", "--no-catalogue")
    page = open_page(triage.folder / "site/bugs/bug.html")
    expect(page.locator("svg.plot .bug rect")).to_have_count(2)
    low, high = (page.locator(f"svg.plot .{each} rect").first.bounding_box() for each in ("pass", "bug"))
    assert high["height"] > 4 * low["height"]
    assert "triage run bug --symptom slow --pin lib==1.1" in page.content()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cheap", "dear"),
    [
        ("time.sleep(0.03)", "time.sleep(0.4)"),
        (CHILD.format(0.03), CHILD.format(0.4)),
        ("burn(0.6) @@ burn(0.03)", "burn(0.6) @@ burn(0.2)"),
    ],
    ids=["waiting", "in a child", "behind a slow import"],
)
def test_no_kind_of_time_escapes(triage, releases, cheap, dear):
    releases(cheap, dear, top=BURN)
    triage.virtualenv("lib")
    triage.write("job.py", CALLS_LIB)
    assert ranges(slow(triage, "job.py")) == [("1.0", "1.1", "1.1", None)]


@pytest.mark.slow
def test_a_slower_import_is_a_finding_of_its_own(triage, releases):
    releases("burn(0.03)", "burn(0.4) @@ burn(0.03)", "burn(0.4) @@ burn(0.3)", top=BURN)
    triage.scenario("lib==1.1")
    assert "× slower to import in lib 1.1" in slow(triage)["headline"].partition(";")[0]
    triage.scenario("lib==1.2")
    assert triage.json("run", "bug", "--symptom", "slow", "--pin", "lib==1.1")["outcome"] == "pass"
    first, *rest = slow(triage)["headline"].split("; ")
    assert (first.endswith("× slower in lib 1.2"), rest[-1].endswith("slower to import in lib 1.1")) == (
        True,
        True,
    )


@pytest.mark.slow
def test_neither_a_first_runs_compiling_nor_an_early_crash_makes_a_step(triage, releases):
    cache = "os.path.expanduser('~/compiled')"
    compiling = f"os.path.exists({cache}) or (burn(0.5), open({cache}, 'w').close()); burn(0.1)"
    releases("raise ValueError", "burn(0.1)", compiling, top=BURN)
    triage.scenario("lib==1.2")
    finding = slow(triage)
    assert (finding["verdict"], ranges(finding), finding["options"]) == ("not-reproduced", [], [])
    assert finding["axes"][0]["cells"]["1.0"]["outcome"] == "other"


@pytest.mark.slow
def test_memory_is_added_up_over_processes_and_two_steps_are_both_told(triage, releases):
    holder = "[sys.executable, '-c', 'import time; held = b\"x\" * 40 * 10**6; time.sleep(1)']"
    crowd = f"[each.wait() for each in [subprocess.Popen({holder}) for _ in range(4)]]"
    releases("pass", "return b'x' * 40 * 10**6", "return b'x' * 40 * 10**6", crowd)
    triage.scenario("lib==1.3")
    finding = triage.json("bisect", "bug", "--symptom", "memory")
    assert ranges(finding) == [("1.2", "1.3", "1.3", None)]
    assert finding["axes"][0]["cells"]["1.3"]["measure"]["value"] > 160
    assert finding["headline"].endswith("× more memory in lib 1.1")
    blamed = triage.json("blame", "bug", "--symptom", "memory", "--good", "1.1")
    assert [each["first_bad"] for each in blamed["culprits"]] == ["1.3"]


@pytest.mark.slow
def test_a_step_below_the_factor_is_none(triage, releases):
    releases(*(f"return b'x' * {size} * 10**6" for size in (50, 110)))
    triage.scenario("lib==1.1", options='symptom = { kind = "memory", factor = 3 }')
    assert ranges(triage.json("bisect", "bug")) == []
    assert ranges(triage.json("bisect", "bug", "--factor", "1.5")) == [("1.0", "1.1", "1.1", None)]


@pytest.mark.slow
def test_a_cards_memory_counts(triage, releases):
    """Only nvidia-smi is a fake: it tells what the script says that it holds."""
    held = triage.write("held", "0")
    row = f"0, GPU-memory, Fake, 550, 8.0, 00000000:00:00.0, $(cat {held}), 40000"
    triage.write("bin/nvidia-smi", f'#!/bin/sh\necho "{row}"\n').chmod(0o755)
    triage.env |= {"PATH": f"{triage.folder / 'bin'}:{triage.env['PATH']}", "CUDA_VISIBLE_DEVICES": "0"}
    hold = f"def hold(size): open({str(held)!r}, 'w').write(size)"
    releases(*(f"hold('{size}'); time.sleep(1); hold('0')" for size in (100, 900)), top=hold)
    triage.scenario("lib==1.1", options='gpu = "required"\nsymptom = { kind = "memory" }')
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.0", "1.1", "1.1", None)]
    assert finding["reporter"]["cell"]["measure"]["value"] > 900


@pytest.mark.slow
def test_a_slow_test_suite_is_put_on_the_package_in_which_its_time_goes(triage, index, releases):
    index.mirror("pytest")
    releases("burn(0.03)", "burn(1.5)", top=BURN)
    releases("pass", "pass", package="aside")
    triage.virtualenv("lib", "aside", "pytest")
    triage.write("test_it.py", "import aside, lib\ndef test_it():\n    lib.work()")
    finding = triage.json("bisect", "--symptom", "slow", "--", "pytest")
    assert (finding["axes"][0]["package"], ranges(finding)) == ("lib", [("1.0", "1.1", "1.1", None)])
    assert triage.query('SELECT 1 FROM locks WHERE packages LIKE \'%"aside": "1.0"%\'') == []


def test_a_window_in_which_all_is_well_does_not_clear_the_reporter(triage, releases):
    releases("pass", "pass", "return b'x' * 10**8")
    triage.scenario("lib==1.2")
    finding = triage.json("bisect", "bug", "--symptom", "memory", "--range", "<1.2")
    assert finding["headline"] == "it shows as reported, but not in the releases of lib that were run"
