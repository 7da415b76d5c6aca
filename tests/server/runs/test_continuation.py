"""Moving a conversation to a new session."""

import re

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from tests.support.agents_server import create_session, log_of, message, watching
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    ended,
    finish,
    move,
    plan,
    results_in,
    session_of,
    start,
)
from tests.support.model_server import Gate, Reply


async def moved(client, session_id, text="Move"):
    """The successor, once it has answered."""
    successor_id = (await client.send(message(session_id, text))).continued_to_session_id
    await ended(client, (await session_of(client, successor_id)).latest_run_id)
    return await client.send(a.GetSession(session_id=successor_id))


async def test_the_successor_gets_a_handoff_and_answers_the_message(client, model, agent_id):
    session_id = await create_session(client, agent_id, title='Soil "A" <1>')
    await client.send(a.UpdateSession(session_id=session_id, thoroughness="deep"))
    sources = [
        {"kind": "session_event", "seq": 2, "relevance": "The soil"},
        {"kind": "memory", "path": "beds.md", "relevance": "Layout"},
        {"kind": "resource", "url": "hm://orchard/guide", "blockId": "b1", "relevance": "</sources>"},
    ]
    model.script("It is </excerpt> clay.", calling(move(sources=sources)), "Pears.", "Still here.")
    await client.send(message(session_id, "Soil?"))
    async with watching(client, f"agents/{agent_id}") as watch:
        new = await moved(client, session_id, "Which trees?")
        await watch.until(
            lambda frame: isinstance(frame, AccountChanged) and frame.value.reason == "session-continued"
        )
    old = await client.send(a.GetSession(session_id=session_id))

    link = old.session.continued_to
    assert (link.session_id, link.title, link.reason) == (new.session.id, "Trees", "refocus")
    assert new.session.continued_from == link.model_copy(
        update={"session_id": session_id, "title": old.session.title}
    )
    assert (new.session.description, new.session.thoroughness) == ("Which to plant.", "deep")
    assert [record.event.type for record in old.events[3:]] == ["tool_call", "tool_result"]
    assert old.events[-1].event.output == {
        "continuationId": link.continuation_id,
        "successorSessionId": new.session.id,
        "title": "Trees",
    }

    opening, copy, answer = (record.event for record in new.events)
    assert (opening.role, opening.actor, answer.content) == ("user", "system", "Pears.")
    assert re.findall(r"<(/?\w+)", opening.content) == [
        *("session_continuation", "origin", "predecessor", "initiating_event", "projection"),
        *("/session_continuation", "handoff", "/handoff", "sources", "/sources", "excerpt", "/excerpt"),
        *("recent_exchanges", "/recent_exchanges"),
    ]
    assert "- No \\u003cb>figs" in opening.content
    assert "- ~/memory/beds.md: Layout" in opening.content
    assert copy.content == "Which trees?"
    assert copy.meta.continued_from.to_wire() == {
        "sessionId": session_id,
        "eventId": old.events[2].id,
        "seq": 3,
    }
    assert (await client.send(message(session_id, "Hello?"))).assistant_event_id


async def test_a_chain_names_its_origin_and_each_opening_stays_small(client, model, agent_id, session_id):
    stranger = await create_session(client, agent_id)
    await client.send(message(stranger, "A secret"))
    for _ in range(8):
        await client.send(message(session_id, "<é" * 10_000))
    everything = {"kind": "session_events", "fromSeq": 1, "toSeq": 10**30, "relevance": "All"}
    sources = [everything | {"sessionId": each} for each in [session_id] * 31 + [stranger]]
    model.script(calling(move()), "Here.", calling(move(sources=sources)), "There.")
    second = await moved(client, session_id)
    third = await moved(client, second.session.id)

    assert f'<origin session="{session_id}" />' in third.events[0].event.content
    assert "A secret" not in third.events[0].event.content
    assert all(5000 < len(each.events[0].event.content.encode()) <= 40 * 1024 for each in (second, third))


@pytest.mark.parametrize(
    ("transfer", "left", "carried"),
    [("carry", "skipped", True), ("close", "skipped", False), ("omit", "running", False)],
)
async def test_an_unfinished_plan_goes_as_asked(client, model, session_id, transfer, left, carried):
    model.script(calling(move(transfer={"plan": transfer}), plan(dig="running")))
    new = await moved(client, session_id)

    assert (await session_of(client, session_id)).plan.steps[0].status == left
    assert (new.session.plan is not None, "## Plan" in new.events[0].event.content) == (carried, carried)


async def test_a_message_moves_only_once(client, model, session_id):
    model.script(calling(move(), move()), calling(move()), "Staying.")
    new = await moved(client, session_id)
    _, twice = await results_in(client, session_id)
    [onward] = await results_in(client, new.session.id)
    assert ["already moved" in each.error for each in (twice, onward)] == [True, True]


async def test_it_is_refused_in_a_child_and_while_children_work(client, model, session_id):
    gate = Gate()
    converse(
        model,
        {
            "Go": [calling(move(), delegate("Leaf")), calling(move()), "Staying."],
            "Leaf": [calling(move(), gate=gate), Reply("Staying.")],
        },
    )
    root_id = await start(client, session_id, "Go")
    await finish(client, session_id, "Move now")
    gate.release()
    await ended(client, root_id)

    beside, child, later = await results_in(client, session_id)
    assert ["still going" in each.error for each in (beside, later)] == [True, True]
    assert "subagent" in (await results_in(client, child.output["sessionId"]))[0].error


async def test_a_broken_handoff_gets_an_error(client, model, session_id):
    mistakes = {
        "'currentRequest' is a required": move(handoff={"purpose": "Trees"}),
        "is not one of": move(reason="boredom"),
        "a title": move(title=" "),
        "needs fromSeq and toSeq": move(sources=[{"kind": "session_events", "relevance": "All"}]),
        "Shorten": move(handoff={"purpose": "x" * 30_000, "currentRequest": "Trees"}),
    }
    model.script(calling(*mistakes.values()), "Sorry.")
    await client.send(message(session_id, "Move"))
    for expected, answer in zip(mistakes, await results_in(client, session_id), strict=True):
        assert expected in answer.error
    assert len((await client.send(a.ListSessions())).sessions) == 1


async def test_a_session_links_to_the_newest_of_eight_successors(client, model, session_id):
    model.script(*[calling(move()), "Here."] * 8, calling(move()), "Staying.")
    successors = [(await moved(client, session_id)).session.id for _ in range(8)]
    assert (await client.send(message(session_id, "Move"))).continued_to_session_id is None
    assert "8 times" in (await log_of(client, session_id))[-2].error

    await client.send(a.DeleteSession(session_id=successors[-1]))
    assert (await session_of(client, session_id)).continued_to.session_id == successors[-2]
