"""Erases deleted agents. An agent's row goes last, so after a crash the leader finds what is left to do."""

import asyncio
from typing import TYPE_CHECKING

from seed_agents.server.runs.deletion import erase_some
from seed_agents.server.runs.timers import Timers
from seed_agents.server.store import agents, remains
from seed_agents.server.store.database import Transaction

if TYPE_CHECKING:
    from seed_agents.server.server import Server


class Eraser:
    def __init__(self, server: "Server") -> None:
        self._server = server
        self.rounds = Timers(server.db, _due, self._erase_all)

    async def begin(self, agent_id: str) -> None:
        """Its files are gone when this returns, and the leader has been told of the rest."""
        await self._erase_files(agent_id)
        self.rounds.changed.set()

    async def _erase_all(self) -> None:
        db = self._server.db
        deleted = await db.read(agents.being_erased)
        # Rows first, so that a folder that cannot be erased holds up no other agent's chats.
        for agent_id in deleted:
            while await db.write(erase_some, agent_id):
                pass
        for agent_id in deleted:
            await self._erase_files(agent_id)
            await db.write(remains.forget, agent_id)

    async def _erase_files(self, agent_id: str) -> None:
        server = self._server
        await server.wrench.stop(agent_id)
        memory = server.memory_of(agent_id)
        await server.sandbox.vacate(memory.root)
        await asyncio.to_thread(memory.erase)
        await asyncio.to_thread(server.folders.erase_attachments, agent_id)


def _due(tx: Transaction) -> int | None:
    return 0 if agents.being_erased(tx) else None
