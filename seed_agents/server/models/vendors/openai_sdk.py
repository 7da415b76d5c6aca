"""OpenAI's client, for its own API and for a ChatGPT plan."""

from openai import AsyncOpenAI

from seed_agents.server.models.connections import PLACEHOLDER_KEY, client_for
from seed_agents.server.models.endpoint import Endpoint


def sdk_client(endpoint: Endpoint) -> AsyncOpenAI:
    return AsyncOpenAI(
        api_key=PLACEHOLDER_KEY, base_url=endpoint.base_url, http_client=client_for(endpoint), max_retries=0
    )
