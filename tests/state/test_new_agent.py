from uuid import uuid4

import pytest

from seed_agents.client import Refusal, Unreachable
from seed_agents.protocol import actions as a
from seed_agents.state.signing.new_agent import Creation
from tests.support.agents_server import definition, provider_for


class Faulty:
    """The real client, but the first action of one kind fails, before or after the server has it."""

    def __init__(self, client, kind, error, *, arrives):
        self.client, self.address = client, client.address
        self.kind, self.error, self.arrives = kind, error, arrives

    async def send(self, action):
        if type(action) is not self.kind:
            return await self.client.send(action)
        self.kind = None
        if self.arrives:
            await self.client.send(action)
        raise self.error


@pytest.fixture(autouse=True)
async def _provider(client, model):
    await client.send(provider_for(model))


async def everything(client):
    agents, keys = await client.send(a.ListAgents()), await client.send(a.ListSigningIdentities())
    return agents.agents, keys.identities


async def test_a_refused_agent_leaves_no_key(client):
    with pytest.raises(Refusal):
        await Creation(str(uuid4())).create(client, definition(model_provider="Gone"), with_key=True)
    assert await everything(client) == ([], [])


@pytest.mark.parametrize("second_name", ["Gardener", "Renamed"])
@pytest.mark.parametrize("arrives", [False, True])
@pytest.mark.parametrize("kind", [a.CreateSigningIdentity, a.CreateAgent])
async def test_a_retry_after_a_lost_answer_ends_with_one_agent_and_one_key(
    client, kind, arrives, second_name
):
    creation, faulty = Creation(str(uuid4())), Faulty(client, kind, Unreachable("Lost."), arrives=arrives)
    with pytest.raises(Unreachable):
        await creation.create(faulty, definition(), with_key=True)
    agent_id = await creation.create(faulty, definition(name=second_name), with_key=True)

    [agent], [key] = await everything(client)
    assert (agent.id, agent.definition.signing_keys, agent.definition.name) == (
        agent_id,
        [key.name],
        key.label,
    )


async def test_giving_up_drops_the_key(client):
    creation = Creation(str(uuid4()))
    with pytest.raises(Unreachable):
        faulty = Faulty(client, a.CreateAgent, Unreachable("Lost."), arrives=False)
        await creation.create(faulty, definition(), with_key=True)
    await creation.settle(client)
    assert await everything(client) == ([], [])


async def test_a_server_that_cannot_publish_still_creates_the_agent(client):
    creation, faulty = (
        Creation(str(uuid4())),
        Faulty(client, a.CreateSigningIdentity, Refusal("Down", 502), arrives=False),
    )
    await creation.create(faulty, definition(), with_key=True)
    [agent], keys = await everything(client)
    assert (agent.definition.signing_keys, keys, creation.key_problem) == (None, [], "Down")


async def test_a_second_try_in_another_process_finds_the_same_agent_and_key(client):
    request_id = str(uuid4())
    made = {await Creation(request_id).create(client, definition(), with_key=True) for _ in range(2)}
    assert [len(each) for each in (made, *await everything(client))] == [1, 1, 1]
