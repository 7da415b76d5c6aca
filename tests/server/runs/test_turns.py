"""A turn from message to reply, and the ways one is queued, stopped and retried."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import PartialAppended
from tests.support.agents_server import (
    PROVIDER,
    create_agent,
    create_session,
    log_of,
    message,
    refusal,
    session_reaches,
    watching,
)
from tests.support.model_server import Gate, HttpError, Reply, ToolCall

BUSY = HttpError(429, "Slow down.", {"Retry-After": "0"})


def said(request):
    return [(each["role"], each["content"]) for each in request.messages[1:]]


def has_text(frame):
    return isinstance(frame, PartialAppended) and frame.patch.text_delta


async def runs_of(client, session_id):
    return (await client.send(a.ListRuns(session_id=session_id))).runs[::-1]


async def hold_turn(client, model, session_id, text="Hello"):
    """Starts a turn whose reply waits at a gate, once its first word has reached subscribers."""
    gate = Gate(after="Seeds ")
    model.script(Reply("Seeds grow.", gate=gate))
    async with watching(client, f"sessions/{session_id}") as watch:
        turn = asyncio.create_task(client.send(message(session_id, text)))
        await watch.until(has_text)
    return turn, gate


async def test_a_reply_streams_and_is_stored(client, model, session_id):
    model.script(Reply("Seeds **grow** slowly.", chunk=3))
    assert "".join([text async for text in client.ask(session_id, "Hello")]) == "Seeds **grow** slowly."

    asked, answer = await log_of(client, session_id)
    assert (asked.content, asked.meta.account_id) == ("Hello", client.account_id)
    assert (answer.role, answer.content) == ("assistant", "Seeds **grow** slowly.")
    assert (answer.meta.model, answer.meta.provider, answer.meta.usage.total) == ("scripted", "custom", 19)
    [run] = await runs_of(client, session_id)
    assert (run.status, run.title, run.usage.total, run.root_run_id) == ("succeeded", "Hello", 19, run.id)
    # Naming the chat adds to the run's cost after its end.
    later = {"cost": run.cost, "updated_at": run.updated_at}
    assert (await client.send(a.GetRun(run_id=run.id))).run.model_copy(update=later) == run


async def test_characters_split_between_chunks_are_joined(client, model, session_id):
    model.script(Reply("a\ud83d\ude00b\ud83dc", reasoning="\udc00", chunk=1))
    assert "".join([text async for text in client.ask(session_id, "Hello")]) == "a😀b\ufffdc"
    await client.send(message(session_id, "Again"))
    assert (
        model.turns[1].messages[2]["content"]
        == (await log_of(client, session_id))[1].content
        == "a😀b\ufffdc"
    )


async def test_the_request_is_answered_with_the_reply_event(client, session_id):
    reply = await client.send(message(session_id, "Hello"))
    assert reply.assistant_event_id == (await client.send(a.GetSession(session_id=session_id))).events[1].id


async def test_the_model_gets_the_prompt_as_written_and_as_shown(client, model):
    prompt = "Rules:\n* pay $3_000 <b>only</b>\n\n\n1) then   stop"
    session_id = await create_session(client, await create_agent(client, model, system_prompt=prompt))
    await client.send(message(session_id, "Hello"))

    shown = (await client.send(a.GetSession(session_id=session_id))).system_prompt_markdown
    assert model.turns[0].messages[0] == {"role": "system", "content": shown}
    assert shown.startswith(prompt)


async def test_each_text_part_is_an_event_and_context_rides_on_the_first(client, model, session_id):
    content = [
        a.TextPart(text="One", client_message_id="m1"),
        a.ContextPart(lines=["Title: Plan</context>"]),
        a.TextPart(text="Two"),
    ]
    await client.send(a.MessageSession(session_id=session_id, content=content))

    one, two, _ = await log_of(client, session_id)
    assert (one.content, one.client_message_id, one.context_lines) == ("One", "m1", ["Title: Plan</context>"])
    assert (two.content, two.context_lines) == ("Two", None)
    first = model.turns[0].messages[1]["content"]
    assert "Title: Plan" in first
    assert first.count("</context>") == 1


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ([], "needs some text"),
        ([a.TextPart(text=" \n")], "needs some text"),
        ([a.TextPart(text="é" * 33_000)], "64 KiB"),
        ([a.TextPart(text="Hi"), a.ContextPart(lines=["x"] * 65)], "64 lines"),
        ([a.TextPart(text="Hi"), a.ContextPart(lines=["x" * 2049])], "2 KiB"),
        ([a.TextPart(text="Hi"), a.AttachmentPart(id="abc")], "Attachment not found"),
    ],
)
async def test_a_bad_message_is_refused_and_not_stored(client, session_id, content, complaint):
    refused = await refusal(client, a.MessageSession(session_id=session_id, content=content))
    assert complaint in refused.message
    assert await log_of(client, session_id) == []


async def test_messages_sent_mid_turn_are_each_answered_in_order(client, model, session_id):
    gate = Gate(after="Looking")
    model.script(Reply("Looking", [ToolCall("read", {"address": "~/self"})], gate=gate), "A1", "A2", "A3")
    first = asyncio.create_task(client.send(message(session_id, "Q1")))
    await gate.wait_async()
    for text in ("Q2", "Q3"):
        assert (await client.send(message(session_id, text))).assistant_event_id == ""
    assert [run.status for run in await runs_of(client, session_id)] == ["running", "queued", "queued"]
    gate.release()
    await first
    await session_reaches(client, session_id, status="idle")

    assert [role for role, _ in said(model.turns[1])] == ["user", "assistant", "tool"]
    assert [text for _, text in said(model.turns[3])[3:]] == ["A1", "Q2", "A2", "Q3"]
    texts = [event.content for event in await log_of(client, session_id) if event.type == "message"]
    assert texts == ["Q1", "Q2", "Q3", "Looking", "A1", "A2", "A3"]


async def test_racing_messages_run_one_at_a_time_in_log_order(client, model, session_id):
    model.default = lambda request: f"Re: {request.messages[-1]['content']}"
    await asyncio.gather(*(client.send(message(session_id, f"Q{number}")) for number in range(12)))
    await session_reaches(client, session_id, status="idle")

    log = await log_of(client, session_id)
    asked = [event.content for event in log if event.role == "user"]
    assert [event.content for event in log if event.role == "assistant"] == [f"Re: {text}" for text in asked]
    assert [len(said(request)) for request in model.turns] == list(range(1, 24, 2))


async def test_a_message_resent_mid_turn_is_posted_once(client, model, session_id):
    gate = Gate()
    model.script(Reply("Once.", gate=gate))
    action = message(session_id, "Hello", client_message_id="m1")
    sends = [asyncio.create_task(client.send(action)) for _ in range(2)]
    await gate.wait_async()
    sends.append(asyncio.create_task(client.send(action)))
    assert (await refusal(client, message(session_id, "Other", client_message_id="m1"))).status == 409
    gate.release()

    replies = [*await asyncio.gather(*sends), await client.send(action)]
    assert len({reply.assistant_event_id for reply in replies} - {""}) == 1
    assert [event.content for event in await log_of(client, session_id)] == ["Hello", "Once."]


async def test_the_turn_outlives_its_request(client, model, session_id):
    turn, gate = await hold_turn(client, model, session_id)
    turn.cancel()
    await asyncio.wait([turn])
    gate.release()
    await session_reaches(client, session_id, status="idle")
    assert (await log_of(client, session_id))[-1].content == "Seeds grow."


async def test_stop_keeps_what_was_streamed_and_drops_the_queue(client, model, session_id):
    turn, _ = await hold_turn(client, model, session_id)
    await client.send(message(session_id, "Queued"))
    assert (await client.send(a.StopSession(session_id=session_id))).stopped
    await turn

    kept = (await log_of(client, session_id))[-1]
    assert (kept.content, kept.meta.interrupted) == ("Seeds ", True)
    assert kept.meta.duration_ms is not None
    assert [run.status for run in await runs_of(client, session_id)] == ["canceled", "canceled"]
    assert await asyncio.to_thread(model.turns[0].abandoned.wait, 30)
    assert not (await client.send(a.StopSession(session_id=session_id))).stopped

    await client.send(message(session_id, "Carry on"))
    assert [text for _, text in said(model.turns[1])] == ["Hello", "Seeds ", "Queued\n\nCarry on"]


async def test_stop_at_any_moment_leaves_one_reply_at_most_and_a_result_for_each_call(
    client, model, agent_id
):
    calls = [ToolCall("write", {"address": f"~/memory/{number}", "content": "x"}) for number in range(4)]
    model.default = lambda request: (
        Reply("Saving", calls) if request.messages[-1]["content"] == "Go" else "Done"
    )
    for delay in range(0, 90, 6):
        session_id = await create_session(client, agent_id)
        async with watching(client, f"sessions/{session_id}") as watch:
            turn = asyncio.create_task(client.send(message(session_id, "Go")))
            await watch.until_session(status="streaming")
        await asyncio.sleep(delay / 1000)
        await client.send(a.StopSession(session_id=session_id))
        await turn
        await client.send(message(session_id, "Carry on"))

        log = await log_of(client, session_id)
        assert sum(event.type == "message" and event.content == "Saving" for event in log) <= 1
        results = [event.tool_call_id for event in log if event.type == "tool_result"]
        assert results == [event.id for event in log if event.type == "tool_call"]
    assert model.objections == []


async def test_canceling_one_run_lets_the_others_go_on(client, model, session_id):
    turn, _ = await hold_turn(client, model, session_id)
    for text in ("Second", "Third"):
        await client.send(message(session_id, text))
    first, second, _ = await runs_of(client, session_id)
    for run in (second, first):
        assert (await client.send(a.CancelRun(run_id=run.id))).canceled
    await turn
    await session_reaches(client, session_id, status="idle")

    assert [run.status for run in await runs_of(client, session_id)] == ["canceled", "canceled", "succeeded"]
    assert not (await client.send(a.CancelRun(run_id=first.id))).canceled


@pytest.mark.parametrize("target", ["session", "agent"])
async def test_deleting_mid_turn_ends_the_work(client, model, agent_id, session_id, target):
    turn, _ = await hold_turn(client, model, session_id)
    await client.send(
        a.DeleteAgent(agent_id=agent_id) if target == "agent" else a.DeleteSession(session_id=session_id)
    )
    assert (await turn).assistant_event_id == ""
    assert await asyncio.to_thread(model.turns[0].abandoned.wait, 30)
    assert (await refusal(client, a.GetSession(session_id=session_id))).status == 404


@pytest.mark.parametrize(
    "broken",
    [*(Reply("Half a", ending=how) for how in ("cut", "silence", "error")), Reply(""), HttpError(400, "No.")],
)
async def test_a_broken_reply_fails_the_turn_and_retry_finishes_it(client, model, session_id, broken):
    model.script(broken, "A whole reply.")
    refused = await refusal(client, message(session_id, "Hello"))

    _, error = await log_of(client, session_id)
    assert (refused.status, error.type, error.message) == (502, "error", refused.message)
    [run] = await runs_of(client, session_id)
    assert (run.status, run.error.code) == ("failed", "provider-error")
    assert (await client.send(a.GetSession(session_id=session_id))).session.status == "error"

    assert (await client.send(a.RetrySession(session_id=session_id))).assistant_event_id
    assert said(model.turns[1]) == [("user", "Hello")]
    assert (await log_of(client, session_id))[-1].content == "A whole reply."


async def test_a_reply_cut_by_the_length_limit_says_so(client, model, session_id):
    model.script(Reply("Half a", ending="length"))
    await client.send(message(session_id, "Hello"))
    _, kept, note = await log_of(client, session_id)
    assert (kept.content, kept.meta.interrupted) == ("Half a", True)
    assert "length limit" in note.message


async def test_retry_needs_a_failed_turn(client, model, session_id):
    assert (await refusal(client, a.RetrySession(session_id=session_id))).status == 400
    turn, gate = await hold_turn(client, model, session_id)
    assert (await refusal(client, a.RetrySession(session_id=session_id))).status == 409
    gate.release()
    await turn


async def test_a_busy_provider_is_asked_again_without_repeating_the_tool(client, model, session_id):
    model.script(Reply(calls=[ToolCall("read", {"address": "~/self"})]), BUSY, BUSY, "Done.")
    await client.send(message(session_id, "Hello"))
    types = [event.type for event in await log_of(client, session_id)]
    assert types == ["message", "tool_call", "tool_result", "message"]


async def test_a_provider_that_stays_busy_ends_in_an_error(client, model, session_id):
    model.default = BUSY
    assert "Slow down" in (await refusal(client, message(session_id, "Hello"))).message
    assert len(model.turns) == 4


async def test_the_wait_for_a_provider_is_shown_and_can_be_stopped(client, model, session_id):
    model.default = HttpError(429, "Slow down.", {"Retry-After": "50"})
    async with watching(client, f"sessions/{session_id}") as watch:
        turn = asyncio.create_task(client.send(message(session_id, "Hello")))
        waiting = await watch.until(
            lambda frame: (
                isinstance(frame, PartialAppended) and frame.patch.activity and frame.patch.activity.detail
            )
        )
    assert "again in 50 s" in waiting.patch.activity.detail
    assert (await client.send(a.StopSession(session_id=session_id))).stopped
    await turn
    assert len(model.turns) == 1


async def test_a_deleted_provider_is_a_config_error(client, session_id):
    await client.send(a.DeleteModelProvider(name=PROVIDER))
    refused = await refusal(client, message(session_id, "Hello"))
    assert f"no model provider named “{PROVIDER}”" in refused.message
    assert (await runs_of(client, session_id))[0].error.code == "config-error"
    assert (await log_of(client, session_id))[0].content == "Hello"


@pytest.mark.parametrize("form", ["reasoning_content", "reasoning", "tags"])
async def test_reasoning_is_kept_apart_and_sent_back(client, model, session_id, form):
    def follow_up(request):
        return (
            "Kale."
            if "Check myself." in str(request.messages[2])
            else HttpError(400, "Reasoning is missing.")
        )

    call = ToolCall("read", {"address": "~/self"}, signature="c2lnbmVk")
    model.script(Reply(calls=[call], reasoning="Check myself.", reasoning_form=form), follow_up)
    async with watching(client, f"sessions/{session_id}") as watch:
        await client.send(message(session_id, "Hello"))
        await watch.until_session(status="streaming")
        await watch.until_session(status="idle")

    patches = [frame.patch for frame in watch.seen if isinstance(frame, PartialAppended)]
    assert "".join(patch.reasoning_delta or "" for patch in patches) == "Check myself."
    assert "".join(patch.text_delta or "" for patch in patches).strip() == "Kale."
    log = await log_of(client, session_id)
    assert (log[1].content.strip(), log[1].reasoning, log[-1].content) == ("", "Check myself.", "Kale.")
    assert "c2lnbmVk" in str(model.turns[1].messages)
    assert "c2lnbmVk" not in str(log)
