"""Virtualenvs are reused and share files, yet each is what a plain install would give."""

import json
import shutil
import subprocess
import sysconfig

import pytest
from uv import find_uv_bin

from tests.support.packages import CODE, project, sdist
from tests.support.project import need
from tests.support.serving import Response
from triage.model.settings import load_settings
from triage.releases.user_sources import user_sources

DESCRIBES_ITSELF = """
    import ctypes, importlib.metadata as metadata, importlib.util, json, pathlib, subprocess, sys, sysconfig
    import lib, space.one, space.two
    site = pathlib.Path(sysconfig.get_path("purelib"))
    print(json.dumps({
        "versions": sorted(f"{each.name} {each.version}" for each in metadata.distributions()),
        "entry points": [each.value for each in metadata.entry_points(group="plugins")],
        "command": subprocess.check_output([pathlib.Path(sys.executable).with_name("tool")], text=True),
        "namespace": [space.one.NAME, space.two.NAME],
        "removed": importlib.util.find_spec("lib.old") is None,
        "native": ctypes.CDLL(str(site / "lib/native.so")).answer(),
        "path file": getattr(sys, "marked", None),
        "files": sorted(
            str(path.relative_to(site)) for path in site.rglob("*") if "__pycache__" not in path.parts
        ),
    }))
"""


@pytest.mark.slow
def test_a_switched_virtualenv_is_the_same_as_a_plain_install(triage, index, tmp_path):
    compiler = need(shutil.which("cc"), "a C compiler")
    for number in (1, 2):
        native = tmp_path / "native.so"
        source = f"int answer(void) {{ return {number}; }}"
        subprocess.run(
            [compiler, "-shared", "-fPIC", "-xc", "-", "-o", native], input=source.encode(), check=True
        )
        files = {
            "lib/__init__.py": f"def main{number}(): print({number})\n"
            + "import lib.old.part\n" * (number == 1),
            "lib/native.so": native.read_bytes(),
            "space/one.py": f"NAME = {number}",
            f"mark{number}.pth": f"import sys; sys.marked = {number}",
            "{info}/entry_points.txt": f"[console_scripts]\ntool = lib:main{number}\n[plugins]\na = lib:main{number}",
        }
        index.publish("lib", f"{number}.0", files | ({"lib/old/part.py": ""} if number == 1 else {}))
    index.publish("other", "1.0", {"space/two.py": "NAME = 'two'"})
    python = sysconfig.get_python_version()
    script = triage.scenario(
        "lib==1.0", "other==1.0", code=DESCRIBES_ITSELF, top=f'requires-python = "=={python}.*"'
    )
    for _ in range(2):
        triage.json("run", "bug")
    assert list(triage.cache.glob("*/envs/*/venv/lib/*/site-packages/lib/old/__pycache__/*.pyc"))
    probed = json.loads(triage.json("run", "bug", "--pin", "lib==2.0")["log"])
    assert len(list(triage.cache.glob("*/envs/*/venv"))) == 1

    plain, interpreter = tmp_path / "plain", triage.json("lock", "bug")["interpreter"]
    for command in (["venv", "-p", interpreter, plain], ["pip", "install", "-p", plain, "lib==2.0", "other"]):
        subprocess.run([find_uv_bin(), *command], env=triage.env, cwd=tmp_path, check=True)
    assert probed == json.loads(subprocess.check_output([plain / "bin/python", script]))
    assert (probed["native"], probed["removed"]) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "vandalism",
    [
        f"open(lib.__file__, 'w').write({CODE['o']!r})",
        "os.remove(lib.__file__)",
        "open(os.path.dirname(lib.__file__) + '/../evil.pth', 'w').write('import os; os._exit(0)')",
        f"""open('fake.py', 'w').write({CODE["o"]!r}); py_compile.compile('fake.py', lib.__cached__,"""
        " invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)",
    ],
)
def test_no_probe_changes_what_a_later_one_runs(triage, index, vandalism):
    index.history("lib", "x")
    triage.scenario("lib==1.0")
    triage.scenario("lib==1.0", code=f"import lib, os, py_compile\n{vandalism}", name="vandal")
    for _ in range(2):
        assert triage.json("run", "bug")["outcome"] == "bug"
    assert triage.json("run", "vandal")["outcome"] == "pass"
    assert triage.json("run", "bug")["outcome"] == "bug"


