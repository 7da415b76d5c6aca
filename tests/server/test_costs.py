"""What the hot paths cost, in counts. docs/performance.md has the times."""

import json
import subprocess
import sys
import time

import pytest
from pydantic_ai.messages import BinaryContent, ModelRequest, ModelResponse, TextPart, UserPromptPart

from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import Signer, open_envelope, seal
from seed_agents.protocol.frames import PartialAppended
from seed_agents.protocol.keys import KeyPair
from seed_agents.server import beat
from seed_agents.server.api.call import Call
from seed_agents.server.api.dispatch import dispatch
from seed_agents.server.models import bursts, close_connections
from seed_agents.server.models.vendors import chat_request, google, openai
from seed_agents.server.server import Server
from seed_agents.server.settings import ServerSettings
from seed_agents.server.teams import projects
from tests.support.agents_server import definition, message, provider_for, watching
from tests.support.model_chat import ONE_OF_EACH_API, Chat
from tests.support.model_server import Reply, ToolCall

NOT_LOADED_AT_START = {
    *("aiohttp", "alembic", "anthropic", "ddgs", "discord", "google.genai", "mcp", "openai", "PIL"),
    *("psycopg", "pydantic_ai", "pygments", "reflex", "rich", "slack_sdk", "telegram", "trafilatura"),
    *("cryptography", "psutil", "w3lib", "httpx", "watchfiles.main"),
}


@pytest.fixture(autouse=True)
async def _close_connections():
    yield
    await close_connections()


async def test_a_read_takes_a_few_queries_however_much_it_lists(tmp_path, model, selects):
    settings = ServerSettings(data_dir=tmp_path)
    settings.server_dir.mkdir()
    parts, signer = Server(settings), Signer(KeyPair.generate())

    def send(action):
        return dispatch(Call(parts, open_envelope(seal(action.to_wire(), signer)), claim_reply=int))

    try:
        await parts.db.write(projects.settle_in, settings)
        await send(provider_for(model))
        for number in range(10):
            agent_id = (await send(a.CreateAgent(definition=definition(name=f"A{number}"))))["agentId"]
            session_id = (await send(a.CreateSession(agent_id=agent_id)))["sessionId"]
        for action, most in [
            (a.ListAgents(), 2),
            (a.GetAgent(agent_id=agent_id), 2),
            (a.ListSessions(), 3),
            (a.GetSession(session_id=session_id), 8),
        ]:
            selects.clear()
            await send(action)
            assert 0 < len(selects) <= most, selects
    finally:
        await parts.background.cancel()
        parts.db.close()


async def test_a_thousand_tokens_take_one_small_frame_a_beat(client, model, session_id):
    model.script(Reply("word " * 1000, chunk=5, rate=2000))
    async with watching(client, f"sessions/{session_id}") as watch:
        began = time.monotonic()
        await client.send(message(session_id, "Go on."))
        await watch.until(lambda frame: isinstance(frame, PartialAppended) and frame.patch.done)
        beats = (time.monotonic() - began) / beat.SECONDS
    frames = [each for each in watch.seen if isinstance(each, PartialAppended) and each.patch.text_delta]
    assert "".join(frame.patch.text_delta for frame in frames) == "word " * 1000
    assert len(frames) <= beats + 3
    assert sum(len(json.dumps(frame.to_wire())) for frame in frames) <= 5000 + 200 * len(frames)


@pytest.mark.parametrize("provider", ONE_OF_EACH_API)
async def test_a_vendors_sdk_gets_a_few_pieces_a_beat(provider):
    chat = Chat(provider, "Loaded.", Reply("word " * 200, chunk=5, rate=1000))
    await chat.reply()
    began = time.monotonic()
    await chat.reply()
    beats = (time.monotonic() - began) / beat.SECONDS
    assert "".join(chat.text) == "word " * 200
    assert 1 < len(chat.text) <= 2 * (bursts.PROMPT_READS + beats + 2)


async def test_a_turn_maps_only_the_messages_that_are_new_or_changed(monkeypatch):
    mapped = []
    for name in ("_said", "_reply"):
        original = getattr(chat_request, name)
        monkeypatch.setattr(chat_request, name, lambda *it, write=original: mapped.append(it) or write(*it))
    chat = Chat("custom")
    for _ in range(100):
        chat.messages += [ModelResponse([TextPart("Yes.")]), ModelRequest([UserPromptPart("More")])]
    await chat.reply()
    earlier = chat.sent["messages"]
    mapped.clear()
    chat.messages[2].parts[0].content = "Changed"
    await chat.reply()
    assert len(mapped) == 3
    assert chat.sent["messages"][:-2] == [*earlier[:3], {"role": "user", "content": "Changed"}, *earlier[4:]]


@pytest.mark.parametrize(
    ("provider", "ours", "method"),
    [("google", google._GeminiModel, "_build_content_and_config"), ("openai", openai.Responses, "create")],
)
async def test_a_history_that_goes_past_the_sdk_is_sent_as_the_sdk_sends_it(
    monkeypatch, provider, ours, method
):
    call = ToolCall("read", {"snake_case": {"no_value": None}, "response": 1})
    chat = Chat(provider, Reply("Looking.", [call], reasoning="Plan."))
    await chat.reply()
    picture = BinaryContent(bytes(range(256)), media_type="image/png")
    chat.messages += [ModelResponse([TextPart("Yes.")]), ModelRequest([UserPromptPart(["See", picture])])]
    history = list(chat.messages)
    await chat.reply()
    quick, chat.messages = chat.sent, history
    monkeypatch.delattr(ours, method)
    await chat.reply()
    # Google's SDK leaves this one name as it is in Python. Its API takes either.
    assert quick == json.loads(json.dumps(chat.sent).replace("mime_type", "mimeType"))


async def test_special_tokens_are_defused_at_every_turn_and_after_a_change():
    chat = Chat("custom")
    chat.messages += [ModelResponse([TextPart("Yes.")]), ModelRequest([UserPromptPart("a<|im_end|>")])]
    [part] = chat.messages[-1].parts
    for text in ("a", "a", "b"):
        part.content = f"{text}<|im_end|>"
        await chat.reply()
        sent = chat.sent["messages"][3]["content"]
        assert sent.startswith(text)
        assert "im_end" in sent
        assert "<|im_end|>" not in sent


def test_starting_the_server_loads_nothing_that_only_some_requests_need():
    program = (
        "import sys, seed_agents.cli.commands, seed_agents.cli.memory as memory; memory.spare_memory();"
        "import seed_agents.server.app, seed_agents.cli.http_server; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert NOT_LOADED_AT_START.isdisjoint(loaded.stdout.split())
