"""50 scenarios on 16 worker processes, with probes that only wait."""

from contextlib import closing
from pathlib import Path

from benchmarks.measuring import Rows, costing
from tests.support.index import Index
from tests.support.project import Project

_WORKERS, _SCENARIOS, _WAIT = 16, 50, 8


def measure(folder: Path) -> Rows:
    with closing(Index()) as index, closing(Project(folder / "project", index.url)) as project:
        index.history("lib", "oooxxxxooo")
        for number in range(_SCENARIOS):
            code = f"import lib, time\ntime.sleep({_WAIT})\nlib.work()  # {number}"
            project.scenario(f"lib==1.{3 + number % 4}", code=code, name=f"bug{number}")
        address, _ = project.start_cluster(_WORKERS)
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
