"""What a channel's turn asks for, however the work is passed on."""

from seed_agents.protocol import actions as a
from seed_agents.server.channels.asking import ON_THE_SITE
from tests.support.agents_server import create_agent, session_reaches
from tests.support.approving import answer, asking
from tests.support.delegation import calling, converse, delegate, move
from tests.support.model_server import HttpError, ToolCall
from tests.support.running_code import execute
from tests.support.scripts import script
from tests.support.tool_calls import own_tool, write
from tests.support.triggers import Trigger

PUBLISH = write("hm://somewhere/notes", "Hello")


async def test_a_continuation_its_retry_a_child_and_a_script_all_ask(gateway, bot, client, model):
    await gateway.bind()
    model.script(calling(move()), HttpError(400))
    saves = f"return await ctx.call('write', {own_tool('x', 'pass').arguments}).catch((error) => error.code)"
    work = (
        calling(delegate("Leaf", agentId="executor")),
        calling(ToolCall("delegate", {"script": script(saves)})),
    )
    converse(
        model,
        {"[From the system": [calling(PUBLISH), *work, "Over."], "Leaf": [calling(execute("1")), "No."]},
    )
    bot.say("Go")
    bot.until(lambda: bot.posts)
    moved_to = (await gateway.binding()).session_id
    await session_reaches(client, moved_to, status="error")
    await client.send(a.RetrySession(session_id=moved_to))
    root_id = (await client.send(a.ListRuns(session_id=moved_to))).runs[0].id
    for expected in ((0, "agent", "write"), (1, "agent", "execute"), (1, "workflow", "write")):
        run = await asking(client, root_id)
        assert (run.depth, run.kind, run.approvals[0].tool) == expected
        assert await answer(client, run, approve=False)


async def test_silence_denies_a_turn_and_the_trigger_that_it_sets_off(
    gateway, bot, client, server, model, agent_id
):
    settings = server.data_dir / "projects" / client.account_id / "settings.json"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text('{"approvals": {"timeoutSec": 0.2}}')
    runs_code = {"kind": "tool", **execute("1").arguments}
    trigger = await Trigger.create(client, agent_id, {"type": "run-completed"}, continuation=runs_code)
    await gateway.bind()
    model.script(calling(execute("1")), "Gave up.")
    bot.say("Go")
    bot.reads("Gave up.")
    assert "Nobody answered in time" in model.turns[1].messages[-1]["content"]
    assert "Nobody answered in time" in (await trigger.fired("error")).firings[0].error

    await client.send(a.SetAskFirst(agent_id=agent_id, in_channels=False))
    await trigger.update(enabled=False)
    model.script(calling(execute("print(6 * 7)")), "Ran.")
    bot.say("Again")
    bot.reads("Ran.")
    assert "42" in model.turns[-1].messages[-1]["content"]


async def test_the_owners_other_agents_are_neither_reached_nor_shown(gateway, bot, client, model, agent_id):
    banker = await create_agent(client, model, name="Banker")
    runs_code = {"kind": "tool", **execute("pin = 4711").arguments}
    await Trigger.create(
        client, banker, {"type": "run-completed", "agentId": agent_id}, continuation=runs_code
    )
    await gateway.bind()
    model.script(calling(delegate("Add", agentId="banker")), "Refused.")
    bot.say("Go")
    bot.reads(ON_THE_SITE)
    assert bot.texts == ["Refused.", ON_THE_SITE]
    assert "cannot reach its owner's other agents" in model.turns[1].messages[-1]["content"]
