"""The site, `check` and the bot answer each of the vectors alike.

The tracebacks are real, from the Python in each file's name and with the folders renamed. Those of Windows and
macOS are the one of 3.13, with their paths rewritten.
"""

import json
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.site.known import known_bugs
from tests.support.findings import store
from tests.support.project import Project
from triage.findings.checkup import check_up
from triage.findings.matching import match_report
from triage.intake.environments import parse_environment
from triage.intake.environments.file import File
from triage.intake.report import parse_report

VECTORS = Path(__file__).with_name("vectors")
ERRORS, VERSIONS = (json.loads((VECTORS / f"{name}.json").read_text()) for name in ("errors", "versions"))
KNOWN = sorted((finding for finding, _ in known_bugs()), key=lambda finding: finding.scenario)
_LABELS = {"same": "The same error.", "alike": "This may be it"}


def text_of(vector):
    return vector.get("text") or (VECTORS / vector["file"]).read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with closing(Project(tmp_path_factory.mktemp("lookup") / "project", "")) as made:
        store(made.db, *known_bugs())
        made.run("site", "--no-catalogue")
        return made.folder / "site"


def paste(page, text):
    page.fill("#pasted", "")
    expect(page.locator("#summary")).to_be_empty()
    page.fill("#pasted", text)
    expect(page.locator("#summary")).not_to_be_empty()


def shown(page, words):
    links = page.locator("#matches > li", has_text=words).locator("h2 a").all()
    return [Path(each.get_attribute("href")).stem for each in links]


@pytest.mark.parametrize("vector", ERRORS, ids=lambda each: each.get("file") or each["text"][-50:])
def test_errors_in_python(vector):
    report = parse_report(text_of(vector))
    matches = match_report(report, KNOWN, also_alike=True)
    for kind in _LABELS:
        assert [each.finding.scenario for each in matches if each.certainty == kind] == vector.get(kind, [])
    assert [each.finding.scenario for each in match_report(report, KNOWN)] == vector.get("same", [])


@pytest.mark.slow
def test_errors_in_the_browser(visit):
    page = visit("index")
    for vector in ERRORS:
        paste(page, text_of(vector))
        assert (vector, {kind: shown(page, words) for kind, words in _LABELS.items()}) == (
            vector,
            {kind: vector.get(kind, []) for kind in _LABELS},
        )


@pytest.mark.parametrize("vector", VERSIONS, ids=lambda each: each["text"])
def test_versions_in_python(vector):
    checkup = check_up(parse_environment(File(vector["text"], "pasted")), KNOWN)
    cures = checkup.for_all or [option for each in checkup.affected for option in each.options]
    assert checkup.answer == vector["answer"]
    assert [each.scenario for each in checkup.possible] == vector.get("possible", [])
    assert [option.command for option in cures] == vector.get("cures", [])


@pytest.mark.slow
def test_versions_in_the_browser(visit):
    page = visit("index")
    for vector in VERSIONS:
        paste(page, vector["text"])
        assert shown(page, "You may have it") == vector.get("possible", [])
        if "possible" not in vector:
            opening = {"affected": "match", "fine": "Checked and fine", "not-known": "Not known"}[
                vector["answer"]
            ]
            expect(page.locator("#summary")).to_contain_text(opening)
            assert page.locator("#matches code").all_inner_texts() == vector.get("cures", [])


def test_each_answer_without_a_match_is_its_own_and_has_a_next_step(visit):
    page, said = visit("index"), []
    for text in ("KeyError: 'what'", "orm==1.9", VERSIONS[-1]["text"], "it is broken\nplease help"):
        paste(page, text)
        said.append(page.inner_text("#summary"))
        expect(page.locator("#next a")).to_be_visible()
    assert [each.partition(":")[0] for each in said] == [
        "Not known",
        "Checked and fine",
        "Checked and fine",
        "Not understood",
    ]
    assert len(set(said)) == 4
    page.click("#next a")
    expect(page.locator("main")).to_contain_text("triage bisect -- pytest")


def test_a_packages_name_finds_its_bugs(visit):
    paste(page := visit("index"), "click")
    assert shown(page, "Has those words") == ["flag", "metavar"]


@pytest.mark.slow
def test_back_returns_to_the_same_view(visit):
    paste(page := visit("index"), "orm==1.1")
    page.select_option("#package", "orm")
    page.click("#matches h2 a")
    page.go_back()
    expect(page.locator("#pasted")).to_have_value("orm==1.1")
    expect(page.locator("#matches > li")).to_have_count(1)
    expect(page.locator("#list > li:visible")).to_have_count(2)


def test_a_pairs_page_has_the_rule_the_newest_run_and_any_two_releases(visit):
    page = visit("pairs/click--typer")
    expect(page.locator("#rules")).to_contain_text("typer 1.0 to 1.1, together with click 1.1 to 1.3")
    expect(page.locator("table.grid tr").last.locator("td").last.locator(".chip.run.pass")).to_be_visible()
    for click, typer, words in (("1.2", "1.0", "lies inside"), ("1.0", "1.1", "does not have")):
        page.select_option("[name=click]", click)
        page.select_option("[name=typer]", typer)
        expect(page.locator("#looked-up")).to_contain_text(words)


def test_a_release_is_not_red_for_a_bug_that_needs_an_old_partner(visit):
    row = visit("packages/click").locator(".releases li").first
    expect(row.locator(".chip.pass")).to_contain_text("1.3")
    expect(row).to_contain_text("Only with typer before 1.2")
    expect(row).to_contain_text("1 scenario passes.")


@pytest.mark.slow
def test_a_bug_with_no_title_is_called_by_its_error(visit):
    expect(visit("index").locator("#list a[href='bugs/soft.html']")).to_contain_text("cannot import name")
    assert "cannot import name" in visit("bugs/soft").title()


def test_releases_that_all_failed_otherwise_are_not_drawn_as_unknown(visit):
    expect(visit("bugs/walled").locator("summary.chip.other.run")).to_contain_text("4 of 4 run")


def test_tab_stays_in_an_open_panel(visit):
    page = visit("bugs/walled")
    page.locator("button.chip").first.click()
    for key in ["Tab"] * 6 + ["Shift+Tab"] * 6:
        page.keyboard.press(key)
        assert page.evaluate("document.activeElement.closest('[popover]') !== null")


def test_the_navigation_keeps_its_words_whole_with_large_text_on_a_phone(visit):
    page = visit("index", viewport={"width": 320, "height": 600})
    page.add_style_tag(content="html { font-size: 200% }")
    heights = [link.bounding_box()["height"] for link in page.locator("nav a:not(.brand)").all()]
    assert max(heights) < 60
