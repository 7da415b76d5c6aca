"""OpenAI itself, over the Responses API: its newer models refuse tools with reasoning on Chat Completions."""

from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.providers.openai import OpenAIProvider

from seed_agents.server.models.connections import PLACEHOLDER_KEY, client_for
from seed_agents.server.models.endpoint import Endpoint


def sdk_client(endpoint: Endpoint) -> AsyncOpenAI:
    return AsyncOpenAI(
        api_key=PLACEHOLDER_KEY, base_url=endpoint.base_url, http_client=client_for(endpoint), max_retries=0
    )


def build(endpoint: Endpoint, name: str) -> Model:
    provider = OpenAIProvider(openai_client=sdk_client(endpoint))
    # The session's log is the history, so OpenAI has no reason to keep a copy.
    settings = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(name, provider=provider, settings=settings)
