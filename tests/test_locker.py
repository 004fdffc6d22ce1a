"""What the locker makes of a cell: pins that rule each other out, the releases in a mixture, and Python's patches."""

from dataclasses import replace

import pytest
from packaging.version import Version

from tests.support.packages import CODE
from tests.support.project import ranges
from tests.support.questions import blamed
from tests.support.simulation import machine_in
from tests.support.worlds import World
from triage.findings.affected import standing
from triage.model.environment import Environment
from triage.oracle.locker import Cell
from triage.questions.bisect import bisect
from triage.questions.question import Question


@pytest.fixture
def at_odds(index):
    index.history("base", "oox")
    index.publish("lib", "1.0", "from base import work", requires=["base<1.2"])


def test_pins_that_rule_each_other_out_can_be_run(triage, at_odds):
    triage.scenario("lib==1.0", "base==1.0")
    done = triage.json("run", "bug", "--pin", "lib==1.0", "--pin", "base==1.2")
    assert (done["packages"], done["exception"]) == ({"base": "1.2", "lib": "1.0"}, "TypeError")
    assert "rule each other out" in done["notes"][0]


def test_a_scenario_whose_pins_rule_each_other_out_is_bisected(triage, at_odds):
    triage.scenario("lib==1.0", "base==1.2")
    finding = triage.json("bisect", "bug", "--package", "base", "--no-latest")
    assert ranges(finding) == [("1.1", "1.2", "1.2", None)]
    assert finding["options"][0]["command"] == "pip install base==1.1"
    assert any("installed all the same" in note for note in finding["notes"])


def test_a_release_that_needs_what_does_not_exist_is_still_unavailable(triage, index):
    index.publish("lib", "1.0", "o")
    index.publish("lib", "1.1", CODE["o"], requires=["nowhere"])
    triage.scenario("lib==1.0")
    assert triage.json("run", "bug", "--pin", "lib==1.1")["outcome"] == "unavailable"


def needing_a_newer_addon():
    states = {"lib": {"1.0.0": "o", "1.1.0": "x"}, "addon": {f"1.{n}.0": "o" for n in range(6)}}
    needs = {("lib", "1.1.0"): ("addon", "1.1.0", "1.5.0")}
    return World(1, states, needs, ("lib",), {"lib": "1.1.0", "addon": "1.3.0"}, False, 1.0, False, 0, None)


def test_a_package_that_makes_room_in_a_mixture_takes_the_other_sides_release():
    with machine_in(needing_a_newer_addon()) as machine:
        oracle = machine.ask(lambda bench: bench.oracle(machine.command({"lib": "1.0.0", "addon": "1.0.0"})))
        good = oracle.baselines.reporter
        bad = replace(good.lock, packages=machine.world.reporter)
        lock = oracle.locker.lock(Cell(good, {"lib": Version("1.1.0")}, lender=bad))
        assert lock.packages == machine.world.reporter


def test_blame_does_not_name_a_package_that_only_comes_along():
    with machine_in(needing_a_newer_addon()) as machine:
        found, false = blamed(machine, {"lib": "1.0.0", "addon": "1.0.0"})
        assert (found.headline, false) == ("caused by lib 1.1.0 (1.0.0 works)", [])


def test_blame_names_the_package_that_comes_along_where_that_is_the_cause():
    states = {"lib": {"1.0.0": "o", "1.1.0": "o"}, "addon": {f"1.{n}.0": "ox"[n > 0] for n in range(6)}}
    world = replace(needing_a_newer_addon(), seed=2, states=states, culprits=("addon",))
    with machine_in(replace(world, states=dict(reversed(states.items())))) as machine:
        found, false = blamed(machine, {"lib": "1.0.0", "addon": "1.0.0"})
        assert (found.headline, false) == ("caused by addon 1.1.0 (1.0.0 works)", [])


def on_pythons(pythons):
    """The bug needs one of the Pythons that are marked x. The reporter has the last."""
    world = World(
        1,
        {"lib": {"1.0.0": "x"}},
        {},
        ("lib",),
        {"lib": "1.0.0"},
        False,
        1.0,
        False,
        0,
        None,
        pythons=pythons,
    )
    with machine_in(world) as machine:
        return machine.ask(lambda bench: bisect(bench, machine.subject(), Question(["python"], latest=False)))


def test_a_bug_is_placed_among_the_patch_releases_of_python():
    patches = {f"3.12.{n}": "ox"[n >= 4] for n in range(8)}
    finding = on_pythons({"3.10.9": "o", "3.11.2": "o", "3.11.7": "o", **patches})
    assert finding.headline.startswith("broke in python 3.12.4;")
    assert finding.notes == ()
    assert "3.11.2" not in finding.axes[0].releases
    finding = replace(finding, saved=True, axes=(replace(finding.axes[0], held={}),))
    standings = [
        standing(finding, Environment.of({"lib": "1.0.0"}, each)) for each in ("3.12.3", "3.12.4", "3.12.9")
    ]
    assert [each == "good" for each in standings] == [True, False, False]


def test_the_answer_says_where_the_patch_releases_could_not_be_had():
    finding = on_pythons({"3.11.7": "o", "3.12.4": "x"})
    assert finding.headline.startswith("broke in python 3.12;")
    assert finding.notes == (
        "No Python between 3.11.7 and 3.12.4 could be had, so the change may lie in one of those.",
    )
