"""The database file, and moving results between databases."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from triage.model.errors import BadInput
from triage.store.database import Database
from triage.store.findings import Findings
from triage.store.observations import Observations
from triage.store.pair_tables import PairTables
from triage.store.sets import Sets
from triage.store.tables import metadata
from triage.store.transfer import import_results

FORMATS = Path(__file__).with_name("formats")
RUNS_AND_FINDINGS = {"0001": (5, 1, 0, 0), "0002": (27, 3, 0, 0), "0003": (8, 1, 1, 0), "0004": (8, 1, 1, 1)}


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "new.sqlite")) as opened:
        yield opened


def test_the_migrations_give_the_tables_in_wal_mode(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "newer release"),
        ("PRAGMA application_id = 7", "another program's"),
    ],
)
def test_a_database_that_is_not_ours_to_read_is_refused_untouched(database, change, complaint):
    database.close()
    with closing(sqlite3.connect(database.path, isolation_level=None)) as connection:
        connection.execute(change)
    before = database.path.read_bytes()
    with pytest.raises(BadInput, match=complaint):
        Database(database.path)
    assert database.path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    (tmp_path / "notes").write_text("my notes " * 100)
    with pytest.raises(BadInput, match="not a database"):
        Database(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "my notes " * 100


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda path: path.stem)
def test_what_each_released_format_stored_opens_whole(tmp_path, database, dump):
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as connection:
        connection.executescript(dump.read_text())
    assert import_results(database, [dump.with_suffix(".jsonl")]) == RUNS_AND_FINDINGS[dump.stem]
    with closing(Database(tmp_path / "old.sqlite")) as old:
        assert list(Observations(old)) == list(Observations(database))
        assert list(Findings(old)) == list(Findings(database))
        assert list(PairTables(old)) == list(PairTables(database))
        assert list(Sets(old)) == list(Sets(database))
        assert Findings(old).latest("bug").headline == "broke in lib 1.1; fixed by lib 1.3"


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda lines: lines[:-1], ":7: the file ends too soon"),
        (lambda lines: [*lines[:2], lines[2][:50], *lines[3:]], ":3: a damaged record"),
        (lambda lines: lines[:2] + lines[3:], ":7: .*checksum"),
        (lambda lines: [line.replace("TypeError", "TypoError") for line in lines], ":8: .*checksum"),
        (lambda lines: ['{"version-triage-export": 99}', *lines[1:]], ":1: .*newer"),
        (lambda lines: [], ":1: the file ends too soon"),
    ],
)
def test_a_damaged_export_is_refused_whole_with_its_line(tmp_path, database, damage, complaint):
    whole = FORMATS / "0001.jsonl"
    (tmp_path / "damaged").write_text("\n".join(damage(whole.read_text().splitlines())))
    with pytest.raises(BadInput, match=f"damaged{complaint}"):
        import_results(database, [whole, tmp_path / "damaged"])
    assert len(Observations(database)) == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_a_windows_shell_saved_is_read(tmp_path, database, encoding):
    (tmp_path / "saved").write_text((FORMATS / "0001.jsonl").read_text(), encoding, newline="\r\n")
    assert import_results(database, [tmp_path / "saved"]) == (5, 1, 0, 0)


@pytest.mark.slow
def test_three_shards_merged_in_any_order_give_the_findings_of_one_run(triage, index):
    for name, states in (("a", "oxo"), ("b", "oxx"), ("c", "xxo")):
        index.history(name, states)
        triage.scenario(f"{name}==1.1", code=f"import {name}\n{name}.work()", name=f"{name}_bug")

    def answers(findings):
        return [(each["headline"], [axis["ranges"] for axis in each["axes"]]) for each in findings]

    whole = triage.json("matrix", "--no-site")["findings"]
    for number in (1, 2, 3):
        runner = {"TRIAGE_DB": f"shard{number}.sqlite"}
        assert len(triage.json("matrix", "--no-site", "--shard", f"{number}/3", env=runner)["findings"]) == 1
        triage.run("export", f"{number}.jsonl", env=runner)
    one, other = {"TRIAGE_DB": "one.sqlite"}, {"TRIAGE_DB": "other.sqlite"}
    assert triage.json("import", "1.jsonl", "2.jsonl", "3.jsonl", env=one)["findings"] == 3
    triage.run("import", "3.jsonl", "1.jsonl", "2.jsonl", "1.jsonl", env=other)
    assert triage.run("export", env=one).stdout == triage.run("export", env=other).stdout
    triage.run("site", "--no-catalogue", env=one)
    assert answers(
        json.loads((triage.folder / "site/data/findings.json").read_text())["findings"]
    ) == answers(whole)
    assert [each["probes"] for each in triage.json("matrix", env=one)["findings"]] == [0, 0, 0]
