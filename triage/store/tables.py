"""The schema. A change here needs a migration in `db/versions/`, which a test checks."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

REVISION = "0004"
"""The newest migration. Knowing it saves importing Alembic when there is nothing to do."""

metadata = MetaData()

locks = Table(
    "locks",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("python", Text, nullable=False),
    Column("packages", JSON, nullable=False),
    Column("local_builds", JSON, nullable=False),
)

observations = Table(
    "observations",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("scenario", Text, nullable=False),
    Column("code", Text, nullable=False),
    Column("lock", Text, ForeignKey("locks.digest"), nullable=False),
    Column("platform", Text, nullable=False),
    Column("device", Text, nullable=False),
    Column("workaround", Text, nullable=False),
    Column("observed_at", DateTime, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("time_limit", Float, nullable=False),
    Column("exit_status", Integer),
    Column("started", Boolean, nullable=False),
    Column("reached_kernel", Boolean, nullable=False),
    Column("errors", JSON, nullable=False),
    Column("log", Text, nullable=False),
    Column("hardware", Text, nullable=False),
    Column("executed", JSON, nullable=False),
    Column("imported", JSON, nullable=False, server_default="{}"),
    Column("passed", JSON, nullable=False, server_default="[]"),
    Column("cut_short", Text, nullable=False, server_default=""),
    Column("inputs", JSON, nullable=False, server_default="{}"),
    Column("readings", JSON, nullable=False, server_default="{}"),
    Index("observations_by_key", "code", "lock"),
)

# Deriving a finding needs the index, so each is kept for the readers that have only the database.
findings = Table(
    "findings",
    metadata,
    Column("scenario", Text, primary_key=True),
    Column("derived_at", Text, primary_key=True),
    Column("headline", Text, nullable=False),
    Column("document", Text, nullable=False),
    Column("saved", Boolean, nullable=False, server_default="1"),
)

# A scenario's table for two packages, whose names are joined by a space in alphabetical order.
pair_tables = Table(
    "pair_tables",
    metadata,
    Column("scenario", Text, primary_key=True),
    Column("packages", Text, primary_key=True),
    Column("document", Text, nullable=False),
)

# A set of releases that were run together, by the requirements and the Python that it was found for.
stack_sets = Table(
    "stack_sets",
    metadata,
    Column("asked", Text, primary_key=True),
    Column("document", Text, nullable=False),
)

# The bot's queue. An id is a delivery's or a command's, so that neither is acted on twice.
events = Table(
    "events",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("repository", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("details", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("received_at", Float, nullable=False),
    Column("due_at", Float, nullable=False),
    Index("events_by_state", "state", "kind", "due_at"),
)

# What the bot remembers of an issue, or of a repository under the number 0.
threads = Table(
    "threads",
    metadata,
    Column("repository", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("memory", JSON, nullable=False),
)