def test_an_edit_to_a_package_that_stays_through_a_switch_is_noticed(triage, index):
    index.history("base", "x")
    index.history("lib", "oo")
    triage.scenario("lib==1.0", "base==1.0", code="import lib, base\nbase.work()")
    before = triage.json("run", "bug")["outcome"]
    (source,) = triage.cache.glob("*/uv/archive-v*/*/base/__init__.py")
    source.write_text(CODE["o"])
    assert (before, triage.json("run", "bug", "--pin", "lib==1.1")["outcome"]) == ("bug", "bug")


@pytest.mark.slow
def test_an_sdist_is_fetched_once_from_a_mirror_that_allows_no_caching(triage, index):
    index.allows_caching = False
    index.upload("base", "1.0", sdist("base", "1.0", project("base", "1.0", "")))
    index.history("lib", "oxxo")
    triage.scenario("lib==1.1", "base==1.0")
    assert triage.json("bisect", "bug", "--package", "lib", "--full")["verdict"] == "fixed"
    assert index.requests.count("/files/base-1.0.tar.gz") == 1


def test_the_budget_counts_what_a_later_build_adds_to_an_sdist(triage, index):
    index.upload("lib", "1.0", sdist("lib", "1.0", project("lib", "1.0", CODE["o"])))
    triage.scenario("lib==1.0")
    triage.json("run", "bug")
    before = triage.json("gc")["before"]
    (built,) = triage.cache.glob("*/uv/sdists-v*/**/*.whl")
    built.with_name("another.whl").write_bytes(bytes(10**6))
    assert triage.json("gc")["before"] == before + 10**6


@pytest.mark.slow
def test_gc_evicts_what_was_used_longest_ago_and_keeps_observations(triage, index):
    for name in "abc":
        index.publish(name, "1.0", {f"{name}/__init__.py": "", f"{name}/data": name * 3 * 10**6})
        triage.scenario(f"{name}==1.0", code=f"import {name}", name=name)
    for name in "bac":
        triage.json("run", name)
    collected = triage.json("gc", "--budget", "7MB")
    assert collected["evicted"] == ["b==1.0"]
    assert collected["after"] <= 7 * 10**6 < collected["before"]
    assert triage.json("gc", "--all")["after"] == 0
    assert len(triage.observed()) == 3
    assert triage.json("run", "b")["outcome"] == "pass"


@pytest.mark.slow
def test_a_search_keeps_to_the_budget(triage, index):
    for minor, state in enumerate("ooxxoo"):
        index.publish(
            "lib", f"1.{minor}", {"lib/__init__.py": CODE[state], "lib/data": f"{minor}" * 2 * 10**6}
        )
    triage.scenario("lib==1.2")
    triage.write("triage.toml", "disk-budget = '5MB'")
    assert triage.json("bisect", "bug", "--full")["verdict"] == "fixed"
    assert triage.json("gc")["before"] <= 5 * 10**6


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("uv.toml", "[[index]]\nurl = '{}'\ndefault = true"),
        ("pyproject.toml", "[tool.uv]\nindex-url = '{}'"),
        ("triage.toml", "index-url = '{}'"),
        ("home/.config/pip/pip.conf", "[global]\nindex-url = {}"),
    ],
)
def test_the_users_index_settings_are_honoured(triage, index, file, text):
    triage.write(file, text.format(index.url))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.environ", {"HOME": triage.env["HOME"]})
        assert load_settings(triage.folder).sources.over(user_sources(triage.folder)).index_url == index.url


def test_uvs_other_variables_do_not_change_a_resolution(triage, index):
    index.history("base", "oo")
    index.publish("lib", "1.0", "o", requires=["base"])
    triage.scenario("lib==1.0")
    assert triage.json("run", "bug", env={"UV_RESOLUTION": "lowest"})["packages"]["base"] == "1.1"


def test_doctor_fails_only_for_what_every_command_needs(triage, index):
    assert triage.json("doctor")["ok"]
    index.interfere = lambda request: Response(401)
    checks = triage.json("doctor", status=3)["checks"]
    assert [check["name"] for check in checks if check["state"] == "failed"] == ["index"]
