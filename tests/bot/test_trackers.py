"""`triage bot once` against the fakes of GitHub and GitLab."""

import json
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.bot.conftest import CURE, KNOWN, NEW
from tests.bot.openapi import official_payload
from tests.support.findings import plant, store
from tests.support.forges import MAINTAINER, REPOSITORY
from tests.support.serving import Response
from triage.bot.commenter import MARKER
from triage.bot.responder import command_in
from triage.trackers.github import GitHub, GitHubApp
from triage.trackers.gitlab import GitLab
from triage.trackers.protocol import Gone


@pytest.mark.slow
def test_each_known_bug_gets_one_comment_across_pages_and_everything_else_none(triage, forge, configure):
    configure(forge.kind, forge.url, more="labels = { fixed = 'upgrade' }")
    silent = [forge.open(KNOWN, state) for state in ("locked", "deleted", "moved", "pull")]
    silent += [forge.open(text) for text in ("How do I install this?", KNOWN.replace("mask", "cache"))]
    known = forge.open(KNOWN)
    for _ in range(6):
        forge.comment(known, "stranger", f"{MARKER}\nSame here")
    assert [CURE in each["body"] for each in triage.json("bot", "once")["would_say"]] == [True]
    assert {request.method for request in forge.requests} == {"GET"}

    forge.answers_to_lose = 1
    for _ in range(2):
        triage.run("bot", "once", "--post")
    assert ([CURE in each for each in known.said], known.labels) == ([True], ["upgrade"])
    assert [thread.said for thread in silent] == [[]] * 6
    assert triage.query("SELECT count(*) FROM observations WHERE scenario != 'known'") == [(0,)]

    relapsed, runs = plant("known", {"old": "oXox"})
    store(triage.db, (replace(relapsed, derived_at=datetime.now(UTC)), runs))
    triage.run("bot", "once", "--post")
    assert ["back in old 1.3" in each for each in known.said] == [True]


def test_one_bad_issue_does_not_stop_the_rest(triage, forge):
    bad, good = forge.open(KNOWN), forge.open(KNOWN)
    forge.interfere = lambda request: Response(200, b"<html>") if "/issues/1" in request.path else None
    assert "tried again" in triage.run("bot", "once", "--post", status=3).stderr
    assert (len(bad.said), len(good.said)) == (0, 1)


def test_a_token_that_may_not_ask_for_permissions_runs_nothing_and_still_answers(triage, gitlab):
    thread = gitlab.open(f"{KNOWN}\n\n{NEW}")
    gitlab.comment(thread, MAINTAINER, "/triage bisect")
    gitlab.interfere = lambda request: Response(403) if "/members/" in request.path else None
    assert "Check the token" in triage.run("bot", "once", "--post", status=3).stderr
    assert [CURE in each for each in thread.said] == [True]


@pytest.mark.slow
def test_a_command_runs_the_script_as_it_stood_and_only_for_a_maintainer(triage, forge, sandbox):
    thread = forge.open(NEW)
    for author in ("stranger", MAINTAINER):
        thread.body = NEW
        payload = forge.payload(thread, forge.comment(thread, author, "/triage bisect"))
        triage.write(
            "event.json", json.dumps(official_payload(payload) if forge.kind == "github" else payload)
        )
        thread.body = NEW.replace("lib.work()", "print('swapped')")
        triage.run("bot", "once", "--post", "--event", "event.json")
        assert ["Broke in lib 1.1; fixed by lib 1.3." in each for each in thread.said] == [True] * (
            author == MAINTAINER
        )
    assert triage.query("SELECT log FROM observations WHERE log LIKE '%swapped%'") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "settings", "words"),
    [
        (
            NEW.replace("import lib", "import lib, requests"),
            "",
            "needs requests, which the bot may not install",
        ),
        (NEW, "probes-per-request = 2", "limit of 2 probes"),
        ("No code here.", "", "has no Python script"),
    ],
)
def test_a_command_is_held_to_the_settings(triage, gitlab, configure, sandbox, body, settings, words):
    configure("gitlab", gitlab.url, more=f"{settings}\nrequests-per-day = 1")
    first, second = gitlab.open(body), gitlab.open(body)
    for thread in (first, second):
        gitlab.comment(thread, MAINTAINER, "/triage bisect")
    triage.run("bot", "once", "--post")
    assert words in first.said[0]
    assert "limit of 1 bisections a day" in second.said[0]


