"""The schema of chat channels."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from seed_agents.server.store.tables import Cbor, Stamped, Table, metadata


class ChannelBinding(Stamped, table=True):
    __table_args__ = (Index("ix_channelbinding_channel", "credential", "channel_id", "account", unique=True),)

    id: str = Field(primary_key=True)
    account: str = Field(index=True)
    agent_id: str = Field(foreign_key="agent.id", ondelete="CASCADE", index=True)
    platform: str
    channel_id: str
    user_id: str | None
    credential: str
    audience: str
    status: str
    problem: str | None
    send_problem: str | None
    """Why the latest message could not be sent."""


class ChannelChat(Table, table=True):
    """One conversation. Its id is the `channel` of the runs that it starts."""

    __table_args__ = (Index("ix_channelchat_person", "binding_id", "person", unique=True),)

    id: str = Field(primary_key=True)
    binding_id: str = Field(foreign_key="channelbinding.id", ondelete="CASCADE")
    person: str
    """On KakaoTalk, where each person talks to the bot alone, their id. Elsewhere it is empty."""
    session_id: str | None = Field(foreign_key="session.id", ondelete="SET NULL", index=True)
    heard_at: int = Field(sa_type=BigInteger)
    callback_url: str | None
    callback_by: int | None = Field(sa_type=BigInteger, index=True)


class ChannelPost(Table, table=True):
    """Something to say in a chat. It goes when it has been said or, if it is about an approval, settled."""

    __table_args__ = {"sqlite_autoincrement": True}

    id: int | None = Field(default=None, primary_key=True)
    chat_id: str = Field(foreign_key="channelchat.id", ondelete="CASCADE", index=True)
    created_at: int = Field(sa_type=BigInteger)
    parts: list = Field(sa_type=Cbor)
    sent: int
    """How many of the parts the platform has taken."""
    approval_id: str | None = Field(index=True, unique=True)
    asks: bool
    """Its last part has the buttons."""
    message_id: str | None
    """That of the last part sent."""


class ChannelReceipt(Table, table=True):
    """A message that has been handled."""

    __table_args__ = (Index("ix_channelreceipt_recency", "binding_id", "created_at"),)

    binding_id: str = Field(primary_key=True, foreign_key="channelbinding.id", ondelete="CASCADE")
    key: str = Field(primary_key=True)
    member: str | None
    """Who sent it, if it counts towards the members' limits."""
    created_at: int = Field(sa_type=BigInteger)


bindings = metadata.tables["channelbinding"]
chats = metadata.tables["channelchat"]
posts = metadata.tables["channelpost"]
receipts = metadata.tables["channelreceipt"]
