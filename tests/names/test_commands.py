"""`explain`, `check --upgrade` and the search, where the error is a missing name."""

import json

import pytest

from tests.support.project import ranges
from tests.support.serving import Response

WARNS = "import warnings\ndef old():\n    warnings.warn('old is deprecated. Use `lib.fresh` instead.')\n"
CLASS = "class FancyTrainer:\n    def __init__(self, {}): pass\n"
ERROR = "ImportError: cannot import name 'old' from 'lib' (/app/lib/python3.11/site-packages/lib/__init__.py)"
THROUGH_ADDON = f"""Traceback (most recent call last):
  File "/app/train.py", line 1, in <module>
    import addon
  File "/app/lib/python3.11/site-packages/addon/__init__.py", line 1, in <module>
    from lib import old
{ERROR}
"""


@pytest.fixture
def releases(index):
    """lib has `old` from 1.2 to 1.11, `fresh` from 1.8, and the keyword `text_field` until 1.5."""
    for minor in range(20):
        code = WARNS * (2 <= minor <= 11) + "def fresh(): pass\n" * (minor >= 8)
        index.publish("lib", f"1.{minor}", code + CLASS.format("text_field=0" if minor <= 5 else "size=0"))
    guarded = "try:\n    from lib import old\nexcept ImportError:\n    old = None"
    for minor, code in enumerate(["", *["from lib import old"] * 4, guarded, guarded]):
        index.publish("addon", f"2.{minor}", code, requires=["lib"])


def explained(triage, text, *pins, options=()):
    triage.write("requirements.txt", "\n".join(pins))
    return triage.json("explain", *options, given=text)


def spans(answer):
    return [(each["symbol"], each["change"], each["last"], each["first"]) for each in answer["history"]]


def test_a_removal_is_placed_with_the_way_back_and_the_way_forward(triage, releases):
    answer = explained(triage, ERROR, "lib==1.15")
    (history,) = answer["history"]
    assert spans(answer) == [("lib.old", "removed", "1.11", "1.12")]
    assert (history["now"], history["basis"], history["caller"]) == ("lib.fresh", "source", None)
    assert [(each["command"], each["outcome"]) for each in history["options"]] == [
        ("pip install lib==1.11", None)
    ]
    shown = triage.run("explain", given=ERROR).stdout
    assert shown.startswith("lib 1.12 removed lib.old.")
    assert "old is deprecated" in shown
    assert "not run" in shown
    assert not triage.observed()


def test_the_users_release_says_whether_the_name_came_or_went(triage, releases):
    assert spans(explained(triage, ERROR, "lib==1.0")) == [("lib.old", "added", "1.1", "1.2")]
    assert spans(explained(triage, ERROR))[0] == ("lib.old", "removed", "1.11", "1.12")
    has_it = explained(triage, ERROR, "lib==1.5")
    assert (has_it["history"], "whose source has lib.old" in has_it["remarks"][0]) == ([], True)


def test_the_package_that_asked_gets_its_own_way_out(triage, releases):
    (history,) = explained(triage, THROUGH_ADDON, "lib==1.15", "addon==2.2")["history"]
    assert (history["caller"]["package"], history["caller"]["first"]) == ("addon", "2.5")
    assert [each["changes"] for each in history["options"]] == [{"addon": "2.5"}, {"lib": "1.11"}]
    (history,) = explained(triage, THROUGH_ADDON, "lib==1.0", "addon==2.2")["history"]
    assert [each["changes"] for each in history["options"]] == [
        {"lib": "1.2"},
        {"addon": "2.5"},
        {"addon": "2.0"},
    ]


def test_a_class_is_found_among_the_installed_packages_unless_it_is_the_users(triage, releases):
    error = "TypeError: FancyTrainer.__init__() got an unexpected keyword argument 'text_field'"
    triage.virtualenv("lib==1.9")
    assert spans(explained(triage, error)) == [("lib.FancyTrainer.text_field", "removed", "1.5", "1.6")]
    triage.write("mine.py", "class FancyTrainer: pass")
    assert not explained(triage, error)["history"]


def test_a_typo_is_called_one_and_a_yanked_release_is_no_way_back(triage, releases, index):
    typo = explained(triage, ERROR.replace("'old'", "'FancyTrainr'"), "lib==1.15")
    assert (typo["history"], "a typo for FancyTrainer" in typo["remarks"][0]) == ([], True)
    index.yank("lib", "1.11")
    assert explained(triage, ERROR, "lib==1.15")["history"][0]["options"][0]["changes"] == {"lib": "1.10"}


def test_the_index_is_not_asked_about_the_users_own_modules(triage, releases, index):
    triage.write("acme/__init__.py", "")
    for module in ("acme", "billing", "utils"):
        assert not explained(triage, f"ModuleNotFoundError: No module named '{module}.core'")["history"]
    assert not index.requests


def test_without_the_index_it_says_what_it_could_not_look_up(triage, releases, index):
    index.interfere = lambda request: Response(503)
    answer = explained(triage, ERROR, "lib==1.15")
    assert (answer["history"], "could not be looked up" in answer["remarks"][0]) == ([], True)
    index.interfere = lambda request: None
    assert explained(triage, ERROR, "lib==1.15")["history"]


def test_what_was_read_is_not_fetched_again(triage, releases, index):
    explained(triage, ERROR, "lib==1.15")
    index.requests.clear()
    assert explained(triage, ERROR, "lib==1.15")["history"]
    assert not [each for each in index.requests if "files" in each]


