"""What a subject uses outside its own folders: runs must not collide on it, and an edit to it must be noticed."""

import json
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.findings import plant
from triage.probe.launch import HARNESS
from triage.probe.neighbours import Neighbours
from triage.probe.runner import Probed

PASSED = plant("bug", {"lib": "oX"})[1][0]
COLLIDED = replace(PASSED, exit_status=1, log="bind: Address already in use")


def noted(folder, code):
    """The inputs and the claims that the harness finds in a script."""
    (script := folder / "script.py").write_text(code)
    driver = (
        "import json, runpy, sys, triage_reads as reads; sys.addaudithook(reads.note); runpy.run_path('script.py');"
        "print(json.dumps([reads.inputs(), bool(reads.claimed)]))"
    )
    variables = {"PYTHONPATH": str(HARNESS), "PYTHONDONTWRITEBYTECODE": "1", "TMPDIR": "/nowhere/tmp"}
    printed = subprocess.check_output([sys.executable, "-c", driver], cwd=script.parent, env=variables)
    return json.loads(printed.splitlines()[-1])


@pytest.mark.parametrize(
    "code",
    [
        "import os, sqlite3; sqlite3.connect(os.path.abspath('data' + str(1) + '.db'))",
        "import pathlib, sqlite3; sqlite3.connect(pathlib.Path('data1.db').absolute().as_uri() + '?mode=ro', uri=True)",
        "import ctypes; ctypes.CDLL(None).open('{folder}/data1.db'.encode(), 0)",
        "import ctypes, os; ctypes.CDLL(None).open(os.path.join('{folder}', 'data1.db').encode(), 0)",
        "import os; os.system('/bin/cat ' + os.path.abspath('data' + str(1) + '.db'))",
    ],
)
def test_a_file_that_is_opened_without_pythons_open_is_an_input(tmp_path, code):
    (data := tmp_path / "data1.db").touch()
    time.sleep(0.02)
    inputs, claims = noted(tmp_path, code.format(folder=tmp_path))
    assert (str(data) in inputs, claims) == (True, False)


@pytest.mark.parametrize(
    ("code", "claims"),
    [
        ("import socket; socket.socket().bind(('127.0.0.1', 0))", False),
        ("open('{folder}/log', 'a')", False),
        ("open('relative', 'w')", False),
        ("open('{folder}/state', 'w')", True),
    ],
)
def test_only_what_two_runs_cannot_share_is_claimed(tmp_path, code, claims):
    assert noted(tmp_path, code.format(folder=tmp_path))[1] is claims


@pytest.mark.parametrize("collided", [Probed(COLLIDED, [], False), Probed(PASSED, [], True)])
def test_a_run_that_may_have_collided_is_made_again_alone(tmp_path, collided):
    ours, theirs = Neighbours(tmp_path, time.sleep), Neighbours(tmp_path, time.sleep)
    began, may_end, ended = threading.Event(), threading.Event(), threading.Event()

    def neighbour():
        began.set()
        assert may_end.wait(60)
        ended.set()
        return Probed(PASSED, [], False)

    def alone():
        assert ended.is_set()
        return collided

    with ThreadPoolExecutor() as pool:
        other = pool.submit(theirs.run, "other", neighbour)
        assert began.wait(60)
        assert ours.run("tests", lambda: collided) is None
        again = pool.submit(ours.run, "tests", alone)
        may_end.set()
        assert (again.result(), other.result().observation) == (collided, PASSED)


def test_a_run_that_had_no_company_stands(tmp_path):
    probed = Probed(COLLIDED, [], True)
    assert Neighbours(tmp_path, time.sleep).run("tests", lambda: probed) is probed


def test_a_fixed_port_excludes_no_release(triage, index):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    index.history("lib", "oooo")
    listens = f"import socket, time, lib\nserver = socket.socket()\nserver.bind(('127.0.0.1', {port}))\ntime.sleep(0.5)"
    triage.scenario("lib>=1.0", code=listens)
    assert triage.json("bounds", "bug", "--jobs", "3", "--full")["bounds"][0]["specifier"] == ">=1.0"
    assert not any("already in use" in log for log in triage.logs())


@pytest.mark.slow
def test_an_edited_database_makes_the_answer_stale(triage, index):
    index.history("lib", "ox")
    with closing(sqlite3.connect(data := triage.folder / "data.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode = wal; create table t as select 1 as masked")
        query = f"sqlite3.connect({str(data)!r}).execute('select masked from t').fetchone()[0]"
        triage.scenario("lib==1.1", code=f"import sqlite3, lib\nif {query}: lib.work()")
        assert triage.json("bisect", "bug")["verdict"] == "regression"
        database.execute("update t set masked = 0")
        assert triage.json("bisect", "bug")["verdict"] == "not-reproduced"
