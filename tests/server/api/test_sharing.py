"""Invitations, what members' lists and sockets carry, and the end of access."""

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.frames import AccountChanged
from seed_agents.protocol.records import ModelChoice, ProviderConfig
from tests.support.agents_server import (
    PROVIDER,
    create_agent,
    create_session,
    definition,
    message,
    provider_for,
    refusal,
    watching,
)
from tests.support.delegation import start
from tests.support.identities import import_key
from tests.support.model_server import scripted_model
from tests.support.sharing import everything_heard, invite, share


async def hint(watch, reason):
    return (
        await watch.until(lambda frame: isinstance(frame, AccountChanged) and frame.value.reason == reason)
    ).value


async def members(client, agent_id):
    listed = await client.send(a.ListAgentCollaborators(agent_id=agent_id))
    return [(each.account_id, each.role, each.status) for each in listed.collaborators]


async def test_an_invitation_from_sending_to_removal(client, agent_id, other, third):
    await share(client, agent_id, third, "reader")
    owner, reader = (client.account_id, "owner", "accepted"), (third.account_id, "reader", "accepted")
    async with watching(other, f"account/{other.account_id}") as watch:
        pasted = f' "https://seed.example/hm/{other.account_id}/:profile"\n'
        await client.send(a.InviteAgentCollaborator(agent_id=agent_id, account_id=pasted, role=" Reader"))
        await hint(watch, "agent-invites-changed")
        [sent] = (await other.send(a.ListAgentInvites())).invites
        assert (sent.agent_id, sent.agent_name, sent.role) == (agent_id, "Gardener", "reader")
        assert sent.owner_account_id == client.account_id
        assert await members(client, agent_id) == [owner, reader, (other.account_id, "reader", "pending")]
        assert await members(third, agent_id) == [owner, reader]

        assert (await other.send(a.AcceptAgentInvite(agent_id=agent_id))).agent.access_role == "reader"
        await hint(watch, "agent-collaborators-changed")
        assert (await other.send(a.ListAgentInvites())).invites == []
        await invite(client, agent_id, other, "writer")
        await hint(watch, "agent-collaborators-changed")
        assert [agent.access_role for agent in (await other.send(a.ListAgents())).agents] == ["writer"]

        await client.send(a.RemoveAgentCollaborator(agent_id=agent_id, account_id=f"hm://{other.account_id}"))
        await hint(watch, "agent-collaborators-changed")
    assert (await other.send(a.ListAgents())).agents == []
    assert (await refusal(other, a.AcceptAgentInvite(agent_id=agent_id))).status == 404


async def test_deleting_an_agent_tells_its_members_and_invitees(client, agent_id, other, third):
    await share(client, agent_id, other, "reader")
    await invite(client, agent_id, third)
    async with (
        watching(other, f"account/{other.account_id}") as member,
        watching(third, f"account/{third.account_id}") as invitee,
    ):
        await client.send(a.DeleteAgent(agent_id=agent_id))
        assert (await hint(member, "agent-deleted")).agent_id == agent_id
        await hint(invitee, "agent-invites-changed")
    assert (await third.send(a.ListAgentInvites())).invites == []


async def test_what_cannot_be_granted_is_refused_with_the_reason(client, agent_id, other):
    for account_id, role, reason in [
        (client.account_id, "reader", "owns this agent"),
        (other.account_id, "owner", "reader or writer"),
        (other.account_id, "chatter", "reader or writer"),
        ("gardener@seed.example", "reader", "starts with z6Mk"),
    ]:
        action = a.InviteAgentCollaborator(agent_id=agent_id, account_id=account_id, role=role)
        refused = await refusal(client, action)
        assert refused.status == 400 and reason in refused.message
    assert len(await members(client, agent_id)) == 1


async def test_public_chat_needs_public_read_and_ends_with_it(client, agent_id, other):
    assert (await refusal(client, a.SetAgentPublicChat(agent_id=agent_id, public_chat=True))).status == 400
    await share(client, agent_id, other, "visitor")
    assert (await other.send(a.GetAgent(agent_id=agent_id))).agent.access_role == "chatter"
    await client.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=False))
    agent = (await client.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))).agent
    assert (agent.public_read, agent.public_chat) == (True, False)


async def test_an_accounts_sessions_are_paged_across_own_and_shared_agents(client, model, other):
    shared = [await create_agent(client, model) for _ in range(2)]
    private, own = await create_agent(client, model), await create_agent(other, model)
    for agent_id in shared:
        await share(client, agent_id, other, "reader")
    expected = set()
    for _ in range(4):
        expected |= {await create_session(client, agent_id) for agent_id in shared}
        expected.add(await create_session(other, own))
        await create_session(client, private)

    listed, cursor = [], None
    for _ in range(3):
        page = await other.send(a.ListSessions(limit=5, cursor=cursor))
        assert {agent.id for agent in page.agents} == {session.agent_id for session in page.sessions}
        assert all(agent.access_role == ("owner" if agent.id == own else "reader") for agent in page.agents)
        listed, cursor = listed + page.sessions, page.next_cursor
    order = [(session.updated_at, session.id) for session in listed]
    assert (cursor, len(listed), {session.id for session in listed}) == (None, 12, expected)
    assert order == sorted(order, reverse=True)


