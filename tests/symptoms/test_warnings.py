"""A warning as the symptom."""

import shlex

import pytest

from tests.support.project import CALLS_LIB, ranges

HIDDEN = "warnings.warn('work() will go in 2.0', DeprecationWarning)"
SHOWN = "warnings.warn('the shelf holds 3 jars too many')"
LOGGED = (
    "log = logging.getLogger('lib'); log.addHandler(logging.NullHandler()); log.warning('%s is low', 'jam')"
)
IN_A_CHILD = f"subprocess.run([sys.executable, '-c', \"import warnings; {SHOWN}\"], capture_output=True)"


@pytest.mark.slow
@pytest.mark.parametrize("warning", [HIDDEN, LOGGED, IN_A_CHILD])
def test_a_warning_is_found_even_where_nothing_prints_it(triage, releases, warning):
    releases("pass", "warnings.warn('another matter')", warning, warning, "pass")
    triage.scenario("lib==1.2", options='symptom = { kind = "warning" }')
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.1", "1.2", "1.3", "1.4")]
    assert finding["headline"] == "the warning came in lib 1.2; gone in lib 1.4"


@pytest.mark.slow
def test_a_removal_is_no_cure_and_a_warning_that_the_library_keeps_to_itself_is_none(triage, releases):
    swallowed = f"with warnings.catch_warnings(record=True): {HIDDEN}"
    releases(swallowed, HIDDEN, "raise AttributeError('work has gone')")
    triage.scenario("lib==1.1")
    finding = triage.json("bisect", "bug", "--symptom", "warning")
    assert ranges(finding) == [("1.0", "1.1", "1.1", None)]
    assert finding["axes"][0]["cells"]["1.2"]["outcome"] == "other"


@pytest.mark.slow
def test_of_several_the_visible_one_is_taken_and_the_offered_option_takes_the_other(triage, releases):
    releases("pass", HIDDEN, f"{HIDDEN}; {SHOWN}")
    triage.scenario("lib==1.2")
    finding = triage.json("bisect", "bug", "--symptom", "warning")
    assert ranges(finding) == [("1.1", "1.2", "1.2", None)]
    (note,) = finding["notes"]
    assert "this one was taken: `UserWarning: the shelf" in note
    offered = shlex.split(note.partition("as in ")[2].removesuffix("."))
    assert ranges(triage.json("bisect", "bug", "--symptom", "warning", *offered)) == [
        ("1.0", "1.1", "1.2", None)
    ]


@pytest.mark.slow
def test_a_warning_in_a_test_suite_is_tied_to_its_package_and_an_expected_one_is_passed_over(
    triage, index, releases
):
    index.mirror("pytest")
    releases("pass", HIDDEN, HIDDEN)
    triage.virtualenv("lib", "pytest")
    expected = f"def test_a():\n    with pytest.warns(UserWarning):\n        {SHOWN}"
    triage.write("test_it.py", f"import lib, pytest, warnings\n{expected}\ndef test_b():\n    lib.work()")
    finding = triage.json("bisect", "--symptom", "warning", "--save", "noisy", "--", "pytest")
    assert ranges(finding) == [("1.0", "1.1", "1.2", None)]
    assert finding["options"][0]["changes"] == {"lib": "1.0"}
    assert '"kind" = "warning"' in (triage.folder / "scenarios/noisy.py").read_text()


@pytest.mark.slow
def test_run_blame_and_a_pasted_report_know_a_warning(triage, releases):
    releases("pass", SHOWN, SHOWN)
    triage.scenario("lib==1.2", options='symptom = { kind = "warning" }')
    assert [triage.json("run", "bug", "--pin", f"lib==1.{n}")["outcome"] for n in (0, 1)] == ["pass", "bug"]
    assert triage.json("blame", "bug", "--good", "1.0")["culprits"][0]["first_bad"] == "1.1"
    triage.run("bisect", "bug")
    for words, count in (("the shelf holds 8 jars too many", 1), ("the shelf is bare", 0)):
        triage.write("issue.md", f"With lib==1.2:\n\n```\nlib/__init__.py:5: UserWarning: {words}\n```")
        assert len(triage.json("parse", "issue.md")["matches"]) == count


def test_a_subject_that_passes_is_told_what_else_it_could_ask(triage, releases):
    releases("pass", SHOWN)
    triage.virtualenv("lib")
    triage.write("job.py", CALLS_LIB)
    on_luck, hint = sorted(triage.json("bisect", "job.py")["notes"], key=lambda note: "warns" in note)
    assert on_luck.endswith("triage bisect job.py --repeat")
    assert "UserWarning: the shelf" in hint
    assert ranges(triage.json(*hint.partition(": triage ")[2].split())) == [("1.0", "1.1", "1.1", None)]
    quiet = triage.json("bisect", "job.py", "--symptom", "warning", "--message", "lids")
    assert (quiet["verdict"], "It gives `UserWarning" in quiet["notes"][0]) == ("not-reproduced", True)


@pytest.mark.slow
def test_one_script_keeps_an_answer_for_each_kind(triage, releases):
    releases("pass", SHOWN, f"{SHOWN}; raise TypeError('no')")
    triage.scenario("lib==1.2")
    for kind in ("error", "warning", "error"):
        triage.run("bisect", "bug", "--symptom", kind)
    stored = {each["id"]: each["headline"].partition(";")[0] for each in triage.json("list")["stored"]}
    assert stored == {"bug": "broke in lib 1.2", "bug-warning": "the warning came in lib 1.1"}


@pytest.mark.parametrize(
    ("header", "options", "complaint"),
    [
        ("", "--symptom slwo", "--symptom slwo: 'slwo' is not a kind of symptom. Did you mean 'slow'?"),
        ("", "--factor 2", "--factor goes with the symptom slow or memory, and not with error"),
        ("", "--symptom hang --message x", "--message goes with the symptom error or warning"),
        ("", "--symptom slow --factor 1", "--factor 1.0: Input should be greater than 1"),
        ("", "--symptom output --message (", "--message (: not a valid regular expression"),
        ("", "--symptom memory --repeat", "--repeat does not go with memory"),
        ("", "--symptom install --commits", "Leave out --commits"),
        ('symptom = { kind = "leak" }', "", "bug.py:5: tool.triage.symptom.kind: 'leak' is not a kind"),
        ('symptom = { kind = "hang", factor = 2 }', "", "factor goes with the symptom slow or memory"),
    ],
)
def test_a_kind_or_an_option_that_does_not_fit_is_refused(triage, releases, header, options, complaint):
    releases("pass")
    triage.scenario("lib==1.0", options=header)
    assert complaint in triage.run("bisect", "bug", *options.split(), status=2).stderr
    assert triage.observed() == []
