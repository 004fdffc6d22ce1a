"""Each scenario's findings over time. The newest is the one that is shown."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.sqlite import insert

from triage.model.finding import Finding, adapter
from triage.store.database import Database
from triage.store.tables import findings


class Announcement(NamedTuple):
    moment: datetime
    scenario: str
    headline: str


class Findings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, finding: Finding) -> None:
        """Keeps it, unless it only repeats the last one."""
        last = self.latest(finding.scenario)
        if not last or replace(finding, probes=last.probes, derived_at=last.derived_at) != last:
            with self._database.writing() as connection:
                insert_finding(connection, finding)

    def latest(self, scenario: str) -> Finding | None:
        query = select(findings.c.document).where(findings.c.scenario == scenario)
        with self._database.reading() as connection:
            document = connection.scalar(query.order_by(findings.c.derived_at.desc()).limit(1))
        return _load(document) if document else None

    def current(self) -> Iterator[Finding]:
        """The newest of each scenario, by name."""
        newest = (
            select(findings.c.scenario, func.max(findings.c.derived_at).label("at"))
            .group_by("scenario")
            .subquery()
        )
        same = (findings.c.scenario == newest.c.scenario) & (findings.c.derived_at == newest.c.at)
        with self._database.reading() as connection:
            query = select(findings.c.document).join(newest, same).order_by(findings.c.scenario)
            yield from map(_load, connection.scalars(query))

    def __iter__(self) -> Iterator[Finding]:
        with self._database.reading() as connection:
            yield from map(
                _load, connection.scalars(select(findings.c.document).order_by("scenario", "derived_at"))
            )

    def stamp(self) -> int:
        """Changes whenever a finding is added."""
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(findings)) or 0

    def announcements(self) -> list[Announcement]:
        """Each time that a scenario's answer changed, newest first."""
        query = select(findings.c.scenario, findings.c.derived_at, findings.c.headline)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by("scenario", "derived_at")).all()
        firsts = [next(group) for _, group in groupby(rows, key=lambda row: (row.scenario, row.headline))]
        return sorted(
            (Announcement(datetime.fromisoformat(at), name, text) for name, at, text in firsts), reverse=True
        )


def insert_finding(connection: Connection, finding: Finding) -> int:
    """Returns 1 if it was not there yet."""
    row = {
        "scenario": finding.scenario,
        "derived_at": finding.derived_at.astimezone(UTC).isoformat(timespec="microseconds"),
        "headline": finding.headline,
        "document": adapter(Finding).dump_json(finding, exclude_defaults=True).decode(),
    }
    return connection.execute(insert(findings).on_conflict_do_nothing(), row).rowcount


def _load(document: str) -> Finding:
    finding: Finding = adapter(Finding).validate_json(document)
    return finding
