import json

import pytest

from seed_agents.client import Refusal
from seed_agents.client.completion import completions, offers_in
from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from seed_agents.protocol.teams import ROSTER_CHANGED
from tests.support.agents_server import (
    create_agent,
    create_session,
    log_of,
    message,
    refusal,
    session_reaches,
    watching,
)
from tests.support.pipelines import command
from tests.support.sharing import share
from tests.support.triggers import Trigger

SPELLER = json.dumps({"name": "Speller", "description": "Finds *typos* [now](x).", "prompt": "Check it."})


async def names_in(client):
    return [each.name for each in (await client.send(a.GetRoster())).definitions if not each.built_in]


async def test_a_command_is_answered_once_and_the_model_never_reads_it(client, model, session_id):
    sent = message(session_id, " /Team CREATE “Docs”  executor, Critic", client_message_id="once")
    first, again = await client.send(sent), await client.send(sent)
    await client.send(message(session_id, "/team use nobody"))
    await client.send(message(session_id, "/etc/hosts is what?"))

    typed, answer, _, refused, *_ = await log_of(client, session_id)
    assert first == again and first.assistant_event_id
    assert [each.meta.command for each in (typed, answer, refused)] == ["typed", "done", "failed"]
    assert answer.actor == "system" and "**docs**" in answer.content and "critic (review)" in answer.content
    assert "unknown team 'nobody'" in refused.content
    [turn] = model.turns
    assert [each["content"] for each in turn.messages[1:]] == ["/etc/hosts is what?"]

    assert "**docs** (project, in use)" in "".join(
        [text async for text in client.ask(session_id, "/team list")]
    )
    with pytest.raises(Refusal, match="Usage"):
        await anext(client.ask(session_id, "/team use"))


async def test_teams_belong_to_the_project_of_the_chat_or_the_one_named(client, agent_id):
    project = (await client.send(a.CreateProject(name="Orchard"))).project.id
    inside = await create_session(client, agent_id, project_id=project)

    assert (await command(client, "/team create docs executor gardener", session_id=inside)).ok
    assert len(await log_of(client, inside)) == 2
    assert "docs" not in (await command(client, "/team list")).text
    assert "No team is in use" in (await command(client, "/team use NONE", project_id=project)).text

    offered = await offers_in(client, project)
    for line, expected in {
        "/AGENT  d": [],
        "/agent d": ["/agent delete "],
        "/agent delete ": ["gardener"],
        "/team d": ["/team delete ", 'docs "'],
        "/team use ": ["docs", "none"],
        "/team create g": [],
        "/team create x executor ex": ["explore", "explorer"],
    }.items():
        assert sorted(text for _, text, _ in completions(line, offered)) == expected, line

    assert (await command(client, "/team delete Docs", project_id=project)).ok
    assert "docs" not in (await command(client, "/team list", session_id=inside)).text


async def test_an_agent_is_made_once_announced_and_deleted_with_its_files(server, client, model, session_id):
    model.title = SPELLER
    create = a.RunCommand(
        text="/agent create checks my spelling", session_id=session_id, client_request_id="1"
    )
    async with watching(client, f"account/{client.account_id}") as watch:
        created = await client.send(create)
        await watch.until(lambda it: isinstance(it, AccountChanged) and it.value.reason == ROSTER_CHANGED)
    assert created == await client.send(create)
    assert created.text == r"Created **speller**: Finds \*typos\* \[now](x)."
    assert await names_in(client) == ["gardener", "speller"]
    assert "**speller**" in (await command(client, "/agent list")).text

    [made] = [
        each for each in (await client.send(a.ListAgents())).agents if each.definition.name == "Speller"
    ]
    await client.send(a.WriteAgentMemoryFile(agent_id=made.id, path="words.md", content="pear"))
    assert list(server.data_dir.rglob(made.id))
    assert "built in" in (await command(client, "/agent delete executor")).text
    assert not (await command(client, "/agent delete gardener", session_id=session_id)).ok
    await client.send(message(session_id, "/agent delete Speller"))
    assert await names_in(client) == ["gardener"]
    assert not list(server.data_dir.rglob(made.id))

    model.title = "I would rather not."
    failed = await command(client, "/agent create anything", session_id=session_id)
    assert not failed.ok and "did not answer with a definition" in failed.text


@pytest.mark.parametrize("role", ["writer", "visitor"])
async def test_only_the_owner_can_run_one(server, client, model, role):
    agent_id = await create_agent(client, model)
    async with server.client() as other:
        await share(client, agent_id, other, role)
        session_id = await create_session(other, agent_id)
        refused = await refusal(other, message(session_id, "/agent list"))
        assert (refused.status, await log_of(other, session_id)) == (403, [])


@pytest.mark.parametrize("role", ["visitor", "reader"])
async def test_the_action_logs_nothing_where_others_would_read_it(server, client, agent_id, session_id, role):
    async with server.client() as other:
        await share(client, agent_id, other, role)
        chat = await create_session(other, agent_id) if role == "visitor" else session_id
        reply = await command(client, "/team create crew critic", session_id=chat)
        assert "now in use" in reply.text
        assert await log_of(other, chat) == []


async def test_a_trigger_runs_none(client, model, agent_id, session_id):
    source = {"type": "run-completed", "titleMatch": "Hello"}
    trigger = await Trigger.create(client, agent_id, source, prompt="/team create crew critic")
    await client.send(message(session_id, "Hello"))
    [firing] = (await trigger.fired("created")).firings
    await session_reaches(client, firing.session_id, status="idle")
    assert model.turns[-1].messages[-1]["content"].startswith("/team create crew critic")
    assert (await client.send(a.GetRoster())).teams == []
