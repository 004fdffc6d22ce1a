"""The bot against a real Gitea on loopback."""

import base64
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest
import yaml

from tests.bot.conftest import CURE, KNOWN, NEW
from tests.support.deliveries import SECRET
from tests.support.project import wait_until
from tests.support.tools import CHECKOUT, program
from triage.trackers import github as trackers

SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[oauth2]
ENABLED = false
"""
ONLY_A_TRACEBACK = """Traceback (most recent call last):
  File "serve.py", line 1, in <module>
    import lib
  File "/env/lib/python3/site-packages/lib/__init__.py", line 1, in <module>
    from base import escape
ImportError: cannot import name 'escape' from 'base' (/env/lib/python3/site-packages/base/__init__.py)
"""
_NOBODY = 65534


class Gitea:
    def __init__(self, url, tokens):
        self.url, self.tokens = url, tokens

    def call(self, user, path, body=None, method="POST"):
        headers = {"Authorization": f"token {self.tokens[user]}"}
        address = f"{self.url}/api/v1/{path}"
        response = httpx.request(method, address, json=body, headers=headers, trust_env=False, timeout=60)
        return response.raise_for_status().json()

    def said(self, issue):
        comments = self.call("maintainer", f"{issue}/comments", method="GET")
        return [each["body"] for each in comments if each["user"]["login"] == "bot"]


@pytest.fixture(scope="module")
def gitea():
    # Gitea will not run as root, and another user can reach neither root's checkout nor pytest's folders.
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as reserved:
        folder, port = Path(name), reserved.getsockname()[1]
        shutil.copy(program("gitea"), folder)
        (folder / "app.ini").write_text(SETTINGS.format(port=port))
        options = {"cwd": folder, "env": {"PATH": os.defpath, "HOME": name, "USER": "nobody"}, "text": True}
        if os.geteuid() == 0:
            options |= {"user": _NOBODY, "group": _NOBODY}
            for path in (folder, folder / "app.ini"):
                os.chown(path, _NOBODY, _NOBODY)
        command = [folder / "gitea", "--work-path", name, "--config", folder / "app.ini"]
        subprocess.check_output([*command, "migrate"], **options)
        tokens = {}
        for user in ("maintainer", "bot", "stranger"):
            details = ["--username", user, "--email", f"{user}@example.com", "--random-password"]
            creating = [
                *command,
                "admin",
                "user",
                "create",
                *details,
                "--must-change-password=false",
                "--access-token",
            ]
            output = subprocess.check_output(creating, **options)
            tokens[user] = output.partition("successfully created... ")[2].split()[0]
        reserved.close()
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options) as server:
            served = Gitea(f"http://127.0.0.1:{port}", tokens)

            def is_up():
                with suppress(httpx.TransportError):
                    return served.call("bot", "version", method="GET")

            try:
                wait_until(is_up)
                yield served
            finally:
                server.kill()


@pytest.mark.slow
@pytest.mark.parametrize("way", ["polling", "webhooks"])
def test_a_known_error_is_answered_and_only_a_maintainer_gets_a_bisection(
    triage, gitea, configure, serve, sandbox, way
):
    gitea.call("maintainer", "user/repos", {"name": way})
    repository = f"repos/maintainer/{way}"
    headers = {"Authorization": f"token {gitea.tokens['maintainer']}"}
    # Gitea tells an administrator who may write in one way, and anyone else in another.
    permission = "admin" if way == "webhooks" else "read"
    address = f"{gitea.url}/api/v1/{repository}/collaborators/bot"
    httpx.put(address, json={"permission": permission}, headers=headers, trust_env=False).raise_for_status()
    configure("gitea", gitea.url, gitea.tokens["bot"], repository=f"maintainer/{way}")
    if way == "webhooks":
        hook = {"url": str(serve()[1].base_url.join("/webhook")), "content_type": "json", "secret": SECRET}
        events = ["issues", "issue_comment"]
        gitea.call(
            "maintainer",
            f"{repository}/hooks",
            {"type": "gitea", "active": True, "events": events, "config": hook},
        )

    def settled(issue, words):
        if way == "polling":
            triage.run("bot", "once", "--post")
        wait_until(lambda: any(words in each for each in gitea.said(issue)))
        return gitea.said(issue)

    new, known = f"{repository}/issues/1", f"{repository}/issues/2"
    gitea.call("stranger", f"{repository}/issues", {"title": "work() fails", "body": NEW})
    gitea.call("stranger", f"{new}/comments", {"body": "/triage bisect"})
    gitea.call("stranger", f"{repository}/issues", {"title": "forward() fails", "body": KNOWN})
    assert len(settled(known, CURE)) == 1
    assert gitea.said(new) == []
    assert triage.query("SELECT * FROM events WHERE kind = 'bisect'") == []

    gitea.call("maintainer", f"{new}/comments", {"body": "/triage bisect"})
    (comment,) = settled(new, "Broke in lib 1.1; fixed by lib 1.3.")
    assert "pip install lib==1.3" in comment
    assert len(gitea.said(known)) == 1
    parsed = triage.json("parse", f"{gitea.url}/maintainer/{way}/issues/2")
    assert parsed["matches"] == [{"scenario": "known", "standing": "affected"}]


@pytest.mark.slow
def test_an_issue_with_only_a_traceback_gets_one_comment_and_a_question_gets_none(
    triage, index, gitea, configure, sandbox
):
    for version, code in (("2.0", "escape = 1"), ("2.1", ""), ("2.2", "")):
        index.publish("base", version, {"base/__init__.py": code})
    index.publish("lib", "2.0", "from base import escape\n", requires=["base"])
    gitea.call("maintainer", "user/repos", {"name": "traceback"})
    repository = "repos/maintainer/traceback"
    configure("gitea", gitea.url, gitea.tokens["bot"], repository="maintainer/traceback")
    gitea.call("stranger", f"{repository}/issues", {"title": "It does not start", "body": ONLY_A_TRACEBACK})
    gitea.call("stranger", f"{repository}/issues", {"title": "How do I call work()?", "body": NEW})
    known = triage.observed()
    triage.run("bot", "once", "--post")
    assert triage.observed() == known

    gitea.call("maintainer", f"{repository}/issues/1/comments", {"body": "/triage bisect"})
    triage.run("bot", "once", "--post")
    (comment,) = gitea.said(f"{repository}/issues/1")
    for words in ("Broke in base 2.1", "pip install base==2.0", "import lib", "the import that failed"):
        assert words in comment
    assert gitea.said(f"{repository}/issues/2") == []


def test_a_repository_is_public_only_if_its_owner_is_too(gitea):
    for level in ("public", "limited", "private"):
        gitea.call("maintainer", "orgs", {"username": f"{level}-team", "visibility": level})
        gitea.call("maintainer", f"orgs/{level}-team/repos", {"name": "open"})
    gitea.call("maintainer", "orgs/public-team/repos", {"name": "closed", "private": True})
    names = ["public-team/open", "public-team/closed", "limited-team/open", "private-team/open", "no/such"]
    with closing(trackers.Gitea(f"{gitea.url}/api/v1", gitea.tokens["maintainer"])) as tracker:
        assert list(filter(tracker.is_public, names)) == ["public-team/open"]


@pytest.mark.slow
def test_the_action_answers_a_red_update_with_one_comment(triage, gitea, index):
    for minor in range(4):
        index.publish("alpha", f"1.{minor}", "old = 1" * (minor < 2))
        index.publish("beta", f"2.{minor}")
    triage.write("job.py", "import beta\nfrom alpha import old")
    triage.write("requirements.txt", "alpha==1.0\nbeta==2.0\n")
    triage.commit()
    base = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=triage.folder, text=True).strip()
    update = triage.write("requirements.txt", "alpha==1.3\nbeta==2.3\n").read_bytes()
    repository = "repos/maintainer/updates"
    gitea.call("maintainer", "user/repos", {"name": "updates", "auto_init": True, "default_branch": "main"})
    content = {"content": base64.b64encode(update).decode(), "new_branch": "bump"}
    gitea.call("maintainer", f"{repository}/contents/requirements.txt", content)
    gitea.call("maintainer", f"{repository}/pulls", {"title": "Bump", "head": "bump", "base": "main"})
    variables = triage.env | {
        "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
        "GITHUB_API_URL": f"{gitea.url}/api/v1",
        "GITHUB_REPOSITORY": "maintainer/updates",
        "RUNNER_TEMP": str(triage.folder / "tmp"),
    }
    given = {"BASE": base, "COMMAND": "python job.py", "LOCK": "requirements.txt", "NUMBER": "1"}
    given["TRIAGE_TOKEN"] = gitea.tokens["bot"]
    searching, commenting = yaml.safe_load((CHECKOUT / "upgrade/action.yml").read_text())["runs"]["steps"][
        -2:
    ]
    assert "TRIAGE_TOKEN" not in searching["env"]
    for step in (searching, commenting, commenting):
        own = {name: given[name] for name in step["env"]}
        subprocess.run(["bash", "-ec", step["run"]], cwd=triage.folder, env=variables | own, check=True)
    (comment,) = gitea.said(f"{repository}/issues/1")
    assert "| alpha | 1.1 | 1.2 | `ImportError: cannot import name 'old'" in comment
    assert "pip install alpha==1.1 beta==2.3" in comment
