"""A small SQLite file in place of the reporter's database, with the tables that the code's queries read."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

from triage.drafting.candidate import Candidate
from triage.drafting.data import Table, place_for, table_of
from triage.drafting.trees import called, calls_in, strings_in, text_of, tree_of

_QUERY = re.compile(r"\s*select\s", re.IGNORECASE)
_TABLE = re.compile(r"\b(?:from|join)\s+([a-z_]\w*)", re.IGNORECASE)
# Neither a function nor a table before its column.
_NAME = re.compile(r"\b[a-z_]\w*\b(?![(.])", re.IGNORECASE)
_KEYWORDS = re.compile(
    r"select|distinct|from|join|left|inner|outer|on|as|where|and|or|not|in|is|null|like|between"
    r"|group|order|by|having|asc|desc|limit|offset"
)
_MOST_NAMES = 30


def with_database(candidate: Candidate, failure: str) -> Candidate:
    """`failure` is the report's error and its files. One that names the database's kind is about that kind."""
    tree = tree_of(candidate.code)
    texts = [str(node.value) for node in strings_in(tree)]
    queries = re.sub(r"'[^']*'", "", " ".join(filter(_QUERY.match, texts))).lower()
    tables = [name for name in dict.fromkeys(_TABLE.findall(queries)) if not name.startswith("sqlite_")]
    if not tables or re.search(r"create\s+table|\.to_sql\(|\.create_all\(", candidate.code, re.IGNORECASE):
        return candidate
    tables = tables[:_MOST_NAMES]
    names = dict.fromkeys(_NAME.findall(queries))
    rows = table_of(
        [name for name in names if name not in tables and not _KEYWORDS.fullmatch(name)][:_MOST_NAMES]
    )
    path = place_for("data.sqlite", [tables, rows])
    opened = [each for call in calls_in(tree) if called(call) == "connect" for each in call.args[:1]]
    is_replaced = False
    for node in strings_in(tree):
        if _is_replaceable_address(str(node.value), failure):
            node.value, is_replaced = f"sqlite:///{path}", True
        elif node in opened and re.search(r"\.(db|sqlite3?)$", str(node.value)):
            node.value, is_replaced = path, True
    if not is_replaced:
        return candidate
    said = f"A small made-up SQLite file stands for the database, with four rows in {', '.join(tables)}."
    return candidate.changed(text_of(tree), said, files={path: _file_with(tables, rows)})


def _is_replaceable_address(text: str, failure: str) -> bool:
    if not (address := re.match(r"((?:sqlite|postgres|mysql|mariadb|mssql|oracle)[\w+]*)://", text)):
        return False
    return address[1] == "sqlite" or not re.search(address[1].replace("+", "|"), failure)


def _file_with(tables: Sequence[str], rows: Table) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        for table in tables:
            database.execute(f"CREATE TABLE [{table}] ({', '.join(f'[{name}]' for name in rows)})")
            database.executemany(
                f"INSERT INTO [{table}] VALUES ({', '.join('?' * len(rows))})",
                zip(*rows.values(), strict=True),
            )
        database.commit()
        return database.serialize()
