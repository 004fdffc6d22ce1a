"""What a script under real bubblewrap can and cannot do."""

import json
import shutil
import subprocess
import sys
import uuid

import pytest

from tests.support.packages import CODE, project, sdist
from tests.support.project import processes_with, ranges
from triage.model.settings import SandboxTable
from triage.probe.sandbox import folders_of, sandboxed

pytestmark = pytest.mark.usefixtures("sandbox")

TRIES = """
    import json, lib, os, subprocess, sys, urllib.request
    def works(attempt):
        try:
            return bool(attempt())
        except OSError:
            return False
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", {word!r}], start_new_session=True)
    works(lambda: open({cache!r} + "/planted", "w").write("x"))
    print(json.dumps({{
        "secret": works(lambda: open({secret!r}).read()),
        "database": works(lambda: open({db!r}, "rb").read()),
        "server": works(lambda: urllib.request.urlopen({url!r} + "/lib/", timeout=20)),
        "package": works(lambda: open(lib.__file__, "a")),
        "own folder": works(lambda: open("scratch.txt", "w").write("x")),
    }}))
"""


@pytest.mark.slow
def test_a_script_reaches_nothing_of_the_host_and_does_not_outlive_its_probe(triage, index):
    index.history("lib", "o")
    word, secret = uuid.uuid4().hex, triage.write("home/.token", "planted")
    places = {"secret": str(secret), "db": str(triage.db), "cache": str(triage.cache), "url": index.url}
    triage.scenario("lib==1.0", code=TRIES.format(word=word, **places))
    confined = json.loads(triage.json("run", "bug", "--sandbox")["log"])
    assert [name for name, worked in confined.items() if worked] == ["own folder"]
    assert not (triage.cache / "planted").exists()
    assert processes_with(word) == []
    assert all(json.loads(triage.json("run", "bug")["log"]).values())
    assert (triage.cache / "planted").exists()


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("import time\nheld = b'x' * 400_000_000\ntime.sleep(60)", "memory"),
        ("import os, time\nfor _ in range(20):\n    if not os.fork(): break\ntime.sleep(60)", "processes"),
        ("open('large', 'wb').write(b'x' * 20_000_000)", "disk"),
    ],
)
def test_limits(triage, index, code, limit):
    index.history("lib", "o")
    triage.write("triage.toml", "[sandbox]\nmemory = '200MB'\ndisk = '8MB'\nprocesses = 10")
    triage.scenario("lib==1.0", code=code)
    done = triage.json("run", "bug", "--sandbox")
    assert (done["outcome"], done["message"]) == ("unavailable", f"went over the sandbox's limit on {limit}")


@pytest.mark.slow
def test_a_sandboxed_script_chooses_no_index_and_gets_only_listed_sdists_built(triage, index):
    index.history("lib", "ox")
    index.upload("lib", "1.2", sdist("lib", "1.2", project("lib", "1.2", CODE["o"])))
    triage.scenario("lib==1.1", top=f'[tool.uv]\nindex-url = "{index.url}/its-own"', options="sandbox = true")
    assert ranges(triage.json("bisect", "bug")) == [("1.0", "1.1", "1.1", None)]
    assert not any("its-own" in path for path in index.requests)
    triage.write("triage.toml", "[bot]\nsdists = ['lib']")
    assert triage.json("run", "bug", "--pin", "lib==1.2")["outcome"] == "pass"
    triage.scenario(f"lib @ {index.url}/lib-1.0-py3-none-any.whl", options="sandbox = true")
    assert "cannot install from an address" in triage.run("run", "bug", status=2).stderr


def test_without_a_working_sandbox_nothing_is_run(triage, index):
    index.history("lib", "o")
    triage.scenario("lib==1.0")
    triage.write("bin/bwrap", "#!/bin/sh\necho 'no namespaces' >&2; exit 1").chmod(0o755)
    shutil.copy(shutil.which("prlimit"), triage.folder / "bin")
    done = triage.run("run", "bug", "--sandbox", status=3, env={"PATH": str(triage.folder / "bin")})
    assert "no namespaces" in done.stderr
    assert triage.observed() == []


def test_localhost_resolves_and_a_python_behind_a_linked_folder_runs(triage, index, sandbox, tmp_path):
    """uv reaches the Pythons that it manages through such a link."""
    (linked := tmp_path / "cpython-3").symlink_to(sys.base_prefix)
    (python := tmp_path / "venv" / "bin" / "python").parent.mkdir(parents=True)
    python.symlink_to(linked / "bin" / "python3")
    (scratch := tmp_path / "scratch").mkdir()
    code = (
        "import socket; print(socket.gethostbyname('localhost'), socket.gethostbyname(socket.gethostname()))"
    )
    readable = (*folders_of(python), tmp_path / "venv")
    command = sandboxed(
        [python, "-c", code], SandboxTable(), scratch=scratch, writable=(), readable=readable, cards=()
    )
    assert subprocess.check_output(command, text=True).split() == ["127.0.0.1"] * 2
