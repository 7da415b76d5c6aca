"""The routes and the envelope, spoken without our client."""

import re
import socket
from pathlib import Path
from uuid import uuid4

import httpx2
import pytest
from starlette.routing import WebSocketRoute
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from seed_agents.protocol import cbor
from seed_agents.protocol.capability import issue_capability
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.envelope import SIGNER_NOT_AUTHORIZED, Signer, seal
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.signing import now_ms, sign_map
from seed_agents.server.app import create_app
from seed_agents.server.settings import ServerSettings
from tests.support.agents_server import message

LIST_AGENTS = {"_": "ListAgents"}
COMPATIBILITY = Path(__file__).parents[3] / "docs/compatibility.md"


@pytest.fixture(scope="module")
def http(server):
    with httpx2.Client(base_url=server.url, trust_env=False) as connection:
        yield connection


def post(http, body, content_type="application/cbor", path="/api/message"):
    response = http.post(path, content=body, headers={"Content-Type": content_type})
    return response.status_code, cbor.decode(response.content)


def stranger():
    return Signer(KeyPair.generate())


def claiming(account, key, capability=None):
    """An envelope signed by `key` in the name of `account`."""
    fields = {"type": "AgentsAction", "account": account.principal, "action": LIST_AGENTS | {"ts": now_ms()}}
    proof = capability and {"capability": str(Cid.of_blob(capability)), "capabilityBlob": capability}
    return sign_map(fields | (proof or {}), key)


def test_only_the_probes_answer_without_a_signature_or_a_secret(http, tmp_path):
    routes = create_app(ServerSettings(data_dir=tmp_path)).routes
    sockets = [route for route in routes if isinstance(route, WebSocketRoute)]
    assert [route.path for route in sockets] == ["/agents/ws"], "`test_access` tries only that socket."
    unproven = cbor.encode(claiming(KeyPair.generate(), KeyPair.generate()))
    answering = set()
    for route in (each for each in routes if each not in sockets):
        path = re.sub(r"\{.*?\}", str(uuid4()), route.path)
        for method in route.methods - {"OPTIONS"}:
            reply = http.request(method, path, content=unproven, headers={"Content-Type": "application/cbor"})
            if reply.status_code != 401:
                answering.add(path.removeprefix("/agents"))
    assert answering == {"/api/health", "/api/ready", "/api/version"}


@pytest.mark.parametrize("prefix", ["", "/agents"])
def test_both_forms_of_each_path_answer(http, prefix):
    health = http.get(f"{prefix}/api/health")
    assert {"status": "ok", "protocol": 2, "minClientProtocol": 1}.items() <= health.json().items()
    documented = COMPATIBILITY.read_text().split("\n## Extensions")[1].split("\n## ")[0]
    assert set(health.json()["extensions"]) == set(re.findall(r"^\| `(.+?)`", documented, re.MULTILINE))
    assert http.get(f"{prefix}/api/version").json()["version"] == health.json()["version"]
    reply = post(http, seal(LIST_AGENTS, stranger()), "Application/CBOR; x=1", f"{prefix}/api/message")
    assert reply == (200, {"_": "ListAgentsResponse", "agents": []})

    preflight = http.options(f"{prefix}/api/message")
    assert preflight.status_code == 204
    for response in (health, preflight, http.post(f"{prefix}/api/message")):
        assert response.headers["access-control-allow-origin"] == "*"
        assert response.headers[response.headers["access-control-expose-headers"]] == "2"
    assert http.get(f"{prefix}/api/other").status_code == 404


def tampered():
    return seal(LIST_AGENTS, stranger()).replace(b"ListAgents", b"ListAgentz")


