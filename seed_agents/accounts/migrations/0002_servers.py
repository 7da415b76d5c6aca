"""Each account's own agents servers, and its preferences."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "servers",
        sa.Column("account_id", sa.String, primary_key=True),
        sa.Column("url", sa.String, primary_key=True),
        sa.Column("created_at", sa.Float, nullable=False),
    )
    op.create_table(
        "preferences",
        sa.Column("account_id", sa.String, primary_key=True),
        sa.Column("default_server", sa.String, nullable=False),
    )
