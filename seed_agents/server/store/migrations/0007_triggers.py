"""Triggers and their firings."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("session", sa.Column("started_by_trigger", sa.LargeBinary()))
    op.add_column("run", sa.Column("trigger_chain", sa.LargeBinary()))
    op.create_table(
        "trigger",
        sa.Column("id", sa.String(), primary_key=True),
        *_required(sa.BigInteger, "created_at", "updated_at"),
        *_required(sa.String, "account", "agent_id", "name", "source_type"),
        *_required(sa.Boolean, "enabled"),
        *_required(sa.LargeBinary, "source", "continuation", "prompt", "markdown"),
        sa.Column("system_markdown", sa.LargeBinary()),
        sa.Column("sealed_secret", sa.LargeBinary()),
        sa.Column("next_fire_at", sa.BigInteger(), index=True),
        sa.Column("last_fired_at", sa.BigInteger()),
        sa.Column("last_error", sa.String()),
        sa.ForeignKeyConstraint(["agent_id"], ["agent.id"], ondelete="CASCADE"),
        sa.Index("ix_trigger_agent_id", "agent_id"),
        sa.Index("ix_trigger_listening", "account", "source_type"),
    )
    op.create_table(
        "firing",
        sa.Column("id", sa.String(), primary_key=True),
        *_required(sa.String, "trigger_id", "activity_key", "activity_summary", "status"),
        *_required(sa.BigInteger, "created_at"),
        sa.Column("session_id", sa.String(), index=True),
        sa.Column("run_id", sa.String(), index=True),
        sa.Column("error", sa.String()),
        *_required(sa.LargeBinary, "activity"),
        sa.ForeignKeyConstraint(["trigger_id"], ["trigger.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["session_id"], ["session.id"], ondelete="SET NULL"),
        sa.Index("ix_firing_key", "trigger_id", "activity_key", unique=True),
        sa.Index("ix_firing_recency", "trigger_id", "created_at"),
    )


def _required(kind: type, *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind(), nullable=False) for name in names]