@pytest.mark.parametrize(
    ("body", "status", "complaint"),
    [
        (lambda: b"", 400, "Invalid CBOR"),
        (lambda: seal(LIST_AGENTS, stranger())[:-5], 400, "Invalid CBOR"),
        (lambda: b"\x81" * 50_000, 400, "Invalid CBOR"),
        (lambda: cbor.encode(LIST_AGENTS), 401, "not a signed agents envelope"),
        (tampered, 401, "Invalid signature"),
        (lambda: seal(LIST_AGENTS, stranger(), ts=now_ms() - 600_000), 401, "behind the server's clock"),
        (lambda: seal(LIST_AGENTS, stranger(), ts=now_ms() + 600_000), 401, "ahead of the server's clock"),
        (lambda: claiming(KeyPair.generate(), KeyPair.generate()), 401, SIGNER_NOT_AUTHORIZED),
        (lambda: seal({"_": "Dance"}, stranger()), 400, "Unsupported action: Dance"),
        (lambda: seal({"_": "MountAgent", "agentId": 1}, stranger()), 400, "Unsupported action: MountAgent"),
        (lambda: seal({"_": "Subscribe", "key": "a/b"}, stranger()), 400, "WebSocket"),
        (lambda: seal({"_": "GetAgent", "agentId": " "}, stranger()), 400, "agentId: must not be blank"),
        (lambda: bytes(9 * 1024 * 1024 + 1), 413, "9 MiB"),
    ],
)
def test_a_bad_request_is_told_why(http, body, status, complaint):
    answered, reply = post(http, body())
    assert (answered, reply["_"]) == (status, "Error")
    assert complaint in reply["message"]


def test_the_content_type_must_be_cbor(http):
    assert post(http, seal(LIST_AGENTS, stranger()), "application/json")[0] == 415


def test_a_registered_signer_acts_for_the_account(http, client, agent_id):
    account, key = client.signer.key, KeyPair.generate()
    register = {"_": "RegisterSigner", "capability": issue_capability(account, key.principal)}
    assert post(http, seal(register, stranger()))[0] == 400
    assert post(http, claiming(account, key))[0] == 401

    _, reply = post(http, seal(register, Signer(key)))
    assert (reply["accountId"], reply["signerId"]) == (account.account_id, key.account_id)
    assert post(http, claiming(account, key))[1]["agents"][0]["id"] == agent_id


def test_a_capability_in_the_envelope_must_join_that_account_to_that_key(http, client, agent_id):
    account, key, other = client.signer.key, KeyPair.generate(), KeyPair.generate()
    good = issue_capability(account, key.principal)
    for wrong in (
        issue_capability(other, key.principal),
        issue_capability(account, other.principal),
        good.replace(b"AGENT", b"AGENX"),
        sign_map(cbor.decode(good) | {"path": "/notes"}, account),
    ):
        status, reply = post(http, claiming(account, key, wrong))
        assert (status, SIGNER_NOT_AUTHORIZED in reply["message"]) == (401, True)

    assert post(http, claiming(account, key, good))[1]["agents"][0]["id"] == agent_id
    assert post(http, claiming(other, key, good))[0] == 401


async def test_a_protocol_1_client_gets_sessions_and_whole_events(http, client, model, agent_id, session_id):
    model.default = lambda _: "x" * 70_000
    await client.send(message(session_id, "Hello"))
    get_agent = {"_": "GetAgent", "agentId": agent_id}

    _, new = post(http, seal(get_agent, client.signer))
    assert (new["sessionCount"], "sessions" in new) == (1, False)
    _, old = post(http, seal(get_agent, client.signer, protocol=None))
    assert [session["id"] for session in old["sessions"]] == [session_id]
    _, old = post(http, seal({"_": "GetSession", "sessionId": session_id}, client.signer, protocol=None))
    assert len(old["events"][1]["event"]["content"]) == 70_000


def test_on_loopback_a_name_that_is_not_this_machines_is_refused(server, http):
    assert http.get("/api/health", headers={"Host": "LocalHost:1"}).is_success
    assert http.post("/api/message", headers={"Host": "localhost.example"}).status_code == 403
    with (
        socket.create_connection(("127.0.0.1", server.port)) as ours,
        pytest.raises(InvalidStatus, match="403"),
    ):
        connect("ws://rebound.example/agents/ws", sock=ours)
