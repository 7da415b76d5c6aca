"""The tables that say where time and money went."""

from sqlalchemy import BigInteger
from sqlmodel import Field

from seed_agents.server.store.tables import Table, metadata


class Span(Table, table=True):
    run_id: str = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    seq: int = Field(primary_key=True)
    finished_at: int = Field(sa_type=BigInteger)
    record: bytes
    """Encoded as it goes on the wire."""


class DailyCost(Table, table=True):
    """It names no chat, so it outlasts them."""

    agent_id: str = Field(primary_key=True, foreign_key="agent.id", ondelete="CASCADE")
    day: int = Field(primary_key=True)
    provider: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    requests: int
    tokens: int = Field(sa_type=BigInteger)
    nano_usd: int = Field(sa_type=BigInteger)
    unpriced: int


spans = metadata.tables["span"]
daily_costs = metadata.tables["dailycost"]
