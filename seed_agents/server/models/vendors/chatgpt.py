"""OpenAI's Responses API, in the narrower form that a ChatGPT plan is served."""

from typing import Any

from pydantic_ai.models import Model
from pydantic_ai.providers.openai_chatgpt import OpenAIChatGPTProvider

from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.vendors.openai import Responses, responses_model, sdk_client

_NAMESPACE = "agent"


class _Responses(Responses):
    async def create(self, **options: Any) -> Any:  # type: ignore
        # OpenAI documents that a plan takes function tools in a namespace. pydantic-ai sends them bare.
        if tools := options.get("tools"):
            options["tools"] = [
                {"type": "namespace", "name": _NAMESPACE, "description": "Your tools.", "tools": tools}
            ]
        options["input"] = [
            item | {"namespace": _NAMESPACE} if item.get("type") == "function_call" else item
            for item in options["input"]
        ]
        return await super().create(**options)


class _Provider(OpenAIChatGPTProvider):
    @property
    def base_url(self) -> str:
        # Replies are stamped with this, and get their reasoning back only if it is the model's own.
        return str(self.client.base_url)


def build(endpoint: Endpoint, name: str) -> Model:
    return responses_model(_Provider(openai_client=sdk_client(endpoint, _Responses)), name)
