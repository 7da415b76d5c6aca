"""One model request, streamed. Retrying is the caller's job."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from cachetools import TTLCache

from seed_agents.net import ssl_context
from seed_agents.protocol.cbor import well_formed
from seed_agents.protocol.signing import now_ms
from seed_agents.server.models.bills import Bill, bill_for
from seed_agents.server.models.connections import closing_streams
from seed_agents.server.models.diagnosis import diagnose, unfinished
from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.failure import ModelFailure
from seed_agents.server.models.memos import memo_on

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage, ModelResponse, ModelResponsePart
    from pydantic_ai.models import Model
    from pydantic_ai.tools import ToolDefinition

# Ends a stream that only ever sends keep-alives, which the endpoint's limit on silence cannot see.
_MAX_REPLY_SECONDS = 3600

_CUT_SHORT = {
    "length": "The reply stopped at the model's length limit. Ask it to continue, or for less at once.",
    "content_filter": "The provider's content filter stopped the reply. Try rewording the request.",
}

_warm: set[str] = set()
_models: TTLCache[tuple[Endpoint, str], Model] = TTLCache(maxsize=256, ttl=3600)


class _ListenerFault(Exception):
    """Carries the caller's own error past the code that blames the provider."""


async def stream_reply(
    endpoint: Endpoint,
    model: str,
    messages: Sequence[ModelMessage],
    tools: Sequence[ToolDefinition] = (),
    reasoning_level: str | None = None,
    on_text: Callable[[str], object] = lambda _: None,
    on_reasoning: Callable[[str], object] = lambda _: None,
    bills: list[Bill] | None = None,
) -> ModelResponse:
    """The whole reply, or a `ModelFailure`. Cancel the task to stop it.

    Pass the reply back unchanged in later `messages`, since it carries the reasoning and signatures that
    providers demand. Its tool call ids are unique among those messages. See also `cut_short`.
    However it ends, it adds one to `bills`.
    """
    began, status, stream = now_ms(), "canceled", None
    try:
        async with asyncio.timeout(_MAX_REPLY_SECONDS), closing_streams():
            client = await _model(endpoint, model)
            from pydantic_ai.models import ModelRequestParameters

            async with client.request_stream(
                [_sendable(client, message) for message in messages],
                _reasoning_settings(reasoning_level),
                ModelRequestParameters(function_tools=list(tools)),
            ) as stream:
                await _relay(stream, {"text": on_text, "thinking": on_reasoning})
            response = _checked(endpoint, stream.get(), messages)
        status = "done"
        return response
    except _ListenerFault as fault:
        raise fault.args[0] from None
    except Exception as error:
        status = "failed"
        # Not chained: what a provider says can hold the key, and tracebacks get logged.
        raise diagnose(endpoint, error, model) from None
    finally:
        if bills is not None:
            bills.append(bill_for(endpoint, model, began, status, stream))


async def warm_up(provider_type: str) -> None:
    """Spends the second or two that a vendor's SDK takes to load, on a thread, ahead of the first reply."""
    await _model(Endpoint(provider_type, "http://warm-up.invalid"), "warm-up")
    if provider_type not in _warm:
        _warm.add(provider_type)
        # The SDK's objects stay for good, and each full collection would spend a tenth of a second on them.
        gc.collect(1)
        gc.freeze()


def cut_short(response: ModelResponse) -> str | None:
    """Why this reply is only the start of one, as a sentence for the reader."""
    return _CUT_SHORT.get(response.finish_reason or "")


async def _model(endpoint: Endpoint, name: str) -> Model:
    def build() -> Model:
        vendor = endpoint.type if endpoint.type == endpoint.kind.api else "compatible"
        vendor = "chatgpt" if endpoint.subscription else vendor
        ssl_context()
        return import_module(f"{__package__}.vendors.{vendor}").build(endpoint, name)

    if (model := _models.get((endpoint, name))) is None:
        model = _models[endpoint, name] = await asyncio.to_thread(build)
    return model


def _reasoning_settings(level: str | None) -> Any:
    return {"thinking": level, "thinking_summary": True} if level else None


def _sendable(model: Model, message: ModelMessage) -> ModelMessage:
    """With a chat template's special tokens defused, which pydantic-ai would do anew at each request."""
    memo = memo_on(message, "_sendable", model)
    if not memo:
        from pydantic_ai._special_tokens import break_special_tokens_in_messages as defuse

        [safe] = defuse([_for_provider(model, message)], model.profile, model.accepts_stateless_artifacts)
        # A message that held itself would wait for the collector.
        memo.append(None if safe is message else safe)
    return memo[0] or message


def _for_provider(model: Model, message: ModelMessage) -> ModelMessage:
    """Reasoning and signatures go back only to their source. Others reject them, or read them as text."""
    if message.kind == "request" or not message.provider_name:
        return message
    # SDKs end an address with a slash, or not, as they please.
    here = (model.base_url or "").rstrip("/")
    if message.provider_name == model.system and (message.provider_url or here).rstrip("/") == here:
        return message
    parts = (part for part in message.parts if part.part_kind != "thinking")
    return replace(message, parts=[replace(part, provider_details=None) for part in parts])


async def _relay(stream: Any, listeners: dict[str, Callable[[str], object]]) -> None:
    half_character = ""
    async for event in stream:
        if event.event_kind == "part_delta":
            listener = listeners.get(event.delta.part_delta_kind)
            text = listener and event.delta.content_delta
        elif event.event_kind == "part_start":
            listener = listeners.get(event.part.part_kind)
            text = listener and event.part.content
        else:
            continue
        if text:
            text, half_character = _split_off_half_character(half_character + text)
        if listener and text:
            try:
                listener(well_formed(text))
            except Exception as error:
                raise _ListenerFault(error) from error


def _split_off_half_character(text: str) -> tuple[str, str]:
    """A gateway that counts in UTF-16 can divide an emoji between two chunks."""
    return (text[:-1], text[-1]) if "\ud800" <= text[-1] <= "\udbff" else (text, "")


def _checked(endpoint: Endpoint, response: ModelResponse, history: Sequence[ModelMessage]) -> ModelResponse:
    if response.finish_reason in (None, "error") or response.state != "complete":
        raise unfinished(endpoint)
    response = replace(response, parts=[_storable(part) for part in response.parts])
    if reason := cut_short(response):
        if not (response.text or "").strip():
            raise ModelFailure(reason)
        # A call's arguments may have been cut too, and must not be run.
        return replace(response, parts=[part for part in response.parts if part.part_kind != "tool-call"])
    if not response.tool_calls:
        return response
    taken = {call.tool_call_id for each in history if each.kind == "response" for call in each.tool_calls}
    parts = [_with_unused_id(part, taken) for part in response.parts]
    return replace(response, parts=parts, finish_reason="tool_call")


def _storable(part: ModelResponsePart) -> ModelResponsePart:
    """Joins or replaces surrogates, which JSON escapes can carry and UTF-8 cannot."""
    return replace(
        part, **{name: well_formed(text) for name, text in vars(part).items() if type(text) is str}
    )


def _with_unused_id(part: ModelResponsePart, taken: set[str]) -> ModelResponsePart:
    """Some servers give every call the same id, or count from zero in each reply."""
    if part.part_kind != "tool-call":
        return part
    if part.tool_call_id in taken:
        part = replace(part, tool_call_id=f"call_{uuid4().hex}")
    taken.add(part.tool_call_id)
    return part
