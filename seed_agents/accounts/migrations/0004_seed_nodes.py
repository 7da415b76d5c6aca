"""Each account's own Seed node."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "seed_nodes",
        sa.Column("account_id", sa.String, primary_key=True),
        sa.Column("url", sa.String, nullable=False),
    )
