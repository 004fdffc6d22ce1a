"""A user's folder, in which the real `triage` command is run."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import textwrap
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from uv import find_uv_bin

from tests.support.forking import can_fork, run_forked
from triage.model.files import write_atomically

# Seconds. A wait ends when its answer comes, so this only has to outlast a busy machine's stalls.
PATIENCE = 90
_LONGEST_COMMAND = 280
_PROBING = (
    "advise",
    "bisect",
    "blame",
    "bot",
    "bounds",
    "doctor",
    "grid",
    "lock",
    "matrix",
    "new",
    "repair",
    "run",
    "upgrade",
    "watch",
)
_interpreters = {}
CALLS_LIB = "import lib\nlib.work()"
_INHERITED = (
    *("PATH", "PYENV_ROOT", "LD_LIBRARY_PATH", "RUNNER_TOOL_CACHE", "UV_PYTHON_INSTALL_DIR"),
    "COVERAGE_PROCESS_CONFIG",
)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (answer := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return answer


def need(present, what):
    """Skips the test where something is not installed, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}, which .ci/tools installs")
    return present


def processes_with(word):
    """The ids of those whose command line holds it."""
    listed = psutil.process_iter(["cmdline"], ad_value=[])
    return [each.pid for each in listed if word in " ".join(each.info["cmdline"] or ())]


def edges(axis):
    return [(r["last_good"], r["first_bad"], r["last_bad"], r["first_fixed"]) for r in axis["ranges"]]


def ranges(finding):
    """Those of a finding with one axis."""
    (axis,) = finding["axes"]
    return edges(axis)


