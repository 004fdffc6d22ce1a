"""`triage advise` and `triage blame`."""

import pytest

from tests.support.packages import CODE

WORKAROUND = "[tool.triage.workarounds]\nskip = 'Do not call work'\nuseless = 'Hope'"
OBEYS = "import lib, os\nif os.environ['TRIAGE_WORKAROUND'] != 'skip': lib.work()"
FAILS_IF = "import {}\ndef work():\n    if {}: raise TypeError('mask')\n"


def offered(advice):
    return [option["workaround"] or option["changes"] for option in advice["options"]]


def test_an_upgrade_comes_before_a_downgrade_and_nothing_yanked_is_offered(triage, index):
    index.history("lib", "ooxxooo")
    index.yank("lib", "1.4")
    triage.scenario("lib==1.2", code=OBEYS, options=WORKAROUND)
    advice = triage.json("advise", "bug")
    assert offered(advice) == [{"lib": "1.5"}, {"lib": "1.1"}, "skip"]
    assert advice["options"][0]["command"] == "pip install lib==1.5"
    assert {option["outcome"] for option in advice["options"]} == {"pass"}


@pytest.mark.slow
def test_where_no_version_helps_only_the_workaround_that_ran_is_offered(triage, index):
    index.history("lib", "xxx")
    triage.scenario("lib==1.1", code=OBEYS, options=WORKAROUND)
    advice = triage.json("advise", "bug")
    assert offered(advice) == ["skip"]
    assert advice["headline"].endswith("instead, do not call work")


@pytest.mark.slow
def test_fewer_packages_moved_ranks_first(triage, index):
    index.publish("base", "1.0")
    index.history("lib", "ox")
    index.publish("base", "2.0")
    index.publish("lib", "1.2", "o", requires=["base>=2"])
    triage.scenario("lib==1.1", "base==1.0", options='axes = { lib = "" }')
    assert offered(triage.json("advise", "bug")) == [{"lib": "1.0"}, {"lib": "1.2", "base": "2.0"}]


@pytest.mark.slow
def test_a_release_that_is_clear_but_then_crashes_is_never_advised(triage, index):
    crashes = "def work():\n    print('TRIAGE_CLEAR')\n    raise KeyError('cache')"
    for minor, code in enumerate(["o", crashes, "x", crashes]):
        index.publish("lib", f"1.{minor}", code)
    triage.scenario("lib==1.2", code=OBEYS, options=f'gpu = "stand-in"\n{WORKAROUND}')
    advice = triage.json("advise", "bug")
    assert offered(advice) == ["skip", {"lib": "1.0"}]
    assert (advice["options"][1]["outcome"], advice["options"][1]["proven"]) == ("clear", False)


@pytest.mark.slow
def test_advice_for_an_environment_says_when_python_has_to_move(triage, index, two_pythons):
    old, new = two_pythons
    index.history("lib", "xx")
    index.publish("lib", "1.2", "o", python=f">={new}")
    triage.scenario("lib==1.1", top=f'requires-python = "=={new}.*"')
    triage.write("freeze.txt", f"python=={old}\nlib==1.0\nunrelated==3.1")
    advice = triage.json("advise", "bug", "--env", "freeze.txt")
    (option,) = advice["options"]
    assert advice["headline"] == f"broken as far back as lib 1.0; fixed by lib 1.2 (on Python {new})"
    assert option["changes"] == {"lib": "1.2", "python": new}
    assert "needs a newer Python" in option["description"]


def test_blame_names_a_dependency_that_the_script_never_mentions(triage, index):
    for day, version in enumerate(["1.0", "1.1", "1.2", "1.3", "1.4"]):
        for name in ("deep", "idle", "other"):
            index.publish(name, version, CODE["x" if name == "deep" and day > 2 else "o"], day=day * 100)
    index.publish("lib", "1.0", "from deep import work", requires=["deep", "idle", "other"], day=1)
    triage.scenario("lib==1.0", top='[tool.uv]\nexclude-newer = "2023-01-01"')
    triage.write("good.txt", "lib==1.0\ndeep==1.1\nidle==1.0\nother==1.0")
    for good in ("2021-02-01", "good.txt"):
        (culprit,) = triage.json("blame", "bug", "--good", good)["culprits"]
        assert (culprit["package"], culprit["last_good"], culprit["first_bad"]) == ("deep", "1.2", "1.3")


@pytest.mark.slow
def test_blame_names_both_of_a_pair_that_fails_only_together(triage, index):
    for minor in range(4):
        for name in ("left", "right", "idle"):
            index.publish(name, f"1.{minor}", f"N = {minor}", day=minor * 100)
    code = FAILS_IF.format("left, right", "left.N > 0 and right.N > 1")
    index.publish("lib", "1.0", code, requires=["left", "right", "idle"], day=1)
    triage.scenario("lib==1.0")
    culprits = triage.json("blame", "bug", "--good", "2021-02-01", "--bad", "2023-01-01")["culprits"]
    assert {(each["package"], each["first_bad"]) for each in culprits} == {("left", "1.1"), ("right", "1.2")}


@pytest.mark.parametrize(
    ("state", "words"), [("x", "good environment does not work"), ("o", "not show the bug")]
)
def test_blame_checks_both_sides_first(triage, index, state, words):
    index.history("lib", state)
    triage.scenario("lib==1.0")
    blamed = triage.json("blame", "bug", "--good", "2022-01-01")
    assert blamed["culprits"] == []
    assert words in blamed["headline"]


@pytest.mark.slow
def test_a_cure_leaves_to_torch_what_torch_pins(triage, index):
    for version, state in (("1.0", "o"), ("1.1", "x")):
        index.publish("triton", version)
        index.publish("torch", version, state, requires=[f"triton=={version}"])
    triage.scenario("torch==1.1", code="import torch\ntorch.work()")
    assert triage.json("advise", "bug")["options"][0]["command"] == "pip install torch==1.0"


def test_a_package_that_makes_room_goes_to_its_nearest_release(triage, index):
    index.history("codec", "oo")
    for version, needs in (("1.0", "codec"), ("1.1", "codec==1.0"), ("1.2", "codec==1.1")):
        index.publish("models", version, requires=[needs])
    index.publish("trainer", "1.0", requires=["models<1.2"])
    index.publish("trainer", "1.1", requires=["models"])
    triage.scenario("codec==1.1", "models==1.2", "trainer==1.1")
    requirements = triage.json("lock", "bug", "--pin", "trainer==1.0")["requirements"]
    assert requirements == ["codec==1.0", "models==1.1", "trainer==1.0"]


@pytest.mark.slow
def test_no_other_large_download_is_fetched_once_something_works_without_it(triage, index):
    for version in ("1.0", "2.0"):
        index.publish("big", version)
    for version, state, needs in (("1.0", "o", "big"), ("1.1", "x", "big"), ("1.2", "x", "big>=2")):
        index.publish("lib", version, state, requires=[needs])
    index.claimed_sizes["big"] = 10**9
    triage.write("requirements.txt", "lib==1.1\nbig==1.0")
    triage.write("s.py", "import big, lib\nlib.work()")
    assert triage.json("bisect", "s.py")["options"][0]["changes"] == {"lib": "1.0"}
    assert not any('"2.0"' in packages for (packages,) in triage.query("SELECT packages FROM locks"))
