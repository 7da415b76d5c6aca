import asyncio
import gc
import gzip

import pytest
from starlette.responses import Response

import seed_agents.client
from seed_agents.client import AgentsClient, KeyPair, Refusal, Unreachable
from seed_agents.client.client import MAX_REPLY_BYTES
from seed_agents.client.download import download
from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.frames import RunChanged
from tests.support.agents_server import create_agent, definition, message, watching
from tests.support.model_server import Gate, HttpError, Reply, ToolCall
from tests.support.old_server import OldServer, old_server


async def answer(client, session_id, text="Hello"):
    return [piece async for piece in client.ask(session_id, text)]


async def test_ask_streams_each_reply_once(client, model, session_id):
    gate = Gate(after="Here it")
    model.script(
        Reply("Looking.", calls=[ToolCall("read", {"address": "~/self"})]), Reply("Here it is.", gate=gate)
    )
    text = ""
    async for piece in client.ask(session_id, "Hello"):
        text += piece
        if "Here it" in text:
            gate.release()
    assert text == "Looking.\n\nHere it is."


async def test_a_large_reply_is_not_searched_for_cycles_while_it_is_parsed(client, model):
    await create_agent(client, model, system_prompt="- Sow.\n" * 1500)
    await client.send(a.ListAgents())
    collections = sum(each["collections"] for each in gc.get_stats())
    [agent] = (await client.send(a.ListAgents())).agents
    assert sum(each["collections"] for each in gc.get_stats()) - collections < 5
    assert str(agent.definition.system_prompt).count("Sow.") == 1500
    assert gc.isenabled()


async def test_ask_leaves_out_the_reply_to_an_earlier_message(client, model, session_id):
    model.script(Reply("First answer.", gate=(gate := Gate(after="First"))), "Second answer.")
    earlier = asyncio.create_task(client.send(message(session_id, "First?")))
    await gate.wait_async()
    asking = asyncio.create_task(answer(client, session_id))
    await client.send(a.ListAgents())
    gate.release()
    assert "".join(await asking) == "Second answer."
    await earlier


async def test_ask_raises_when_the_message_or_the_turn_fails(client, model, session_id):
    with pytest.raises(Refusal) as blank:
        await answer(client, session_id, " ")
    assert blank.value.status == 400
    model.script(HttpError(400, "No such model"))
    with pytest.raises(Refusal, match="No such model"):
        await answer(client, session_id)


async def test_something_else_at_the_address_is_named_as_such(server):
    async with AgentsClient(f"{server.url}/elsewhere", KeyPair.generate()) as client:
        for attempt in (client.health(), client.send(a.ListAgents())):
            with pytest.raises(Unreachable, match=r"did not answer as an agents server \(HTTP 404\)"):
                await attempt


@pytest.mark.parametrize(
    "action", [a.SetSecret(name="key", value=b"secret"), a.ImportSigningIdentity(seed=bytes(32))]
)
async def test_a_secret_is_not_sent_over_remote_plain_http(action):
    class NoRequests:
        is_closed = False

    client = AgentsClient("http://agents.example", KeyPair.generate(), http=NoRequests())
    with pytest.raises(Refusal, match="plain HTTP"):
        await client.send(action)


def test_the_public_names_are_the_listed_ones():
    exported = {name for name, value in vars(seed_agents.client).items() if callable(value)}
    assert exported == set(seed_agents.client.__all__)


async def test_an_accounts_watch_carries_its_runs(client, session_id):
    async with watching(client, f"account/{client.account_id}") as watch:
        await client.send(message(session_id, "Hello"))
        changed = await watch.until(lambda frame: isinstance(frame, RunChanged))
    assert changed.value.session_id == session_id


async def test_a_reply_past_the_limit_is_refused_however_it_is_packed():
    class Wordy(OldServer):
        async def message(self, request):
            return Response(packed, headers={"Content-Encoding": "gzip"})

    data = bytes(MAX_REPLY_BYTES)
    file = {"path": "big", "size": len(data), "updatedAt": 1, "encoding": "binary", "data": data}
    packed = gzip.compress(cbor.encode({"_": "ReadAgentMemoryFileResponse", "agentId": "g", "file": file}), 1)
    async with old_server(Wordy()) as peer, AgentsClient(peer.url, KeyPair.generate()) as client:
        with pytest.raises(Refusal, match="more than the limit of 64 MiB"):
            await client.send(a.ListAgents())
        assert (await download(client, "g", "big")).size == len(data)


async def test_a_small_reply_that_would_decode_to_something_huge_is_refused():
    class Hollow(OldServer):
        async def message(self, request):
            return Response(gzip.compress(empty_maps, 1), headers={"Content-Encoding": "gzip"})

    empty_maps = b"\x9a" + (30_000_000).to_bytes(4) + b"\xa0" * 30_000_000
    async with old_server(Hollow()) as peer, AgentsClient(peer.url, KeyPair.generate()) as client:
        with pytest.raises(Refusal, match="more than the limit of 2,000,000 values"):
            await client.send(a.ListAgents())


async def test_a_byte_order_mark_is_dropped_for_a_server_that_cannot_verify_it_but_never_from_a_file():
    class Accepting(OldServer):
        def answer(self, action):
            entry = {"path": "a.csv", "type": "file", "size": 4, "updatedAt": 1}
            return {"sessionId": "s", "assistantEventId": "", "agentId": "g", "entry": entry}

    async with old_server(Accepting()) as peer, AgentsClient(peer.url, KeyPair.generate()) as client:
        await client.send(message("s", "\ufeff\ufeffHello \ufeffyou"))
        assert peer.actions[-1]["content"][0]["text"] == "Hello \ufeffyou"
        marked = definition(system_prompt=to_blocks("Hi\n\n\ufeffa **bold** b"))
        await client.send(a.CreateAgent(definition=marked))
        block = peer.actions[-1]["definition"]["systemPrompt"][1]["block"]
        assert block["text"][block["annotations"][0]["starts"][0] :] == "bold b"
        await client.send(a.WriteAgentMemoryFile(agent_id="g", path="a.csv", content="\ufeffx"))
        assert peer.actions[-1]["content"] == b"\xef\xbb\xbfx"
