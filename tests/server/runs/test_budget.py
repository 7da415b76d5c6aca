"""Run trees that spend their budget, on a server that allows 4 rounds and 1,000 tokens."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from tests.support.agents_server import AgentsServer, create_session, log_of, message, watching
from tests.support.delegation import calling, converse, delegate, ended, run_where, session_of, start, tree_of
from tests.support.model_server import ToolCall
from tests.support.scripts import script
from tests.support.sharing import share

LOOK = ToolCall("read", {"address": "~/self"})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with AgentsServer(tmp_path_factory.mktemp("budget"), max_tool_rounds=4, max_run_tokens=1000) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


async def paused(client, root_id, depth=0, label=""):
    def matches(run):
        return (
            run.depth == depth and run.wait and run.wait.reason == "budget-pause" and label in run.wait.label
        )

    return await run_where(client, root_id, matches)


async def resume(client, run_id, signal="resume"):
    return (await client.send(a.SignalRun(run_id=run_id, signal=signal))).delivered


async def test_each_signal_buys_one_more_budget(client, model, session_id):
    model.default = calling(LOOK)
    root_id = await start(client, session_id, "Go")
    assert (await paused(client, root_id)).wait.label == "Paused after 4 rounds and 76 tokens"
    assert await resume(client, root_id, "anything")
    await paused(client, root_id, label="8 rounds and 152 tokens")
    assert len(model.turns) == 8

    model.default = "Done."
    assert await resume(client, root_id)
    assert (await ended(client, root_id)).status == "succeeded"
    assert not await resume(client, root_id)


async def test_a_childs_tokens_count_and_a_pause_survives_a_kill(server, client, model, session_id):
    model.script(calling(delegate("Read it all")), calling(text="Long.", input_tokens=2000), "Done.")
    root_id = await start(client, session_id, "Go")
    await paused(client, root_id, label="2,026 tokens")
    server.kill()
    await asyncio.to_thread(server.start)

    assert (await session_of(client, session_id)).waiting_on_person.run_id == root_id
    assert len(model.turns) == 2
    await resume(client, root_id)
    await ended(client, root_id)
    assert (await log_of(client, session_id))[-1].content == "Done."


@pytest.mark.parametrize("depth", [0, 1])
async def test_children_share_the_budget_and_resume_together(client, model, session_id, depth):
    converse(model, {"Go": [calling(*[delegate("Leaf")] * 5), "Done."], "Leaf": ["Yes."]})
    root_id = await start(client, session_id, "Go")
    await run_where(client, root_id, lambda run: run.wait and run.wait.pending_children == 2)
    assert len(model.turns) == 4

    await paused(client, root_id)
    assert await resume(client, (await paused(client, root_id, depth)).id)
    await ended(client, root_id)
    assert {run.status for run in await tree_of(client, root_id)} == {"succeeded"}
    assert len(model.turns) == 7


@pytest.mark.parametrize("ending", ["resume", "stop"])
async def test_every_list_says_who_waits_for_a_person(client, model, agent_id, session_id, ending):
    converse(model, {"Go": [calling(delegate("Leaf")), "Done."], "Leaf": [calling(LOOK)] * 3 + ["Yes."]})

    def hint(waiting):
        return lambda frame: (
            isinstance(frame, AccountChanged)
            and frame.value.session_id == session_id
            and bool(frame.value.session.waiting_on_person) == waiting
        )

    async with watching(client, f"agents/{agent_id}") as watch:
        root_id = await start(client, session_id, "Go")
        await watch.until(hint(True))
        listed = (await client.send(a.ListSessions(agent_id=agent_id))).sessions
        assert [(each.status, each.waiting_on_person.reason) for each in listed] == [
            ("idle", "budget-pause")
        ] * 2
        if ending == "stop":
            await client.send(a.StopSession(session_id=session_id))
        else:
            await resume(client, root_id)
        await ended(client, root_id)
        await watch.until(hint(False))
    listed = (await client.send(a.ListSessions(agent_id=agent_id))).sessions
    assert [each.waiting_on_person for each in listed] == [None, None]
    assert "waiting-on-person" in (await client.health()).extensions


async def test_a_script_that_keeps_starting_over_is_paused(client, model, session_id):
    model.script(calling(ToolCall("delegate", {"script": script("await ctx.continueAsNew({})")})))
    root_id = await start(client, session_id, "Go")
    await paused(client, root_id, depth=1, label="4 rounds")
    await resume(client, (await paused(client, root_id)).id)
    await paused(client, root_id, depth=1, label="8 rounds")


async def test_a_new_message_has_a_budget_of_its_own(client, model, session_id):
    model.script(*[calling(LOOK)] * 4, "Still here.", "Finished.")
    root_id = await start(client, session_id, "Go")
    assert (await client.send(message(session_id, "Are you there?"))).assistant_event_id
    assert (await session_of(client, session_id)).waiting_on_person.run_id == root_id

    await resume(client, root_id)
    await ended(client, root_id)
    assert model.turns[-1].messages[-1]["role"] == "user"
    assert (await log_of(client, session_id))[-1].content == "Finished."


async def test_a_visitor_who_could_not_resume_is_told_and_can_go_on(server, client, model, agent_id):
    converse(model, {"Go": [calling(delegate("Leaf")), "Done."], "Leaf": [calling(LOOK)]})
    async with server.client() as visitor:
        await share(client, agent_id, visitor, "visitor")
        session_id = await create_session(visitor, agent_id)
        root_id = await start(visitor, session_id, "Go")
        await ended(visitor, root_id)
        assert [run.error.code for run in await tree_of(visitor, root_id)] == ["budget-spent"] * 2
        assert "more work than one message may" in (await log_of(visitor, session_id))[-1].message
        await visitor.send(message(session_id, "Less, then."))
        assert (await log_of(visitor, session_id))[-1].content == "Done."
