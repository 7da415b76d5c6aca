import asyncio
import random
from contextlib import aclosing

import pytest

from seed_agents.client import (
    AgentsClient,
    Disconnected,
    KeyPair,
    Refusal,
    Signer,
    Unreachable,
    socket,
    watcher,
)
from seed_agents.protocol.actions import GetSession
from seed_agents.protocol.frames import EventAppended, JournalAppended, PartialAppended, Subscribed
from tests.support.old_server import KEY, old_server


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(socket, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(watcher, "QUIET_SECONDS", 0.05)


@pytest.fixture
async def peer():
    async with old_server() as peer:
        yield peer


@pytest.fixture
async def client(peer):
    async with AgentsClient(peer.url, KeyPair.generate()) as client:
        yield client


async def until(frames, kind, count=1):
    found = []
    while len(found) < count:
        if isinstance(frame := await anext(frames), kind):
            found.append(frame)
    return found


async def seqs(frames, count):
    return [frame.event.seq for frame in await until(frames, EventAppended, count)]


def partial(text, **patch):
    return {"_": "appendPartial", "key": KEY, "partialId": "p", "patch": {"textDelta": text, **patch}}


@pytest.mark.parametrize("seed", range(5))
async def test_every_event_comes_once_in_order_whatever_the_socket_does(peer, client, seed):
    chance = random.Random(seed)
    async with aclosing(client.watch(KEY)) as frames:
        reading = asyncio.create_task(seqs(frames, 150))
        for _ in range(150):
            frame = peer.store()
            for _ in range(chance.choices([0, 1, 2], [2, 6, 2])[0]):
                await peer.push(frame)
            if chance.random() < 0.05:
                await peer.hang_up()
            await asyncio.sleep(chance.choice([0, 0.002]))
        await peer.hang_up()
        assert await reading == list(range(1, 151))


async def test_a_new_connection_resumes_after_the_last_event_seen(peer, client):
    peer.store(), peer.store()
    async with aclosing(client.watch(KEY, after_seq=1)) as frames:
        assert await seqs(frames, 1) == [2]
        await peer.hang_up()
        peer.store()
        assert "Could not reach" in (await until(frames, Disconnected))[0].message
        assert await seqs(frames, 1) == [3]
    assert [action["afterSeq"] for action in peer.actions if action["_"] == "Subscribe"] == [1, 2]


async def test_an_event_missed_just_after_subscribing_is_found_without_a_later_one(peer, client):
    async with aclosing(client.watch(KEY)) as frames:
        await until(frames, Subscribed)
        peer.store()
        assert await seqs(frames, 1) == [1]


async def test_waits_between_attempts_grow_to_a_limit(monkeypatch):
    waits, sleep = [], asyncio.sleep

    async def record(seconds):
        waits.append(seconds)
        await sleep(0)

    async with old_server() as peer:
        client = AgentsClient(f"{peer.url}/nothing-here", KeyPair.generate())
        monkeypatch.setattr(socket, "sleep", record)
        monkeypatch.setattr(socket, "FIRST_RETRY_SECONDS", 1)
        async with client, aclosing(client.watch(KEY)) as frames:
            await until(frames, Disconnected, 7)
    assert waits[:6] == pytest.approx([1, 2, 4, 8, 10, 10], rel=0.25)


async def test_the_reply_so_far_adds_only_what_was_missed(peer, client):
    async with aclosing(client.watch(KEY)) as frames:
        await until(frames, Subscribed)
        for frame in (partial("One 🌱"), partial("One 🌱 two", soFar=True), partial(" three")):
            await peer.push(frame)
        pieces = [frame.patch.text_delta for frame in await until(frames, PartialAppended, 3)]
    assert pieces == ["One 🌱", " two", " three"]


async def test_journal_rows_are_told_apart_by_run(peer, client):
    async with aclosing(client.watch("runs/r")) as frames:
        await until(frames, Subscribed)
        for run, seq in (("r", 1), ("r", 1), ("child", 1), ("r", 2)):
            await peer.push(
                {"_": "append", "key": "runs/r", "runId": run, "seq": seq, "entry": {}, "createdAt": 1}
            )
        rows = [(row.run_id, row.seq) for row in await until(frames, JournalAppended, 3)]
    assert rows == [("r", 1), ("child", 1), ("r", 2)]


async def test_watchers_share_a_socket_and_a_refusal_reaches_only_its_own(peer, client):
    peer.store()
    async with aclosing(client.watch(KEY)) as first, aclosing(client.watch(KEY)) as second:
        missing = asyncio.ensure_future(anext(client.watch("sessions/missing")))
        assert await asyncio.gather(seqs(first, 1), seqs(second, 1)) == [[1], [1]]
        with pytest.raises(Refusal, match="Not found"):
            await missing
        await peer.push(peer.store())
        assert await asyncio.gather(seqs(first, 1), seqs(second, 1)) == [[2], [2]]
    assert peer.connections == 1


async def test_the_socket_is_replaced_to_shed_keys_that_nobody_watches(peer, client):
    async with aclosing(client.watch(KEY)) as kept:
        await until(kept, Subscribed)
        for number in range(socket.MAX_ABANDONED_KEYS + 3):
            async with aclosing(client.watch(f"agents/{number}")) as passing:
                await anext(passing)
        await peer.push(peer.store())
        assert [type(await anext(kept)) for _ in range(2)] == [Subscribed, EventAppended]
    assert peer.connections == 2


async def test_a_reader_who_falls_far_behind_is_replayed_the_rest(peer, client, monkeypatch):
    monkeypatch.setattr(watcher, "MAX_BACKLOG", 5)
    monkeypatch.setattr(watcher, "QUIET_SECONDS", 3600)
    async with aclosing(client.watch(KEY)) as slow, aclosing(client.watch(KEY)) as quick:
        await until(slow, Subscribed), await until(quick, Subscribed)
        for _ in range(20):
            await peer.push(peer.store())
            await seqs(quick, 1)
        assert await seqs(slow, 20) == list(range(1, 21))


async def test_closing_the_client_ends_its_watchers(client):
    frames = client.watch(KEY)
    await until(frames, Subscribed)
    await client.aclose()
    with pytest.raises(Unreachable, match="closed"):
        await anext(frames)


@pytest.mark.parametrize("first_use", ["send", "watch"])
async def test_a_delegated_key_registers_once_with_a_server_that_needs_it(peer, first_use):
    async with AgentsClient(peer.url, Signer.delegated(KeyPair.generate())) as client:
        if first_use == "watch":
            async with aclosing(client.watch(KEY)) as frames:
                assert isinstance(await anext(frames), Subscribed)
        for _ in range(2):
            assert (await client.send(GetSession(session_id="s"))).session.id == "s"
    assert [action["_"] for action in peer.actions].count("RegisterSigner") == 1


async def test_a_frame_that_is_not_text_fails_watchers_instead_of_stranding_them(peer, client):
    async with aclosing(client.watch(KEY)) as frames:
        await until(frames, Subscribed)
        await peer.sockets[0].send_bytes(b"\xa1\x61_\xff")
        with pytest.raises(Unreachable, match="failed"):
            await anext(frames)


async def test_half_an_emoji_at_a_cut_becomes_text_that_can_be_passed_on(peer, client):
    async with aclosing(client.watch(KEY)) as frames:
        await until(frames, Subscribed)
        patch = {"activity": {"phase": "tool", "outputTail": "\udf31 and 🌱"}}
        await peer.push({"_": "appendPartial", "key": KEY, "partialId": "p", "patch": patch})
        [frame] = await until(frames, PartialAppended)
    assert frame.patch.activity.output_tail == "? and 🌱"


async def test_a_watch_that_ends_as_it_begins_leaves_nothing_running(client):
    before = asyncio.all_tasks()
    async with aclosing(client.watch(KEY)) as frames:
        assert isinstance(await anext(frames), Subscribed)
        [subscribing] = [each for each in asyncio.all_tasks() - before if "_subscribe_watchers" in repr(each)]
    await asyncio.wait([subscribing])
    assert subscribing.cancelled()
