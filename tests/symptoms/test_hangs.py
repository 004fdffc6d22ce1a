"""A run that does not end as the symptom."""

import uuid

import pytest

from tests.support.project import CALLS_LIB, processes_with, ranges

HELPERS = """
def spin():
    while True:
        one(); two()
def one(): sum(range(300))
def two(): sum(range(300))
def connect(): time.sleep(999)
"""


@pytest.mark.slow
@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_hang_is_shown_with_its_stack_and_one_elsewhere_is_another_failure(
    triage, releases, request, sandboxed
):
    options = ["--sandbox"] * sandboxed
    if sandboxed:
        request.getfixturevalue("sandbox")
    releases("pass", "connect()", "spin()", "spin()", "pass", top=HELPERS)
    triage.scenario("lib==1.2", options='symptom = { kind = "hang", timeout = 7 }')
    finding = triage.json("bisect", "bug", *options)
    assert ranges(finding) == [("1.0", "1.2", "1.3", "1.4")]
    assert finding["axes"][0]["cells"]["1.1"]["error"] == "hangs somewhere else, in connect() of lib"
    assert [line.rpartition(" ")[2] for line in finding["excerpt"].splitlines()][:3] == [
        "<module>",
        "work",
        "spin",
    ]


@pytest.mark.slow
def test_the_stack_is_that_of_the_child_that_hangs_and_no_process_is_left(triage, releases):
    word = uuid.uuid4().hex
    child = f"subprocess.run([sys.executable, '-c', 'import lib; lib.connect()', '{word}'], start_new_session=True)"
    releases("pass", child, top=HELPERS)
    triage.virtualenv("lib")
    triage.write("job.py", CALLS_LIB)
    finding = triage.json("bisect", "job.py", "--symptom", "hang", "--timeout", "7")
    assert ranges(finding) == [("1.0", "1.1", "1.1", None)]
    assert finding["excerpt"].endswith("in connect")
    assert processes_with(word) == []


@pytest.mark.slow
def test_the_limit_grows_with_the_releases_that_finish(triage, releases):
    """Under the first limit, 1.1 would seem to hang in the same place as 1.2."""
    releases(*(f"time.sleep({seconds})" for seconds in (2.1, 11, 999)))
    triage.scenario("lib==1.2")
    given = triage.json("bisect", "bug", "--symptom", "hang", "--timeout", "7", "--no-latest", "--jobs", "3")
    assert ranges(given) == [("1.0", "1.1", "1.2", None)]
    triage.scenario("lib==1.1")
    found = triage.json("bisect", "bug", "--symptom", "hang", "--range", "<1.2")
    assert found["headline"] == "not reproduced: it ends by itself as reported"


def test_an_error_question_that_runs_out_of_time_points_to_hang(triage, releases):
    releases("time.sleep(999)")
    triage.scenario("lib==1.0")
    assert "triage bisect bug --symptom hang" in triage.run("bisect", "bug", "--timeout", "0.5").stdout
