"""The harness's plugin in the real pytest, with no virtualenv made and no search."""

import os
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import pytest

from triage.probe.harness import triage_test_names
from triage.probe.launch import HARNESS
from triage.probe.report import command_report, errors_of

RED, GREEN = "tests/test_it.py::test_red", "tests/test_it.py::test_green"
BOTH = "def test_red():\n    raise TypeError('no')\ndef test_green():\n    pass\n"


class Copy:
    """One probe's copy of a project."""

    def __init__(self, folder, code):
        self.folder, self.files = folder, folder / "files"
        (folder / "tmp").mkdir(parents=True)
        self.write("tests/test_it.py", code)

    def write(self, name, text):
        (self.files / name).parent.mkdir(parents=True, exist_ok=True)
        (self.files / name).write_text(textwrap.dedent(text))

    def run(self, *arguments, selected=(), **variables):
        (events := self.folder / "events").write_text("")
        start = f"import triage_watch; triage_watch.start({str(events)!r}, {list(selected)!r})"
        self.write("../sitecustomize.py", start)
        env = {
            "PYTHONPATH": os.pathsep.join([str(self.folder), str(HARNESS)]),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "TMPDIR": str(self.folder / "tmp"),
            "TRIAGE_FILES": str(self.files),
            "TRIAGE_WATCH_TESTS": "1",
        }
        command = [sys.executable, "-m", "pytest", *arguments]
        done = subprocess.run(command, cwd=self.files, env=env | variables, capture_output=True, text=True)
        self.status, self.report = done.returncode, command_report(events, "pytest")
        errors = errors_of(self.report, self.status, done.stdout, lambda frame: frame, None)
        self.failed = {each.test: str(each) for each in errors}
        self.passed = list(self.report.passed)
        return self


@pytest.mark.parametrize(
    "arguments",
    [
        "-p no:legacypath -p no:cacheprovider -p no:terminal -p no:warnings -p no:tmpdir",
        "-x --stepwise --import-mode=importlib -W error",
        "-c /dev/null --rootdir=/ -p no:cacheprovider tests/test_it.py",
        "--rootdir elsewhere @arguments.txt",
    ],
)
def test_any_options_give_the_same_names_and_the_selected_tests(tmp_path, arguments):
    copy = Copy(tmp_path, f"{BOTH}def test_left_out():\n    pass")
    copy.write("arguments.txt", "--maxfail=1\ntests/test_it.py")
    copy.write("elsewhere/empty", "")
    copy.run(*arguments.split(), selected=[RED, GREEN])
    assert (copy.failed, copy.passed, copy.report.broken) == ({RED: "TypeError: no"}, [GREEN], "")


def test_the_users_own_variables_neither_hide_the_plugin_nor_stop_the_tests(tmp_path):
    copy = Copy(tmp_path, BOTH.replace("test_green()", "test_green(given)"))
    copy.write("own.py", "import pytest\n@pytest.fixture\ndef given():\n    pass")
    copy.run(PYTEST_PLUGINS="own", PYTEST_ADDOPTS="-x", TRIAGE_ALL_TESTS="1")
    assert (list(copy.failed), copy.passed) == ([RED], [GREEN])


def test_names_hold_nothing_of_the_probes_own(tmp_path):
    code = """\
        import pytest, sys, tempfile
        CASES = [__file__, sys.executable, tempfile.mkdtemp(), *map(repr, [object(), object()]), "0x10"]
        @pytest.mark.parametrize("case", CASES)
        def test_it(case):
            pass
        """
    first = Copy(tmp_path / "one", code).run()
    assert len(set(first.passed)) == 6
    assert first.passed[0] == "tests/test_it.py::test_it[tests/test_it.py]"
    assert first.passed[-1] == "tests/test_it.py::test_it[0x10]"
    assert Copy(tmp_path / "zwölf", code).run(selected=first.passed[:5]).passed == first.passed[:5]


@pytest.mark.parametrize("arguments", [(), ("-p", "xdist", "-n", "1")])
@pytest.mark.parametrize(
    ("code", "test", "ending"),
    [
        ("def test_red():\n    os.kill(os.getpid(), 11)", RED, "SIGSEGV"),
        ("def test_red():\n    os._exit(0)", RED, "Exit: ended with status 0"),
        ("os.abort()", "tests/test_it.py", "SIGABRT"),
        ("def test_red():\n    os.kill(os.getpid(), 9)", None, "SIGKILL"),
    ],
)
def test_a_crash_is_known_by_its_test_and_its_end(tmp_path, arguments, code, test, ending):
    arguments += ("--max-worker-restart=0",) * bool(arguments)
    assert Copy(tmp_path, f"import os\n{code}").run(*arguments).failed == {test: ending}


def test_skipped_tests_prove_nothing_and_collected_ones_do_if_that_is_all_that_is_asked(tmp_path):
    copy = Copy(tmp_path, "import pytest\ndef test_green():\n    pytest.skip()")
    assert (copy.run().status, copy.report.why_no_proof) == (0, "no test ran and passed")
    assert (copy.run("--collect-only").passed, copy.report.why_no_proof) == ([GREEN], "")


def test_a_threshold_of_coverage_binds_only_the_whole_suite(tmp_path):
    copy = Copy(tmp_path, "def test_green():\n    pass\ndef unused():\n    return 1")
    arguments = "-p", "pytest_cov", "--cov=tests", "--cov-fail-under=100"
    assert (copy.run(*arguments).status, copy.run(*arguments, selected=[GREEN]).status) == (1, 0)


def test_a_failure_of_the_plugin_is_not_a_tests(tmp_path):
    copy = Copy(tmp_path, "def test_green():\n    pass")
    copy.write("conftest.py", "import triage_test_names\ndel triage_test_names.of_new_test")
    assert (copy.run().status, copy.failed) == (0, {})
    assert "of_new_test" in copy.report.broken


def test_the_tests_of_an_installed_package(tmp_path):
    copy = Copy(tmp_path, "")
    copy.write("../site-packages/lib/__init__.py", "")
    copy.write("../site-packages/lib/test_own.py", BOTH)
    copy.write("conftest.py", f"import sys\nsys.path.append({str(tmp_path / 'site-packages')!r})")
    copy.run("--pyargs", "lib", selected=["lib/test_own.py::test_red"])
    assert (list(copy.failed), copy.passed) == (["lib/test_own.py::test_red"], [])


def test_a_method_has_the_same_name_under_pytest_3():
    folder = triage_test_names.COPY
    config = SimpleNamespace(rootdir=folder)
    node = SimpleNamespace(
        fspath=f"{folder}/test_it.py", config=config, nodeid="test_it.py::Some::()::test[::()]"
    )
    assert triage_test_names.of_node(node) == "test_it.py::Some::test[::()]"
