from seed_agents.protocol import actions as a
from tests.support.agents_server import create_agent, create_session, message, refusal
from tests.support.sharing import share
from tests.support.triggers import Trigger, creating


async def test_writers_see_the_secret_members_the_history_and_visitors_neither(server, client, agent_id):
    trigger = await Trigger.create(client, agent_id, continuation={"kind": "tool", "tool": "nothing"})
    await trigger.post({})
    await trigger.fired("error")
    for role, secret, history in [("writer", trigger.secret, 1), ("reader", None, 1), ("visitor", None, 0)]:
        async with server.client() as other:
            await share(client, agent_id, other, role)
            reply = await other.send(a.GetAgentTrigger(trigger_id=trigger.id))
            [listed] = (await other.send(a.ListAgentTriggers(agent_id=agent_id))).triggers
        assert (reply.webhook_secret, len(reply.firings)) == (secret, history)
        assert bool(reply.trigger.last_error) == bool(listed.last_error) == bool(history)


async def test_a_writer_cannot_watch_the_owners_other_agents(server, client, model, agent_id):
    source = {"type": "run-completed"}
    async with server.client() as writer:
        await share(client, agent_id, writer, "writer")
        assert (await writer.send(creating(agent_id, source))).trigger.source.agent_id == agent_id
        other = source | {"agentId": await create_agent(client, model)}
        assert (await refusal(writer, creating(agent_id, other))).status == 403


async def test_a_visitors_chat_fires_nothing(server, client, agent_id):
    trigger = await Trigger.create(client, agent_id, {"type": "run-completed"})
    async with server.client() as visitor:
        await share(client, agent_id, visitor, "visitor")
        await visitor.send(message(await create_session(visitor, agent_id), "Hello"))
    assert (await trigger.get()).firings == []
