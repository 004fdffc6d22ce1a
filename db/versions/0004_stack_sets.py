"""Sets of releases that were run together."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "stack_sets",
        sa.Column("asked", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