@pytest.mark.slow
def test_run_proves_it_and_drops_what_the_runs_contradict(triage, releases, index, sandbox):
    (history,) = explained(triage, ERROR, "lib==1.15", options=["--run"])["history"]
    assert (history["basis"], history["options"][0]["outcome"]) == ("run", "pass")
    index.publish("other", "1.0", "if False:\n    old = 1")
    index.publish("other", "1.1", "")
    answer = explained(triage, ERROR.replace("lib", "other"), "other==1.1", options=["--run"])
    assert (answer["history"], "do not bear that out" in answer["remarks"][0]) == ([], True)


@pytest.mark.parametrize("is_installed", [True, False])
def test_an_upgrade_is_checked_against_the_project_and_its_packages(triage, releases, is_installed):
    triage.write("requirements.txt", "lib==1.3\naddon==2.2")
    if is_installed:
        triage.virtualenv("lib==1.3", "addon==2.2")
    triage.write("src/job.py", "import lib\n\nlib.FancyTrainer(\n    text_field=1,\n)\nlib.old()\n")
    triage.write("safe.py", "try:\n    from lib import old\nexcept ImportError:\n    old = None\n")
    cells = [{"cell_type": "code", "source": ["%time pass\n", "from lib import old"]}]
    triage.write("demo.ipynb", json.dumps({"cells": cells}, indent=1))
    answer = triage.json("check", "--upgrade", "lib", status=1)
    assert [
        (each["file"], each["line"], each["symbol"], each["first"], each["now"]) for each in answer["breaks"]
    ] == [
        ("src/job.py", 4, "lib.FancyTrainer.text_field", "1.6", None),
        ("demo.ipynb", 7, "lib.old", "1.12", "lib.fresh"),
        ("src/job.py", 6, "lib.old", "1.12", "lib.fresh"),
        ("addon/__init__.py", 1, "lib.old", "1.12", "lib.fresh"),
    ]
    together = triage.json("check", "--upgrade", "lib", "--upgrade", "addon", status=1)
    assert not any(each["user"] for each in together["breaks"])
    assert triage.json("check", "--upgrade", "lib<1.6")["breaks"] == []
    assert "gives no version" in triage.run("check", "--upgrade", "lob", status=2).stderr


def test_a_bisection_runs_four_releases_and_calls_a_removal_a_removal(triage, releases):
    triage.virtualenv("lib==1.15")
    triage.write("job.py", "from lib import old")
    finding = triage.json("bisect", "job.py")
    assert ranges(finding) == [("1.11", "1.12", "1.19", None)]
    assert (finding["probes"], finding["repeats"]) == (4, 0)
    assert finding["headline"] == "broke in lib 1.12, which removed lib.old"
    assert finding["removal"]["now"] == "lib.fresh"


@pytest.mark.slow
def test_the_callers_releases_are_foretold_too(triage, releases):
    triage.scenario("lib==1.15", "addon==2.2", code="import addon")
    finding = triage.json("bisect", "bug", "--no-latest")
    assert finding["headline"].endswith("lib 1.12 removed lib.old; fixed by addon 2.5")
    run = {
        axis["package"]: [v for v, cell in axis["cells"].items() if not cell["inferred"]]
        for axis in finding["axes"]
    }
    assert run == {
        "lib": ["1.11", "1.12", "1.15", "1.19"],
        "addon": ["2.0", "2.1", "2.2", "2.4", "2.5", "2.6"],
    }


@pytest.mark.slow
def test_a_source_that_misleads_costs_probes_and_not_the_answer(triage, index):
    for minor in range(12):
        index.publish(
            "lib", f"1.{minor}", "old = 1" if minor < 4 else "if False:\n    old = 1" if minor < 8 else ""
        )
    triage.virtualenv("lib==1.10")
    triage.write("job.py", "from lib import old")
    finding = triage.json("bisect", "job.py")
    assert (ranges(finding), finding["removal"]) == ([("1.3", "1.4", "1.11", None)], None)


def test_a_name_that_went_and_came_back_has_both_histories_the_nearer_first(triage, index):
    for minor in range(12):
        index.publish("lib", f"1.{minor}", "old = 1" * (minor < 3 or minor > 8))
    assert spans(explained(triage, ERROR, "lib==1.4")) == [
        ("lib.old", "removed", "1.2", "1.3"),
        ("lib.old", "added", "1.8", "1.9"),
    ]


def test_a_class_is_followed_to_releases_that_had_no_short_path_to_it(triage, index):
    for minor in range(6):
        files = {
            "lib/__init__.py": "from .inner import FancyTrainer" * (minor >= 3),
            "lib/inner.py": f"class FancyTrainer:\n    {'tidy = 1' if minor < 2 else 'pass'}",
        }
        index.publish("lib", f"1.{minor}", files)
    answer = explained(triage, "AttributeError: 'FancyTrainer' object has no attribute 'tidy'", "lib==1.4")
    assert spans(answer) == [("lib.inner.FancyTrainer.tidy", "removed", "1.1", "1.2")]


def test_a_package_that_the_text_names_goes_before_a_namesake_on_this_machine(triage, releases, index):
    for minor in range(2):
        index.publish("other", f"1.{minor}", CLASS.format("" if minor else "text_field=0"))
    triage.virtualenv("other==1.1")
    error = "TypeError: FancyTrainer.__init__() got an unexpected keyword argument 'text_field'"
    assert [each["package"] for each in triage.json("explain", given=error)["history"]] == ["other"]
    assert [each["package"] for each in triage.json("explain", given=f"{error}\n\nlib==1.9")["history"]] == [
        "lib"
    ]


def test_a_module_is_matched_to_the_package_that_the_text_lists(triage, index):
    for minor in range(2):
        index.publish("pyshape", f"1.{minor}", {"Shape/__init__.py": "" if minor else "old = 1"})
    pasted = "ImportError: cannot import name 'old' from 'Shape'\n\npyshape==1.1"
    assert spans(triage.json("explain", given=pasted)) == [("Shape.old", "removed", "1.0", "1.1")]
