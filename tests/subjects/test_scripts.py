"""A script with no header, in the user's own environment, with no package named."""

import json
import subprocess

import pytest

from tests.support.packages import CODE
from tests.support.project import CALLS_LIB, edges, ranges

MISSES_A_NAME = "from base import old_name\ndef work():\n    return 1\n"


def changes(finding):
    return [option["changes"] for option in finding["options"]]


@pytest.mark.slow
def test_a_dependency_of_a_dependency_is_found_and_unused_packages_cost_nothing(triage, index):
    index.publish("lib", "1.0", MISSES_A_NAME, requires=["base"])
    for version, code in (("1.0", "old_name = 1"), ("1.1", "old_name = 1"), ("2.0", ""), ("2.1", "")):
        index.publish("base", version, code)
    index.publish("lib", "2.0", "o", requires=["base"])
    unused = [f"unused{number}" for number in range(12)]
    for name in unused:
        index.history(name, "oo")
    triage.virtualenv("lib==1.0", "base==2.1", *unused)
    triage.write("train.py", CALLS_LIB)
    before = triage.files()
    finding = triage.json("bisect", "train.py")
    assert [axis["package"] for axis in finding["axes"]] == ["base", "lib"]
    assert finding["headline"] == "broke in base 2.0, which removed base.old_name; fixed by lib 2.0"
    assert changes(finding) == [{"lib": "2.0"}, {"base": "1.1"}]
    assert finding["probes"] <= 7
    assert not any("unused" in path and "1.0-" in path for path in index.requests)
    assert triage.files() == before
    again = triage.json("bisect", "train.py")
    assert (again["headline"], again["probes"], again["repeats"]) == (finding["headline"], 0, 0)


@pytest.mark.slow
def test_a_culprit_that_is_in_no_frame_is_found(triage, index):
    for version, unit in (("1.0", 1), ("1.1", 1), ("1.2", 1000), ("1.3", 1000)):
        index.publish("units", version, f"METRE = {unit}")
    index.publish("lib", "1.0", "import units\ndef work():\n    return 2 * units.METRE", requires=["units"])
    index.history("other", "ooo")
    triage.virtualenv("lib", "other")
    triage.write("check.py", "import lib, other\nassert lib.work() == 2")
    finding = triage.json("bisect", "check.py")
    assert finding["headline"] == "broke in units 1.2; not fixed as of units 1.3"
    assert changes(finding) == [{"units": "1.1"}]


@pytest.mark.slow
def test_a_fault_of_the_script_blames_no_package(triage, index):
    index.history("lib", "oooo")
    triage.virtualenv("lib")
    triage.write("train.py", f"{CALLS_LIB}\nlib.work() / 0")
    finding = triage.json("bisect", "train.py")
    assert (finding["axes"], finding["options"]) == ([], [])
    assert finding["headline"].startswith("no culprit found")


@pytest.mark.slow
def test_files_and_arguments_are_as_in_a_plain_run_and_an_edit_is_noticed(triage, index):
    index.history("lib", "ooxx")
    triage.virtualenv("lib")
    triage.write("jobs/helper.py", "import lib\nact = lib.work")
    triage.write("data/a.txt", "go")
    code = """\
        import pathlib, sys, helper
        pathlib.Path("output.txt").write_text("made")
        for path in (pathlib.Path(__file__).parent.parent / sys.argv[1]).glob("*.txt"):
            if path.read_text() == "go":
                helper.act()
        """
    triage.write("jobs/train.py", code)
    assert ranges(triage.json("bisect", "--", "jobs/train.py", "data")) == [("1.1", "1.2", "1.3", None)]
    assert not (triage.folder / "output.txt").exists()
    triage.write("data/a.txt", "stop")
    assert triage.json("bisect", "--", "jobs/train.py", "data")["verdict"] == "not-reproduced"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["folder", "interpreter", "freeze", "active", "requirements"])
def test_each_way_of_giving_the_environment(triage, index, kind):
    index.history("lib", "ooxx")
    folder = triage.virtualenv("lib", name="elsewhere")
    triage.write("train.py", CALLS_LIB)
    options, variables, origin = {
        "folder": (["--env", "elsewhere"], {}, "elsewhere"),
        "interpreter": (["--env", "elsewhere/bin/python"], {}, "elsewhere/bin/python"),
        "freeze": (["--env", "freeze.txt"], {}, "freeze.txt"),
        "active": ([], {"VIRTUAL_ENV": str(folder)}, "the active environment"),
        "requirements": ([], {}, "the project's requirements"),
    }[kind]
    triage.write("freeze.txt", "lib==1.3\n")
    triage.write("requirements.txt", "lib>=1\n")
    done = triage.run("bisect", "train.py", "--json", *options, env=variables)
    assert f"Taking the packages from {origin}" in done.stderr
    assert ranges(json.loads(done.stdout)) == [("1.1", "1.2", "1.3", None)]


