"""A probe cannot change the user's files by way of its copy of them."""

import os
import subprocess
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from tests.support.project import CALLS_LIB, ranges
from triage.envs.slot import Slots
from triage.model.companions import find_companions, named_above
from triage.model.errors import BadInput
from triage.model.settings import load_settings
from triage.subjects.snapshot import Snapshots

GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.org")


@pytest.fixture
def app(tmp_path):
    """A project, beside a disk that holds more of the user's files."""
    for name in ("user/app/own.txt", "user/disk/outputs/run.ckpt", "user/disk/other.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("mine")
    return tmp_path / "user" / "app"


@pytest.fixture
def take(tmp_path, app):
    """Takes a snapshot. Returns the project's place in it, and its digest."""
    with ExitStack() as stack:

        def taken(*leave_out, replaced={}, sandboxed=False):  # noqa: B006
            settings = replace(load_settings(app), leave_out=leave_out)
            snapshots = Snapshots(settings, Slots(tmp_path / "cache"), sandboxed=sandboxed)
            snapshot = stack.enter_context(closing(snapshots)).take([app], app, replaced)
            return snapshot.copy / snapshot.relative(app), snapshot.digest

        yield taken


def link(app, links):
    for name, text in links.items():
        (app / name).symlink_to(text.format(user=app.parent))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("links", "path"),
    [
        ({"a": "../disk/outputs"}, "a/run.ckpt"),
        ({"a": "{user}/disk/outputs"}, "a/run.ckpt"),
        ({"a": "../disk/other.txt"}, "a"),
        ({"a": "b", "b": "../disk/c", "../disk/c": "{user}/disk/outputs"}, "a/run.ckpt"),
        ({"a": "../disk/outputs", "../disk/outputs/b": "../other.txt"}, "a/b"),
        ({"a": "{user}/app/own.txt"}, "a"),
        ({"a": "../disk/outputs", "../disk/outputs/back": "{user}/app"}, "a/back/a/back/own.txt"),
        ({"a": ".."}, "a/app/a/disk/other.txt"),
    ],
    ids=["folder", "full path", "file", "chain", "link behind a link", "inward", "and back", "upward"],
)
def test_a_link_is_read_through_and_written_only_in_the_copy(app, take, links, path):
    link(app, links)
    copy, digest = take()
    assert (copy / path).read_text() == "mine"
    (copy / path).write_text("the probe's")
    assert (app / path).read_text() == "mine"
    assert take()[1] == digest
    (app / path).write_text("edited")
    assert take()[1] != digest


def test_links_keep_their_meaning(app, take):
    link(app, {"a": "../disk/outputs", "b": "../disk/outputs/run.ckpt", "quiet": "/dev/null"})
    link(app, {"new": "../disk/new.txt", "nowhere": "/no/such/file", "loop": "../disk/x", "../disk/x": "x"})
    os.link(app / "../disk/other.txt", app / "hard")
    before, (copy, _) = contents(app.parent), take()
    for name in ("b", "new", "hard", "quiet"):
        (copy / name).write_text("written")
    assert [(copy / name).read_text() for name in ("a/run.ckpt", "new", "quiet")] == [
        "written",
        "written",
        "",
    ]
    assert all((copy / name).is_symlink() and not (copy / name).exists() for name in ("nowhere", "loop"))
    assert contents(app.parent) == before


def test_a_script_behind_a_link_is_replaced_only_in_the_copy(app, take):
    link(app, {"a": "../disk"})
    copy, _ = take(replaced={app / "a" / "other.txt": "new"})
    assert [(each / "a" / "other.txt").read_text() for each in (copy, app)] == ["new", "mine"]


def test_a_link_to_a_huge_folder_is_refused_until_it_is_left_out(app, take):
    link(app, {"data": "../disk"})
    with (app / "data/outputs/huge").open("wb") as file:
        file.truncate(11 * 10**9)
    with pytest.raises(BadInput, match=r'what its links lead to.*leave-out = \["data"\]'):
        take()
    assert os.listdir(take("data")[0]) == ["own.txt"]
    assert os.listdir(take("data/outputs")[0] / "data") == ["other.txt"]


