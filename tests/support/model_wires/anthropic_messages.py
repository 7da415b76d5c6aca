"""Anthropic's Messages API."""

import itertools

from tests.support.model_script import Gate, HttpError
from tests.support.model_wires import PAGE_SIZE, arguments_text, event, new_id, signature_of

ROOT = ""
CHAT = "/v1/messages"
MODELS = "/v1/models"

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def key_of(request):
    return request.headers.get("x-api-key", "") if "anthropic-version" in request.headers else ""


def model_of(request):
    return request.body["model"]


def error_body(error):
    kind = _ERROR_TYPES.get(error.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": error.message}}


def wrong_key(_key):
    return HttpError(401, "invalid x-api-key")


def model_page(names, request):
    start = names.index(request.query["after_id"]) + 1 if "after_id" in request.query else 0
    page = names[start : start + PAGE_SIZE]
    model = {"type": "model", "created_at": "2025-01-01T00:00:00Z", "lifecycle": "active"}
    return {
        "data": [model | {"id": name, "display_name": name.title()} for name in page],
        "first_id": page[0],
        "last_id": page[-1],
        "has_more": page[-1] != names[-1],
    }


def objection(body):
    if body.get("max_tokens", 0) <= body.get("thinking", {}).get("budget_tokens", 0):
        return "`max_tokens` is required, and must be greater than `thinking.budget_tokens`."
    waiting = []
    for message in [*body["messages"], {"content": []}]:
        blocks = [] if isinstance(message["content"], str) else message["content"]
        if waiting != sorted(block["tool_use_id"] for block in blocks if block["type"] == "tool_result"):
            return "Each `tool_use` block must have a `tool_result` block in the next message."
        waiting = sorted(block["id"] for block in blocks if block["type"] == "tool_use")
        for block in blocks:
            if block["type"] == "thinking" and block["signature"] != signature_of(block["thinking"]):
                return "Invalid `signature` in `thinking` block."
            if block["type"] == "text" and not block["text"].strip():
                return "Text content blocks must contain non-whitespace text."
    return None


def events(reply, request):
    for each in _events(reply, request):
        yield each if isinstance(each, Gate) else event(each, named=True)


def _events(reply, request):
    indexes = itertools.count()

    def block(opening, kind, name, pieces, *closing):
        place = {"index": next(indexes)}
        yield {"type": "content_block_start", "content_block": opening} | place
        deltas = (piece if isinstance(piece, Gate) else {"type": kind, name: piece} for piece in pieces)
        for delta in itertools.chain(deltas, closing):
            yield (
                delta if isinstance(delta, Gate) else {"type": "content_block_delta", "delta": delta} | place
            )
        yield {"type": "content_block_stop"} | place

    usage = {
        "input_tokens": reply.input_tokens,
        "cache_read_input_tokens": reply.cached_tokens,
        "cache_creation_input_tokens": 0,
        "output_tokens": 1,
    }
    message = {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": model_of(request)}
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None, "usage": usage}}
    yield {"type": "ping"}
    if reply.reasoning:
        opening = {"type": "thinking", "thinking": "", "signature": ""}
        signed = {"type": "signature_delta", "signature": signature_of(reply.reasoning)}
        yield from block(opening, "thinking_delta", "thinking", reply.pieces(reply.reasoning), signed)
    if reply.text:
        yield from block({"type": "text", "text": ""}, "text_delta", "text", reply.answer_pieces())
    for call in reply.calls:
        opening = {"type": "tool_use", "id": call.id or new_id("toolu_"), "name": call.name, "input": {}}
        yield from block(opening, "input_json_delta", "partial_json", reply.pieces(arguments_text(call)))
    if reply.ending == "error":
        yield error_body(HttpError(529, "The model fell over."))
    endings = {
        "finish": "tool_use" if reply.calls else "end_turn",
        "length": "max_tokens",
        "filter": "refusal",
    }
    if reply.ending in endings:
        delta = {"stop_reason": endings[reply.ending], "stop_sequence": None}
        yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": reply.output_tokens}}
        yield {"type": "message_stop"}
