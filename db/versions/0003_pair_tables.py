"""Tables of which releases of one package work with which of another."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "pair_tables",
        sa.Column("scenario", sa.Text, primary_key=True),
        sa.Column("packages", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
