"""The coordinator on a database that is already full."""

from contextlib import closing
from pathlib import Path

from benchmarks.measuring import Rows, costing, peak_memory
from tests.support.findings import plant, store
from tests.support.index import Index
from tests.support.project import Project

_RELEASES = 60


def fill(database: Path, scenarios: int) -> None:
    """Each has two axes and 100 observations, with logs of 1 kB."""
    for first in range(0, scenarios, 100):
        histories = [
            {
                f"lib{n % 40}": "-" * 10 + "o" * 20 + "xxXxx" + "o" * 25,
                f"addon{n % 25}": "x" * 9 + "X" + "o" * 30,
            }
            for n in range(first, first + 100)
        ]
        planted = (
            plant(f"bug{n}", each, message=f"no attribute 'field_{n}'", log="a line of the log\n" * 55)
            for n, each in enumerate(histories, start=first)
        )
        store(database, *planted)


def measure(folder: Path) -> Rows:
    yield "Stored observations", "Peak memory", "Time for each probe"
    with closing(Index()) as index:
        index.history("lib", "x" * (_RELEASES // 2) + "o" * (_RELEASES // 2))
        for scenarios in (100, 1000):
            project = Project(folder / str(scenarios), index.url)
            script = project.scenario("lib==1.1")
            project.run("bisect", script, "--full", env={"TRIAGE_DB": "warming.sqlite"})
            fill(project.db, scenarios)
            with costing(folder) as cost:
                memory = peak_memory([*project.command, "bisect", script, "--full"], project.env)
            yield (
                f"{scenarios * 100:,}",
                f"{memory / 1e6:.0f} MB",
                f"{1000 * cost.seconds / _RELEASES:.0f} ms",
            )
