"""Anthropic's Messages API."""

import re

from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
from pydantic_ai.profiles.anthropic import AnthropicModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider

from seed_agents.server.models.connections import PLACEHOLDER_KEY, client_for
from seed_agents.server.models.endpoint import Endpoint

# pydantic-ai asks for a model's own limit, except from Claude 3.7 to 4.1: these refuse a request whose input
# and `max_tokens` overflow the window, so it asks for 4,096, which cuts off a long file. This gives 16,384.
_ROOM_TO_ANSWER = AnthropicModelProfile(anthropic_rejects_max_tokens_beyond_context_window=False)


def build(endpoint: Endpoint, name: str) -> Model:
    client = AsyncAnthropic(
        api_key=PLACEHOLDER_KEY, base_url=endpoint.base_url, http_client=client_for(endpoint), max_retries=0
    )
    # Anthropic caches only when asked.
    settings = AnthropicModelSettings(cache=True)
    if name.startswith("claude-3-5"):
        settings["max_tokens"] = 8192
    profile = None if re.match(r"claude-3-(?!7)", name) else _ROOM_TO_ANSWER
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(name, provider=provider, profile=profile, settings=settings)
