"""An account's definitions. Every model request needs them, so they are read only after a change."""

from collections.abc import Sequence
from threading import Lock

from cachetools import LRUCache, cached
from sqlalchemy import Row

from seed_agents.server.store import personas as stored
from seed_agents.server.store import roster_versions
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams.personas import personas_of

REMEMBERED_BYTES = 32 * 2**20
_BYTES_PER_AGENT = 2048


class Cast:
    """Transactions share it, so nothing may change it."""

    def __init__(self, agents: Sequence[Row]) -> None:
        self.agents = agents
        self.personas = personas_of(agents)
        self.by_name = {name: persona for persona in self.personas for name in persona.names}
        self.usual_models = {agent.model_choice["provider"]: agent.model_choice["model"] for agent in agents}
        self.size = _BYTES_PER_AGENT * (len(agents) + 1) + sum(len(agent.prompt) for agent in agents)


@cached(
    LRUCache(REMEMBERED_BYTES, getsizeof=lambda cast: cast.size),
    key=lambda tx, account: (account, roster_versions.of(tx, account)),
    lock=Lock(),
)
def cast_of(tx: Transaction, account: str) -> Cast:
    return Cast(stored.agents_of(tx, account))
