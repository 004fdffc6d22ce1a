"""What a probe imported, read and measured, how it ended, which tests passed, and findings that are not known bugs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("observations", sa.Column("imported", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("observations", sa.Column("passed", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("observations", sa.Column("cut_short", sa.Text, nullable=False, server_default=""))
    op.add_column("observations", sa.Column("inputs", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("observations", sa.Column("readings", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("findings", sa.Column("saved", sa.Boolean, nullable=False, server_default="1"))
