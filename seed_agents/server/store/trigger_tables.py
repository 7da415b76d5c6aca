"""The tables of triggers, and of the activity feed that sets some of them off."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from seed_agents.server.store.tables import Cbor, Stamped, Table, metadata


class Trigger(Stamped, table=True):
    __table_args__ = (Index("ix_trigger_listening", "account", "source_type"),)

    id: str = Field(primary_key=True)
    account: str
    agent_id: str = Field(foreign_key="agent.id", ondelete="CASCADE", index=True)
    name: str
    enabled: bool
    source_type: str
    source: dict = Field(sa_type=Cbor)
    continuation: dict = Field(sa_type=Cbor)
    prompt: list = Field(sa_type=Cbor)
    markdown: str = Field(sa_type=Cbor)
    system_markdown: str | None = Field(sa_type=Cbor)
    """The continuation's system prompt, as the model reads it."""
    sealed_secret: bytes | None
    next_fire_at: int | None = Field(sa_type=BigInteger, index=True)
    """Set while it is an enabled schedule."""
    listening_since: int | None = Field(sa_type=BigInteger, index=True)
    """Set while it is an enabled activity trigger."""
    open_to_strangers: bool | None
    project_id: str | None
    """That of the chat in which an agent last wrote what it does. None for the default project."""
    last_fired_at: int | None = Field(sa_type=BigInteger)
    last_error: str | None


class Firing(Table, table=True):
    __table_args__ = (
        Index("ix_firing_key", "trigger_id", "activity_key", unique=True),
        Index("ix_firing_recency", "trigger_id", "created_at"),
    )

    id: str = Field(primary_key=True)
    trigger_id: str = Field(foreign_key="trigger.id", ondelete="CASCADE")
    activity_key: str
    activity_summary: str
    status: str
    created_at: int = Field(sa_type=BigInteger)
    session_id: str | None = Field(foreign_key="session.id", ondelete="SET NULL", index=True)
    run_id: str | None = Field(index=True)
    """The root run that it started."""
    error: str | None
    activity: dict = Field(sa_type=Cbor)
    author: str | None
    """This and the rest are for events on the Seed network."""
    thread: str | None
    stranger: bool | None
    replies: int | None
    """How often its chat has tried to answer a stranger."""


class FeedPosition(Table, table=True):
    id: int = Field(primary_key=True)
    seen: list = Field(sa_type=Cbor)
    """The ids of the latest events that have been handled, oldest first."""


class FeedListener(Table, table=True):
    """A script that may be waiting for activity. Its journal says for what."""

    run_id: str = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")


triggers = metadata.tables["trigger"]
firings = metadata.tables["firing"]
feed_positions = metadata.tables["feedposition"]
feed_listeners = metadata.tables["feedlistener"]
