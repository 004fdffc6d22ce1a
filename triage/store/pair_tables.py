"""The tables in the database, over those that come with triage."""

import json
from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from triage.model.errors import BadInput
from triage.model.files import bundled
from triage.model.finding import adapter
from triage.model.pair_table import PairTable
from triage.model.scenario_folder import table_paths
from triage.store.database import Database
from triage.store.tables import pair_tables


class PairTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, table: PairTable) -> None:
        with self._database.writing() as connection:
            connection.execute(insert(pair_tables).prefix_with("OR REPLACE"), _row(table))

    def __iter__(self) -> Iterator[PairTable]:
        """The user's own."""
        with self._database.reading() as connection:
            query = select(pair_tables.c.document).order_by("scenario", "packages")
            return map(_load, connection.scalars(query).all())

    def current(self, bundled_names: Collection[str]) -> list[PairTable]:
        """With the bundled tables of these names. Of two with one name and pair, the one that was run later."""
        files = (path for path in sorted(bundled("db").glob("tables/*.json")) if path.stem in bundled_names)
        by_age = sorted([*map(read_table, files), *self], key=lambda each: each.day or date.min)
        tables = {(each.name, _key(each)): each for each in by_age}
        return [tables[key] for key in sorted(tables)]

    def published(self, scenarios: Path) -> list[PairTable]:
        """A project with scenarios of its own has the bundled tables only if it has their scripts."""
        return self.current([path.stem for path in table_paths(scenarios)])


def merge_table(connection: Connection, table: PairTable) -> int:
    """Keeps the one that was run later, whatever the order of the calls. Returns 1 if it is this one."""

    def rank(each: PairTable) -> tuple[date, int, bool, str]:
        return each.day or date.min, len(each.runs), bool(each.script), as_text(each)

    same = (pair_tables.c.scenario == table.name) & (pair_tables.c.packages == _key(table))
    stored = connection.scalar(select(pair_tables.c.document).where(same))
    if stored and rank(_load(stored)) >= rank(table):
        return 0
    return connection.execute(insert(pair_tables).prefix_with("OR REPLACE"), _row(table)).rowcount


def as_text(table: PairTable) -> str:
    """JSON with one row or one run to a line, so that a change makes a small diff."""
    fields = []
    for name, value in adapter(PairTable).dump_python(table, mode="json", exclude_defaults=True).items():
        text = json.dumps(value, indent=0 if name in ("marks", "conflicts") else None)
        if name == "runs":
            text = "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
        fields.append(f'"{name}": {text}')
    return "{\n" + ",\n".join([f'"format": {table.format}', *fields]) + "\n}\n"


def read_table(path: Path) -> PairTable:
    try:
        return _load(path.read_bytes())
    except ValidationError as error:
        raise BadInput(f"{path} is not a table that triage wrote: {error.errors()[0]['msg']}.") from error


def _load(document: str | bytes) -> PairTable:
    table: PairTable = adapter(PairTable).validate_json(document)
    return table


def _key(table: PairTable) -> str:
    return " ".join(sorted(table.packages))


def _row(table: PairTable) -> dict[str, str]:
    return {"scenario": table.name, "packages": _key(table), "document": as_text(table)}
