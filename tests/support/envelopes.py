"""Requests as bytes, for what our client would never send."""

from typing import NamedTuple

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed

from seed_agents import net
from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.envelope import Signer
from tests.support.agents_server import refusal
from tests.support.sharing import everything_heard


class Answer(NamedTuple):
    status: int
    body: dict
    headers: httpx2.Headers


async def post(server, content):
    async with httpx2.AsyncClient(trust_env=False, timeout=60, verify=net.ssl_context()) as http:
        headers = {"Content-Type": "application/cbor"}
        response = await http.post(f"{server.url}/api/message", content=content, headers=headers)
    return Answer(response.status_code, cbor.decode(response.content), response.headers)


async def assert_revoking_cuts_off(owner, server):
    """`server` is where the key is in use, which need not be where `owner` revokes it."""
    signer, key = Signer.delegated(owner.signer.key), f"account/{owner.account_id}"
    async with (
        server.client(signer) as revoked,
        server.client(signer.key) as itself,
        server.client(Signer.delegated(owner.signer.key)) as kept,
        everything_heard(revoked, key) as cut,
        everything_heard(kept, key) as left_open,
    ):
        await owner.send(a.RevokeSigner(signer_id=signer.key.account_id))
        with pytest.raises(ConnectionClosed, match="1008"):
            await cut.so_far()
        assert await left_open.so_far() == []
        refusals = [
            await refusal(revoked, a.ListAgents()),
            await refusal(itself, a.RegisterSigner(capability=signer.capability)),
        ]
        assert [(each.status, each.code) for each in refusals] == [(401, "signer_revoked")] * 2
