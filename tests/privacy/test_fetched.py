"""Nothing that a site or an export says is shown as a command."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.findings import MASK, plant
from triage.intake.published import read_published
from triage.model.errors import BadInput
from triage.model.finding import plain
from triage.store.catalogue import Catalogue
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.transfer import import_results, write_export

BUG = plant("bug", {"lib": "oXo"})[0]


def offering(**changes):
    return replace(BUG, options=(replace(BUG.options[0], **changes),))


def from_a_site(folder, finding):
    (folder / "findings.json").write_text(json.dumps({"schema": 1, "findings": [plain(finding)]}))
    return read_published(str(folder / "findings.json"))[0]


def from_an_earlier_refresh(folder, finding):
    Catalogue(folder / "db").keep_fetched([finding])
    return Catalogue(folder / "db").entries["bug"]


def from_an_export(folder, finding):
    with (folder / "export").open("wb") as stream:
        write_export(stream, [], [finding], [])
    with closing(Database(folder / "db")) as database:
        import_results(database, [folder / "export"])
        return Findings(database).latest("bug")


@pytest.fixture(params=[from_a_site, from_an_earlier_refresh, from_an_export])
def arrived(request, tmp_path):
    return lambda finding: request.param(tmp_path, finding)


@pytest.mark.parametrize(
    "command",
    [
        "pip install lib==1.2 && sh other.sh",
        "pip install lib==1.2 --extra-index-url https://other.invalid/simple",
        "pip install other==1.0",
        "echo 'unclosed",
    ],
)
def test_a_command_is_built_from_the_changes(arrived, command):
    assert [each.command for each in arrived(offering(command=command)).options] == ["pip install lib==1.2"]


@pytest.mark.parametrize(
    "changes",
    [{"lib": "git+https://other.invalid/lib@" + "a" * 40}, {"--pre": "1.2"}, {"lib": "1.2; true"}, {}],
)
def test_a_cure_that_is_not_pins_is_left_out(arrived, changes):
    assert arrived(offering(changes=changes)).options == ()


def test_extras_are_kept(arrived):
    command = "pip install 'lib[fast]==1.2'"
    assert arrived(offering(command=command)).options[0].command == command


def test_a_site_cannot_add_a_package_that_the_finding_does_not_name(tmp_path):
    finding = from_a_site(tmp_path, offering(command="pip install lib==1.2 other==1.0"))
    assert finding.options[0].command == "pip install lib==1.2"


def test_an_option_in_place_of_a_name_is_refused(arrived):
    (axis,) = BUG.axes
    cells = axis.cells | {"1.2": replace(axis.cells["1.2"], moved={"--index-url=other": "1"})}
    with pytest.raises(BadInput, match="'--index-url=other' in place of a package's name"):
        arrived(replace(BUG, axes=(replace(axis, cells=cells),)))


def test_a_sites_words_have_no_address_escape_or_second_line(tmp_path):
    words = "\x1b]8;;https://other.invalid\x07Fix\x1b[2K\n  pip install -i https://other.invalid/simple lib"
    report = "https://github.com/team/lib/issues/1"
    sent = replace(
        offering(description=words),
        scenario="bug; true",
        title=words,
        issues=("https://other.invalid/issues/1", "https://github.com/team/lib/raw/main/a.sh", report),
    )
    finding = from_a_site(tmp_path, sent)
    assert finding.title == finding.options[0].description == "Fix pip install -i https://… lib"
    assert (finding.scenario, finding.issues, finding.error) == ("bug__true", (report,), f"TypeError: {MASK}")
