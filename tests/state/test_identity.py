import asyncio
from types import SimpleNamespace

import pytest
from reflex.istate.data import RouterData

from seed_agents.accounts import shared_sign_ins, sign_ins
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.keys import KeyPair
from seed_agents.state.identity import SignedOut, current_sign_in, while_signed_in


@pytest.fixture
async def tab(tmp_path, monkeypatch):
    monkeypatch.setenv("SEED_AGENTS_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(sign_ins, "RECHECK_SECONDS", 3600)
    shared_sign_ins.cache_clear()
    name = shared_sign_ins().cookie_name({"host": "localhost"})
    cookie = await shared_sign_ins().begin(Signer.delegated(KeyPair.generate()))
    headers = {"host": "localhost", "cookie": f"{name}={cookie}"}
    yield SimpleNamespace(router=RouterData.from_router_data({"headers": headers}))
    shared_sign_ins.cache_clear()


async def test_signing_out_stops_watchers_and_refuses_the_next_action(tab):
    sign_in = await current_sign_in(tab)

    async def watch():
        async with while_signed_in(sign_in):
            await asyncio.Event().wait()

    watchers = [asyncio.create_task(watch()) for _ in range(2)]
    assert not (await asyncio.wait(watchers, timeout=0.05))[0]
    await shared_sign_ins().end(sign_in.id)
    for stopped in (*watchers, watch(), current_sign_in(tab)):
        with pytest.raises(SignedOut):
            await stopped


async def test_a_watchers_own_timeout_is_not_taken_for_a_sign_out(tab):
    with pytest.raises(TimeoutError):
        async with while_signed_in(await current_sign_in(tab)), asyncio.timeout(0):
            await asyncio.Event().wait()
