"""1,000 deliveries from four senders, a fifth of them duplicates, with the server killed midway."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

import httpx

from benchmarks.measuring import Rows
from tests.support.deliveries import SECRET, deliver
from tests.support.findings import MASK, plant, store
from tests.support.forges import REPOSITORY, GitLab
from tests.support.project import Project, wait_until


def measure(folder: Path) -> Rows:
    with closing(GitLab()) as forge, closing(Project(folder / "bot", "")) as project:
        store(project.db, plant("known", {"lib": "oXo"}))
        threads = [forge.open(f"lib==1.1\n\nTypeError: {MASK}") for _ in range(200)]
        tracker = ("--tracker", "gitlab", "--api-url", forge.url, "--repository", REPOSITORY)
        project.env |= {"TRIAGE_TOKEN": "token", "TRIAGE_WEBHOOK_SECRET": SECRET}

        def send(number: int) -> float:
            began = time.monotonic()
            deliver(
                client, forge.payload(threads[number // 5]), str(number - (number % 5 == 4))
            ).raise_for_status()
            return time.monotonic() - began

        waits: list[float] = []
        for half in (range(500), range(500, 1000)):
            project.close()
            _, address = project.start_bot(*tracker)
            with httpx.Client(base_url=address, trust_env=False) as client, ThreadPoolExecutor(4) as senders:
                waits += senders.map(send, half)
        wait_until(lambda: not project.query("SELECT id FROM events WHERE state != 'done'"))
    yield "Acknowledged", "Issues with exactly one comment", "Median", "99th percentile"
    yield (
        len(waits),
        f"{sum(len(thread.said) == 1 for thread in threads)} of {len(threads)}",
        f"{1000 * median(waits):.0f} ms",
        f"{1000 * quantiles(waits, n=100)[-1]:.0f} ms",
    )
