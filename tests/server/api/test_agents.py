"""Agents and their definitions."""

import asyncio

import pytest

from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ProviderConfig
from tests.support.agents_server import (
    PROVIDER,
    create_agent,
    create_session,
    definition,
    provider_for,
    refusal,
)


async def prompt_of(client, agent_id):
    session = a.GetSession(session_id=await create_session(client, agent_id))
    return (await client.send(session)).system_prompt_markdown


async def test_a_definition_comes_back_with_blocks_and_unknown_fields(client, model):
    agent_id = await create_agent(
        client, model, name=" Kit ", system_prompt="# Rules", mood="sunny", tools=[]
    )
    agent = (await client.send(a.GetAgent(agent_id=agent_id))).agent
    kept = agent.definition

    assert (agent.account, agent.access_role) == (client.account_id, "owner")
    assert (kept.name, kept.tools, kept.model_extra) == ("Kit", [], {"mood": "sunny"})
    assert (kept.system_prompt[0].block.type, kept.system_prompt[0].block.text) == ("Heading", "Rules")
    assert (await client.send(a.ListAgents())).agents == [agent]


async def test_markdown_is_reworded_only_when_its_blocks_are_edited(client, model):
    written = "* one\n* two  __bold__"
    agent_id = await create_agent(client, model, system_prompt=written)
    edited = (await client.send(a.GetAgent(agent_id=agent_id))).agent.definition

    edited.name = "Renamed"
    updated = await client.send(a.UpdateAgent(agent_id=agent_id, definition=edited))
    assert updated.agent.definition.name == "Renamed"
    assert (await prompt_of(client, agent_id)).startswith(written)

    edited.system_prompt = to_blocks("Be **bold**.")
    await client.send(a.UpdateAgent(agent_id=agent_id, definition=edited))
    assert (await prompt_of(client, agent_id)).startswith("Be **bold**.")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"name": " "}, "name must not be blank"),
        ({"system_prompt": "\n"}, "prompt must not be blank"),
        ({"system_prompt": []}, "prompt must not be blank"),
        ({"system_prompt": "x" * 70_000}, "64 KiB"),
        ({"system_prompt": "> " * 60 + "deep"}, "levels"),
        ({"model_provider": "Other"}, "no model provider named “Other”"),
        ({"reasoning_level": "high"}, "no reasoning level"),
        ({"thoroughness": "extreme"}, "quick, normal, deep"),
        ({"tools": ["read"] * 33}, "at most 32 tools"),
        ({"metadata": {"note": "x" * 17_000}}, "16 KiB"),
    ],
)
async def test_a_bad_definition_is_refused(client, model, fields, complaint):
    await client.send(provider_for(model))
    refused = await refusal(client, a.CreateAgent(definition=definition(**fields)))
    assert refused.status == 400
    assert complaint in refused.message


async def test_a_reasoning_level_must_suit_the_model(client):
    await client.send(a.SetModelProvider(name=PROVIDER, provider=ProviderConfig(type="openai")))
    assert await client.send(a.CreateAgent(definition=definition("gpt-5.2", reasoning_level="xhigh")))
    refused = await refusal(
        client, a.CreateAgent(definition=definition("gpt-5.2", reasoning_level="minimal"))
    )
    assert "low, medium, high, xhigh" in refused.message


async def test_an_agent_can_be_edited_after_its_provider_has_gone(client, agent_id):
    await client.send(a.DeleteModelProvider(name=PROVIDER))
    updated = await client.send(a.UpdateAgent(agent_id=agent_id, definition=definition(name="Kit")))
    assert updated.agent.definition.name == "Kit"


async def test_racing_creations_with_one_key_make_one_agent(server, client, model):
    await client.send(provider_for(model))
    create = a.CreateAgent(definition=definition(), client_request_id="first")
    [agent_id] = {reply.agent_id for reply in await asyncio.gather(*(client.send(create) for _ in range(10)))}
    assert len((await client.send(a.ListAgents())).agents) == 1

    different = a.CreateAgent(definition=definition(name="Other"), client_request_id="first")
    assert (await refusal(client, different)).status == 409
    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert (await client.send(create)).agent_id == agent_id
    assert (await client.send(a.ListAgents())).agents == []

    async with server.client() as another:
        await another.send(provider_for(model))
        assert (await another.send(create)).agent_id != agent_id


async def test_a_refused_creation_does_not_use_up_its_key(client, model):
    create = a.CreateAgent(definition=definition(), client_request_id="first")
    assert (await refusal(client, create)).status == 400
    await client.send(provider_for(model))
    assert (await client.send(create)).agent_id
