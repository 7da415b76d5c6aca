import asyncio
from uuid import uuid4

import pytest
from pydantic import ValidationError

from seed_agents.client import AgentsClient, Refusal, Unreachable
from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import EventAppended
from seed_agents.state.sending import TypedMessage, send_message, start_chat, with_receipt
from seed_agents.state.transcript.feed import join_session
from tests.support.agents_server import log_of, session_reaches
from tests.support.model_server import Gate, HttpError, Reply


def typed(text):
    return TypedMessage(id=uuid4().hex, text=text, sent_at=1)


async def contents(client, session_id):
    return [getattr(event, "content", event.type) for event in await log_of(client, session_id)]


async def test_a_message_is_delivered_before_its_turn_ends_and_only_once(client, model, session_id):
    gate = Gate()
    model.script(Reply("Done.", gate=gate))
    message = typed("Hello")
    abandoned = asyncio.create_task(send_message(client, session_id, message))
    await asyncio.sleep(0)
    abandoned.cancel()
    await gate.wait_async()

    await asyncio.gather(*(send_message(client, session_id, message) for _ in range(3)))
    gate.release()
    await session_reaches(client, session_id, status="idle")
    assert await contents(client, session_id) == ["Hello", "Done."]


async def test_a_failed_turn_is_not_a_failed_send_but_a_refusal_is(client, model, session_id):
    model.script(HttpError(400))
    await send_message(client, session_id, typed("Hello"))
    await session_reaches(client, session_id, status="error")
    assert await contents(client, session_id) == ["Hello", "error"]

    await client.send(a.DeleteSession(session_id=session_id))
    with pytest.raises(Refusal):
        await send_message(client, session_id, typed("Hello"))


async def test_starting_a_chat_twice_with_one_message_makes_one_chat(client, agent_id):
    message = typed("Hello")
    [session_id] = {await start_chat(client, agent_id, message) for _ in range(2)}
    assert (await contents(client, session_id)).count("Hello") == 1


class ForgetfulLink(AgentsClient):
    """As if the server neither echoed ids nor spotted repeats, over a link that can fail after a post."""

    down = False
    fail_after_post = False

    async def send(self, action):
        if self.down:
            raise Unreachable("Down.")
        if not isinstance(action, a.MessageSession):
            return await super().send(action)
        self.down = self.fail_after_post
        bare = a.MessageSession(
            session_id=action.session_id, content=[a.TextPart(text=action.content[0].text)]
        )
        reply = await super().send(bare)
        if self.down:
            raise Unreachable("Cut.")
        return reply

    async def watch(self, key, after_seq=0):
        async for frame in super().watch(key, after_seq):
            if not (self.down and isinstance(frame, EventAppended)):
                yield frame


async def test_a_server_that_echoes_no_ids_gets_each_message_once(server, client, session_id):
    async with ForgetfulLink(server.url, client.signer) as link:
        first, second = typed("Yes"), typed("Yes")
        with join_session(link, session_id) as feed:
            await send_message(link, session_id, first)
            await session_reaches(client, session_id, status="idle")
            link.fail_after_post = True
            with pytest.raises(Unreachable):
                await send_message(link, session_id, second)
            link.down = link.fail_after_post = False
            await send_message(link, session_id, second)

            assert [row.message_id for row in feed.log.rows.values() if row.kind == "user"] == [
                first.id,
                second.id,
            ]
    assert (await contents(client, session_id)).count("Yes") == 2


async def test_a_repeat_from_another_process_is_known_by_its_text_and_place(server, client, session_id):
    async with ForgetfulLink(server.url, client.signer) as link:
        await link.send(a.MessageSession(session_id=session_id, content=[a.TextPart(text="Yes")]))
        for shown_up_to, stored in ((0, 1), (2, 2)):
            await send_message(link, session_id, typed("Yes").model_copy(update={"not_before": shown_up_to}))
            assert (await contents(client, session_id)).count("Yes") == stored


@pytest.mark.parametrize(
    "junk",
    [None, "text", {"id": "12345678", "text": " \n", "sent_at": 1}, {"id": 5, "text": "x", "sent_at": 1}],
)
def test_junk_from_a_browser_is_refused(junk):
    with pytest.raises(ValidationError) as caught:
        TypedMessage.model_validate(junk)
    assert all(receipt.error for receipt in with_receipt([], junk, caught.value))
