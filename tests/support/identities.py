"""Signing identities for tests."""

from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from tests.support.agents_server import create_agent, watching
from tests.support.triggers import Trigger, hinted


async def import_key(client, key=None, label="Scribe"):
    """Publishes nothing. Put the identity's `name` in a definition's `signing_keys`."""
    action = a.ImportSigningIdentity(seed=(key or KeyPair.generate()).seed, label=label)
    return (await client.send(action)).identity


async def identity_where(client, name, wanted):
    """Waits for the identity to be as `wanted` says. Only hints make it look again."""
    async with watching(client, f"account/{client.account_id}") as watch:
        while True:
            listed = (await client.send(a.ListSigningIdentities())).identities
            if wanted(found := next(each for each in listed if each.name == name)):
                return found
            await hinted(watch, "signing-identity-changed")


async def published(client, name):
    return await identity_where(client, name, lambda identity: not identity.unpublished)


async def mentionable(client, model, **fields):
    """A new agent's key, and the mention trigger that it was given."""
    key = KeyPair.generate()
    agent_id = await create_agent(
        client, model, signing_keys=[(await import_key(client, key)).name], **fields
    )
    [info] = (await client.send(a.ListAgentTriggers(agent_id=agent_id))).triggers
    return key, Trigger(client, await client.send(a.GetAgentTrigger(trigger_id=info.id)))


def mention(key):
    return f"<hm://{key.account_id}>"