@pytest.mark.slow
def test_companions_move_only_where_they_must_and_never_when_held(triage, index):
    for name in ("hub", "extra"):
        index.history(name, "oo")
    for version, state, hub in (("1.0", "o", "==1.0"), ("1.1", "o", "==1.0"), ("2.0", "x", "==1.1")):
        index.publish("lib", version, f"import hub, extra\n{CODE[state]}", requires=[f"hub{hub}", "extra"])
    triage.virtualenv("lib")
    triage.write("train.py", CALLS_LIB)
    finding = triage.json("bisect", "train.py")
    assert finding["headline"].startswith("broke in lib 2.0")
    assert changes(finding) == [{"lib": "1.1", "hub": "1.0"}]
    assert any("hub" in note for note in finding["notes"])
    held = triage.json("bisect", "train.py", "--hold", "hub==1.1")
    assert not held["options"]
    assert "broke in" not in held["headline"]


@pytest.mark.slow
def test_a_scenarios_companion_pin_gives_way(triage, index):
    index.history("hub", "oo")
    for version, state, hub in (("1.0", "o", "==1.0"), ("1.1", "o", "==1.0"), ("2.0", "x", "==1.1")):
        index.publish("lib", version, state, requires=[f"hub{hub}"])
    triage.scenario("lib==2.0", "hub==1.1")
    finding = triage.json("bisect", "bug")
    assert edges(finding["axes"][0]) == [("1.1", "2.0", "2.0", None)]
    assert finding["axes"][0]["cells"]["1.1"]["moved"] == {"hub": "1.0"}
    assert finding["headline"].startswith("broke in lib 2.0")


@pytest.mark.slow
def test_a_release_from_before_the_feature_is_not_also_bad(triage, index):
    for version, code in (("0.1", ""), ("0.2", ""), ("1.0", "o"), ("1.1", "o"), ("2.0", ""), ("2.1", "")):
        index.publish("lib", version, code)
    triage.virtualenv("lib")
    triage.write("train.py", CALLS_LIB)
    finding = triage.json("bisect", "train.py", "--full")
    assert finding["headline"] == "broke in lib 2.0, which removed lib.work"


@pytest.mark.slow
def test_packages_that_rule_each_other_out_are_searched_as_installed(triage, index):
    index.publish("lib", "1.0", MISSES_A_NAME, requires=["base<2"])
    for version, code in (("1.0", "old_name = 1"), ("2.0", "")):
        index.publish("base", version, code)
    triage.virtualenv("--no-deps", "lib", "base==2.0")
    triage.write("train.py", CALLS_LIB)
    finding = triage.json("bisect", "train.py")
    assert changes(finding) == [{"base": "1.0"}]
    assert any("rule each other out" in note for note in finding["notes"])


@pytest.mark.slow
def test_a_package_that_is_not_on_the_index_is_copied(triage, index):
    index.history("lib", "ooxx")
    index.publish("inhouse", "1.0", "import lib\nrun = lib.work", requires=["lib"])
    triage.virtualenv("inhouse")
    del index.uploads["inhouse-1.0-py3-none-any.whl"]
    triage.write("train.py", "import inhouse\ninhouse.run()")
    finding = triage.json("bisect", "train.py")
    assert ranges(finding) == [("1.1", "1.2", "1.3", None)]
    assert any("inhouse 1.0 is not on the index" in note for note in finding["notes"])


@pytest.mark.slow
def test_python_can_be_the_culprit(triage, index, two_pythons):
    newest = two_pythons[1]
    minor = int(newest.split(".")[1])
    index.publish("lib", "1.0", f"import sys\ndef work():\n    return 1 / (sys.version_info[1] < {minor})")
    triage.write("requirements.txt", "lib==1.0")
    triage.write("train.py", CALLS_LIB)
    assert triage.json("bisect", "train.py", "--python", newest)["headline"].startswith(
        f"broke in python {newest}"
    )


@pytest.mark.slow
def test_the_printed_cure_works_in_the_users_environment(triage, index):
    index.history("lib", "ooxxo")
    python = triage.virtualenv("lib==1.3") / "bin" / "python"
    script = triage.write("train.py", CALLS_LIB)
    for option in triage.json("advise", "train.py")["options"]:
        triage.uv("pip", "install", "lib==1.3")
        assert subprocess.run([python, script], capture_output=True).returncode == 1
        triage.uv(*option["command"].split())
        assert subprocess.run([python, script]).returncode == 0


def test_run_takes_other_pins(triage, index):
    index.history("lib", "ox")
    triage.virtualenv("lib")
    triage.write("train.py", CALLS_LIB)
    assert triage.json("run", "train.py")["outcome"] == "bug"
    assert triage.json("run", "train.py", "--pin", "lib==1.0")["outcome"] == "pass"


@pytest.mark.slow
def test_the_markdown_is_ready_to_post(triage, index):
    index.history("lib", "---ooooxxo")
    triage.virtualenv("lib==1.8")
    triage.write("train.py", CALLS_LIB)
    text = triage.run("bisect", "train.py", "--markdown", "--full").stdout
    assert text.startswith("**Broke in lib 1.7; fixed by lib 1.9.**")
    for part in ("unexpected keyword argument 'mask'", "pip install lib==1.9", "triage bisect train.py"):
        assert part in text
    assert [line.split("|")[1].strip() for line in text.splitlines() if line.startswith("| 1")] == [
        "1.6",
        "1.7 to 1.8",
        "1.9",
    ]
