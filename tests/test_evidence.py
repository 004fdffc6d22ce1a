"""The source chooses probes, and never decides an outcome."""

import pytest

from tests.support.project import ranges
from triage.releases.outline import Outline
from triage.releases.watches import Watch

GOOD = "def work():\n    return options().get('mask')\n"
BAD = "def work():\n    return options()['mask']\n"


def publish(index, states):
    for minor, state in enumerate(states):
        code = f"# Release {minor}\n{BAD if state == 'x' else GOOD}\ndef options():\n    return {{}}\n"
        index.publish("lib", f"1.{minor}", f"{code}\ndef unrelated():\n    return {minor}\n")


@pytest.mark.slow
def test_probes_go_to_the_releases_where_the_failing_line_changes(triage, index):
    publish(index, "o" * 17 + "x" * 30 + "o" * 23)
    triage.scenario("lib==1.30")
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.16", "1.17", "1.46", "1.47")]
    assert finding["probes"] <= 10
    broke, fixed = (each["change"] for each in finding["axes"][0]["ranges"][0]["boundaries"])
    assert (broke["file"], broke["place"]) == ("lib/__init__.py", "work")
    assert "+    return options()['mask']" in broke["diff"]
    assert "-    return options()['mask']" in fixed["diff"]


@pytest.mark.slow
def test_a_relapse_far_away_is_found_from_the_source(triage, index):
    publish(index, "ooxx" + "o" * 14 + "xx" + "o" * 10)
    triage.scenario("lib==1.3")
    assert ranges(triage.json("bisect", "bug")) == [
        ("1.1", "1.2", "1.3", "1.4"),
        ("1.17", "1.18", "1.19", "1.20"),
    ]


@pytest.mark.slow
def test_source_that_misleads_costs_probes_and_not_the_answer(triage, index):
    for minor in range(24):
        # The failing line changes at 1.9 and 1.13. The outcome goes by a data file.
        line = "raise KeyError('mask')" if 9 <= minor < 13 else "raise KeyError('ma' + 'sk')"
        code = f"def work():\n    if open(__file__[:-11] + 'state').read() == 'x':\n        {line}\n"
        index.publish("lib", f"1.{minor}", {"lib/__init__.py": code, "lib/state": "ox"[5 <= minor < 19]})
    triage.scenario("lib==1.10")
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.4", "1.5", "1.18", "1.19")]
    assert finding["probes"] < 18


def test_a_silently_wrong_result_points_at_the_functions_that_ran(triage, index):
    for minor in range(50):
        answer = "n + n + 1" if 11 <= minor < 38 else "n + n"
        files = {"lib/__init__.py": f"from lib.sums import double\nRELEASE = {minor}\n"}
        index.publish("lib", f"1.{minor}", files | {"lib/sums.py": f"def double(n):\n    return {answer}\n"})
    triage.scenario("lib==1.20", code="import lib\nassert lib.double(2) == 4")
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.10", "1.11", "1.37", "1.38")]
    assert finding["probes"] <= 7


def test_comments_and_formatting_leave_a_fingerprint_alone():
    def fingerprint(source):
        return Watch("definition", "f.py", "A.f", 1, "A.f").fingerprint(Outline(source), "1.0")

    plain = fingerprint("class A:\n    def f(self, a):\n        return g(a, 'x')\n")
    restyled = 'class A:\n  def f(\n    self, a,\n  ):\n    """Doc."""\n    # Why.\n    return g(a,\n "x")\n'
    assert fingerprint(restyled) == plain
    assert fingerprint("class A:\n    def f(self, a):\n        return g(a, 'y')\n") != plain


@pytest.mark.slow
@pytest.mark.parametrize(
    ("good", "bad", "code", "diff"),
    [
        ("old = 1\nnew = 2", "new = 3", "from lib import old", ["-old = 1"]),
        (
            "class Tokens:\n    def encode(self):\n        pass\n    def __getattr__(self, name):\n        raise AttributeError",
            "class Tokens:\n    def __getattr__(self, name):\n        raise AttributeError(f'Tokens has no attribute {name}')",
            "import lib\nlib.Tokens().encode()",
            ["-def encode(self):"],
        ),
        (
            "def work(a=1, mask=2):\n    pass",
            "def work(a=1):\n    pass",
            "import lib\nlib.work(mask=1)",
            ["-def work(a=1, mask=2):", "+def work(a=1):"],
        ),
        (
            "N = 1\ndef value(rare=False):\n    if rare:\n        return 1\n    return N",
            "N = 2\ndef value(rare=False):\n    if rare:\n        return 2\n    return N",
            "import lib\nassert lib.value() == 1",
            None,
        ),
    ],
    ids=["import", "method", "keyword", "a branch that never ran"],
)
def test_a_diff_is_the_cause_or_is_absent(triage, index, good, bad, code, diff):
    index.publish("lib", "1.0", good)
    index.publish("lib", "1.1", bad)
    triage.scenario("lib==1.1", code=code)
    change = triage.json("bisect", "bug")["axes"][0]["ranges"][0]["boundaries"][0]["change"]
    assert (change and change["diff"]) == diff
    assert ("Only the good release" in triage.run("bisect", "bug").stdout) == bool(diff)


@pytest.mark.slow
def test_large_sources_are_read_as_small_ones_are(triage, index):
    filler = "".join(f"def spare{n}():\n    return {n}\n" for n in range(4000))
    for minor, state in enumerate("o" * 9 + "x" * 22 + "o" * 9):
        code = f"{BAD if state == 'x' else GOOD}\ndef options():\n    return {{}}\n"
        index.publish("lib", f"1.{minor}", f"RELEASE = {minor}\n{filler}{code}")
    triage.scenario("lib==1.20")
    finding = triage.json("bisect", "bug", "--no-latest")
    assert ranges(finding) == [("1.8", "1.9", "1.30", "1.31")]
    assert finding["probes"] <= 10


@pytest.mark.slow
def test_a_module_that_came_and_went_twice_is_followed_by_its_file(triage, index):
    for minor, state in enumerate("o" * 10 + "xx" + "o" * 20 + "xxx" + "o" * 5):
        files = {"lib/__init__.py": ""} | ({"lib/extra/deep.py": ""} if state == "o" else {})
        index.publish("lib", f"1.{minor}", files | {"lib/extra/__init__.py": ""})
    triage.scenario("lib==1.33", code="import lib.extra.deep")
    assert ranges(triage.json("bisect", "bug", "--no-latest")) == [
        ("1.9", "1.10", "1.11", "1.12"),
        ("1.31", "1.32", "1.34", "1.35"),
    ]


@pytest.mark.slow
def test_a_silent_relapse_is_found_from_the_functions_that_a_test_ran(triage, index):
    index.mirror("pytest")
    for minor, state in enumerate("o" * 5 + "xx" + "o" * 20 + "xxx" + "o" * 5):
        answer = "n + n + 1" if state == "x" else "n + n"
        files = {
            "lib/__init__.py": "",
            "lib/deep/__init__.py": "",
            "lib/deep/sums.py": f"def double(n):\n    return {answer}\n",
        }
        index.publish("lib", f"1.{minor}", files | {f"lib/{name}.py": "" for name in "abcd"})
    triage.virtualenv("lib==1.28", "pytest")
    triage.write(
        "test_sums.py", "from lib.deep.sums import double\ndef test_it():\n    assert double(2) == 4"
    )
    assert ranges(triage.json("bisect", "--package", "lib", "--", "pytest")) == [
        ("1.4", "1.5", "1.6", "1.7"),
        ("1.26", "1.27", "1.29", "1.30"),
    ]
