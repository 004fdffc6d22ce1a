"""A matrix that keeps itself current."""

from xml.etree import ElementTree

import pytest


def said(document):
    return [change["text"] for change in document["changes"]]


@pytest.mark.slow
def test_watch_probes_only_what_is_new_and_says_what_changed(triage, index):
    index.history("lib", "oooxxxx")
    triage.scenario("lib==1.4")
    triage.json("matrix")
    assert (said(quiet := triage.json("watch")), quiet["probes"]) == ([], 0)

    index.publish("lib", "1.7", "o")
    assert (said(fixed := triage.json("watch")), fixed["probes"]) == (["newly fixed by lib 1.7"], 1)
    assert "fixed by lib 1.7" in (triage.folder / "site/feed.xml").read_text()

    index.publish("lib", "1.8rc1", "x")
    assert triage.json("watch")["probes"] == 0
    index.publish("lib", "1.8", "o")
    index.publish("lib", "1.9", "x")
    assert (said(back := triage.json("watch")), back["probes"]) == (["back again in lib 1.9"], 2)

    index.yank("lib", "1.7")
    yanked = triage.json("watch")
    assert said(yanked) == ["lib 1.7 was yanked"]
    assert yanked["findings"][0]["options"][0]["changes"] == {"lib": "1.8"}


@pytest.mark.slow
def test_watch_tries_pre_releases_when_asked(triage, index):
    index.history("lib", "ox")
    triage.scenario("lib==1.1")
    triage.json("matrix")
    index.publish("lib", "2.0b1", "o")
    assert said(triage.json("watch", "--pre")) == ["newly fixed by lib 2.0b1"]


@pytest.mark.slow
def test_check_fails_only_on_a_change_for_the_worse(triage, index):
    index.history("lib", "oxo")
    triage.scenario("lib==1.1")
    for status in (0, 1):
        triage.run("matrix", "--check", "--junit", "results.xml", status=status)
        suite = ElementTree.parse(triage.folder / "results.xml").getroot()
        assert (suite.get("tests"), suite.get("failures")) == ("1", str(status))
        index.publish("lib", "1.3", "x")


def test_one_bad_scenario_does_not_stop_the_rest(triage, index):
    index.history("lib", "oxo")
    triage.scenario("lib==1.1")
    triage.scenario("missing==1.0", name="broken")
    done = triage.run("matrix", "--markdown", status=2)
    assert "**broke in lib 1.1; fixed by lib 1.2**" in done.stdout
    assert "no package named 'missing'" in done.stderr
