"""Tools that ask first, on every path by which a call can be made."""

import asyncio

from seed_agents.protocol import actions as a
from tests.support.agents_server import create_agent, create_session, definition, log_of, message, refusal
from tests.support.approving import answer, answering, ask_first, asking
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    ended,
    finish,
    results_in,
    session_of,
    start,
    tree_of,
)
from tests.support.model_server import ToolCall
from tests.support.scripts import ScriptRun
from tests.support.tool_calls import by_hand, call, own_tool, read, write


async def files_of(client, agent_id):
    return sorted(entry.path for entry in (await client.send(a.ListAgentMemory(agent_id=agent_id))).entries)


async def test_each_call_waits_for_its_own_answer(client, model, agent_id, session_id):
    await ask_first(client, agent_id, "write")
    # A client that knows nothing of the setting replaces the definition.
    await client.send(a.UpdateAgent(agent_id=agent_id, definition=definition(model.name)))
    same = ToolCall("write", {"address": "~/memory/a", "content": "x"}, id="call_0")
    model.script(calling(same), calling(same, write("~/memory/b", "y")), "Done.")
    root_id = await start(client, session_id, "Go")
    first = await asking(client, root_id)
    assert (first.wait.reason, first.wait.wake_at) == ("approval", None)
    assert (first.approvals[0].tool, first.approvals[0].input) == ("write", same.arguments)
    assert (await session_of(client, session_id)).waiting_on_person.label == "Approve write?"
    assert not (await client.send(a.SignalRun(run_id=root_id, signal="answer"))).delivered

    assert await answer(client, first, approve=False)
    second = await asking(client, root_id)
    assert not await answer(client, first)
    assert await answer(client, second, approve=False)
    third = await asking(client, root_id)
    assert await files_of(client, agent_id) == []
    assert sorted(await asyncio.gather(answer(client, third), answer(client, third))) == [False, True]

    await ended(client, root_id)
    results = await results_in(client, session_id)
    assert [each.meta.approval.status for each in results] == ["denied", "denied", "approved"]
    assert {each.meta.approval.by for each in results} == {first.account}
    assert "did not run" in model.turns[1].messages[-1]["content"]
    assert await files_of(client, agent_id) == ["b"]
    assert (await session_of(client, session_id)).waiting_on_person is None


async def test_lookups_that_run_together_each_ask(client, model, agent_id, session_id):
    await ask_first(client, agent_id, "web_search")
    wrapped = ToolCall("call", {"tool": "call", "input": {"tool": " web_search", "input": {"query": "figs"}}})
    model.script(calling(read("~/self"), wrapped, call("web_search"), ToolCall("web_search", {"query": "x"})))
    run = await asking(client, await start(client, session_id, "Go"), 2)
    assert [each.input for each in run.approvals] == [{"query": "figs"}, {"query": "x"}]
    await answer(client, run, at=1)
    await answer(client, run, approve=False)
    await ended(client, run.id)
    own, denied, unfit, approved = await results_in(client, session_id)
    assert (own.meta.approval, unfit.meta.approval) == (None, None)
    assert "did not run" in denied.error
    assert approved.meta.approval.status == "approved"
    assert "did not run" not in (approved.error or "")


async def test_a_message_is_no_answer_and_stop_withdraws_the_request(client, model, agent_id, session_id):
    await ask_first(client, agent_id, "write")
    assert not (await client.send(by_hand(session_id, write("~/memory/mine", "x")))).error
    model.script(calling(write("~/memory/a", "x")), "It is waiting for you.")
    run = await asking(client, await start(client, session_id, "Go"))
    await client.send(message(session_id, "Yes, approved!"))
    assert "waiting to be approved" in str(model.turns[-1].messages)
    assert (await client.send(a.GetRun(run_id=run.id))).run.approvals == run.approvals

    await client.send(a.StopSession(session_id=session_id))
    assert not await answer(client, run)
    assert (await session_of(client, session_id)).waiting_on_person is None
    assert (await log_of(client, session_id))[-1].meta.approval.status == "denied"
    assert await files_of(client, agent_id) == ["mine"]


async def test_delegating_asks_and_so_does_a_grandchild(client, model, agent_id, session_id):
    await ask_first(client, agent_id, "delegate", "write")
    converse(
        model,
        {
            "Go": [calling(delegate("Never"), delegate("Middle")), "Done."],
            "Middle": [calling(delegate("Leaf")), "Done."],
            "Leaf": [calling(write("~/memory/leaf", "x")), "Done."],
        },
    )
    root = await asking(client, await start(client, session_id, "Go"), 2)
    await answer(client, root, at=1)
    await answer(client, root, approve=False)
    await answer(client, await asking(client, root.id))
    leaf = await asking(client, root.id)
    assert (await session_of(client, session_id)).waiting_on_person.run_id == leaf.id
    assert not (await client.send(answering(leaf).model_copy(update={"run_id": root.id}))).decided
    await answer(client, leaf)
    await ended(client, root.id)
    assert [run.title for run in await tree_of(client, root.id)] == ["Go", "Middle", "Leaf"]
    assert [each.meta.approval.status for each in await results_in(client, session_id)] == [
        "denied",
        "approved",
    ]
    assert await files_of(client, agent_id) == ["leaf"]


