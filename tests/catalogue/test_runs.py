"""Making entries, publishing them, and starting from them, with real runs."""

import json
import shutil
from contextlib import closing

import pytest

from tests.support.project import Project, ranges

REMOVED = "raise ImportError(\"cannot import name 'old_name' from 'lib'\")"


@pytest.fixture
def fresh(triage, index, tmp_path):
    """Another project with the same scenario, which has fetched the first one's site and has run nothing."""
    for minor in range(24):
        index.publish("lib", f"1.{minor}", REMOVED if minor >= 9 else "o")
    triage.scenario("lib==1.12")
    triage.run("matrix")
    with closing(Project(tmp_path / "fresh", index.url)) as other:
        shutil.copytree(triage.folder / "scenarios", other.folder / "scenarios")
        assert other.json("catalogue", "refresh", triage.folder / "site")["fetched"] == 1
        yield other


@pytest.mark.slow
def test_matrix_runs_only_what_is_new(fresh, index):
    (finding,) = fresh.json("matrix")["findings"]
    assert (ranges(finding), finding["probes"], fresh.observed()) == ([("1.8", "1.9", "1.23", None)], 0, [])
    assert (fresh.folder / "site/bugs/bug.html").exists()
    assert fresh.json("check", given="lib==1.20", status=1)["affected"][0]["unimportable"] == "lib"

    index.publish("lib", "1.24", REMOVED)
    (finding,) = fresh.json("watch", "--no-site")["findings"]
    assert ranges(finding) == [("1.8", "1.9", "1.24", None)]
    assert 0 < finding["probes"] <= 3

    index.publish("lib", "1.25", "o")
    answer = fresh.json("watch", "--no-site")
    assert ranges(answer["findings"][0]) == [("1.8", "1.9", "1.24", "1.25")]
    assert [change["text"] for change in answer["changes"]] == ["newly fixed by lib 1.25"]


@pytest.mark.slow
def test_an_edited_script_and_afresh_take_nothing_from_the_catalogue(fresh):
    assert fresh.json("matrix", "--no-site")["findings"][0]["probes"] == 0
    assert '"catalogue"' not in json.dumps(fresh.json("matrix", "--no-site", "--afresh"))
    fresh.run("forget", "--all")
    fresh.scenario("lib==1.3")
    assert fresh.json("matrix", "--no-site")["findings"][0]["reporter"]["cell"]["outcome"] == "pass"


@pytest.mark.slow
def test_bisect_names_a_known_bug_and_starts_from_its_boundary(fresh):
    fresh.virtualenv("lib==1.20")
    fresh.write("app.py", "import lib\nprint('started')")
    done = fresh.run("bisect", "app.py", "--json")
    assert "This is a known bug, bug: broke in lib 1.9" in done.stderr
    guided = json.loads(done.stdout)
    fresh.run("forget", "--all")
    unaided = fresh.json("bisect", "app.py", "--no-catalogue")
    assert ranges(guided) == ranges(unaided) == [("1.8", "1.9", "1.23", None)]
    assert guided["probes"] < unaided["probes"]


@pytest.mark.slow
def test_an_entry_is_written_once_and_holds_nothing_of_the_machine(triage, index):
    index.history("lib", "uoxxo")
    index.publish("lib", "1.2", "raise OSError(f'see {__file__} and http://127.0.0.{1}:1/help')")
    triage.scenario("lib==1.2")
    triage.scenario("lib==1.1", name="healthy")
    assert triage.json("catalogue", "add", "bug", "healthy", "--out", "entries")["written"] == ["bug"]
    entry = (triage.folder / "entries/bug.json").read_text()
    assert "see lib/__init__.py and http://…" in entry
    assert not any(place in entry for place in ("127.0.0.1", str(triage.folder.parent)))
    triage.run("forget", "--all")
    triage.run("catalogue", "add", "bug", "--out", "entries")
    assert (triage.folder / "entries/bug.json").read_text() == entry


def test_a_failed_refresh_loses_nothing_and_a_damaged_file_is_named(planted):
    assert "does not exist" in planted.run("catalogue", "refresh", "nowhere", status=2).stderr
    assert "Name the site" in planted.run("catalogue", "refresh", status=2).stderr
    assert [each["scenario"] for each in planted.json("catalogue", "list", "Parts")["bugs"]] == ["pair"]
    planted.write("catalogue.json", '[{"format": 2}]')
    assert "needs a newer version-triage" in planted.run("check", given="a==1", status=2).stderr
    planted.write("catalogue.json", "[{")
    assert "triage catalogue refresh" in planted.run("explain", status=2).stderr
    assert (
        "has no nothing"
        in planted.run("catalogue", "verify", "nothing", env={"TRIAGE_DB": "other/db"}, status=2).stderr
    )


@pytest.mark.slow
def test_a_package_that_brings_back_what_is_missing_is_a_cure_and_silences_check(triage, index):
    index.publish("lib", "1.0", "o")
    index.publish("lib", "1.1", "import splitoff\ndef work(): pass")
    index.publish("splitoff", "2.0")
    index.publish("useless", "1.0")
    triage.scenario("lib==1.1", options='supplied-by = ["useless", "splitoff"]')
    finding = triage.json("bisect", "bug")
    assert (finding["supplied_by"], finding["options"][0]["command"]) == (
        ["splitoff"],
        "pip install splitoff==2.0",
    )
    triage.run("check", given="lib==1.1\nuseless==1.0", status=1)
    triage.run("check", given="lib==1.1\nsplitoff==2.0")
