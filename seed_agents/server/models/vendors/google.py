"""Google's Gemini API."""

from google.genai import Client
from google.genai.types import HttpOptions
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from seed_agents.net import ssl_context
from seed_agents.server.models.connections import PLACEHOLDER_KEY, client_for
from seed_agents.server.models.endpoint import Endpoint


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
    return GoogleModel(name, provider=GoogleProvider(client=client))
