"""A session's log in the form that models take. Import it after `models.warm_up`, or it is slow to load."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cachetools import LRUCache
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolReturnPart,
    UserPromptPart,
)
from sqlalchemy import Row

from seed_agents.hypermedia.embeds import Embeds
from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import Tool
from seed_agents.protocol.tools.work import RETURN_RESULT
from seed_agents.server.runs import prompt
from seed_agents.server.runs.prompt import OUT_OF_ROUNDS, note
from seed_agents.server.runs.request import Request, pictures_of, showing
from seed_agents.server.store import events
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.dispatch import offered, tool_named_by
from seed_agents.server.tools.images import MEDIA_TYPES
from seed_agents.server.tools.results import shown_result

CACHED_BYTES = 16 * 1024 * 1024
BYTES_AT_A_GLANCE = 16 * 1024
STILL_RUNNING = "Still running, or waiting to be approved. Do not repeat it. Its result will replace this."
RESULTS_ARRIVED = prompt.note("Calls that were still running have finished. Their results are above.")


class History:
    """Grows with the log: each event is read and decoded once."""

    def __init__(self, session_id: str) -> None:
        self.stored_bytes = 1024
        self.log_bytes = 0
        """The size of the session's log when this last caught up."""
        self.used_tools: dict[str, None] = {}
        """The names that have been called or read about, oldest first."""
        self.refused: set[tuple[str, ...]] = set()
        """See `Request`."""
        self._session_id = session_id
        self._cursor = 0
        self._turns: dict[int, list[ModelMessage]] = {}
        self._awaited: dict[str, tuple[ModelRequest, ToolReturnPart]] = {}
        self._calls_by_user: dict[str, JsonMap] = {}
        self._with_embeds: list[tuple[ModelRequest, JsonMap]] = []

    def catch_up(self, tx: Transaction) -> None:
        for cursor, turn, record, provider_form in events.for_model(tx, self._session_id, self._cursor):
            messages = self._turns.setdefault(turn, [])
            if provider_form:
                messages += self._reply(provider_form)
            else:
                messages += self._event(cbor.decode(record))
            self._cursor = cursor
            self.stored_bytes += len(provider_form) if provider_form else min(len(record), 64 * 1024)

    async def inline_embeds(self, embeds: Embeds) -> None:
        """Once for each message, so that what a model has seen does not change under it."""

        async def inline(request: ModelRequest, message: JsonMap) -> None:
            content = await embeds.inline(
                message["content"], seconds=prompt.MESSAGE_EMBED_SECONDS, frame=prompt.embedded_in_message
            )
            request.parts = [UserPromptPart(prompt.user_text(message | {"content": content}))]
            self.stored_bytes += len(content)

        await asyncio.gather(*(inline(*each) for each in self._with_embeds))
        self._with_embeds = []

    def through(self, last_turn: int) -> list[ModelMessage]:
        """Requests and replies by turns, ending in a request: some chat templates allow nothing else."""
        found: list[ModelMessage] = []
        for turn in sorted(turn for turn in self._turns if turn <= last_turn):
            for message in self._turns[turn]:
                if not found or found[-1].kind != message.kind:
                    found.append(message)
                elif message.kind == "request" and found[-1].kind == "request":
                    found[-1] = _joined(found[-1], message)
                else:
                    found += [_from_user(RESULTS_ARRIVED), message]
        return [*found, _from_user(RESULTS_ARRIVED)] if found and found[-1].kind == "response" else found

    def _reply(self, provider_form: bytes) -> list[ModelMessage]:
        """Providers want every call answered straight after its reply, so each gets its place at once."""
        [reply] = ModelMessagesTypeAdapter.validate_json(provider_form)
        assert reply.kind == "response"
        for call in reply.tool_calls:
            self._note_use(call.tool_name, call.args_as_dict())
            # A model can invent any name, and providers refuse a history with one they would not offer.
            call.tool_name = re.sub(r"[^A-Za-z0-9_-]", "_", call.tool_name)[:64] or "unnamed"
        places = [
            ToolReturnPart(call.tool_name, STILL_RUNNING, call.tool_call_id) for call in reply.tool_calls
        ]
        answers = showing(places, [])
        self._awaited |= {place.tool_call_id: (answers, place) for place in places}
        return [reply, answers] if places else [reply]

    def _event(self, record: JsonMap) -> list[ModelMessage]:
        """A model's calls need no case here: they are part of the provider's form of their reply."""
        match event := record["event"]:
            case _ if events.is_command(event):
                pass
            case {"type": "message", "role": "user"}:
                attached = event.get("attachments", ())
                pictures = [f"attachment:{it['id']}" for it in attached if it.get("mimeType") in MEDIA_TYPES]
                request = _from_user(prompt.user_text(event), pictures)
                if "<hm://" in event["content"] and event.get("actor") != "system":
                    self._with_embeds.append((request, event))
                return [request]
            case {"type": "message", "content": str(interrupted)} if interrupted.strip():
                return [ModelResponse([TextPart(interrupted)])]
            case {"type": "tool_call", "actor": "user"}:
                self._calls_by_user[event["id"]] = event
                self._note_use(event["name"], event["input"])
            case {"type": "tool_result", "toolCallId": call_id} if call_id in self._calls_by_user:
                text = prompt.ran_by_user(self._calls_by_user.pop(call_id), shown_result(record))
                return [_from_user(text, _pictures_read(event))]
            case {"type": "tool_result", "toolCallId": call_id} if call_id in self._awaited:
                answers, place = self._awaited.pop(call_id)
                place.content = shown_result(record)
                pictures_of(answers).extend(_pictures_read(event))
        return []

    def _note_use(self, name: str, arguments: Any) -> None:
        if used := tool_named_by(name, arguments):
            self.used_tools.setdefault(used)


