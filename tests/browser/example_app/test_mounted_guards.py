"""Our guards and limits leave the app that mounts us alone."""

import asyncio
import json
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import httpx2
import pytest

from seed_agents.accounts import paths
from seed_agents.state import routes
from seed_agents.state.identity import Identity
from seed_agents.state.session import SessionState
from tests.support.raw_tab import ROOT, cookie_for, event_name, raw_tab

BASKET = f"{ROOT}.host___basket____basket"
ASK_TO_DELETE = event_name(SessionState.ask_to_delete)


def test_our_guards_stand_before_our_paths_only(example):
    foreign, elsewhere = {"origin": "http://localhost:1"}, {"x-forwarded-for": "192.0.2.1"}
    with httpx2.Client(base_url=example.url, trust_env=False, follow_redirects=True) as client:
        for headers in ({}, foreign, elsewhere, {"host": "shop.example"}):
            for path, status in [("/", 200), ("/order", 200), ("/api/seeds", 200), ("/auth/mine", 404)]:
                reply = client.get(path, headers=headers, follow_redirects="host" not in headers)
                assert reply.status_code == status or reply.headers["location"].endswith("/order/")
                assert "content-security-policy" not in reply.headers
            for path in (routes.INDEX, routes.AGENTS, routes.PANEL, paths.STATUS):
                assert client.get(path, headers=headers).status_code == (403 if headers else 200)
        for path in (routes.INDEX, routes.AGENTS, "/HM/Agents/connect", "/hm//agents/"):
            assert "frame-ancestors 'none'" in client.get(path).headers["content-security-policy"]

        link = urlsplit(example.process.stdout.readline().partition("Sign in: ")[2].strip())
        client.get(f"{link.path}?{link.query}")
        assert client.get(paths.STATUS).json() == {"signedIn": True}


def test_our_limits_and_sweep_spare_the_hosts_events_and_state(example, account):
    async def holds(tab, text):
        return text in json.dumps(await tab.snapshot())

    asking, peas = '"asking_to_delete_rx_state_": true', '"Peas": 400'

    async def walk():
        cookie = await cookie_for(example.url, account.words)
        async with raw_tab(example.url, cookie, token="kept") as tab:
            await tab.emit(tab.event(ASK_TO_DELETE, {"asking": True}) | {"padding": "x" * 50_000})
            await tab.send(f"{BASKET}.add", {"name": "x" * 500_000})
            for _ in range(400):
                await tab.send(f"{BASKET}.add", {"name": "Peas"})
            assert await holds(tab, peas)
            assert not await holds(tab, asking)
            await tab.send(ASK_TO_DELETE, {"asking": True})
            assert await holds(tab, asking)

        async with raw_tab(example.url, cookie, "/", token="kept") as shop, AsyncExitStack() as held:
            assert await holds(shop, asking)
            for _ in range(6):
                last = await held.enter_async_context(raw_tab(example.url, cookie))
            with pytest.raises(ConnectionRefusedError):
                await held.enter_async_context(raw_tab(example.url, cookie))
            await held.enter_async_context(raw_tab(example.url, cookie, "/order"))
            # Only the last closed tab is kept.
            await last.socket.close()
            async with asyncio.timeout(30):
                while await holds(shop, asking):
                    await asyncio.sleep(0.1)
            assert await holds(shop, peas)
            await held.enter_async_context(raw_tab(example.url, cookie))

        async with raw_tab(example.url) as signed_out:
            for _ in range(300):
                await signed_out.send(event_name(Identity.load))
            await signed_out.snapshot()

    account.run(walk)
    assert "The limit is 50000 characters." in example.stderr
    assert "The limit is 2 a second." in example.stderr
