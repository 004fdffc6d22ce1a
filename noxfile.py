"""`nox -s matrix` answers every scenario, and `nox -s tests` runs the tests. `nox -l` lists the rest."""

import json
import os
from pathlib import Path

import nox

nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_existing_virtualenvs = True
nox.options.error_on_missing_interpreters = True
nox.options.sessions = ["lint", "tests"]

SCENARIOS = sorted(
    path
    for pattern in ("[!_]*.py", "[!_]*/[!_]*.py")
    for path in Path(__file__).with_name("scenarios").glob(pattern)
    if path.parent.name != "tables"
)


def _install(session: nox.Session, group: str = "") -> None:
    needs = nox.project.dependency_groups(nox.project.load_toml("pyproject.toml"), group) if group else ()
    # uv compiles nothing by default, and each start would pay for that where bytecode is never written.
    compiling = ["--compile-bytecode"] if session.venv_backend == "uv" else []
    session.install(*compiling, "--editable", ".[bot,cluster]" if group else ".", *needs)


@nox.session
def matrix(session: nox.Session) -> None:
    """Answer every scenario, or those named after --, and write the site."""
    _install(session)
    # By default nox would mix the progress into standard output, where --json must stand alone.
    session.run("triage", "matrix", *session.posargs, stderr=None)


@nox.session
@nox.parametrize("scenario", [nox.param(str(path), id=path.stem) for path in SCENARIOS])
def repro(session: nox.Session, scenario: str) -> None:
    """Run a scenario in an ordinary virtualenv: the reporter's, or any cell's with -- --pin P==V."""
    _install(session)
    described = session.run("triage", "lock", scenario, "--json", *session.posargs, silent=True, stderr=None)
    cell = json.loads(str(described))
    folder = Path(session.virtualenv.location, "cell")
    python, requirements = folder / "bin" / "python", folder / "requirements.txt"
    session.run("uv", "venv", "--quiet", "--clear", f"--python={cell['interpreter']}", str(folder))
    requirements.write_text("\n".join(cell["requirements"]))
    session.run(
        "uv",
        "pip",
        "sync",
        f"--python={python}",
        *cell["uv_options"],
        str(requirements),
        env=cell["uv_variables"],
    )
    session.log(f"To debug: {python} -m pdb {scenario}")
    session.run(str(python), scenario, env=cell["variables"], external=True)


def _pytest(session: nox.Session, *arguments: str) -> None:
    _install(session, "tests")
    session.run("python", "-m", "compileall", "-q", "triage", "db")
    # Twice the cores, since many tests wait for a server or a time limit.
    session.run(
        "pytest", f"--numprocesses={min(2 * (os.cpu_count() or 1), 16)}", "--dist=worksteal", *arguments
    )


@nox.session
def tests(session: nox.Session) -> None:
    """Run all but the slow tests. Arguments after -- go to pytest, such as -m slow."""
    _pytest(session, *session.posargs)


@nox.session
def coverage(session: nox.Session) -> None:
    """Run all the tests that need no network, and fail below 90% coverage."""
    _pytest(session, "-m", "not real", "--cov")


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on everything, and mypy and import-linter on the source."""
    _install(session, "lint")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def bench(session: nox.Session) -> None:
    """Measure triage beside a plain bisection and a full matrix. Names after -- choose benchmarks."""
    _install(session, "bench")
    session.run("python", "-m", "benchmarks", *session.posargs)
