"""The site's files and its folder."""

import json
import re
from contextlib import closing
from xml.etree import ElementTree

import jsonschema
import pytest
from packaging.requirements import Requirement

from tests.site.conftest import OPTIONS
from tests.support.findings import plant, store
from triage.render.site.build import build_site
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.observations import Observations


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_the_same_database_gives_the_same_bytes(project, site):
    project.run("site", *OPTIONS, "--out", "again")
    assert files(project.folder / "again") == files(site)


def test_every_link_is_relative_and_leads_somewhere_or_is_https(site):
    links = [
        (page, link)
        for page in site.rglob("*.html")
        for link in re.findall(r'(?:href|src)="([^"#]+)', page.read_text())
    ]
    assert len(links) > 100
    assert [
        link for page, link in links if not link.startswith("https://") and not (page.parent / link).is_file()
    ] == []


def test_nothing_private_is_published(site):
    everything = b"".join(files(site).values())
    assert b"~/app.py" in everything
    assert not re.search(b"hunter|/home/ada", everything)


def test_the_files_for_machines(site):
    published, schema = (
        json.loads((site / "data" / name).read_text()) for name in ("findings.json", "findings.schema.json")
    )
    jsonschema.validate(published, schema)
    assert [finding["scenario"] for finding in published["findings"]] == ["hostile", "long", "pair"]
    assert len(ElementTree.parse(site / "feed.xml").findall("{*}entry")) == 3
    places = [each.text for each in ElementTree.parse(site / "sitemap.xml").findall("*/{*}loc")]
    assert "https://pages.example/sub/path/pairs/addon--lib.html" in places
    assert "broken after odd 1.0" in "".join(
        ElementTree.parse(site / "badges/hostile.svg").getroot().itertext()
    )


def test_constraints_exclude_only_releases_that_are_bad_by_themselves(site):
    lines = [line.partition("#")[0] for line in (site / "constraints.txt").read_text().splitlines()]
    allowed = {each.name: each.specifier for each in map(Requirement, filter(None, lines))}
    assert list(allowed) == ["odd", "lib"]
    assert list(allowed["lib"].filter(["1.8", "1.130", "1.200", "1.259"])) == ["1.8", "1.259"]


def test_an_empty_database_gives_a_page_that_says_what_to_run(triage):
    triage.run("site", "--no-catalogue")
    assert "nox -s matrix" in (triage.folder / "site/index.html").read_text()


def test_a_folder_that_is_not_the_sites_is_left_alone(triage):
    triage.write("mine/notes.txt", "mine")
    assert "left as it is" in triage.run("site", "--no-catalogue", "--out", "mine", status=2).stderr
    assert files(triage.folder / "mine") == {"notes.txt": b"mine"}


def test_a_failed_build_leaves_the_old_site_and_a_good_one_keeps_added_files(tmp_path):
    store(tmp_path / "db", plant("bug", {"lib": "oXo"}))
    out = tmp_path / "out"
    with closing(Database(tmp_path / "db")) as database:
        build_site(list(Findings(database).current()), [], Observations(database), out)
        (out / "CNAME").write_text("pages.example")
        before = files(out)
        build_site(list(Findings(database).current()), [], Observations(database), out)
        assert files(out) == before
        with database.writing() as connection:
            connection.exec_driver_sql("DROP TABLE observations")
        with pytest.raises(Exception, match="no such table"):
            build_site(list(Findings(database).current()), [], Observations(database), out)
    assert files(out) == before


def test_a_pair_shows_each_bug_at_the_edges_of_the_others(triage):
    wide, narrow = plant("wide", {"a": "oxxXxxo", "b": "xXx"}), plant("narrow", {"a": "ooXoooo", "b": "xXo"})
    store(triage.db, wide, narrow)
    triage.run("site", "--no-catalogue", "--out", "out")
    page = (triage.folder / "out" / "pairs" / "a--b.html").read_text()
    row = page.partition('<th scope="row"><small>a</small> 1.2</th>')[2].partition("</tr>")[0]
    named = re.findall(r"bugs/(\w+)", page.partition('class="bugs numbered"')[2])
    numbers = (re.findall(r" (\d)\b", cell.partition("</span>")[2]) for cell in row.split("</td>")[:-1])
    cells = [[named[int(each) - 1] for each in found] for found in numbers]
    # 1.2 is an edge of the narrow bug alone, which b 1.2 cures. The wide one is still there.
    assert cells == [["narrow", "wide"], ["narrow", "wide"], ["wide"]]


def test_the_about_page_says_where_to_get_the_tool(triage):
    triage.run("site", "--no-catalogue", "--tool-url", "https://ada:hunter2@forge.example/team/triage")
    page = (triage.folder / "site/about.html").read_text()
    assert 'href="https://forge.example/team/triage"' in page
    assert ("pip install git+https://forge.example/team/triage<" in page, "hunter2" in page) == (True, False)
