"""Projects, the handles of named agents, and an index of subagents."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("session", sa.Column("project_id", sa.String(), nullable=True))
    of_subagents = sa.text("run_id IS NOT NULL")
    op.create_index(
        "ix_session_subagents",
        "session",
        ["account", "created_at", "id"],
        sqlite_where=of_subagents,
        postgresql_where=of_subagents,
    )
    op.create_table(
        "project",
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("account", sa.String(), nullable=False, index=True),
        sa.Column("name", sa.String(), nullable=False),
    )
    op.create_table(
        "projecthome",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("data_dir", sa.String(), nullable=False),
        sa.Column("registered", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "persona",
        sa.Column("agent_id", sa.String(), sa.ForeignKey("agent.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("account", sa.String(), nullable=False),
        sa.Column("handle", sa.String(), nullable=True),
        sa.Column("stand_in_model", sa.LargeBinary(), nullable=True),
    )
    op.create_index("ix_persona_handle", "persona", ["account", "handle"], unique=True)
