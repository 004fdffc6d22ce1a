"""What the bot learned in a private repository stays there."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.bot.conftest import NEW
from tests.support.findings import MASK, plant, store
from tests.support.forges import MAINTAINER, REPOSITORY, GitHub, GitLab
from tests.support.serving import Response
from triage.bot.visibility import may_cite, review
from triage.model.draft import Draft
from triage.store.database import Database
from triage.store.findings import Findings
from triage.trackers import github, gitlab
from triage.trackers.protocol import Issue

SAME_ERROR = "lib==1.2\n\nTypeError: unexpected keyword argument 'mask'"


def learned(address, visibility, name="team-lib-1"):
    finding = plant(name, {"other": "oXo"}, title="A secret plan")[0]
    return replace(finding, issues=(address,), draft=Draft("", ()), visibility=visibility)


@pytest.fixture(params=[(GitHub, github.GitHub), (GitLab, gitlab.GitLab)], ids=["github", "gitlab"])
def connected(request):
    fake, client = request.param
    with closing(fake()) as served, closing(client(served.url, "token")) as tracker:
        yield served, tracker


@pytest.mark.parametrize(
    "answer",
    [
        Response(403, b"{}"),
        Response(404, b"{}"),
        Response(200, b"{}"),
        Response(200, b'{"private": false, "visibility": "internal"}'),
        Response(200, b'{"private": true, "visibility": "public", "issues_access_level": "private"}'),
    ],
)
def test_a_repository_is_public_only_if_the_tracker_says_so(connected, answer):
    served, tracker = connected
    assert tracker.is_public(REPOSITORY)
    served.interfere = lambda request: answer
    assert not tracker.is_public(REPOSITORY)


@pytest.mark.parametrize("stored", ["public", "private", "unknown"])
@pytest.mark.parametrize("now", ["public", "private"])
def test_a_finding_follows_its_repository(tmp_path, connected, stored, now):
    served, tracker = connected
    served.visibility = now
    store(tmp_path / "db", (learned(tracker.issue(REPOSITORY, served.open("").number).url, stored), []))
    with closing(Database(tmp_path / "db")) as database:
        findings = Findings(database)
        review(list(findings.current()), findings, tracker, [REPOSITORY])
        assert [each.is_private for each in findings.current()] == [now == "private"]


@pytest.mark.parametrize("visibility", ["private", "unknown"])
def test_a_private_finding_is_cited_in_its_own_repository_alone(visibility):
    finding, moment = learned("https://forge.example/team/lib/-/issues/1", visibility), datetime.now(UTC)

    def is_cited_in(place):
        return may_cite(finding, Issue("", 2, "", "", "", f"https://{place}/-/issues/2", moment, moment))

    places = ["forge.example/team/lib", "forge.example/team/lib2", "other.example/team/lib"]
    assert list(filter(is_cited_in, places)) == places[:1]


@pytest.mark.slow
def test_a_private_issue_is_known_in_its_repository_and_published_nowhere(triage, gitlab, sandbox):
    gitlab.visibility = "internal"
    gitlab.comment(gitlab.open(NEW), MAINTAINER, "/triage bisect")
    triage.run("bot", "once", "--post", "--no-catalogue")
    second = gitlab.open(SAME_ERROR)
    triage.run("bot", "once", "--post", "--no-catalogue")
    assert "Broke in lib 1.1" in second.said[0]
    triage.run("site", "--no-catalogue", "--include", "source")
    site = "".join(path.read_text() for path in (triage.folder / "site").rglob("*") if path.is_file())
    assert not any(
        word in site + triage.run("export").stdout for word in ("team-lib", "team/lib", "It fails")
    )


def test_a_comment_that_cites_what_has_become_private_is_rewritten(triage, gitlab):
    elsewhere = learned("https://forge.example/team/closed/-/issues/1", "public", "team-closed-1")
    store(triage.db, (elsewhere, []))
    thread = gitlab.open(f"other==1.1\n\nTypeError: {MASK}")
    triage.run("bot", "once", "--post", "--no-catalogue")
    assert "A secret plan" in thread.said[0]
    with closing(Database(triage.db)) as database:
        Findings(database).set_visibility(elsewhere, "private")
    gitlab.interfere = lambda request: Response(200, b"[]") if "updated_after" in request.path else None
    triage.run("bot", "once", "--post", "--no-catalogue")
    assert "A secret plan" not in thread.said[0]


@pytest.mark.parametrize("visibility", ["public", "private"])
def test_a_scenario_from_a_private_issue_says_so(triage, gitlab, visibility):
    gitlab.visibility = visibility
    address = gitlab.issue(gitlab.open(NEW))["web_url"]
    triage.run("new", address, "--no-try", "--out", "draft.py")
    assert ("# private = true" in (triage.folder / "draft.py").read_text()) is (visibility == "private")
