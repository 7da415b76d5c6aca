"""Carries one conversation's posts to its platform, in order."""

import asyncio
import time
from contextlib import suppress

from sqlalchemy import Row

from seed_agents.server.channels import asking
from seed_agents.server.channels.connection import Connection, backoff
from seed_agents.server.channels.link import Trouble
from seed_agents.server.channels.outlook import bell_for, outlook_of
from seed_agents.server.live.hub import Hub
from seed_agents.server.store import approvals, bindings, chats
from seed_agents.server.store.database import Database, Transaction

TYPING_SECONDS = 4
"""Telegram shows the hint for 5 s, and Discord for 10."""
TRIES_FOR_AN_APPROVAL = 3


class Courier:
    def __init__(self, db: Database, hub: Hub, connection: Connection, chat_id: str) -> None:
        self._db = db
        self._hub = hub
        self._connection = connection
        self._chat_id = chat_id
        self._failures = 0
        self._typed_at = float("-inf")

    async def deliver(self) -> None:
        """Returns when there is nothing to say and no turn at work."""
        with bell_for(self._hub, chats.topic(self._chat_id)) as bell:
            while True:
                bell.clear()
                if (outlook := await outlook_of(self._db, self._chat_id)) is None:
                    return
                chat = outlook.chat
                if post := next(iter(outlook.settled or outlook.unsent), None):
                    await self._attempt(chat, post, settled=bool(outlook.settled))
                elif outlook.working:
                    await self._show_typing(chat)
                    await bell.nap(TYPING_SECONDS)
                elif not bell.is_set():
                    return

    async def _attempt(self, chat: Row, post: Row, settled: bool) -> None:
        try:
            await (self._show_verdict if settled else self._send_next_part)(chat, post)
        except Trouble as trouble:
            await self._recover(chat, post, trouble)
        else:
            self._failures = 0

    async def _send_next_part(self, chat: Row, post: Row) -> None:
        is_last = post.sent + 1 == len(post.parts)
        buttons = asking.buttons_for(post) if post.asks and is_last else {}
        key = f"{post.created_at}-{post.id}-{post.sent}"
        async with self._connection.link() as link:
            message_id = await link.send(chat.channel_id, post.parts[post.sent], buttons, key)
        await self._db.write(_note_sent, chat, post, message_id)

    async def _show_verdict(self, chat: Row, post: Row) -> None:
        if post.asks and post.sent == len(post.parts):
            verdict = asking.verdict(await self._db.read(approvals.find, post.approval_id))
            async with self._connection.link() as link:
                await link.replace(chat.channel_id, post.message_id, verdict)
        await self._db.write(chats.remove_post, post)

    async def _recover(self, chat: Row, post: Row, trouble: Trouble) -> None:
        if trouble.wait is not None:
            await asyncio.sleep(trouble.wait)
            return
        if chat.send_problem != str(trouble):
            await self._db.write(bindings.change_to, chat.binding_id, send_problem=str(trouble))
        self._failures += 1
        if trouble.lasting or (post.approval_id and self._failures >= TRIES_FOR_AN_APPROVAL):
            self._failures = 0
            await self._db.write(asking.give_up, post)
        else:
            await asyncio.sleep(backoff(self._failures - 1))

    async def _show_typing(self, chat: Row) -> None:
        if time.monotonic() - self._typed_at >= TYPING_SECONDS:
            self._typed_at = time.monotonic()
            # Only a hint: it must not hold a reply up.
            with suppress(Trouble, TimeoutError):
                async with asyncio.timeout(2), self._connection.link() as link:
                    await link.show_typing(chat.channel_id)


def _note_sent(tx: Transaction, chat: Row, post: Row, message_id: str) -> None:
    chats.advance(tx, post, post.sent + 1, message_id)
    if chat.send_problem:
        bindings.change_to(tx, chat.binding_id, send_problem=None)
