"""Making definitions, giving them models, and spawning them."""

import json
from collections import Counter

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ModelChoice
from seed_agents.protocol.runs import THOROUGHNESS
from seed_agents.protocol.teams import SUBAGENTS_CHANGED
from tests.support.agents_server import PROVIDER, create_agent, create_session, message, refusal, watching
from tests.support.approving import ask_first, asking
from tests.support.delegation import calling, converse, delegate, ended, finish, offered_in, results_in
from tests.support.model_server import Gate, HttpError, Reply, ToolCall, scripted_model
from tests.support.rosters import (
    definitions_of,
    edit_settings,
    hinted,
    new_project,
    roster_of,
    spawned,
    subagents_of,
    with_team,
)
from tests.support.running_code import execute
from tests.support.scripts import ScriptRun, by_brief

POET = {
    "name": "Poet",
    "description": "Writes verse.",
    "prompt": "You rhyme.",
    "tools": ["execute", "search"],
}


@pytest.fixture
def model():
    return scripted_model(names=("scripted", "small", "large"))


async def generate(client, **fields):
    return (await client.send(a.GenerateDefinition(purpose="Write verse", **fields))).definition


async def test_a_sentence_becomes_an_agent_that_replaces_nothing(server, client, model, agent_id):
    model.title = f"Here it is {{as asked}}:\n```json\n{json.dumps(POET)}\n```"
    first, second, named = [
        await generate(client),
        await generate(client),
        await generate(client, handle="My Bard"),
    ]
    assert [(each.name, each.handle) for each in (first, second, named)] == [
        ("poet", None),
        ("poet-2", None),
        ("my-bard", "my-bard"),
    ]
    assert (first.description, first.tools, first.model.step) == ("Writes verse.", ["search"], "fallback")
    for taken in ("my bard", "poet", "critic"):
        assert (await refusal(client, a.GenerateDefinition(purpose="Again", handle=taken))).status == 409
    assert len(model.titles) == 3
    model.title = "I would rather not."
    assert "did not answer" in (await refusal(client, a.GenerateDefinition(purpose="Again"))).message

    await edit_settings(server, client, with_team("my-bard", first.id))
    await client.send(a.SetAgentHandle(agent_id=named.id, handle="skald"))
    await client.send(a.DeleteAgent(agent_id=first.id))
    assert [each.name for each in (await roster_of(client)).teams[0].members] == ["skald"]


async def test_the_resolved_model_is_the_one_that_runs(client, model, agent_id):
    project = (await new_project(client)).id
    small = ModelChoice(provider=PROVIDER, model="small")
    await client.send(a.SetModelProfile(name="Cheap", choice=small, scope="account"))
    await client.send(a.AssignModel(model="cheap", scope="account"))
    await client.send(a.AssignModel(definition="Gardener", model=f"{PROVIDER}:large", project_id=project))
    assert "unknown model 'dear'" in (await refusal(client, a.AssignModel(model="dear"))).message
    chips = {name: each.model for name, each in (await definitions_of(client, project)).items()}
    assert (chips["critic"].step, chips["critic"].source, chips["critic"].profile) == (
        "default",
        "account",
        "cheap",
    )
    assert (chips["gardener"].model, chips["gardener"].step) == ("large", "assignment")
    assert (await definitions_of(client))["gardener"].model.step == "definition"

    converse(model, {"Pick": [calling(delegate("Judge", agentId="critic")), "Done."], "": ["Fine."]})
    chat = await create_session(client, agent_id, project_id=project)
    await finish(client, chat, "Pick")
    assert (await client.send(a.GetSession(session_id=chat))).assigned_model.model == "large"
    await spawned(client, "gardener", "Dig", project_id=project)
    await spawned(client, "gardener", "Dig")
    await spawned(client, "gardener", "Dig", project_id=project, model="cheap")
    await client.send(a.UpdateSession(session_id=chat, model_override=small))
    await client.send(message(chat, "More"))
    ran = [request.body["model"] for request in model.turns]
    assert ran == ["large", "small", "large", "large", "scripted", "small", "small"]


