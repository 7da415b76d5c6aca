"""A change of one row costs one row, in reads from the server and in what a browser is sent."""

import asyncio
from contextlib import aclosing, asynccontextmanager
from random import Random

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.health import MEMORY_PATHS
from seed_agents.state.agent.feed import MEMORY_CHANGED, AgentFeed
from seed_agents.state.agent.memory import _add
from seed_agents.state.agent.memory_listing import Listing, current_listing
from seed_agents.state.connections import Server
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.hub import Changes, each_change
from seed_agents.state.long_lists import MOST_STRAYS, LongList, rows_in
from seed_agents_ui.memory import MemoryView
from tests.support.agents_server import definition


@pytest.fixture
def sent(client, monkeypatch):
    """The names of the actions that the client sends."""
    names, send = [], client.send

    async def note(action):
        names.append(type(action).__name__)
        return await send(action)

    monkeypatch.setattr(client, "send", note)
    return names


async def until(feed, condition):
    async with aclosing(each_change(feed.changes, pause=0)) as changes:
        async for _ in changes:
            if condition():
                return


@asynccontextmanager
async def running(feed):
    async with asyncio.TaskGroup() as tasks:
        task = tasks.create_task(feed.run())
        await until(feed, lambda: feed.loaded)
        yield feed
        task.cancel()


async def test_only_the_agent_that_changed_is_read(client, agent_id, session_id, model, sent):
    async with running(ServerFeed(Server(client.address), client, Changes())) as feed:
        assert feed.agents[agent_id].definition.system_prompt == []
        new_id = (await client.send(a.CreateAgent(definition=definition(model.name)))).agent_id
        await until(feed, lambda: new_id in feed.agents)
        await client.send(a.UpdateAgent(agent_id=new_id, definition=definition(model.name, name="Cook")))
        await until(feed, lambda: feed.agents[new_id].definition.name == "Cook")
        await client.send(a.DeleteAgent(agent_id=new_id))
        await until(feed, lambda: list(feed.agents) == [agent_id])
    assert sent.count("ListAgents") == 1
    for action in (a.ListAgents, a.ListSessions):
        [whole], [brief] = [(await client.send(action(without_prompts=each))).agents for each in (None, True)]
        assert whole.definition.system_prompt
        assert brief.definition == whole.definition.model_copy(update={"system_prompt": []})


async def test_memory_is_followed_a_file_at_a_time(client, agent_id, sent):
    async def change(path, content):
        heard, fields = feed.heard[MEMORY_CHANGED], {"agent_id": agent_id, "path": path}
        try:
            if content is not None:
                await client.send(a.WriteAgentMemoryFile(**fields, content=content))
            elif not (await client.send(a.DeleteAgentMemoryFile(**fields))).deleted:
                return
        except Refusal:
            return
        await until(feed, lambda: feed.heard[MEMORY_CHANGED] > heard)

    async with running(AgentFeed(client, agent_id)) as feed:
        await current_listing(feed, [])
        for path, content in (("a/b/c", "1"), ("./a//b/c", "22"), ("b", ""), ("a/b/c", None)):
            await change(path, content)
            await current_listing(feed, [])
        assert sent.count("ListAgentMemory") == 1

        # Files become folders and folders files, between looks too.
        random, view = Random(1), MemoryView(expanded=["a", "b", "a/a", "a/b", "b/a", "b/b"])
        for _ in range(30):
            for _ in range(random.randint(1, 3)):
                path = "/".join(random.choices("ab", k=random.randint(1, 3)))
                await change(path, random.choice([None, "x" * random.randrange(9)]))
            await (afresh := Listing(client, agent_id)).update((1, 0), [], [])
            assert (await current_listing(feed, [])).index.tree(view) == afresh.index.tree(view)


async def test_a_new_file_is_not_read_from_a_server_that_would_send_all_of_it(client, agent_id, sent):
    async with running(AgentFeed(client, agent_id)) as feed:
        others = [each for each in feed.health.extensions if each != MEMORY_PATHS]
        feed.health = feed.health.model_copy(update={"extensions": others})
        await current_listing(feed, [])
        await _add(feed, a.WriteAgentMemoryFile(agent_id=agent_id, path="new", content="1"))
        assert "new" in (await current_listing(feed, [])).index.items
        assert "ReadAgentMemoryFile" not in sent


class Vars(dict):
    get_value = dict.__getitem__


def test_a_long_list_is_sent_whole_only_after_many_changes():
    random, state, rows, resent = Random(1), Vars(rows_held=[]), [f"row {n}" for n in range(100)], 0
    for step in range(120):
        if random.random() < 0.7:
            rows.pop(random.randrange(len(rows)))
        if random.random() < 0.7:
            rows.insert(random.randrange(len(rows)), f"new {step}")
        changed = LongList(rows).vars_in(state, "rows")
        resent += changed["rows_held"] != state["rows_held"]
        state |= changed
        assert rows_in(state, "rows") == rows
        assert sum(isinstance(row, str) for row in state["rows_now"]) <= MOST_STRAYS
    assert resent <= 120 / MOST_STRAYS
    assert LongList([]).vars_in(state, "rows") == {"rows_held": [], "rows_now": []}
