"""What a subject prints as the symptom."""

from datetime import UTC, datetime

import pytest
from packaging.version import Version

from tests.support.project import ranges
from triage.model.lock import Interpreter, Lock
from triage.model.observation import Observation, ProbeKey
from triage.model.symptom import VARIES
from triage.symptoms.volatile import without_volatile

NOISY = """
    import datetime, lib, os, tempfile, time, uuid
    print(datetime.datetime.now().replace(microsecond=0), "job", uuid.uuid4(), "in", tempfile.mkdtemp())
    print(object(), os.getpid(), lib.__file__, {"plum", "pear", "fig", "date"})
    print("jars:", lib.work(), "of", os.getpid(), f"took {time.process_time():.1f} s")
"""


@pytest.mark.slow
def test_releases_are_grouped_by_what_they_print_whatever_differs_between_runs(triage, releases):
    releases(*(f"return {n}" for n in (3, 3, 4, 4, 5, 5)))
    triage.scenario("lib==1.3", code=NOISY)
    finding = triage.json("bisect", "bug", "--symptom", "output", "--full")
    assert ranges(finding) == [("1.1", "1.2", "1.3", "1.4")]
    assert finding["headline"] == "the output changed in lib 1.2; changed again in lib 1.4"
    changed = [
        [line for line in each["change"]["diff"] if line[0] in "+-"]
        for each in finding["axes"][0]["ranges"][0]["boundaries"]
    ]
    assert changed == [
        ["-jars: 3 of … took … s", "+jars: 4 of … took … s"],
        ["-jars: 4 of … took … s", "+jars: 5 of … took … s"],
    ]
    again = triage.run("bisect", "bug", "--symptom", "output", "--full", "--markdown")
    assert [f"output {letter} |" in again.stdout for letter in "ABCD"] == [True, True, True, False]
    assert ("+jars: 4" in again.stdout, again.stderr.count("✓")) == (True, 0)


@pytest.mark.slow
def test_numbers_can_take_a_tolerance(triage, releases):
    releases(*(f"print('loss', [{n}, 1e-9])" for n in (0.75, 0.5000001, 0.5)))
    triage.scenario("lib==1.2")
    for options, first_bad in (((), "1.2"), (("--tolerance", "1e-5"), "1.1")):
        assert ranges(triage.json("bisect", "bug", "--symptom", "output", *options))[0][1] == first_bad


@pytest.mark.slow
def test_a_message_picks_the_part_that_matters_and_a_crash_is_not_another_output(triage, releases):
    releases("print('ok')", "raise ValueError", "print('nan', 1)", "print('nan', 2)")
    triage.scenario("lib==1.3", options='symptom = { kind = "output", message = "^nan" }')
    (span,) = triage.json("bisect", "bug")["axes"][0]["ranges"]
    assert (span["last_good"], span["untestable"], span["first_bad"]) == ("1.0", ["1.1"], "1.2")


@pytest.mark.slow
def test_something_that_changes_only_slowly_makes_no_boundary(triage, releases):
    """The word changes after the three runs from which the symptom is first learned."""
    releases("return 1", "return 2", "return 2", "return 2")
    counter = triage.write("runs", "")
    code = f"import lib\nf = open({str(counter)!r}, 'a')\nf.write('x')\nprint('late' if f.tell() > 3 else 'early', lib.work())"
    triage.scenario("lib==1.3", code=code)
    assert ranges(triage.json("bisect", "bug", "--symptom", "output")) == [("1.0", "1.1", "1.3", None)]


@pytest.mark.slow
def test_lines_in_any_order_and_output_that_is_only_logged_are_compared(triage, releases):
    releases("return 'a'", "return 'b'")
    code = (
        "import lib, random, sys\nfor n in random.sample(range(9), 9): print(n, lib.work(), file=sys.stderr)"
    )
    triage.virtualenv("lib")
    triage.write("job.py", code)
    assert ranges(triage.json("bisect", "job.py", "--symptom", "output")) == [("1.0", "1.1", "1.1", None)]


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("import random; print(random.random())", "Give it a fixed seed"),
        ("import random; print('a\\n' * random.randrange(10**5))", "another number of lines"),
        ("print('a' * 2 * 10**6)", "more than 1 MB"),
    ],
)
def test_output_that_cannot_be_compared_is_refused(triage, releases, code, complaint):
    releases("pass")
    triage.scenario("lib==1.0", code=code)
    assert complaint in triage.run("bisect", "bug", "--symptom", "output", status=2).stderr


@pytest.mark.parametrize(
    ("printed", "kept"),
    [
        ("2024-05-06 07:08:08,123 start", "_ _ start"),
        ("last bin: 2021-03-09 00:00:00", "last bin: 2021-03-09 00:00:00"),
        ("at 1714979288.5, not 1614979288", "at _, not 1614979288"),
        ("3 passed in 0.12s, mean 0.12", "3 passed in _s, mean 0.12"),
        ("<A at 0x7f3a2b1c9d60> flags 0xff", "<A at _> flags 0xff"),
        ("lib 2.0 gives 2.0 on 3.11.7", "lib _ gives 2.0 on _"),
    ],
)
def test_only_what_belongs_to_the_run_is_left_out(printed, kept):
    key = ProbeKey("", Lock(Interpreter(Version("3.11.7"), ""), {"lib": "2.0"}), "", "cpu")
    run = Observation(key, "", datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC), 1, 9, 0, True, False, (), "")
    assert without_volatile(printed, run).replace(VARIES, "_") == kept
