"""Signing identities for tests."""

from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair


async def import_key(client, key=None, label="Scribe"):
    """Publishes nothing. Put the identity's `name` in a definition's `signing_keys`."""
    action = a.ImportSigningIdentity(seed=(key or KeyPair.generate()).seed, label=label)
    return (await client.send(action)).identity
