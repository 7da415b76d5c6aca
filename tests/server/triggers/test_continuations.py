import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.server.triggers.substitution import substituted
from tests.support.agents_server import create_agent, log_of, session_reaches
from tests.support.delegation import ended, offered_in, run_where
from tests.support.model_server import HttpError
from tests.support.scripts import ScriptRun, script
from tests.support.triggers import Trigger


def running(body, **fields):
    return {"kind": "script", "script": script(body), **fields}


async def memory(client, agent_id, path):
    return (await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path=path))).file.content


async def test_a_chat_can_have_its_own_system_prompt_and_fewer_tools(client, model, agent_id):
    own = {
        "kind": "newThread",
        "systemPrompt": "You sort mail.",
        "includeAgentSystemPrompt": False,
        "tools": [],
    }
    trigger = await Trigger.create(client, agent_id, continuation=own)
    await trigger.post({})
    await session_reaches(client, (await trigger.get()).sessions[0].id, status="idle")
    system = model.turns[0].messages[0]["content"]
    assert system.startswith("You sort mail.") and "Be brief." not in system
    assert "web_search" not in offered_in(model.turns[0])["call"]["description"]


async def test_a_chat_that_fails_is_the_last_error_until_the_next_firing(client, model, agent_id):
    model.script(HttpError(401))
    trigger = await Trigger.create(client, agent_id)
    await trigger.post({})
    reply = await trigger.fired("error")
    assert reply.trigger.last_error == reply.firings[0].error
    assert "key" in reply.trigger.last_error
    await trigger.post({})
    assert (await trigger.fired("created", "error")).trigger.last_error is None


async def test_a_tool_is_called_with_parts_of_the_event_and_no_model(client, model, agent_id):
    arguments = {"address": "~/memory/last.txt", "content": "$event.payload.lines.1"}
    trigger = await Trigger.create(
        client, agent_id, prompt=None, continuation={"kind": "tool", "tool": "write", "input": arguments}
    )
    await trigger.post({"lines": ["first", "$event.type"]})
    assert (await trigger.fired("succeeded")).sessions == []
    assert await memory(client, agent_id, "last.txt") == "$event.type"
    assert model.requests == []


def test_substitution_takes_whole_strings_and_is_bounded():
    event = {"payload": {"list": [1, None], "text": "x" * 60_000}}
    template = {"all": ["$event.payload.list", "$event.no.such"], "gone": "$event.no", "kept": None}
    assert substituted(template, event) == {"all": [[1, None], None], "kept": None}
    for plain in ("$events", "see $event.payload", {"$event": 1}):
        assert substituted(plain, event) == plain
    with pytest.raises(Refusal, match="1 MiB"):
        substituted(["$event"] * 20, event)


@pytest.mark.parametrize(
    ("continuation", "error"),
    [
        ({"kind": "tool", "tool": "nothing"}, "no tool named"),
        ({"kind": "tool", "tool": "web_search", "input": {"query": "x"}, "tools": []}, "not among the tools"),
        (
            {
                "kind": "tool",
                "tool": "execute",
                "input": {"runtime": "python", "code": "1 / 0", "description": "Divide"},
            },
            "by zero",
        ),
        (running("throw new Error('No water.')"), "No water."),
    ],
)
async def test_a_failure_is_recorded_and_can_open_a_chat(client, model, agent_id, continuation, error):
    trigger = await Trigger.create(client, agent_id, continuation=continuation)
    await trigger.post({})
    reply = await trigger.fired("error")
    assert error in reply.trigger.last_error
    assert reply.sessions == []

    await trigger.update(continuation=continuation | {"onFailure": "thread"})
    await trigger.post({})
    [session] = (await trigger.fired("escalated", "error")).sessions
    await session_reaches(client, session.id, status="idle")
    assert error in model.turns[0].messages[-1]["content"]


async def test_a_script_gets_the_event_and_can_delegate_wait_and_start_anew(client, model, agent_id):
    model.script("Pears.")
    body = """
    if (input.event) {
      const {text} = await ctx.delegate({brief: "Name a fruit."});
      const {payload} = await ctx.waitForEvent({signal: "go"});
      const all = [input.event.payload.n, input.input, input.trigger.name, text, payload];
      return ctx.continueAsNew({all});
    }
    await ctx.call("write", {address: "~/memory/out.txt", content: input.all.join(" ")});"""
    trigger = await Trigger.create(client, agent_id, continuation=running(body, input="given"))
    await trigger.post({"n": 7})
    run_id = (await trigger.fired("running")).firings[0].run_id
    await run_where(client, run_id, lambda run: run.wait and run.wait.reason == "event")
    await client.send(a.SignalRun(run_id=run_id, signal="go", payload="now"))
    await trigger.fired("succeeded")
    assert await memory(client, agent_id, "out.txt") == "7 given Watering Pears. now"
    [child] = (await client.send(a.ListSessions(agent_id=agent_id))).sessions
    assert (await log_of(client, child.id))[0].content == "Name a fruit."


async def test_a_waiting_script_ends_when_canceled_or_when_its_trigger_is_deleted(client, agent_id):
    waits = running("await ctx.waitForEvent({})", onFailure="thread")
    trigger = await Trigger.create(client, agent_id, continuation=waits)
    for _ in range(2):
        await trigger.post({})
    second, first = (await trigger.fired("running", "running")).firings
    await client.send(a.CancelRun(run_id=first.run_id))
    assert (await trigger.fired("running", "error")).sessions == []
    await client.send(a.DeleteAgentTrigger(trigger_id=trigger.id))
    assert (await ended(client, second.run_id)).status == "canceled"


async def test_a_wake_signals_a_waiting_script_of_its_own_agent_only(client, model, agent_id, session_id):
    wake = {"kind": "wake", "signal": "paid"}
    trigger = await Trigger.create(client, agent_id, continuation=wake)
    elsewhere = await Trigger.create(client, await create_agent(client, model), continuation=wake)
    other_run = await Trigger.create(client, agent_id, continuation=wake | {"runId": "another"})
    run = await ScriptRun(client, session_id).start(model, 'return await ctx.waitForEvent({signal: "paid"})')
    await run.parked(reason="event")
    for each in (elsewhere, other_run):
        await each.post({})
        await each.fired("no-listener")
    for amount in (5, 6):
        await trigger.post({"amount": amount})
    await trigger.fired("no-listener", "delivered")
    output = await run.output()
    assert (output["source"], output["signal"], output["payload"]["payload"]) == (
        "trigger",
        "paid",
        {"amount": 5},
    )
