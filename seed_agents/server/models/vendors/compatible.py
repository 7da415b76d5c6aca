"""Every other provider, over Chat Completions: pydantic-ai writes the request, `ChatStream` reads."""

from typing import Any

from openai.resources.chat import AsyncCompletions
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.vendors.chat_stream import DETAILS, ChatStream
from seed_agents.server.models.vendors.openai import sdk_client

# Local servers and their chat templates often reject what OpenAI added later.
_PLAIN_REQUESTS = OpenAIModelProfile(
    openai_supports_strict_tool_definition=False, openai_chat_supports_multiple_system_messages=False
)


def build(endpoint: Endpoint, name: str) -> Model:
    return _CompatibleModel(endpoint, name)


class _Completions(AsyncCompletions):
    async def create(self, *, messages: Any, extra_body: Any = None, **options: Any) -> Any:  # type: ignore
        # The SDK walks `messages` against their type hints, which is most of the cost of a long chat's
        # request and changes nothing in plain JSON. It leaves `extra_body` alone.
        return await super().create(
            messages=[], extra_body={**(extra_body or {}), "messages": messages}, **options
        )


class _CompatibleModel(OpenAIChatModel):
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        client = sdk_client(endpoint)
        client.chat.completions = _Completions(client)  # type: ignore
        if endpoint.type == "deepseek":
            provider = DeepSeekProvider(openai_client=client)
        else:
            provider = OpenAICompatibleProvider(endpoint.type, openai_client=client)
        super().__init__(name, provider=provider, profile=_PLAIN_REQUESTS)
        self._endpoint = endpoint

    async def _process_streamed_response(
        self, response: Any, model_request_parameters: ModelRequestParameters, model_settings: Any = None
    ) -> Any:
        return ChatStream(model_request_parameters, self, self._endpoint, response.response)

    def _map_model_response(self, message: ModelResponse) -> Any:
        mapped: Any = super()._map_model_response(message)
        details = [each for part in message.parts for each in (part.provider_details or {}).get(DETAILS, [])]
        if mapped and details:
            # The details hold the same text, with its signatures.
            mapped.pop("reasoning", None)
            mapped[DETAILS] = details
        return mapped
