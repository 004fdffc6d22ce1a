"""The ways that macOS takes, run here too."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.project import processes_with, ranges
from triage.process import system
from triage.store import database

PORTABLE = {"TRIAGE_PORTABLE": "1"}


def test_a_bisection_leaves_no_daemon_behind(triage, index, tmp_path):
    index.history("lib", "oxo")
    word = f"daemon-of-{tmp_path.name}"
    daemon = f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)', {word!r}], start_new_session=True)"
    triage.scenario("lib==1.1", code=f"import subprocess, sys, lib\n{daemon}\nlib.work()")
    assert ranges(triage.json("bisect", "bug", env=PORTABLE)) == [("1.0", "1.1", "1.1", "1.2")]
    assert processes_with(word) == []


@pytest.mark.parametrize("is_linux", {system.IS_LINUX, False})
def test_the_machine_is_measured_either_way(monkeypatch, tmp_path, is_linux):
    monkeypatch.setattr(system, "IS_LINUX", is_linux)
    own, *_ = system.tree(1000)
    assert min(system.memory_of(own), system.memory_of(own, share=True)) > 10**6
    assert not system.is_on_a_network_disk(str(tmp_path))


def test_a_database_on_a_network_disk_leaves_wal(monkeypatch, tmp_path):
    """No network disk can be mounted here, so the list of mounts is made up."""
    path = tmp_path / "results.sqlite"
    database.Database(path).close()
    monkeypatch.setattr(system, "IS_LINUX", True)
    monkeypatch.setattr(
        system, "_read", lambda _: f"disk / ext4 rw\nserver:/home {tmp_path.resolve()} nfs4 rw\n"
    )
    database.Database(path).close()
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)
