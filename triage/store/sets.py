"""The sets in the database, over those that come with triage."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from triage.model.files import bundled
from triage.model.finding import adapter, plain
from triage.model.scenario import load_scenario
from triage.model.scenario_folder import table_paths
from triage.model.stack import StackSet, code_of, newest_first
from triage.store.database import Database
from triage.store.tables import stack_sets


class Sets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, found: StackSet) -> None:
        with self._database.writing() as connection:
            connection.execute(insert(stack_sets).prefix_with("OR REPLACE"), _row(found))

    def __iter__(self) -> Iterator[StackSet]:
        """The user's own."""
        with self._database.reading() as connection:
            documents = connection.scalars(select(stack_sets.c.document).order_by("asked")).all()
        return map(adapter(StackSet).validate_json, documents)

    def published(self, scenarios: Path) -> list[StackSet]:
        """The newest first. One is left out once a script of it has been changed."""
        scripts = {path.stem: load_scenario(path) for path in table_paths(scenarios)}

        def is_current(found: StackSet) -> bool:
            can_tell = found.code and scripts.keys() >= {*found.ran}
            return not can_tell or found.code == code_of(scripts[name] for name in found.ran)

        by_age = sorted(filter(is_current, [*bundled_sets(scenarios), *self]), key=lambda each: each.day)
        return newest_first({each.key: each for each in by_age}.values())


def bundled_sets(scenarios: Path) -> list[StackSet]:
    """A project with scenarios of its own has one only if it has the scripts."""
    names = {path.stem for path in table_paths(scenarios)}
    given = adapter(list[StackSet]).validate_json((bundled("db") / "sets.json").read_bytes())
    return [each for each in given if names.issuperset(each.ran)]


def merge_set(connection: Connection, found: StackSet) -> int:
    """Keeps the one that was run later, whatever the order of the calls. Returns 1 if it is this one."""
    stored = connection.scalar(select(stack_sets.c.document).where(stack_sets.c.asked == found.key))
    if stored and (json.loads(stored)["day"], stored) >= (str(found.day), _row(found)["document"]):
        return 0
    return connection.execute(insert(stack_sets).prefix_with("OR REPLACE"), _row(found)).rowcount


def as_text(sets: Iterable[StackSet]) -> str:
    """JSON with one set to a line, so that a change makes a small diff."""
    return "[\n" + ",\n".join(json.dumps(plain(each)) for each in sets) + "\n]\n"


def _row(found: StackSet) -> dict[str, str]:
    return {"asked": found.key, "document": json.dumps(plain(found))}
