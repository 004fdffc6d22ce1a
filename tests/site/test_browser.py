"""The site in Chromium, opened from `file://`."""

import json
from itertools import product
from pathlib import Path

import pytest
from packaging.version import Version
from playwright.sync_api import expect

from tests.site.conftest import HOSTILE
from tests.support.findings import MASK, plant
from tests.support.tools import from_npm
from triage.findings.affected import standing
from triage.findings.rules import decide
from triage.findings.wordings import facts_of, resemblance, wordings
from triage.model.environment import Environment
from triage.model.symptom import gist
from triage.render.site.matcher import compiled

VECTORS = json.loads((Path(__file__).with_name("vectors") / "values.json").read_text())
PAGES = [
    "index",
    "bugs/pair",
    "bugs/long",
    "bugs/hostile",
    "packages",
    "packages/lib",
    "pairs/addon--lib",
    "about",
]


@pytest.mark.slow
def test_a_pasted_error_or_freeze_finds_its_bug_and_cure(visit):
    page = visit("index")
    for pasted, words in [
        (f"Traceback (most recent call last):\nTypeError: Layer.{MASK}", "pip install lib==1.11"),
        ("lib==1.8\naddon==1.1", "Your versions were run"),
        (f"lib==1.11\nTypeError: {MASK}", "probably something else"),
    ]:
        page.fill("#pasted", pasted)
        expect(page.locator("#matches > li")).to_contain_text([words])
        expect(page.locator("#matches h2")).to_have_text(["The bug called pair"])
    page.fill("#pasted", f"TypeError: {MASK.replace('mask', 'cache')}")
    expect(page.locator("#summary")).to_have_text("Not known: no known bug has this error.")


def test_filters(visit):
    page = visit("index")
    page.select_option("#package", "lib")
    expect(page.locator("#list > li:visible")).to_have_count(2)
    page.select_option("#verdict", "regression")
    expect(page.locator("#none")).to_be_visible()


def test_a_cell_opens_its_evidence_by_keyboard_and_without_javascript(visit):
    page = visit("bugs/pair", java_script_enabled=False)
    page.locator("button.chip", has_text="1.7").first.press("Enter")
    evidence = page.locator("[popover]:visible")
    for words in (
        MASK,
        "Python 3.10.13",
        "2024-01-01",
        "triage run pair --pin lib==1.7",
        "addon==1.1",
        "~/app.py",
    ):
        expect(evidence).to_contain_text(words)
    page.keyboard.press("Escape")
    expect(evidence).to_have_count(0)


def test_the_copy_button(visit):
    page = visit("bugs/pair", permissions=["clipboard-read", "clipboard-write"])
    # The button says "Copied" only for a moment, so the page's clock is held.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    button = page.locator("pre.command button").first
    button.click()
    expect(button).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "pip install lib==1.11"
    page.clock.run_for("00:05")
    expect(button).to_have_text("Copy")


def test_hostile_text_stays_text(visit):
    home, bug = visit("index"), visit("bugs/hostile")
    home.fill("#pasted", "odd==1.1")
    for page, place in ((home, "#matches"), (bug, "h1")):
        expect(page.locator(place)).to_contain_text(HOSTILE[:-1])
        assert page.evaluate("window.hacked") is None
        assert page.locator("a[href^=javascript], img[src=x]").count() == 0


@pytest.mark.slow
@pytest.mark.parametrize(("theme", "width"), [("light", 1200), ("dark", 360)])
def test_every_page_is_accessible_and_fits(visit, theme, width):
    for name in PAGES:
        page = visit(name, color_scheme=theme, viewport={"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if name == "index":
            page.fill("#pasted", f"TypeError: {MASK}")
            page.wait_for_selector("#matches li")
        elif name == "bugs/long":
            assert page.locator(".chip:visible").count() < 15
            page.locator("summary.chip").first.click()
            page.locator("details button.chip").first.click()
        page.evaluate(from_npm("axe-core/axe.min.js").read_text())
        faults = page.evaluate("axe.run()")["violations"]
        serious = [
            (each["id"], each["nodes"][0]["html"])
            for each in faults
            if each["impact"] in ("serious", "critical")
        ]
        assert (name, serious) == (name, [])


def test_the_browser_and_python_agree(visit):
    page = visit("index")
    page.evaluate("load('assets/match.js').then(() => KnownBugs.load()).then(each => window.known = each)")

    def in_browser(function, cases):
        return page.evaluate(
            f"cases => cases.map(each => ({function})(...each))", json.loads(json.dumps(cases))
        )

    pairs = list(product(VECTORS["versions"], repeat=2))
    public = [[Version(Version(each).public) for each in pair] for pair in pairs]
    assert in_browser("triageRules.compareVersions", pairs) == [(a > b) - (a < b) for a, b in public]

    errors = [each[:2] for each in VECTORS["gists"]]
    assert (
        in_browser("(...each) => known.gist(...each)", errors)
        == [gist(*each) for each in errors]
        == [each[2] for each in VECTORS["gists"]]
    )
    facts = [facts_of(*each) for each in errors]
    assert in_browser("(exception, message) => known.factsOf({exception, message})", errors) == facts

    finding, _ = plant("pair", VECTORS["histories"])
    _, brief, _, details = compiled(finding)
    cases = resemblance(finding, wordings(finding))
    decided = [decide(cases, each) for each in facts]
    assert in_browser("triageRules.decide", [(cases, each) for each in facts]) == decided
    assert {*decided} == {"same", None}

    stated = [
        {name: version for name, version in zip(VECTORS["histories"], each, strict=True) if version}
        for each in product([None, *VECTORS["installed"]], repeat=2)
    ]
    expected = [standing(finding, Environment.of(each)) for each in stated]
    asked = "(bug, each) => known.standings(bug, new Map(Object.entries(each)))[0]"
    assert in_browser(asked, [(brief | details, each) for each in stated]) == expected
    assert set(expected) == {"affected", "inferred", "good", "unknown"}
