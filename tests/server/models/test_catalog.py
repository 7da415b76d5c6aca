import pytest

from seed_agents.net import ANYWHERE
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.server.models import Endpoint, ModelFailure, list_models
from tests.support.model_chat import KEY, STAND_INS, Chat
from tests.support.model_server import RawResponse


async def listed(provider, **options):
    return [model.id for model in await list_models(Chat(provider, **options).endpoint)]


@pytest.mark.parametrize("provider", PROVIDER_TYPES)
async def test_every_page_is_listed_under_ids_that_chat_accepts(provider):
    names = [STAND_INS[provider][1], "b", "c", "d", "e"]
    chat = Chat(provider, names=names)
    models = await list_models(chat.endpoint)
    assert [model.id for model in models] == names
    assert models[1].name == ("B" if provider in ("anthropic", "google") else "b")
    assert (await chat.reply(model=models[0].id)).text == "OK."


@pytest.mark.parametrize(
    ("provider", "others"),
    [
        ("openai", ["text-embedding-3-small", "whisper-1", "gpt-4o-mini-tts", "gpt-image-1", "dall-e-3"]),
        ("google", ["gemini-embedding-001", "gemini-2.5-flash-preview-tts"]),
        ("groq", ["whisper-large-v3"]),
        ("xai", ["grok-2-image-1212"]),
    ],
)
async def test_models_that_cannot_chat_are_left_out(provider, others):
    assert await listed(provider, names=[*others, "chat"]) == ["chat"]


@pytest.mark.parametrize(
    ("provider", "body", "expected"),
    [
        ("openrouter", {"data": [{"id": "a", "architecture": {"output_modalities": ["image"]}}]}, []),
        ("groq", {"data": [{"id": "a", "active": False}, {"id": "b", "active": True}]}, ["b"]),
        ("ollama", {"object": "list", "data": None}, []),
        ("custom", [{"id": "a"}, {"id": "a"}, {"id": "llama-instruct"}], ["a", "llama-instruct"]),
    ],
)
async def test_each_servers_form_of_list(provider, body, expected):
    assert await listed(provider, listing=RawResponse(body)) == expected


async def test_pages_that_never_end():
    with pytest.raises(ModelFailure, match="more than 20 pages"):
        await listed("google", listing=RawResponse({"nextPageToken": "again"}))


async def test_pasted_settings_work_for_listing_and_for_chat():
    chat = Chat("custom")
    chat.endpoint = Endpoint.for_provider(
        "custom", base_url=f"{chat.model.base_url}/", api_key=f" {KEY}\n", policy=ANYWHERE
    )
    await list_models(chat.endpoint)
    await chat.reply()
    assert [(request.path, request.headers["authorization"]) for request in chat.model.requests] == [
        ("/v1/models", f"Bearer {KEY}"),
        ("/v1/chat/completions", f"Bearer {KEY}"),
    ]


@pytest.mark.parametrize("kind", PROVIDER_TYPES.values(), ids=PROVIDER_TYPES)
def test_only_self_hosted_types_take_a_base_url(kind):
    endpoint = Endpoint.for_provider(kind.id, base_url="http://box/v1", api_key=KEY, policy=ANYWHERE)
    assert endpoint.base_url == ("http://box/v1" if kind.id in ("ollama", "custom") else kind.base_url)


@pytest.mark.parametrize(
    ("provider", "key", "message"),
    [
        ("openai", " ", "OpenAI needs an API key"),
        ("openai", "sk-one\ntwo", "line break"),
        ("custom", None, "no base URL"),
        ("imaginary", KEY, "Unknown provider type"),
    ],
)
def test_settings_that_cannot_work_are_refused_at_once(provider, key, message):
    with pytest.raises(ModelFailure, match=message):
        Endpoint.for_provider(provider, api_key=key, policy=ANYWHERE)
