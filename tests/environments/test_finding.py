"""`check` and `explain` find the environment as `bisect` does, and name it."""

import pytest

from tests.support.findings import plant, store
from triage.subjects.environment import environment_at_hand


@pytest.fixture
def at_hand(triage, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)

    def found(start="."):
        environment = environment_at_hand(triage.folder / start).stated
        return environment.origin, environment.packages.get("lib")

    return found


def test_the_order_of_environments(triage, index, at_hand, monkeypatch):
    index.history("lib", "ooooo")
    assert at_hand()[0].startswith("the Python on your PATH")
    triage.write("pyproject.toml", '[project]\nname = "app"\nversion = "0"\ndependencies = ["lib==1.0"]')
    assert at_hand() == ("the project's requirements", "1.0")
    triage.write("pylock.toml", '[[packages]]\nname = "lib"\nversion = "1.1"')
    assert at_hand() == ("pylock.toml", "1.1")
    monkeypatch.setenv("VIRTUAL_ENV", str(triage.virtualenv("lib==1.2", name="home/other")))
    assert at_hand() == ("the active environment (other)", "1.2")
    triage.virtualenv("lib==1.3")
    triage.write("src/a.py", "")
    assert at_hand("src") == ("../.venv", "1.3")


def test_the_projects_python_chooses_among_a_locks_versions(triage, at_hand):
    entry = '[[packages]]\nname = "lib"\nversion = "{}"\nmarker = "python_version {} \'3.9\'"\n'
    triage.write("pylock.toml", entry.format("1.0", "<") + entry.format("1.1", ">="))
    triage.write(".python-version", "# for the cluster\n3.8.18\n")
    assert at_hand() == ("pylock.toml", "1.0")


def test_check_and_explain_read_the_projects_virtualenv(triage, index):
    index.history("lib", "oxo")
    store(triage.db, plant("alone", {"lib": "oXo"}))
    triage.virtualenv("lib==1.1")
    assert "Checking .venv" in triage.run("check", "--no-catalogue", status=1).stdout
    assert triage.json("explain", given="TypeError: nothing known")["environment"] == ".venv"


@pytest.mark.parametrize("text", ["flask\nrequests\n", "# none yet\n", "-e .\n", "git+https://a.test/lib"])
def test_a_valid_file_without_versions_does_not_block_a_commit(triage, text):
    triage.write("requirements.txt", text)
    assert triage.json("check", "requirements.txt")["answer"] == "not-known"
