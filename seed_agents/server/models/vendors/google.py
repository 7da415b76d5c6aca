"""Google's Gemini API."""

from base64 import urlsafe_b64encode
from functools import cache
from typing import Any

from google.genai import Client
from google.genai.types import HttpOptions
from pydantic.alias_generators import to_camel
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from seed_agents.net import ssl_context
from seed_agents.server.models.connections import PLACEHOLDER_KEY, client_for
from seed_agents.server.models.endpoint import Endpoint

_FREE_FORM = ("args", "response")
_field_name = cache(to_camel)


def build(endpoint: Endpoint, name: str) -> Model:
    options = HttpOptions(
        base_url=endpoint.base_url,
        api_version="v1beta",
        httpx_async_client=client_for(endpoint),
        # Otherwise the SDK loads the trusted roots twice more, for clients that are never used.
        client_args={"verify": ssl_context()},
        async_client_args={"ssl": ssl_context()},
    )
    client = Client(vertexai=False, api_key=PLACEHOLDER_KEY, http_options=options)
    return _GeminiModel(name, provider=GoogleProvider(client=client))


class _GeminiModel(GoogleModel):
    async def _build_content_and_config(self, *args: Any, **kwargs: Any) -> Any:
        """The SDK takes a third of a second to rename a long chat's fields. So it converts only the last
        message, and the whole history replaces that in the body.
        """
        contents, config = await super()._build_content_and_config(*args, **kwargs)
        options: Any = config.get("http_options") or {}
        config["http_options"] = options | {"extra_body": {"contents": list(map(_on_the_wire, contents))}}
        return contents[-1:], config


def _on_the_wire(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            _field_name(name): item if name in _FREE_FORM else _on_the_wire(item)
            for name, item in value.items()
            if item is not None
        }
    if isinstance(value, list):
        return list(map(_on_the_wire, value))
    return urlsafe_b64encode(value).decode() if isinstance(value, bytes) else value
