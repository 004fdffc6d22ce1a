"""What is kept of a question: `--save`, `list` and `forget`."""

import pytest

from tests.support.project import CALLS_LIB, ranges


@pytest.fixture
def user(triage, index):
    index.history("lib", "ooxx")
    triage.virtualenv("lib")
    triage.write("train.py", CALLS_LIB)
    return triage


@pytest.mark.slow
def test_a_question_is_no_known_bug_until_it_is_saved(user):
    user.run("bisect", "train.py")
    assert user.json("check", ".venv")["affected"] == []
    assert user.json("site", "--no-catalogue")["bugs"] == 0
    saved = user.json("bisect", "train.py", "--save", "mask")
    assert (saved["scenario"], saved["saved"]) == ("mask", True)
    assert [each["scenario"] for each in user.json("check", ".venv", status=1)["affected"]] == ["mask"]
    (user.folder / "train.py").unlink()
    assert ranges(user.json("bisect", "mask")) == [("1.1", "1.2", "1.3", None)]


def test_saving_never_overwrites(user):
    path = user.write("scenarios/mask.py", "precious")
    assert "exists already" in user.run("bisect", "train.py", "--save", "mask", status=2).stderr
    assert path.read_text() == "precious"


@pytest.mark.slow
def test_a_saved_command_is_answered_by_the_matrix(user, index):
    index.mirror("pytest")
    user.uv("pip", "install", "pytest")
    user.write("tests/test_it.py", "import lib\ndef test_it():\n    lib.work()")
    saved = user.json("bisect", "--save", "red", "--", "pytest", "tests")
    assert str(user.folder) not in (user.folder / "scenarios" / "red.py").read_text()
    assert saved["headline"] == "broke in lib 1.2; not fixed as of lib 1.3"
    user.run("forget", "--all")
    assert "broke in lib 1.2" in user.run("matrix", "red").stdout


@pytest.mark.slow
def test_two_scripts_of_one_name_are_kept_apart_and_forgotten_one_by_one(user):
    user.write("other/train.py", "print('fine')")
    for script in ("train.py", "other/train.py"):
        user.run("bisect", script)
    stored = {each["title"]: each for each in user.json("list")["stored"]}
    assert stored["train.py"]["headline"].startswith("broke in lib 1.2")
    assert stored["other/train.py"]["headline"].startswith("not reproduced")
    user.run("forget", stored["train.py"]["id"])
    assert [each["title"] for each in user.json("list")["stored"]] == ["other/train.py"]
    assert len(set(user.observed())) == 1
    assert "triage list" in user.run("forget", "nothing", status=2).stderr
    assert "other/train.py" in user.run("list").stdout
