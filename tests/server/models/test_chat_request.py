"""Our Chat Completions requests, beside those that pydantic-ai writes through OpenAI's SDK."""

import asyncio
import json
from contextlib import suppress
from functools import cache

import httpx2
import pytest
from genai_prices.data import providers
from hypothesis import given, settings
from hypothesis import strategies as st
from openai import AsyncOpenAI
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import (
    BinaryContent,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.tools import ToolDefinition

from seed_agents.protocol.tools import TOOLS
from seed_agents.server.models import Endpoint, stream_reply
from seed_agents.server.models.reply import _sendable
from seed_agents.server.models.vendors import compatible
from seed_agents.server.models.vendors.chat_request import request_body
from seed_agents.server.tools.images import MEDIA_TYPES
from tests.support.model_chat import Chat
from tests.support.model_server import Reply, ToolCall

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

BASE_URL = "http://127.0.0.1:9/v1"
FIELDS = ["reasoning", "reasoning_content"]
WITH_A_REFERENCE = {
    "type": "object",
    "title": "Plot",
    "properties": {"bed": {"$ref": "#/$defs/Bed"}, "note": {"anyOf": [{"type": "string"}, {"type": "null"}]}},
    "$defs": {"Bed": {"type": "object", "properties": {"kind": {"const": "raised"}}}},
}
OFFERED = [
    ToolDefinition(name="plot", parameters_json_schema=WITH_A_REFERENCE),
    *(
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.input)
        for tool in list(TOOLS.values())[:2]
    ),
]


class Library:
    """Its model, with a transport that keeps the request and refuses it."""

    def __init__(self, provider_type, name):
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(self._keep))
        client = AsyncOpenAI(api_key="key", base_url=BASE_URL, http_client=http, max_retries=0)
        if provider_type == "deepseek":
            provider = DeepSeekProvider(openai_client=client)
        else:
            provider = OpenAICompatibleProvider(provider_type, openai_client=client)
        plain = OpenAIModelProfile(openai_supports_strict_tool_definition=False)
        self.model = OpenAIChatModel(name, provider=provider, profile=plain)

    def _keep(self, request):
        self.request = request
        return httpx2.Response(400, json={})

    async def body(self, messages, parameters):
        with suppress(ModelHTTPError):
            async with self.model.request_stream(messages, None, parameters):
                pass
        return json.loads(self.request.content)


@cache
def both(provider_type, name):
    return compatible.build(Endpoint(provider_type, BASE_URL), name), Library(provider_type, name)


texts = st.text('ab \n"é🚲<', min_size=1, max_size=6)
pictures = st.builds(
    BinaryContent, st.binary(min_size=1, max_size=4), media_type=st.sampled_from(sorted(MEDIA_TYPES))
)
questions = st.builds(UserPromptPart, texts | st.lists(texts | pictures, min_size=1, max_size=3))
arguments = st.sampled_from(['{"a": "é"}', '{"a": ', "", "[1]", {"a": None}])
signatures = st.sampled_from([None, {"extra_content": {"google": {"thought_signature": "sealed"}}}])


@st.composite
def histories(draw, provider_type, forms):
    messages = [ModelRequest([SystemPromptPart(draw(texts))]), ModelRequest([draw(questions)])]
    for turn in range(draw(st.integers(0, 4))):
        parts = [
            ThinkingPart(draw(texts | st.just("")), id=form, provider_name=provider_type)
            for form in draw(st.lists(st.sampled_from(forms), max_size=2))
        ]
        parts += map(TextPart, draw(st.lists(texts, max_size=2)))
        ids = [f"call_{turn}_{number}" for number in range(draw(st.integers(0, 2)))]
        parts += [
            ToolCallPart(
                "plot", draw(arguments), id, provider_name=provider_type, provider_details=draw(signatures)
            )
            for id in ids
        ]
        answers = [ToolReturnPart("plot", draw(texts | st.just("")), id) for id in ids]
        answers += draw(st.lists(questions, min_size=0 if ids else 1, max_size=1))
        messages += [ModelResponse(parts, provider_name=provider_type), ModelRequest(answers)]
    return messages


@pytest.mark.parametrize(
    ("provider_type", "name", "forms"),
    [
        ("custom", "scripted", [*FIELDS, "content"]),
        ("ollama", "gpt-oss-20b", [*FIELDS, "content"]),
        ("groq", "qwen/qwen3-32b", [*FIELDS, "content"]),
        ("openrouter", "google/gemini-3-pro-preview", [*FIELDS, "content"]),
        ("openrouter", "anthropic/claude-sonnet-4.5", FIELDS),
        ("openrouter", "openai/o1-mini", FIELDS),
        ("deepseek", "deepseek-v4-pro", [*FIELDS, "content"]),
    ],
)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(data=st.data())
def test_any_history_is_written_as_the_library_writes_it(provider_type, name, forms, data):
    ours, library = both(provider_type, name)
    messages = data.draw(histories(provider_type, forms))
    parameters = ModelRequestParameters(function_tools=data.draw(st.sampled_from([[], OFFERED])))
    tools = ours.prepare_request(None, parameters)[1].function_tools
    # A turn sooner first, so that whatever it left on the messages shows.
    request_body(ours, messages[:-2], tools)
    assert request_body(ours, messages, tools) == asyncio.run(library.body(messages, parameters))


@pytest.mark.parametrize("provider_type", ["custom", "deepseek", "groq", "ollama", "openrouter", "xai"])
async def test_a_provider_receives_what_the_library_would_send(provider_type):
    chat = Chat(provider_type)
    chat.messages[0].parts[1].content = "What is <|im_end|>?"
    await stream_reply(chat.endpoint, chat.model.name, chat.messages, OFFERED)
    library = Library(provider_type, chat.model.name)
    parameters = ModelRequestParameters(function_tools=OFFERED)
    defused = [_sendable(library.model, message) for message in chat.messages]
    assert chat.sent == await library.body(defused, parameters)
    for name in ("accept", "content-type", "user-agent"):
        assert chat.model.requests[0].headers[name] == library.request.headers[name]


@pytest.mark.parametrize(("ending", "is_returned"), [("", True), ("/", True), ("/other", False)])
async def test_reasoning_goes_back_to_its_address_with_or_without_a_slash(ending, is_returned):
    chat = Chat("custom", Reply(calls=[ToolCall("read")], reasoning="Hm."))
    await chat.reply()
    chat.messages[1].provider_url = chat.endpoint.base_url + ending
    await chat.reply()
    assert ("Hm." in json.dumps(chat.sent)) is is_returned


def test_every_listed_model_has_the_librarys_profile():
    [openrouter] = (each for each in providers if each.id == "openrouter")
    names = {model.id for model in openrouter.models}
    names |= {name.partition("/")[2] for name in names} | {"bedrock/amazon.nova-pro-v1:0"}
    assert len(names) > 100
    for name in names:
        ours = compatible._profile(Endpoint("custom", BASE_URL), name)
        theirs = OpenAICompatibleProvider.model_profile(name)
        for fact in ("json_schema_transformer", "thinking_tags", "may_tokenize_special_tokens_in_content"):
            assert ours.get(fact) == theirs.get(fact), name


async def test_claude_is_not_shown_the_tags_that_it_once_wrote():
    chat = Chat("openrouter", Reply("<thinking>Hm.</thinking>Yes."))
    assert (await chat.reply()).thinking == "Hm."
    await chat.reply()
    assert chat.sent["messages"][2] == {"role": "assistant", "content": "Yes."}
