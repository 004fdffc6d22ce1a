"""What runs in place of `uv run`, `pdm run` and their like."""

import shlex

import pytest

from tests.support.project import CALLS_LIB, ranges
from triage.model.errors import BadInput
from triage.subjects.wrappers import unwrap

PYPROJECT = """\
[dependency-groups]
test = ["pytest"]
docs = ["sphinx"]

[tool.pdm.scripts]
test = "pytest -k 'a or b'"
some = { cmd = ["pytest", "{args:tests}", "-q"], env = { A = "b" }, working_dir = "sub" }
again = { composite = ["test -x"] }
job = "job.py"
all = { composite = ["test", "job"] }
piped = { shell = "pytest | tee log" }
secret = { cmd = "pytest", env_file = ".env" }
hooked = "pytest"
pre_hooked = "make"
endless = "pdm run endless"

[tool.hatch.envs.default]
env-vars = { A = "b" }
scripts = { test = "pytest {args:tests}", quick = "test -x {args}", both = ["ruff check", "pytest"] }
[tool.hatch.envs.types]
extra-dependencies = ["mypy>=1"]
python = "3.10"
scripts = { check = "mypy {args:src}", home = "mypy {home}" }
[[tool.hatch.envs.many.matrix]]
python = ["3.10", "3.11"]

[tool.rye.scripts]
test = { cmd = ["pytest", "-q"], env = { A = "b" } }

[tool.pixi.feature.check.tasks]
test = { cmd = "pytest -q", cwd = "sub" }
late = { cmd = "pytest", depends-on = ["test"] }

[tool.poe.tasks]
test = "A=b pytest -q"
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "HATCH_ENV"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    for folder in ("sub", ".pixi/envs/default", "envs/science"):
        (tmp_path / "app" / folder).mkdir(parents=True)
    monkeypatch.chdir(folder := tmp_path / "app")
    (folder / "pyproject.toml").write_text(PYPROJECT)
    (folder / "Pipfile").write_text('[scripts]\ntest = "pytest -q"')
    (folder / "header.py").write_text("# /// script\n# dependencies = []\n# ///\n")
    (tmp_path / ".conda").mkdir()
    (tmp_path / ".conda/environments.txt").write_text(f"{folder}/envs/science\n")
    return folder


@pytest.mark.parametrize(
    ("typed", "runs", "variables", "folder"),
    [
        ("uv -q run --frozen --group=test --no-dev -- pytest -m slow", "pytest -m slow", {}, "."),
        ("uv run --directory sub -m pytest -q", "python -m pytest -q", {}, "sub"),
        ("/opt/bin/poetry run job.py --with x", "python job.py --with x", {}, "."),
        ("env A=b C=d env -u C uv run env -C sub pytest", "pytest", {"A": "b"}, "sub"),
        ("python -m pdm run test -x", "pytest -k 'a or b' -x", {}, "."),
        ("pdm run some", "pytest tests -q", {"A": "b"}, "sub"),
        ("pdm run some 'a b.py'", "pytest 'a b.py' -q", {"A": "b"}, "sub"),
        ("pdm run again", "pytest -k 'a or b' -x", {}, "."),
        ("env -C sub pdm run job", "python job.py", {}, "."),
        ("env -C sub pdm run pytest", "pytest", {}, "sub"),
        ("hatch run test", "pytest tests", {"A": "b"}, "."),
        ("hatch run quick one.py", "pytest -x one.py", {"A": "b"}, "."),
        ("hatch run types:check", "mypy src", {"A": "b"}, "."),
        ("hatch -e types run test", "pytest tests", {"A": "b"}, "."),
        ("pipenv run test -x", "pytest -q -x", {}, "."),
        ("rye run test -x", "pytest -q -x", {"A": "b"}, "."),
        ("pixi run test -x", "pytest -q -x", {}, "sub"),
        ("poetry run poe test -x", "pytest -q -x", {"A": "b"}, "."),
        ("conda run --no-capture-output -n science pytest", "pytest", {}, "."),
        ("make run", "make run", {}, "."),
    ],
)
def test_what_runs(project, typed, runs, variables, folder):
    found = unwrap(shlex.split(typed), project, None)
    assert (shlex.join(found.words), found.variables, found.start) == (runs, variables, project / folder)


def test_what_a_wrapper_says_about_the_environment(project):
    def of(typed, env=None):
        found = unwrap(shlex.split(typed), project, env)
        return found.env and project / found.env, found.python, list(map(str, found.requirements))

    assert of("uv run -p 3.12 --with a==1,b[x,y] -w c x") == (None, "3.12", ["a==1", "b[x,y]", "c"])
    assert of("hatch run types:check") == (None, "3.10", ["mypy>=1"])
    assert of("pixi run pytest")[0] == project / ".pixi/envs/default"
    assert of("mamba run -n science pytest")[0] == project / "envs/science"
    assert of("conda run -n unknown pytest", project / "mine")[0] == project / "mine"


def test_pytests_variables_go_along_and_paths_stay_in_the_copy(project, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-m slow")
    found = unwrap(["env", f"PYTHONPATH={project}/src:/opt/lib", "pytest"], project, None)
    assert found.variables == {"PYTEST_ADDOPTS": "-m slow", "PYTHONPATH": "src:/opt/lib"}


def test_the_projects_script_wins_over_the_machines_program(project):
    (project / "pyproject.toml").write_text('[tool.poetry.scripts]\ntest = "app.checks:main"')
    python, _, code, argument = unwrap(["poetry", "run", "test", "-x"], project, None).words
    assert (python, argument) == ("python", "-x")
    assert "app.checks" in code


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("pdm run all", "pdm's `all` in pyproject.toml has 2 steps (test; job)"),
        ("pdm run piped", "triage bisect -- sh -c 'pytest | tee log'"),
        ("pdm run secret", "--pass-env"),
        ("pdm run hooked", "also runs `pre_hooked`"),
        ("pdm run endless", "calls itself"),
        ("pdm run", "names no command"),
        ("hatch run both", "(ruff check; pytest)"),
        ("hatch run types:home", "uses {home}"),
        ("hatch run many:test", "`matrix`"),
        ("hatch run nowhere:test", "`nowhere` in pyproject.toml is no environment"),
        ("hatch test", "hatch would make an environment"),
        ("python -m tox", "tox would make an environment"),
        ("uv tool run ruff", "uv would make an environment"),
        ("uv run test", "No script called test"),
        ("uv run --resolution lowest pytest", "what uv does with --resolution"),
        ("uv run --all-groups pytest", "uv sync --group test --group docs"),
        ("uv run --with ./lib pytest", "./lib, which is no requirement"),
        ("uv run header.py", "triage bisect header.py"),
        ("uv run --directory gone pytest", "gone, which is not a folder"),
        ("pixi run late", "`depends-on`"),
        ("pixi run -e other test", "pixi install --environment other"),
        ("poe unknown", "poe's `unknown`"),
        ("conda run -n unknown pytest", "conda env list"),
        ("env PATH=/opt/bin pytest", "Setting PATH"),
    ],
)
def test_refusals(project, typed, words):
    with pytest.raises(BadInput) as refusal:
        unwrap(shlex.split(typed), project, None)
    assert words in str(refusal.value)


def test_a_task_is_bisected_and_saved_with_its_variables(triage, index):
    index.history("lib", "ox")
    triage.virtualenv("lib")
    triage.write("job.py", f"import os\nos.environ['MODE']\n{CALLS_LIB}")
    triage.write("pyproject.toml", '[tool.pdm.scripts]\ntest = { cmd = "job.py", env = { MODE = "a" } }')
    answer = [("1.0", "1.1", "1.1", None)]
    assert ranges(triage.json("bisect", "--save", "kept", "--", "pdm", "run", "test")) == answer
    assert triage.json("run", "kept")["outcome"] == "bug"
    assert "MODE=a" in (triage.folder / "scenarios/kept.py").read_text()
