"""`triage check` with a catalogue."""

import re
import shlex
from dataclasses import replace

import pytest
import yaml

from tests.catalogue.conftest import at_import
from tests.support.findings import plant, store
from tests.support.tools import CHECKOUT
from triage.findings.affected import standing
from triage.findings.checkup import unimportable
from triage.findings.ranges import derive_axis
from triage.model.environment import Environment
from triage.model.finding import Cell
from triage.model.observation import Outcome
from triage.store.catalogue import Catalogue

BROKEN = "frame==1.1\nparts==1.2\n"


@pytest.mark.slow
def test_a_failed_import_fails_and_a_feature_only_warns(planted):
    found = planted.json("check", given=f"{BROKEN}orm==1.7\narrays==1.3", status=1)
    assert [(each["scenario"], each["severity"], each["fails"]) for each in found["affected"]] == [
        ("pair", "import", True),
        ("two", "feature", False),
    ]
    assert found["differences"] == ["gone"]
    assert "Only if you use it" in planted.run("check", given="orm==1.7").stdout
    planted.run("check", "--fail-on", "feature", given="orm==1.7", status=1)
    assert not planted.db.exists()


def test_what_a_package_has_dropped_for_good_is_no_alarm(planted):
    assert planted.json("check", "--fail-on", "feature", given="arrays==1.3")["answer"] == "fine"
    assert "relies on it: The bug called gone" in planted.run("check", "--all", given="arrays==1.3").stdout


def test_a_bug_is_ignored_by_name_and_a_misspelt_name_is_pointed_out(planted):
    assert planted.json("check", "--ignore", "pair", given=BROKEN)["ignored"] == ["pair"]
    assert "Did you mean" in planted.run("check", "--ignore", "pairs", given=BROKEN, status=1).stdout
    planted.write("triage.toml", 'ignore = ["pair"]')
    assert "apart from 1 ignored" in planted.run("check", given=BROKEN).stdout


@pytest.mark.slow
def test_the_users_own_results_take_precedence_and_fail_as_they_did(planted):
    assert planted.json("check", "--no-catalogue", given=BROKEN)["checked"] == 0
    store(planted.db, plant("pair", {"frame": "Xoo", "parts": "oXx"}), plant("two", {"orm": "oooooooXxo"}))
    planted.run("check", given=BROKEN)
    planted.run("check", given="orm==1.7", status=1)
    planted.run("check", "--fail-on", "import", given="orm==1.7")


def test_the_hook_checks_each_file_and_annotates_its_line(planted):
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    planted.write("requirements-dev.txt", "orm==1.7\n")
    planted.write(
        "a,b/uv.lock",
        '[[package]]\nname = "parts"\nversion = "1.2"\n[[package]]\nname = "frame"\nversion = "1.1"\n',
    )
    files = [
        each
        for each in ("requirements-dev.txt", "a,b/uv.lock", "notes.txt")
        if re.search(hook["files"], each)
    ]
    done = planted.run(*shlex.split(hook["entry"])[1:], *files, env={"GITHUB_ACTIONS": "true"}, status=1)
    warning, error = (line for line in done.stdout.splitlines() if line.startswith("::"))
    assert warning.startswith("::warning file=requirements-dev.txt,line=1,title=Only if you use it%3A ")
    assert error.startswith("::error file=a%2Cb/uv.lock,line=5,title=`import frame` fails%3A ")
    assert "%0Apip install frame==1.2%0A" in error


@pytest.mark.parametrize(
    ("version", "module"), [("1.1", "lib"), ("1.2", "lib"), ("1.4", None), ("1.5", None)]
)
def test_an_import_is_said_to_fail_only_between_runs_in_which_it_did(version, module):
    finding = at_import(plant("bug", {"lib": "oX.x.xo"})[0], "lib", only=("1.1", "1.3"))
    assert unimportable(finding, Environment.of({"lib": version})) == module


def test_a_release_that_only_passed_beside_an_older_partner_is_not_called_fine():
    finding, _ = plant("bug", {"top": "Xo.o", "base": "oX"})
    run = {v: cell for v, cell in finding.axes[0].cells.items() if not cell.inferred}
    run["1.1"] = Cell(Outcome.PASS, observation="run", moved={"base": "1.0"})
    top = derive_axis("top", {}, finding.axes[0].releases, "1.0", run)
    finding = replace(finding, axes=(top, finding.axes[1]))
    standings = [standing(finding, Environment.of({"top": f"1.{n}", "base": "1.1"})) for n in range(4)]
    assert standings == ["affected", "unknown", "unknown", "good"]
    assert standing(finding, Environment.of({"top": "1.1", "base": "1.0"})) == "good"


def test_a_release_newer_than_the_catalogue_is_fine_once_the_bug_was_fixed(planted):
    assert planted.json("check", given="orm==7.0")["answer"] == "fine"
    assert planted.json("check", given="frame==1.1\nparts==7.0")["possible"] == ["pair"]


def test_an_entry_whose_feature_later_went_away_is_no_alarm(triage):
    Catalogue(triage.db).keep_fetched([plant("walled", {"top": "Xx--", "base": "oX"})[0]])
    found = triage.json("check", given="top==1.3\nbase==1.1")
    assert (found["answer"], found["possible"]) == ("fine", [])


@pytest.mark.parametrize(("version", "where"), [("1.1", "good"), ("1.0", "unknown")])
def test_a_python_with_a_wheel_of_one_release_says_nothing_of_another(version, where):
    finding = replace(plant("build", {"lib": "xXo", "python": "oX"})[0], kind="install")
    assert standing(finding, Environment.of({"lib": version}, "1.0")) == where
