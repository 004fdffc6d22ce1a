"""Adding and finding observations. None is ever changed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime
from typing import Any

from packaging.version import Version
from sqlalchemy import Connection, Row, bindparam, func, select
from sqlalchemy.dialects.sqlite import insert

from triage.model.finding import adapter
from triage.model.lock import Interpreter, Lock
from triage.model.observation import Frame, Observation, ProbeKey, Raised, Readings
from triage.store.database import Database
from triage.store.tables import locks, observations

_WITH_LOCKS = select(observations, locks.c.python, locks.c.packages, locks.c.local_builds).join(locks)
_OF_A_KEY = (
    select(observations)
    .where(*(observations.c[each.name] == bindparam(each.name) for each in fields(ProbeKey)))
    .order_by("observed_at")
)


class Observations:
    def __init__(self, database: Database) -> None:
        self._database = database
        # A search asks for the same few keys again and again, and an observation never changes.
        self._decoded: dict[str, Observation] = {}

    def add(self, observation: Observation) -> None:
        with self._database.writing() as connection:
            insert_observations(connection, [observation])

    def of(self, key: ProbeKey) -> list[Observation]:
        """Oldest first."""
        setting = {**vars(key), "lock": key.lock.digest}
        with self._database.reading() as connection:
            rows = connection.execute(_OF_A_KEY, setting).all()
        self._decoded.update({row.id: _observation(key, row) for row in rows if row.id not in self._decoded})
        return [replace(self._decoded[row.id], key=key) for row in rows]

    def since(self, code: str, moment: datetime) -> list[Observation]:
        """Oldest first."""
        newer = (observations.c.code == code) & (observations.c.observed_at > moment.astimezone(UTC))
        with self._database.reading() as connection:
            rows = connection.execute(_WITH_LOCKS.where(newer).order_by("observed_at"))
            return [_observation(_key(row), row) for row in rows]

    def by_id(self, ids: Collection[str]) -> dict[str, Observation]:
        with self._database.reading() as connection:
            rows = connection.execute(_WITH_LOCKS.where(observations.c.id.in_(ids)))
            return {row.id: _observation(_key(row), row) for row in rows}

    def __iter__(self) -> Iterator[Observation]:
        with self._database.reading() as connection:
            for row in connection.execute(_WITH_LOCKS.order_by(observations.c.id)):
                yield _observation(_key(row), row)

    def __len__(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(observations)) or 0


def insert_observations(connection: Connection, new: Iterable[Observation]) -> int:
    """Returns how many were not there yet."""
    lock_rows, rows = {}, []
    for observation in new:
        lock = observation.key.lock
        lock_rows[lock.digest] = {
            "digest": lock.digest,
            "python": str(lock.python.version),
            "packages": dict(lock.packages),
            "local_builds": dict(lock.local_builds),
        }
        values = {name: value for name, value in vars(observation).items() if name != "key"}
        errors = [asdict(error) for error in observation.errors]
        moment = observation.observed_at.astimezone(UTC)
        rows.append(vars(observation.key) | values | {"id": observation.id, "lock": lock.digest})
        rows[-1] |= {
            "errors": errors,
            "observed_at": moment,
            "readings": plain_readings(observation.readings),
        }
    if not rows:
        return 0
    connection.execute(insert(locks).on_conflict_do_nothing(), list(lock_rows.values()))
    return connection.execute(insert(observations).on_conflict_do_nothing(), rows).rowcount


def _key(row: Row[Any]) -> ProbeKey:
    lock = Lock(Interpreter(Version(row.python), ""), row.packages, row.local_builds)
    return ProbeKey(row.code, lock, row.platform, row.device, row.workaround)


def _observation(key: ProbeKey, row: Row[Any]) -> Observation:
    return Observation(
        key=key,
        scenario=row.scenario,
        observed_at=row.observed_at.replace(tzinfo=UTC),
        seconds=row.seconds,
        time_limit=row.time_limit,
        exit_status=row.exit_status,
        started=row.started,
        reached_kernel=row.reached_kernel,
        errors=tuple(_raised(**error) for error in row.errors),
        log=row.log,
        hardware=row.hardware,
        executed=tuple(map(tuple, row.executed)),
        imported={package: tuple(folders) for package, folders in row.imported.items()},
        passed=tuple(row.passed),
        cut_short=row.cut_short,
        inputs=row.inputs,
        readings=load_readings(row.readings),
    )


def plain_readings(readings: Readings) -> Any:
    """Most probes have none, and so do not wait for the adapter to be built."""
    return (
        {}
        if readings == Readings()
        else adapter(Readings).dump_python(readings, mode="json", exclude_defaults=True)
    )


def load_readings(fields: object) -> Readings:
    return adapter(Readings).validate_python(fields) if fields else Readings()


def _raised(ancestry: list[str], frames: list[dict[str, Any]], **rest: Any) -> Raised:
    return Raised(ancestry=tuple(ancestry), frames=tuple(Frame(**frame) for frame in frames), **rest)
