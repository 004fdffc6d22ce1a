"""Each subject's findings over time. The newest is the one that is shown."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, func, select, update
from sqlalchemy.dialects.sqlite import insert

from triage.model.files import digest
from triage.model.finding import Finding, Visibility, adapter
from triage.model.subject import Subject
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
        if (
            not last
            or replace(finding, probes=last.probes, repeats=last.repeats, derived_at=last.derived_at) != last
        ):
            with self._database.writing() as connection:
                insert_finding(connection, finding)

    def withdraw(self, scenario: str) -> None:
        """It is no longer a known bug."""
        if (last := self.latest(scenario)) and last.saved:
            with self._database.writing() as connection:
                connection.execute(
                    update(findings).where(findings.c.scenario == scenario).values(saved=False)
                )
                insert_finding(connection, replace(last, saved=False, derived_at=datetime.now(UTC)))

    def set_visibility(self, finding: Finding, visibility: Visibility) -> None:
        """The newest finding of a scenario speaks for its earlier ones."""
        with self._database.writing() as connection:
            insert_finding(connection, replace(finding, visibility=visibility, derived_at=datetime.now(UTC)))

    def id_for(self, subject: Subject) -> str:
        """What its results are stored under. Many scripts are called repro.py."""
        if not (scenario := subject.scenario):
            return subject.id
        packages = scenario.dependency_names
        ids = [subject.name, "-".join([subject.name, *sorted(packages)[:2]])]
        ids[1:1] = [f"{subject.name}-{subject.kind}"] * bool(subject.watch)
        ids.append(f"{subject.name}-{digest(subject.location, sorted(packages), *subject.watch)[:6]}")
        taken = {id: self.latest(id) for id in ids}
        for id, last in taken.items():
            is_edited = (
                last and last.location in ("", subject.location) and packages & last.reporter.versions.keys()
            )
            if last and last.kind == subject.kind and (last.code == subject.code_digest or is_edited):
                return id
        return next((id for id, last in taken.items() if not last), ids[-1])

    def latest(self, scenario: str) -> Finding | None:
        query = select(findings.c.document).where(findings.c.scenario == scenario)
        with self._database.reading() as connection:
            document = connection.scalar(query.order_by(findings.c.derived_at.desc()).limit(1))
        return _load(document) if document else None

    def current(self) -> Iterator[Finding]:
        """The known bugs: the newest finding of each scenario, by name."""
        newest = (
            select(findings.c.scenario, func.max(findings.c.derived_at).label("at"))
            .where(findings.c.saved)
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

    def stamp(self) -> tuple[object, ...]:
        """Changes whenever a finding is added or forgotten."""
        with self._database.reading() as connection:
            return tuple(connection.execute(select(func.count(), func.max(findings.c.derived_at))).one())

    def announcements(self) -> list[Announcement]:
        """Each time that a scenario's answer changed, newest first."""
        query = select(findings.c.scenario, findings.c.derived_at, findings.c.headline).where(
            findings.c.saved
        )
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
        "saved": finding.saved,
        "document": adapter(Finding).dump_json(finding, exclude_defaults=True).decode(),
    }
    return connection.execute(insert(findings).on_conflict_do_nothing(), row).rowcount


def _load(document: str) -> Finding:
    finding: Finding = adapter(Finding).validate_json(document)
    return finding
