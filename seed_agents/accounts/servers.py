"""The agents servers that each account has added, and the one it prefers. Every method blocks."""

import time
from dataclasses import dataclass

from sqlalchemy import Engine
from sqlmodel import delete, select

from seed_agents.accounts.tables import PreferencesRow, ServerRow, in_turn, lookup
from seed_agents.protocol.errors import Refusal

MOST_SERVERS = 20
_SERVERS = lookup(ServerRow, "account_id").order_by("created_at")
_PREFERENCES = lookup(PreferencesRow, "account_id")


@dataclass(frozen=True)
class ServerList:
    urls: list[str]
    """Oldest first."""
    default: str
    """Empty until one is chosen. It may be one of the site's servers, which are not in `urls`."""


class ServerLists:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def read(self, account_id: str) -> ServerList:
        with self._engine.connect() as connection:
            preferences = connection.execute(_PREFERENCES, {"account_id": account_id}).first()
            urls = [row.url for row in connection.execute(_SERVERS, {"account_id": account_id})]
        return ServerList(urls, preferences.default_server if preferences else "")

    def add(self, account_id: str, url: str) -> None:
        with in_turn(self._engine) as session:
            urls = session.exec(select(ServerRow.url).filter_by(account_id=account_id)).all()
            if url in urls:
                return
            if len(urls) >= MOST_SERVERS:
                raise Refusal(f"You can add up to {MOST_SERVERS} servers. Remove one first.")
            session.add(ServerRow(account_id=account_id, url=url, created_at=time.time()))

    def remove(self, account_id: str, url: str) -> None:
        with in_turn(self._engine) as session:
            session.exec(delete(ServerRow).filter_by(account_id=account_id, url=url))
            session.exec(delete(PreferencesRow).filter_by(account_id=account_id, default_server=url))

    def prefer(self, account_id: str, url: str) -> None:
        with in_turn(self._engine) as session:
            session.merge(PreferencesRow(account_id=account_id, default_server=url))
