"""OpenAI itself, over the Responses API: its newer models refuse tools with reasoning on Chat Completions."""

from typing import Any

from openai import AsyncOpenAI
from openai.resources.responses import AsyncResponses
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider
from pydantic_ai.providers.openai import OpenAIProvider

from seed_agents.protocol.providers import reasoning_levels
from seed_agents.server.models.connections import PLACEHOLDER_KEY, client_for
from seed_agents.server.models.endpoint import Endpoint

# pydantic-ai silently drops or lowers the reasoning level of a model that is newer than it is.
_REASONS = OpenAIModelProfile(
    supports_thinking=True,
    openai_supports_encrypted_reasoning_content=True,
    openai_responses_supports_max_reasoning_effort=True,
)


class Responses(AsyncResponses):
    async def create(self, *, input: Any, extra_body: Any = None, **fields: Any) -> Any:  # type: ignore
        """The SDK would walk the history against its type hints, which changes nothing in plain JSON."""
        return await super().create(extra_body={"input": input} | (extra_body or {}), **fields)


def build(endpoint: Endpoint, name: str) -> Model:
    return responses_model(OpenAIProvider(openai_client=sdk_client(endpoint, Responses)), name)


def sdk_client(endpoint: Endpoint, responses: type[Responses]) -> AsyncOpenAI:
    client = AsyncOpenAI(
        api_key=PLACEHOLDER_KEY, base_url=endpoint.base_url, http_client=client_for(endpoint), max_retries=0
    )
    client.responses = responses(client)  # type: ignore
    return client


def responses_model(provider: Provider[AsyncOpenAI], name: str) -> Model:
    # The session's log is the history, so OpenAI has no reason to keep a copy.
    settings = OpenAIResponsesModelSettings(openai_store=False)
    profile = _REASONS if reasoning_levels("openai", name) else None
    return OpenAIResponsesModel(name, provider=provider, profile=profile, settings=settings)
