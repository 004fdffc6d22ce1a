"""Which values are published, and which runs an export holds."""

from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import pytest

from tests.support.findings import plant, store
from triage.model.draft import Draft
from triage.model.finding import Finding, Head, Option
from triage.model.observation import Frame, Observation, Outcome, Raised, Readings
from triage.model.repair import Repair
from triage.model.symptom import DeclaredSymptom, LearnedStatement, Output
from triage.privacy.export import exported
from triage.privacy.fields import ALLOWED
from triage.privacy.publisher import Publisher
from triage.store.catalogue import Catalogue
from triage.store.database import Database

ISSUE = "https://forge.example/team/lib/issues/7"


def bug(**changes):
    return replace(plant("bug", {"lib": "oXo"})[0], **changes)


def export(folder, *planted, include=()):
    store(folder / "db", *planted)
    with closing(Database(folder / "db")) as database:
        runs, findings, *_ = exported(database, Publisher(include=include), folder)
        return list(runs), findings


def test_every_field_has_been_decided_on():
    left_out = {
        (kind, each.name) for kind in ALLOWED for each in fields(kind) if each.name not in ALLOWED[kind]
    }
    assert left_out == {
        (Finding, "own_sources"),
        (Head, "requirement"),
        (Observation, "inputs"),
        (Readings, "profile"),
        (Readings, "calls"),
        *(
            (Repair, name)
            for name in ("packages", "changes", "removed", "added", "floors", "written", "notes")
        ),
    }


def test_the_catalogues_answers_are_published_as_they_are():
    entries = list(Catalogue(Path("no/database")).entries.values())

    def answer(finding):
        return finding.title, finding.headline, finding.options, finding.script, list(finding.all_cells())

    assert list(map(answer, Publisher().findings(entries))) == list(map(answer, entries))


def test_source_is_published_only_from_a_public_issue_or_on_request():
    header = '# /// script\n# [tool.uv]\n# index-url = "https://index.corp/abc/simple"\n# ///\n'
    symptom = LearnedStatement("AssertionError", (1,), "assert mine()")
    finding = bug(script=f"{header}assert mine()", symptom=symptom, visibility="own")
    assert "mine" not in repr(Publisher().finding(finding))
    for published in (
        Publisher(include=["source"]).finding(finding),
        Publisher().finding(replace(finding, visibility="public")),
    ):
        assert published.script.endswith('"https://…"\n# ///\nassert mine()')


def test_of_an_output_only_the_first_line_is_published():
    finding = bug(symptom=Output(("total: 3", "ada lovelace", "alan turing")))
    assert str(Publisher().finding(finding).symptom) == "prints `total: 3` and 2 more lines"
    assert "lovelace" not in repr(Publisher().finding(finding))


def test_a_title_that_was_cut_in_a_token_has_no_part_of_it():
    message = f"refused ghp_{'madeup' * 6}"
    finding = plant("bug", {"lib": "oXo"}, message=message, title=message[:30])[0]
    assert Publisher().finding(finding).title == "refused ****"


def test_a_pattern_that_held_a_secret_is_still_a_pattern():
    finding = bug(symptom=DeclaredSymptom(None, "refused password=made-up-1"))
    assert Publisher().finding(finding).symptom.message == "refused password=.*"


@pytest.mark.parametrize(
    ("address", "is_kept"),
    [("https://forge.example/a/lib", True), ("file:///srv/lib", False), ("ssh://git@corp/lib", False)],
)
def test_a_cure_from_source_is_published_only_with_a_web_address(address, is_kept):
    option = Option({"lib": f"git+{address}@{'a' * 40}"}, None, Outcome.PASS, "", "Install lib from source")
    assert bool(Publisher().finding(bug(options=(option,))).options) is is_kept


@pytest.mark.parametrize(
    ("changes", "is_published"),
    [
        ({"visibility": "private"}, False),
        ({"visibility": "public", "draft": Draft("", ()), "issues": (ISSUE,)}, True),
        ({"visibility": "own", "scenario": "team-lib-7", "issues": (ISSUE,)}, True),
        # As earlier releases stored them.
        ({"draft": Draft("", ()), "issues": (ISSUE,)}, False),
        ({"scenario": "team-lib-7", "issues": (ISSUE,)}, False),
        ({"issues": (ISSUE,)}, True),
    ],
)
def test_a_finding_from_an_issue_is_published_only_if_that_is_known_to_be_public(
    tmp_path, changes, is_published
):
    runs, findings = export(tmp_path, (bug(**changes), plant("bug", {"lib": "oXo"})[1]))
    assert (len(runs), len(findings)) == ((3, 1) if is_published else (0, 0))


def test_an_export_has_no_question_that_was_never_saved(tmp_path):
    question, its_runs = plant("question", {"lib": "oXo"})
    only_run = plant("run", {"lib": "oXo"})[1]
    assert export(tmp_path, (replace(question, saved=False), its_runs + only_run)) == ([], [])


@pytest.mark.parametrize(
    "changes",
    [
        {"log": "logged and went on: TypeError: forward() got an unexpected keyword argument 'mask'"},
        {"log": "error: no", "exit_status": 1},
        {"log": "this release has no such feature", "exit_status": 125},
        {"readings": Readings(printed="3\n")},
        {
            "log": "the child said why",
            "exit_status": 1,
            "errors": (
                Raised("SystemExit", "no", frames=(Frame("<script>", 1, "", "sys.exit(done.returncode)"),)),
            ),
        },
    ],
)
@pytest.mark.parametrize("include", [(), ("logs",)])
def test_a_run_that_its_log_decides_is_exported_only_with_it(tmp_path, changes, include):
    finding, (passing, *_) = plant("bug", {"lib": "oXo"})
    run = replace(passing, **changes)
    assert export(tmp_path, (finding, [run]), include=include)[0] == [run] * len(include)


def test_a_run_that_its_error_decides_is_exported_without_its_log(tmp_path):
    finding, runs = plant("bug", {"lib": "oXo"}, log="loading customers")
    kept = export(tmp_path, (finding, runs))[0]
    assert {(each.id, each.errors, each.log) for each in kept} == {
        (each.id, each.errors, "") for each in runs
    }
