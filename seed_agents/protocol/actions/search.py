"""Finding messages and chats by their words, for servers with the `search` extension."""

from typing import Annotated, Literal

from pydantic import Field

from seed_agents.protocol.actions.base import Action, Reply
from seed_agents.protocol.model import WireModel

SEARCH_EXTENSION = "search"
LONGEST_QUERY = 256
QUERY_TOO_LONG = f"A search can have at most {LONGEST_QUERY} characters."

_Number = Annotated[int, Field(ge=0, lt=2**53)]


class SearchCursor(WireModel):
    """A hit's place in the order of all hits."""

    created_at: _Number
    origin: _Number


class SnippetPiece(WireModel):
    text: str
    marked: bool = False


class SearchHit(WireModel):
    session_id: str
    title: str | None = None
    agent_id: str
    agent_name: str
    kind: Literal["title", "user", "agent", "brief", "channel"] | str
    """What matched: the title, a person's message, a reply, a subagent's brief or a channel's message."""
    event_id: str | None = None
    account_id: str | None = None
    """Who signed a person's message."""
    briefed_by: str | None = None
    """The name of the agent that wrote a brief, if the caller can open the chat in which it did."""
    created_at: int
    snippet: list[SnippetPiece]
    cursor: SearchCursor


class SearchReply(Reply):
    hits: list[SearchHit]
    """Newest first."""
    has_more: bool = False
    stopped_at: SearchCursor | None = None
    """The search used up its share of work, and looked at nothing older. Send this as `after` to go on."""
    indexing: bool = False
    """Some of what the account can read is not in the index yet."""


class SearchSessions(Action[SearchReply]):
    """Searches every chat that the account can open."""

    query: str
    titles_only: bool | None = None
    limit: int | None = None
    after: SearchCursor | None = None
    """The `cursor` of the last hit that the caller has, or a reply's `stopped_at`."""
