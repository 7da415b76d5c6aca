"""Whom `delegate` can reach."""

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import create_agent, create_session
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    finish,
    offered_in,
    requests_of,
    results_in,
    session_of,
    tree_of,
)
from tests.support.model_server import ToolCall, scripted_model
from tests.support.rosters import edit_settings, subagents_of, with_team
from tests.support.scripts import ScriptRun
from tests.support.sharing import share


@pytest.fixture
def model():
    return scripted_model(names=("scripted", "large"))


@pytest.fixture
async def banker(client, model, agent_id):
    return await create_agent(client, model, name="Banker", system_prompt="You keep the books.", tools=[])


def told(request):
    return offered_in(request)["delegate"]["description"]


@pytest.mark.parametrize("deleted", ["parent", "child"])
async def test_another_agent_works_as_itself(server, client, model, agent_id, session_id, banker, deleted):
    save = ToolCall("write", {"address": "~/memory/sum.md", "content": "4"})
    converse(
        model,
        {
            "Pick": [calling(delegate("Add", agentId=" Banker"), delegate("Add", agentId="nobody")), "Done."],
            "Add": [calling(save), "Four."],
        },
    )
    _, child = await finish(client, session_id, "Pick")
    added, unknown = await results_in(client, session_id)
    assert (added.output["output"], child.agent_id) == ({"text": "Four."}, banker)
    assert unknown.error.startswith("unknown agent 'nobody'. Choose from: ")
    assert "- banker: You keep the books." in told(model.turns[0])
    asked = requests_of(model, "Add")[0]
    assert asked.messages[0]["content"].startswith("You keep the books.")
    assert "web_search" not in offered_in(asked)["call"]["description"]
    assert (await client.send(a.ReadAgentMemoryFile(agent_id=banker, path="sum.md"))).file.content == "4"

    async with server.client() as reader:
        await share(client, agent_id, reader, "reader")
        assert (await reader.send(a.ListSessions(parent_session_id=session_id))).sessions == []

    await client.send(a.DeleteAgent(agent_id=agent_id if deleted == "parent" else banker))
    if deleted == "parent":
        assert [run.id for run in await tree_of(client, child.id)] == [child.id]
    else:
        assert (await session_of(client, session_id)).child_session_count is None


async def test_a_team_bounds_a_turn_that_has_begun_and_its_scripts(server, client, model, session_id, banker):
    path = await edit_settings(server, client, {})

    def activate(_request):
        path.write_text('{"agents": {"teams": {"crew": ["banker", "executor"]}, "activeTeam": "crew"}}')
        return calling(delegate("Judge", agentId="critic"), delegate("Dig"))

    model.script(activate)
    await finish(client, session_id, "Pick")
    refused, _ = await results_in(client, session_id)
    assert refused.error == "'critic' is not in the team 'crew'. Choose from its members: banker, executor."
    assert [each.name for each in await subagents_of(client)] == ["executor"]
    assert "- critic" in told(model.turns[0])
    assert "- critic" not in told(model.turns[-1])

    body = 'return await ctx.delegate({brief: "Judge", agentId: "critic"}).catch((error) => error.message)'
    assert await (await ScriptRun(client, session_id).start(model, body)).output() == refused.error


@pytest.mark.parametrize("role", ["visitor", "writer"])
async def test_other_people_gain_nothing(server, client, model, agent_id, banker, role):
    settings = with_team("banker", "critic") | {"models": {"agents": {"critic": "custom:large"}}}
    await edit_settings(server, client, settings)
    attempts = [delegate("Add", agentId=banker), delegate("Add", agentId="banker"), delegate("Judge")]
    converse(model, {"Pick": [calling(*attempts), "Done."], "Judge": ["Fine."]})
    async with server.client() as other:
        await share(client, agent_id, other, role)
        chat = await create_session(other, agent_id)
        _, child = await finish(other, chat, "Pick")
        by_id, by_name, _ = await results_in(other, chat)
    assert by_id.error.endswith(by_name.error.removeprefix("'banker'"))
    assert "members: critic. Other people" in by_name.error
    assert "banker" not in told(model.turns[0])
    [judging] = requests_of(model, "Judge")
    assert (child.agent_id, judging.body["model"]) == (agent_id, "scripted")
    assert ("write" in offered_in(judging)) == (role == "writer")
