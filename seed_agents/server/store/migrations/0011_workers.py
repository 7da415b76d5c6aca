"""Says which worker holds a run, or a person's tool call."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for table in ("run", "usercall"):
        op.add_column(table, sa.Column("worker", sa.String(), nullable=False, server_default="local"))
