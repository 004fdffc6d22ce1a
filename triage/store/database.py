"""Opening the SQLite file, and bringing it up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect
from sqlalchemy.exc import DBAPIError

from triage.model.disk import check_room, full_disk
from triage.model.errors import BadInput, MachineFault
from triage.model.files import bundled
from triage.process.system import is_on_a_network_disk
from triage.store.tables import REVISION

# "vtri" in SQLite's header marks the file as ours, whichever release wrote it.
APPLICATION_ID = 0x76747269


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise BadInput(
                f"{path}: {error.orig}. It was left as it is; TRIAGE_DB names another file."
            ) from error
        if code == sqlite3.SQLITE_FULL:
            raise full_disk(f"no space left for {path}") from error
        check_room(path.parent)
        raise MachineFault(f"{path}: {error.orig}. What was already stored is kept.") from error


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = _open(path)
        # SQLite makes a second writer sleep and poll, for up to 100 ms at a time. Threads queue here instead.
        self._turn = threading.Lock()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with _explained(self.path), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which holds the write lock from its start, so that what it reads stays true."""
        with self._turn, _explained(self.path), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection


def _open(path: Path) -> Engine:
    if path.is_dir():
        raise BadInput(f"{path} is a folder. TRIAGE_DB names the database file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(
        URL.create("sqlite", database=str(path)), connect_args={"timeout": 120}, pool_timeout=600
    )

    @event.listens_for(engine, "connect")
    def _configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    try:
        with _explained(path), engine.connect() as connection:
            if _revision(connection, path) != REVISION:
                _check_known(connection, path)
                with FileLock(f"{path}.lock"):
                    _migrate(connection)
            _choose_journal(connection, path)
    except BaseException:
        engine.dispose()
        raise
    return engine


def _choose_journal(connection: Connection, path: Path) -> None:
    """WAL needs memory that all readers share, which machines that share a disk do not have."""
    wanted = "delete" if is_on_a_network_disk(str(path)) else "wal"
    # One that is not in WAL stays so, since this machine may be the very one that serves the disk.
    is_new = not connection.exec_driver_sql("PRAGMA application_id").scalar()
    if is_new or (wanted == "delete" and connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"):
        connection.exec_driver_sql(f"PRAGMA journal_mode = {wanted}")


def _revision(connection: Connection, path: Path) -> str | None:
    tables = inspect(connection).get_table_names()
    # Another program may have marked its file and made no table yet.
    owner = connection.exec_driver_sql("PRAGMA application_id").scalar()
    is_taken = tables or owner or connection.exec_driver_sql("PRAGMA user_version").scalar()
    if is_taken and owner != APPLICATION_ID:
        raise BadInput(
            f"{path} is another program's database. It was left as it is; TRIAGE_DB names another file."
        )
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() if tables else None


def _check_known(connection: Connection, path: Path) -> None:
    revision = _revision(connection, path)
    if revision and not any(
        file.name.startswith(f"{revision}_") for file in (bundled("db") / "versions").iterdir()
    ):
        raise BadInput(
            f"{path} was written by a newer release of version-triage (format {revision}; this one reads up to "
            f"{REVISION}). It was left as it is. Upgrade version-triage, or set TRIAGE_DB to another file."
        )


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(bundled("db")).replace("%", "%%"))
    config.attributes["connection"] = connection
    _choose_journal(connection, Path(connection.engine.url.database or ""))
    # The driver would commit each CREATE TABLE by itself, and a kill would leave half a schema.
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    command.upgrade(config, "head")
    connection.commit()
