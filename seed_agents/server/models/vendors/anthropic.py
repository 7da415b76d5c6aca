"""Anthropic's Messages API."""

from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from seed_agents.server.models.connections import PLACEHOLDER_KEY, client_for
from seed_agents.server.models.endpoint import Endpoint


def build(endpoint: Endpoint, name: str) -> Model:
    client = AsyncAnthropic(
        api_key=PLACEHOLDER_KEY, base_url=endpoint.base_url, http_client=client_for(endpoint), max_retries=0
    )
    # Anthropic caches only when asked. `max_tokens` is left to pydantic-ai, which knows each model's limit.
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client), settings={"cache": True})