def test_polling_runs_nothing_where_the_issue_changed_after_the_command(triage, gitlab):
    thread = gitlab.open(NEW)
    gitlab.comment(thread, MAINTAINER, "/triage bisect")
    thread.at = "2999-01-01T00:00:00Z"
    triage.run("bot", "once", "--post")
    assert "may have been edited" in thread.said[0]


@pytest.mark.parametrize(
    "body", ["> /triage bisect", "```\n/triage bisect\n```", "try /triage bisect", "/triage bisect; ls"]
)
def test_a_quoted_command_is_no_command(body):
    assert command_in(body) is None
    assert command_in(f"{body}\n\n/triage bisect --head") == ["--head"]


def test_rate_limits_are_waited_out(forge):
    forge.open(KNOWN)
    refusals = [
        Response(429, b"", {"Retry-After": "7"}),
        Response(403, b"", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 1000)}),
        Response(403, b"You have exceeded a secondary rate limit"),
    ]
    forge.interfere = lambda request: refusals.pop(0) if refusals else None
    pauses = []
    with closing(
        {"github": GitHub, "gitlab": GitLab}[forge.kind](forge.url, "token", pause=pauses.append)
    ) as tracker:
        assert tracker.issue(REPOSITORY, 1).body == KNOWN
    assert pauses == [7, pytest.approx(1000, abs=100), 240]


@pytest.mark.parametrize("state", ["moved", "locked", "deleted"])
def test_an_issue_that_goes_just_before_the_post_is_not_taken_for_answered(github, state):
    github._conform = lambda request, response: response  # The schema lists no 301 for a POST.
    thread = github.open(KNOWN)
    with closing(GitHub(github.url, "token")) as tracker:
        issue, thread.state = tracker.issue(REPOSITORY, 1), state
        with pytest.raises(Gone):
            tracker.post(issue, "text")


def test_an_app_signs_for_a_token_once(github):
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    github.open(KNOWN)
    with closing(GitHubApp(github.url, "42", pem.decode())) as app:
        app.comments(app.issue(REPOSITORY, 1))
        assert app.login() == "triage[bot]"
    tokens = [request.headers["authorization"].split()[1] for request in github.requests]
    assert [token == "ghs_7" for token in tokens] == [False, False, True, True, False]
    claims = jwt.decode(tokens[0], key.public_key(), ["RS256"], issuer="42")
    assert claims["exp"] - claims["iat"] <= 600


@pytest.mark.slow
def test_a_command_can_name_the_kind_of_symptom(triage, index, gitlab, sandbox):
    for version, size in (("2.0", 1), ("2.1", 80)):
        index.publish("lib", version, f"def work():\n    return b'x' * {size} * 10**6")
    thread = gitlab.open(NEW.replace("1.2", "2.1"))
    gitlab.comment(thread, MAINTAINER, "/triage bisect --symptom memory")
    triage.run("bot", "once", "--post")
    assert "× more memory in lib 2.1" in thread.said[0]


@pytest.mark.slow
def test_the_catalogue_answers_on_the_first_day(triage, github):
    github.open("ImportError: cannot import name 'url_quote' from 'werkzeug.urls'")
    assert triage.json("bot", "once", "--no-catalogue")["would_say"] == []
    (said,) = triage.json("bot", "once")["would_say"]
    assert "pip install flask==" in said["body"]
