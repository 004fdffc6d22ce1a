"""50 scenarios on 16 worker processes, with probes that only wait."""

import json
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import Rows, costing
from tests.support.index import Index
from tests.support.project import Project, wait_until

_WORKERS, _SCENARIOS, _WAIT = 16, 50, 8


def measure(folder: Path) -> Rows:
    with closing(Index()) as index, closing(Project(folder / "project", index.url)) as project:
        index.history("lib", "oooxxxxooo")
        for number in range(_SCENARIOS):
            code = f"import lib, time\ntime.sleep({_WAIT})\nlib.work()  # {number}"
            project.scenario(f"lib==1.{3 + number % 4}", code=code, name=f"bug{number}")
        described = folder / "scheduler.json"
        places = (
            "--host",
            "127.0.0.1",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--no-dashboard",
        )
        project.start(*places, "--scheduler-file", described, module="distributed.cli.dask_scheduler")
        wait_until(lambda: described.exists() and described.read_text().rstrip().endswith("}"))
        address = json.loads(described.read_text())["address"]
        workers = [
            project.start("worker", address, "-j", 1, env={"TRIAGE_CACHE": f"cache{n}"})
            for n in range(_WORKERS)
        ]
        wait_until(lambda: all("Working for" in worker.log.read_text() for worker in workers))
        with costing(folder) as cost:
            findings = project.json("matrix", "--no-site", "--scheduler", address)["findings"]
    probes = sum(finding["probes"] for finding in findings)
    right = sum(finding["headline"] == "broke in lib 1.3; fixed by lib 1.7" for finding in findings)
    yield "Right", f"Probes of {_WAIT} s", "Time", "Efficiency"
    yield (
        f"{right} of {_SCENARIOS}",
        probes,
        f"{cost.seconds:.0f} s",
        f"{probes * _WAIT / _WORKERS / cost.seconds:.0%}",
    )
