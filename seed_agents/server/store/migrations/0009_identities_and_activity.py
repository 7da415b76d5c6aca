"""Signing identities, and what following a site's activity needs."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "identity",
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("created_at", "updated_at")),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("account", "name", "id", "account_id")),
        *(sa.Column(name, sa.String(), nullable=True) for name in ("label", "icon", "publish_error")),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("needs_home", sa.Boolean(), nullable=False),
        sa.Column("publish_at", sa.BigInteger(), nullable=True, index=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("new_icon", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("account", "name"),
    )
    op.create_table(
        "feedposition",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("seen", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "feedlistener",
        sa.Column("run_id", sa.String(), sa.ForeignKey("run.id", ondelete="CASCADE"), primary_key=True),
    )
    op.add_column("trigger", sa.Column("listening_since", sa.BigInteger(), nullable=True))
    op.create_index("ix_trigger_listening_since", "trigger", ["listening_since"])
    op.add_column("trigger", sa.Column("open_to_strangers", sa.Boolean(), nullable=True))
    op.execute(
        'UPDATE "trigger" SET listening_since = updated_at '
        "WHERE enabled AND source_type IN ('user-mention', 'document-comment', 'site-update')"
    )
    for name in ("author", "thread", "stranger"):
        op.add_column("firing", sa.Column(name, sa.Boolean() if name == "stranger" else sa.String()))