async def test_a_refused_spawn_says_why_and_starts_nothing(server, client, model):
    async def why(definition, task="Dig", **fields):
        return (await refusal(client, a.SpawnSubagent(definition=definition, task=task, **fields))).message

    assert "no model" in await why("critic")
    await create_agent(client, model)
    assert (await why("x", " ", model="y")).startswith("unknown model 'y'")
    assert "empty" in await why("x", " ")
    assert (await why("x")).startswith("unknown agent 'x'. Choose from: explore, ")
    await edit_settings(server, client, with_team("critic", "gardener"))
    assert (
        await why("executor")
        == "'executor' is not in the team 'crew'. Choose from its members: critic, gardener."
    )
    assert "is a team, not an agent" in await why("crew")
    assert await subagents_of(client) == []


async def test_subagents_are_listed_live_from_every_session(client, model, agent_id, session_id):
    gate = Gate()
    converse(
        model,
        {
            "Slow": [Reply("First.\nLast.", gate=gate)],
            "Pick": [calling(delegate("Fail")), "Done."],
            "Fail": [HttpError(400, "No such soil.")],
        },
    )
    slow = await client.send(a.SpawnSubagent(task="Slow"))
    await gate.wait_async()
    assert "already working" in (await refusal(client, a.SpawnSubagent(task="Slow"))).message
    await finish(client, session_id, "Pick")
    page = await client.send(a.ListSubagents(limit=1))
    [failed], [running] = page.subagents, await subagents_of(client, cursor=page.next_cursor)
    assert (failed.name, failed.state, failed.parent_session_id) == ("gardener", "error", session_id)
    assert "No such soil" in failed.result
    assert (running.name, running.task, running.state) == ("executor", "Slow", "running")

    async with watching(client, f"account/{client.account_id}") as watch:
        gate.release()
        await watch.until(hinted(SUBAGENTS_CHANGED))
    await ended(client, slow.run_id)
    done = (await subagents_of(client))[1]
    assert (done.state, done.reason, done.last_line, done.result) == (
        "done",
        "complete",
        "Last.",
        "First.\nLast.",
    )
    assert done.usage.total > 0
    assert slow.agent_id not in {each.id for each in (await roster_of(client)).definitions}
    assert await subagents_of(client, project_id=(await new_project(client)).id) == []


async def test_subagents_past_the_width_are_queued_until_a_place_is_free(client, model, session_id):
    gate, width = Gate(), THOROUGHNESS["quick"].width
    await client.send(a.UpdateSession(session_id=session_id, thoroughness="quick"))
    model.default = by_brief(Dig=Reply("Dug.", gate=gate))
    body = f"return Promise.all([...Array({width + 1})].map(() => ctx.delegate({{brief: 'Dig'}})))"
    run = await ScriptRun(client, session_id).start(model, body)
    await run.parked(reason="children")
    assert Counter(each.state for each in await subagents_of(client)) == {"running": width, "queued": 1}
    gate.release()
    await run.output()
    assert {each.state for each in await subagents_of(client)} == {"done"}


async def test_a_reading_role_changes_nothing_and_reports_when_its_rounds_are_spent(client, model, agent_id):
    look = ToolCall("read", {"address": "~/memory/"})
    model.script(calling(ToolCall("write", {"address": "~/memory/a", "content": "a"}), delegate("Write it")))
    model.default, model.title = calling(look), calling(look, text="So far, nothing.")
    run = await spawned(client, "explore", "Look")
    assert offered_in(model.turns[0]).keys() == {"read", "call", "status", "plan"}
    wrote, delegated, *_, late = await results_in(client, run.session_id)
    assert "only reads" in wrote.error
    assert "only reads" in delegated.error
    assert "used up its rounds" in late.error
    assert (len(model.turns), len(model.titles)) == (8, 1)
    [row] = await subagents_of(client)
    assert (row.state, row.reason, row.result) == ("done", "budget", "So far, nothing.")


async def test_a_role_can_be_made_to_ask_before_it_is_first_spawned(client, model, agent_id):
    host = (await client.send(a.OpenRolesAgent())).agent_id
    await ask_first(client, host, "execute")
    model.script(calling(execute("1")))
    reply = await client.send(a.SpawnSubagent(task="Count"))
    await asking(client, reply.run_id)
    [row] = await subagents_of(client)
    assert (row.agent_id, row.state, row.last_line) == (host, "running", "Needs you: Approve execute?")
    await client.send(a.CancelRun(run_id=reply.run_id))
    assert (await subagents_of(client))[0].last_line == "Using execute"
