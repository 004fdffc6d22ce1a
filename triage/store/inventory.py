"""What is stored about each subject, and forgetting it."""

from collections.abc import Collection

from sqlalchemy import delete, func, select

from triage.model.errors import BadInput, suggestion
from triage.model.stack import STACK
from triage.model.stored import Stored
from triage.store.database import Database
from triage.store.tables import findings, locks, observations, pair_tables, stack_sets


def list_stored(database: Database) -> list[Stored]:
    title = func.json_extract(findings.c.document, "$.title")
    with database.reading() as connection:
        counted = select(observations.c.scenario, func.count()).group_by(observations.c.scenario)
        runs = dict(connection.execute(counted).all())
        query = select(findings.c.scenario, findings.c.saved, title, findings.c.headline)
        rows = connection.execute(query.order_by(findings.c.derived_at))
        answered = {
            id: Stored(id, saved, title, headline, runs.get(id, 0)) for id, saved, title, headline in rows
        }
        for id, packages in connection.execute(select(pair_tables.c.scenario, pair_tables.c.packages)):
            headline = f"a table of {packages.replace(' ', ' and ')}"
            answered.setdefault(id, Stored(id, headline=headline, observations=runs.get(id, 0)))
        if number := connection.scalar(select(func.count()).select_from(stack_sets)):
            answered[STACK] = Stored(STACK, headline=f"sets that were run together: {number}")
    return [answered.get(id) or Stored(id, observations=runs[id]) for id in sorted({*answered, *runs})]


def forget(database: Database, names: Collection[str]) -> list[Stored]:
    """Removes their findings, tables and observations, or nothing if one of the names is unknown."""
    stored = {each.id: each for each in list_stored(database)}
    ids = set()
    for name in names:
        fitting = [name] if name in stored else [id for id in stored if id.rpartition("-")[0] == name]
        if len(fitting) != 1:
            hint = f" It could be {' or '.join(fitting)}." if fitting else suggestion(name, stored)
            raise BadInput(f"Nothing is stored under {name!r}.{hint} `triage list` shows what is.")
        ids.update(fitting)
    with database.writing() as connection:
        # Logs may hold secrets, so the pages that they took up are overwritten.
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
        for id in ids:
            connection.execute(delete(findings).where(findings.c.scenario == id))
            connection.execute(delete(pair_tables).where(pair_tables.c.scenario == id))
            connection.execute(delete(observations).where(observations.c.scenario == id))
        if STACK in ids:
            connection.execute(delete(stack_sets))
        connection.execute(delete(locks).where(locks.c.digest.not_in(select(observations.c.lock))))
    return [stored[id] for id in sorted(ids)]
