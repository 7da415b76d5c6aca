"""The tables that keep an envelope from acting twice, and visitors within their limits."""

from sqlalchemy import BigInteger
from sqlmodel import Field

from seed_agents.server.store.tables import Table, metadata


class UsedEnvelope(Table, table=True):
    id: bytes = Field(primary_key=True)
    created_at: int = Field(sa_type=BigInteger, index=True)


class Spending(Table, table=True):
    """How much of something a visitor has used in the period that is running."""

    agent_id: str = Field(primary_key=True, foreign_key="agent.id", ondelete="CASCADE")
    visitor: str = Field(primary_key=True)
    """Empty for all of them together."""
    meter: str = Field(primary_key=True)
    used: int = Field(sa_type=BigInteger)
    ends_at: int = Field(sa_type=BigInteger)


used_envelopes = metadata.tables["usedenvelope"]
spending = metadata.tables["spending"]
