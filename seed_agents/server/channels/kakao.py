"""KakaoTalk. A bot there cannot speak first: each message earns one answer, at once or by one callback."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

import httpx2
from sqlalchemy import Row

from seed_agents.net import ANYWHERE, http_client
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.signing import now_ms
from seed_agents.server.channels import asking
from seed_agents.server.channels.link import Buttons
from seed_agents.server.channels.outlook import Outlook, bell_for, outlook_of
from seed_agents.server.live.hub import Hub
from seed_agents.server.store import bindings, chats
from seed_agents.server.store.database import Database, Transaction

SKILL_PATH = "/agents/api/kakao"
CALLBACK_MS = 60_000
LAST_CALL_MS = 10_000
"""How long before a callback expires it is used, whatever there is to say."""
MOST_OUTPUTS = 3
MORE = "Show more"
"""A quick reply that fetches what is waiting, and is not shown to the agent."""
WORKING = "Still working on it."
NOTHING_NEW = "Nothing new yet."
CALLBACK_FAILED = "KakaoTalk did not take the latest answer. It goes with the person's next message."


@dataclass
class Answer:
    """As much of what is waiting as one response holds."""

    texts: list[str] = field(default_factory=list)
    buttons: Buttons = field(default_factory=dict)
    reaches: list[tuple[Row, int]] = field(default_factory=list)
    """Each post in it, with how many of its parts will then have been sent."""
    ready: bool = True
    """Waiting longer would add nothing."""


def response(texts: Sequence[str], buttons: Buttons | None = None) -> JsonMap:
    template: JsonMap = {"outputs": [{"simpleText": {"text": text}} for text in texts]}
    if buttons:
        replies = buttons.items()
        template["quickReplies"] = [
            {"label": name, "action": "message", "messageText": text} for name, text in replies
        ]
    return {"version": "2.0", "template": template}


def compose(outlook: Outlook) -> Answer:
    answer, unsent = Answer(), outlook.unsent
    # One question at a time, or its buttons could be taken for another's.
    open_questions = (post for post in outlook.posts if post.asks and post.approval_id in outlook.pending)
    question = next(open_questions, None)
    for post in unsent:
        parts = post.parts[post.sent :][: MOST_OUTPUTS - len(answer.texts)]
        if parts and (not post.asks or post is question):
            answer.texts += parts
            answer.reaches.append((post, post.sent + len(parts)))
    reached = {post.id: sent for post, sent in answer.reaches}
    unfinished = [post for post in unsent if reached.get(post.id) != len(post.parts)]
    if question and question not in unfinished:
        answer.buttons = asking.buttons_for(question)
    answer.ready = (
        not outlook.working or len(answer.texts) == MOST_OUTPUTS or bool(answer.buttons and reached)
    )
    if unfinished or outlook.working or (outlook.pending and not question):
        answer.buttons[MORE] = MORE
    answer.texts = answer.texts or [
        asking.QUESTION if question else WORKING if outlook.working else NOTHING_NEW
    ]
    return answer


async def await_answer(db: Database, hub: Hub, chat_id: str, until: int) -> tuple[Outlook, Answer] | None:
    """Returns when it is ready, or at the time `until`. None once the channel is unbound."""
    with bell_for(hub, chats.topic(chat_id)) as bell:
        while True:
            bell.clear()
            if (outlook := await outlook_of(db, chat_id)) is None:
                return None
            if (answer := compose(outlook)).ready or (left := until - now_ms()) <= 0:
                return outlook, answer
            # A turn that ends in silence rings no bell.
            await bell.nap(min(left / 1000, 1))


def note_sent(tx: Transaction, outlook: Outlook, answer: Answer) -> None:
    for post, sent in answer.reaches:
        chats.advance(tx, post, sent)
    for post in outlook.settled:
        chats.remove_post(tx, post)
    if outlook.chat.send_problem:
        bindings.change_to(tx, outlook.chat.binding_id, send_problem=None)


def set_callback(tx: Transaction, chat_id: str, url: str | None = None, by: int | None = None) -> None:
    chats.change_to(tx, chat_id, callback_url=url, callback_by=by)


async def call_back(db: Database, hub: Hub, chat: Row) -> None:
    """Use the chat's callback. What it does not deliver waits for the person's next message."""
    found = await await_answer(db, hub, chat.id, chat.callback_by - LAST_CALL_MS)
    if not found or not await db.write(_claim_callback, chat):
        return
    outlook, answer = found
    if await _post(chat.callback_url, response(answer.texts, answer.buttons), chat.callback_by):
        await db.write(note_sent, outlook, answer)
    else:
        await db.write(_note_failure, chat, answer)


def _claim_callback(tx: Transaction, chat: Row) -> bool:
    """False if it has expired, or if a later message has taken the answer over."""
    current = chats.find(tx, chat.id)
    if not current or current.callback_url != chat.callback_url:
        return False
    set_callback(tx, chat.id)
    return tx.now < chat.callback_by


async def _post(url: str, body: JsonMap, by: int) -> bool:
    # The webhook let through only an address under the operator's own setting.
    async with http_client(ANYWHERE, timeout=LAST_CALL_MS / 1000) as http:
        while True:
            try:
                reply = await http.post(url, json=body)
                if reply.status_code != 429:
                    return reply.is_success and reply.json().get("status") == "SUCCESS"
                wait = max(float(reply.headers.get("Retry-After", 1)), 1)
            except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
                return False
            if now_ms() + wait * 1000 >= by:
                return False
            await asyncio.sleep(wait)


def _note_failure(tx: Transaction, chat: Row, answer: Answer) -> None:
    bindings.change_to(tx, chat.binding_id, send_problem=CALLBACK_FAILED)
    for post, _ in answer.reaches:
        if post.approval_id:
            asking.give_up(tx, post)
