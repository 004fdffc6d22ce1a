"""Each refusal names its cause and a command that would work, and changes nothing."""

from importlib.metadata import version

import pytest

from tests.support.project import CALLS_LIB


def test_no_environment(triage):
    triage.write("train.py", CALLS_LIB)
    message = triage.run("bisect", "train.py", status=2).stderr
    assert "No environment was found" in message
    assert "triage bisect --env" in message


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--", "black", "--check", "."), "black is not installed in .venv"),
        (("--", "python", "-m", "nowhere"), "No module named nowhere"),
        (("--", "pytest -x"), "triage bisect -- pytest -x"),
        (("--", "tox"), "triage bisect --env .tox"),
        (("pytest",), "triage bisect -- pytest"),
        (("tests",), "triage bisect -- pytest tests"),
        (("train.py", "--date", "2024-01-31"), "triage bisect issue.md"),
        (("train.py", "--env", "tests"), "no virtualenv"),
        (("train.py", "--env", "gone.txt"), "gone.txt"),
        (("train.py", "--env", "empty.txt"), "pip freeze > empty.txt"),
        (("train.py", "--package", "lob"), "Did you mean 'lib'?"),
        (("train.py", "--range", ">1"), "triage bisect train.py --package"),
        (("train.py", "--pass-env", "UNSET"), "UNSET=VALUE triage bisect"),
        (("train.py", "--message", "("), "not a valid regular expression"),
        (("train.py", "--save", "two words"), "--save proxies_removed"),
    ],
)
def test_refusals(triage, index, arguments, words):
    index.history("lib", "ox")
    triage.virtualenv("lib")
    for name in ("train.py", "tests/test_it.py"):
        triage.write(name, CALLS_LIB)
    triage.write("empty.txt", "")
    before = triage.files()
    assert words in triage.run("bisect", *arguments, status=2).stderr
    assert triage.files() == before


def test_a_subject_that_passes(triage, index):
    index.history("lib", "xo")
    triage.virtualenv("lib")
    triage.write("train.py", CALLS_LIB)
    finding = triage.json("bisect", "train.py")
    assert (finding["headline"], finding["probes"]) == ("not reproduced: train.py passes in .venv", 1)


def test_too_many_files_are_refused_until_they_are_left_out(triage, index):
    triage.virtualenv()
    triage.write("pyproject.toml", "")
    triage.write("train.py", "")
    with triage.write("checkpoints/huge.bin", "").open("wb") as file:
        file.truncate(11 * 10**9)
    assert 'leave-out = ["checkpoints"]' in triage.run("run", "train.py", status=2).stderr
    triage.write("triage.toml", 'leave-out = ["checkpoints"]')
    assert triage.json("run", "train.py")["outcome"] == "pass"


def test_version(triage):
    assert triage.run("--version").stdout.split()[-1] == version("version-triage")
