"""The search index. All of it can be made again from the log.

Its migration adds what is particular to each database: the FTS5 table `searchindex`, or a GIN index.
"""

from typing import Any

from sqlalchemy import BigInteger, Index, Integer, Text
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlmodel import Field

from seed_agents.server.store.tables import Table, metadata

NOTHING_INDEXED = {"indexed_seq": 0, "indexed_title": ""}
"""The columns of a session whose words are yet to be read."""


def is_of_index(table_name: str) -> bool:
    """FTS5 adds tables of its own, named after ours."""
    return table_name.startswith("search")


class SearchShelf(Table, table=True):
    """A few thousand passages of one owner's chats. Their terms start with its id, and so are its alone."""

    id: int = Field(primary_key=True)
    account: str = Field(index=True)
    size: int
    """How many it has been given."""
    oldest: int = Field(sa_type=BigInteger)
    newest: int = Field(sa_type=BigInteger)


class SearchPassage(Table, table=True):
    """A title, a message, or a part of a very long one."""

    id: int = Field(primary_key=True, sa_type=BigInteger().with_variant(Integer, "sqlite"))  # pyright: ignore
    created_at: int = Field(sa_type=BigInteger)
    origin: int = Field(sa_type=BigInteger)
    """The same in every part of a message, and in its copies in forks."""
    session_id: str = Field(foreign_key="session.id", ondelete="CASCADE")
    seq: int
    """0 for the title."""
    terms: Any = Field(sa_type=Text().with_variant(TSVECTOR, "postgresql"), nullable=False)  # pyright: ignore

    __table_args__ = (Index("ix_searchpassage_place", "session_id", "seq"),)


shelves = metadata.tables["searchshelf"]
passages = metadata.tables["searchpassage"]
