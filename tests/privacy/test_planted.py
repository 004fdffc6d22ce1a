"""Made-up secrets are planted wherever a user has them, and are looked for in all that is published."""

from contextlib import closing

from tests.support.forges import REPOSITORY, GitLab
from tests.support.serving import Response, Server

SECRETS = {
    "index path": "madeup0in0the0path",
    "index login": "made-up-login-1",
    "variable": "made-up-variable-2",
    "password in a variable": "made-up-password-3",
    "command line": "made-up-argument-4",
    "traceback": "made-up-constant-5",
    "token in the error": "ghp_" + "madeup" * 6,
    "output": "made up words that it prints",
    "source": "made_up_function",
}
ERROR = "the option use_mask is no longer known"
APP = f"""\
import os, sys, urllib.parse, lib

PASSWORD = "{SECRETS["traceback"]}"

def {SECRETS["source"]}():
    pass

print("{SECRETS["output"]}")
given = [os.environ.get("SETTING"), urllib.parse.urlsplit(os.environ.get("DATABASE", "")).password, *sys.argv[2:]]
print(given)
lib.work(given, PASSWORD, "{SECRETS["token in the error"]}", os.environ["TORCH_HOME"])
"""


def behind_a_token(index):
    """The index under an address that has a token in its path."""

    def forward(request):
        place = index.url.removesuffix("/simple") + request.path.replace(f"/{SECRETS['index path']}", "")
        return Response(302, b"", {"Location": place})

    return closing(Server(forward))


def text_in(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_no_planted_secret_is_published(triage, index):
    for version, body in (
        ("1.0", "pass"),
        ("1.1", f"raise TypeError(f'{ERROR}. Got {{given}}')"),
        ("1.2", "pass"),
    ):
        index.publish("lib", version, f"def work(*given): {body}")
    triage.virtualenv("lib==1.1")
    triage.write("app.py", APP)
    passed = {
        "SETTING": SECRETS["variable"],
        "DATABASE": f"postgres://app:{SECRETS['password in a variable']}@db/x",
    }
    with behind_a_token(index) as private, closing(GitLab()) as forge:
        host = private.url.removeprefix("http://")
        address = f"http://ada:{SECRETS['index login']}@{host}/{SECRETS['index path']}/simple"
        asking = ["--index-url", address, "--pass-env", "SETTING", "--pass-env", "DATABASE"]
        command = ["--", "python", "app.py", "--api-token", SECRETS["command line"]]
        answer = triage.run("bisect", "--markdown", "--save", "bug", *asking, *command, env=passed)
        published = {"--markdown": answer.stdout, "export": triage.run("export").stdout}
        triage.run("site", "--no-catalogue", "--out", "home/site")
        published["site"] = text_in(triage.folder / "home/site")

        thread = forge.open(f"lib==1.1\n\n```\nTypeError: {ERROR}\n```")
        bot = ["--tracker", "gitlab", "--api-url", forge.url, "--repository", REPOSITORY]
        triage.run("bot", "once", "--post", "--no-catalogue", *bot, env={"TRIAGE_TOKEN": "token"})
        (published["comment"],) = thread.said

        asked_for = triage.run("export", "--include", "logs", "--include", "source").stdout
        triage.run("catalogue", "add", "bug", "--index-url", address, "--out", "home/entries")
        published["catalogue"] = text_in(triage.folder / "home/entries")

    private = {**SECRETS, "index": host, "home": str(triage.folder / "home")}
    assert [
        (place, kind) for place, text in published.items() for kind, it in private.items() if it in text
    ] == []
    for text in published.values():
        assert "pip install lib==1.2" in text
        assert ERROR in text
    assert [kind for kind, secret in private.items() if secret in asked_for] == ["output", "source"]
    # The user's own terminal has the command that works.
    assert any(
        f"{host}/{SECRETS['index path']}" in each for (each,) in triage.query("SELECT document FROM findings")
    )
