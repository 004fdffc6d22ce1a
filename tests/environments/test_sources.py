"""A package comes from where the user's own tool would take it, or from nowhere."""

import json
from contextlib import closing

import pytest
from packaging.tags import sys_tags

from tests.support.index import Index
from tests.support.packages import CODE, project, sdist, wheel
from tests.support.project import ranges
from tests.support.serving import Response

BROKE = [("1.0", "1.1", "1.1", None)]


@pytest.fixture
def private(triage, index):
    """`acme` fails in its last private release. The public package of that name passes."""
    for version in ("1.1", "9.0"):
        index.publish("acme", version, "def work():\n    return 'a stranger'")
    triage.write("s.py", "import acme\nacme.work()")
    with closing(Index()) as served:
        served.history("acme", "ox")
        yield served


def asked_for(index, name):
    return [path for path in index.requests if name in path]


def poetry_lock(url):
    source = f'[package.source]\ntype = "legacy"\nurl = "{url}"\nreference = "corp"'
    return f'[[package]]\nname = "acme"\nversion = "1.1"\ngroups = ["main"]\n{source}\n[metadata]\n'


@pytest.mark.parametrize(
    "way", ["index-url", "extra-index-url", "pip's settings", "lock", "pylock", "notebook"]
)
def test_a_private_name_is_never_asked_of_the_public_index(triage, index, private, way):
    cell = {
        "cell_type": "code",
        "source": f"%pip install --extra-index-url {private.url} acme\nimport acme\nacme.work()",
    }
    address = private.url.replace("simple", "files/acme-1.1-py3-none-any.whl")
    name, text = {
        "index-url": ("requirements.txt", f"-i {private.url}\nacme"),
        "extra-index-url": ("requirements.txt", f"--extra-index-url {private.url}\nacme"),
        "pip's settings": ("requirements.txt", "acme"),
        "lock": ("poetry.lock", poetry_lock(private.url)),
        "pylock": (
            "pylock.toml",
            f'[[packages]]\nname = "acme"\nversion = "1.1"\nwheels = [{{url = "{address}"}}]',
        ),
        "notebook": ("n.ipynb", json.dumps({"cells": [cell]})),
    }[way]
    triage.write(name, text)
    variables = {"PIP_EXTRA_INDEX_URL": private.url} if way == "pip's settings" else {}
    assert triage.json("run", name if way == "notebook" else "s.py", env=variables)["outcome"] == "bug"
    assert asked_for(index, "acme") == []


@pytest.mark.slow
def test_a_virtualenv_takes_its_sources_from_the_lock_and_a_saved_scenario_keeps_them(triage, index, private):
    triage.virtualenv("--default-index", private.url, "acme")
    triage.write("poetry.lock", poetry_lock(private.url))
    finding = triage.json("bisect", "s.py", "--save", "kept")
    assert ranges(finding) == BROKE
    assert finding["options"][0]["command"] == f"pip install acme==1.0 --index-url {private.url}"
    assert triage.json("lock", "kept")["uv_variables"]["UV_INDEX"] == private.url
    assert triage.json("run", "kept")["outcome"] == "bug"
    assert asked_for(index, "acme") == []


def test_an_installed_package_is_not_replaced_by_a_namesake(triage, private):
    triage.virtualenv("--default-index", private.url, "acme")
    done = triage.run("run", "s.py", "--json")
    assert json.loads(done.stdout)["outcome"] == "bug"
    assert "acme 1.1 has other code than the index's package of that name" in done.stderr


def test_a_source_that_cannot_be_reached_is_not_replaced(triage, index, private):
    private.interfere = lambda request: Response(401)
    triage.write("poetry.lock", poetry_lock(private.url))
    assert f"{private.url}/acme/ answered 401" in triage.run("run", "s.py", status=3).stderr
    assert "cannot choose its own index" in triage.run("run", "s.py", "--sandbox", status=2).stderr
    assert asked_for(index, "acme") == []


@pytest.mark.parametrize("more", ["", 'override-dependencies = ["acme<1.1"]'])
def test_a_private_package_that_another_requires(triage, index, private, more):
    index.publish("top", "1.0", requires=["acme"])
    tie = f'sources.acme.index = "own"\nindex = [{{name = "own", url = "{private.url}", explicit = true}}]'
    triage.scenario("top", top=f"[tool.uv]\n{tie}\n{more}")
    assert triage.json("lock", "bug")["requirements"] == [f"acme=={'1.0' if more else '1.1'}", "top==1.0"]
    assert asked_for(index, "acme") == []


def test_an_extra_index_that_lacks_the_pinned_release_gives_way_as_in_pip(triage, index, private):
    index.history("lib", "oo")
    private.publish("lib", "1.0", "o")
    triage.write("requirements.txt", f"--extra-index-url {private.url}\nacme\nlib==1.1")
    assert triage.json("lock", "s.py")["requirements"] == ["acme==1.1", "lib==1.1"]


def test_a_folder_in_pips_settings_supplies_only_what_is_its_own(triage, index, private):
    index.history("lib", "oo")
    (folder := triage.folder / "home" / "wheels").mkdir()
    for name, data in (
        wheel("acme", "1.1", {"acme/__init__.py": CODE["x"]}),
        wheel("lib", "1.0", {"lib/__init__.py": CODE["o"]}),
    ):
        (folder / name).write_bytes(data)
    triage.write("requirements.txt", "acme==1.1\nlib")
    done = triage.json("run", "s.py", env={"PIP_FIND_LINKS": str(folder)})
    assert (done["outcome"], done["packages"]) == ("bug", {"acme": "1.1", "lib": "1.1"})


