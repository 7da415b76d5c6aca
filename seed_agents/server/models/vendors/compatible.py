"""Every other provider, over Chat Completions.

pydantic-ai's own class for it loads OpenAI's SDK, which takes 23 MB. Its profiles of each model are used.
"""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from typing import Any

import httpx2
from cachetools import LRUCache
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse, get_user_agent
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles._family import vendor_family_model_profile
from pydantic_ai.profiles._special_tokens import special_token_route_profile
from pydantic_ai.profiles.amazon import amazon_model_profile
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer, openai_model_profile
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from seed_agents.server.models.connections import client_for
from seed_agents.server.models.diagnosis import failed_response
from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.vendors.chat_request import request_body
from seed_agents.server.models.vendors.chat_stream import ChatStream

_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": get_user_agent()}


def build(endpoint: Endpoint, name: str) -> Model:
    return _CompatibleModel(endpoint, name)


def _profile(endpoint: Endpoint, name: str) -> ModelProfile:
    """Which schemas the model takes, its tags for reasoning, and whether text can act as a special token."""
    family = vendor_family_model_profile(name, overrides={"bedrock": amazon_model_profile})
    return merge_profile(
        ModelProfile(json_schema_transformer=OpenAIJsonSchemaTransformer),
        family or openai_model_profile(name),
        None if endpoint.type == "deepseek" else special_token_route_profile("openai-compatible", name),
    )


class _CompatibleModel(Model):
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._endpoint, self._name = endpoint, name
        self._client = client_for(endpoint)
        self._url = httpx2.URL(f"{endpoint.base_url}/chat/completions")
        self._tools = LRUCache[bytes, list[ToolDefinition]](8)
        super().__init__(profile=_profile(endpoint, name))

    @property
    def model_name(self) -> str:
        return self._name

    @property
    def system(self) -> str:
        return self._endpoint.type

    @property
    def base_url(self) -> str:
        return self._endpoint.base_url

    def customize_request_parameters(self, model_request_parameters: ModelRequestParameters) -> Any:
        """It copies and walks every tool's schema, and a chat offers the same tools at each turn."""
        if (key := to_json(model_request_parameters.function_tools)) not in self._tools:
            self._tools[key] = super().customize_request_parameters(model_request_parameters).function_tools
        return replace(model_request_parameters, function_tools=self._tools[key])

    async def request(self, *args: Any, **kwargs: Any) -> ModelResponse:
        raise NotImplementedError("Replies are always streamed.")

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: Any = None,
    ) -> AsyncIterator[StreamedResponse]:
        _, parameters = self.prepare_request(model_settings, model_request_parameters)
        body = to_json(request_body(self, messages, parameters.function_tools))
        request = httpx2.Request("POST", self._url, headers=_HEADERS, content=body)
        async with aclosing(await self._client.send(request, stream=True)) as response:
            if not response.is_success:
                await response.aread()
                raise failed_response(self._endpoint, response, self._name)
            yield ChatStream(parameters, self, self._endpoint, response)
