"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "locks",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("python", sa.Text, nullable=False),
        sa.Column("packages", sa.JSON, nullable=False),
        sa.Column("local_builds", sa.JSON, nullable=False),
    )
    op.create_table(
        "observations",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("scenario", sa.Text, nullable=False),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("lock", sa.Text, sa.ForeignKey("locks.digest"), nullable=False),
        sa.Column("platform", sa.Text, nullable=False),
        sa.Column("device", sa.Text, nullable=False),
        sa.Column("workaround", sa.Text, nullable=False),
        sa.Column("observed_at", sa.DateTime, nullable=False),
        sa.Column("seconds", sa.Float, nullable=False),
        sa.Column("time_limit", sa.Float, nullable=False),
        sa.Column("exit_status", sa.Integer),
        sa.Column("started", sa.Boolean, nullable=False),
        sa.Column("reached_kernel", sa.Boolean, nullable=False),
        sa.Column("errors", sa.JSON, nullable=False),
        sa.Column("log", sa.Text, nullable=False),
        sa.Column("hardware", sa.Text, nullable=False),
        sa.Column("executed", sa.JSON, nullable=False),
    )
    op.create_index("observations_by_key", "observations", ["code", "lock"])
    op.create_table(
        "findings",
        sa.Column("scenario", sa.Text, primary_key=True),
        sa.Column("derived_at", sa.Text, primary_key=True),
        sa.Column("headline", sa.Text, nullable=False),
        sa.Column("document", sa.Text, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("repository", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("received_at", sa.Float, nullable=False),
        sa.Column("due_at", sa.Float, nullable=False),
    )
    op.create_index("events_by_state", "events", ["state", "kind", "due_at"])
    op.create_table(
        "threads",
        sa.Column("repository", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("memory", sa.JSON, nullable=False),
    )
