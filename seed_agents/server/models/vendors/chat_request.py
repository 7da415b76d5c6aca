"""Writes a Chat Completions request. The tests hold it to what pydantic-ai's own writer sends."""

from collections.abc import Sequence
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import Model
from pydantic_ai.profiles import DEFAULT_THINKING_TAGS
from pydantic_ai.tools import ToolDefinition

from seed_agents.protocol.model import JsonMap
from seed_agents.server.models.memos import memo_on
from seed_agents.server.models.vendors.chat_stream import DETAILS

_DEEPSEEK_FIELD = "reasoning_content"
_REASONING_FIELDS = ("reasoning", _DEEPSEEK_FIELD)


def request_body(model: Model, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition]) -> JsonMap:
    written = [each for message in messages for each in _written_once(model, message)]
    body = {
        "model": model.model_name,
        "messages": _with_reasoning_on_each_call(written),
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return body | {"tools": list(map(_tool, tools)), "tool_choice": "auto"} if tools else body


def _written_once(model: Model, message: ModelMessage) -> list[JsonMap]:
    memo = memo_on(message, "_wire_form", model)
    if not memo and message.kind == "request":
        memo += [_said(model, part) for part in message.parts]
    elif not memo and message.kind == "response":
        memo += _reply(model, message)
    return memo


def _said(model: Model, part: ModelRequestPart) -> JsonMap:
    match part:
        case SystemPromptPart():
            return {
                "role": model.profile.get("openai_system_prompt_role") or "system",
                "content": part.content,
            }
        case UserPromptPart(content=str(text)):
            return {"role": "user", "content": text}
        case UserPromptPart():
            return {"role": "user", "content": list(map(_text_or_picture, part.content))}
        case ToolReturnPart():
            return {"role": "tool", "tool_call_id": part.tool_call_id, "content": part.model_response_str()}
    raise TypeError(f"A history holds no {part.part_kind} parts.")


def _text_or_picture(item: UserContent) -> JsonMap:
    if isinstance(item, BinaryContent):
        return {"type": "image_url", "image_url": {"url": item.data_uri}}
    return {"type": "text", "text": item}


def _reply(model: Model, response: ModelResponse) -> list[JsonMap]:
    texts: dict[str, list[str]] = {}
    for part in response.parts:
        if isinstance(part, TextPart):
            texts.setdefault("content", []).append(part.content)
        elif isinstance(part, ThinkingPart) and (thought := _thought(model, part)):
            texts.setdefault(thought[0], []).append(thought[1])
    reply: dict[str, Any] = {"role": "assistant", "content": None}
    reply |= {field: "\n\n".join(pieces) for field, pieces in texts.items()}
    if calls := response.tool_calls:
        reply["tool_calls"] = list(map(_call, calls))
        if model.system == "deepseek":
            # While it thinks, it refuses a call that lacks the field, even one that another model made.
            reply.setdefault(_DEEPSEEK_FIELD, "")
    if details := [
        each for part in response.parts for each in (part.provider_details or {}).get(DETAILS, [])
    ]:
        # The details hold the same text, with its signatures.
        reply.pop("reasoning", None)
        reply[DETAILS] = details
    return [reply] if calls or "content" in texts else []


def _thought(model: Model, part: ThinkingPart) -> tuple[str, str] | None:
    """The field that it goes back in, which is the one it came in, and its text there."""
    if model.system == "deepseek":
        return _DEEPSEEK_FIELD, part.content
    if part.id in _REASONING_FIELDS:
        return part.id, part.content
    # Claude copies into its answers any tags that it finds in its earlier ones.
    if not part.content or model.profile.get("mimics_assistant_message_formatting"):
        return None
    opening, closing = model.profile.get("thinking_tags", DEFAULT_THINKING_TAGS)
    return "content", f"{opening}\n{part.content}\n{closing}"


def _call(part: ToolCallPart) -> JsonMap:
    function = {"name": part.tool_name, "arguments": part.args_as_json_str()}
    call = {"id": part.tool_call_id, "type": "function", "function": function}
    signature = (part.provider_details or {}).get("extra_content")
    return call | {"extra_content": signature} if signature else call


def _with_reasoning_on_each_call(messages: list[JsonMap]) -> list[JsonMap]:
    """Servers that copy DeepSeek's API want its field on every call since the user last spoke."""
    used = [field for field in _REASONING_FIELDS if any(field in each for each in messages)]
    if len(used) == 1:
        for at in reversed(range(len(messages))):
            if messages[at]["role"] == "user":
                break
            if "tool_calls" in messages[at]:
                messages[at] = {used[0]: ""} | messages[at]
    return messages


def _tool(tool: ToolDefinition) -> JsonMap:
    # No `strict`: local servers and their chat templates often reject what OpenAI added later.
    schema = tool.parameters_json_schema
    function = {"name": tool.name, "description": tool.description or "", "parameters": schema}
    return {"type": "function", "function": function}