async def test_another_definition_keeps_its_own_rules_and_gets_its_parents(
    client, model, agent_id, session_id
):
    clerk = await create_agent(client, model, name="Clerk")
    await ask_first(client, agent_id, "web_search")
    await ask_first(client, clerk, "read")
    calls = [call("web_search", query="figs"), write("~/triggers/later", "{}"), read("~/self")]
    converse(
        model,
        {
            "Go": [calling(delegate("File", agentId=clerk)), "Done."],
            "File": [calling(*calls, write("~/memory/a", "x")), "Done."],
        },
    )
    root_id = await start(client, session_id, "Go")
    for tool in ("web_search", "write", "read"):
        run = await asking(client, root_id)
        assert (run.agent_id, run.approvals[0].tool) == (clerk, tool)
        await answer(client, run, approve=False)
    await ended(client, root_id)
    assert await files_of(client, clerk) == ["a"]


async def test_a_child_that_ends_leaves_its_parents_request_standing(client, model, agent_id, session_id):
    await ask_first(client, agent_id, "write")
    converse(
        model, {"Go": [calling(delegate("Quick"), write("~/memory/a", "x")), "Done."], "Quick": ["Done."]}
    )
    run = await asking(client, await start(client, session_id, "Go"))
    await ended(client, run.id, (await tree_of(client, run.id))[1].id)
    assert (await client.send(a.GetRun(run_id=run.id))).run.wait.reason == "approval"
    await answer(client, run)
    assert (await ended(client, run.id)).status == "succeeded"


async def test_a_scripts_calls_ask_one_by_one(client, model, agent_id, session_id):
    """Ten calls are more than run at once, and the script is replayed after each answer."""
    body = """
      const tried = (work) => work.then(() => "ran", (error) => error.code);
      await ctx.sleep(1);
      const paths = Array.from({length: 10}, (_, n) => `~/memory/${n}`);
      const save = (address) => tried(ctx.call("write", {address, content: "x"}));
      const writes = await Promise.all(paths.map(save));
      return [...writes, await tried(ctx.delegate({brief: "Never"}))];"""
    await ask_first(client, agent_id, "write")
    script = await ScriptRun(client, session_id).start(model, body)
    await ask_first(client, agent_id, "delegate")
    for count, denied in ((8, 0), (2, None)):
        run = await asking(client, script.root_id, count)
        for at, approval in enumerate(run.approvals):
            assert await answer(client, run, approval.input["address"] != f"~/memory/{denied}", at)
    child = await script.reaches(lambda run: run.title == "Never" and run.approvals)
    assert (child.approvals[0].tool, child.approvals[0].input) == ("delegate", {"brief": "Never"})
    await answer(client, child, approve=False)
    assert await script.output() == ["denied", *["ran"] * 9, "denied"]
    assert await files_of(client, agent_id) == list("123456789")
    assert (await script.journals(kind="result", status="failed"))["approval"]["by"] == child.account


async def test_a_script_that_keeps_working_still_asks(client, model, agent_id, session_id):
    await ask_first(client, agent_id, "write")
    body = """
      let done = false;
      ctx.call("write", {address: "~/memory/a", content: "x"}).then(() => { done = true; });
      while (!done) await ctx.sleep(50);"""
    script = await ScriptRun(client, session_id).start(model, body)
    run = await script.reaches(lambda run: run.approvals)
    assert (await session_of(client, session_id)).waiting_on_person.run_id == run.id
    await answer(client, run)
    await script.output()
    assert await files_of(client, agent_id) == ["a"]


async def test_no_other_name_gets_round_it(client, model, agent_id, session_id, mcp_host):
    """Code is saved as a tool, and takes the name of an MCP tool so that the latter gets a new one."""
    wiki = mcp_host.add("sessions")
    wiki.offer("find")
    await client.send(wiki.saving("wiki"))
    await client.send(by_hand(session_id, own_tool("wiki__find", "def main(input): return 1")))
    await client.send(
        a.UpdateAgent(agent_id=agent_id, definition=definition(model.name, mcp_servers=["wiki"]))
    )
    await ask_first(client, agent_id, "execute", "mcp:wiki/find")
    tools = (await client.send(a.ListAgentTools(agent_id=agent_id))).tools
    [renamed] = [tool.name for tool in tools if tool.remote_name == "find"]
    model.script(calling(call("wiki__find"), call(renamed, query="figs")))
    root_id = await start(client, session_id, "Go")
    for name in ("wiki__find", renamed):
        run = await asking(client, root_id)
        assert run.approvals[0].tool == name
        await answer(client, run, approve=False)
    await ended(client, root_id)


async def test_a_call_too_large_to_show_is_refused(client, model, agent_id, session_id):
    await ask_first(client, agent_id, "write")
    model.script(calling(write("~/memory/a", "x" * 270_000)))
    await finish(client, session_id, "Go")
    assert "256 KiB" in (await results_in(client, session_id))[0].error


async def test_a_visitor_waits_for_the_owner(server, client, model, agent_id):
    await ask_first(client, agent_id, "read")
    await client.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
    await client.send(a.SetAgentPublicChat(agent_id=agent_id, public_chat=True))
    model.script(calling(read("~/self")))
    async with server.client() as visitor:
        run = await asking(visitor, await start(visitor, await create_session(visitor, agent_id), "Go"))
        assert (await refusal(visitor, answering(run))).status == 403
    assert run.wait.wake_at == run.approvals[0].expires_at
    assert await answer(client, run)
    assert (await ended(client, run.id)).status == "succeeded"