@pytest.mark.parametrize("role", ["writer", "reader", "invitee", "visitor", "removed"])
async def test_only_members_hear_of_an_agent_on_their_account_key(client, model, agent_id, other, role):
    async with everything_heard(other, f"account/{other.account_id}") as heard:
        if role == "invitee":
            await invite(client, agent_id, other)
        else:
            await share(client, agent_id, other, "reader" if role == "removed" else role)
        if role == "removed":
            await client.send(a.RemoveAgentCollaborator(agent_id=agent_id, account_id=other.account_id))
        await heard.so_far()
        session_id = await create_session(client, agent_id, title="Pears")
        run_id = await start(client, session_id, "Hello")
        await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a.md", content="Pears"))
        await client.send(provider_for(model))
        frames = await heard.so_far()
    if role in ("writer", "reader"):
        assert {frame["key"] for frame in frames} == {f"account/{other.account_id}", f"runs/{run_id}"}
        reasons = {frame["value"].get("reason") for frame in frames}
        assert reasons == {"session-created", "session-updated", "agent-memory-changed", None}
    else:
        assert frames == []


@pytest.mark.parametrize("role", ["reader", "visitor", "reader of a public agent"])
async def test_losing_access_cuts_what_is_open_and_nothing_else(client, model, agent_id, other, role):
    own_agent = await create_agent(other, model)
    await share(client, agent_id, other, role.split()[0])
    if "public" in role:
        await client.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
    opener = other if role == "visitor" else client
    session_id = await create_session(opener, agent_id, title="Pears")
    run_id = await start(opener, session_id, "Hello")
    keys = [f"agents/{agent_id}", f"sessions/{session_id}", f"runs/{run_id}"]

    async with (
        everything_heard(other, *keys, f"agents/{own_agent}") as heard,
        watching(other, keys[1]) as watch,
    ):
        if role == "visitor":
            await client.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=False))
        else:
            await client.send(a.RemoveAgentCollaborator(agent_id=agent_id, account_id=other.account_id))
        lost = [frame["key"] for frame in await heard.so_far() if frame.get("code") == "access_lost"]
        assert lost == keys["public" in role :]
        with pytest.raises(Refusal, match="no longer have access"):
            await watch.until(lambda _: False)

        await client.send(message(session_id, "Now in private"))
        assert await heard.so_far() == []
        await create_session(other, own_agent)
        assert await heard.so_far()


async def test_a_writers_turn_uses_the_owners_provider_and_key(client, other):
    owners, writers = scripted_model(api_key="owners-key"), scripted_model()
    agent_id = await create_agent(client, owners)
    await client.send(a.SetSecret(name="key", value=b"owners-key"))
    keyed = {"type": "custom", "secret_refs": {"apiKey": "key"}}
    await client.send(
        a.SetModelProvider(name=PROVIDER, provider=ProviderConfig(base_url=owners.base_url, **keyed))
    )
    await share(client, agent_id, other, "writer")

    await other.send(provider_for(writers))
    await other.send(
        a.SetModelProvider(name="Mine", provider=ProviderConfig(base_url=writers.base_url, **keyed))
    )
    session_id = await create_session(other, agent_id, title="Pears")
    for action in (
        a.UpdateAgent(agent_id=agent_id, definition=definition(model_provider="Mine")),
        a.UpdateSession(session_id=session_id, model_override=ModelChoice(provider="Mine", model="scripted")),
        a.ListProviderModels(provider="Mine"),
    ):
        assert (await refusal(other, action)).status == 400
    await other.send(message(session_id, "Hello"))
    assert (len(owners.turns), writers.requests) == (1, [])
    assert "owners-key" not in repr(await other.send(a.ListModelProviders(agent_id=agent_id)))


async def test_a_writer_keeps_the_signing_keys_and_may_take_an_mcp_server_away(client, model, other):
    keys = [(await import_key(client)).name for _ in range(2)]
    agent_id = await create_agent(client, model, signing_keys=keys, mcp_servers=["mail"])
    await share(client, agent_id, other, "writer")
    assert (await refusal(other, a.UpdateAgent(agent_id=agent_id, definition=definition()))).status == 403
    kept = definition(name="Pruner", signing_keys=keys[::-1], mcp_servers=[])
    saved = (await other.send(a.UpdateAgent(agent_id=agent_id, definition=kept))).agent
    assert (saved.definition.name, saved.account, saved.access_role) == (
        "Pruner",
        client.account_id,
        "writer",
    )


async def test_hints_of_teams_and_approvals_stop_with_the_access(client, agent_id, other):
    async def change_things(handle):
        await client.send(a.CreateProject(name=handle))
        await client.send(a.SetAgentHandle(agent_id=agent_id, handle=handle))
        await client.send(a.SetVisitorPolicy(agent_id=agent_id, changes={"publish": True}))

    await share(client, agent_id, other, "writer")
    async with everything_heard(other, f"account/{other.account_id}", f"agents/{agent_id}") as heard:
        await change_things("pears")
        reasons = {frame["value"].get("reason") for frame in await heard.so_far()}
        assert reasons == {None, "agent-updated", "agent-collaborators-changed"}
        await client.send(a.RemoveAgentCollaborator(agent_id=agent_id, account_id=other.account_id))
        assert (await heard.so_far())[-1]["code"] == "access_lost"
        await change_things("plums")
        assert await heard.so_far() == []
