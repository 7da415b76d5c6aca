"""What holds for every provider, and what each vendor's own API needs."""

import asyncio
import json
import subprocess
import sys

import pytest

from seed_agents.protocol.events import Usage
from seed_agents.server.models import ModelFailure, cut_short, list_models, usage_of, warm_up
from tests.support.model_chat import KEY, ONE_OF_EACH_API, STAND_INS, Chat
from tests.support.model_server import Gate, Reply, ToolCall
from tests.support.model_wires import gemini, signature_of

every_type = pytest.mark.parametrize("provider", STAND_INS)
every_api = pytest.mark.parametrize("provider", ONE_OF_EACH_API)

TWO_CALLS = [ToolCall("read", {"address": "a"}), ToolCall("read", {"address": "b"})]
THOUGHT = "Two pages will settle it."


@every_type
async def test_text_streams_and_usage_is_counted_once(provider):
    text = "A ticket is **$7.20**,\u2028 회의록 🚲\n\n  and <think> is a tag. "
    chat = Chat(provider, Reply(text, chunk=3, input_tokens=20, cached_tokens=100, output_tokens=9))
    response = await chat.reply()
    assert response.text == "".join(chat.text) == text
    assert cut_short(response) is None
    assert usage_of(response) == Usage(input=20, output=9, cache_read=100, total=129)
    assert "Be brief." in json.dumps(chat.sent)


@every_type
async def test_tools_make_a_round_trip_with_their_reasoning(provider):
    chat = Chat(provider, Reply("Looking.", TWO_CALLS, reasoning=THOUGHT), "Found it.")
    response = await chat.reply()
    assert [call.args_as_dict() for call in response.tool_calls] == [{"address": "a"}, {"address": "b"}]
    assert len({call.tool_call_id for call in response.tool_calls}) == 2
    assert (response.text, response.thinking) == ("Looking.", THOUGHT)
    assert ("".join(chat.text), "".join(chat.reasoning)) == ("Looking.", THOUGHT)

    assert (await chat.reply()).text == "Found it."
    assert json.dumps(chat.sent).count("A page.") == 2
    assert THOUGHT in json.dumps(chat.sent)


@pytest.mark.parametrize("source", ONE_OF_EACH_API)
@every_api
async def test_a_chat_moves_to_another_provider_without_its_reasoning(source, provider):
    first = Chat(source, Reply("Looking.", TWO_CALLS, reasoning=THOUGHT))
    await first.reply()
    second = Chat(provider, "Found it.")
    second.messages = first.messages
    assert (await second.reply()).text == "Found it."
    assert "Looking." in json.dumps(second.sent)
    assert THOUGHT not in json.dumps(second.sent)


@every_api
async def test_text_arrives_before_the_end_and_cancelling_hangs_up(provider):
    gate = Gate(after="First half.")
    chat = Chat(provider, Reply("First half. Second half.", gate=gate))
    task = asyncio.create_task(chat.reply())
    while "".join(chat.text) != "First half.":
        assert not task.done()
        await asyncio.sleep(0.005)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert await asyncio.to_thread(chat.model.turns[0].abandoned.wait, 30)


@every_api
@pytest.mark.parametrize(("ending", "cause"), [("length", "length limit"), ("filter", "content filter")])
async def test_a_reply_that_is_cut_short_says_so_and_calls_nothing(provider, ending, cause):
    chat = Chat(provider, Reply("It begins", TWO_CALLS, ending=ending), Reply(reasoning="Hm", ending=ending))
    response = await chat.reply()
    assert (response.text, response.tool_calls) == ("It begins", [])
    assert cause in cut_short(response)
    with pytest.raises(ModelFailure, match=cause):
        await chat.reply()


@every_api
async def test_listing_and_replies_share_one_connection(provider):
    chat = Chat(provider)
    await list_models(chat.endpoint)
    await chat.reply()
    await chat.reply()
    assert len({request.connection for request in chat.model.requests}) == 1


@every_type
async def test_nothing_is_taken_from_the_operators_environment(provider, monkeypatch):
    decoy = Chat(provider).model
    for vendor in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "GOOGLE_GEMINI", "DEEPSEEK", "OLLAMA"):
        for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{vendor}_{name}", "operator")
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "Authorization: operator\nX-Team: operator")
        monkeypatch.setenv(f"{vendor}_BASE_URL", decoy.base_url)
    chat = Chat(provider)
    await chat.reply()
    assert "operator" not in repr(chat.model.requests)
    assert decoy.requests == []


async def test_a_provider_with_no_key_is_sent_none(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "operator")
    chat = Chat("custom", api_key=None).using(api_key="")
    await chat.reply()
    assert "authorization" not in chat.model.requests[0].headers


@pytest.mark.parametrize("name", ["gpt-5.2", "gpt-9"])
async def test_openai_keeps_nothing_and_gets_its_encrypted_reasoning_back(name):
    chat = Chat("openai", Reply(calls=TWO_CALLS, reasoning=THOUGHT), names=[name])
    await chat.reply("xhigh")
    await chat.reply("xhigh")
    assert (chat.sent["store"], chat.sent["reasoning"]["effort"]) == (False, "xhigh")
    assert signature_of(THOUGHT) in [item.get("encrypted_content") for item in chat.sent["input"]]


async def test_anthropic_caches_has_room_to_answer_and_gets_its_signature_back():
    chat = Chat("anthropic", Reply(calls=TWO_CALLS, reasoning=THOUGHT), names=["claude-haiku-4-5"])
    await chat.reply("high")
    await chat.reply("high")
    assert chat.sent["max_tokens"] - chat.sent["thinking"]["budget_tokens"] >= 16_000
    assert '"cache_control"' in json.dumps(chat.sent)
    thinking = {"type": "thinking", "thinking": THOUGHT, "signature": signature_of(THOUGHT)}
    assert chat.sent["messages"][1]["content"][0] == thinking


@pytest.mark.filterwarnings("ignore:Model .* is deprecated")
@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("claude-3-haiku-20240307", 4096),
        ("claude-3-5-haiku-20241022", 8192),
        ("claude-3-7-sonnet-20250219", 16_384),
        ("claude-opus-4-1", 16_384),
        ("claude-sonnet-4-5", 64_000),
    ],
)
async def test_each_claude_is_asked_for_a_length_it_allows(name, limit):
    chat = Chat("anthropic", names=[name])
    await chat.reply()
    assert chat.sent["max_tokens"] == limit


async def test_gemini_gets_its_level_and_its_thought_signature_back():
    chat = Chat("google", Reply(calls=TWO_CALLS, reasoning=THOUGHT))
    await chat.reply("low")
    await chat.reply("low")
    assert sorted(chat.sent["generationConfig"]["thinkingConfig"].values(), key=str) == ["LOW", True]
    assert gemini.signatures_in(chat.sent) == [gemini.THOUGHT_SIGNATURE]


async def test_an_sdk_loads_only_when_its_provider_is_warmed():
    script = """
import asyncio, sys
from seed_agents.server import models
heavy = ("pydantic_ai", "openai", "anthropic", "google.genai")
loaded = lambda: print([name for name in heavy if name in sys.modules])
loaded()
for provider in ("ollama", "openai"):
    asyncio.run(models.warm_up(provider)); loaded()
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines() == ["[]", "['pydantic_ai']", "['pydantic_ai', 'openai']"]


@every_type
async def test_every_type_warms_up_and_never_prints_its_key(provider):
    await warm_up(provider)
    assert KEY not in repr(Chat(provider).endpoint)
