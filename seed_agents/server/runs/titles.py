"""A chat's title: the start of its first message at once, then a model's wording after the first reply."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.server.models import ModelFailure, stream_reply
from seed_agents.server.runs.billing import billed
from seed_agents.server.runs.setup import read_setup
from seed_agents.server.store import events, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.text import LONGEST_TITLE, headline

if TYPE_CHECKING:
    from seed_agents.server.server import Server

LONGEST_QUESTION = 2000
PATIENCE_SECONDS = 60

_INSTRUCTIONS = (
    "You name chats. The user's text is the first message of a chat with someone else; do not answer it. "
    "Reply with a title of two to six words in the same language, and nothing more."
)


async def improve_title(server: "Server", run: Row) -> None:
    """Tries once. If the model fails, the start of the message stays."""
    if not server.settings.session_title_generation:
        return
    if (question := await server.db.read(_untitled_question, run.session_id)) is None:
        return
    from seed_agents.server.runs.history import single_question

    title = None
    with suppress(Refusal, ModelFailure, TimeoutError):
        setup = await server.db.read(read_setup, server.endpoints, run)
        messages = single_question(_INSTRUCTIONS, question)
        async with billed(server.db, run, "Naming the chat") as bills, asyncio.timeout(PATIENCE_SECONDS):
            answer = await stream_reply(setup.endpoint, setup.model, messages, bills=bills)
        title = _as_title(answer.text or "")
    await server.db.write(_settle, run.session_id, title)


def _as_title(answer: str) -> str | None:
    title = answer.strip(" \t\r\n\"'“”*#`.").removeprefix("Title:").lstrip(' *"“')
    # Small models tend to answer the message instead.
    return headline(title) if len(title) <= LONGEST_TITLE and "\n" not in title else None


def _untitled_question(tx: Transaction, session_id: str) -> str | None:
    session = sessions.find(tx, session_id)
    if session and session.title_source == sessions.TitleSource.MESSAGE:
        # Tools and commands that a person ran may come before the first message.
        for seq in range(1, session.last_seq + 1):
            [record] = events.between(tx, session_id, seq - 1, seq + 1, whole=False)
            event = cbor.decode(record)["event"]
            if (text := event.get("content")) and not events.is_command(event):
                return text[:LONGEST_QUESTION]
    return None


def _settle(tx: Transaction, session_id: str, title: str | None) -> None:
    session = sessions.find(tx, session_id)
    if session and session.title_source == sessions.TitleSource.MESSAGE:
        title = sessions.numbered(title or session.title, session.fork_number)
        sessions.change_to(tx, session_id, title=title, title_source=sessions.TitleSource.AGENT)