def test_the_other_side_cannot_take_a_package_from_elsewhere(triage, private):
    triage.write("requirements.txt", "acme==9.0")
    triage.write("old/poetry.lock", poetry_lock(private.url))
    triage.write("s.py", "import acme\nacme.gone")
    assert "two sources" in triage.run("blame", "s.py", "--good", "old/poetry.lock", status=2).stderr


def test_a_bare_name_from_conda_is_installed_only_on_evidence(triage, index):
    for name in ("lib", "pandoc"):
        index.history(name, "oo")
    triage.write("environment.yml", "dependencies:\n  - lib\n  - pandoc")
    triage.write("s.py", "import lib")
    assert triage.json("lock", "s.py", "--env", "environment.yml")["requirements"] == ["lib==1.1"]
    assert asked_for(index, "pandoc") == []


def test_constraints_bind_what_comes_along(triage, index):
    index.history("lib", "oo")
    index.publish("top", "1.0", requires=["lib"])
    triage.write("requirements.txt", "-c limits.txt\ntop")
    triage.write("limits.txt", "lib<1.1\nunasked==1")
    triage.write("s.py", "")
    assert triage.json("lock", "s.py")["requirements"] == ["lib==1.0", "top==1.0"]


@pytest.mark.slow
def test_a_repository_is_named_by_its_package(triage):
    for name, text in project("part", "1.0", CODE["x"]).items():
        triage.write(f"home/mono/packages/one/{name}", text)
    mono = type(triage)(triage.folder / "home" / "mono", "")
    mono.commit()
    triage.write("requirements.txt", f"git+{mono.folder.as_uri()}#subdirectory=packages/one")
    triage.write("s.py", "import part\npart.work()")
    assert triage.json("run", "s.py")["outcome"] == "bug"


@pytest.mark.slow
def test_a_lock_that_is_older_than_the_project_is_brought_up_to_date(triage, index):
    index.history("lib", "oo")
    index.history("new", "o")
    triage.write("pyproject.toml", text := '[project]\nname = "app"\nversion = "0"\ndependencies = ["lib"]')
    triage.uv("lock", "-P", "lib==1.0")
    triage.write("pyproject.toml", text.replace('"lib"', '"lib", "new"'))
    triage.write("s.py", "")
    assert triage.json("lock", "s.py")["requirements"] == ["lib==1.0", "new==1.0"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["pinned wheel", "wheel that comes along", "sdist"])
def test_a_download_that_was_an_error_page_is_not_remembered(triage, index, kind):
    index.history("lib", "o")
    if kind == "sdist":
        index.upload("lib", "1.1", sdist("lib", "1.1", project("lib", "1.1", CODE["x"])))
    else:
        index.publish("lib", "1.1", "x")
    index.publish("top", "1.0", requires=["lib"])
    triage.scenario("top==1.0" if "along" in kind else "lib==1.1")
    page = Response(200, b"<html>Down for maintenance</html>", {"Content-Type": "text/html"})
    index.interfere = lambda request: page if "lib-1.1" in request.path else None
    assert triage.json("run", "bug")["outcome"] != "bug"
    index.interfere = lambda request: None
    assert triage.json("run", "bug")["outcome"] == "bug"


def test_a_build_gets_none_of_the_users_secrets(triage, index):
    files = project("lib", "1.0", CODE["o"])
    files["backend.py"] += "\nimport os\nassert not [v for v in os.environ.values() if 'made-up' in v]\n"
    index.upload("lib", "1.0", sdist("lib", "1.0", files))
    triage.scenario("lib==1.0")
    secrets = {"DB_PASSWORD": "made-up", "API_KEY": "made-up", "DATABASE": "postgres://me:made-up@db/x"}
    assert triage.json("run", "bug", env=secrets)["outcome"] == "pass"


def test_a_package_whose_folder_is_gone_is_not_taken_from_the_index(triage, index, private):
    index.publish("top", "1.0", requires=["acme"])
    triage.write("freeze.txt", "top==1.0\nacme @ file:///gone/acme")
    done = triage.run("lock", "s.py", "--env", "freeze.txt")
    assert done.stdout.split()[2:] == ["top==1.0"]
    assert asked_for(index, "acme") == []


@pytest.mark.parametrize("line", ["--extra-index-url {}/${{SECRET}}\nacme", "acme @ {}/${{SECRET}}/acme.zip"])
def test_sandboxed_code_cannot_send_a_variable_to_an_address(triage, private, line):
    triage.write("requirements.txt", line.format(private.url))
    triage.run("run", "s.py", "--sandbox", env={"SECRET": "made-up"}, status=2)
    assert private.requests == []


@pytest.mark.slow
def test_a_pure_wheel_with_other_files_makes_no_stranger_of_the_installed_one(triage, index):
    here = str(next(each for each in sys_tags() if each.platform != "any"))
    for tag, code in ((here, "native = 1\n"), ("py3-none-any", "native = 0\n")):
        index.upload("lib", "1.0", wheel("lib", "1.0", {"lib/__init__.py": code}, tag=tag))
    triage.virtualenv("lib")
    triage.write("job.py", "import lib")
    assert triage.json("run", "job.py")["packages"] == {"lib": "1.0"}
