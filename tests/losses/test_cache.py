"""The cache removes only what triage made."""

from contextlib import closing

import platformdirs
import pytest

from triage.envs.toolchain import Toolchains
from triage.model.progress import Progress
from triage.model.settings import load_settings
from triage.process.supervisor import Supervisor

FOLDERS = ("envs", "source", "builds", "bytecode", "index", "locks", "repositories", "uv", "used")


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("TRIAGE_CACHE", "UV_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)


def plant(folder):
    files = [folder / name / "0123456789" / "notes" for name in FOLDERS]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    return files


def empty_the_cache(folder):
    cache = load_settings(folder).cache
    (cache / "index").mkdir(parents=True, exist_ok=True)
    if not (cache / "index").is_symlink():
        (cache / "index" / "page.json").write_text("{}")
    with closing(Supervisor()) as supervisor:
        return Toolchains(cache, 0, supervisor, Progress()).budget.evict(0)


def test_a_run_and_gc_leave_the_files_in_the_folder_that_the_user_named(triage, index):
    index.history("lib", "o")
    triage.scenario("lib==1.0")
    mine = plant(triage.cache)
    triage.json("run", "bug")
    collected = triage.json("gc", "--all")
    assert collected["after"] == 0 < collected["before"]
    assert all(file.exists() for file in mine)


def test_files_that_come_later_stay_too(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAGE_CACHE", str(tmp_path / "disk"))
    empty_the_cache(tmp_path)
    mine = plant(tmp_path / "disk")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "disk" / "uv"))
    assert empty_the_cache(tmp_path).after == 0
    assert all(file.exists() for file in mine)


@pytest.mark.parametrize("name", ["", *FOLDERS])
def test_a_link_to_another_disk_leads_to_the_users_files(tmp_path, name):
    mine = plant(tmp_path / "disk")
    link = platformdirs.user_cache_path("version-triage") / name
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / "disk" / name)
    assert empty_the_cache(tmp_path).after == 0
    assert all(file.exists() for file in mine)


def test_the_usual_place_is_all_the_caches_own(tmp_path, monkeypatch):
    usual = platformdirs.user_cache_path("version-triage")
    assert load_settings(tmp_path).cache == usual
    monkeypatch.setenv("TRIAGE_CACHE", str(usual))
    assert load_settings(tmp_path).cache == usual
