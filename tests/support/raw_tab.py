"""A tab without a browser: Reflex's socket.io messages on a plain websocket."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import httpx2
from websockets.asyncio.client import connect

from seed_agents.accounts import paths
from seed_agents.protocol.words import new_words

ROOT = "reflex___state____state"


def event_name(handler):
    from reflex.utils.format import format_event_handler

    return format_event_handler(handler)


async def cookie_for(site_url, words=None):
    """Signs in, and returns the Cookie header."""
    async with httpx2.AsyncClient(headers={"origin": site_url}, verify=False) as http:
        reply = await http.post(site_url + paths.WORDS, data={"words": words or new_words()})
    assert reply.status_code == 204, reply.text
    return reply.headers["set-cookie"].partition(";")[0]


class RawTab:
    def __init__(self, socket, address):
        self.socket = socket
        self.received = []
        self.go_to(address)

    def go_to(self, address):
        parts = urlsplit(address)
        self._page = {"pathname": parts.path, "asPath": address, "query": dict(parse_qsl(parts.query))}

    def event(self, name, payload):
        return {"name": name, "payload": payload, "router_data": self._page}

    async def emit(self, data):
        await self.socket.send("42/_event," + json.dumps(["event", data]))

    async def send(self, name, payload=None):
        await self.emit(self.event(name, payload or {}))

    async def until(self, text, seconds: float | None = 30):
        """Reads up to the next message that holds `text`."""
        async with asyncio.timeout(seconds):
            while True:
                message = await self.socket.recv()
                if message == "2":
                    await self.socket.send("3")
                if message.startswith("44"):
                    raise ConnectionRefusedError(message)
                self.received.append(message)
                if text in message:
                    return message

    async def snapshot(self):
        """Every var of every state. Events that are not in the background have all run by then."""
        await self.send(f"{ROOT}.hydrate")
        message = await self.until('"is_hydrated_rx_state_":false')
        return json.loads(message.partition(",")[2])[1]["delta"]


@asynccontextmanager
async def raw_tab(site_url, cookie="", address="/hm/agents", token=None, payload=None):
    url = f"{site_url.replace('http', 'ws', 1)}/_event/?EIO=4&transport=websocket&token={token or uuid4()}"
    headers = {"cookie": cookie}
    async with connect(url, origin=site_url, additional_headers=headers, proxy=None, max_size=None) as socket:
        tab = RawTab(socket, address)
        await socket.recv()
        hydration = tab.event(f"{ROOT}.hydrate_and_load", payload or {})
        await socket.send("40/_event," + json.dumps({"event": hydration}))
        await tab.until('"is_hydrated_rx_state_":true')
        yield tab
