"""Test runners and other commands as subjects. pytest is the real one, served by the local index."""

import pytest

from tests.support.packages import CODE
from tests.support.project import ranges

TESTS = """\
    import os, lib

    def test_red():
        lib.work()

    def test_green():
        with open(os.environ.get("TALLY", os.devnull), "a") as file:
            file.write("x")
    """
CHECKER = """\
import sys
def main():
    {}
    sys.exit(1)
"""


@pytest.fixture
def suite(triage, index):
    index.mirror("pytest")
    triage.write("tests/test_it.py", TESTS)
    return triage


def publish_checker(index, bodies):
    for minor, body in enumerate(bodies):
        entry = "[console_scripts]\nchecker = checker:main\n"
        files = {
            "checker/__init__.py": CHECKER.format(body),
            "checker/__main__.py": "import checker\nchecker.main()",
            "{info}/entry_points.txt": entry,
        }
        index.publish("checker", f"1.{minor}", files)


@pytest.mark.slow
def test_later_probes_run_only_the_failing_tests(suite, index, tmp_path):
    index.history("lib", "ooxx")
    suite.virtualenv("lib", "pytest")
    tally = tmp_path / "tally"
    finding = suite.json("bisect", "--pass-env", "TALLY", "--", "pytest", env={"TALLY": str(tally)})
    assert ranges(finding) == [("1.1", "1.2", "1.3", None)]
    assert finding["symptom"]["tests"] == ["tests/test_it.py::test_red"]
    assert tally.read_text() == "xx", "once as installed, and once with the cure"


@pytest.mark.slow
def test_a_cure_that_breaks_another_test_says_so_and_comes_last(suite, index):
    index.history("lib", "ox")
    index.publish("lib", "2.0", f"{CODE['o']}removed = True")
    suite.virtualenv("lib==1.1", "pytest")
    suite.write("tests/test_other.py", "import lib\ndef test_other():\n    assert 'removed' not in dir(lib)")
    first, last = suite.json("bisect", "--", "pytest")["options"]
    assert (first["changes"], last["changes"]) == ({"lib": "1.0"}, {"lib": "2.0"})
    assert last["description"].endswith("breaks tests that pass now: tests/test_other.py::test_other")


@pytest.mark.slow
def test_a_settings_file_above_the_cache_does_not_change_the_tests_names(suite, index):
    index.history("lib", "ox")
    suite.virtualenv("lib", "pytest")
    suite.write("../pytest.ini", "[pytest]")
    finding = suite.json("bisect", "--", "pytest")
    assert finding["symptom"]["tests"] == ["tests/test_it.py::test_red"]
    assert ranges(finding) == [("1.0", "1.1", "1.1", None)]


@pytest.mark.slow
def test_the_same_test_failing_in_another_way_is_not_the_bug(suite, index):
    index.history("lib", "oo-x")
    suite.virtualenv("lib", "pytest")
    finding = suite.json("bisect", "--", "python", "-m", "pytest", "-x")
    assert finding["axes"][0]["cells"]["1.2"]["outcome"] == "other"
    assert finding["headline"].startswith("broke between lib 1.1 and 1.3")


@pytest.mark.slow
def test_a_skipped_test_is_no_cure(suite, index):
    index.history("lib", "oxx")
    index.publish("lib", "1.3", "import pytest\ndef work():\n    pytest.skip('gone')")
    suite.virtualenv("lib==1.2", "pytest")
    assert [each["changes"] for each in suite.json("bisect", "--", "pytest")["options"]] == [{"lib": "1.0"}]


@pytest.mark.slow
@pytest.mark.parametrize("file", ["tests/test_it.py", "conftest.py"])
def test_a_failure_while_collecting(suite, index, file):
    index.history("lib", "ooxx")
    suite.virtualenv("lib", "pytest")
    suite.write(file, "import lib\nlib.work()\ndef test_it():\n    pass")
    assert ranges(suite.json("bisect", "--", "pytest")) == [("1.1", "1.2", "1.3", None)]


