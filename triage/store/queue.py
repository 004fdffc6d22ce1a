"""The bot's durable queue, and its memory of each issue."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import func, select, update
from sqlalchemy.dialects.sqlite import insert

from triage.store.database import Database
from triage.store.tables import events, threads

Kind = Literal["answer", "bisect"]
_DAY = 24 * 3600


@dataclass(frozen=True)
class Queued:
    id: str
    kind: Kind
    repository: str
    number: int
    details: dict[str, Any] = field(default_factory=dict)
    attempts: int = 0


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, event: Queued, *, most_a_day: int | None = None) -> Literal["added", "known", "refused"]:
        now = time.time()
        with self._database.writing() as connection:
            recent = (
                (events.c.kind == event.kind)
                & (events.c.state != "refused")
                & (events.c.received_at > now - _DAY)
            )
            over = (
                most_a_day is not None
                and (connection.scalar(select(func.count()).where(recent)) or 0) >= most_a_day
            )
            row = vars(event) | {"state": "refused" if over else "pending", "received_at": now, "due_at": now}
            added = connection.execute(insert(events).on_conflict_do_nothing(), row).rowcount
        return "known" if not added else "refused" if over else "added"

    def knows(self, event_id: str) -> bool:
        with self._database.reading() as connection:
            return connection.scalar(select(events.c.id).where(events.c.id == event_id)) is not None

    def take(self, kind: Kind) -> list[Queued]:
        """The oldest due event, with the others of its issue. They stay pending, so a kill loses none."""
        pending = (events.c.state == "pending") & (events.c.kind == kind)
        with self._database.reading() as connection:
            query = (
                select(events)
                .where(pending, events.c.due_at <= time.time())
                .order_by(events.c.due_at)
                .limit(1)
            )
            rows = connection.execute(query).all()
            if rows and kind == "answer":
                same = (events.c.repository == rows[0].repository) & (events.c.number == rows[0].number)
                rows = connection.execute(
                    select(events).where(pending, same).order_by(events.c.received_at).limit(500)
                ).all()
        taken = [Queued(row.id, kind, row.repository, row.number, row.details, row.attempts) for row in rows]
        if taken:
            self._set(taken, attempts=events.c.attempts + 1)
        return taken

    def finish(self, taken: Sequence[Queued], state: Literal["done", "failed"] = "done") -> None:
        self._set(taken, state=state, details={})

    def postpone(self, taken: Sequence[Queued], seconds: float) -> None:
        self._set(taken, due_at=time.time() + seconds)

    def _set(self, taken: Sequence[Queued], **values: object) -> None:
        with self._database.writing() as connection:
            connection.execute(
                update(events).where(events.c.id.in_([each.id for each in taken])).values(values)
            )

    def counts(self) -> dict[str, int]:
        with self._database.reading() as connection:
            query = select(events.c.state, func.count()).group_by(events.c.state)
            return dict(connection.execute(query).all())

    def threads(self) -> list[tuple[str, int, dict[str, Any]]]:
        with self._database.reading() as connection:
            return [(row.repository, row.number, row.memory) for row in connection.execute(select(threads))]

    def recall(self, repository: str, number: int) -> dict[str, Any]:
        query = select(threads.c.memory).where(threads.c.repository == repository, threads.c.number == number)
        with self._database.reading() as connection:
            return connection.scalar(query) or {}

    def remember(self, repository: str, number: int, **facts: object) -> None:
        with self._database.writing() as connection:
            query = select(threads.c.memory).where(
                threads.c.repository == repository, threads.c.number == number
            )
            memory = (connection.scalar(query) or {}) | facts
            row = insert(threads).values(repository=repository, number=number, memory=memory)
            connection.execute(
                row.on_conflict_do_update(index_elements=["repository", "number"], set_={"memory": memory})
            )
