"""A pass is proven, and a symptom matches no more than its bug."""

import pytest

from tests.support.packages import CODE
from tests.support.project import CALLS_LIB, ranges

RAISES = "raise TypeError(\"unexpected keyword argument 'mask'\")"
NO_PASS = {
    "exit": "import sys\ndef work():\n    sys.exit()",
    "hard exit": "import os\ndef work():\n    os._exit(0)",
    "exit in C": "import ctypes\ndef work():\n    ctypes.CDLL(None).exit(0)",
    "exit on import": "raise SystemExit(0)",
    "logged": f"import logging\ndef work():\n    try:\n        {RAISES}\n    except Exception:\n        logging.exception('')",
    "message": f"def work():\n    try:\n        {RAISES}\n    except Exception as e:\n        print('failed:', e)",
    "thread": f"import threading\ndef fail():\n    {RAISES}\ndef work():\n    threading.Thread(target=fail).start()",
}


def outcomes(finding):
    return [cell["outcome"] for cell in finding["axes"][0]["cells"].values()]


@pytest.mark.slow
@pytest.mark.parametrize("has_header", [True, False])
def test_a_release_that_only_seems_to_pass_is_no_fix(triage, index, has_header):
    index.history("lib", "ox")
    for minor, code in enumerate(NO_PASS.values(), start=2):
        index.publish("lib", f"1.{minor}", code)
    if has_header:
        script = triage.scenario("lib==1.1")
    else:
        triage.virtualenv("lib==1.1")
        script = triage.write("train.py", CALLS_LIB)
    finding = triage.json("bisect", script, "--full")
    assert outcomes(finding) == ["pass", "bug", *["other"] * len(NO_PASS)]
    assert finding["headline"].endswith(
        "not fixed as of lib 1.1 (later releases exit with 0 without passing)"
    )
    assert [each["changes"] for each in finding["options"]] == [{"lib": "1.0"}]


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ("import sys\nsys.exit(0)\nassert False", "pass"),
        ("import os\nos._exit(0)", "pass"),
        ("exit()", "pass"),
        ("if __name__ == '__main__':\n    lib.main()", "pass"),
        ("def run():\n    lib.main()\nrun()", "pass"),
        ("lib.main()\nassert False", "other"),
        ("assert lib.main() == 1", "other"),
    ],
)
def test_an_exit_counts_where_the_script_meant_it(triage, index, ending, outcome):
    index.publish("lib", "1.0", "import sys\ndef main():\n    sys.exit(0)")
    triage.scenario("lib==1.0", code=f"import lib\n{ending}")
    assert triage.json("run", "bug")["outcome"] == outcome


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "import unittest, lib\nclass T(unittest.TestCase):\n    def test(self):\n        lib.work()\nunittest.main()",
        "import sys, pytest, lib\ndef test():\n    lib.work()\nif __name__ == '__main__':\n    sys.exit(pytest.main([__file__]))",
        "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'import lib; lib.work()'], check=True)",
    ],
    ids=["unittest", "pytest", "subprocess"],
)
def test_another_failure_under_a_runner_is_not_the_bug(triage, index, code):
    index.mirror("pytest")
    index.history("lib", "o-x")
    triage.scenario("lib==1.2", "pytest", code=code)
    assert outcomes(triage.json("bisect", "bug", "--full", "--no-latest")) == ["pass", "other", "bug"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "call",
    [
        "subprocess.run(command, check=True)",
        "subprocess.run(command, check=True, capture_output=True)",
        "sys.exit(subprocess.call(command))",
        "done = subprocess.run(command, capture_output=True, text=True)\nassert done.returncode == 0, done.stderr",
        "import lib.__main__",
    ],
)
def test_a_tools_complaint_is_told_from_its_crash_and_from_another_complaint(triage, index, call):
    complains = "import sys\nprint({!r}, file=sys.stderr)\nsys.exit(1)"
    bodies = [
        "",
        "import nowhere",
        complains.format("error: no such option"),
        complains.format("would reformat a.py"),
    ]
    for minor, body in enumerate(bodies):
        index.publish("lib", f"1.{minor}", {"lib/__init__.py": "", "lib/__main__.py": body})
    triage.scenario(
        "lib==1.3", code=f"import subprocess, sys\ncommand = [sys.executable, '-m', 'lib']\n{call}"
    )
    assert outcomes(triage.json("bisect", "bug", "--full", "--no-latest")) == [
        "pass",
        "other",
        "other",
        "bug",
    ]


def test_a_code_tells_two_errors_apart_and_a_measure_does_not(triage, index):
    messages = ["status 401 after 3 tries", "status 422 after 3 tries", "status 422 after 17 tries"]
    for minor, message in enumerate(messages):
        index.publish("lib", f"1.{minor}", f"def work():\n    raise ValueError({message!r})")
    triage.scenario("lib==1.2")
    assert outcomes(triage.json("bisect", "bug", "--full")) == ["other", "bug", "bug"]


@pytest.mark.slow
def test_a_script_that_fails_every_other_time_is_found_out_unasked(triage, index, tmp_path):
    count = f"file = open({str(tmp_path / 'count')!r}, 'a')\nfile.write('x')\nfile.flush()\n"
    flaky = f"{count}def work():\n    if file.tell() % 2 == 0:\n        {RAISES}"
    for minor, code in enumerate((CODE["o"], flaky, flaky, flaky)):
        index.publish("lib", f"1.{minor}", code)
    triage.scenario("lib==1.2")
    finding = triage.json("bisect", "bug", "--jobs", "1")
    assert ranges(finding) == [("1.0", "1.1", "1.3", None)]
    assert "of runs" in finding["headline"]
