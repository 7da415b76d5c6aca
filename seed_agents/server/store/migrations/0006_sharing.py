"""Collaborators, the public switches, and whose a visitor's chat is."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("public_read", "public_chat"):
        op.add_column("agent", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    for table in ("session", "run"):
        op.add_column(table, sa.Column("visitor", sa.String(), nullable=True))
    of_visitors = sa.text("visitor IS NOT NULL")
    op.create_index(
        "ix_session_visitor_recency",
        "session",
        ["agent_id", "visitor", "updated_at", "id"],
        sqlite_where=of_visitors,
        postgresql_where=of_visitors,
    )
    op.create_table(
        "collaborator",
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("agent_id", sa.String(), nullable=False),
        sa.Column("account_id", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["agent_id"], ["agent.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("agent_id", "account_id"),
    )
    op.create_index("ix_collaborator_account_id", "collaborator", ["account_id"])