@pytest.mark.slow
def test_two_failures_with_two_causes_get_one_cure(suite, index):
    index.history("lib", "ooxx")
    index.history("other", "o--")
    suite.virtualenv("lib", "other", "pytest")
    suite.write("tests/test_other.py", "import other\ndef test_other():\n    other.work()")
    finding = suite.json("bisect", "--", "pytest")
    assert finding["options"][0]["changes"] == {"lib": "1.1", "other": "1.0"}
    assert "lib 1.2" in finding["headline"]
    assert "other 1.1" in finding["headline"]
    chosen = suite.json("bisect", "--message", "something else", "--", "pytest")
    assert chosen["headline"].startswith("broke in other 1.1")


@pytest.mark.slow
def test_a_package_goes_back_until_all_of_its_failures_are_gone(suite, index):
    for minor, code in enumerate((CODE["o"], CODE["o"], CODE["-"], CODE["-"])):
        index.publish("lib", f"1.{minor}", f"old_name = 1\n{code}")
    index.publish("lib", "2.0", "-")
    suite.virtualenv("lib", "pytest")
    suite.write("conftest.py", "from lib import old_name")
    finding = suite.json("bisect", "--", "pytest")
    assert finding["headline"].endswith("another failure broke in lib 1.2")
    assert finding["axes"][0]["cells"]["1.3"]["error"] == "other failures remain"
    assert [each["changes"] for each in finding["options"]] == [{"lib": "1.1"}, {"lib": "1.3"}]


@pytest.mark.slow
def test_a_test_that_no_release_explains_is_named_and_blames_nothing(suite, index):
    index.history("lib", "ooxx")
    suite.virtualenv("lib", "pytest")
    suite.write("tests/test_a_mistake.py", "def test_sum():\n    assert 1 + 1 == 3")
    finding = suite.json("bisect", "--", "pytest")
    assert ranges(finding) == [("1.1", "1.2", "1.3", None)]
    assert any("test_a_mistake.py::test_sum" in note for note in finding["notes"])


@pytest.mark.slow
def test_tests_that_fail_only_in_company_are_run_together(suite, index):
    index.history("lib", "ooxx")
    suite.virtualenv("lib", "pytest")
    code = "import lib\nseen = []\ndef test_a():\n    seen.append(1)\ndef test_b():\n    seen and lib.work()"
    suite.write("tests/test_it.py", code)
    assert ranges(suite.json("bisect", "--", "pytest")) == [("1.1", "1.2", "1.3", None)]


@pytest.mark.slow
def test_tests_that_run_in_worker_processes(suite, index):
    index.mirror("pytest-xdist")
    index.history("lib", "ooxx")
    suite.virtualenv("lib", "pytest-xdist")
    finding = suite.json("bisect", "--", "pytest", "-n", "1")
    assert ranges(finding) == [("1.1", "1.2", "1.3", None)]
    assert finding["symptom"]["tests"] == ["tests/test_it.py::test_red"]


@pytest.mark.slow
@pytest.mark.parametrize("command", [("python", "-m", "unittest"), ("python", "test_it.py")])
def test_unittest(triage, index, command):
    index.history("lib", "-ooxx")
    triage.virtualenv("lib")
    code = """\
        import unittest, lib
        class Case(unittest.TestCase):
            def test_red(self):
                self.assertEqual(lib.work(), 1)
            def test_green(self):
                pass
        if __name__ == "__main__":
            unittest.main()
        """
    triage.write("test_it.py", code)
    finding = triage.json("bisect", "--full", "--", *command)
    assert ranges(finding) == [("1.2", "1.3", "1.4", None)]
    assert finding["axes"][0]["cells"]["1.0"]["outcome"] == "other"
    assert finding["symptom"]["tests"][0].endswith("Case.test_red")


