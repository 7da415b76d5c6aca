"""Used envelopes, revoked keys, visitors' limits, and the size of each chat."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("delegation", sa.Column("revoked_at", sa.BigInteger(), nullable=True))
    op.add_column("agent", sa.Column("visitor_policy", sa.LargeBinary(), nullable=True))
    op.add_column("session", sa.Column("log_bytes", sa.BigInteger(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE session SET log_bytes ="
        " (SELECT coalesce(sum(length(record)), 0) FROM event WHERE event.session_id = session.id)"
    )
    op.create_index("ix_receipt_created_at", "receipt", ["created_at"])
    op.create_table(
        "usedenvelope",
        sa.Column("id", sa.LargeBinary(), primary_key=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
    )
    op.create_index("ix_usedenvelope_created_at", "usedenvelope", ["created_at"])
    op.create_table(
        "spending",
        sa.Column("agent_id", sa.String(), sa.ForeignKey("agent.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("visitor", sa.String(), primary_key=True),
        sa.Column("meter", sa.String(), primary_key=True),
        sa.Column("used", sa.BigInteger(), nullable=False),
        sa.Column("ends_at", sa.BigInteger(), nullable=False),
    )
