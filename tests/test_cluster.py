"""A real Dask scheduler and two workers on loopback, each with a cache of its own."""

import subprocess

import pytest
import trustme

from tests.support.project import ranges, wait_until
from tests.support.tools import CHECKOUT

ANSWER = [("1.1", "1.2", "1.4", "1.5")]
# Release 1.5 says which worker has it, and waits until the test lets it go on.
WAITS = """
import os, pathlib, sys, time
def work():
    pathlib.Path({folder!r}, "held-by-" + sys.prefix.split("/version-triage-cache/")[0][-1]).touch()
    while not os.path.exists({folder!r} + "/go"):
        time.sleep(0.05)
"""


@pytest.fixture
def cluster(triage, index):
    for minor, state in enumerate("ooxxxwo"):
        index.publish("lib", f"1.{minor}", WAITS.format(folder=str(triage.folder)) if state == "w" else state)
    triage.scenario("lib==1.3")
    return triage.start_cluster(2)


def holder(triage):
    return int(wait_until(lambda: next(triage.folder.glob("held-by-*"), None)).name[-1])


@pytest.mark.slow
def test_a_cluster_finds_what_a_local_run_finds_even_when_a_worker_is_killed(triage, cluster):
    address, workers = cluster
    running = triage.start("bisect", "bug", "--json", "--scheduler", address)
    workers[holder(triage)].kill()
    (triage.folder / "go").touch()
    remote = triage.result(running)
    assert "tried again" in running.log.read_text()
    assert not (triage.folder / "none").exists()
    assert not list(triage.cache.glob("*/envs/*/venv"))
    local = triage.json("bisect", "bug", env={"TRIAGE_DB": "local.sqlite"})
    assert ranges(remote) == ANSWER
    assert (remote["axes"][0]["ranges"], remote["probes"]) == (local["axes"][0]["ranges"], local["probes"])


@pytest.mark.slow
def test_a_coordinator_that_is_killed_goes_on_where_it_was(triage, cluster):
    address, _ = cluster
    running = triage.start("bisect", "bug", "--scheduler", address)
    holder(triage)
    running.kill()
    running.wait()
    stored = len(set(triage.observed()))
    (triage.folder / "go").touch()
    finding = triage.json("bisect", "bug", "--scheduler", address)
    assert ranges(finding) == ANSWER
    assert len(set(triage.observed())) == stored + finding["probes"]
    assert stored >= 1

    unplaced = triage.json("run", "bug", "--scheduler", address, "--device", "cuda")
    assert unplaced["outcome"] == "unavailable"
    assert "no worker has" in unplaced["message"]


@pytest.mark.parametrize(
    ("address", "complaint"),
    [
        ("tcp://192.0.2.1:8786", "only tls://"),
        ("tls://127.0.0.1:8786", "certificates"),
        ("x", "not a scheduler"),
    ],
)
def test_an_address_without_tls_is_refused_before_any_connection(address, complaint):
    from triage.cluster.worker import secured
    from triage.model.errors import BadInput

    with pytest.raises(BadInput, match=complaint):
        secured(address)


@pytest.mark.slow
def test_the_manuals_recipe_for_tls(triage, index):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    for name, blob in (
        ("ca.pem", authority.cert_pem),
        ("node.pem", issued.cert_chain_pems[0]),
        ("node.key", issued.private_key_pem),
    ):
        blob.write_to_path(triage.folder / name)
    recipe = (CHECKOUT / "docs" / "runners.md").read_text().partition("export DASK")
    script = f"{recipe[1]}{recipe[2].partition('dask scheduler')[0]}env"
    lines = subprocess.check_output(["bash", "-c", script], text=True, env={}).splitlines()
    triage.env |= dict(line.split("=", 1) for line in lines if line.startswith("DASK"))
    index.history("lib", "x")
    triage.scenario("lib==1.0")
    address, _ = triage.start_cluster(1, "tls")
    assert address.startswith("tls://")
    assert triage.json("run", "bug", "--scheduler", address)["outcome"] == "bug"