_recent: LRUCache[str, History] = LRUCache(CACHED_BYTES, lambda each: min(each.stored_bytes, CACHED_BYTES))


async def of_session(db: Database, session: Row) -> History:
    # Out of the cache while a thread works on it, so that the turn after a Stop cannot share it.
    history = _recent.pop(session.id, None) or History(session.id)
    is_little_behind = session.log_bytes - history.log_bytes <= BYTES_AT_A_GLANCE
    await (db.glance if is_little_behind else db.read)(history.catch_up)
    history.log_bytes = session.log_bytes
    _recent[session.id] = history
    return history


async def next_request(
    context: ToolContext, session: Row, system_prompt: str, extra_verbs: Sequence[Tool] = ()
) -> Request:
    assert context.run is not None
    history = await of_session(context.server.db, session)
    await history.inline_embeds(context.server.embeds)
    messages = [ModelRequest([SystemPromptPart(system_prompt)]), *history.through(context.run.turn)]
    verbs, promoted = await offered(context, history.used_tools)
    return Request(context, messages, [*verbs, *extra_verbs], promoted, history.refused)


def for_a_report(request: Request) -> Request:
    """The same request, with no tool left but the one that returns a result."""
    *earlier, last = request.messages
    asked = _from_user(note(OUT_OF_ROUNDS))
    messages = [*earlier, _joined(last, asked)] if last.kind == "request" else [*earlier, last, asked]
    verbs = [verb for verb in request.verbs if verb.name == RETURN_RESULT.name]
    return replace(request, messages=messages, verbs=verbs, promoted=[])


def single_question(instructions: str, question: str) -> list[ModelMessage]:
    return [ModelRequest([SystemPromptPart(instructions), UserPromptPart(question)])]


def provider_form(response: ModelResponse) -> bytes:
    return ModelMessagesTypeAdapter.dump_json([response])


def _from_user(text: str, pictures: Sequence[str] = ()) -> ModelRequest:
    return showing([UserPromptPart(text)], list(pictures))


def _joined(first: ModelRequest, second: ModelRequest) -> ModelRequest:
    parts = [*first.parts, *second.parts]
    if isinstance(last := first.parts[-1], UserPromptPart) and isinstance(
        said := second.parts[0], UserPromptPart
    ):
        parts = [*first.parts[:-1], UserPromptPart(f"{last.content}\n\n{said.content}"), *second.parts[1:]]
    return showing(parts, pictures_of(first) + pictures_of(second))


def _pictures_read(result: JsonMap) -> list[str]:
    match result:
        case {"name": "read", "output": {"image": address}}:
            return [address]
        case {"output": {"images": _, "attachments": list(files)}}:
            return [file["address"] for file in files if file.get("mimeType") in MEDIA_TYPES]
    return []
