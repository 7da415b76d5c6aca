"""The Seed resource behind a web page's URL."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote, urlsplit

import httpx2

from seed_agents.net import Policy, http_client
from seed_agents.protocol.ids import HmId

ASK_SECONDS = 5
MAX_REDIRECTS = 5


async def address_behind(url: str, policy: Policy) -> HmId | None:
    """None if the page is not Seed's or does not answer. A gateway's link takes no request."""
    if found := HmId.find(url):
        return found
    with suppress(ValueError, TimeoutError, httpx2.HTTPError, httpx2.InvalidURL):
        parts = urlsplit(url.strip())
        path, colon, view = parts.path.partition("/:")
        named = HmId.parse(await _named_by(f"{parts.scheme}://{parts.netloc}{path}", policy))
        asked = HmId.parse(f"hm://{named.account}{colon}{view}?{parts.query}#{parts.fragment}")
        return replace(asked, steps=named.steps)
    return None


async def _named_by(url: str, policy: Policy) -> str:
    """A Seed site names the resource in its answer to OPTIONS. No body is read."""
    async with asyncio.timeout(ASK_SECONDS), http_client(policy) as client:
        request = client.build_request("OPTIONS", url)
        for _ in range(MAX_REDIRECTS + 1):
            if not 0 <= (request.url.port or 0) < 2**16:
                break
            response = await client.send(request, stream=True)
            await response.aclose()
            if response.next_request is None:
                return unquote(response.headers.get("x-hypermedia-id", ""))
            request = client.build_request("OPTIONS", response.next_request.url)
    return ""
