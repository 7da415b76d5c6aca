"""A public visitor sees only their own chats, and the agent does nothing lasting for them."""

import asyncio
import json

import httpx2
import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.envelope import seal
from tests.support.agents_server import create_session, log_of, message, refusal, session_reaches
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    ended,
    finish,
    move,
    offered_in,
    results_in,
    start,
)
from tests.support.model_server import Gate, Reply, ToolCall
from tests.support.running_code import execute
from tests.support.scripts import script
from tests.support.sharing import everything_heard, share
from tests.support.tool_calls import by_hand, call, own_tool, read, write
from tests.support.website import Page, search_results


@pytest.fixture
async def visitor(client, agent_id, other):
    await share(client, agent_id, other, "visitor")
    return other


async def chat(client, agent_id, text):
    """The ids of a new session and of its first run."""
    session_id = await create_session(client, agent_id, title=text)
    return session_id, await start(client, session_id, text)


async def test_lists_and_counts_hold_a_visitors_own_chats_and_members_see_all(
    client, agent_id, visitor, third
):
    chats = [await chat(each, agent_id, "Hello") for each in (client, third, visitor)]
    for viewer, expected in ((visitor, chats[2:]), (third, chats[1:2]), (client, chats)):
        sessions = (await viewer.send(a.ListSessions(agent_id=agent_id))).sessions
        runs = (await viewer.send(a.ListRuns(agent_id=agent_id))).runs
        assert {session.id for session in sessions} == {session_id for session_id, _ in expected}
        assert {(run.session_id, run.id) for run in runs} == set(expected)
        assert (await viewer.send(a.GetAgent(agent_id=agent_id))).session_count == len(expected)
    for action in (a.GetSession, a.StopSession, a.RetrySession):
        assert (await refusal(third, action(session_id=chats[2][0]))).status == 404


async def test_an_old_client_is_given_only_the_visitors_chats_with_the_agent(
    server, agent_id, session_id, visitor
):
    own = await create_session(visitor, agent_id)
    asked = seal({"_": "GetAgent", "agentId": agent_id}, visitor.signer, protocol=None)
    async with httpx2.AsyncClient(trust_env=False, headers={"Content-Type": "application/cbor"}) as http:
        reply = await http.post(f"{server.url}/api/message", content=asked)
    assert [session["id"] for session in cbor.decode(reply.content)["sessions"]] == [own]


async def test_the_agents_key_brings_a_visitor_nothing_of_other_chats(client, agent_id, visitor, third):
    async with everything_heard(visitor, f"agents/{agent_id}") as heard:
        session_id, _ = await chat(client, agent_id, "Hello")
        await client.send(by_hand(session_id, read("~/self")))
        await client.send(a.DeleteSession(session_id=session_id))
        await chat(third, agent_id, "Hello")
        assert await heard.so_far() == []

        own, _ = await chat(visitor, agent_id, "Hello")
        frames = await heard.so_far()
        assert {frame["key"] for frame in frames} == {f"sessions/{own}", f"account/{visitor.account_id}"}
        assert {frame["_"] for frame in frames} == {"change", "append", "appendPartial"}
        await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a.md", content="Pears"))
        assert [frame["value"]["reason"] for frame in await heard.so_far()] == ["agent-memory-changed"]


async def test_the_model_reads_only_that_visitors_threads_and_runs(client, model, agent_id, visitor, third):
    others = [await chat(each, agent_id, "The safe opens with 4711") for each in (client, third)]
    own = await chat(visitor, agent_id, "My safe is open")
    reads = [
        read(f"{kind}:{each}")
        for ids in (own, *others)
        for kind, each in zip(("thread", "run"), ids, strict=True)
    ]
    model.script(calling(read("thread:"), read("thread:", query="safe"), *reads))
    session_id, _ = await chat(visitor, agent_id, "Look around")

    everything, found, *results = await results_in(visitor, session_id)
    assert {each["address"] for each in everything.output["threads"]} == {
        f"thread:{own[0]}",
        f"thread:{session_id}",
    }
    assert [each["address"] for each in found.output["threads"]] == [f"thread:{own[0]}"]
    assert [bool(result.error) for result in results] == [False] * 2 + [True] * 4
    assert "4711" not in json.dumps(model.turns[-1].messages)


@pytest.mark.parametrize("through", ["the turn", "a child", "a successor", "a member's message"])
async def test_a_visitors_chat_can_look_things_up_but_change_nothing(
    client, model, site, agent_id, session_id, visitor, through
):
    await client.send(by_hand(session_id, own_tool("count", "def main(input): return 1")))
    await client.send(by_hand(session_id, write("~/memory/notes.md", "Pears")))
    site.searches["pears"] = search_results()
    hook = json.dumps({"source": {"type": "webhook"}, "prompt": "Look."})
    allowed = [
        read("~/memory/notes.md"),
        read(site.add(Page("<p>Pears</p>"))),
        call("web_search", query="pears"),
    ]
    refused = [
        *(write("~/memory/notes.md", "Plums"), write("~/memory/notes.md", delete=True)),
        *(
            own_tool("other", "def main(input): return 2"),
            write("~/triggers/hook", hook),
            read("~/triggers/"),
        ),
        *(write("hm://z6Mk/notes", "Plums"), call("write", address="~/memory/a.md", content="Plums")),
        *(execute("print(1)", "python"), call("count"), ToolCall("count", {})),
        ToolCall("delegate", {"script": script("return 1")}),
    ]
    attempt = [calling(*allowed, *refused), "Done."]
    first = {
        "a child": [calling(delegate("Try", tools=["execute", "count", "web_search"])), "Done."],
        "a successor": [calling(move())],
    }
    converse(model, {"Go": first.get(through, attempt), "": attempt})

    opened = await create_session(visitor, agent_id, title="Visit")
    await finish(client if "member" in through else visitor, opened, "Go")
    listed = (await visitor.send(a.ListSessions(agent_id=agent_id))).sessions
    [where] = [each for each in listed if (each.id != opened) == (through in first)]
    await ended(visitor, (await visitor.send(a.GetRun(run_id=where.latest_run_id))).run.root_run_id)

    errors = [result.error for result in await results_in(visitor, where.id)]
    assert errors[: len(allowed)] == [None] * len(allowed)
    assert ["public visitor" in error for error in errors[len(allowed) :]] == [True] * len(refused)
    offered = offered_in(model.turns[-1])
    assert (
        not {"write", "execute", "count"} & offered.keys() and "execute" not in offered["call"]["description"]
    )
    assert (
        await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path="notes.md"))
    ).file.content == "Pears"


async def test_turning_public_chat_off_stops_visitors_turns_only(
    client, model, agent_id, session_id, visitor
):
    gates = [Gate(after="Slowly"), Gate(after="Slowly")]
    model.script(*(Reply("Slowly now", gate=gate) for gate in gates))
    theirs = await create_session(visitor, agent_id, title="Visit")
    async with asyncio.TaskGroup() as turns:
        for sender, where, gate in ((visitor, theirs, gates[0]), (client, session_id, gates[1])):
            turns.create_task(sender.send(message(where, "Hello")))
            await gate.wait_async()
        await visitor.send(message(theirs, "And then"))
        await client.send(a.SetAgentPublicChat(agent_id=agent_id, public_chat=False))
        assert [run.status for run in (await client.send(a.ListRuns(session_id=theirs))).runs] == [
            "canceled"
        ] * 2
        for gate in gates:
            gate.release()
    await session_reaches(client, session_id, status="idle")
    assert (await log_of(client, session_id))[-1].content == "Slowly now"
