"""Faults of the machine or the network are never stored as facts about a release."""

import base64
import subprocess
import sys
import time

import pytest

from tests.support.project import ranges, wait_until
from tests.support.serving import Response

ANSWER = [("1.2", "1.3", "1.6", "1.7")]


@pytest.fixture(autouse=True)
def _planted(triage, index):
    index.history("lib", "-ooxxxxoo-")
    triage.scenario("lib==1.4")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "where"), [(401, "simple"), (429, "simple"), (503, "files"), (403, "files")]
)
def test_an_index_that_fails_gives_no_outcome(triage, index, status, where):
    index.interfere = lambda request: Response(status) if where in request.path else None
    assert str(status) in triage.run("bisect", "bug", status=3).stderr
    assert triage.observed() == []
    index.interfere = lambda request: None
    assert ranges(triage.json("bisect", "bug")) == ANSWER


def test_a_refusal_that_uv_words_as_a_conflict_is_no_conflict(triage, index):
    index.publish("base", "1.0", day=0)
    index.publish("lib", "2.0", "o", requires=["base"])
    index.interfere = lambda request: Response(401) if "/base" in request.path else None
    triage.run("run", "bug", "--pin", "lib==2.0", status=3)
    index.interfere = lambda request: None
    assert triage.json("run", "bug", "--pin", "lib==2.0")["outcome"] == "pass"


def test_a_passing_fault_is_retried(triage, index):
    index.interfere = lambda request: Response(503) if index.requests.count(request.path) == 1 else None
    assert triage.json("run", "bug")["outcome"] == "bug"


@pytest.mark.slow
def test_an_index_that_is_slow_or_down(triage, index):
    index.interfere = lambda request: time.sleep(3)
    assert "did not answer" in triage.run("run", "bug", status=3, env={"UV_HTTP_TIMEOUT": "1"}).stderr
    index.close()
    assert "cannot be reached" in triage.run("run", "bug", status=3).stderr


@pytest.mark.slow
def test_a_known_cell_needs_no_network(triage, index):
    triage.json("bisect", "bug")
    index.interfere = lambda request: Response(503)
    assert triage.json("run", "bug", "--pin", "lib==1.7")["outcome"] == "pass"


@pytest.mark.slow
def test_a_password_reaches_the_index_and_no_output(triage, index):
    expected = "Basic " + base64.b64encode(b"me:hunter2").decode()
    index.interfere = lambda request: (
        None if request.headers.get("authorization") == expected else Response(401)
    )
    wrong = triage.run("bisect", "bug", "--index-url", index.url.replace("//", "//me:hunter3@"), status=3)
    done = triage.run("matrix", "--json", "--index-url", index.url.replace("//", "//me:hunter2@"))
    assert "broke in lib 1.3; fixed by lib 1.7" in done.stderr
    assert "hunter" not in wrong.stderr + done.stdout + done.stderr + triage.run("export").stdout


@pytest.mark.slow
def test_a_full_disk_gives_no_outcome(triage, index, sandbox):
    index.publish("lib", "2.0", {"lib/__init__.py": "", "lib/large": "x" * 3 * 10**6})
    triage.cache.mkdir()
    small_cache = ["bwrap", "--dev-bind", "/", "/", "--size", "2000000", "--tmpfs", triage.cache]
    command = [*small_cache, sys.executable, "-m", "triage", "run", "bug", "--pin", "lib==2.0"]
    done = subprocess.run(command, cwd=triage.folder, env=triage.env, capture_output=True, text=True)
    assert done.returncode == 3
    assert "disk is full" in done.stderr
    assert triage.observed() == []


@pytest.mark.slow
def test_a_bisection_that_is_killed_again_and_again_repeats_no_probe(triage):
    for delay in (0.3, 0.6, 0.9):
        running = triage.start("bisect", "bug")
        time.sleep(delay)
        running.kill()
        running.wait()
    for delay in (0, 0.05, 0.15):
        running, stored = triage.start("bisect", "bug", "--jobs", "1"), len(triage.observed())
        wait_until(lambda: len(triage.observed()) > stored or running.poll() is not None)  # noqa: B023
        time.sleep(delay)
        running.kill()
        running.wait()
    stored = len(set(triage.observed()))
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == ANSWER
    assert stored >= 3
    assert len(set(triage.observed())) == stored + finding["probes"]


@pytest.mark.slow
def test_two_processes_share_the_database_the_cache_and_the_work(triage):
    findings = [triage.result(each) for each in [triage.start("bisect", "bug", "--json") for _ in range(2)]]
    assert [ranges(finding) for finding in findings] == [ANSWER, ANSWER]
    assert sum(finding["probes"] for finding in findings) == len(set(triage.observed()))
