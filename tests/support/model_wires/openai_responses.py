"""OpenAI's Responses API. Keys, errors and the model list are as for Chat Completions."""

import itertools

from tests.support.model_script import Gate
from tests.support.model_wires import arguments_text, event, new_id, signature_of
from tests.support.model_wires.chat_completions import (
    MODELS,
    ROOT,
    error_body,
    key_of,
    model_of,
    model_page,
    wrong_key,
)

__all__ = ["MODELS", "ROOT", "error_body", "key_of", "model_of", "model_page", "wrong_key"]

CHAT = "/v1/responses"


def objection(body):
    def call_ids(kind):
        return sorted(item["call_id"] for item in body["input"] if item.get("type") == kind)

    if call_ids("function_call") != call_ids("function_call_output"):
        return "No tool output found for a function call."
    for item in body["input"]:
        if item.get("type") == "reasoning" and not body.get("store", True):
            summary = "".join(part["text"] for part in item["summary"])
            if item.get("encrypted_content") != signature_of(summary):
                return f"Item with id '{item['id']}' not found. Items are not kept when `store` is false."
    return None


def events(reply, request):
    numbers = itertools.count()
    for each in _events(reply, request):
        yield each if isinstance(each, Gate) else event(each | {"sequence_number": next(numbers)}, named=True)


def _events(reply, request):
    output = []
    response = {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": 1_800_000_000,
        "model": model_of(request),
        "status": "in_progress",
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }

    def item(opening, deltas, closing):
        place = {"output_index": len(output)}
        yield {"type": "response.output_item.added", "item": opening} | place
        for delta in deltas:
            yield delta if isinstance(delta, Gate) else delta | place | {"item_id": opening["id"]}
        output.append(opening | closing)
        yield {"type": "response.output_item.done", "item": output[-1]} | place

    def deltas(kind, pieces, **place):
        for piece in pieces:
            yield (
                piece
                if isinstance(piece, Gate)
                else {"type": f"response.{kind}.delta", "delta": piece} | place
            )

    yield {"type": "response.created", "response": response}
    if reply.reasoning:
        part = {"type": "summary_text", "text": ""}
        added = {"type": "response.reasoning_summary_part.added", "summary_index": 0, "part": part}
        closing = {"summary": [part | {"text": reply.reasoning}]}
        if "reasoning.encrypted_content" in request.body.get("include", []):
            closing["encrypted_content"] = signature_of(reply.reasoning)
        yield from item(
            {"type": "reasoning", "id": new_id("rs_"), "summary": []},
            [added, *deltas("reasoning_summary_text", reply.pieces(reply.reasoning), summary_index=0)],
            closing,
        )
    if reply.text:
        yield from item(
            {
                "type": "message",
                "id": new_id("msg_"),
                "role": "assistant",
                "status": "in_progress",
                "content": [],
            },
            deltas("output_text", reply.answer_pieces(), content_index=0, logprobs=[]),
            {
                "status": "completed",
                "content": [{"type": "output_text", "text": reply.text, "annotations": []}],
            },
        )
    for call in reply.calls:
        ids = {"id": new_id("fc_"), "call_id": call.id or new_id("call_")}
        yield from item(
            {"type": "function_call", "name": call.name, "arguments": ""} | ids,
            deltas("function_call_arguments", reply.pieces(arguments_text(call))),
            {"status": "completed", "arguments": arguments_text(call)},
        )
    yield from _ending(reply, response)


def _ending(reply, response):
    prompt = reply.input_tokens + reply.cached_tokens
    response["usage"] = {
        "input_tokens": prompt,
        "input_tokens_details": {"cached_tokens": reply.cached_tokens, "cache_write_tokens": 0},
        "output_tokens": reply.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": prompt + reply.output_tokens,
    }
    endings = {
        "finish": {"status": "completed"},
        "length": {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
        "filter": {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}},
        "error": {"status": "failed", "error": {"code": "server_error", "message": "The model fell over."}},
    }
    if ending := endings.get(reply.ending):
        yield {"type": f"response.{ending['status']}", "response": response | ending}
