"""A finding says no more than its runs show, and its advice is what was run."""

import shlex
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.findings import plant
from tests.support.index import Index
from tests.support.packages import CODE, project, sdist
from tests.support.project import ranges
from tests.support.serving import Response
from triage.findings.headline import headline
from triage.findings.support import Unsupported
from triage.model.finding import Cell, Verdict
from triage.model.observation import Outcome

FINDING = plant("bug", {"lib": "o.oX.xo"})[0]


def with_cell(version, cell):
    (axis,) = FINDING.axes
    return replace(FINDING, axes=(replace(axis, cells={**axis.cells, version: cell}),))


@pytest.mark.parametrize(
    ("forged", "claim"),
    [
        (with_cell("1.6", Cell(Outcome.PASS, inferred=True)), "lib 1.6 is like its neighbours"),
        (with_cell("1.6", Cell(Outcome.OTHER)), "lib 1.6 works"),
        (with_cell("1.2", Cell(Outcome.PASS)), "lib 1.2 was run"),
        (with_cell("1.4", Cell(Outcome.PASS, observation="seen")), "is one range"),
        (replace(FINDING, verdict=Verdict.VERSION_INDEPENDENT), "the verdict is"),
        (replace(FINDING, options=(replace(FINDING.options[0], observation=None),)), "was run"),
        (replace(FINDING, options=(replace(FINDING.options[0], outcome=Outcome.CLEAR),)), "helps"),
    ],
)
def test_a_claim_without_its_runs_cannot_be_written(forged, claim):
    with pytest.raises(Unsupported, match=claim):
        headline(forged)


@pytest.mark.slow
def test_no_version_cures_this_needs_a_run_that_worked(triage, index):
    index.history("lib", "-xxx")
    triage.scenario("lib==1.2")
    assert triage.json("bisect", "bug")["headline"] == (
        "it fails in the same way in lib 1.1 to 1.3 (4 tested among 4 releases, 1 of which ended in another way) "
        "and was never seen to work, so the cause may be the script's or the machine's"
    )
    code = "import lib, os\nos.environ['TRIAGE_WORKAROUND'] or lib.work()"
    triage.scenario("lib==1.2", code=code, options="workarounds = { skip = 'Skip it' }")
    assert triage.json("bisect", "bug")["headline"].startswith(
        "no version fixes this, of the 4 tested among 4"
    )


def test_a_bug_that_shows_is_never_said_not_to(triage, index):
    index.history("lib", "oox")
    triage.scenario("lib==1.2")
    assert triage.json("bisect", "bug", "--range", "<1.2")["headline"].startswith(
        "it shows as reported, but not in"
    )


@pytest.mark.slow
def test_a_release_that_needs_a_newer_python_is_run_on_one(triage, index, two_pythons):
    oldest, newest = two_pythons
    index.history("lib", "ox")
    for version, state in (("2.0", "x"), ("2.1", "o")):
        index.publish("lib", version, state, python=f">={newest}")
    triage.scenario("lib==1.1", top=f'requires-python = "=={oldest}.*"')
    finding = triage.json("bisect", "bug")
    assert ranges(finding) == [("1.0", "1.1", "2.0", "2.1")]
    assert finding["axes"][0]["cells"]["2.0"]["moved"]["python"].startswith(newest)


@pytest.mark.slow
def test_the_newest_stack_is_not_called_the_newest_releases_when_one_is_held_back(triage, index):
    index.history("lib", "oxx")
    index.publish("addon", "1.0", requires=["lib<1.2"], day=0)
    triage.scenario("lib==1.1", "addon")
    assert "newest releases that go together (lib 1.1, addon 1.0" in triage.run("bisect", "bug").stdout


@pytest.mark.slow
def test_a_failed_build_shows_its_error(triage, index):
    index.upload("lib", "1.0", sdist("lib", "1.0", project("lib", "1.0", "", builds=False)))
    triage.scenario("lib==1.0")
    assert "does not build: no compiler" in triage.json("bisect", "bug")["headline"]


def cured(triage, command, *installed):
    """The printed command, run in the environment that it is meant for."""
    python = triage.virtualenv(*installed) / "bin" / "python"
    triage.uv(*shlex.split(command))
    return subprocess.run([python, triage.folder / "scenarios" / "bug.py"]).returncode == 0


@pytest.mark.slow
def test_the_advice_keeps_extras_and_the_new_dependency_that_was_run(triage, index):
    extra = ["Provides-Extra: fast"]
    index.publish("lib", "1.0", "x", headers=extra)
    index.publish("turbo", "1.0", "o")
    index.publish("lib", "1.1", "from turbo import work", requires=['turbo; extra == "fast"'], headers=extra)
    index.publish("turbo", "2.0", "-")
    triage.scenario("lib[fast]==1.0")
    assert cured(triage, triage.json("advise", "bug")["options"][0]["command"], "lib[fast]==1.0")


@pytest.mark.slow
def test_a_local_version_shadows_neither_a_cell_nor_the_advice(triage, index):
    for version, state in (("1.0", "o"), ("1.0+patched", "-"), ("1.1", "x"), ("1.1+patched", "-")):
        index.publish("lib", version, state)
    triage.scenario("lib==1.1")
    finding = triage.json("bisect", "bug", "--full")
    assert [cell["outcome"] for cell in finding["axes"][0]["cells"].values()] == [
        "pass",
        "other",
        "bug",
        "other",
    ]
    assert cured(triage, finding["options"][0]["command"], "lib===1.1")


@pytest.mark.slow
def test_an_index_like_pytorchs(triage, index):
    """It has only local versions, gives no dates, and refuses a name that it does not have."""
    index.publish("base", "1.0")
    with closing(Index()) as special:
        special.dated = False
        special.interfere = lambda request: Response(403) if "/base" in request.path else None
        for version, state in (("1.0+cpu", "x"), ("1.1+cpu", "o")):
            special.publish("lib", version, CODE[state], requires=["base"])
        triage.scenario(
            "lib==1.0",
            "base==1.0",
            top=f'[[tool.uv.index]]\nurl = "{special.url}"\nignore-error-codes = [403]',
        )
        command = triage.json("advise", "bug")["options"][0]["command"]
        assert command == f"pip install lib==1.1+cpu --extra-index-url {special.url}"
        special.interfere = lambda request: None
        assert cured(triage, command)


@pytest.mark.slow
def test_no_version_cures_this_is_not_said_where_the_newest_releases_work(triage, index):
    index.publish("old", "1.0")
    for version in ("1.0", "1.1"):
        index.publish("lib", version, "import old\ndef work():\n    old.work()", requires=["old"])
    index.publish("old", "2.0", "o", day=400)
    index.publish("lib", "1.2", "import old\ndef work():\n    old.work()", requires=["old"], day=500)
    triage.scenario("lib==1.0")
    assert triage.json("bisect", "bug")["headline"] == (
        "it shows in lib 1.0 to 1.2; it works with the newest releases, but no release could be shown to be the cause"
    )
