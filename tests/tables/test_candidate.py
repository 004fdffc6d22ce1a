"""`triage matrix --candidate`."""

from datetime import UTC, datetime

import pytest

from tests.support.index import FIRST_DAY
from tests.support.packages import wheel

WHOLE = "old = spare = 1\ndef work():\n    return 1\ndef parse():\n    pass\n"
BUGGY = "def parse():\n    raise TypeError('cannot parse')\n"


@pytest.fixture
def released(triage, index):
    for version, code in (("1.0", WHOLE), ("1.1", WHOLE + BUGGY), ("1.2", WHOLE)):
        index.publish("lib", version, code)
    guarded = "try:\n    from lib import spare\nexcept ImportError:\n    pass\n"
    index.publish(
        "addon",
        "1.0",
        {"addon/__init__.py": guarded, "addon/rare.py": "from lib import old"},
        requires=["lib"],
    )
    options = 'axes = { lib = "", addon = "" }'
    triage.scenario(
        "lib", "addon", code="import addon, lib\nassert lib.work() == 1", options=options, name="tables/smoke"
    )
    triage.scenario("lib==1.1", code="import lib\nlib.parse()")
    triage.run("bisect", "bug")
    return triage


def built(triage, code, version="2.0.dev0", headers=()):
    name, data = wheel("lib", version, {"lib/__init__.py": code}, list(headers))
    (triage.folder / name).write_bytes(data)
    return name


def test_each_kind_of_break_is_confirmed_on_both_sides(released):
    stored = released.observed()
    found = released.json(
        "matrix", "--candidate", built(released, "def work():\n    return 2\n" + BUGGY), status=1
    )
    assert (found["before"], released.observed()) == ("lib 1.2", stored)
    changes = {each["scenario"]: (each["kind"], each["text"]) for each in found["changes"]}
    assert (len(found["changes"]), changes["smoke"][0]) == (3, "broke")
    assert changes["bug"] == ("back", "is back: TypeError: cannot parse")
    assert changes["addon"] == (
        "broke",
        "1.0 uses lib.old, which goes (addon/rare.py:1), and `import addon.rare` fails",
    )


@pytest.mark.slow
def test_a_harmless_change_is_clean_and_a_cap_is_no_break(released, index):
    shown = released.run(
        "matrix", "--candidate", built(released, WHOLE + "new = 1", "1.2"), "--markdown"
    ).stdout
    assert "was not seen to break anything that worked with lib 1.2" in shown
    index.publish("addon", "1.1", "from lib import old", requires=["lib<1.5"])
    found = released.json("matrix", "--candidate", built(released, WHOLE.replace("old = ", "")))
    assert (found["changes"], "smoke was not tried" in " ".join(found["notes"])) == ([], True)


@pytest.mark.slow
def test_a_folder_is_built_from_a_copy_and_a_fix_is_named(released, index):
    index.mirror("setuptools")
    index.publish("lib", "1.3", WHOLE + BUGGY)
    released.run("bisect", "bug", "--full", env={"TRIAGE_CACHE": "fresh"})
    released.write("src/pyproject.toml", '[project]\nname = "lib"\nversion = "1.4"')
    released.write("src/lib/__init__.py", WHOLE)
    changes = released.json("matrix", "--candidate", "src")["changes"]
    assert [(each["scenario"], each["kind"]) for each in changes] == [("bug", "fixed")]
    assert {each.name for each in (released.folder / "src").iterdir()} == {"lib", "pyproject.toml"}


@pytest.mark.parametrize(("what", "complaint"), [("gone.whl", "expected a wheel"), ("notes.txt", "no wheel")])
def test_what_is_no_candidate_is_refused(triage, what, complaint):
    triage.write("notes.txt", "")
    assert complaint in triage.run("matrix", "--candidate", what, status=2).stderr


@pytest.mark.slow
def test_a_known_bugs_script_that_fails_in_a_new_way_is_a_break(released):
    found = released.json("matrix", "--candidate", built(released, WHOLE.replace("pass", "1 / 0")), status=1)
    assert [(each["scenario"], each["kind"]) for each in found["changes"]] == [("bug", "broke")]


@pytest.mark.parametrize(
    ("earlier", "requires", "age", "is_broken"),
    [
        ("from lib import old", "lib", 300, True),
        pytest.param("from lib import old", "lib", 400, False, marks=pytest.mark.slow, id="long superseded"),
        pytest.param("from lib import old", "lib<1.5", 300, False, marks=pytest.mark.slow, id="capped"),
        pytest.param("from lib import never", "lib", 300, False, marks=pytest.mark.slow, id="broken before"),
    ],
)
def test_a_dependent_that_was_mended_only_lately(triage, index, earlier, requires, age, is_broken):
    day = (datetime.now(UTC) - FIRST_DAY).days - age
    index.publish("lib", "1.2", WHOLE)
    for minor, code in enumerate(["", earlier, earlier, "", ""]):
        index.publish("addon", f"1.{minor}", code, requires=[requires if code else "lib"], day=day + minor)
    triage.scenario(
        "lib", "addon", code="import addon", options='axes = { lib = "", addon = "" }', name="tables/smoke"
    )
    found = triage.json("matrix", "--candidate", built(triage, "new = 1"), status=int(is_broken))
    told = "fails with addon 1.2 (but passes with addon 1.3): ImportError: cannot import name 'old'"
    assert ([each["text"][: len(told)] for each in found["changes"]], found["notes"]) == (
        [told] * is_broken,
        [],
    )


@pytest.mark.slow
def test_a_candidate_that_drops_a_python_is_tried_on_a_newer_one(released, two_pythons):
    what = built(released, WHOLE + BUGGY, headers=[f"Requires-Python: >={two_pythons[1]}"])
    found = released.json("matrix", "--candidate", what, status=1)
    assert ([each["kind"] for each in found["changes"]], found["notes"]) == (["back"], [])


@pytest.mark.slow
def test_a_candidate_that_cannot_be_installed_is_not_called_clean(released):
    what = built(released, WHOLE, headers=["Requires-Dist: addon>=9"])
    said = " ".join(released.run("matrix", "--candidate", what, status=2).stderr.split())
    assert ("nothing was run with lib 2.0.dev0" in said, "addon>=9" in said) == (True, True)


def test_a_candidate_that_nothing_is_about_is_not_called_clean(triage, index):
    index.publish("lib", "1.2", WHOLE)
    triage.scenario("other", code="import other")
    said = " ".join(triage.run("matrix", "--candidate", built(triage, WHOLE), status=2).stderr.split())
    assert "no table script, known bug or dependent is about lib" in said


@pytest.mark.slow
def test_a_conflict_of_several_steps_names_the_limit_that_is_at_fault(released, index):
    index.publish("helper", "1.0", "", requires=["lib<1.5"])
    index.publish("addon", "1.1", "", requires=["lib>=1", "helper"])
    (note,) = released.json("matrix", "--candidate", built(released, WHOLE))["notes"]
    assert "helper" in note
    assert "lib<1.5" in note
