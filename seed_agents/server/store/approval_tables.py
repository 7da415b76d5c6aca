"""The schema of approvals."""

from typing import Any

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from seed_agents.server.store.tables import Cbor, Table


class Approval(Table, table=True):
    __table_args__ = (Index("ix_approval_channel_status", "channel", "status"),)

    id: str = Field(primary_key=True)
    run_id: str = Field(foreign_key="run.id", ondelete="CASCADE", index=True)
    call_seq: int | None
    """For a script's call, its number in the journal. A model's call holds the approval's id instead."""
    channel: str | None
    tool: str
    input: Any = Field(sa_type=Cbor, nullable=True)
    status: str
    used: bool
    """Whether a script has begun the call that was approved."""
    created_at: int = Field(sa_type=BigInteger)
    expires_at: int | None = Field(sa_type=BigInteger)
    decided_at: int | None = Field(sa_type=BigInteger)
    decided_by: str | None
    reason: str | None


approvals = Table.metadata.tables["approval"]
