"""Getting a message from the composer into a session, once.

`MessageSession` answers only when the turn is over, and with an error if the turn fails. So a message counts
as delivered as soon as its event is in the log, and its request runs on with no tab waiting for it.
"""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Any

import reflex as rx
from cachetools import TTLCache
from pydantic import BaseModel, ConfigDict, Field, field_validator

from seed_agents.client import AgentsClient, SeedAgentsError
from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol.actions import AttachmentPart, ContextPart, CreateSession, MessageSession, TextPart
from seed_agents.protocol.actions.base import Name
from seed_agents.protocol.blocks import BlockNode
from seed_agents.state import routes
from seed_agents.state.connections import connect
from seed_agents.state.handlers import PROBLEMS, explain
from seed_agents.state.hub import each_change
from seed_agents.state.transcript.feed import SessionFeed, join_session
from seed_agents_ui.composing import MAX_MESSAGE_BYTES, Outgoing, Receipt

KEPT_RECEIPTS = 8


class _Attached(BaseModel):
    id: Name
    session_id: Name


class TypedMessage(BaseModel):
    """An `Outgoing`, checked."""

    model_config = ConfigDict(hide_input_in_errors=True, validate_assignment=True)

    id: Annotated[str, Field(pattern=r"^[\w-]{8,64}$")]
    text: str
    sent_at: int
    attachments: Annotated[list[_Attached], Field(max_length=16)] = []
    not_before: int | None = None
    context: Annotated[list[Annotated[str, Field(max_length=2048)]], Field(max_length=64)] = []
    """What the panel says of the page around it."""

    @field_validator("text")
    @classmethod
    def _fits(cls, text: str) -> str:
        # A server that drops the mark would store a text by which the message is not known again.
        text = text.lstrip("\ufeff")
        if not text.strip() or len(text.encode()) > MAX_MESSAGE_BYTES:
            raise ValueError(f"must be some text of at most {MAX_MESSAGE_BYTES // 1024} KiB")
        return text


@dataclass
class _Attempt:
    task: asyncio.Task[None] | None = None
    after_seq: int | None = None
    """Where the log ended when the message was first posted."""


_attempts = TTLCache[tuple[str, str, str], _Attempt](maxsize=10_000, ttl=3600)
_running: set[asyncio.Task[Any]] = set()


async def send_message(client: AgentsClient, session_id: str, message: TypedMessage) -> None:
    """Returns once the message is stored, by this call or an earlier one. Cancelling it stops nothing."""
    attempt = _attempts.setdefault((client.account_id, session_id, message.id), _Attempt())
    task = attempt.task
    if task is None or (task.done() and (task.cancelled() or task.exception())):
        task = attempt.task = _detach(_deliver(client, session_id, message, attempt))
    await asyncio.shield(task)


async def create_chat(client: AgentsClient, agent_id: str, key: str, project_id: str = "") -> str:
    """Returns the new session's id. Asking again with the same `key` finds the same session."""
    request_id = sha256(f"{agent_id} {key}{project_id}".encode()).hexdigest()
    create = CreateSession(agent_id=agent_id, project_id=project_id or None, client_request_id=request_id)
    return (await client.send(create)).session_id


async def start_chat(client: AgentsClient, agent_id: str, message: TypedMessage, project_id: str = "") -> str:
    """Returns the new session's id. Files need a session, so uploading any has made it already."""
    files = message.attachments
    session_id = files[0].session_id if files else await create_chat(client, agent_id, message.id, project_id)
    await send_message(client, session_id, message)
    return session_id


async def text_part(text: str, message_id: str | None = None) -> TextPart:
    blocks = await asyncio.to_thread(_blocks_if_needed, text) if "<hm://" in text else None
    return TextPart(text=text, blocks=blocks, client_message_id=message_id)


def with_receipt(receipts: list[Receipt], message: Outgoing, problem: Exception | None) -> list[Receipt]:
    """Several are kept, so that a page that was offline for one still sees it."""
    match message:
        case {"id": str(message_id), "sent_at": int(sent_at)}:
            receipt = Receipt(message_id[:64], sent_at, explain(problem) if problem else "")
            return [*receipts, receipt][-KEPT_RECEIPTS:]
    return list(receipts)


class NewChatState(rx.State):
    receipts: rx.Field[list[Receipt]] = rx.field(default_factory=list)

    @rx.event(background=True)
    async def start(
        self, message: Outgoing, server_url: str, agent_id: str, context: list[str], project_id: str
    ) -> Any:
        """Opens the chat once its first message is stored."""
        problem = url = None
        try:
            client = await connect(self, server_url)
            typed = TypedMessage.model_validate(message)
            typed.context = context
            session_id = await start_chat(client, agent_id, typed, project_id)
            url = routes.session_url(client.address.url, session_id, agent_id)
        except PROBLEMS as error:
            problem = error
        async with self:
            self.receipts = with_receipt(self.receipts, message, problem)
        return rx.redirect(url) if url else None


async def _deliver(client: AgentsClient, session_id: str, message: TypedMessage, attempt: _Attempt) -> None:
    with join_session(client, session_id) as feed:
        await feed.load()
        if attempt.after_seq is None:
            attempt.after_seq = message.not_before
        if attempt.after_seq is None:
            attempt.after_seq = feed.log.last_seq
        else:
            # The earlier post may have arrived, and some servers spot a repeat only after its turn.
            await feed.catch_up()
        with feed.expecting(message.id, message.text, attempt.after_seq):
            if message.id not in feed.log.message_ids:
                await _post(feed, message)


async def _post(feed: SessionFeed, message: TypedMessage) -> None:
    part = await text_part(message.text, message.id)
    # An id is a hash of the content, so the same file attached twice is one attachment.
    files = [AttachmentPart(id=each) for each in dict.fromkeys(file.id for file in message.attachments)]
    context = [ContextPart(lines=message.context)] if message.context else []
    action = MessageSession(
        session_id=feed.session_id, content=[part, *context, *files], client_message_id=message.id
    )
    request = _detach(feed.client.send(action))
    request.add_done_callback(lambda _: feed.changes.announce())
    async with aclosing(each_change(feed.changes, pause=0)) as changes:
        async for _ in changes:
            if message.id in feed.log.message_ids:
                return
            if request.done():
                break
    with suppress(SeedAgentsError):
        await feed.catch_up()
    if message.id not in feed.log.message_ids:
        request.result()


def _blocks_if_needed(text: str) -> list[BlockNode] | None:
    """Only for a mention or an embed, as a model gets plain text exactly as it was typed."""
    nodes = to_blocks(text)
    kinds = (each.type for node in walk(nodes) for each in (node.block, *node.block.annotations))
    return nodes if "Embed" in kinds else None


def _detach(work: Any) -> asyncio.Task[Any]:
    def finished(task: asyncio.Task[Any]) -> None:
        _running.discard(task)
        # Nobody may be waiting any more. A failed turn is in the log, and is not this request's news.
        with suppress(asyncio.CancelledError, SeedAgentsError):
            task.result()

    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(finished)
    return task
