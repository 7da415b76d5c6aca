"""Accounts' MCP servers."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "mcpserver",
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("created_at", "updated_at")),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("account", "name", "id", "transport")),
        *(sa.Column(name, sa.LargeBinary(), nullable=False) for name in ("config", "tools", "status")),
        sa.PrimaryKeyConstraint("account", "name"),
    )
