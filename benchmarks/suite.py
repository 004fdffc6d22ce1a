"""`triage bisect -- pytest` in a virtualenv of 100 packages, where httpx 0.28 broke a test."""

import sqlite3
import subprocess
import sys
from contextlib import chdir, closing
from pathlib import Path

from uv import find_uv_bin

from benchmarks.measuring import Rows, Triage, costing, plain_variables
from tests.support.project import edges

_PACKAGES = (
    "pytest httpx fastapi flask django celery boto3 sqlalchemy alembic pandas matplotlib sphinx rich typer ipython "
    "jsonschema cryptography pyyaml"
)
_TESTS = """
import fastapi, flask, httpx, jsonschema, pandas, sqlalchemy, yaml

def test_table():
    assert pandas.DataFrame({"a": [1, 2]})["a"].sum() == 3

def test_proxy():
    httpx.Client(proxies="http://localhost:8030").close()
"""


def measure(folder: Path) -> Rows:
    project = folder / "project"
    project.mkdir()
    (project / "test_service.py").write_text(_TESTS)

    def uv(*arguments: str) -> str:
        return subprocess.check_output([find_uv_bin(), *arguments], cwd=project, env=variables, text=True)

    triage = Triage(folder)
    triage.env.pop("VIRTUAL_ENV", None)
    variables = plain_variables() | {"VIRTUAL_ENV": str(project / ".venv")}
    uv("venv", "--quiet", "--python", sys.executable)
    uv("pip", "install", "--quiet", "--exclude-newer=2024-12-01", *_PACKAGES.split())
    count = len(uv("pip", "freeze", "--quiet").splitlines())
    yield "Cache", "Packages", "Right", "Runs", "Time", "In pytest", "The rest"
    for name in ("cold", "warm"):
        triage.forget()
        with chdir(project), costing(folder) as cost:
            finding = triage("bisect", "--", "pytest")
        with closing(sqlite3.connect(triage.env["TRIAGE_DB"])) as database:
            spans = database.execute(
                "SELECT julianday(observed_at) * 86400 - seconds, julianday(observed_at) * 86400 FROM observations"
            ).fetchall()
        culprit, in_tests = finding["axes"][0], _covered(spans)
        found = culprit["package"], edges(culprit)[0][:2]
        right = "yes" if found == ("httpx", ("0.27.2", "0.28.0")) else f"no: {found}"
        times = (f"{seconds:.1f} s" for seconds in (cost.seconds, in_tests, cost.seconds - in_tests))
        yield name, count, right, len(spans), *times


def _covered(spans: list[tuple[float, float]]) -> float:
    """The seconds in which any of them was running."""
    total = reached = 0.0
    for start, end in sorted(spans):
        total, reached = total + max(end - max(start, reached), 0), max(reached, end)
    return total
