"""Secrets and model providers."""

import stat

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ProviderConfig
from seed_agents.server.endpoints import Endpoints
from seed_agents.server.models import ModelFailure, close_connections, list_models
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.vault import Vault
from tests.support.agents_server import PROVIDER, create_session, definition, log_of, message, refusal
from tests.support.model_server import scripted_model
from tests.support.sharing import share

KEY = "sk-test-7Hq2Lw9Zx4Tn6Vb1"


def keyed_provider(base_url, name=PROVIDER):
    config = ProviderConfig(type="custom", base_url=base_url, secret_refs={"apiKey": "key"})
    return a.SetModelProvider(name=name, provider=config)


async def chat_through(client, base_url, pasted_key):
    await client.send(a.SetSecret(name="key", value=pasted_key.encode()))
    await client.send(keyed_provider(base_url))
    return await create_session(client, (await client.send(a.CreateAgent(definition=definition()))).agent_id)


@pytest.mark.parametrize("pasted_key", [f" {KEY}\n", f"\ufeff{KEY}\r\n"])
async def test_pasted_settings_work_for_listing_and_for_chat(client, pasted_key):
    model = scripted_model(api_key=KEY, title=None)
    session_id = await chat_through(client, f" {model.base_url}/\n", pasted_key)

    listed = await client.send(a.ListProviderModels(provider=PROVIDER))
    assert [each.id for each in listed.models] == [model.name]
    await client.send(message(session_id, "Hello"))
    assert [request.path for request in model.requests[:2]] == ["/v1/models", "/v1/chat/completions"]
    assert {request.headers["authorization"] for request in model.requests} == {f"Bearer {KEY}"}


async def test_a_rejected_key_is_never_quoted_or_stored_in_the_clear(server, client):
    session_id = await chat_through(client, scripted_model(api_key="another").base_url, KEY)
    for action in (a.ListProviderModels(provider=PROVIDER), message(session_id, "Hello")):
        refused = await refusal(client, action)
        assert (refused.status, "key" in refused.message, KEY in refused.message) == (502, True, False)

    assert KEY not in str(await log_of(client, session_id)) + server.command.stderr
    files = [path for path in (server.data_dir / "server").iterdir() if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}


async def test_saving_again_replaces_the_record(client, model):
    first = (await client.send(a.SetSecret(name="key", value=b"1", metadata={"provider": "custom"}))).secret
    second = (await client.send(a.SetSecret(name=" key ", value=b"2"))).secret
    assert (second.id, first.metadata, second.metadata) == (first.id, {"provider": "custom"}, None)

    saved = (await client.send(keyed_provider(model.base_url))).provider
    await client.send(a.SetModelProvider(name=PROVIDER, provider=ProviderConfig(type="groq")))
    [listed] = (await client.send(a.ListModelProviders())).providers
    assert (listed.id, listed.type, saved.has_secrets, listed.has_secrets) == (saved.id, "groq", True, False)


async def test_only_its_owner_is_told_a_providers_address(server, client, model, agent_id):
    listing = a.ListModelProviders(agent_id=agent_id)
    async with server.client() as writer:
        await share(client, agent_id, writer, "writer")
        told = [(await caller.send(listing)).providers[0].base_url for caller in (client, writer)]
    assert told == [model.base_url, None]


async def test_deleting_a_provider_drops_a_secret_that_no_other_uses(client, model):
    await client.send(a.SetSecret(name="key", value=KEY.encode()))
    for name in ("One", "Two"):
        await client.send(keyed_provider(model.base_url, name))
    await client.send(a.DeleteModelProvider(name="One"))
    assert (await client.send(a.ListProviderModels(provider="Two"))).models

    await client.send(a.DeleteModelProvider(name="Two"))
    await client.send(keyed_provider(model.base_url, "Three"))
    assert "Enter it again" in (await refusal(client, a.ListProviderModels(provider="Three"))).message


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ({"type": "acme"}, "must be one of"),
        ({"type": "custom"}, "base URL"),
        ({"type": "custom", "base_url": "file:///models"}, "http"),
        ({"type": "openai", "auth_mode": "subscription"}, "secretRefs.oauth"),
        ({"type": "groq", "auth_mode": "subscription", "secret_refs": {"oauth": "s"}}, "type openai"),
        ({"type": "openai", "auth_mode": "password"}, "authMode"),
    ],
)
async def test_a_provider_that_cannot_work_is_refused(client, config, complaint):
    refused = await refusal(client, a.SetModelProvider(name="Bad", provider=ProviderConfig(**config)))
    assert (refused.status, complaint in refused.message) == (400, True)


async def test_off_loopback_a_private_provider_needs_the_operators_leave(tmp_path, model):
    def endpoint(allowed_hosts):
        settings = ServerSettings(host="0.0.0.0", allowed_hosts=allowed_hosts)
        return Endpoints(settings, Vault(tmp_path / "key"), db=None).build("custom", model.base_url)

    try:
        with pytest.raises(ModelFailure, match="private or local address"):
            await list_models(endpoint(""))
        assert model.requests == []
        assert await list_models(endpoint("models.internal, 127.0.0.1"))
    finally:
        await close_connections()
