"""OpenAI's Chat Completions API, with the variations that compatible servers add."""

import re

from tests.support.model_script import Gate, HttpError
from tests.support.model_wires import arguments_text, event, new_id, signature_of

ROOT = "/v1"
CHAT = "/v1/chat/completions"
MODELS = "/v1/models"


def key_of(request):
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def model_of(request):
    return request.body["model"]


def error_body(error):
    kind = "server_error" if error.status >= 500 else "invalid_request_error"
    return {"error": {"message": error.message, "type": kind, "param": None, "code": error.code}}


def wrong_key(key):
    return HttpError(401, f"Incorrect API key provided: {key}.", code="invalid_api_key")


def model_page(names, _request):
    models = [{"id": name, "object": "model", "created": 1, "owned_by": "tests"} for name in names]
    return {"object": "list", "data": models}


def objection(body):
    for tool in body.get("tools", []):
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["function"]["name"]):
            return f"Invalid function name {tool['function']['name']!r}."
    waiting = []
    for message in [*body["messages"], {"role": "end"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return f"The tool message {message['tool_call_id']} answers no preceding tool call."
            waiting.remove(message["tool_call_id"])
            continue
        if waiting:
            return f"These tool calls have no tool message after them: {', '.join(waiting)}"
        waiting = [call["id"] for call in message.get("tool_calls", [])]
        if message["role"] == "assistant" and not waiting and message.get("content") is None:
            return "An assistant message needs content or tool calls."
    return None


def events(reply, request):
    head = {"id": new_id("chatcmpl-"), "object": "chat.completion.chunk", "created": 1_800_000_000}
    head["model"] = model_of(request)

    def chunk(delta, finish_reason=None):
        return event(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    yield chunk({"role": "assistant", "content": ""})
    yield from map(chunk, _reasoning_deltas(reply))
    for piece in reply.answer_pieces():
        yield piece if isinstance(piece, Gate) else chunk({"content": piece})
    for delta in _call_deltas(reply):
        yield chunk({"tool_calls": [delta]})
    if reply.ending == "error":
        yield event(error_body(HttpError(500, "The model fell over.")))
    if reply.ending in ("cut", "silence", "error"):
        return
    finished = "tool_calls" if reply.calls and reply.indexes == "counted" else "stop"
    yield chunk({}, {"finish": finished, "length": "length", "filter": "content_filter"}[reply.ending])
    if request.body.get("stream_options", {}).get("include_usage"):
        prompt = reply.input_tokens + reply.cached_tokens
        usage = {
            "prompt_tokens": prompt,
            "completion_tokens": reply.output_tokens,
            "total_tokens": prompt + reply.output_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
        }
        yield event(head | {"choices": [], "usage": usage})
    yield "data: [DONE]\n\n"


def _reasoning_deltas(reply):
    if not reply.reasoning:
        return []
    if reply.reasoning_form == "tags":
        return [{"content": piece} for piece in reply.pieces(f"<think>{reply.reasoning}</think>\n\n")]
    pieces = reply.pieces(reply.reasoning)
    if reply.reasoning_form != "reasoning_details":
        return [{reply.reasoning_form: piece} for piece in pieces]
    detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    return [
        *({"reasoning": piece, "reasoning_details": [detail | {"text": piece}]} for piece in pieces),
        {"reasoning_details": [detail | {"signature": signature_of(reply.reasoning)}]},
    ]


def _call_deltas(reply):
    for position, call in enumerate(reply.calls):
        index = {"counted": {"index": position}, "zero": {"index": 0}, "missing": {}}[reply.indexes]
        opening = index | {"type": "function", "function": {"name": call.name, "arguments": ""}}
        if call.id != "":
            opening["id"] = call.id or new_id("call_")
        if call.signature:
            opening["extra_content"] = {"google": {"thought_signature": call.signature}}
        yield opening
        for piece in reply.pieces(arguments_text(call)):
            yield index | {"function": {"arguments": piece}}
