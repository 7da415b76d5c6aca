"""Which models a provider has."""

import asyncio
import re
from collections.abc import AsyncIterator
from typing import Any

from seed_agents.protocol.records import ModelInfo
from seed_agents.server.models.connections import client_for
from seed_agents.server.models.diagnosis import diagnose, failed_response, not_a_model_api
from seed_agents.server.models.endpoint import Endpoint

_LISTING_SECONDS = 20
_MAX_PAGES = 20

# These vendors list every kind of model together, and only the name tells them apart.
_NOT_FOR_CHAT = {
    "openai": r"embedding|moderation|whisper|tts|transcribe|audio|realtime|image|dall-e|sora|-search-"
    r"|instruct|^babbage|^davinci",
    "google": r"-tts|-image",
    "groq": r"whisper|tts|orpheus|prompt-guard",
    "xai": r"-image|-imagine",
}


async def list_models(endpoint: Endpoint) -> list[ModelInfo]:
    """The models that can chat, in the provider's order. This is also the check that its settings work."""
    found: dict[str, ModelInfo] = {}
    try:
        async with asyncio.timeout(_LISTING_SECONDS):
            async for entry in _entries(endpoint):
                model_id = entry["name"].removeprefix("models/") if endpoint.type == "google" else entry["id"]
                name = entry.get("display_name") or entry.get("displayName") or entry.get("name")
                if _can_chat(endpoint, model_id, entry):
                    found[model_id] = ModelInfo(id=model_id, name=name or model_id)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise not_a_model_api(endpoint) from None
    except Exception as error:
        raise diagnose(endpoint, error) from None
    return list(found.values())


async def _entries(endpoint: Endpoint) -> AsyncIterator[dict[str, Any]]:
    if endpoint.type == "openrouter":
        # Its list is public, so alone it would pass a wrong key.
        await _get(endpoint, "/key")
    cursor: dict[str, str] = {}
    for _ in range(_MAX_PAGES):
        if endpoint.type == "anthropic":
            page = await _get(endpoint, "/v1/models", limit="1000", **cursor)
            entries, cursor = page["data"], {"after_id": page["last_id"]} if page["has_more"] else {}
        elif endpoint.type == "google":
            page = await _get(endpoint, "/v1beta/models", pageSize="1000", **cursor)
            token = page.get("nextPageToken")
            entries, cursor = page.get("models", []), {"pageToken": token} if token else {}
        elif endpoint.subscription:
            listed = (await _get(endpoint, "/models"))["models"]
            entries = [each | {"id": each["slug"]} for each in listed if each.get("visibility") == "list"]
        else:
            page = await _get(endpoint, "/models")
            # Some gateways send a bare list, and an Ollama with no models sends null.
            entries = page if isinstance(page, list) else page["data"] or []
        for entry in entries:
            yield entry
        if not cursor:
            return
    raise not_a_model_api(endpoint, f"more than {_MAX_PAGES} pages of models")


async def _get(endpoint: Endpoint, path: str, **query: str) -> Any:
    response = await client_for(endpoint).get(endpoint.base_url + path, params=query)
    if response.is_error:
        raise failed_response(endpoint, response, None)
    return response.json()


def _can_chat(endpoint: Endpoint, model_id: str, entry: dict[str, Any]) -> bool:
    if (pattern := _NOT_FOR_CHAT.get(endpoint.type)) and re.search(pattern, model_id):
        return False
    match endpoint.type:
        case "google":
            return "generateContent" in entry.get("supportedGenerationMethods", [])
        case "openrouter":
            return "text" in entry.get("architecture", {}).get("output_modalities", ["text"])
        case "groq":
            return entry.get("active", True)
    return True
