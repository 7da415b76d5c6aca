"""What holds on every server: envelopes act once, keys can be revoked, and other sites' pages stay out."""

import asyncio

import httpx2
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.envelope import Signer, seal
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.signing import now_ms, sign_map
from seed_agents.server.api.table import HANDLERS
from tests.support.agents_server import log_of, message, refusal
from tests.support.envelopes import assert_revoking_cuts_off, post


def test_every_action_that_is_not_a_read_uses_up_its_envelope():
    reads = {action for action in HANDLERS if action.__name__.startswith(("List", "Get", "Read", "Search"))}
    assert {action for action, handler in HANDLERS.items() if not handler.writes} == reads


async def test_a_resent_write_does_not_undo_a_later_one(server, client, agent_id):
    def writing(text):
        return a.WriteAgentMemoryFile(agent_id=agent_id, path="a.md", content=text)

    envelope = seal(writing("Old").to_wire(), client.signer)
    assert (await post(server, envelope)).status == 200
    await client.send(writing("New"))
    reordered = b"".join(
        [
            envelope[:1],
            *(cbor.encode(part) for pair in reversed(cbor.decode(envelope).items()) for part in pair),
        ]
    )
    for again in (envelope, reordered):
        answer = await post(server, again)
        assert (answer.status, answer.body["code"]) == (409, "already_sent")
    assert (await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path="a.md"))).file.content == "New"


async def test_a_resend_with_a_key_gets_the_first_outcome(server, client, session_id):
    envelope = seal(message(session_id, "Hello", client_message_id="one").to_wire(), client.signer)
    first, second = await post(server, envelope), await post(server, envelope)
    assert (first.status, first.body) == (200, second.body)
    assert len(await log_of(client, session_id)) == 2


async def test_the_same_action_twice_in_a_millisecond_acts_twice(client, agent_id, monkeypatch):
    now = now_ms()
    monkeypatch.setattr("seed_agents.protocol.envelope.now_ms", lambda: now)
    made = await asyncio.gather(*(client.send(a.CreateSession(agent_id=agent_id)) for _ in range(2)))
    assert made[0].session_id != made[1].session_id


async def test_a_revoked_key_is_cut_off(server, client):
    await assert_revoking_cuts_off(client, server)


async def test_a_key_can_revoke_itself_but_not_the_account_or_another_accounts_key(server, client):
    signer = Signer.delegated(client.signer.key)
    revoking = a.RevokeSigner(signer_id=signer.key.account_id)
    async with server.client(signer) as delegate, server.client() as stranger:
        await stranger.send(revoking)
        assert (await refusal(delegate, a.RevokeSigner(signer_id=client.account_id))).status == 400
        await delegate.send(revoking)
        assert (await refusal(delegate, a.ListAgents())).code == "signer_revoked"


async def test_a_capability_limited_to_a_path_is_refused(server, client):
    key, account = KeyPair.generate(), client.signer.key
    grant = {"type": "Capability", "delegate": key.principal, "role": "AGENT", "ts": 1, "path": "/notes"}
    blob = sign_map(grant, account)
    fields = {
        "type": "AgentsAction",
        "account": account.principal,
        "action": {"_": "ListAgents", "ts": now_ms()},
        "capability": str(Cid.of_blob(blob)),
        "capabilityBlob": blob,
    }
    answer = await post(server, sign_map(fields, key))
    assert answer.status == 401 and "limited to a path" in answer.body["message"]
    async with server.client(key) as delegate:
        assert "limited to a path" in (await refusal(delegate, a.RegisterSigner(capability=blob))).message


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://localhost.example", "http://["])
async def test_another_sites_page_is_refused(server, client, origin):
    async with httpx2.AsyncClient(base_url=server.url, headers={"Origin": origin}, trust_env=False) as http:
        for method, path in (("OPTIONS", "message"), ("POST", "message"), ("GET", "health")):
            response = await http.request(method, f"/api/{path}")
            assert response.status_code == 403 and "access-control-allow-origin" not in response.headers
        assert (await http.get("/api/health", headers={"Origin": "http://localhost:3000"})).is_success
    with pytest.raises(InvalidStatus, match="403"):
        await connect(client.address.socket_url, origin=origin, proxy=None)
