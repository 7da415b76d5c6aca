"""The WebSocket, read frame by frame without our client's repairs."""

import asyncio
import json
import tracemalloc
from contextlib import asynccontextmanager

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import Signer, seal
from seed_agents.protocol.keys import KeyPair
from seed_agents.server.live.outbox import MAX_WAITING_CHARACTERS, Outbox
from tests.support.agents_server import create_session, definition, message, provider_for
from tests.support.model_server import Gate, Reply, ToolCall


class Socket:
    def __init__(self, connection, signer):
        self.connection, self.signer, self.seen = connection, signer, []

    async def subscribe(self, key, signer=None, **fields):
        await self.connection.send(seal({"_": "Subscribe", "key": key, **fields}, signer or self.signer))

    async def until(self, wanted=lambda _: True):
        while True:
            self.seen.append(frame := json.loads(await self.connection.recv()))
            if wanted(frame):
                return frame

    async def until_seq(self, seq):
        return await self.until(lambda frame: frame.get("event", {}).get("seq") == seq)

    @property
    def seqs(self):
        return [frame["event"]["seq"] for frame in self.seen if frame["_"] == "append"]

    @property
    def patches(self):
        return [frame["patch"] for frame in self.seen if frame["_"] == "appendPartial"]

    @property
    def text(self):
        return "".join(patch.get("textDelta", "") for patch in self.patches)


@pytest.fixture
def opened(server, client):
    @asynccontextmanager
    async def open_socket(key=None, **options):
        url = f"ws://127.0.0.1:{server.port}/agents/ws"
        async with connect(url, proxy=None, max_size=None, close_timeout=0, **options) as connection:
            socket = Socket(connection, client.signer)
            assert (await socket.until())["_"] == "connected"
            if key:
                await socket.subscribe(key)
                assert await socket.until() == {"_": "subscribed", "key": key, "accountId": client.account_id}
            yield socket

    return open_socket


def many_parts(session_id):
    return a.MessageSession(session_id=session_id, content=[a.TextPart(text="Part")] * 59)


async def test_replay_is_the_session_and_then_the_events_after_a_number(client, session_id, opened):
    for _ in range(5):
        await client.send(many_parts(session_id))
    async with opened() as socket:
        await socket.subscribe(f"sessions/{session_id}", afterSeq=3)
        last = await socket.until_seq(300)
    assert [frame["_"] for frame in socket.seen[:4]] == ["connected", "subscribed", "change", "append"]
    assert socket.seqs == list(range(4, 301))
    stored = await client.send(a.GetSessionEvent(session_id=session_id, seq=300))
    assert last["event"] == stored.event.to_wire()


async def test_whenever_one_subscribes_each_event_comes_once_and_in_order(client, session_id, opened):
    async def follow(delay):
        await asyncio.sleep(delay)
        async with opened(f"sessions/{session_id}") as socket:
            await socket.until_seq(360)
        return socket.seqs

    followers = asyncio.gather(*(follow(number * 0.03) for number in range(15)))
    for _ in range(6):
        await client.send(many_parts(session_id))
    assert await followers == [list(range(1, 361))] * 15


async def test_a_late_subscriber_gets_the_reply_so_far_and_then_the_rest(client, model, session_id, opened):
    gate = Gate(after="Seeds grow ")
    model.script(
        Reply("Looking.", [ToolCall("read", {"address": "~/self"})]),
        Reply("Seeds grow slowly.", reasoning="Think.", gate=gate, chunk=2),
    )
    async with opened(f"sessions/{session_id}") as early:
        turn = asyncio.create_task(client.send(message(session_id, "Hello")))
        await early.until(lambda _: early.text == "Looking.Seeds grow ")
        # The new socket opens before the old one closes, as in a reload.
        async with opened(f"sessions/{session_id}") as late:
            so_far = await late.until(lambda frame: frame["_"] == "appendPartial")
            await early.connection.close()
            gate.release()
            await late.until_seq(5)
    await turn

    expected = {"soFar": True, "textDelta": "Seeds grow ", "reasoningDelta": "Think."}
    assert expected.items() <= so_far["patch"].items()
    assert (late.seqs, late.text, late.patches[-1]) == ([1, 2, 3, 4, 5], "Seeds grow slowly.", {"done": True})
    assert {frame["partialId"] for frame in late.seen if "patch" in frame} == {early.seen[-1]["partialId"]}


async def test_whenever_one_subscribes_the_deltas_add_up_to_the_reply(client, model, session_id, opened):
    text, gate = " ".join(map(str, range(400))), Gate(after="398")
    model.script(Reply(text, chunk=3, rate=1000, gate=gate))
    joined = asyncio.Barrier(11)

    async def follow(delay):
        await asyncio.sleep(delay)
        async with opened(f"sessions/{session_id}") as socket:
            await joined.wait()
            await socket.until_seq(2)
        return socket.text

    turn = asyncio.create_task(client.send(message(session_id, "Count")))
    followers = asyncio.gather(*(follow(number * 0.047) for number in range(10)))
    await joined.wait()
    gate.release()
    assert await followers == [text] * 10
    await turn


async def test_the_first_token_goes_alone_and_the_rest_in_batches(client, model, session_id, opened):
    model.script(Reply("ab" * 2000, chunk=2, gate=(gate := Gate(after=2))))
    async with opened(f"sessions/{session_id}") as socket:
        turn = asyncio.create_task(client.send(message(session_id, "Hello")))
        await socket.until(lambda _: socket.text)
        gate.release()
        await turn
        await socket.until_seq(2)
    deltas = [patch["textDelta"] for patch in socket.patches if "textDelta" in patch]
    assert (deltas[0], socket.text) == ("ab", "ab" * 2000)
    assert len(deltas) < 500


