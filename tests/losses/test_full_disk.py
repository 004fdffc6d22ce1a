"""A full disk is said plainly, is no outcome, and does not cost the cache. The disk is a small tmpfs."""

import subprocess
import sys

import pytest

from tests.support.project import CALLS_LIB

pytestmark = pytest.mark.usefixtures("sandbox")

FILL = "cat /dev/zero >> disk/filler 2> /dev/null"


def on_a_small_disk(triage, script, **variables):
    """Runs shell lines in which `disk/` holds 20 MB. Each call of `triage` adds its status to what is printed."""
    (disk := triage.folder / "disk").mkdir()
    triage.write("triage.toml", 'leave-out = ["disk"]')
    command = f'triage() {{ "{sys.executable}" -m triage "$@" >&2; echo $?; }}\n{script}'
    done = subprocess.run(
        ["bwrap", "--dev-bind", "/", "/", "--size", "20000000", "--tmpfs", disk, "sh", "-c", command],
        cwd=triage.folder,
        env=triage.env | {name: str(disk / place) for name, place in variables.items()},
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr
    return done.stdout.split(), done.stderr


@pytest.mark.slow
def test_the_cache_outlasts_a_disk_that_other_files_fill(triage, index):
    index.history("lib", "o")
    index.publish("large", "1.0", {"large/__init__.py": "", "large/data": "x" * 3 * 10**6})
    triage.scenario("lib==1.0")
    triage.scenario("large==1.0", code="import large", name="large")
    printed, said = on_a_small_disk(
        triage,
        f"""
        triage run bug
        head -c 500000 /dev/zero > disk/spare; {FILL}; triage run large
        rm disk/spare; triage run large
        ls -d disk/cache/*/uv/archive-v*/*/lib disk/cache/*/locks | wc -l
        {FILL}; triage gc --all
        """,
        TRIAGE_CACHE="cache",
    )
    assert printed == ["0", "3", "3", "2", "0"], said
    assert said.count("error: The disk is full") == 2
    assert len(triage.observed()) == 1


@pytest.mark.slow
def test_the_oldest_downloads_make_room_where_the_cache_fills_the_disk(triage, index):
    for name in "abcde":
        index.publish(name, "1.0", {f"{name}/__init__.py": "", f"{name}/data": name * 42 * 10**5})
        triage.scenario(f"{name}==1.0", code=f"import {name}", name=name)
    script = "for name in a b c d e; do triage run $name; done; ls disk/cache/*/used"
    printed, said = on_a_small_disk(triage, script, TRIAGE_CACHE="cache")
    assert printed == [*"00000", "c==1.0", "d==1.0", "e==1.0"], said


@pytest.mark.slow
def test_a_database_on_a_full_disk(triage):
    script = f"{FILL}; triage list; rm disk/filler; triage list; {FILL}; triage forget --all"
    printed, said = on_a_small_disk(triage, script, TRIAGE_DB="results.sqlite")
    assert printed == ["3", "0", "3"]
    assert said.count("error: The disk is full") == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "import os; os.system('cat /dev/zero > out 2> /dev/null'); raise RuntimeError('could not save')",
        "import os, sys; os.system('cat /dev/zero > out'); os.remove('out'); sys.exit(1)",
    ],
    ids=["in its own words", "after cleaning up"],
)
def test_a_probe_that_fills_the_disk_has_no_outcome(triage, index, code):
    index.history("lib", "o")
    triage.write("requirements.txt", "lib")
    triage.write("train.py", f"{CALLS_LIB}\n{code}")
    printed, said = on_a_small_disk(triage, "triage run train.py", TRIAGE_CACHE="cache")
    assert (printed, triage.observed()) == (["3"], [])
    assert "error: The disk is full" in said


def test_output_that_cannot_be_written(triage):
    with open("/dev/full", "w") as full:
        command = [*triage.command, "list", "--json"]
        done = subprocess.run(command, env=triage.env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1][:23]) == (3, "error: The disk is full")
