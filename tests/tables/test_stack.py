"""`triage stack`, and finding its sets."""

import shlex
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from triage.model.commands import check_set
from triage.model.files import bundled
from triage.model.finding import adapter
from triage.model.scenario import load_scenario
from triage.model.scenario_folder import table_paths
from triage.model.stack import StackSet, code_of

ENGINE = "import maths\nLEVEL = {}\ndef run():\n    if LEVEL < 1 and maths.MAJOR > 1:\n        raise RuntimeError('Maths is not available')"


@pytest.fixture
def family(triage, index):
    """`engine` 1.0 needs `maths<2` and does not say so, `tuner` 1.N needs `engine` 1.N, and `export` needs `core<2`."""
    for version, day in (("1.0", 0), ("1.1", 150), ("2.0", 200), ("2.1", 300)):
        index.publish("maths", version, f"MAJOR = {version[0]}", day=day)
    for minor in range(3):
        day = 10 + 250 * minor
        index.publish("engine", f"1.{minor}", ENGINE.format(minor), requires=["maths"], day=day)
        index.publish(
            "tuner", f"1.{minor}", f"import engine\nassert engine.LEVEL >= {minor}, 'too old'", day=day
        )
        index.publish("core", f"{minor}.5", day=day)
    index.publish("export", "1.0", requires=["core<2"], day=10)
    for name, code in (("engine", "engine.run()"), ("tuner", ""), ("export", "")):
        options = f'axes = {{ core = "", {name} = "" }}'
        triage.scenario(
            *{"core", "engine", name},
            code=f"import core, {name}\n{code}",
            options=options,
            name=f"tables/with_{name}",
        )
    triage.write("triage.toml", 'stack = ["engine", "core>=2"]')
    return triage


def write_table_script(triage):
    options = 'axes = { core = "", plugin = "" }'
    triage.scenario("core", "plugin", code="import plugin", options=options, name="tables/both")


def test_a_set_is_found_kept_and_installed_as_it_was_run(family):
    assert family.json("stack", "engine==1.0")["packages"] is None
    assert not family.observed()
    found = family.json("stack", "engine==1.0", "--run", "--lock", "set.txt")
    assert found["packages"] == {"core": "1.5", "engine": "1.0", "export": "1.0", "tuner": "1.0"}
    assert {each["package"]: each["first_bad"] for each in found["held"]} == {"maths": "2.0", "tuner": "1.1"}
    assert (found["ran"], found["lock"]["maths"]) == (["with_engine", "with_export", "with_tuner"], "1.1")
    assert family.json("stack", "engine==1.0+cpu", "tuner", "maths<2") == found
    for others in (["tuner>1"], ["--python", "3.7"], ["engine==1.0.1"]):
        assert family.json("stack", "engine<1.1", *others)["packages"] is None
    assert "nearest that was run" in family.run("stack", "engine==1.0.1").stdout

    family.virtualenv(*shlex.split(found["command"])[3:])
    installed = {
        each.name.removesuffix(".dist-info") for each in family.folder.glob(".venv/lib/*/*/*.dist-info")
    }
    assert installed == {f"{name}-{version}" for name, version in found["lock"].items()}
    assert (family.folder / "set.txt").read_text().split("\n")[1:-1] == [
        f"{n}=={v}" for n, v in found["lock"].items()
    ]

    family.run("export", "all.jsonl")
    other = {"TRIAGE_DB": "other.sqlite"}
    assert family.json("import", "all.jsonl", env=other)["sets"] == 1
    assert family.json("stack", env=other) == found
    script = family.folder / "scenarios/tables/with_tuner.py"
    script.write_text(f"{(code := script.read_text())}\nassert tuner.fit")
    assert family.json("stack")["packages"] is None
    script.write_text(code)
    assert family.json("stack") == found
    family.run("forget", "stack-sets")
    assert family.json("stack")["packages"] is None


