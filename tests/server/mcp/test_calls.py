"""MCP tools in a chat."""

import asyncio
import base64
import json
import re

import pytest
from mcp.shared.exceptions import MCPError
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from tests.support.agents_server import (
    AgentsServer,
    create_agent,
    create_session,
    log_of,
    message,
    session_reaches,
    watching,
)
from tests.support.mcp_server import FIND, says
from tests.support.model_server import Reply, ToolCall
from tests.support.sharing import share
from tests.support.tool_calls import by_hand, call, own_tool, picture, read


def encoded(data):
    return base64.b64encode(data).decode()


async def test_awkward_names_stay_apart_and_reach_their_own_tools(
    client, model, agent_id, mcp_host, any_wiki, enable, results_of
):
    names = ["pages.find", "pages_find", "pages find", "p" * 62, "p" * 61 + "q", "찾기", "검색", "b__c"]
    for name in names:
        any_wiki.offer(name)
    other = mcp_host.add()
    other.offer("c")
    await results_of(own_tool("team-wiki-staging__pages_find", "def main(input): return 1"))
    await enable({"team-wiki-staging": any_wiki, "team-wiki-staging__b": other, "1st": other})
    listed = [it for it in (await client.send(a.ListAgentTools(agent_id=agent_id))).tools if it.kind == "mcp"]
    assert [tool.remote_name for tool in listed] == [*names, "c", "c"]

    for calls in ([call(it.name) for it in listed], [ToolCall(it.name, {}) for it in listed]):
        results = await results_of(*calls)
        assert [it.output["text"] for it in results] == [f"This is {it.remote_name}." for it in listed]
    offered = [tool["function"]["name"] for tool in model.turns[-1].body["tools"]]
    assert len(set(offered)) == len(offered) and {tool.name for tool in listed} < set(offered)
    assert all(re.fullmatch("[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in offered)


async def test_every_kind_of_content_comes_through(client, model, session_id, any_wiki, enable, results_of):
    async def refuse(_context):
        raise MCPError(-32602, "No such page.")

    content = [
        {"type": "text", "text": "Found it."},
        {"type": "image", "mimeType": "image/png", "data": encoded(picture())},
        {"type": "audio", "mimeType": "audio/wav", "data": encoded(b"RIFF")},
        {"type": "resource", "resource": {"uri": "wiki://notes", "text": "Prune in March."}},
        {"type": "resource", "resource": {"uri": "wiki://a/plan%20%232.pdf", "blob": encoded(b"%PDF")}},
        {"type": "resource_link", "uri": "wiki://index", "name": "Index"},
    ]
    counted = {"type": "object", "properties": {"pages": {"type": "integer"}}}
    any_wiki.offer("all", {"content": content}, FIND)
    any_wiki.offer("count", says('{"pages": 3}', structuredContent={"pages": 3}), output_schema=counted)
    any_wiki.offer("wrong", says("Many.", structuredContent={"pages": "many"}), output_schema=counted)
    any_wiki.offer("fail", says("The wiki is locked.", isError=True))
    any_wiki.offer("refuse", refuse)
    await enable({"wiki": any_wiki})

    miss, everything, count, wrong, failed, refused = await results_of(
        call("wiki__all", q="pears"),
        call("wiki__all", query="pears"),
        *(call(f"wiki__{name}") for name in ("count", "wrong", "fail", "refuse")),
    )
    assert miss.output["validationErrors"] and any_wiki.calls[0] == ("all", {"query": "pears"})
    assert all(part in everything.output["text"] for part in ("Found it.", "Prune in March.", "wiki://index"))
    image, _, document = everything.output["attachments"]
    assert (everything.output["images"], image["name"], document["name"]) == (1, "image-1.png", "plan #2.pdf")
    download = a.ReadSessionAttachment(session_id=session_id, attachment_id=document["id"])
    assert (await client.send(download)).data == b"%PDF"
    assert json.dumps(model.turns[-1].body["messages"]).count("data:image/png") == 1
    assert (count.output["result"], "text" in count.output) == ({"pages": 3}, False)
    assert "does not fit the tool's own output schema" in wrong.output["text"]
    assert failed.error == "The wiki is locked."
    assert refused.error.endswith("No such page.")


async def test_odd_schemas_break_neither_the_list_nor_the_chat(wiki, enable, results_of):
    deep = {}
    for _ in range(70):
        deep = {"a": deep}
    odd = [
        None,
        {},
        {"type": "string"},
        {"type": "object", "properties": None, "required": True},
        {"type": "object", "properties": {"a": True, "b": "string"}},
        {"type": "object", "anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"type": "object", "properties": {"a": {"$ref": "#/$defs/missing"}}},
        {"type": "object", "properties": {"a": {"type": ["string", "null"]}, "next": {"$ref": "#"}}},
        {"type": "object", "properties": {"a": {"type": "string", "pattern": "^(?!-)", "required": True}}},
        {"type": "object", "properties": {"n": {"maximum": 10**30, "exclusiveMinimum": True}}},
        {"type": "object", "default": deep},
        {"type": "object", "properties": {"b": {"type": "object", "properties": 5}}},
    ]
    wiki.unchecked_list = [{"name": f"t{n}", "inputSchema": it} for n, it in enumerate(odd)] + [
        {"no": "name"}
    ]
    for number in range(len(odd)):
        wiki.offer(f"t{number}")
    assert len((await enable({"wiki": wiki})).tools) == len(odd)
    results = await results_of(*(call(f"wiki__t{number}", a="x") for number in range(len(odd))))
    assert [result.output["text"] for result in results] == [f"This is t{n}." for n in range(len(odd))]


async def test_only_agents_and_members_that_were_given_a_server_reach_it(
    server, client, model, agent_id, wiki, enable, results_of
):
    wiki.offer("find")
    await client.send(wiki.saving())
    [result] = await results_of(call("wiki__find"))
    assert "no tool named" in result.error

    await enable({"wiki": wiki})
    async with server.client() as visitor:
        await share(client, agent_id, visitor, "visitor")
        model.script(Reply(calls=[call("wiki__find")]), "Sorry.")
        await visitor.send(message(chat := await create_session(visitor, agent_id), "Look it up"))
        assert "public visitor" in (await log_of(visitor, chat))[-2].error
    assert wiki.calls == []


async def test_each_chat_keeps_a_session_and_gets_another_when_it_expires(
    client, agent_id, wiki, enable, use
):
    async def whoami(context):
        return says(context.request.headers["mcp-session-id"])

    wiki.offer("whoami", whoami)
    await enable({"wiki": wiki})
    first, again = [(await use(call("wiki__whoami"))).output for _ in range(2)]
    other = await client.send(by_hand(await create_session(client, agent_id), call("wiki__whoami")))
    assert first["text"] == again["text"] != other.output["text"]

    wiki.restart()
    later = (await use(call("wiki__whoami"))).output
    assert later["text"] != first["text"] and "ended this chat's session" in later["summary"]
    assert len(wiki.calls) == 4

    async def forget_once(scope, receive, send):
        error = {"code": -32000, "message": "Bad Request: No valid session ID provided"}
        wiki.instead = None if Headers(scope=scope).get("mcp-method") else wiki.instead
        await JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)(scope, receive, send)

    wiki.instead = forget_once
    assert (await use(call("wiki__whoami"))).output["text"] != later["text"]
    assert len(wiki.calls) == 5


async def test_progress_shows_and_stop_cancels_while_other_chats_go_on(
    client, model, agent_id, session_id, any_wiki, enable, use
):
    any_wiki.offer("slow", any_wiki.never_answer)
    any_wiki.offer("quick")
    await enable({"wiki": any_wiki})
    model.script(Reply(calls=[call("wiki__slow")]))
    async with watching(client, f"sessions/{session_id}") as watch:
        turn = asyncio.create_task(client.send(message(session_id, "Go")))
        await watch.until(lambda frame: "25% · Indexing" in str(frame))
    other = await client.send(by_hand(await create_session(client, agent_id), call("wiki__quick")))
    assert other.output["text"] == "This is quick."

    await client.send(a.StopSession(session_id=session_id))
    await turn
    assert await asyncio.to_thread(any_wiki.cancelled.wait, 30)
    assert (await use(call("wiki__quick"))).output["text"] == "This is quick."


async def test_a_server_that_dies_in_a_call_is_not_asked_twice(client, any_wiki, enable, use):
    any_wiki.offer("slow", any_wiki.never_answer)
    any_wiki.offer("quick")
    await enable({"wiki": any_wiki})
    running = asyncio.create_task(use(call("wiki__slow")))
    assert await asyncio.to_thread(any_wiki.started.wait, 30)
    any_wiki.restart()
    assert "may have taken effect" in (await running).error
    assert (await use(call("wiki__quick"))).output["text"] == "This is quick."
    assert [name for name, _ in any_wiki.calls] == ["slow", "quick"]


async def test_a_server_that_is_down_fails_only_its_own_calls(client, wiki, enable, results_of):
    wiki.offer("find")
    await enable({"wiki": wiki})
    wiki.instead = Response(status_code=502)
    contract, failed = await results_of(read("~/tools/wiki__find"), call("wiki__find"))
    assert contract.output["contract"]["description"] == "Looks things up with find."
    assert "cannot be reached, so nothing ran" in failed.error
    assert (await client.send(a.ListMcpServers())).servers[0].status.state == "error"


async def test_a_changed_list_is_read_again(client, agent_id, any_wiki, enable, use):
    async def unlock(context):
        any_wiki.offer("publish")
        await any_wiki.announce_change(context)
        return says("Unlocked.")

    any_wiki.offer("unlock", unlock)
    any_wiki.offer("find")
    await enable({"wiki": any_wiki})
    await use(call("wiki__find"))
    async with watching(client, f"agents/{agent_id}") as watch:
        await use(call("wiki__unlock"))
        await watch.until(lambda it: isinstance(it, AccountChanged) and "tools" in it.value.reason)
    assert (await use(call("wiki__publish"))).output["text"] == "This is publish."


@pytest.mark.timeout(120)
async def test_a_call_is_not_repeated_after_a_crash(tmp_path, model, wiki):
    wiki.offer("slow", wiki.never_answer, annotations={"readOnlyHint": True})
    model.script(Reply(calls=[call("wiki__slow")]), "It was cut off.")
    with AgentsServer(tmp_path) as own:
        async with own.client() as client:
            await client.send(wiki.saving())
            chat = await create_session(client, await create_agent(client, model, mcp_servers=["wiki"]))
            turn = asyncio.create_task(client.send(message(chat, "Go")))
            assert await asyncio.to_thread(wiki.started.wait, 60)
            own.kill()
            await asyncio.gather(turn, return_exceptions=True)
            own.start()
            await session_reaches(client, chat, status="idle")
            *_, result, reply = await log_of(client, chat)
    assert ("may have taken effect" in result.error, reply.content) == (True, "It was cut off.")
    assert len(wiki.calls) == 1
