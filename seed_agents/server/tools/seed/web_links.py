"""`https://…`, which is read as Seed content when it is a gateway's link or a page of a Seed site."""

import asyncio
from contextlib import suppress

import httpx2

from seed_agents.hypermedia.pages import address_behind
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.errors import Refusal, Unreachable
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.model import JsonMap
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.seed.reading import read_from
from seed_agents.server.tools.web import pages


async def read(context: ToolContext, rest: str, arguments: JsonMap) -> JsonMap:
    url = arguments["address"]
    if (address := HmId.find(url)) is None:
        # Most pages are not Seed's, so they are fetched while that is being asked.
        page = asyncio.ensure_future(pages.read(context, rest, arguments))
        try:
            if (address := await _ask(context, url)) is None:
                return await page
        finally:
            page.cancel()
            await asyncio.gather(page, return_exceptions=True)
    try:
        return await read_from(context, context.server.site, address, arguments)
    except (Refusal, Unreachable) as problem:
        if _is_ours(context, url) or (isinstance(problem, Refusal) and problem.status not in (404, 502)):
            raise
        # Our site may never have heard of what another one holds.
        with suppress(Unreachable, httpx2.InvalidURL):
            async with Site(_origin(url), context.server.web_policy) as theirs:
                return await read_from(context, theirs, address, arguments)
        raise


async def resolve(context: ToolContext, link: str) -> HmId:
    """The address behind an `hm://` link, a gateway's link or the URL of a Seed site's page."""
    link = link.strip()
    found = await _ask(context, link) if link.lower().startswith(("http://", "https://")) else None
    return await context.server.site.with_account(found or HmId.parse(link))


async def _ask(context: ToolContext, url: str) -> HmId | None:
    server = context.server
    return await address_behind(url, server.site.policy if _is_ours(context, url) else server.web_policy)


def _origin(url: str) -> str:
    return "/".join(url.split("#")[0].split("?")[0].split("/")[:3])


def _is_ours(context: ToolContext, url: str) -> bool:
    return _origin(url).lower() == _origin(context.server.site.url).lower()
