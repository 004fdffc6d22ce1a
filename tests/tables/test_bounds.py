"""`triage bounds`, on planted projects with the real pytest."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.packages import CODE
from triage.model.bounds import Bound
from triage.subjects.declaring import declare

PYPROJECT = """\
[project]
name = "app"
version = "1"
dependencies = [
    "lib >= 1.0",  # the engine
    'other>=1.0',
    "unused",
]

[project.optional-dependencies]
fancy = ["extra>=1.1,<2"]
test = ["pytest"]
"""
TESTS = """\
    import pytest

    def test_red():
        assert False

    def test_lib():
        import lib
        lib.work()

    def test_other():
        import other
        other.work()

    def test_extra():
        pytest.importorskip("extra").work()
    """
USES_LIB = ("--", "python", "-c", "import lib; lib.work()")


def summary(document):
    keys = "declared", "lowest", "highest", "excluded", "specifier"
    return {each["package"]: tuple(each[key] for key in keys) for each in document["bounds"]}


def project(triage, *dependencies):
    triage.write(
        "pyproject.toml", f'[project]\nname = "app"\nversion = "1"\ndependencies = {list(dependencies)}\n'
    )


@pytest.mark.slow
def test_a_planted_project_gets_its_exact_bounds_and_has_them_written(triage, index):
    index.mirror("pytest")
    for name, states in {"lib": "xxxooxoox", "other": "oo", "extra": "xoo", "unused": "o"}.items():
        index.history(name, states)
    file = triage.write("pyproject.toml", PYPROJECT)
    triage.write("test_app.py", TESTS)
    triage.virtualenv("pytest", "lib==1.7", "other", "unused")

    found = triage.json("bounds", "--", "pytest", "-x", status=1)
    assert summary(found) == {
        "lib": (">=1.0", "1.3", "1.7", ["1.5"], ">=1.3,!=1.5,<1.8"),
        "other": (">=1.0", "1.0", "1.1", [], ">=1.0"),
        "unused": ("", None, None, [], ""),
        "extra": (">=1.1,<2", "1.1", "1.2", [], ">=1.1,<2"),
    }
    assert found["bounds"][0]["below"]["test"] == "test_app.py::test_lib"
    assert found["left_out"] == ["test_app.py::test_red"]
    assert found["together"]["versions"] == {"lib": "1.3", "other": "1.0", "extra": "1.1"}
    again = triage.json("bounds", "--", "pytest", "-x", status=1)
    assert (again["probes"], again["repeats"]) == (0, 0)
    assert (
        "| lib | &gt;=1.0 | 1.3 | 1.7 |"
        in triage.run("bounds", "--markdown", "--", "pytest", "-x", status=1).stdout
    )

    shown = triage.run("bounds", "--write", "--", "pytest", "-x", status=1).stdout
    assert "1.2, 1.5, 1.8 fail in test_app.py::test_lib: TypeError" in shown
    assert file.read_text() == PYPROJECT.replace("lib >= 1.0", "lib >= 1.3,!= 1.5,< 1.8")
    triage.run("bounds", "--package", "lib", "--", "pytest", "-x")


@pytest.mark.slow
def test_lower_bounds_that_fail_in_company_are_raised(triage, index):
    for minor in range(4):
        index.publish("lib", f"1.{minor}", f"N = {minor}")
        index.publish("other", f"1.{minor}", f"N = {minor}")
    project(triage, "lib>=1.0", "other>=1.0")
    found = triage.json(
        "bounds", "--", "python", "-c", "import lib, other; assert lib.N + other.N > 1", status=1
    )
    assert [(each["lowest"], each["specifier"]) for each in found["bounds"]] == [
        ("1.0", ">=1.0"),
        ("1.0", ">=1.2"),
    ]
    assert found["together"]["failures"][0]["versions"] == {"lib": "1.0", "other": "1.1"}


def test_a_release_that_cannot_be_installed_is_not_known(triage, index):
    index.publish("lib", "0.9", "x", python=">=3.99")
    index.history("lib", "uoo")
    project(triage, "lib>=0.9")
    (bound,) = triage.json("bounds", *USES_LIB)["bounds"]
    assert (bound["lowest"], bound["below"], list(bound["unknown"])) == ("1.1", None, ["0.9", "1.0"])


@pytest.mark.slow
def test_a_release_that_needs_another_python_is_run_there(triage, index, two_pythons):
    oldest, newest = two_pythons
    index.history("lib", "oo")
    index.publish("lib", "1.2", "x", python=f">={newest}")
    project(triage, "lib")
    (bound,) = triage.json("bounds", "--python", oldest, *USES_LIB, status=1)["bounds"]
    assert (bound["specifier"], bound["above"]["moved"]) == (">=1.0,<1.2", {"python": newest})


@pytest.mark.slow
def test_a_flaky_failure_sets_no_bound(triage, index, tmp_path):
    once = f"import os\nif not os.path.exists({str(tmp_path / 'seen')!r}):\n    os.mkdir({str(tmp_path / 'seen')!r}); 1/0\n"
    for minor in range(3):
        index.publish("lib", f"1.{minor}", once * (minor == 1) + CODE["o"])
    project(triage, "lib")
    (bound,) = triage.json("bounds", *USES_LIB)["bounds"]
    assert bound["excluded"] == []
    assert "flaky" in bound["unknown"]["1.1"]


@pytest.mark.slow
def test_a_long_history_is_sampled_and_says_so(triage, index):
    index.history("lib", "x" * 5 + "o" * 40)
    project(triage, "lib>=1.5")
    found = triage.json("bounds", *USES_LIB)
    assert (found["bounds"][0]["lowest"], found["bounds"][0]["highest"]) == ("1.5", "1.44")
    full = triage.json("bounds", "--full", *USES_LIB)
    assert (found["probes"] + full["probes"], full["bounds"][0]["inferred"]) == (45, [])


@pytest.mark.slow
def test_a_scenario_that_fails_as_pinned_still_has_bounds(triage, index):
    index.history("lib", "xooxx")
    triage.scenario("lib==1.4")
    assert summary(triage.json("bounds", "bug", status=1)) == {
        "lib": ("==1.4", "1.1", "1.2", [], ">=1.1,<1.3")
    }


@pytest.mark.parametrize(
    ("dependencies", "options", "complaint"),
    [
        (["lib"], [], "fails with every release that was tried, so it has no bounds: TypeError"),
        (["lib"], ["--package", "lbi"], "neither required nor installed. Did you mean 'lib'?"),
        ([], [], "there are none here"),
    ],
)
def test_bad_input_writes_nothing(triage, index, dependencies, options, complaint):
    index.history("lib", "xx")
    project(triage, *dependencies)
    triage.virtualenv(*dependencies)
    before = triage.files()
    assert complaint in triage.run("bounds", "--write", *options, *USES_LIB, status=2).stderr
    assert triage.files() == before


def test_a_project_with_no_dependencies_is_told_so(triage):
    project(triage)
    assert "no declared dependency" in triage.run("bounds", *USES_LIB, status=2).stderr
    triage.virtualenv()
    assert "No dependency is declared" in triage.run("bounds", "--", "python", "-c", "1", status=2).stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('["Lib"]', '["Lib>=2,<3"]'),
        ("['lib[a, b] >=1, <9']", "['lib[a, b] >=2, <3']"),
        ('["lib (>=1)"]', '["lib (>=2,<3)"]'),
        (
            "[\r\n  # why\r\n  \"lib ; os_name != 'x'\", # so\r\n]",
            "[\r\n  # why\r\n  \"lib>=2,<3 ; os_name != 'x'\", # so\r\n]",
        ),
        ('["lib>=1; python_version<\'3\'", "lib>=1"]', '["lib>=1; python_version<\'3\'", "lib>=2,<3"]'),
    ],
)
def test_writing_changes_only_the_specifier(tmp_path, before, after):
    text = "\ufeff# top\r\n[project]\r\ndependencies = {}\r\n[tool.x]\r\ny   = ['lib>=1']"
    (file := tmp_path / "pyproject.toml").write_bytes(text.format(before).encode())
    file.chmod(0o640)
    declared = Requirement(tomllib.loads(f"all = {before}")["all"][-1]).specifier
    declare(file, [Bound("lib", str(declared), ">=2,<3")], Version("3.11"))
    assert (file.read_bytes().decode(), file.stat().st_mode & 0o777) == (text.format(after), 0o640)
