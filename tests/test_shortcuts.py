"""What spares a search time where probes are dear: preloaded runs, held packages that move on, and cancelling."""

import os
import sys
import threading
from contextlib import closing

import pytest

from tests.support.packages import CODE
from tests.support.project import processes_with, ranges, wait_until
from triage.model.observation import Outcome, Result
from triage.oracle.loop import drive
from triage.process.supervisor import Supervisor, scratch_folder
from triage.search.strategy import Wanted

PARTS = range(160)
HEAVY = {f"heavy/part{n}.py": "" for n in PARTS} | {
    "heavy/__init__.py": "import os, time\ntime.sleep(1.5)\nIMPORTED_BY = os.getpid()\n"
    + "".join(f"import heavy.part{n}\n" for n in PARTS)
}
SAYS_HOW = (
    "import os, heavy, lib\nprint('plain' if heavy.IMPORTED_BY == os.getpid() else 'forked')\nlib.work()"
)
ONE_AXIS = 'axes = { lib = "" }'
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere nothing is preloaded")


def runs(triage, way):
    """The releases of lib that were run in this way."""
    query = "SELECT packages ->> 'lib' FROM observations JOIN locks ON lock = digest ORDER BY number"
    return {version for (version,), log in zip(triage.query(query), triage.logs(), strict=True) if way in log}


@pytest.mark.slow
@linux_only
def test_preloaded_runs_steer_and_plain_runs_decide(triage, index):
    index.publish("heavy", "1.0", HEAVY)
    index.history("lib", "ooooxxxxxooo")
    triage.scenario("lib==1.6", "heavy==1.0", code=SAYS_HOW, options=ONE_AXIS)
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.3", "1.4", "1.8", "1.9")]
    assert runs(triage, "plain") >= {"1.3", "1.4", "1.8", "1.9"}
    marked = {version for version, cell in finding["axes"][0]["cells"].items() if cell.get("preloaded")}
    assert "1.11" in marked == runs(triage, "forked") - runs(triage, "plain")
    assert triage.json("bisect", "bug", "--no-latest")["probes"] == 0
    assert not processes_with(str(triage.cache))


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("in_a_fork", ["o", "x", "-"])
def test_a_bug_that_preloading_changes_is_still_placed_exactly(triage, index, in_a_fork):
    index.publish("heavy", "1.0", HEAVY)
    for minor, state in enumerate("ooooxxxxxooo"):
        choice = "import os, heavy\nif heavy.IMPORTED_BY == os.getpid():\n from .plain import *\nelse:\n from .fork import *"
        files = {"__init__": choice, "plain": CODE[state], "fork": CODE[in_a_fork]}
        index.publish("lib", f"1.{minor}", {f"lib/{name}.py": code for name, code in files.items()})
    triage.scenario("lib==1.6", "heavy==1.0", code=SAYS_HOW, options=ONE_AXIS)
    finding = triage.json("bisect", "bug", "--no-latest")
    assert runs(triage, "forked")
    assert ranges(finding) == [("1.3", "1.4", "1.8", "1.9")]
    assert not finding["axes"][0].get("failure_rate")


@linux_only
def test_a_heavy_module_that_imports_the_package_under_search_is_left_to_each_run(triage, index):
    glue = "try:\n    import lib\nexcept ImportError:\n    lib = None"
    index.publish("heavy", "1.0", HEAVY | {"heavy/glue.py": glue})
    index.history("lib", "ooooxxxxxooo")
    code = SAYS_HOW.replace("heavy, lib", "heavy.glue").replace("lib.work", "heavy.glue.lib.work")
    triage.scenario("lib==1.6", "heavy==1.0", code=code, options=ONE_AXIS)
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.3", "1.4", "1.8", "1.9")]
    assert finding["axes"][0]["cells"]["1.11"]["preloaded"]


def publish_a_wall(index, states):
    """From 1.4 on, lib needs a newer engine than the report's, and does not declare it."""
    index.publish("engine", "1.0", "OLD = True")
    for minor, state in enumerate(states):
        if minor == 4:
            index.publish("engine", "2.0", "NEW = True")
        index.publish("lib", f"1.{minor}", "from engine import NEW\n" * (minor >= 4) + CODE[state])


@pytest.mark.slow
def test_a_held_package_moves_on_where_it_fails_later_releases(triage, index):
    publish_a_wall(index, "oxxxxxoo")
    triage.scenario("lib==1.2", "engine==1.0", options=ONE_AXIS)
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.0", "1.1", "1.5", "1.6")]
    cells = finding["axes"][0]["cells"]
    assert (cells["1.6"]["moved"], cells["1.1"].get("moved") or {}) == ({"engine": "2.0"}, {})
    (upgrade,) = (each["command"] for each in finding["options"] if "lib==1.6" in each["command"])
    assert "engine==2.0" in upgrade
    held = triage.json("bisect", "bug", "--no-latest", "--hold", "engine==1.0")
    assert ranges(held) == [("1.0", "1.1", "1.3", None)]


@pytest.mark.slow
def test_another_scenario_does_not_run_into_the_same_wall(triage, index):
    publish_a_wall(index, "oxxxxxxx")
    for name in ("first", "second"):
        code = f"import time, lib\ntime.sleep(1.5)\nprint('{name}')\nlib.work()"
        triage.scenario("lib==1.2", "engine==1.0", code=code, options=ONE_AXIS, name=name)

    def walls_met(name):
        before = len(triage.logs())
        assert ranges(triage.json("bisect", name, "--no-latest")) == [("1.0", "1.1", "1.7", None)]
        return sum("cannot import name 'NEW'" in log for log in triage.logs()[before:])

    assert walls_met("first") > walls_met("second") == 0


def test_a_probe_that_is_no_longer_needed_is_ended_and_leaves_no_result():
    word, has_begun = f"needless-{os.getpid()}", threading.Event()

    def probe(cell):
        if cell == "quick":
            has_begun.wait()
        else:
            with scratch_folder() as scratch:
                command = [sys.executable, "-uc", "print(); __import__('time').sleep(3600)", word]
                supervisor.run(
                    command,
                    scratch=scratch,
                    env={},
                    seconds=3600,
                    watch=lambda _: has_begun.set(),
                    cancellable=True,
                )
        return Result(Outcome.PASS)

    def strategy(results):
        if not results.known:
            raise Wanted(["quick", "endless"])
        if results.running:
            raise Wanted([], needless=["endless"])
        return list(results.known)

    with closing(Supervisor()) as supervisor:
        assert drive(strategy, probe, 2) == ["quick"]
        wait_until(lambda: not processes_with(word))
