"""What an agent's memory holds. Each change is read once, however many tabs are looking."""

import asyncio
from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import ListAgentMemory, ListAgentMemoryDir, ReadAgentMemoryFile
from seed_agents.protocol.records import MemoryEntry
from seed_agents.state.agent.feed import MEMORY_CHANGED, AgentFeed
from seed_agents_ui.memory import MemoryIndex, MemoryItem
from seed_agents_ui.memory.tree import folders_above

Heard = tuple[int, int]
"""How many connections there have been, and how many hints."""


class Listing:
    def __init__(self, client: AgentsClient, agent_id: str) -> None:
        self.index = MemoryIndex([])
        self._client = client
        self._agent_id = agent_id
        self._heard: Heard = (-1, 0)
        self._partial = False
        self._folders_read: set[str] = set()
        self._reading = asyncio.Lock()

    async def update(self, heard: Heard, paths: Sequence[str | None], folders: Collection[str]) -> None:
        """`paths` are what the latest hints named.

        Where the server cuts its list short, the top and each of `folders` are read on their own.
        """
        async with self._reading:
            items, partial, read = None, self._partial, self._folders_read
            # Another tab may have gone further while this one waited.
            heard = max(heard, self._heard)
            if heard != self._heard and not await self._follow(heard, paths):
                reply = await self._client.send(ListAgentMemory(agent_id=self._agent_id))
                items, partial, read = _items(reply.entries), bool(reply.truncated), set[str]()
            unread = {"", *folders} - read if partial else set[str]()
            for folder in unread:
                items = [
                    *(self.index.items.values() if items is None else items),
                    *await self._read_folder(folder),
                ]
            if items is not None:
                self.index = await asyncio.to_thread(MemoryIndex, items, partial=partial)
            # Only now, since a tab that moves on cancels its read.
            self._heard, self._partial, self._folders_read = heard, partial, read | unread

    async def _follow(self, heard: Heard, paths: Sequence[str | None]) -> bool:
        """Looks at just the files that the new hints name. False if that cannot tell the whole story."""
        new = heard[1] - self._heard[1]
        if heard[0] != self._heard[0] or new > len(paths) or not all(paths[-new:]):
            return False
        for path in filter(None, dict.fromkeys(paths[-new:])):
            known = self.index.items
            is_folder = {
                each: known[each].is_folder for each in (*folders_above(path), path) if each in known
            }
            if any(was_folder == (each == path) for each, was_folder in is_folder.items()):
                return False
            read = ReadAgentMemoryFile(agent_id=self._agent_id, path=path, offset=0, length=0)
            try:
                file = (await self._client.send(read)).file
            except Refusal as refusal:
                # One that came and went unseen may have left folders behind.
                if refusal.status != 404 or path not in known:
                    return False
                self.index.remove(path)
            else:
                self.index.put(MemoryItem(path, file.size, False, file.updated_at))
        return True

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
    await listing.update((feed.heard[""], feed.heard[MEMORY_CHANGED]), list(feed.memory_paths), folders)
    return listing


def _items(entries: list[MemoryEntry]) -> list[MemoryItem]:
    return [MemoryItem(entry.path, entry.size, entry.type == "dir", entry.updated_at) for entry in entries]
