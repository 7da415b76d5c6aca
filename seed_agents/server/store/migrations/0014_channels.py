"""Bindings to chat channels, their conversations, and what has been heard and is to be said there."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional_text(*names: str) -> list[sa.Column]:
    return [sa.Column(name, sa.String) for name in names]


def _belongs_to(column: str, table: str) -> sa.Column:
    return sa.Column(column, sa.String, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False)


def upgrade() -> None:
    op.create_table(
        "channelbinding",
        sa.Column("id", sa.String, primary_key=True),
        _belongs_to("agent_id", "agent"),
        *_required(sa.BigInteger, "created_at", "updated_at"),
        *_required(sa.String, "account", "platform", "channel_id", "credential", "audience", "status"),
        *_optional_text("user_id", "problem", "send_problem"),
        sa.Index("ix_channelbinding_account", "account"),
        sa.Index("ix_channelbinding_agent_id", "agent_id"),
        sa.Index("ix_channelbinding_channel", "credential", "channel_id", "account", unique=True),
    )
    op.create_table(
        "channelchat",
        sa.Column("id", sa.String, primary_key=True),
        _belongs_to("binding_id", "channelbinding"),
        *_required(sa.String, "person"),
        sa.Column("session_id", sa.String, sa.ForeignKey("session.id", ondelete="SET NULL"), index=True),
        *_required(sa.BigInteger, "heard_at"),
        *_optional_text("callback_url"),
        sa.Column("callback_by", sa.BigInteger, index=True),
        sa.Index("ix_channelchat_person", "binding_id", "person", unique=True),
    )
    op.create_table(
        "channelpost",
        sa.Column("id", sa.Integer, primary_key=True),
        _belongs_to("chat_id", "channelchat"),
        *_required(sa.BigInteger, "created_at"),
        sa.Column("parts", sa.LargeBinary, nullable=False),
        sa.Column("sent", sa.Integer, nullable=False),
        sa.Column("asks", sa.Boolean, nullable=False),
        *_optional_text("approval_id", "message_id"),
        sa.Index("ix_channelpost_chat_id", "chat_id"),
        sa.Index("ix_channelpost_approval_id", "approval_id", unique=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "channelreceipt",
        _belongs_to("binding_id", "channelbinding"),
        *_required(sa.String, "key"),
        *_optional_text("member"),
        *_required(sa.BigInteger, "created_at"),
        sa.PrimaryKeyConstraint("binding_id", "key"),
        sa.Index("ix_channelreceipt_recency", "binding_id", "created_at"),
    )
