from io import BytesIO

import pytest
from PIL import Image

from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from tests.support.agents_server import AgentsServer, create_agent, definition, provider_for, refusal
from tests.support.identities import identity_where, import_key, published
from tests.support.sharing import share
from tests.support.tool_calls import picture


async def listed(client, **fields):
    return (await client.send(a.ListSigningIdentities(**fields))).identities


async def test_a_new_identity_publishes_a_profile_and_a_home_that_says_it_is_an_agent(client, seed_site):
    action = a.CreateSigningIdentity(label=" 정원사 🌱 ", client_request_id="once")
    made = (await client.send(action)).identity
    assert (await client.send(action)).identity.id == made.id
    assert made.name == f"hm-account-{made.account_id[:16]}"

    await published(client, made.name)
    assert len(await listed(client)) == 1
    assert seed_site.profile(made.account_id)["name"] == "정원사 🌱"
    assert "AI agent" in seed_site.document(f"hm://{made.account_id}").content[0].block.text


async def test_it_is_published_when_the_site_is_back_even_after_a_crash(tmp_path, seed_site):
    with AgentsServer(tmp_path, **seed_site.server_settings) as server:
        async with server.client() as client:
            with seed_site.off():
                made = (await client.send(a.CreateSigningIdentity(label="First"))).identity
                assert made.unpublished
                await client.send(a.UpdateSigningIdentity(name=made.name, label="Second"))
                waiting = await identity_where(client, made.name, lambda each: each.publish_error)
                assert waiting.unpublished
                assert "cannot be reached" in waiting.publish_error
                server.kill()
            server.start()
            assert (await published(client, made.name)).publish_error is None
    assert seed_site.profile(made.account_id)["name"] == "Second"
    assert seed_site.document(f"hm://{made.account_id}").name == "Second"


async def test_an_imported_key_is_sealed_and_publishes_nothing(server, client, seed_site):
    key = KeyPair.generate()
    imported = await import_key(client, key)
    assert (imported.account_id, imported.unpublished) == (key.account_id, None)
    assert not seed_site.profile(key.account_id)
    assert key.seed not in server.stored_bytes()

    assert (await refusal(client, a.ImportSigningIdentity(seed=key.seed))).status == 409
    assert "32 bytes" in (await refusal(client, a.ImportSigningIdentity(seed=b"short"))).message


async def test_renaming_an_imported_account_keeps_the_rest_of_its_profile(client, seed_site):
    avatar = seed_site.publish_file(picture())
    key = seed_site.publish_account("Old", avatar=avatar, description="Grows pears.")
    imported = await import_key(client, key)
    await client.send(a.UpdateSigningIdentity(name=imported.name, label="New"))

    assert (await published(client, imported.name)).icon == avatar
    assert seed_site.profile(key.account_id) == {"name": "New", "icon": avatar, "summary": "Grows pears."}
    assert seed_site.document(f"hm://{key.account_id}") is None


async def test_an_icon_is_published_small_and_without_its_metadata(client, seed_site):
    identity, exif = await import_key(client), Image.Exif()
    exif[0x010F] = "A telling camera"
    photo = a.IconUpload(data=picture((900, 600), "JPEG", exif=exif))
    await client.send(a.UpdateSigningIdentity(name=identity.name, label="Scribe", icon=photo))

    icon = (await published(client, identity.name)).icon
    assert seed_site.profile(identity.account_id)["icon"] == icon
    stored = seed_site.store.file(icon.removeprefix("ipfs://"))
    assert Image.open(BytesIO(stored)).size == (256, 256)
    assert b"telling" not in stored

    text = a.UpdateSigningIdentity(name=identity.name, label="Scribe", icon=a.IconUpload(data=b"<svg/>"))
    assert "PNG" in (await refusal(client, text)).message


async def test_others_see_only_the_agents_keys_and_cannot_use_the_owners(server, client, model):
    granted, spare = await import_key(client), await import_key(client)
    agent_id = await create_agent(client, model, signing_keys=[granted.name])
    assert len(await listed(client, agent_id=agent_id)) == 2

    async with server.client() as writer:
        await share(client, agent_id, writer, "writer")
        assert [each.name for each in await listed(writer, agent_id=agent_id)] == [granted.name]
        assert await listed(writer) == []
        await writer.send(provider_for(model))
        theirs = a.CreateAgent(definition=definition(signing_keys=[spare.name]))
        assert "no signing identity" in (await refusal(writer, theirs)).message


@pytest.mark.parametrize("field", ["signing_keys", "signing_key"])
async def test_an_agent_with_a_key_gets_a_mention_trigger_and_loses_both_with_it(client, model, field):
    identity = await import_key(client)
    given = [identity.name] if field == "signing_keys" else identity.name
    agent_id, keyless = await create_agent(client, model, **{field: given}), await create_agent(client, model)
    assert (await client.send(a.ListAgentTriggers(agent_id=keyless))).triggers == []
    [trigger] = (await client.send(a.ListAgentTriggers(agent_id=agent_id))).triggers
    assert (trigger.enabled, trigger.source.mentioned_accounts) == (True, [identity.account_id])

    await client.send(a.DeleteSigningIdentity(name=identity.name))
    left = (await client.send(a.GetAgent(agent_id=agent_id))).agent.definition
    assert (left.signing_keys, left.signing_key) == ([], None)
    assert not (await client.send(a.GetAgentTrigger(trigger_id=trigger.id))).trigger.enabled
