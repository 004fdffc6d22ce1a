"""`triage bisect` from script to answer, with real uv and real virtualenvs."""

import pytest

from tests.support.packages import CODE, project, sdist, wheel
from tests.support.project import edges, ranges


def test_a_bare_script_is_answered_and_a_second_call_runs_nothing(triage, index):
    index.history("lib", "--oooxxxxoo---")
    triage.scenario("lib==1.6")
    first = triage.json("bisect", "bug")
    assert ranges(first) == [("1.4", "1.5", "1.8", "1.9")]
    assert (first["schema"], first["scenario"], first["verdict"]) == (1, "bug", "fixed")
    assert first["headline"] == "broke in lib 1.5; fixed by lib 1.9"
    assert first["probes"] == len(set(triage.observed()))
    cells = first["axes"][0]["cells"]
    assert not any(cells[version]["inferred"] for version in ("1.4", "1.5", "1.8", "1.9"))
    assert cells["1.7"]["inferred"]
    again = triage.run("bisect", "scenarios/bug.py")
    assert again.stdout.splitlines()[0] == first["headline"]
    assert "unexpected keyword argument 'mask'" in again.stdout
    assert len(triage.observed()) == first["probes"] + first["repeats"]


@pytest.mark.slow
def test_releases_that_cannot_be_tested_are_stepped_round_and_named(triage, index):
    index.history("lib", "oo-uxxo")
    triage.scenario("lib==1.5")
    finding = triage.json("bisect", "bug")
    (axis,) = finding["axes"]
    assert edges(axis) == [("1.1", "1.4", "1.5", "1.6")]
    assert axis["ranges"][0]["untestable"] == ["1.2", "1.3"]
    assert [axis["cells"][version]["outcome"] for version in ("1.2", "1.3")] == ["other", "unavailable"]
    assert finding["headline"].startswith("broke between lib 1.1 and 1.4")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("states", "verdict", "words"),
    [
        ("ooxx", "regression", "not fixed as of lib 1.3"),
        ("-xxx", "version-independent", "was never seen to work"),
        ("oooo", "not-reproduced", "not reproduced"),
        ("uuuu", "inconclusive", "inconclusive"),
    ],
)
def test_verdicts(triage, index, states, verdict, words):
    index.history("lib", states)
    triage.scenario("lib==1.2", options='symptom = { exception = "TypeError", message = "mask" }')
    finding = triage.json("bisect", "bug")
    assert finding["verdict"] == verdict
    assert words in finding["headline"]
    assert any("triage blame" in note for note in finding["notes"]) == (verdict == "version-independent")


@pytest.mark.slow
def test_a_feature_that_was_broken_from_its_first_release(triage, index):
    for version, code in (("1.0", ""), ("1.1", "x"), ("1.2", "o")):
        index.publish("lib", version, code)
    triage.scenario(
        "lib==1.1", code="import lib, sys\nif not hasattr(lib, 'work'): sys.exit(125)\nlib.work()"
    )
    assert (
        "the release that introduced the feature; fixed by lib 1.2"
        in triage.json("bisect", "bug")["headline"]
    )


@pytest.mark.slow
def test_a_relapse_in_the_next_series_is_found(triage, index):
    index.history("lib", "oo xxo xxxo oo")
    triage.scenario("lib==1.1.1")
    assert ranges(triage.json("bisect", "bug")) == [
        ("1.0.1", "1.1.0", "1.1.1", "1.1.2"),
        ("1.1.2", "1.2.0", "1.2.2", "1.2.3"),
    ]


@pytest.mark.slow
def test_two_axes_give_two_cures_and_a_grid(triage, index):
    for version, passes in (("1.0", False), ("1.1", True), ("1.2", False)):
        index.publish("lib", version, f"def call(f):\n    return f({'mask=1' * passes})\n")
    for version, takes in (("1.0", ""), ("1.1", "mask=None")):
        index.publish("plugin", version, f"def forward({takes}):\n    pass\n")
    triage.scenario("lib==1.1", "plugin==1.0", code="import lib, plugin\nlib.call(plugin.forward)")
    finding = triage.json("bisect", "bug")
    assert finding["headline"] == "broke in lib 1.1; fixed by lib 1.2 or plugin 1.1"
    assert [axis["held"] for axis in finding["axes"]] == [{"plugin": "1.0"}, {"lib": "1.1"}]
    cells = finding["grids"][0]["cells"]
    assert [(r, c) for r in cells for c in cells[r] if cells[r][c]["outcome"] == "bug"] == [("1.1", "1.0")]
    assert "| lib ↓ plugin → | 1.0 | 1.1 |" in triage.run("bisect", "bug", "--markdown").stdout
    held = triage.json("bisect", "bug", "--package", "LIB", "--hold", "plugin==1.1")
    assert ranges(held) == []


