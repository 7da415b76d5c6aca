"""Reads a Chat Completions stream into pydantic-ai's parts.

Its own reader builds several typed objects for each token, at over four times the cost. It also joins calls
that share an index, and reads `reasoning_details` from OpenRouter alone.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import httpx2
from pydantic_ai.messages import FinishReason, ModelResponseStreamEvent
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.profiles import DEFAULT_THINKING_TAGS
from pydantic_ai.usage import RequestUsage

from seed_agents.server.models.diagnosis import IN_STREAM, http_failure, not_a_model_api
from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.vendors.chat_calls import CallAssembler, is_whole_json
from seed_agents.server.models.vendors.think_tags import ThinkTags

DETAILS = "reasoning_details"

# Servers have many words for an ordinary ending, so only the others are listed.
_ENDINGS: dict[str, FinishReason] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "content_filter": "content_filter",
    "error": "error",
    "abort": "error",
    "insufficient_system_resource": "error",
}
_SECONDS_TO_END_AFTER_DONE = 0.5

Events = Iterator[ModelResponseStreamEvent]


@dataclass
class ChatStream(StreamedResponse):
    _model: Model
    _endpoint: Endpoint
    _response: httpx2.Response
    _started: datetime = field(default_factory=lambda: datetime.now(UTC))
    _calls: CallAssembler = field(default_factory=CallAssembler)
    _details: list[dict[str, Any]] = field(default_factory=list)
    _reasoning_form: str = "reasoning"

    def __post_init__(self) -> None:
        opening, closing = self._model.profile.get("thinking_tags", DEFAULT_THINKING_TAGS)
        self._tags = ThinkTags(opening or DEFAULT_THINKING_TAGS[0], closing)

    async def _get_event_iterator(self) -> AsyncIterator[ModelResponseStreamEvent]:
        chunks, lines = self._response.aiter_bytes(), DataLines()
        try:
            async for received in chunks:
                for data in lines.feed(received):
                    for event in self._read(data):
                        yield event
                if lines.done:
                    # Only a body that was read to its end leaves the connection fit for reuse.
                    async with asyncio.timeout(_SECONDS_TO_END_AFTER_DONE):
                        await anext(chunks, None)
                    break
        except (httpx2.TransportError, TimeoutError):
            if not self.finish_reason:
                raise
        # The last line may lack its newline. If it was cut instead, the missing finish reason tells.
        for data in lines.feed(b"\n"):
            for event in self._read(data) if is_whole_json(data) else ():
                yield event
        if lines.only_other_text:
            raise not_a_model_api(self._endpoint, "something other than a stream")
        for event in self._closing_events():
            yield event

    def _read(self, data: bytes) -> list[ModelResponseStreamEvent]:
        try:
            # Faster parsers refuse the escape for half a surrogate pair, which ends some chunks.
            return list(self._events(json.loads(data.decode())))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise not_a_model_api(self._endpoint) from None

    def _events(self, chunk: dict[str, Any]) -> Events:
        if error := chunk.get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else IN_STREAM
            raise http_failure(self._endpoint, status, {}, error, self.model_name)
        if usage := chunk.get("usage"):
            self._usage = _usage(usage)
        if not (choices := chunk.get("choices")):
            return
        if ending := choices[0].get("finish_reason"):
            self.finish_reason = _ENDINGS.get(ending.lower(), "stop")
        delta = choices[0].get("delta") or {}
        # One piece of reasoning can come in several forms at once.
        detailed = self._keep_details(delta[DETAILS]) if delta.get(DETAILS) else ""
        if thought := delta.get("reasoning_content"):
            self._reasoning_form = "reasoning_content"
        if thought := thought or delta.get("reasoning") or detailed:
            yield from self._think(self._reasoning_form, thought)
        content = delta.get("content") or delta.get("refusal") or []
        if isinstance(content, str):
            yield from self._say(*self._tags.feed(content))
        else:
            yield from self._read_blocks(content)
        for fragment in delta.get("tool_calls") or ():
            self._calls.add(fragment)

    def _say(self, thought: str, text: str) -> Events:
        if thought:
            yield from self._think("content", thought)
        if text:
            yield from self._parts_manager.handle_text_delta(vendor_part_id="answer", content=text)

    def _think(self, form: str, text: str, details: dict[str, Any] | None = None) -> Events:
        # A part is sent back in the field that its id names, or else between tags.
        return self._parts_manager.handle_thinking_delta(
            vendor_part_id=form,
            id=form,
            content=text,
            provider_name=self.provider_name,
            provider_details=details,
        )

    def _read_blocks(self, blocks: list[dict[str, Any]]) -> Events:
        """Mistral sends content as blocks, with reasoning in some."""
        for block in blocks:
            thought = "".join(each.get("text", "") for each in block.get("thinking", []))
            yield from self._say(thought, block.get("text", ""))

    def _keep_details(self, pieces: list[dict[str, Any]]) -> str:
        """Joins the pieces of each detail, since a signature covers its whole text. Returns the new text."""
        readable = ""
        for piece in pieces:
            name = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
            last = self._details[-1] if self._details else {}
            text = piece.get(name or "") or ""
            readable += text
            continues = all(last.get(key) == piece.get(key) for key in ("type", "index"))
            if name and continues and not (text and last.get("signature")):
                joined = (last.get(name) or "") + text
                last |= {key: value for key, value in piece.items() if value} | {name: joined}
            else:
                self._details.append(piece)
        return readable

    def _closing_events(self) -> Events:
        yield from self._say(*self._tags.flush())
        if self._details:
            yield from self._think(self._reasoning_form, "", {DETAILS: self._details})
        for call in self._calls.calls:
            if call.name:
                yield self._parts_manager.handle_tool_call_part(
                    vendor_part_id=None,
                    tool_name=call.name,
                    args=call.arguments or "{}",
                    tool_call_id=call.id,
                    provider_name=self.provider_name,
                    provider_details={"extra_content": call.extra_content} if call.extra_content else None,
                )

    @property
    def model_name(self) -> str:
        return self._model.model_name

    @property
    def provider_name(self) -> str:
        return self._model.system

    @property
    def provider_url(self) -> str | None:
        return self._model.base_url

    @property
    def timestamp(self) -> datetime:
        return self._started


class DataLines:
    """The `data:` lines of an event stream. Chat servers put one JSON document on each."""

    def __init__(self) -> None:
        self.done = False
        self._partial: list[bytes] = []
        self._saw_data = self._saw_other_text = False

    @property
    def only_other_text(self) -> bool:
        return self._saw_other_text and not self._saw_data

    def feed(self, received: bytes) -> list[bytes]:
        self._partial.append(received)
        if b"\n" not in received:
            return []
        *lines, rest = b"".join(self._partial).split(b"\n")
        self._partial, found = [rest], []
        for line in lines:
            if line.startswith(b"data:"):
                self._saw_data = True
                if (data := line[5:].strip()) == b"[DONE]":
                    self.done = True
                elif data:
                    found.append(data)
            elif line.strip() and not line.startswith(b":"):
                self._saw_other_text = True
        return found


def _usage(usage: dict[str, Any]) -> RequestUsage:
    prompt, details = int(usage.get("prompt_tokens") or 0), usage.get("prompt_tokens_details") or {}
    reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return RequestUsage(
        input_tokens=prompt,
        # xAI counts reasoning in the total but not in the completion.
        output_tokens=max(
            int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - prompt
        ),
        output_reasoning_tokens=int(reasoning or 0),
        cache_read_tokens=int(details.get("cached_tokens") or 0),
        cache_write_tokens=int(details.get("cache_write_tokens") or 0),
    )
