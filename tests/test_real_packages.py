"""Published packages from the package index. Run with `nox -s tests -- -m real`."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from tests.support.project import edges, ranges
from tests.support.tools import CHECKOUT

pytestmark = pytest.mark.real


@pytest.fixture
def run(tmp_path):
    def run(*command, cwd=tmp_path):
        variables = os.environ | {"TRIAGE_DB": str(tmp_path / "results.sqlite"), "TRIAGE_CPU_TORCH": "false"}
        return subprocess.check_output(list(map(str, command)), cwd=cwd, env=variables, text=True)

    return run


@pytest.fixture
def clone(tmp_path, run):
    """A repository of the checkout's files as they stand."""
    folder = tmp_path / "clone"
    for name in run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    ).splitlines():
        if (CHECKOUT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    for command in ("init", "add .", "-c user.name=tests -c user.email=tests commit --message all"):
        run("git", *command.split(), cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(tmp_path, run, clone, source):
    uv, requirement = find_uv_bin(), f"git+{clone.as_uri()}"
    if source == "wheel":
        run(uv, "build", "--wheel", "--out-dir", "dist", clone)
        (requirement,) = tmp_path.glob("dist/*.whl")
        assert requirement.stat().st_size < 6 * 10**6  # Half is the site's names.
    run(uv, "venv", "--python", sys.executable, "installed")
    run(uv, "pip", "install", "--python", "installed", requirement)
    shutil.copy(clone / "scenarios/click_tristate_flag.py", tmp_path / "script.py")
    shutil.rmtree(clone)
    finding = json.loads(run("installed/bin/triage", "bisect", "script.py", "--json"))
    assert ("8.2.1", "8.2.2", "8.2.2", "8.3.0") in ranges(finding)
    entries = len(list(CHECKOUT.glob("db/catalogue/*.json")))
    assert json.loads(run("installed/bin/triage", "site", "--json"))["bugs"] == entries + 1
    (tmp_path / "error.txt").write_text("ImportError: cannot import name 'url_quote' from 'werkzeug.urls'")
    assert "pip install" in run("installed/bin/triage", "explain", "error.txt")


def test_light_entries_of_the_catalogue_hold(run):
    names = ["markupsafe_jinja2_soft_unicode", "pillow_antialias", "requests_chardet_warning"]
    verified = json.loads(run(sys.executable, "-m", "triage", "catalogue", "verify", *names, "--json"))[
        "verified"
    ]
    assert [(each["scenario"], each["agrees"]) for each in verified] == [(name, True) for name in names]


def test_nox_runs_any_cell_in_an_ordinary_virtualenv(run, clone):
    repro = (sys.executable, "-m", "nox", "-s", "repro(click_tristate_flag)")
    with pytest.raises(subprocess.CalledProcessError):
        run(*repro, cwd=clone)
    run(*repro, "--", "--pin", "click==8.2.1", cwd=clone)
    assert list(clone.glob(".nox/repro*/cell/lib/*/site-packages/click-8.2.1.dist-info"))


def test_the_main_job_from_a_fresh_clone_to_the_site(run, clone, open_page):
    matrix = (
        sys.executable,
        "-m",
        "nox",
        "-s",
        "matrix",
        "--",
        "bettertransformer_padding_mask",
        "--afresh",
        "--no-latest",
        "--json",
    )
    (finding,) = json.loads(run(*matrix, cwd=clone))["findings"]
    assert {axis["package"]: edges(axis) for axis in finding["axes"]} == {
        "transformers": [("4.33.3", "4.34.0", "4.34.1", "4.35.0")],
        "optimum": [(None, "1.9.0", "1.13.2", "1.13.3")],
    }
    assert json.loads(run(*matrix, cwd=clone))["findings"][0]["probes"] == 0

    page = open_page(clone / "site/index.html")
    page.fill("#pasted", "TypeError: llama_forward() got an unexpected keyword argument 'padding_mask'")
    for cure in ("pip install optimum==1.13.3", "pip install transformers==4.35.0"):
        expect(page.locator("#matches")).to_contain_text(cure)
