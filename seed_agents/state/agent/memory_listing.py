"""What an agent's memory holds. It is read once for each change, however many tabs are looking."""

import asyncio
from collections.abc import Collection
from weakref import WeakKeyDictionary

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import ListAgentMemory, ListAgentMemoryDir
from seed_agents.protocol.records import MemoryEntry
from seed_agents.state.agent.feed import AgentFeed
from seed_agents_ui.memory import MemoryIndex, MemoryItem

CHANGED = "agent-memory-changed"


class Listing:
    def __init__(self, client: AgentsClient, agent_id: str) -> None:
        self.index = MemoryIndex([])
        self._client = client
        self._agent_id = agent_id
        self._heard: object = None
        self._items: list[MemoryItem] = []
        self._partial = False
        self._folders_read: set[str] = set()
        self._reading = asyncio.Lock()

    async def update(self, heard: object, folders: Collection[str]) -> None:
        """Where the server cuts its list short, the top and each of `folders` are read on their own."""
        async with self._reading:
            items, partial, read = self._items, self._partial, self._folders_read
            if heard != self._heard:
                reply = await self._client.send(ListAgentMemory(agent_id=self._agent_id))
                items, partial, read = _items(reply.entries), bool(reply.truncated), set[str]()
            unread = {"", *folders} - read if partial else set[str]()
            for folder in unread:
                items = items + await self._read_folder(folder)
            if items is not self._items:
                self.index = await asyncio.to_thread(MemoryIndex, items, partial=partial)
            # Only now, since a tab that moves on cancels its read.
            self._heard, self._items, self._partial, self._folders_read = heard, items, partial, read | unread

    async def _read_folder(self, path: str) -> list[MemoryItem]:
        try:
            reply = await self._client.send(ListAgentMemoryDir(agent_id=self._agent_id, path=path or None))
        except Refusal as refusal:
            if refusal.status not in (400, 404):
                raise
            return []
        return _items(reply.entries)


_listings = WeakKeyDictionary[AgentFeed, Listing]()


async def current_listing(feed: AgentFeed, folders: Collection[str]) -> Listing:
    listing = _listings.setdefault(feed, Listing(feed.client, feed.agent_id))
    await listing.update((feed.heard[""], feed.heard[CHANGED]), folders)
    return listing


def _items(entries: list[MemoryEntry]) -> list[MemoryItem]:
    return [MemoryItem(entry.path, entry.size, entry.type == "dir", entry.updated_at) for entry in entries]
