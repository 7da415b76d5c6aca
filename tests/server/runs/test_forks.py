"""Forking a chat, editing a message and regenerating a reply."""

import asyncio
import json

import anyio

from seed_agents.protocol import actions as a
from tests.support.agents_server import create_session, log_of, message, refusal
from tests.support.delegation import calling, converse, delegate, ended, finish, move, plan, session_of
from tests.support.model_script import PATIENCE
from tests.support.model_server import Gate, HttpError, Reply
from tests.support.sharing import share
from tests.support.tool_calls import attach, by_hand, message_with, read, write


def fork(session_id, seq, text=None, **fields):
    return a.ForkSession(
        session_id=session_id, seq=seq, replace_with=text and a.TextPart(text=text), **fields
    )


async def forked(client, *arguments, **fields):
    """The fork, once any turn that it started is over."""
    fork_id = (await client.send(fork(*arguments, **fields))).session_id
    if run_id := (await session_of(client, fork_id)).latest_run_id:
        await ended(client, run_id)
    return await client.send(a.GetSession(session_id=fork_id))


def last_heard(model):
    return [each["content"] for each in model.turns[-1].messages[1:]]


async def partings_of(client, session_id):
    reply = await client.send(a.ListSessionPartings(session_id=session_id))
    return {each.after_seq: each.session_ids for each in reply.partings}


async def seq_of(client, session_id, text):
    events = (await client.send(a.GetSession(session_id=session_id))).events
    return next(each.seq for each in events if getattr(each.event, "content", None) == text)


async def test_a_fork_has_the_log_and_settings_and_leaves_the_original_alone(client, model, agent_id):
    project_id = (await client.send(a.CreateProject(name="Garden"))).project.id
    session_id = await create_session(client, agent_id, title="Soil", project_id=project_id)
    await client.send(a.UpdateSession(session_id=session_id, thoroughness="deep"))
    long = f"Clay {session_id} " * 2000
    model.script(long, "Pears.")
    for text in ("Soil?", "Trees?"):
        await client.send(message(session_id, text))
    before = await client.send(a.GetSession(session_id=session_id))

    new = await forked(client, session_id, 2, client_request_id="once")
    assert (await client.send(fork(session_id, 2, client_request_id="once"))).session_id == new.session.id
    assert new.events == [
        each.model_copy(update={"session_id": new.session.id}) for each in before.events[:2]
    ]
    assert (
        await client.send(a.GetSessionEvent(session_id=new.session.id, seq=2))
    ).event.event.content == long
    about = new.session
    assert (about.title, about.project_id, about.thoroughness) == ("Fork 1: Soil", project_id, "deep")
    assert (about.forked_from_id, about.forked_at_id, about.copied_seq) == (session_id, new.events[1].id, 2)
    after = await client.send(a.GetSession(session_id=session_id))
    assert (after.events, after.session) == (
        before.events,
        before.session.model_copy(update={"fork_count": 1, "family_id": session_id}),
    )
    assert (await client.send(a.ListSessions(forked_from_id=session_id))).sessions == [about]
    await client.send(message(about.id, "Shrubs?"))
    assert last_heard(model) == ["Soil?", long, "Shrubs?"]

    spare = await forked(client, session_id, 1)
    await client.send(a.DeleteSession(session_id=spare.session.id))
    assert (await session_of(client, session_id)).fork_count == 1
    await client.send(a.DeleteSession(session_id=session_id))
    assert (await session_of(client, about.id)).forked_from_id is None


