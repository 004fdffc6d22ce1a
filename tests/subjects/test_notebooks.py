"""A notebook as the subject."""

import json

import pytest

from tests.support.project import ranges

BROKE = [("1.1", "1.2", "1.3", None)]


@pytest.fixture(autouse=True)
def published(index):
    index.history("lib", "ooxx")


def notebook(triage, *cells, encoding="utf-8"):
    listed = [{"cell_type": "markdown", "source": ["# Démo\n", "raise this"]}]
    listed += [{"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells]
    text = json.dumps({"nbformat": 4, "metadata": {}, "cells": listed}, ensure_ascii=False, indent=1)
    (triage.folder / "demo.ipynb").write_text(text, encoding=encoding)


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "%pip install -q lib==1.3",
        "!pip install 'lib>=1.2' > /dev/null",
        "!{sys.executable} -m pip install -U lib",
    ],
)
def test_pip_lines_are_the_environment(triage, line):
    notebook(triage, line, "import lib\nlib.work()")
    assert ranges(triage.json("bisect", "demo.ipynb")) == BROKE


@pytest.mark.slow
def test_pip_lines_apply_over_the_users_environment(triage, index):
    index.publish("other", "1.0", "o")
    triage.virtualenv("lib==1.0", "other")
    notebook(triage, "%pip install lib==1.3", "import lib, other\nlib.work()", encoding="utf-8-sig")
    finding = triage.json("bisect", "demo.ipynb")
    assert ranges(finding) == BROKE
    assert "the notebook requires lib==1.3" in finding["options"][0]["description"]


@pytest.mark.slow
def test_magics_and_shell_lines_take_effect(triage):
    triage.virtualenv("lib")
    notebook(
        triage,
        "%matplotlib inline\n%load_ext autoreload\nimport os\nos.path?",
        "%env MODE=on\nname = 'made'\n!mkdir {name}\n%cd made",
        "%%writefile part.txt\n100% ready",
        "%%bash\necho one > other.txt",
        "found = !ls\nif found:\n    %time total = len(found)",
        "import asyncio\nawait asyncio.sleep(0)\n%mystery",
        "%%capture\nready = (os.environ['MODE'], total, open('part.txt').read().strip())",
        "%%time\nimport lib\nif ready == ('on', 2, '100% ready'):\n    lib.work()",
    )
    before = triage.files()
    finding = triage.json("bisect", "demo.ipynb")
    assert ranges(finding) == BROKE
    assert [note for note in finding["notes"] if "magic" in note] == [
        "demo.ipynb, code cell 6: the magic %mystery is not supported, and was left out."
    ]
    assert triage.files() == before


@pytest.mark.slow
def test_a_cells_last_value_is_shown(triage):
    triage.virtualenv("lib")
    notebook(
        triage, "import lib\nclass Table:\n    def __repr__(self):\n        return str(lib.work())", "Table()"
    )
    assert ranges(triage.json("bisect", "demo.ipynb")) == BROKE


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"cells": [\n<<<<<<< HEAD', "demo.ipynb:2: not valid JSON"),
        ("[]", "has no cells"),
        ('{"cells": []}', "no Python code"),
        ('{"cells": [{"cell_type": "code", "source": "%pip install lib=>1"}]}', "code cell 1: 'lib=>1'"),
    ],
)
def test_a_broken_notebook_is_refused(triage, text, words):
    path = triage.write("demo.ipynb", text)
    assert words in triage.run("bisect", "demo.ipynb", status=2).stderr
    assert path.read_text() == text
