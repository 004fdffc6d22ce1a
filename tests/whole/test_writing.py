"""`--write`, into each kind of project."""

import subprocess
import sys
import tomllib
from dataclasses import replace

import pytest

from tests.whole.conftest import BEST, JOB
from triage.model.repair import Held, Repair
from triage.subjects.writing import Unwritten, write_all
from triage.subjects.writing.lines import Requirements
from triage.subjects.writing.tables import Header, Poetry, Pyproject

ANSWER = Repair(
    "repair",
    "job",
    "pass",
    "",
    "3.11.0",
    {"lib": "1.3", "addon": "2.2", "calm": "3.9"},
    {"lib": "1.3", "addon": "2.2"},
    held=(
        Held("lib", "1.3", "1.4", "ImportError: no 'old'\n-e evil"),
        Held("addon", "2.2", "2.3", 'says "too new"'),
    ),
)
LIB, ADDON = "# 1.4 fails: ImportError: no 'old'-e evil", '# 2.3 fails: says "too new"'


def written(writer, path, before, answer=ANSWER):
    path.write_bytes(before.encode())
    write_all(writer, answer)
    once = path.read_bytes()
    assert write_all(writer, answer) == []
    return once.decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# Ours\nLib[fast]>=1.0  # why\ncalm\n",
            f"# Ours\nLib[fast]>=1.0,<1.4  # why  {LIB}\ncalm\naddon<2.3  {ADDON}\n",
        ),
        (
            "\ufefflib==1.9\r\naddon>=2.8,<3\r\ncalm==3.0",
            f"\ufefflib==1.3  {LIB}\r\naddon>=2.2,<2.3  {ADDON}\r\ncalm==3.9\r\n",
        ),
        (
            "-e .\nlib; sys_platform == 'win32'\nlib ; os_name == 'posix'\naddon\n",
            f"-e .\nlib; sys_platform == 'win32'\nlib<1.4 ; os_name == 'posix'  {LIB}\naddon<2.3  {ADDON}\n",
        ),
    ],
)
def test_requirements_keep_their_comments_and_line_ends(tmp_path, before, after):
    path = tmp_path / "requirements.txt"
    assert written(Requirements([path]), path, before) == after


def test_a_failed_write_leaves_every_file_as_it_was(tmp_path):
    main, base = tmp_path / "requirements.txt", tmp_path / "base.txt"
    main.write_text("addon\n-r base.txt\n")
    base.write_text("lib==1.9 \\\n    --hash=sha256:00\n")
    with pytest.raises(Unwritten, match="hashes for lib"):
        write_all(Requirements([main]), ANSWER)
    assert (main.read_text(), sorted(each.name for each in tmp_path.iterdir())) == (
        "addon\n-r base.txt\n",
        ["base.txt", "requirements.txt"],
    )


def test_a_pyproject_gets_each_reason_beside_its_cap(tmp_path):
    path = tmp_path / "pyproject.toml"
    before = '# Ours\n[project]\ndependencies = [\n    "lib>=1",  # why\n]\n[dependency-groups]\ndev = ["addon", "calm"]\n'
    after = written(Pyproject(path), path, before)
    assert after.startswith(f'# Ours\n[project]\ndependencies = [\n    "lib>=1,<1.4",  # why  {LIB}\n]')
    assert f'"addon<2.3",  {ADDON}' in after
    assert tomllib.loads(after)["dependency-groups"]["dev"] == ["addon<2.3", "calm"]


def test_poetrys_own_tables_are_capped(tmp_path):
    path = tmp_path / "pyproject.toml"
    before = '[tool.poetry.dependencies]\npython = "^3.9"\nLib = "^1.0"  # why\ncalm = { version = "^3.0", optional = true }\n'
    after = written(Poetry(tmp_path / "poetry.lock"), path, before)
    assert tomllib.loads(after)["tool"]["poetry"]["dependencies"] == {
        "python": "^3.9",
        "Lib": ">=1.0,<1.4",
        "calm": {"version": "^3.0", "optional": True},
        "addon": "<2.3",
    }
    assert f"# why  {LIB}" in after


def test_a_header_is_edited_and_the_script_is_not(tmp_path):
    path = tmp_path / "job.py"
    before = '#!/usr/bin/env python\r\n# /// script\r\n# dependencies = ["lib"]\r\n# ///\r\nprint("é")\r\n'
    after = written(Header(path), path, before, replace(ANSWER, changes={"python": "3.9"}))
    assert after.startswith("#!/usr/bin/env python\r\n# /// script\r\n# dependencies = [\r\n")
    assert after.endswith('# requires-python = "==3.9.*"\r\n# ///\r\nprint("é")\r\n')
    assert f'#     "lib<1.4",  {LIB}\r\n' in after