@pytest.mark.slow
def test_each_minor_release_gets_a_set_which_the_site_offers_and_matrix_extends(family, index, open_page):
    sets = family.json("stack", "--all", "--run")["sets"]
    assert [" ".join(each["packages"].values()) for each in sets] == [
        "2.5 1.2 1.2",
        "1.5 1.2 1.0 1.2",
        "1.5 1.1 1.0 1.1",
        "1.5 1.0 1.0 1.0",
    ]
    assert "core<2" in sets[0]["left_out"]["export"]
    assert family.json("stack", "export")["packages"]["core"] == "1.5"

    family.run("site", "--no-catalogue")
    page = open_page(family.folder / "site/index.html", viewport={"width": 360, "height": 800})
    expect(page.locator(".picked")).to_contain_text("export is left out")
    page.select_option("[name=engine]", "1.0")
    expect(page.locator(".picked pre code")).to_have_text(sets[3]["command"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    lock = page.get_by_role("link", name="download the lock").evaluate("each => each.pathname")
    assert "maths==1.1" in (family.folder / lock).read_text()
    page.reload()
    page.select_option("[name=core]", "2.5")
    expect(page.locator(".picked code")).to_have_text("triage stack core==2.5 engine==1.0 --run")

    index.publish("engine", "1.3", ENGINE.format(3), requires=["maths"], day=9000)
    index.uploads["engine-1.3-py3-none-any.whl"].at = datetime.now(UTC) - timedelta(seconds=1)
    family.scenario("core==2.5", code="import core")
    changes = family.json("matrix", "--no-site", "--check")["changes"]
    assert ("engine", "1.3") in [(each["package"], each["version"]) for each in changes]


@pytest.mark.slow
def test_what_nothing_requires_is_added_only_where_a_script_needs_it(triage, index):
    """`plugin` imports `colours` until 1.1, and declares it only in 1.0."""
    index.publish("colours", "1.0", day=0)
    for minor in range(3):
        day = 10 + 200 * minor
        index.publish("core", f"1.{minor}", day=day)
        needs = ["colours"] if minor == 0 else ["core<1.2"] if minor == 1 else ["core>=1.2"]
        index.publish("plugin", f"1.{minor}", "import colours" * (minor < 2), requires=needs, day=day)
    write_table_script(triage)
    found = triage.json("stack", "core==1.0", "--run")
    assert (found["packages"]["plugin"], found["added"]["colours"]["test"]) == ("1.1", "both")
    assert "colours==1.0" in found["command"]
    assert "Nothing requires colours, but both fails without it" in triage.run("stack", "core==1.0").stdout
    assert "colours" not in triage.json("stack", "core==1.2", "--run")["lock"]


@pytest.mark.slow
def test_a_third_packages_break_is_a_condition_of_the_pair(family):
    cells = family.json("grid", "with_engine", "--full")["cells"]
    assert {each["outcome"] for each in cells} == {"pass"}
    assert {tuple(each["versions"]): each["given"] for each in cells if each["given"]} == {
        ("1.5", "1.0"): "maths<2",
        ("2.5", "1.0"): "maths<2",
    }
    assert "1.0 given maths<2, 1.1 to 1.2" in family.run("grid", "with_engine").stdout


@pytest.mark.slow
def test_one_third_packages_break_may_hide_anothers(triage, index):
    for name, old, new in (("maths", "def fail(): pass", "def fail(): 1 / 0"), ("shapes", "square = 1", "")):
        index.publish(name, "1.0", old, day=0)
        index.publish(name, "1.1", old, day=100)
        index.publish(name, "2.3.0", new, day=200)
    uses = "import maths\nmaths.fail()\nfrom shapes import square"
    for version, day, code in (("1.0", 10, uses), ("1.1", 300, "")):
        index.publish("plugin", version, code, requires=["maths", "shapes"], day=day)
        index.publish("core", version, day=day)
    write_table_script(triage)
    cells = triage.json("grid", "both", "--full")["cells"]
    assert [(each["outcome"], each["given"]) for each in cells if each["given"]] == [
        ("pass", "maths<2, shapes<2.3")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "complaint"),
    [
        (["engine==1.1", "tuner==1.2"], "passes with_tuner: AssertionError: too old"),
        (["core==2.5", "export"], "No set has core==2.5 export"),
        (["engin"], "no package named 'engin'"),
        (["engine=1.0"], "expected a name with any range"),
    ],
)
def test_what_was_fixed_never_moves(family, asked, complaint):
    assert complaint in family.run("stack", *asked, "--run", status=2).stderr


def test_each_bundled_set_passed_the_scripts_of_all_its_packages():
    scripts = {path.stem: load_scenario(path) for path in table_paths(bundled("scenarios"))}
    sets = adapter(list[StackSet]).validate_json((bundled("db") / "sets.json").read_bytes())
    assert sets
    for each in sets:
        check_set(each)
        assert each.code == code_of(scripts[name] for name in each.ran), "run the sets again: docs/stack.md"
        assert scripts.keys() - {*each.ran} == {f"transformers_{name}" for name in each.left_out}
        assert each.packages.items() <= each.locked.items()
        assert each.asked in each.lock.split()