async def test_an_account_gets_hints_and_runs_but_no_transcript(client, model, opened):
    async with opened(f"account/{client.account_id}") as socket:
        await client.send(provider_for(model))
        agent_id = (await client.send(a.CreateAgent(definition=definition()))).agent_id
        session_id = await create_session(client, agent_id, title="Beds")
        await client.send(message(session_id, "Hello"))
        await client.send(a.DeleteSession(session_id=session_id))
        await client.send(a.DeleteAgent(agent_id=agent_id))
        await socket.until(lambda frame: frame["value"].get("reason") == "agent-deleted")

    hints = [frame["value"] for frame in socket.seen[2:] if frame["key"].startswith("account/")]
    assert [(hint["reason"], hint.get("session", {}).get("status")) for hint in hints] == [
        ("model-provider-changed", None),
        ("agent-created", None),
        ("session-created", "idle"),
        ("session-updated", "streaming"),
        ("session-updated", "idle"),
        ("session-deleted", None),
        ("agent-deleted", None),
    ]
    runs = [frame["value"]["status"] for frame in socket.seen[2:] if frame["key"].startswith("runs/")]
    assert (runs[0], runs[-1]) == ("claimed", "succeeded")


async def test_an_agent_key_carries_its_sessions_without_doubling_them(client, agent_id, session_id, opened):
    async with opened(f"agents/{agent_id}") as socket:
        await client.send(message(session_id, "One"))
        await socket.subscribe(f"sessions/{session_id}", afterSeq=2)
        await socket.until(lambda frame: frame["_"] == "subscribed")
        await client.send(message(session_id, "Two"))
        await client.send(a.UpdateAgent(agent_id=agent_id, definition=definition(name="Kit")))
        await socket.until(lambda frame: frame.get("value", {}).get("definition", {}).get("name") == "Kit")
    assert (socket.seqs, socket.text) == ([1, 2, 3, 4], "OK.OK.")


async def test_a_run_key_replays_the_run_and_follows_it(client, model, session_id, opened):
    gate = Gate()
    model.script(Reply("Hi", gate=gate))
    turn = asyncio.create_task(client.send(message(session_id, "Hello")))
    await gate.wait_async()
    [run] = (await client.send(a.ListRuns(session_id=session_id, status="running"))).runs
    async with opened(f"runs/{run.id}") as socket:
        assert (await socket.until())["value"] == run.to_wire()
        gate.release()
        await socket.until(lambda frame: frame.get("value", {}).get("status") == "succeeded")
    assert socket.patches == [{"activity": {"phase": "responding"}}]
    await turn


async def test_frames_are_answered_in_order_and_errors_leave_the_socket_open(client, session_id, opened):
    own = f"account/{client.account_id}"
    async with opened() as socket:
        await socket.connection.send(json.dumps(list(seal({"_": "Subscribe", "key": own}, client.signer))))
        for junk in (b"\xff", "hello", "99999999999", seal({"_": "ListAgents"}, client.signer)):
            await socket.connection.send(junk)
        for key in ("sessions/missing", "other/thing"):
            await socket.subscribe(key)
        await socket.subscribe(own, Signer(KeyPair.generate()))
        await socket.subscribe(f"sessions/{session_id}")
        answers = [await socket.until() for _ in range(9)]

    expected = ["subscribed", "CBOR", "JSON", "JSON", "only", "not found", "starts", "another", "subscribed"]
    for answer, words in zip(answers, expected, strict=True):
        assert words in answer.get("message", answer["_"])


async def test_a_stranger_is_refused_every_key(client, agent_id, session_id, opened):
    await client.send(message(session_id, "Hello"))
    [run] = (await client.send(a.ListRuns(agent_id=agent_id))).runs
    stranger = Signer(KeyPair.generate())
    async with opened() as socket:
        for key in (
            f"account/{client.account_id}",
            f"agents/{agent_id}",
            f"sessions/{session_id}",
            f"runs/{run.id}",
        ):
            await socket.subscribe(key, stranger)
            assert (await socket.until())["_"] == "error"
        await client.send(message(session_id, "Private"))
        await socket.subscribe(f"account/{stranger.account_id}", stranger)
        assert (await socket.until())["_"] == "subscribed"


async def test_a_slow_subscriber_holds_a_bounded_backlog():
    outbox = Outbox()
    tracemalloc.start()
    for number in range(1000):
        outbox.put(f"{number:100000}")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert outbox.overflowed.is_set() and held < 1.1 * MAX_WAITING_CHARACTERS


async def test_a_subscriber_that_stops_reading_is_dropped_and_resumes(client, model, agent_id, opened):
    # Each takes six characters of a frame, so there is that much less text to scan and to index.
    model.default = Reply("\x01" * (MAX_WAITING_CHARACTERS // 4 // 6), chunk=100_000 // 6)
    async with opened(f"agents/{agent_id}", max_queue=1) as socket:
        for _ in range(14):
            await client.send(message(last := await create_session(client, agent_id, title="Long"), "Hello"))
        with pytest.raises(ConnectionClosed):
            await socket.until(lambda _: len(socket.seqs) == 28)
    async with opened(f"sessions/{last}") as again:
        await again.until(lambda _: again.seqs == [1, 2])
