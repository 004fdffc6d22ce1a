"""One probe: the five outcomes, and scripts that misbehave."""

import signal
import uuid

import pytest

from tests.support.project import processes_with, wait_until

MASK = 'symptom = { exception = "TypeError", message = "mask" }'


@pytest.fixture
def probe(triage, index):
    index.history("lib", "xo")

    def run(code, *arguments, options=MASK):
        triage.scenario("lib==1.0", code=code, options=options)
        return triage.json("run", "bug", *arguments)

    return run


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        ("pass", "pass"),
        ("import lib; lib.work()", "bug"),
        ("raise TypeError('another keyword')", "other"),
        ("print('TypeError: mask'); raise SystemExit(1)", "other"),
        ("raise SystemExit(125)", "other"),
        ("def broken(:", "other"),
        ("import lib\ntry: lib.work()\nexcept TypeError as e: raise RuntimeError('wrapped') from e", "bug"),
        (
            "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'import lib; lib.work()'], check=True)",
            "bug",
        ),
        (
            "import lib, traceback\ntry: lib.work()\nexcept TypeError: traceback.print_exc()\nassert 0",
            "other",
        ),
        ("input()", "other"),
    ],
)
def test_outcomes(probe, code, outcome):
    assert probe(code)["outcome"] == outcome


@pytest.mark.slow
def test_run_reports_the_lock_and_the_error(probe):
    done = probe("import lib; lib.work()")
    assert (done["exception"], done["message"]) == ("TypeError", "unexpected keyword argument 'mask'")
    assert done["packages"] == {"lib": "1.0"}
    assert done["python"].startswith("3.")
    assert done["seconds"] > 0
    assert probe("import lib; lib.work()", "--pin", "Lib==1.1")["outcome"] == "pass"


def test_a_crash_of_the_interpreter_can_be_the_symptom(probe):
    done = probe("import ctypes; ctypes.string_at(0)", options="")
    assert (done["outcome"], done["exception"]) == ("bug", "SIGSEGV")


def test_a_forgotten_dependency_is_not_learned_as_the_bug(probe):
    done = probe("import forgotten", options="")
    assert done["outcome"] == "other"
    assert "imports forgotten" in done["notes"][0]


@pytest.mark.slow
def test_a_stand_in_is_clear_and_never_passes(probe):
    options = f'{MASK}\ngpu = "stand-in"'
    assert probe("pass", options=options)["outcome"] == "clear"
    later = probe("print('TRIAGE_CLEAR'); raise KeyError('cache')", options=options)
    assert (later["outcome"], later["later_error"]) == ("clear", "KeyError: 'cache'")
    assert probe("print('TRIAGE_CLEAR'); raise TypeError('mask')", options=options)["outcome"] == "bug"


def test_a_scenario_that_needs_a_gpu_is_unavailable_and_not_stored(probe, triage):
    assert probe("pass", options='gpu = "required"')["outcome"] == "unavailable"
    assert triage.observed() == []


def test_the_script_sees_its_own_variables_and_no_others(probe, triage):
    triage.env["GITHUB_TOKEN"] = "planted"
    options = "[tool.triage.workarounds]\nplain = 'Do without'"
    log = probe("import os; print(dict(os.environ))", "--workaround", "plain", options=options)["log"]
    assert "'TRIAGE_WORKAROUND': 'plain'" in log
    assert "'TRIAGE_DEVICE': 'cpu'" in log
    assert "planted" not in log
    assert str(triage.db) not in log


@pytest.mark.slow
def test_a_gigabyte_of_output_is_capped(probe, triage):
    done = probe("import os\nfor _ in range(1000): os.write(1, b'x' * 10**6)\nimport lib; lib.work()")
    assert done["outcome"] == "bug"
    assert len(done["log"]) < 200_000
    assert triage.db.stat().st_size < 10**6


def daemon(word):
    return f"""
        import subprocess, sys, time
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", "{word}"], start_new_session=True)
    """.rstrip(" ")


@pytest.mark.parametrize(("rest", "outcome"), [("", "pass"), ("        time.sleep(600)", "other")])
def test_the_whole_process_tree_ends_with_the_probe(probe, rest, outcome):
    word = uuid.uuid4().hex
    done = probe(daemon(word) + rest, options=f"{MASK}\ntimeout = {2 if rest else 100}")
    assert done["outcome"] == outcome
    assert processes_with(word) == []


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_triage_ends_the_probe_and_stores_nothing(triage, index, number):
    index.history("lib", "x")
    word = uuid.uuid4().hex
    triage.scenario("lib==1.0", code=daemon(word) + "        time.sleep(600)")
    running = triage.start("bisect", "bug")
    wait_until(lambda: processes_with(word))
    running.send_signal(number)
    assert running.wait(60) != 0
    wait_until(lambda: not processes_with(word))
    assert triage.observed() == []
    assert "Traceback" not in running.log.read_text()


@pytest.mark.slow
def test_the_harness_runs_on_the_oldest_python_at_hand(probe, two_pythons):
    done = probe("import lib; assert lib.work()", "--pin", f"python=={two_pythons[0]}")
    assert done["outcome"] == "bug"
    assert done["python"].startswith(f"{two_pythons[0]}.")
