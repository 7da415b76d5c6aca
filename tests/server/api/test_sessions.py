"""Listing, reading and changing sessions."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ModelChoice
from tests.support.agents_server import (
    PROVIDER,
    create_agent,
    create_session,
    message,
    refusal,
    session_reaches,
)
from tests.support.model_server import Gate, HttpError, Reply, scripted_model


async def session_info(client, session_id):
    return (await client.send(a.GetSession(session_id=session_id))).session


async def test_pages_hold_each_session_once_newest_first(client, model, agent_id):
    other_agent = await create_agent(client, model)
    # Made together, so that some share a millisecond.
    made = await asyncio.gather(*(create_session(client, each) for each in [agent_id, other_agent] * 12))
    listed, cursor = [], None
    for _ in range(4):
        page = await client.send(a.ListSessions(limit=6, cursor=cursor))
        assert {agent.id for agent in page.agents} == {session.agent_id for session in page.sessions}
        listed, cursor = listed + page.sessions, page.next_cursor

    assert cursor is None
    assert sorted(session.id for session in listed) == sorted(made)
    assert listed == sorted(listed, key=lambda session: (session.updated_at, session.id), reverse=True)

    oldest = listed[-1]
    await client.send(message(oldest.id, "Hello"))
    of_agent = (await client.send(a.ListSessions(agent_id=oldest.agent_id, include_children=False))).sessions
    assert (len(of_agent), of_agent[0].id, of_agent[0].activity.message_from) == (12, oldest.id, "agent")


async def test_a_log_is_read_by_range_or_from_its_tail(client, session_id):
    parts = [a.TextPart(text=f"Part {number}") for number in range(9)]
    await client.send(a.MessageSession(session_id=session_id, content=parts))

    for bounds, seqs, more in [
        ({}, range(1, 11), False),
        ({"limit": 3}, range(8, 11), True),
        ({"limit": 10}, range(1, 11), False),
        ({"limit": 3, "before_seq": 8}, range(5, 8), True),
        ({"limit": 3, "before_seq": 3}, range(1, 3), False),
        ({"after_seq": 7}, range(8, 11), False),
        ({"after_seq": 2, "before_seq": 6, "limit": 2}, range(4, 6), True),
        ({"after_seq": 2**63}, [], False),
        ({"after_seq": -5, "before_seq": 2**63, "limit": 2**63}, range(1, 11), False),
        ({"before_seq": 0}, [], False),
    ]:
        reply = await client.send(a.GetSession(session_id=session_id, **bounds))
        assert ([event.seq for event in reply.events], reply.has_more_before) == (list(seqs), more), bounds
    assert (await refusal(client, a.GetSession(session_id=session_id, limit=0))).status == 400
    for seq in (0, 11, 2**63):
        assert (await refusal(client, a.GetSessionEvent(session_id=session_id, seq=seq))).status == 404


async def test_a_large_event_is_truncated_except_when_asked_for(client, model, session_id):
    model.script(Reply("x" * 70_000, chunk=10_000))
    await client.send(message(session_id, "y" * 20_000))
    asked, answer = (await client.send(a.GetSession(session_id=session_id))).events
    assert (asked.truncated, len(asked.event.content)) == (None, 20_000)
    assert (answer.truncated, len(answer.event.content)) == (True, 16_384)

    whole = (await client.send(a.GetSessionEvent(session_id=session_id, seq=2))).event
    assert (whole.truncated, len(whole.event.content)) == (None, 70_000)
    await client.send(message(session_id, "Again"))
    assert len(model.turns[1].messages[2]["content"]) == 70_000


async def test_a_session_can_override_its_model_and_clear_that(client):
    model = scripted_model(names=("usual", "special"))
    session_id = await create_session(client, await create_agent(client, model))
    special = ModelChoice(provider=PROVIDER, model="special")

    await client.send(a.UpdateSession(session_id=session_id, model_override=special, thoroughness="deep"))
    renamed = (await client.send(a.UpdateSession(session_id=session_id, title="Beds"))).session
    assert (renamed.title, renamed.model_override, renamed.thoroughness) == ("Beds", special, "deep")
    await client.send(message(session_id, "One"))
    await client.send(a.UpdateSession(session_id=session_id, model_override=None))
    await client.send(message(session_id, "Two"))

    assert [request.body["model"] for request in model.turns] == ["special", "usual"]
    assert (await client.send(a.GetSession(session_id=session_id))).context_window == 128_000
    unknown = ModelChoice(provider="Other", model="special")
    assert (
        await refusal(client, a.UpdateSession(session_id=session_id, model_override=unknown))
    ).status == 400


async def test_a_chat_is_titled_by_its_message_and_then_by_the_model(client, model, session_id):
    gate = Gate()
    model.title = Reply('"Kale in the north bed."\n', gate=gate)
    await client.send(message(session_id, "Where does\nthe kale go? " + "Tell me. " * 20))
    stand_in = (await session_info(client, session_id)).title
    assert (stand_in[:24], stand_in[-1], len(stand_in) <= 64) == ("Where does the kale go? ", "…", True)

    gate.release()
    await session_reaches(client, session_id, title="Kale in the north bed")
    await client.send(message(session_id, "Thanks"))
    assert len(model.titles) == 1


async def settled_title(client, model, session_id):
    """The title once the model's answer has been dealt with, which a later chat's title shows."""
    model.title = "Later chat"
    later = await create_session(client, (await session_info(client, session_id)).agent_id)
    await client.send(message(later, "Hello"))
    await session_reaches(client, later, title="Later chat")
    return (await session_info(client, session_id)).title


async def test_a_typed_title_is_never_replaced(client, model, agent_id, session_id):
    gate = Gate()
    model.title = Reply("Generated", gate=gate)
    await client.send(message(await create_session(client, agent_id, title="Named at birth"), "Hello"))
    await client.send(message(session_id, "Hello"))
    await gate.wait_async()
    await client.send(a.UpdateSession(session_id=session_id, title="Typed"))
    gate.release()
    assert len(model.titles) == 1
    assert await settled_title(client, model, session_id) == "Typed"


@pytest.mark.parametrize("answer", [HttpError(500), "", "Sure! Here is how to grow kale.\n1. Dig"])
async def test_the_start_of_the_message_stays_if_the_model_gives_no_title(client, model, session_id, answer):
    asked = asyncio.Event()
    loop = asyncio.get_running_loop()
    model.title = lambda _: (loop.call_soon_threadsafe(asked.set), answer)[1]
    await client.send(message(session_id, "Grow kale"))
    await asked.wait()
    assert await settled_title(client, model, session_id) == "Grow kale"
