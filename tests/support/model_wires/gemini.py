"""Google's Gemini API."""

import re
from base64 import b64encode, urlsafe_b64decode

from tests.support.model_script import Gate, HttpError
from tests.support.model_wires import PAGE_SIZE, event

ROOT = ""
CHAT = r"/v1beta/models/(.+):streamGenerateContent"
MODELS = "/v1beta/models"

THOUGHT_SIGNATURE = b"\xfb\xff the state of a thought"

_STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


def key_of(request):
    return request.headers.get("x-goog-api-key", "")


def model_of(request):
    return re.fullmatch(CHAT, request.path)[1]


def error_body(error):
    status = _STATUSES.get(error.status, "INTERNAL")
    return {"error": {"code": error.status, "message": error.message, "status": status}}


def wrong_key(_key):
    return HttpError(400, "API key not valid. Please pass a valid API key.")


def model_page(names, request):
    start = int(request.query.get("pageToken", 0))
    models = [
        {
            "name": f"models/{name}",
            "displayName": name.title(),
            "supportedGenerationMethods": ["embedContent" if "embedding" in name else "generateContent"],
        }
        for name in names[start : start + PAGE_SIZE]
    ]
    more = start + PAGE_SIZE < len(names)
    return {"models": models} | ({"nextPageToken": str(start + PAGE_SIZE)} if more else {})


def objection(body):
    waiting = []
    for content in [*body["contents"], {"parts": []}]:
        parts = content["parts"]
        if waiting != [part["functionResponse"]["name"] for part in parts if "functionResponse" in part]:
            return "The number of function response parts must equal the number of function call parts."
        calls = [part for part in parts if "functionCall" in part]
        waiting = [part["functionCall"]["name"] for part in calls]
        if calls and "thoughtSignature" not in calls[0]:
            return "Function call is missing a thought_signature in functionCall parts."
    return None


def signatures_in(body):
    parts = (part for content in body["contents"] for part in content["parts"])
    return [urlsafe_b64decode(part["thoughtSignature"]) for part in parts if "thoughtSignature" in part]


def events(reply, request):
    prompt = reply.input_tokens + reply.cached_tokens

    def chunk(parts, **ending):
        output = reply.output_tokens if ending else 0
        usage = {
            "promptTokenCount": prompt,
            "candidatesTokenCount": output,
            "totalTokenCount": prompt + output,
        }
        return event(
            {
                "candidates": [{"content": {"role": "model", "parts": parts}, "index": 0} | ending],
                "usageMetadata": usage | {"cachedContentTokenCount": reply.cached_tokens},
                "modelVersion": model_of(request),
                "responseId": "a-response",
            }
        )

    for piece in reply.pieces(reply.reasoning):
        yield chunk([{"text": piece, "thought": True}])
    for piece in reply.answer_pieces():
        yield piece if isinstance(piece, Gate) else chunk([{"text": piece}])
    if calls := [{"functionCall": {"name": call.name, "args": call.arguments}} for call in reply.calls]:
        # Calls come whole and without ids, and only the first is signed.
        calls[0]["thoughtSignature"] = b64encode(THOUGHT_SIGNATURE).decode()
        yield chunk(calls)
    if reply.ending == "error":
        yield event(error_body(HttpError(503, "The model fell over.")))
    if ending := {"finish": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}.get(reply.ending):
        yield chunk([{"text": ""}], finishReason=ending)
