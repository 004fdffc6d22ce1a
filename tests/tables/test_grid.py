"""`triage grid`, and keeping its tables."""

import json

import pytest

from tests.tables.conftest import NEEDS, USES_ADDON
from triage.model.files import bundled
from triage.model.scenario import load_scenario
from triage.store.pair_tables import read_table

TRUTH = {
    (f"1.{b}", f"2.{a}"): "pass" if b >= 2 * a else "unavailable" if a == 3 and b < 4 else "bug"
    for b in range(8)
    for a in range(4)
}


def outcomes(document):
    return {tuple(cell["versions"]): cell["outcome"] for cell in document["cells"]}


def test_the_edge_is_traced_and_full_agrees(stack):
    found = stack.json("grid", "smoke")
    assert (found["packages"], outcomes(found)) == (["base", "addon"], TRUTH)
    inferred = sum(cell["inferred"] for cell in found["cells"])
    assert inferred
    assert found["probes"] == len(set(stack.observed())) == 32 - 4 - inferred
    assert sum(not cell["declared_compatible"] for cell in found["cells"]) == 4
    assert stack.json("grid", "smoke")["probes"] == stack.json("grid", "smoke", "--afresh")["probes"] == 0

    shown = stack.run("grid", "smoke").stdout
    assert "Declared compatible, but fails:\n  TypeError: base is too old" in shown
    markdown = stack.run("grid", "smoke", "--markdown").stdout
    assert "| 1.4 to 1.5 | 2.0 to 2.2 |" in markdown
    assert "<b>" not in markdown

    full = stack.json("grid", "smoke", "--full")
    assert (outcomes(full), full["probes"]) == (TRUTH, inferred)
    assert not any(cell["inferred"] for cell in full["cells"])


@pytest.mark.slow
def test_a_command_is_asked_in_the_users_environment(stack):
    stack.virtualenv("base==1.7", "addon==2.0")
    stack.write("app.py", USES_ADDON)
    found = stack.json("grid", "--package", "addon", "--package", "base>=1.4", "--", "python", "app.py")
    assert outcomes(found) == {(a, b): each for (b, a), each in TRUTH.items() if b >= "1.4"}
    assert stack.json("site")["tables"] == 0


@pytest.mark.slow
def test_a_test_that_is_red_in_the_users_environment_counts(stack, index):
    index.mirror("pytest")
    stack.virtualenv("pytest", "base==1.1", "addon==2.1")
    stack.write("test_it.py", "import addon\ndef test_green(): pass\ndef test_red(): addon.work()")
    found = stack.json("grid", "--package", "base>=1.1,<1.3", "--package", "addon==2.1", "--", "pytest")
    assert list(outcomes(found).values()) == ["bug", "pass"]


def test_a_third_package_is_not_blamed_on_the_pair(triage, index):
    index.publish("core", "1.0", "OLD = 1", day=0)
    index.publish("addon", "1.0", "from core import OLD", requires=["core"], day=1)
    index.publish("core", "2.0", "", day=50)
    index.publish("base", "1.0", day=60)
    triage.scenario("base", "addon", code="import addon, base")
    found = triage.json("grid", "bug", "--package", "base", "--package", "addon", "--out", "t.json")
    assert outcomes(found) == {("1.0", "1.0"): "pass"}
    assert read_table(triage.folder / "t.json").runs[0].held == ("core==1.0",)


def test_a_pair_that_a_later_upload_reconciles_is_not_ruled_out(triage, index):
    index.publish("base", "1.0", day=0)
    index.publish("addon", "1.0", requires=["bridge"], day=1)
    index.publish("bridge", "1.0", requires=["base<1"], day=0)
    index.publish("bridge", "2.0", day=5)
    triage.scenario("base", "addon", code="import addon, base")
    assert outcomes(triage.json("grid", "bug", "--package", "base", "--package", "addon")) == {
        ("1.0", "1.0"): "pass"
    }


def test_a_release_for_no_python_at_hand_is_not_known(stack, index):
    index.publish("base", "1.8", "LEVEL = 8", python=">=3.99")
    found = stack.json("grid", "smoke", "--package", "base>=1.7", "--package", "addon==2.0")
    assert [(c["outcome"], c["declared_compatible"]) for c in found["cells"]] == [
        ("pass", True),
        ("unavailable", True),
    ]


@pytest.mark.slow
def test_watch_extends_a_table_which_exports_and_is_forgotten(stack, index):
    stack.run("grid", "smoke")
    stack.run("grid", "smoke", "--package", "base==1.3", "--package", "addon==2.3", "--afresh")
    assert stack.json("watch")["probes"] == 0

    index.publish("base", "1.8", "LEVEL = 3")
    watched = stack.json("watch", "--check", status=1)
    assert [each["text"] for each in watched["changes"]] == [
        "base 1.8 works with 2 of 4 releases of addon, and no longer with 2.2, 2.3"
    ]
    assert watched["probes"] <= 8
    published = json.loads((stack.folder / "site/tables/smoke--base--addon.json").read_text())
    assert published["marks"][-1].upper() == "PPFF"

    stack.run("export", "all.jsonl")
    other = {"TRIAGE_DB": "other.sqlite"}
    assert [stack.json("import", "all.jsonl", env=other)["tables"] for _ in "12"] == [1, 0]
    assert stack.json("grid", "smoke", env=other)["probes"] == 0
    stack.run("forget", "smoke")
    assert stack.json("site")["tables"] == 0


@pytest.mark.slow
def test_an_edited_script_is_run_again(stack, index):
    stack.run("grid", "smoke", "--package", "base>=1.6", "--package", "addon>=2.2")
    script = stack.folder / "scenarios/tables/smoke.py"
    script.write_text(script.read_text() + "assert addon.base.LEVEL == 7\n")
    found = stack.json("grid", "smoke", "--package", "base>=1.6", "--package", "addon>=2.2")
    assert [cell["outcome"] for cell in found["cells"]] == ["bug", "bug", "pass", "pass"]


def test_minors_takes_the_last_patch_of_each(stack, index):
    index.publish("addon", "2.3.1", NEEDS.format(0))
    found = stack.json("grid", "smoke", "--package", "base==1.7", "--package", "addon>=2.2", "--minors")
    assert list(outcomes(found)) == [("1.7", "2.2"), ("1.7", "2.3.1")]


@pytest.mark.parametrize(
    ("packages", "complaint"),
    [
        (["base"], "two different packages"),
        (["base", "Base>1"], "two different packages"),
        (["base", "adon"], "no package named 'adon'"),
        (["base", "addon>>2"], "expected a name with any range"),
        (["base>9", "addon"], "no release matches. The newest is 1.7"),
        (
            ["base<1.2", "addon==2.2"],
            "works with no pair of base and addon that was tried: TypeError: base is too old",
        ),
    ],
)
def test_bad_input(stack, packages, complaint):
    options = [word for each in packages for word in ("--package", each)]
    assert complaint in stack.run("grid", "smoke", *options, status=2).stderr


@pytest.mark.parametrize("file", sorted(bundled("db").glob("tables/*.json")), ids=lambda path: path.stem)
def test_each_bundled_table_was_made_by_its_script_as_it_now_is(file):
    table, script = read_table(file), bundled("scenarios") / "tables" / f"{file.stem}.py"
    assert table.script == load_scenario(script).source
    assert {versions for versions, mark in table.cells() if mark in "PF"} <= table.run_at.keys()
