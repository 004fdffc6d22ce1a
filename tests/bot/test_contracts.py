"""Where trackers behave otherwise than one would guess."""

import json
from contextlib import closing

import pytest

from tests.bot.conftest import CURE, KNOWN, NEW
from tests.support import forges
from tests.support.findings import plant, store
from tests.support.forges import MAINTAINER, REPOSITORY
from tests.support.project import wait_until
from tests.support.serving import Response
from triage.model.errors import BadInput
from triage.trackers.api import Refused
from triage.trackers.github import GitHub

SAME_ERROR = "lib==1.2\n\nTypeError: unexpected keyword argument 'mask'"


@pytest.mark.slow
@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_confidential_issue_is_answered_and_never_cited(triage, gitlab, sandbox, from_the_start):
    secret = gitlab.open(NEW, "confidential" if from_the_start else "open")
    gitlab.comment(secret, MAINTAINER, "/triage bisect")
    triage.run("bot", "once", "--post")
    secret.state = "confidential"
    public = gitlab.open(SAME_ERROR)
    triage.run("bot", "once", "--post")
    assert "Broke in lib 1.1" in secret.said[0]
    assert public.said == []
    assert triage.json("site", "--no-catalogue")["bugs"] == 1
    assert "team-lib" not in (triage.folder / "site" / "feed.xml").read_text()


@pytest.mark.slow
def test_a_workflow_that_forgot_its_bisection_leaves_the_answer_alone(triage, gitlab, sandbox):
    thread = gitlab.open(NEW)
    gitlab.comment(thread, MAINTAINER, "/triage bisect")
    triage.run("bot", "once", "--post")
    (answer,) = thread.said
    store(triage.folder / "fresh.sqlite", plant("known", {"old": "oXo"}))
    thread.body = KNOWN
    triage.write("event.json", json.dumps(gitlab.payload(thread)))
    triage.run("bot", "once", "--post", "--event", "event.json", env={"TRIAGE_DB": "fresh.sqlite"})
    assert thread.said == [answer]
    assert "Broke in lib 1.1" in answer


def test_two_known_bugs_with_one_answer_get_one_paragraph(triage, gitlab):
    store(triage.db, plant("duplicate", {"old": "oXo"}))
    thread = gitlab.open(KNOWN)
    triage.run("bot", "once", "--post")
    assert thread.said[0].count(CURE) == 1


@pytest.mark.slow
def test_the_server_catches_up_on_what_it_missed(triage, gitlab, serve):
    server, _ = serve()
    wait_until(lambda: triage.query("SELECT * FROM threads"))
    server.kill()
    thread = gitlab.open(KNOWN)
    serve()
    assert CURE in wait_until(lambda: thread.said)[0]


def test_a_public_gitlab_issue_is_read_without_its_notes(triage, gitlab):
    thread = gitlab.open(KNOWN)
    gitlab.interfere = lambda request: Response(401) if "/notes" in request.path else None
    done = triage.run("parse", gitlab.issue(thread)["web_url"], "--json", env={"TRIAGE_TOKEN": ""})
    assert json.loads(done.stdout)["packages"] == {"old": "1.1"}
    assert "comments need a token" in done.stderr


def test_an_installations_token_is_asked_whose_it_is():
    with closing(forges.GitHub()) as github, closing(GitHub(github.url, "ghs_token")) as tracker:
        viewer = Response(200, b'{"data": {"viewer": {"login": "own-app[bot]"}}}')
        github.interfere = lambda request: viewer if request.path.endswith("/graphql") else Response(403)
        assert tracker.login() == "own-app[bot]"
        viewer = Response(403)
        with pytest.raises(BadInput, match="Set login"):
            tracker.login()


def test_a_blocked_account_is_not_taken_for_a_locked_issue():
    with closing(forges.GitHub()) as github, closing(GitHub(github.url, "token")) as tracker:
        github.interfere = lambda request: Response(403, b"Your account has been blocked")
        with pytest.raises(Refused):
            tracker.issue(REPOSITORY, 1)
