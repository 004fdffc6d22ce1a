"""`triage repair`, and `triage upgrade`."""

import os
import random
import shlex
import signal
import subprocess
from datetime import timedelta

import pytest

from tests.support.index import FIRST_DAY
from tests.support.project import wait_until
from tests.whole.conftest import BEST, JOB, held

HELD = {"lib": ("1.3", "1.4"), "addon": ("2.2", "2.3")}


def written_on(triage, day):
    triage.env["GIT_COMMITTER_DATE"] = (FIRST_DAY + timedelta(days=day)).isoformat()
    triage.commit()


def test_stacked_causes_are_each_held_at_their_last_good_release(triage, stack):
    triage.write("job.py", JOB)
    written_on(triage, 50)
    triage.virtualenv("lib", "addon")
    before = triage.files()
    answer = triage.json("repair", "job.py")
    assert (answer["outcome"], answer["packages"], held(answer)) == ("pass", BEST, HELD)
    assert answer["changes"] == {"addon": "2.2", "lib": "1.3"}
    assert "cannot import name 'old'" in next(
        each["error"] for each in answer["held"] if each["package"] == "lib"
    )
    assert triage.files() == before
    triage.uv(*shlex.split(answer["command"]))
    subprocess.run([".venv/bin/python", "job.py"], cwd=triage.folder, check=True)
    assert triage.json("repair", "job.py")["headline"] == "job passes as it is."


@pytest.mark.slow
def test_with_no_history_the_day_is_searched_for_and_a_hold_is_kept(triage, stack):
    triage.write("job.py", JOB)
    triage.write("requirements.txt", "lib\naddon")
    answer = triage.json("repair", "job.py", "--hold", "calm==3.5")
    assert (answer["packages"], held(answer)) == (BEST | {"calm": "3.5"}, HELD)


@pytest.mark.slow
def test_requirements_that_no_longer_resolve_are_no_obstacle(triage, index):
    index.publish("lib", "1.0", "old = 1", day=0)
    index.publish("lib", "1.1", "old = 1", day=200)
    index.yank("lib", "1.0")
    triage.write("job.py", "from lib import old")
    triage.write("requirements.txt", "lib==0.9")
    written_on(triage, 300)
    answer = triage.json("repair", "job.py")
    assert (answer["outcome"], answer["packages"]) == ("pass", {"lib": "1.1"})


@pytest.mark.slow
def test_with_no_environment_only_widely_used_imports_are_installed(triage, index):
    for minor in range(3):
        index.publish("flask", f"1.{minor}", "old = 1" * (minor < 2))
    index.publish("helpers", "1.0", "raise SystemExit('a stranger')")
    triage.write("job.py", "from flask import old\ntry:\n    import helpers\nexcept ImportError:\n    pass")
    answer = triage.json("repair", "job.py", "--write")
    assert (answer["packages"], answer["written"]) == ({"flask": "1.1"}, ["requirements.txt"])
    assert (triage.folder / "requirements.txt").read_text().startswith("flask<1.2  # 1.2 fails: ImportError")


@pytest.mark.slow
def test_a_dependency_that_was_only_ever_implied_is_added(triage, index):
    index.publish("six", "1.0", day=0)
    index.publish("lib", "1.0", requires=["six"], day=0)
    index.publish("lib", "2.0", day=100)
    triage.write("job.py", "import lib, six")
    triage.write("requirements.txt", "lib")
    written_on(triage, 50)
    answer = triage.json("repair", "job.py")
    assert (answer["packages"], answer["held"], answer["added"]) == (
        {"lib": "2.0", "six": "1.0"},
        [],
        ["six"],
    )


@pytest.mark.slow
def test_a_failure_that_no_version_helps_gets_no_environment(triage, stack):
    triage.write("job.py", "import lib\n1 / 0")
    triage.virtualenv("lib")
    answer = triage.json("repair", "job.py")
    assert (answer["outcome"], answer["command"]) == ("none", None)
    assert "ZeroDivisionError" in answer["remaining"][0]["error"]
    assert "triage repair job.py" in triage.run("upgrade", "job.py", status=2).stderr


SUITE = """
    import pytest
    def test_never(): assert False
    def test_addon(): pytest.importorskip("addon").work()
    def test_lib():
        if not hasattr(pytest.importorskip("lib"), "old"):
            pytest.skip("no longer there")
    @pytest.mark.parametrize("number", range(8))
    def test_calm(number): import calm
"""


@pytest.mark.slow
def test_tests_that_never_passed_are_set_aside_and_a_skip_is_no_pass(triage, stack, index):
    index.mirror("pytest")
    triage.write("test_it.py", SUITE)
    written_on(triage, 50)
    triage.virtualenv("lib", "addon", "pytest")
    answer = triage.json("repair", "--", "pytest")
    assert (answer["outcome"], held(answer)) == ("partial", HELD)
    assert [each["test"] for each in answer["remaining"]] == ["test_it.py::test_never"]
    assert {each["package"]: each["tests"] for each in answer["held"]} == {
        "addon": ["test_it.py::test_addon"],
        "lib": ["test_it.py::test_lib"],
    }
    whole_runs = [log for log in triage.logs() if "collected 11 items" in log and "test_never" in log]
    assert len(whole_runs) < len(triage.logs()) / 2


