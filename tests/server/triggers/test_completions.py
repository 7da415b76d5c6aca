from seed_agents.protocol import actions as a
from seed_agents.server.triggers.completions import LONGEST_CHAIN
from tests.support.agents_server import create_agent, create_session, message, refusal, watching
from tests.support.delegation import calling, converse, delegate, finish, move
from tests.support.model_server import HttpError
from tests.support.scripts import ScriptRun
from tests.support.triggers import Trigger

QUIET = {"kind": "wake", "signal": "nobody"}


def completed(**fields):
    return {"type": "run-completed", **fields}


async def all_quiet(client, agent_id):
    """The agent's sessions, once none works. A firing shares the transaction of the ending that caused it."""
    async with watching(client, f"agents/{agent_id}") as watch:
        while True:
            sessions = (await client.send(a.ListSessions(agent_id=agent_id))).sessions
            if all(session.status != "streaming" for session in sessions):
                return sessions
            await watch.until_session(status="idle")


async def summaries(trigger):
    return sorted(firing.activity_summary for firing in (await trigger.get()).firings)


async def test_runs_are_matched_by_agent_status_and_title(server, client, model, agent_id, session_id):
    watcher = await create_agent(client, model)
    sources = [
        completed(),
        completed(agentId=watcher),
        completed(status="failed"),
        completed(titleMatch="PEAR"),
    ]
    anything, own, failed, titled = [
        await Trigger.create(client, watcher, s, continuation=QUIET) for s in sources
    ]
    converse(
        model,
        {
            "Go": [calling(delegate("Look.", title="Pears")), "Done."],
            "Look": ["Ripe."],
            "Fail": [HttpError(401)],
        },
    )
    await finish(client, session_id, "Go")
    await refusal(client, message(await create_session(client, agent_id), "Fail"))
    async with server.client() as stranger:
        await stranger.send(
            message(await create_session(stranger, await create_agent(stranger, model)), "Look")
        )

    assert await summaries(anything) == ["“Fail” failed", "“Go” succeeded"]
    assert await summaries(own) == []
    assert await summaries(failed) == ["“Fail” failed"]
    assert await summaries(titled) == ["“Pears” succeeded"]


async def test_triggers_that_feed_each_other_stop(client, agent_id, session_id):
    for name in ("A", "B"):
        await Trigger.create(client, agent_id, completed(), name=name)
    await client.send(message(session_id, "Go"))
    titles = [each.title for each in await all_quiet(client, agent_id) if each.started_by_trigger]
    assert sorted(titles) == ["A", "A", "B", "B"]


async def test_a_chain_ends_after_eight_hops(client, agent_id, session_id):
    for hop in range(LONGEST_CHAIN + 1):
        await Trigger.create(client, agent_id, completed(titleMatch=f"hop {hop}"), name=f"hop {hop + 1}")
    await client.send(message(session_id, "hop 0"))
    assert len(await all_quiet(client, agent_id)) == 1 + LONGEST_CHAIN


async def test_moving_to_a_new_chat_does_not_escape_the_guard(client, model, agent_id, session_id):
    trigger = await Trigger.create(client, agent_id, completed())
    converse(model, {"": ["Done."], "Check": [calling(move())]})
    await client.send(message(session_id, "Go"))
    assert len(await all_quiet(client, agent_id)) == 3
    assert await summaries(trigger) == ["“Go” succeeded"]


async def test_deleting_a_busy_agent_leaves_no_work_of_its_triggers(client, model, agent_id, session_id):
    await Trigger.create(client, agent_id, completed(status="canceled"))
    run = await ScriptRun(client, session_id).start(model, "await ctx.waitForEvent({})")
    await run.parked(reason="event")
    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert (await client.send(a.ListSessions())).sessions == []
    assert len(model.turns) == 1
