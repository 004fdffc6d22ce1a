"""`bounds` never admits a release that the user ruled out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tests.tables.test_bounds import USES_LIB, project
from triage.findings.bounds import bound_of, raised_to
from triage.model.bounds import Bound
from triage.model.observation import Outcome, Result
from triage.model.subject import Dependency
from triage.subjects.declaring import declare

STATES = {"o": Outcome.PASS, "x": Outcome.BUG}


def bound(declared, history):
    outcomes = {Version(f"1.{minor}"): STATES[state] for minor, state in enumerate(history)}
    runs = {version: Result(outcome) for version, outcome in outcomes.items()}
    return bound_of(Dependency(Requirement(f"lib{declared}")), outcomes, runs, ())


@pytest.mark.parametrize(
    ("declared", "history", "specifier"),
    [
        (">=1.3,!=1.4", "oooooo", ">=1.3,!=1.4"),
        (">1.1,!=1.4.*,<=1.5", "ooooooo", ">1.1,!=1.4.*,<=1.5"),
        (">1.0,!=1.1", "oxxoxox", ">=1.3,!=1.1,!=1.4,<1.6"),
        (">=1.2", "oxxoo", ">=1.3"),
        (">=1.0,<1.4", "ooxxoo", ">=1.0,<1.2"),
        (">=1.0,<1.2", "ooox", ">=1.0,<1.2"),
        ("<2", "xoo", ">=1.1,<2"),
        ("~=1.1", "oxoox", "~=1.1,>=1.2,<1.4"),
        ("~=1.1.0", "ooo", "~=1.1.0"),
        ("==1.*", "oxo", "==1.*,!=1.1"),
        ("==1.1", "ooo", "==1.1"),
        ("==1.1", "oxo", "==1.1"),
    ],
)
def test_what_is_declared_is_only_narrowed(declared, history, specifier):
    assert bound(declared, history).specifier == specifier


def test_what_else_works_is_said():
    assert bound(">=1.2", "xooo").remarks[0].startswith(">=1.1 works. What you have ruled out stays out")
    assert bound(">=1.2", "ooxx").remarks[0].startswith("No release that you allow works. >=1.0,<1.2 works")


CLAUSES = st.builds(
    str.format,
    st.sampled_from([">={}", ">{}", "<{}", "<={}", "!={}", "!={}.*", "=={}", "=={}.*", "~={}", "~={}.0"]),
    st.sampled_from([*(f"1.{minor}" for minor in range(8)), "1.2.5", "2.0"]),
)


@given(st.lists(CLAUSES, max_size=3), st.text("ox", min_size=1, max_size=8))
def test_exactly_the_allowed_releases_that_work_are_admitted(clauses, history):
    declared, found = SpecifierSet(",".join(clauses)), bound(",".join(clauses), history)
    releases = {f"1.{minor}": state for minor, state in enumerate(history)}
    usable = [version for version in declared.filter(releases) if releases[version] == "o"]
    assert list(SpecifierSet(found.specifier).filter(releases)) == (usable or list(declared.filter(releases)))
    later = [f"{major}.{minor}{end}" for major in range(3) for minor in range(9) for end in ("", ".1", ".6")]
    for each in (found, *(raised_to(found, floor) for floor in usable)):
        assert set(SpecifierSet(each.specifier).filter(later)) <= set(declared.filter(later))
        assert {clause for clause in clauses if "!" in clause} <= set(each.specifier.split(","))


def test_another_line_for_the_package_keeps_what_it_rules_out(tmp_path):
    text = '[project]\ndependencies = ["lib>={}", "lib[a]>=3,!=4; os_name != \'x\'"]\n'
    (file := tmp_path / "pyproject.toml").write_text(text.format(1))
    assert declare(file, [Bound("lib", ">=1", ">=2")], Version("3.11")) == ["lib>=2"]
    assert file.read_text() == text.format(2)


@pytest.mark.slow
def test_what_is_shown_is_written_and_floors_are_tried_together_as_declared(triage, index):
    for minor in range(5):
        index.publish("lib", f"1.{minor}", f"N = {minor}")
        index.publish("other", f"1.{minor}", f"N = {minor}")
    project(triage, "lib>=1.2,!=1.3", "other>=1.0")
    works = "import lib, other; assert lib.N + other.N > 2"
    found = triage.json("bounds", "--write", *USES_LIB[:-1], works, status=1)
    assert [each["specifier"] for each in found["bounds"]] == [">=1.2,!=1.3", ">=1.1"]
    assert found["written"] == ["other>=1.1"]
    assert "['lib>=1.2,!=1.3', 'other>=1.1']" in (triage.folder / "pyproject.toml").read_text()
