"""Every other provider, over Chat Completions: pydantic-ai writes the request, `ChatStream` reads."""

from collections.abc import AsyncIterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import httpx2
from cachetools import LRUCache
from openai import AsyncStream, NotGiven, Omit
from openai.resources.chat import AsyncCompletions
from pydantic_ai.messages import ModelRequest, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.memos import memo_on
from seed_agents.server.models.vendors.chat_stream import DETAILS, ChatStream
from seed_agents.server.models.vendors.openai_sdk import sdk_client

_JSON = {"Accept": "application/json", "Content-Type": "application/json"}
# Local servers and their chat templates often reject what OpenAI added later.
_PLAIN_REQUESTS = OpenAIModelProfile(
    openai_supports_strict_tool_definition=False, openai_chat_supports_multiple_system_messages=False
)


def build(endpoint: Endpoint, name: str) -> Model:
    return _CompatibleModel(endpoint, name)


class _Completions(AsyncCompletions):
    """The SDK would walk the fields against their type hints, which changes nothing in plain JSON, use a
    slower encoder, and build headers that our transport drops. That is most of a request's cost.
    """

    @cached_property
    def _url(self) -> httpx2.URL:
        return self._client._prepare_url("/chat/completions")

    async def create(self, *, extra_body: Any, extra_headers: Any, timeout: Any, **fields: Any) -> Any:  # type: ignore # noqa: ASYNC109
        body = {name: value for name, value in fields.items() if not isinstance(value, Omit | NotGiven)}
        request = httpx2.Request(
            "POST", self._url, headers=_JSON | extra_headers, content=to_json(body | (extra_body or {}))
        )
        response = await self._client._client.send(request, stream=True)
        if not response.is_success:
            await response.aread()
            raise self._client._make_status_error_from_response(response)
        return AsyncStream(cast_to=object, response=response, client=self._client)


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
        self._tools = LRUCache[bytes, list[ToolDefinition]](8)

    def customize_request_parameters(self, model_request_parameters: ModelRequestParameters) -> Any:
        """It copies and walks every tool's schema, and a chat offers the same tools at each turn."""
        if (key := to_json(model_request_parameters.function_tools)) not in self._tools:
            self._tools[key] = super().customize_request_parameters(model_request_parameters).function_tools
        return replace(model_request_parameters, function_tools=self._tools[key])

    async def _process_streamed_response(
        self, response: Any, model_request_parameters: ModelRequestParameters, model_settings: Any = None
    ) -> Any:
        return ChatStream(model_request_parameters, self, self._endpoint, response.response)

    async def _map_user_message(self, message: ModelRequest) -> AsyncIterator[Any]:
        memo = memo_on(message, "_wire_form", self)
        if not memo:
            memo += [item async for item in super()._map_user_message(message)]
        for item in memo:
            yield dict(item)

    def _map_model_response(self, message: ModelResponse) -> Any:
        memo = memo_on(message, "_wire_form", self)
        if not memo:
            memo.append(self._with_details(message))
        return memo[0] and dict(memo[0])

    def _with_details(self, message: ModelResponse) -> Any:
        mapped: Any = super()._map_model_response(message)
        details = [each for part in message.parts for each in (part.provider_details or {}).get(DETAILS, [])]
        if mapped and details:
            # The details hold the same text, with its signatures.
            mapped.pop("reasoning", None)
            mapped[DETAILS] = details
        return mapped
