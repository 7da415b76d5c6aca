"""A signed client for any Seed Agents server. Actions are in `seed_agents.protocol.actions`."""

from seed_agents.client.address import ServerAddress
from seed_agents.client.client import AgentsClient, connection_pool
from seed_agents.client.watcher import Disconnected
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.errors import Malformed, Refusal, SeedAgentsError, Unreachable
from seed_agents.protocol.keys import KeyPair

__all__ = [
    "AgentsClient",
    "Disconnected",
    "KeyPair",
    "Malformed",
    "Refusal",
    "SeedAgentsError",
    "ServerAddress",
    "Signer",
    "Unreachable",
    "connection_pool",
]