async def test_forks_are_numbered_and_each_knows_where_it_parts_from_the_others(client, model, agent_id):
    async def again(session_id, seq):
        return (await forked(client, session_id, seq, regenerate=True)).session.id

    first = await create_session(client, agent_id, title="Soil")
    for text in ("Soil?", "Trees?"):
        await client.send(message(first, text))
    assert await partings_of(client, first) == {}
    second = await again(first, 4)
    third = await again(second, 4)
    early = await again(third, 2)
    await client.send(message(early, "Shrubs?"))
    late = await again(early, 4)
    titles = [(await session_of(client, each)).title for each in (first, second, third, early, late)]
    assert titles == ["Soil", *(f"Fork {number}: Soil" for number in range(1, 5))]

    assert await partings_of(client, first) == {1: [first, early], 3: [first, second, third]}
    assert await partings_of(client, third) == {1: [third, early], 3: [first, second, third]}
    assert await partings_of(client, late) == {1: [first, late], 3: [early, late]}
    for gone in (first, early):
        await client.send(a.DeleteSession(session_id=gone))
    assert await partings_of(client, third) == {1: [third, late], 3: [second, third]}
    assert await partings_of(client, late) == {1: [second, late]}

    gate = Gate()
    model.script(Reply("Heavy.", gate=gate))
    anew = (await client.send(fork(late, 1, "Clay?"))).session_id
    assert await partings_of(client, anew) == {0: [second, anew]}
    assert (await session_of(client, anew)).title == "Fork 5: Clay?"
    gate.release()
    with anyio.fail_after(PATIENCE):
        while (await session_of(client, anew)).title != "Fork 5: Scripted title":
            await asyncio.sleep(0.02)


async def test_a_long_log_is_copied_in_order_with_what_only_the_model_sees(client, model, session_id):
    for turn in range(3):
        model.script(calling(plan(dig="done")))
        parts = [a.TextPart(text=f"{turn}.{part}") for part in range(49)]
        await client.send(a.MessageSession(session_id=session_id, content=parts))
    whole = last_heard(model)
    new = await forked(client, session_id, 150, regenerate=True)
    assert ([each.seq for each in new.events], last_heard(model)) == (list(range(1, 151)), whole)


async def test_a_message_sent_mid_turn_is_cut_where_the_model_read_it(client, model, session_id):
    gate = Gate(after="Cl")
    model.script(calling(plan(dig="done")), Reply("Clay.", gate=gate), "Pears.")
    first = asyncio.create_task(client.send(message(session_id, "Soil?")))
    await gate.wait_async()
    await client.send(message(session_id, "Trees?"))
    gate.release()
    await first
    await ended(client, (await session_of(client, session_id)).latest_run_id)
    assert [each.content for each in await log_of(client, session_id)] == [
        "Soil?",
        "Trees?",
        "Clay.",
        "Pears.",
    ]
    whole = last_heard(model)

    edited = await forked(client, session_id, 2, "Shrubs?")
    assert last_heard(model) == [*whole[:-1], "Shrubs?"]
    said = [(each.seq, each.event.content) for each in edited.events]
    assert said == [(1, "Soil?"), (2, "Clay."), (3, "Shrubs?"), (4, "OK.")]
    assert edited.session.plan is None
    await forked(client, session_id, 3, regenerate=True)
    assert last_heard(model) == whole[:-2]
    await forked(client, session_id, 4, regenerate=True)
    assert last_heard(model) == whole


async def test_no_call_is_left_without_a_result_and_no_work_is_shared(client, model, session_id):
    gate = Gate()
    first = calling(delegate("Dig"), text="I will ask.")
    converse(model, {"Go": [first, "Not yet."], "Dig": [Reply("Dug.", gate=gate)]})
    await client.send(message(session_id, "Go"))
    await gate.wait_async()
    await client.send(message(session_id, "Done?"))

    new = await forked(client, session_id, await seq_of(client, session_id, "Not yet."), regenerate=True)
    [result] = (each["content"] for each in model.turns[-1].messages if each["role"] == "tool")
    assert "forked before this call returned" in result
    assert len((await client.send(a.ListRuns(session_id=new.session.id))).runs) == 1
    assert (new.session.status, new.session.child_session_count) == ("idle", None)
    at_text = await forked(client, session_id, 2)
    await client.send(message(at_text.session.id, "Well?"))
    assert last_heard(model) == ["Go", "I will ask.", "Well?"]
    assert "tool_calls" not in json.dumps(model.turns[-1].messages)
    gate.release()
    assert model.objections == []