@pytest.mark.slow
def test_full_runs_every_release_in_the_range(triage, index):
    index.history("lib", "oooxooxoo")
    index.publish("lib", "1.9rc1", "x")
    triage.scenario("lib==1.3")
    finding = triage.json("bisect", "bug", "--full", "--range", ">=1.1")
    assert ranges(finding) == [("1.2", "1.3", "1.3", "1.4"), ("1.5", "1.6", "1.6", "1.7")]
    assert finding["probes"] == 8
    assert ranges(triage.json("bisect", "bug", "--pre", "--range", ">=1.7"))[0][:2] == ("1.8", "1.9rc1")


@pytest.mark.slow
def test_dependencies_are_those_of_the_period(triage, index):
    index.publish("base", "1.0", "")
    for version, state in enumerate("oxo"):
        index.publish("lib", f"1.{version}", f"import base\n{CODE[state]}", requires=["base"])
    index.publish("base", "2.0", "raise ImportError('too new')")
    triage.scenario("lib==1.1")
    assert triage.json("run", "bug", "--pin", "lib==1.2")["packages"] == {"base": "1.0", "lib": "1.2"}
    assert ranges(triage.json("bisect", "bug")) == [("1.0", "1.1", "1.1", "1.2")]


@pytest.mark.slow
def test_a_crossed_probe_finds_that_a_dependency_made_the_difference(triage, index):
    index.publish("base", "1.0", "o")
    index.publish("lib", "1.0", "from base import work", requires=["base"])
    index.publish("base", "2.0", "x")
    index.publish("lib", "1.1", "from base import work", requires=["base>=2"])
    triage.scenario(
        "lib==1.0", options='symptom = { message = "mask" }', top="[tool.uv]\nexclude-newer = 2021-01-22"
    )
    finding = triage.json("bisect", "bug")
    (span,) = finding["axes"][0]["ranges"]
    assert span["also_moved"] == {"base": {"break": ["1.0", "2.0"]}}
    assert "through the base 2.0 that comes with it" in finding["headline"]


@pytest.mark.slow
def test_a_fix_that_is_only_another_packages_is_not_in_the_headline(triage, index):
    index.publish("kit", "1.0", "from lib import work")
    index.history("lib", "ox")
    index.publish("kit", "1.1", "o")
    index.publish("lib", "1.2", "x", requires=["kit>=1.1"])
    triage.scenario("kit==1.0", "lib==1.1", code="import kit\nkit.work()")
    assert triage.json("bisect", "bug")["headline"] == "broke in lib 1.1; fixed by kit 1.1"


@pytest.mark.slow
def test_a_release_beside_a_boundary_is_tried_again_with_its_own_dependencies(triage, index):
    index.publish("base", "1.0", "def old(): pass")
    index.publish("lib", "1.0", f"from base import old\n{CODE['o']}", requires=["base"])
    index.publish("base", "2.0", "")
    index.publish("lib", "1.1", "x", requires=["base"])
    triage.scenario("lib==1.1")
    (axis,) = triage.json("bisect", "bug")["axes"]
    assert edges(axis) == [("1.0", "1.1", "1.1", None)]
    assert axis["cells"]["1.0"]["resolved_afresh"]


@pytest.mark.slow
@pytest.mark.parametrize("plain_html", [False, True])
def test_an_index_without_dates_or_ranges_works_and_says_so(triage, index, plain_html):
    index.dated, index.serves_ranges, index.speaks_json = False, False, not plain_html
    index.history("lib", "ooxxo")
    index.yank("lib", "1.2")
    triage.scenario("lib==1.3", top="[tool.uv]\nexclude-newer = 2021-03-01")
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.1", "1.2", "1.3", "1.4")]
    assert finding["axes"][0]["cells"]["1.2"]["yanked"]
    assert any("no upload times" in note for note in finding["notes"])


@pytest.mark.slow
def test_a_folder_of_wheels_and_a_wheel_that_was_rebuilt(triage):
    def put(version, state):
        name, data = wheel("lib", version, {"lib/__init__.py": CODE[state]})
        triage.write(f"my wheels/{name}", "").write_bytes(data)

    for version, state in (("1.0", "o"), ("1.1", "x"), ("1.2", "x")):
        put(version, state)
    triage.scenario("lib==1.1")
    arguments = ("bisect", "bug", "--no-index", "--find-links", "my wheels")
    assert triage.json(*arguments)["verdict"] == "regression"
    put("1.2", "o")
    assert triage.json(*arguments)["verdict"] == "fixed"