@pytest.mark.slow
@pytest.mark.parametrize("command", [("checker",), ("python", "-m", "checker"), (".venv/bin/checker",)])
def test_a_complaint_is_the_symptom_and_not_the_exit_status(triage, index, command):
    crash, complaint = "import nowhere", "print('code.py:{}: E231 missing whitespace')"
    other = "print('error: unknown option')"
    publish_checker(index, [crash, other, "return", complaint.format("1:4"), complaint.format("1:5")])
    triage.virtualenv("checker")
    triage.write("code.py", "x = 1")
    finding = triage.json("bisect", "--full", "--", *command, "code.py")
    outcomes = [cell["outcome"] for cell in finding["axes"][0]["cells"].values()]
    assert outcomes == ["other", "other", "pass", "bug", "bug"]


def test_a_silent_failure_is_not_searched(triage, index):
    publish_checker(index, ["return", "pass"])
    triage.virtualenv("checker")
    finding = triage.json("bisect", "--", "checker")
    assert finding["verdict"] == "inconclusive"
    assert any("exit status alone" in note for note in finding["notes"])


@pytest.mark.slow
def test_a_shell_script_that_runs_python(triage, index):
    index.history("lib", "ooxx")
    triage.virtualenv("lib")
    triage.write("check.sh", "set -e\necho starting\npython -c 'import lib; lib.work()'\n")
    assert ranges(triage.json("bisect", "--", "sh", "check.sh")) == [("1.1", "1.2", "1.3", None)]


@pytest.mark.slow
def test_a_command_runs_in_the_sandbox_too(suite, index, sandbox, tmp_path):
    index.history("lib", "ox")
    outside = tmp_path / "outside"
    index.publish(
        "lib", "1.2", f"try:\n    open({str(outside)!r}, 'w')\nexcept OSError:\n    pass\n{CODE['x']}"
    )
    suite.virtualenv("lib", "pytest")
    assert ranges(suite.json("bisect", "--sandbox", "--", "pytest")) == [("1.0", "1.1", "1.2", None)]
    assert not outside.exists()


@pytest.mark.slow
def test_a_lone_scenario_after_the_dashes_stays_a_scenario(triage, index):
    index.history("lib", "ox")
    triage.scenario("lib==1.1")
    assert triage.json("bisect", "--", "scenarios/bug.py")["saved"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", ["importlib.metadata.version('lib')", "uuid.uuid4().hex"], ids=["version", "random"]
)
def test_a_case_whose_id_differs_between_probes_is_found_again(suite, index, case):
    index.history("lib", "oxx")
    suite.virtualenv("lib", "pytest")
    code = f"""\
        import importlib.metadata, uuid, lib, pytest
        @pytest.mark.parametrize("case", [{case}])
        def test_work(case):
            lib.work()
        """
    suite.write("tests/test_it.py", code)
    assert ranges(suite.json("bisect", "--", "pytest")) == [("1.0", "1.1", "1.2", None)]


@pytest.mark.slow
def test_a_case_that_has_gone_is_no_fix(suite, index):
    for minor, (code, cases) in enumerate([("o", "ab"), ("x", "ab"), ("x", "a")]):
        index.publish("lib", f"1.{minor}", f"CASES = {cases!r}\n{CODE[code]}")
    suite.virtualenv("lib==1.1", "pytest")
    code = """\
        import lib, pytest
        @pytest.mark.parametrize("case", list(lib.CASES))
        def test_work(case):
            case == "a" or lib.work()
        """
    suite.write("tests/test_it.py", code)
    assert suite.json("bisect", "--", "pytest")["axes"][0]["cells"]["1.2"]["outcome"] == "other"


@pytest.mark.slow
def test_a_module_that_a_release_ends_early_did_not_pass(triage, index):
    index.history("lib", "ox")
    index.publish("lib", "1.2", "raise SystemExit")
    triage.virtualenv("lib==1.1")
    triage.write("jobs/__init__.py", "")
    triage.write(
        "jobs/__main__.py", "import sys, lib\nfrom . import __path__\nsys.argv[1:] == ['a'] and lib.work()"
    )
    cells = triage.json("bisect", "--", "python", "-m", "jobs", "a")["axes"][0]["cells"]
    assert [each["outcome"] for each in cells.values()] == ["pass", "bug", "other"]