@pytest.mark.slow
def test_an_older_python_is_held_like_a_package(triage, index, two_pythons):
    oldest, newest = two_pythons
    index.publish("lib", "1.0", f"import sys\nassert sys.version_info < ({newest.replace('.', ', ')})", day=0)
    triage.write("job.py", "import lib")
    triage.write("requirements.txt", "lib")
    written_on(triage, 5)
    answer = triage.json("repair", "job.py", "--python", newest)
    assert (answer["outcome"], held(answer)["python"][1]) == ("pass", newest)
    assert answer["command"].startswith(f"uv venv --python {answer['changes']['python']}")
    assert int(oldest[2:]) <= int(answer["changes"]["python"][2:]) < int(newest[2:])


def test_an_upgrade_takes_all_that_passes(triage, stack):
    triage.write("job.py", JOB)
    triage.write("requirements.txt", "lib==1.0\naddon==2.0\ncalm==3.0")
    answer = triage.json("upgrade", "job.py")
    assert (answer["changes"], held(answer)) == (BEST, HELD)
    assert triage.json("upgrade", "job.py", "--package", "lib")["changes"] == {"lib": "1.3"}
    triage.write("new.txt", "lib==1.5\naddon==2.1\ncalm==3.4")
    answer = triage.json("upgrade", "job.py", "--to", "new.txt")
    assert (answer["changes"], list(held(answer))) == ({"lib": "1.3", "addon": "2.1", "calm": "3.4"}, ["lib"])
    comment = triage.run("upgrade", "job.py", "--to", "new.txt", "--markdown").stdout
    assert "| lib | 1.3 | 1.4 |" in comment
    assert "pip install addon==2.1 calm==3.4 lib==1.3" in comment


@pytest.mark.slow
def test_packages_that_must_move_together_do(triage, index):
    for minor in range(3):
        for name in ("alpha", "beta", "gamma"):
            index.publish(name, f"1.{minor}", f"level = {minor}")
    checks = "assert alpha.level == beta.level, 'apart'\nassert gamma.level < 2, 'too new'"
    triage.write(
        "job.py",
        f"from importlib import import_module\nalpha, beta, gamma = map(import_module, 'alpha beta gamma'.split())\n{checks}",
    )
    triage.virtualenv("alpha==1.0", "beta==1.0", "gamma==1.0")
    assert triage.json("upgrade", "job.py")["packages"] == {"alpha": "1.2", "beta": "1.2", "gamma": "1.1"}


@pytest.mark.slow
def test_150_packages_with_two_culprits_and_a_pair_take_under_40_probes(triage, index):
    names = [f"part{number}" for number in range(150)]
    one, two, left, right = random.Random(0).sample(names, 4)
    for minor in range(4):
        for name in names:
            index.publish(name, f"1.{minor}", f"level = {minor}", day=minor)
    triage.write(
        "job.py",
        f"""
        from importlib import import_module
        level = {{name: import_module(name).level for name in (f"part{{n}}" for n in range(150))}}
        is_fine = level["{one}"] < 2 and level["{two}"] < 3 and min(level["{left}"], level["{right}"]) < 1
        assert is_fine
        """,
    )
    triage.write("requirements.txt", "\n".join(f"{name}==1.0" for name in names))
    answer = triage.json("upgrade", "job.py")
    behind = {name: version for name, version in answer["packages"].items() if version != "1.3"}
    assert behind in ({one: "1.1", two: "1.2", left: "1.0"}, {one: "1.1", two: "1.2", right: "1.0"})
    assert answer["probes"] < 40


@pytest.mark.slow
def test_after_ctrl_c_the_best_so_far_is_printed_and_the_next_call_goes_on(triage, stack):
    gate = triage.folder / "home" / "gate"
    waits = f"import os, time\nwhile os.path.exists({str(gate)!r}) and hasattr(__import__('lib'), 'older') and __import__('importlib.metadata').metadata.version('lib') != '1.0':\n    time.sleep(0.1)\n"
    triage.write("job.py", waits + JOB)
    triage.virtualenv("lib==1.0", "addon==2.0", "calm==3.0")
    gate.touch()
    process = triage.start("upgrade", "job.py", "--json")
    wait_until(
        lambda: process.log.read_text().count("pass") >= 2 and "holding addon" in process.log.read_text()
    )
    wait_until(lambda: len(triage.observed()) >= 4)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert '"is_finished": false' in process.out.read_text()
    os.remove(gate)
    assert triage.json("upgrade", "job.py")["packages"] == BEST


@pytest.mark.slow
def test_a_test_that_passes_on_one_day_by_luck_holds_nothing_back(triage, stack, index):
    index.mirror("pytest")
    triage.virtualenv("pytest", "lib")
    runs = triage.write("../runs", "")
    lucky = f"def test_lucky():\n    with open({str(runs)!r}, 'a') as file:\n        file.write('.')\n        assert file.tell() == 2"
    triage.write("test_it.py", f"import lib\ndef test_steady(): pass\n{lucky}")
    answer = triage.json("repair", "--", "pytest")
    assert (answer["held"], answer["changes"], answer["outcome"]) == ([], {}, "partial")
    assert "test_it.py::test_lucky" in " ".join(answer["notes"])