@pytest.mark.slow
def test_sdists_are_built_and_one_that_does_not_build_is_unavailable(triage, index):
    for version, state, builds in (("1.0", "o", True), ("1.1", "o", False), ("1.2", "x", True)):
        index.upload(
            "lib", version, sdist("lib", version, project("lib", version, CODE[state], builds=builds))
        )
    triage.scenario("lib==1.2")
    (axis,) = triage.json("bisect", "bug")["axes"]
    assert edges(axis) == [("1.0", "1.2", "1.2", None)]
    assert "does not build" in axis["cells"]["1.1"]["error"]


@pytest.mark.slow
def test_a_development_version_maps_to_the_nearest_release(triage, index):
    index.history("lib", "oxo")
    triage.scenario("lib==1.1.dev0")
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.0", "1.1", "1.1", "1.2")]
    assert "1.1, the nearest release" in finding["notes"][0]


@pytest.mark.slow
def test_editing_the_title_or_symptom_runs_nothing_and_editing_a_helper_does(triage, index):
    index.history("lib", "-xo")
    code = "import helper, lib\nlib.work()"
    triage.write("scenarios/helper.py", "")
    triage.scenario("lib==1.1", code=code)
    stored = triage.json("bisect", "bug", "--full")["probes"]
    runs = len(triage.observed())
    triage.scenario("lib==1.1", code=code, options='title = "New"\nsymptom = { message = "mask|else" }')
    edited = triage.json("bisect", "bug", "--full")
    assert (edited["probes"], ranges(edited)) == (0, [(None, "1.0", "1.1", "1.2")])
    triage.write("scenarios/helper.py", "changed = True")
    assert triage.json("bisect", "bug", "--full")["probes"] == stored
    assert len(triage.observed()) == 2 * runs


@pytest.mark.slow
def test_python_is_an_axis(triage, index, two_pythons):
    oldest, newest = two_pythons
    index.history("lib", "o")
    code = f"import sys\nassert sys.version_info < (3, {newest[2:]})"
    triage.scenario("lib==1.0", code=code, top=f'requires-python = "=={newest}.*"')
    (axis,) = triage.json("bisect", "bug", "--package", "python")["axes"]
    assert axis["ranges"][0]["first_bad"].startswith(f"{newest}.")
    assert axis["releases"][0].startswith(f"{oldest}.")
    assert axis["cells"][axis["releases"][0]]["outcome"] == "pass"


def test_a_missing_interpreter_is_replaced_by_the_nearest(triage, index):
    index.history("lib", "x")
    triage.scenario("lib==1.0", top='requires-python = "==3.39.*"')
    done = triage.json("run", "bug")
    assert done["outcome"] == "bug"
    assert "the nearest that resolves" in done["notes"][0]


@pytest.mark.slow
def test_a_flaky_script_is_repeated_until_the_answer_is_sure(triage, index):
    index.history("lib", "oxxo")
    # Fails on every other run of each release, so that the test itself is not flaky.
    code = f"""
        import importlib.metadata, lib, pathlib
        runs = pathlib.Path({str(triage.folder)!r}, importlib.metadata.version("lib"))
        runs.write_text(runs.read_text() + "." if runs.exists() else "")
        if len(runs.read_text()) % 2:
            lib.work()
    """
    triage.scenario("lib==1.2", code=code, options="flaky = true")
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.0", "1.1", "1.2", "1.3")]
    assert 0.3 < finding["axes"][0]["failure_rate"] < 0.7
    assert all(each["confidence"] >= 0.99 for each in finding["axes"][0]["ranges"][0]["boundaries"])
    assert "% of runs; confidence" in finding["headline"]


@pytest.mark.slow
def test_a_wheel_that_misstates_its_version_is_stepped_round(triage, index):
    index.history("lib", "oo")
    name, _ = wheel("lib", "1.2", {})
    index.upload("lib", "1.2", (name, wheel("lib", "1.1", {"lib/__init__.py": ""})[1]))
    index.publish("lib", "1.3", "x")
    triage.scenario("lib==1.3")
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.1", "1.3", "1.3", None)]
    assert finding["axes"][0]["cells"]["1.2"]["outcome"] == "unavailable"