class Project:
    command = (sys.executable, "-m", "triage")

    def __init__(self, folder, index_url):
        self.folder = folder
        self.db = folder / "results.sqlite"
        self.cache = folder / "cache"
        self.started = []
        for name in ("home", "tmp"):
            (folder / name).mkdir(parents=True)
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "HOME": str(folder / "home"),
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "TRIAGE_DB": str(self.db),
            "TRIAGE_CACHE": str(self.cache),
            "UV_DEFAULT_INDEX": index_url,
            "UV_NO_CONFIG": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_HTTP_RETRIES": "0",
            "HF_HUB_OFFLINE": "1",
            "PIP_CONFIG_FILE": os.devnull,
            "CUDA_VISIBLE_DEVICES": "",
        }
        self.env.setdefault("PYENV_ROOT", str(Path.home() / ".pyenv"))

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def scenario(self, *dependencies, code=CALLS_LIB, options="", top="", name="bug"):
        """`options` go under [tool.triage], and `top` before it."""
        header = (
            f"dependencies = {json.dumps(dependencies)}\n{top}\n[tool.triage]\n{textwrap.dedent(options)}"
        )
        block = "\n".join(f"# {line}".rstrip() for line in ["/// script", *header.splitlines(), "///"])
        return self.write(f"scenarios/{name}.py", f"{block}\n{textwrap.dedent(code).strip()}\n")

    def run(self, *arguments, status=0, given="", env=None):
        words, variables = list(map(str, arguments)), self.env | (env or {})
        self._share_interpreters(words)
        if self.command == Project.command and can_fork(variables):
            done = run_forked(
                words, self.folder, {n: str(v) for n, v in variables.items()}, given, _LONGEST_COMMAND
            )
        else:
            done = subprocess.run(
                [*self.command, *words],
                cwd=self.folder,
                env=variables,
                input=given,
                capture_output=True,
                text=True,
                timeout=_LONGEST_COMMAND,
            )
        self._share_interpreters(words)
        assert done.returncode == status, done.stdout + done.stderr
        if status > 1:
            assert "Traceback" not in done.stderr
        return done

    def _share_interpreters(self, words):
        """Finding the machine's Pythons takes seconds. The list's name changes with them, so tests can share it."""
        if words[:1] and words[0] in _PROBING and self.env["TRIAGE_CACHE"] == str(self.cache):
            folder = self.cache / "version-triage-cache" / "pythons"
            _interpreters.update({path.name: path.read_bytes() for path in folder.glob("listed-*.json")})
            for name, listing in _interpreters.items():
                if not (folder / name).exists():
                    write_atomically(folder / name, listing)

    def json(self, *arguments, **options):
        end = arguments.index("--") if "--" in arguments else len(arguments)
        return json.loads(self.run(*arguments[:end], "--json", *arguments[end:], **options).stdout)

    def uv(self, *arguments):
        done = subprocess.run(
            [find_uv_bin(), *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def virtualenv(self, *requirements, name=".venv", python=sys.executable):
        """The user's own, made as they would make it."""
        self.uv("venv", "--python", python, name)
        if requirements:
            self.uv("pip", "install", "--python", name, *requirements)
        return self.folder / name

    def commit(self):
        """Everything that the user wrote."""
        self.write(".gitignore", "/home\n/tmp\n/cache\n.venv\nresults.sqlite*\n*.egg-info\n")
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Work"]):
            identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
            subprocess.run(["git", *identity, *step], cwd=self.folder, env=self.env, check=True)

    def files(self):
        """The content of all that is the user's, their virtualenv included."""
        return {
            path: path.read_bytes()
            for top in self.folder.iterdir()
            if top.name not in ("home", "tmp", "cache") and not top.name.startswith(self.db.name)
            for path in (top, *top.rglob("*"))
            if path.is_file() and not path.is_symlink()
        }

    def start(self, *arguments, env=None, module="triage"):
        """In the background. Its `out` and `log` are the files that hold its output."""
        self._share_interpreters(arguments)
        out, log = (self.folder / f"{len(self.started)}.{kind}" for kind in ("out", "log"))
        with out.open("w") as stdout, log.open("w") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-m", module, *map(str, arguments)],
                cwd=self.folder,
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        process.out, process.log = out, log
        self.started.append(process)
        return process

    def start_cluster(self, size, protocol="tcp"):
        """The scheduler's address, and the workers. Each has one job, its own cache, and no database."""
        described = self.folder / "scheduler.json"
        places = ("--host=127.0.0.1", "--port=0", "--dashboard-address=127.0.0.1:0", "--no-dashboard")
        self.start(
            *places,
            f"--protocol={protocol}",
            "--scheduler-file",
            described,
            module="distributed.cli.dask_scheduler",
        )
        wait_until(lambda: described.exists() and described.read_text().rstrip().endswith("}"))
        address = json.loads(described.read_text())["address"]
        workers = [
            self.start("worker", address, "--jobs=1", env={"TRIAGE_CACHE": f"worker{n}", "TRIAGE_DB": "none"})
            for n in range(size)
        ]
        wait_until(lambda: all("Working for" in worker.log.read_text() for worker in workers))
        return address, workers

    def start_bot(self, *options):
        """The webhook server's process and its address."""
        server = self.start("bot", "serve", "--post", "--port", "0", *options)
        listening = re.compile(r"Listening at (http://127.0.0.1:\d+)/")
        return server, wait_until(lambda: listening.search(server.log.read_text()))[1]

    def result(self, process):
        assert process.wait(_LONGEST_COMMAND) == 0, process.log.read_text()
        return json.loads(process.out.read_text())

    def query(self, sql):
        if not self.db.exists():
            return []
        with closing(sqlite3.connect(self.db, timeout=60)) as connection:
            try:
                return connection.execute(sql).fetchall()
            except sqlite3.OperationalError as error:
                if "no such table" not in str(error):
                    raise
                return []

    def observed(self):
        """One entry for each stored probe."""
        return self.query("SELECT code, lock, device, workaround FROM observations")

    def logs(self):
        """What each stored probe printed, oldest first."""
        return [log for (log,) in self.query("SELECT log FROM observations ORDER BY number")]