async def test_an_edit_keeps_files_and_context_which_outlive_the_original(client, model, session_id):
    notes = await attach(client, session_id, "notes.txt", b"Sow in May")
    sent = message_with(session_id, notes)
    sent.content.append(a.ContextPart(lines=["Page: beds"]))
    await client.send(sent)
    later = await attach(client, session_id, "later.txt", b"Not yet")
    await client.send(message_with(session_id, later))
    edited, plain = await forked(client, session_id, 1, "When?"), await forked(client, session_id, 2)
    asked = edited.events[0].event
    assert (asked.content, asked.context_lines, asked.attachments[0].id) == (
        "When?",
        ["Page: beds"],
        notes.id,
    )

    await client.send(a.DeleteSession(session_id=session_id))
    for fork_id in (edited.session.id, plain.session.id):
        reply = await client.send(a.ReadSessionAttachment(session_id=fork_id, attachment_id=notes.id))
        assert reply.data == b"Sow in May"
        assert "no attachment" in (await client.send(by_hand(fork_id, read(f"attachment:{later.id}")))).error


async def test_a_successor_keeps_the_files_of_a_deleted_predecessor(client, model, session_id):
    notes = await attach(client, session_id, "notes.txt", b"Sow in May")
    model.script(calling(move()))
    successor = (await client.send(message_with(session_id, notes))).continued_to_session_id
    await client.send(a.DeleteSession(session_id=session_id))
    reply = await client.send(a.ReadSessionAttachment(session_id=successor, attachment_id=notes.id))
    assert reply.data == b"Sow in May"


async def test_a_visitors_words_stay_theirs_and_get_no_more_tools(server, client, model, agent_id):
    async with server.client() as visitor:
        await share(client, agent_id, visitor, "visitor")
        visit = await create_session(visitor, agent_id, title="Visit")
        await finish(visitor, visit, "Note this")
        assert (await refusal(client, fork(visit, 1, "I owe you"))).status == 403

        before = await session_of(visitor, visit)
        for who in (client, visitor):
            # The owner's fork leaves no trace that the visitor could see.
            assert await session_of(visitor, visit) == before
            model.script(calling(write("~/memory/a.md", "Plums")))
            new = await forked(who, visit, 2, regenerate=True)
            assert new.events[0].event.meta.account_id == visitor.account_id
            assert "public visitor" in new.events[2].event.error
        listing = a.ListSessions(forked_from_id=visit)
        assert [each.id for each in (await visitor.send(listing)).sessions] == [new.session.id]
        [_, owners] = (await client.send(listing)).sessions
        assert new.session.title == "Fork 1: Visit"
        assert await partings_of(visitor, visit) == {1: [visit, new.session.id]}
        assert await partings_of(client, visit) == {1: [visit, owners.id, new.session.id]}
        await client.send(a.DeleteSession(session_id=owners.id))
        assert (await session_of(visitor, visit)).fork_count == 1

        await client.send(a.SetVisitorPolicy(agent_id=agent_id, changes={"messagesPerHour": 2}))
        assert (await refusal(visitor, fork(visit, 2))).status == 429


async def test_what_cannot_be_forked_is_refused_and_leaves_nothing(client, model, agent_id, session_id):
    converse(model, {"Go": [calling(delegate("Dig")), "Done."], "Dig": ["Dug."]})
    child_id = (await finish(client, session_id, "Go"))[1].session_id
    reply = await seq_of(client, session_id, "Done.")
    refused = {
        "not found": fork(session_id, 2**40),
        "only at a message": fork(session_id, 2),
        "Only a reply": fork(session_id, 1, regenerate=True),
        "that you sent": fork(session_id, reply, "Undone."),
        "a command": fork(session_id, 1, "/agent list"),
        "needs some text": fork(session_id, 1, " "),
        "or another agent": fork(child_id, 2, regenerate=True),
    }
    for words, action in refused.items():
        assert words in (await refusal(client, action)).message
    listed = (await client.send(a.ListSessions(agent_id=agent_id))).sessions
    assert [each.fork_count for each in listed] == [None, None]


async def test_a_retried_reply_is_regenerated_for_its_message_and_not_a_command(client, model, session_id):
    model.script(HttpError(400), "Loam.", "Clay.")
    await refusal(client, message(session_id, "Soil?"))
    await client.send(message(session_id, "/team list"))
    await client.send(a.RetrySession(session_id=session_id))

    new = await forked(client, session_id, await seq_of(client, session_id, "Loam."), regenerate=True)
    assert (await ended(client, new.session.latest_run_id)).title == "Soil?"
