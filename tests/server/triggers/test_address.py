import json

from seed_agents.protocol import actions as a
from seed_agents.server.triggers.guide import GUIDE
from tests.support.agents_server import create_agent, create_session, session_reaches
from tests.support.delegation import calling, converse, delegate, finish, results_in
from tests.support.rosters import new_project
from tests.support.tool_calls import read, write
from tests.support.triggers import WEBHOOK, Trigger, scheduled


def saving(name, **fields):
    return write(f"~/triggers/{name}", json.dumps(fields))


async def results_of(client, model, session_id, *calls):
    model.script(*map(calling, calls))
    await finish(client, session_id, "Go")
    return await results_in(client, session_id)


async def triggers_of(client, agent_id):
    return {each.name: each for each in (await client.send(a.ListAgentTriggers(agent_id=agent_id))).triggers}


async def test_a_trigger_works_in_the_project_that_it_was_written_in(client, model, agent_id):
    project = await new_project(client)
    chat = await create_session(client, agent_id, project_id=project.id)
    hook = await Trigger.create(client, agent_id, name="Hook")
    script = "export default async (input, ctx) => ctx.delegate({brief: 'Pears?'})"
    for continuation in ({"kind": "newThread"}, {"kind": "script", "script": script}):
        results = await results_of(client, model, chat, saving("Hook", continuation=continuation))
        assert results[-1].error is None
        await hook.post({})
        await hook.until(lambda reply: reply.firings[0].status != "running")
        # A chat that is still at work would take the model's next lines.
        for session in (await client.send(a.ListSessions(agent_id=agent_id))).sessions:
            await session_reaches(client, session.id, status="idle")
    inside = (await client.send(a.ListSessions(project_id=project.id))).sessions
    assert [firing.error for firing in (await hook.get()).firings] == [None, None]
    assert len(inside) == 3


async def test_an_agent_writes_reads_changes_and_deletes_its_triggers(client, model, agent_id, session_id):
    await Trigger.create(client, await create_agent(client, model), name="Another agent's")
    hook = await Trigger.create(client, agent_id, name="Hook")
    results = await results_of(
        client,
        model,
        session_id,
        read("~/tools/write/triggers"),
        write("~/triggers/Morning list.json", GUIDE.splitlines()[1]),
        saving("morning LIST", enabled=False),
        saving("Soon", source=scheduled(kind="once", runAt="2200-01-01T09:00+02:00"), prompt="Ring."),
        saving("Own runs", source={"type": "run-completed"}, continuation={"kind": "wake", "signal": "x"}),
        read("~/triggers/Hook"),
        write(f"~/triggers/{hook.id}", delete=True),
        read("~/triggers"),
    )
    assert [result.error for result in results] == [None] * 8
    assert json.loads(results[5].output["content"])["prompt"] == "Check the list."
    assert hook.secret not in str(results)
    assert [each["name"] for each in results[-1].output["triggers"]] == ["Morning list", "Soon", "Own runs"]
    saved = await triggers_of(client, agent_id)
    assert (saved["Morning list"].enabled, saved["Morning list"].source.schedule.time_of_day) == (
        False,
        "08:15",
    )
    assert saved["Soon"].next_fire_at == 7_258_143_600_000
    assert saved["Own runs"].source.agent_id == agent_id


async def test_mistakes_say_what_to_do(client, model, agent_id, session_id):
    other = await create_agent(client, model)
    theirs = await Trigger.create(client, other)
    for _ in range(2):
        await Trigger.create(client, agent_id, name="Twin")
    mistakes = {
        "as JSON": write("~/triggers/x", "every day"),
        "only these fields": saving("x", when="daily"),
        "name in the address": saving("", enabled=True),
        "has passed": saving("x", source=scheduled(kind="once", runAt="2020-01-01T09:00Z"), prompt="x"),
        "an offset": saving("x", source=scheduled(kind="once", runAt="2200-01-01T09:00"), prompt="x"),
        "Only the agent's owner": saving("x", source={"type": "run-completed", "agentId": other}, prompt="x"),
        "Use an id": write("~/triggers/Twin", delete=True),
        "no trigger with that name": read(f"~/triggers/{theirs.id}"),
    }
    results = await results_of(client, model, session_id, *mistakes.values())
    for words, result in zip(mistakes, results, strict=True):
        assert words in result.error
    assert list(await triggers_of(client, agent_id)) == ["Twin"]


async def test_a_narrowed_run_gains_no_tools_by_writing_a_trigger(client, model, agent_id, session_id):
    await Trigger.create(client, agent_id, name="Old")
    code = {
        "kind": "tool",
        "tool": "execute",
        "input": {"runtime": "python", "code": "1"},
        "tools": ["execute"],
    }
    attempts = calling(
        saving("Code", source=WEBHOOK, continuation=code),
        saving("Old", prompt="Run some code."),
        saving("Wake", source=WEBHOOK, continuation={"kind": "wake", "signal": "approve"}),
    )
    converse(
        model, {"Go": [calling(delegate("Try.", tools=["web_search"])), "OK."], "Try": [attempts, "OK."]}
    )
    await finish(client, session_id, "Go")
    saved = await triggers_of(client, agent_id)
    assert {name: each.continuation.tools for name, each in saved.items()} == {
        "Code": [],
        "Old": ["web_search"],
    }

    trigger = Trigger(client, await client.send(a.GetAgentTrigger(trigger_id=saved["Code"].id)))
    await trigger.post({})
    assert "not among the tools" in (await trigger.fired("error")).trigger.last_error
