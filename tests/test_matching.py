"""Whether a report, or an environment, has a known bug."""

import json
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.findings import MASK, plant, store
from tests.support.serving import Response, Server
from triage.findings.matching import match_report
from triage.intake.environments import read_environment
from triage.intake.report import parse_report
from triage.model.errors import BadInput

PAIR = plant("pair", {"lib": "ooxX.xo", "addon": "xXo"})


def traceback(file, message=MASK):
    return f'Traceback (most recent call last):\n  File "/v/site-packages/{file}", line 1, in f\nTypeError: {message}'


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        (f"lib==1.3\naddon==1.1\n{traceback('lib/layers.py')}", "affected"),
        (f"lib==1.4\naddon==1.0\nTypeError: Attention.{MASK}", "inferred"),
        (traceback("lib/layers.py"), "unknown"),
        (f"lib==1.3\naddon==1.2\n{traceback('lib/layers.py')}", "good"),
        (f"lib==1.3\naddon==1.1\n{traceback('lib/layers.py', MASK.replace('mask', 'cache'))}", None),
        (f"lib==1.3\naddon==1.1\n{traceback('unrelated/layers.py')}", None),
        (f"lib==1.3\naddon==1.1\nValueError: {MASK}", None),
        (f"TypeError: {MASK}", None),
        ("lib==1.3\naddon==1.1", None),
    ],
)
def test_a_report_matches_by_symptom_frames_and_versions(text, standing):
    assert [match.standing for match in match_report(parse_report(text), [PAIR[0]])] == [standing] * bool(
        standing
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "# pinned\nLib==1.3  # why\naddon[extra] == 1.1 \\\n    --hash=sha256:00\n",
        "Package Version\n------- -------\naddon   1.1\nlib     1.3\n",
        '[{"name": "lib", "version": "1.3"}, {"name": "addon", "version": "1.1"}]',
        'version = 1\n[[package]]\nname = "lib"\nversion = "1.3"\n[[package]]\nname = "addon"\nversion = "1.1"\n',
        "name: base\ndependencies:\n  - lib=1.3=py310_0\n  - pip:\n    - addon==1.1\n",
    ],
)
def test_an_environment_is_read_in_any_form(tmp_path, text, encoding):
    (tmp_path / "file").write_text(text, encoding, newline="\r\n")
    assert read_environment(tmp_path / "file").packages == {"lib": "1.3", "addon": "1.1"}


@pytest.mark.parametrize(
    ("text", "complaint"), [("Dear maintainers,", "no package"), ("a==1\nlib==one.two", "file:2:")]
)
def test_a_file_that_is_no_environment_is_refused(tmp_path, text, complaint):
    (tmp_path / "file").write_text(text)
    with pytest.raises(BadInput, match=complaint):
        read_environment(tmp_path / "file")


@pytest.mark.parametrize(
    ("freeze", "inferred"),
    [
        ("lib==1.3\naddon==1.1", [False]),
        ("lib==1.4\naddon==1.0", [True]),
        ("lib==1.3\naddon==1.2", []),
        ("lib==1.3", []),
    ],
)
def test_check_needs_both_versions_of_a_two_package_bug(triage, freeze, inferred):
    store(triage.db, PAIR)
    affected = triage.json("check", given=freeze, status=len(inferred))["affected"]
    assert [each["inferred"] for each in affected] == inferred
    assert all(each["options"][0]["command"] == "pip install lib==1.6" for each in affected)


def test_check_holds_the_active_virtualenv_against_a_published_site(triage, index):
    store(triage.db, plant("alone", {"lib": "oXo"}))
    triage.run("site", "--no-catalogue")
    index.history("lib", "oxo")
    for command in (["venv", "-p", sys.executable], ["pip", "install", "lib==1.1"]):
        subprocess.run([find_uv_bin(), *command], env=triage.env, cwd=triage.folder, check=True)
    server = Server(lambda request: Response(200, (triage.folder / request.path[1:]).read_bytes()))
    elsewhere = {"TRIAGE_DB": "empty.sqlite", "VIRTUAL_ENV": str(triage.folder / ".venv")}
    done = triage.run("check", "--from", f"{server.url}/site/", "--json", env=elsewhere, status=1)
    server.close()
    assert json.loads(done.stdout)["affected"][0]["scenario"] == "alone"
