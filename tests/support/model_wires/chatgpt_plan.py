"""The Responses API as a ChatGPT plan is served it, after OpenAI's "Preview limitations" page."""

from tests.support.model_wires import openai_responses
from tests.support.model_wires.openai_responses import (
    CHAT,
    MODELS,
    ROOT,
    error_body,
    events,
    key_of,
    model_of,
    wrong_key,
)

__all__ = ["CHAT", "MODELS", "ROOT", "error_body", "events", "key_of", "model_of", "wrong_key"]

UNSUPPORTED = {
    *("background", "conversation", "max_output_tokens", "max_tool_calls", "metadata", "moderation"),
    *("multi_agent", "previous_response_id", "prompt", "prompt_cache_retention", "safety_identifier"),
    *("temperature", "top_logprobs", "top_p", "truncation", "user"),
}


def model_page(names, _request):
    shown = [{"slug": name, "display_name": name.upper(), "visibility": "list"} for name in names]
    return {"models": [{"slug": "internal", "display_name": "Internal", "visibility": "hide"}, *shown]}


def objection(body):
    if (body.get("store"), body.get("stream")) != (False, True):
        return "Store must be set to false, and stream to true."
    if fields := UNSUPPORTED & body.keys():
        return f"Unsupported parameters: {sorted(fields)}"
    if any(item.get("role") == "system" for item in body["input"]):
        return "System messages are not allowed."
    if any(tool["type"] != "namespace" for tool in body.get("tools", [])):
        return "Function tools must be in a namespace."
    return openai_responses.objection(body)