def test_a_linked_virtualenv_is_left_out(app, take):
    (app / "../disk/pyvenv.cfg").touch()
    link(app, {".venv": "../disk"})
    assert os.listdir(take()[0]) == ["own.txt"]


def test_no_link_brings_a_file_into_the_sandbox(tmp_path, app, take):
    link(app, {"a": "../disk"})
    take(sandboxed=True)
    assert [name for _, _, names in os.walk(tmp_path / "cache") for name in names if ".txt" in name] == [
        "own.txt"
    ]


def test_git_in_the_copy_of_a_worktree_leaves_the_repository_alone(app, take):
    main = app.parent / "disk"
    app.rename(app.with_name("aside"))
    for step in (["init"], ["add", "."], ["commit", "-m", "Work"], ["worktree", "add", app]):
        subprocess.run([*GIT, *step], cwd=main, check=True, capture_output=True)
    before, (copy, _) = contents(app.parent), take()
    (copy / "other.txt").write_text("changed")
    for step in (["commit", "-am", "More"], ["tag", "v1"], ["gc", "--prune=now"], ["clean", "-fdx"]):
        subprocess.run([*GIT, *step], cwd=copy, check=True, capture_output=True)
    assert subprocess.check_output([*GIT, "log", "--format=%s"], cwd=copy).split() == [b"More", b"Work"]
    assert contents(app.parent) == before


def test_a_scenarios_data_is_read_through_links(app):
    (app / "data").mkdir()
    link(app, {"data/more": "../../disk/outputs", "../disk/outputs/again": "{user}/app/data"})
    assert find_companions(app / "bug.py", "load('data')").files == {"data/more/run.ckpt": b"mine"}


def test_what_is_named_above_the_project_is_found(app):
    code = """open(f"../disk/outputs/{name}.ckpt"); open("../gone/x"); os.chdir("../"); open("own.txt")"""
    found = named_above(app, code, ["train.py", "--data=../disk/other.txt"])
    assert found == {app.parent / "disk/outputs", app.parent / "disk/other.txt"}


def test_a_script_that_clears_a_linked_folder_is_answered_and_does_no_harm(triage, index, app):
    index.history("lib", "ooxx")
    triage.write("requirements.txt", "lib==1.2")
    clears = "assert open('outputs/run.ckpt').read() == 'mine'\nshutil.rmtree(sys.argv[1])"
    above = "os.remove('../user/disk/other.txt')"
    triage.write("train.py", f"import os, shutil, sys\n{clears}\n{above}\n{CALLS_LIB}")
    link(triage.folder, {"outputs": str(app / "../disk/outputs")})
    before = contents(app.parent)
    finding = triage.json("bisect", "--", "train.py", triage.folder / "outputs")
    assert ranges(finding) == [("1.1", "1.2", "1.3", None)]
    assert contents(app.parent) == before


def test_no_way_up_leads_to_the_users_repository_around_the_cache(triage, app):
    subprocess.run([*GIT, "init", "-q"], cwd=app, check=True)
    triage.virtualenv()
    climbs = f"""\
        import os, subprocess
        for _ in range({len(triage.folder.parents)}):
            os.chdir("..")
            open("own.txt", "w").close()
            subprocess.run("git clean -fdx :/own.txt", shell=True)
        """
    triage.write("train.py", climbs)
    assert triage.json("run", "train.py", env={"TRIAGE_CACHE": str(app)})["outcome"] == "pass"
    assert (app / "own.txt").read_text() == "mine"


def test_a_package_that_only_points_at_the_users_folder_runs_from_the_copy(triage, app):
    (app / "mine.py").write_text("import pathlib\npathlib.Path(__file__).with_name('own.txt').unlink()")
    (site,) = triage.virtualenv().glob("lib/*/site-packages")
    triage.write(site / "mine.pth", f"{app}\n")
    triage.write(site / "mine-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    triage.write(site / "mine-1.dist-info/RECORD", "mine.pth,,\nmine-1.dist-info/METADATA,,\n")
    triage.write("train.py", "import mine")
    assert triage.json("run", "train.py")["outcome"] == "pass"
    assert (app / "own.txt").exists()
