"""The bundled tables' pages, in Chromium."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.site.conftest import HOSTILE
from tests.support.project import Project
from tests.support.tools import from_npm
from triage.model.pair_table import PairTable, TableRun
from triage.store.database import Database
from triage.store.pair_tables import PairTables

PARTNERS = ["peft", "optimum", "deepspeed", "accelerate", "torch"]
PLANTED = PairTable(
    name="smoke",
    title=HOSTILE,
    packages=("base", "addon"),
    ranges=("", ""),
    minors=False,
    rows=("1.0", "1.1"),
    columns=("2.0", "2.1", "2.2", "2.3"),
    marks=("FF--", "PPpF"),
    runs=(
        TableRun(("1.0", "2.0"), False, HOSTILE),
        TableRun(("1.0", "2.1"), False, "at /home/ada/app.py"),
        TableRun(("1.1", "2.0"), True, lock="addon==2.0 base==1.1"),
        TableRun(("1.1", "2.1"), True, lock="addon==2.1 base==1.1"),
        TableRun(("1.1", "2.3"), False, "TypeError: too new"),
    ),
    setting="",
    device="cpu",
    platform="linux",
    conflicts={"1.0 2.2": "addon 2.2 needs base>=1.1"},
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with closing(Project(tmp_path_factory.mktemp("tables") / "project", "")) as made:
        with closing(Database(made.db)) as database:
            PairTables(database).record(PLANTED)
        assert made.json("site", "--no-catalogue")["tables"] == 6
        yield made


@pytest.mark.slow
def test_the_picker_answers_from_either_side_with_a_pair_that_was_run(visit):
    page = visit("pairs/addon--base")
    picked = page.locator(".picked")
    expect(picked).to_contain_text("It works with addon 2.0 to 2.2.")
    expect(picked).to_contain_text("Declared compatible, but fails: addon 2.3.")
    expect(picked.locator("code")).to_have_text("uv pip install base==1.1 addon==2.1")
    expect(picked.get_by_role("button")).to_have_text("Copy")
    page.select_option("[name=smoke]", "addon 2.3")
    expect(picked).to_contain_text("No base is known to work with it.")
    page.select_option("[name=smoke]", "addon 2.0")
    expect(picked).to_contain_text("It works with base 1.1.")


def test_every_kind_of_cell_opens_its_evidence_by_keyboard_and_reads_without_colour(visit, site):
    page = visit("pairs/addon--base")
    cells, evidence = page.locator(".heat td button"), page.locator("#cell")
    assert "".join(cells.all_inner_texts()) == "✗+✓✓··✗✗"
    cells.first.focus()
    for key, words in [
        ("ArrowLeft", "TypeError: too new"),
        ("ArrowRight", "This pair was not run. The nearest runs that ended this way:base 1.1 with addon 2.1"),
        ("ArrowDown", "addon 2.2 needs base>=1.1"),
        ("ArrowRight", "at ~/app.py"),
        ("ArrowRight", "<img src=x"),
        ("ArrowUp", "uv pip install base==1.1 addon==2.0"),
    ]:
        page.keyboard.press(key)
        page.keyboard.press("Enter")
        expect(evidence).to_contain_text(words)
        page.keyboard.press("Escape")
    assert page.evaluate("window.hacked") is None
    assert not [path for path in site.rglob("*.*") if b"/home/ada" in path.read_bytes()]


@pytest.mark.slow
@pytest.mark.parametrize(("theme", "width"), [("light", 1200), ("dark", 360)])
@pytest.mark.parametrize("partner", PARTNERS)
def test_each_bundled_table_is_reached_from_home_and_fits(visit, partner, theme, width):
    page = visit("index", color_scheme=theme, viewport={"width": width, "height": 800})
    page.get_by_role("link", name=f"transformers × {partner}").click()
    page.wait_for_url("**/pairs/*")
    page.select_option(f"[name=transformers_{partner}]", "transformers 4.41.2")
    expect(page.locator(".picked code")).to_contain_text(
        re.compile(rf"transformers\S*==4\.41\.2'? '?{partner}")
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator(".heat button.pass.run").last.click()
    expect(page.locator("#cell")).to_contain_text("on a CPU")
    assert page.locator("#cell").bounding_box()["width"] <= width


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_page_is_accessible(visit, theme):
    page = visit("pairs/addon--base", color_scheme=theme, viewport={"width": 360, "height": 800})
    page.evaluate(from_npm("axe-core/axe.min.js").read_text())
    faults = page.evaluate("axe.run()")["violations"]
    assert [
        (each["id"], each["nodes"][0]["html"]) for each in faults if each["impact"] in ("serious", "critical")
    ] == []
