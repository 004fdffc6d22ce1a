"""Requirements that do not install as the symptom."""

import os
import subprocess

import pytest
from uv import find_uv_bin

from tests.support.packages import project, sdist, wheel
from tests.support.project import edges


@pytest.fixture
def built_with_maker(index):
    """lib 1.1 and 1.2 call a function that maker, which builds them, lost in 2.0."""
    for version in ("1.0", "1.1", "1.2", "1.3"):
        files = project("lib", version, "")
        files["pyproject.toml"] = files["pyproject.toml"].replace("[]", "['maker']")
        files["backend.py"] += "\nimport maker\nmaker.sources()\n" * (version in ("1.1", "1.2"))
        index.upload("lib", version, sdist("lib", version, files), day=10)
    for version, day in (("1.0", 1), ("1.1", 20), ("2.0", 30), ("2.1", 40)):
        index.publish("maker", version, "def sources(): pass" * (version < "2"), day=day)


@pytest.mark.slow
@pytest.mark.usefixtures("built_with_maker")
def test_a_failed_build_is_put_on_the_release_and_on_the_tool_that_builds_it(triage):
    triage.write("requirements.txt", "lib==1.2")
    finding = triage.json("bisect", "--symptom", "install", "--env", "requirements.txt", "--save", "unbuilt")
    assert {axis["package"]: edges(axis) for axis in finding["axes"]} == {
        "lib": [("1.0", "1.1", "1.2", "1.3")],
        "maker": [("1.1", "2.0", "2.1", None)],
    }
    assert "maker 2.0 (which builds it)" in finding["headline"]
    assert finding["excerpt"].endswith("AttributeError: module 'maker' has no attribute 'sources'")
    # The wheel that the old tool built must not make a later installation seem to work.
    assert triage.json("run", "unbuilt")["outcome"] == "bug"
    triage.write("freeze.txt", "lib==1.2\nmaker==1.0")
    assert triage.json("check", "freeze.txt", status=1)["answer"] == "affected"
    triage.virtualenv()
    variables = triage.env | {"PATH": f"{os.path.dirname(find_uv_bin())}:{triage.env['PATH']}"}
    subprocess.run(
        finding["options"][-1]["command"], shell=True, cwd=triage.folder, env=variables, check=True
    )
    assert triage.uv("pip", "freeze").split() == ["lib==1.2"]


@pytest.mark.slow
@pytest.mark.usefixtures("built_with_maker")
def test_a_package_that_only_comes_along_is_searched(triage, index):
    index.publish("app", "1.0", requires=["lib<1.3"])
    triage.write("requirements.txt", "app")
    finding = triage.json("bisect", "--symptom", "install")
    assert (finding["axes"][0]["package"], edges(finding["axes"][0])[0][:2]) == ("lib", ("1.0", "1.1"))


@pytest.mark.slow
def test_pins_that_rule_each_other_out(triage, index):
    index.history("lib", "ooo")
    for version, needs in (("1.0", "lib"), ("2.0", "lib>=1.1"), ("2.1", "lib>=1.2")):
        index.publish("app", version, requires=[needs])
    triage.write("now.txt", "app==2.1\nlib==1.0")
    triage.write("then.txt", "app==1.0\nlib==1.0")
    finding = triage.json("advise", "--symptom", "install", "--env", "now.txt")
    assert [each["changes"] for each in finding["options"]] == [{"lib": "1.2"}, {"app": "1.0"}]
    blamed = triage.json("blame", "--symptom", "install", "--env", "now.txt", "--good", "then.txt")
    assert blamed["headline"] == "caused by app 2.0 (1.0 works)"
    assert triage.json("bisect", "--symptom", "install", "--env", "then.txt")["verdict"] == "not-reproduced"


@pytest.mark.slow
def test_python_is_named_where_it_is_the_cause(triage, index, two_pythons):
    newest = two_pythons[1]
    files = project("lib", "1.0", "")
    check = f"import sys\nassert sys.version_info < (3, {newest[2:]}), 'distutils has gone'\n"
    files["backend.py"] = (
        f"{check}def build_wheel(folder, *_, **__):\n    return __import__('shutil').copy('lib-1.0-py3-none-any.whl', folder).rpartition('/')[2]"
    )
    index.upload("lib", "1.0", sdist("lib", "1.0", files | dict([wheel("lib", "1.0", {})])))
    index.publish("other", "1.0")
    triage.write("requirements.txt", "lib==1.0\nother>=1")
    finding = triage.json("bisect", "--symptom", "install", "--python", newest)
    assert finding["headline"].startswith(f"stopped installing in python {newest}")
    assert finding["options"][0]["command"].endswith("lib==1.0 'other>=1'")


def test_with_nothing_to_install_or_to_run_it_says_what_is_missing(triage):
    assert "--env requirements.txt" in triage.run("bisect", "--symptom", "install", status=2).stderr
    assert "Name what to run" in triage.run("bisect", status=2).stderr
