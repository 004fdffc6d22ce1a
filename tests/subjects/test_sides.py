"""`--good` and `--bad`."""

import pytest

from tests.support.project import CALLS_LIB, ranges


@pytest.fixture
def user(triage, index):
    index.history("lib", "ooooxxxx")
    index.publish("other", "3.0", "o")
    triage.virtualenv("lib", "other")
    triage.write("train.py", f"import other\n{CALLS_LIB}")
    triage.write("then.txt", "lib==1.1\nother==3.0\n")
    return triage


@pytest.mark.slow
@pytest.mark.parametrize("good", ["1.1", "lib==1.1", "2021-01-25", "then.txt"])
def test_each_way_of_saying_where_it_worked(user, good):
    assert ranges(user.json("bisect", "train.py", "--good", good)) == [("1.3", "1.4", "1.7", None)]
    (culprit,) = user.json("blame", "train.py", "--good", good)["culprits"]
    assert (culprit["package"], culprit["last_good"], culprit["first_bad"]) == ("lib", "1.3", "1.4")


def test_the_good_version_is_tried_first(user):
    user.run("bisect", "train.py", "--good", "lib==1.1")
    locks = user.query("SELECT * FROM observations JOIN locks ON locks.digest = lock ORDER BY observed_at")
    assert '"1.1"' in str(locks[1])


@pytest.mark.slow
def test_a_good_version_that_is_not_is_said_to_be_so(user):
    finding = user.json("bisect", "train.py", "--good", "lib==1.5")
    assert ranges(finding) == [("1.3", "1.4", "1.7", None)]
    assert any("--good names does not work" in note for note in finding["notes"])


@pytest.mark.slow
def test_the_bad_side_need_not_be_installed(user):
    user.uv("pip", "install", "lib==1.0")
    finding = user.json("bisect", "train.py", "--good", "lib==1.0", "--bad", "lib==1.6")
    assert finding["headline"].startswith("broke in lib 1.4")


@pytest.mark.parametrize(
    ("good", "words"),
    [
        ("7.7", "No package of the environment has that release"),
        ("lib==7.7", "lib has no release 7.7"),
        ("HEAD~1:uv.lock", "git log --oneline -- uv.lock"),
        ("missing.txt", "neither a file nor a date"),
    ],
)
def test_a_side_that_does_not_exist(user, good, words):
    assert words in user.run("bisect", "train.py", "--good", good, status=2).stderr
