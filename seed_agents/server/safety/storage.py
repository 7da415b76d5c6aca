"""How much each account may keep.

Code changes memory behind our back, so use is measured rather than booked. Between measurements a worker
adds what it has let in, and it measures again before it refuses.
"""

import asyncio
from collections import Counter
from typing import TYPE_CHECKING

from cachetools import TTLCache
from sqlalchemy import Table, func, select

from seed_agents.protocol.errors import Refusal
from seed_agents.server.store import tables, uploads
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.trigger_tables import triggers

if TYPE_CHECKING:
    from seed_agents.server.server import Server

FRESH_SECONDS = 30
BYTES_PER_ENTRY = 4096
"""What a file or a chat takes besides its contents, so that empty ones are not free."""
MOST: dict[Table, tuple[int, str]] = {
    tables.agents: (2_000, "agents"),
    tables.sessions: (100_000, "chats"),
    triggers: (5_000, "triggers"),
    tables.identities: (2_000, "identities"),
    tables.secrets: (1_000, "secrets"),
    tables.providers: (200, "model providers"),
    tables.mcp_servers: (200, "MCP servers"),
}
Use = Counter[Table | None]
"""Rows by table, and bytes under None."""


class Storage:
    def __init__(self, server: "Server") -> None:
        self._server = server
        self.most_bytes = server.settings.storage_bytes
        self._known = TTLCache[str, Use](10_000, FRESH_SECONDS)
        self._measuring: dict[str, asyncio.Task[Use]] = {}
        self._watched: set[str] = set()
        self._full: dict[str, str] = {}

    async def require(self, account: str, size: int, row_in: Table | None = None) -> None:
        """Refuses unless the account has room for `size` more bytes, and for a row in that table."""
        if self.most_bytes is None:
            return
        use = self._known.get(account)
        if use is None or self._lack(use, size, row_in):
            use = await self._measured(account)
        if lack := self._lack(use, size, row_in):
            raise Refusal(lack, 507)
        self._full.pop(account, None)
        use[None] += size + BYTES_PER_ENTRY
        if row_in is not None:
            use[row_in] += 1

    def refuse_if_found_full(self, tx: Transaction, account: str) -> None:
        """A transaction cannot wait for a measurement, so it goes by the last and asks for the next."""
        if lack := self._full.get(account):
            raise Refusal(lack, 507)
        if self.most_bytes:
            tx.after_commit(lambda: self._server.background.start(self._watch_until_roomy(account)))

    async def _watch_until_roomy(self, account: str) -> None:
        if account in self._watched:
            return None
        self._watched.add(account)
        try:
            while True:
                try:
                    return await self.require(account, 0)
                except Refusal as refusal:
                    self._full[account] = refusal.message
                await asyncio.sleep(FRESH_SECONDS)
        finally:
            self._watched.discard(account)
            self._full.pop(account, None)

    def _lack(self, use: Use, size: int, row_in: Table | None) -> str | None:
        if self.most_bytes and use[None] + size > self.most_bytes:
            return (
                f"That does not fit in the {self.most_bytes >> 20:,} MiB that an account can keep here. "
                "The owner can make room by deleting chats or memory files."
            )
        if row_in is not None and use[row_in] >= MOST[row_in][0]:
            return "An account can have at most {:,} {} here. Delete one first.".format(*MOST[row_in])
        return None

    async def _measured(self, account: str) -> Use:
        if account not in self._measuring:
            self._measuring[account] = asyncio.create_task(self._measure(account))
        return await asyncio.shield(self._measuring[account])

    async def _measure(self, account: str) -> Use:
        try:
            use, agent_ids = await self._server.db.read(_stored, account)
            use[None] += await asyncio.to_thread(self._in_memory, agent_ids)
            self._known[account] = use
            return use
        finally:
            del self._measuring[account]

    def _in_memory(self, agent_ids: list[str]) -> int:
        memories = (memory for memory in map(self._server.memory_of, agent_ids) if memory.root.exists())
        return sum(entry["size"] + BYTES_PER_ENTRY for memory in memories for entry in memory.walk())


def _stored(tx: Transaction, account: str) -> tuple[Use, list[str]]:
    agents, sessions = tables.agents, tables.sessions
    owned = {each: each.c.account == account for each in MOST}
    owned[sessions] &= tables.SESSION_IS_KEPT
    use = Use({each: tx.one(select(func.count()).where(is_owned))[0] for each, is_owned in owned.items()})
    sizes = (
        select(func.sum(sessions.c.log_bytes + BYTES_PER_ENTRY)).where(owned[sessions]),
        select(func.sum(tables.attachments.c.size)).join(sessions).where(owned[sessions]),
        select(func.sum(tables.uploads.c.size)).where(
            tables.uploads.c.account == account, tables.uploads.c.updated_at >= uploads.idle_since(tx)
        ),
    )
    use[None] = sum(int(tx.one(size)[0] or 0) for size in sizes)
    return use, [row.id for row in tx.all(select(agents.c.id).filter_by(account=account))]
