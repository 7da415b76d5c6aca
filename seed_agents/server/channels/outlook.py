"""Where one conversation stands, and how to wait for that to change."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import Row

from seed_agents.server.channels import asking
from seed_agents.server.live.hub import NEWS_MISSED, Hub, Notice
from seed_agents.server.store import approvals, chats
from seed_agents.server.store.database import Database, Transaction


@dataclass(frozen=True)
class Outlook:
    chat: Row
    posts: Sequence[Row]
    pending: frozenset[str]
    """The ids of the approvals that it waits for."""
    working: bool

    @property
    def settled(self) -> list[Row]:
        """Posts about approvals that are over."""
        return [post for post in self.posts if post.approval_id and post.approval_id not in self.pending]

    @property
    def unsent(self) -> list[Row]:
        wanted = (post for post in self.posts if not post.approval_id or post.approval_id in self.pending)
        return [post for post in wanted if post.sent < len(post.parts)]


async def outlook_of(db: Database, chat_id: str) -> Outlook | None:
    """None once the channel is unbound. Every pending approval has its post."""
    while outlook := await db.read(_read, chat_id):
        if outlook.pending <= {post.approval_id for post in outlook.posts}:
            break
        await db.write(asking.post_new, outlook.chat)
    return outlook


def _read(tx: Transaction, chat_id: str) -> Outlook | None:
    if (chat := chats.find(tx, chat_id)) is None:
        return None
    # In this order, a turn that ends between two reads is still seen as working, never as silent.
    working = chats.is_working(tx, chat_id)
    posts = chats.posts_of(tx, chat_id)
    return Outlook(chat, posts, frozenset(each.id for each in approvals.pending_in(tx, chat_id)), working)


class Bell(asyncio.Event):
    """Set by any notice on its topics. Clear it before reading the store."""

    def deliver(self, notice: Notice) -> None:
        self.set()

    async def nap(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.wait()


@contextmanager
def bell_for(hub: Hub, topic: str) -> Iterator[Bell]:
    """Approvals ring every bell."""
    bell, topics = Bell(), (topic, approvals.TOPIC)
    for each in topics:
        hub.add(each, bell)
    hub.listeners[NEWS_MISSED].add(bell.set)
    try:
        yield bell
    finally:
        hub.listeners[NEWS_MISSED].discard(bell.set)
        for each in topics:
            hub.remove(each, bell)
