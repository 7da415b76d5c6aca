"""A conversation with a stand-in for one type of provider, kept as the server keeps it."""

from dataclasses import replace

from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelRequest,
    SystemPromptPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from seed_agents.net import ANYWHERE
from seed_agents.server.models import Endpoint, stream_reply
from tests.support.model_server import scripted_model
from tests.support.model_wires import anthropic_messages, chat_completions, gemini, openai_responses

KEY = "sk-test-4f9Qz7Lm2Xw8Rb6Tn1Vc"
READ = ToolDefinition(
    name="read",
    description="Reads a page.",
    parameters_json_schema={"type": "object", "properties": {"address": {"type": "string"}}},
)
STAND_INS = {
    "openai": (openai_responses, "gpt-5.2"),
    "anthropic": (anthropic_messages, "claude-sonnet-5-5"),
    "google": (gemini, "gemini-3-pro-preview"),
    "openrouter": (chat_completions, "anthropic/claude-sonnet-4.5"),
    "deepseek": (chat_completions, "deepseek-reasoner"),
    "groq": (chat_completions, "openai/gpt-oss-120b"),
    "xai": (chat_completions, "grok-4"),
    "ollama": (chat_completions, "qwen3:8b"),
    "custom": (chat_completions, "scripted"),
}
ONE_OF_EACH_API = ["openai", "anthropic", "google", "custom"]


class Chat:
    def __init__(self, provider_type, *steps, **options):
        wire, name = STAND_INS[provider_type]
        self.model = scripted_model(*steps, **{"wire": wire, "names": [name], "api_key": KEY} | options)
        self.endpoint = Endpoint(provider_type, self.model.base_url, KEY, ANYWHERE)
        self.messages = [ModelRequest([SystemPromptPart("Be brief."), UserPromptPart("Hello")])]
        self.text, self.reasoning = [], []

    def using(self, **changes):
        self.endpoint = replace(self.endpoint, **changes)
        return self

    async def reply(self, reasoning_level=None, model=None):
        """Gets a reply, stores it, and adds a result for each of its calls."""
        self.text, self.reasoning = [], []
        response = await stream_reply(
            self.endpoint,
            model or self.model.name,
            self.messages,
            [READ],
            reasoning_level,
            self.text.append,
            self.reasoning.append,
        )
        results = [
            ToolReturnPart(call.tool_name, "A page.", call.tool_call_id) for call in response.tool_calls
        ]
        stored = ModelMessagesTypeAdapter.dump_json(
            [response, ModelRequest(results or [UserPromptPart("More")])]
        )
        self.messages += ModelMessagesTypeAdapter.validate_json(stored)
        return response

    @property
    def sent(self):
        """The body of the latest request."""
        return self.model.turns[-1].body