def frozen(triage):
    return dict(line.split("==") for line in triage.uv("pip", "freeze").split())


@pytest.mark.slow
def test_uv_locks_what_was_run(triage, stack):
    triage.write("job.py", JOB)
    triage.write(
        "pyproject.toml",
        '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["lib", "addon"]\n',
    )
    triage.uv("lock", "--exclude-newer=2021-01-20", "--python", sys.executable)
    assert triage.json("upgrade", "job.py", "--write")["written"] == ["pyproject.toml", "uv.lock"]
    triage.uv("sync", "--locked", "--python", sys.executable)
    assert frozen(triage) == BEST


@pytest.mark.slow
def test_a_compiled_file_is_compiled_again(triage, stack):
    triage.write("job.py", JOB)
    triage.write("requirements.in", "lib  # ours\naddon\n")
    triage.uv("pip", "compile", "requirements.in", "-o", "requirements.txt", "--python", sys.executable)
    assert triage.json("repair", "job.py", "--write")["written"] == ["requirements.in", "requirements.txt"]
    assert "lib<1.4  # ours  # 1.4 fails" in (triage.folder / "requirements.in").read_text()
    triage.virtualenv("-r", "requirements.txt")
    assert frozen(triage) == BEST


@pytest.mark.slow
def test_a_script_with_a_header_runs_after_one_write(triage, stack):
    triage.write("job.py", f'# /// script\n# dependencies = ["lib", "addon"]\n# ///\n{JOB}')
    assert triage.json("repair", "job.py", "--write")["written"] == ["job.py"]
    triage.uv("run", "--python", sys.executable, "job.py")


@pytest.mark.real
def test_poetry_locks_what_was_run(triage, stack, index, tmp_path):
    tool = tmp_path / "poetry"
    for step in (["venv", "--python", sys.executable, tool], ["pip", "install", "--python", tool, "poetry"]):
        subprocess.run([sys.executable, "-m", "uv", *step], check=True, capture_output=True)
    (links := tmp_path / "bin").mkdir()
    (links / "poetry").symlink_to(tool / "bin" / "poetry")
    triage.env |= {"PATH": f"{links}:{triage.env['PATH']}", "POETRY_KEYRING_ENABLED": "false"}
    index.speaks_json = False
    source = f'[[tool.poetry.source]]\nname = "own"\nurl = "{index.url}"\n'
    own = '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.9"\nlib = "*"\naddon = "*"\n'
    triage.write("pyproject.toml", own + source)
    triage.write("job.py", JOB)
    subprocess.run(
        [links / "poetry", "lock"], cwd=triage.folder, env=triage.env, check=True, capture_output=True
    )
    assert triage.json("repair", "job.py", "--write")["written"] == ["pyproject.toml", "poetry.lock"]
    locked = tomllib.loads((triage.folder / "poetry.lock").read_text())["package"]
    assert {each["name"]: each["version"] for each in locked} == BEST
    subprocess.run([links / "poetry", "check", "--lock"], cwd=triage.folder, env=triage.env, check=True)


@pytest.mark.slow
def test_the_written_caps_lead_a_resolver_to_what_was_run(triage, index):
    """With `top` capped, the newest `first` goes only with an ancient `second`."""
    index.publish("second", "0.1", "raise SystemExit('ancient')", day=0)
    index.publish("top", "1.0", "name = 1", day=1)
    index.publish("first", "1.0", day=1)
    index.publish("second", "1.0", requires=["first<2"], day=1)
    index.publish("top", "2.0", day=900)
    index.publish("first", "2.0", day=900)
    index.publish("second", "2.0", requires=["top>=2"], day=900)
    triage.write("requirements.txt", "first\nsecond\ntop\n")
    triage.write("job.py", "import first, second\nfrom top import name")
    answer = triage.json("repair", "job.py", "--write")
    triage.virtualenv("-r", "requirements.txt")
    installed = {each.stem for each in triage.folder.glob(".venv/lib/*/*/*.dist-info")}
    assert installed == {f"{name}-{version}" for name, version in answer["packages"].items()}
    assert answer["floors"] == ["second"]
