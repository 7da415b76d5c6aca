"""For links and embeds: a server's Seed site, and what is at an address there."""

import asyncio
from contextlib import aclosing, suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIn, SignIns
from seed_agents.hypermedia.embeds import Embeds
from seed_agents.hypermedia.guide import GUIDE
from seed_agents.hypermedia.markdown import embed_line
from seed_agents.protocol.model import JsonMap
from seed_agents.state import file_urls
from seed_agents.state.lookups import Lookups
from seed_agents.state.profiles import Profiles, SiteAddress
from seed_agents.web.files import account_route
from seed_agents.web.profiles import WAIT_SECONDS, site_named_by

_LONGEST_LINK = 4096
_SITE_SECONDS = 8


def seed_route(sign_ins: SignIns, profiles: Profiles) -> Route:
    return account_route(sign_ins, "GET", file_urls.SEED, _SeedLookup(profiles).answer)


class _SeedLookup:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._documents = Lookups[JsonMap](fresh_seconds=30, most=500)

    async def answer(self, request: Request, sign_in: SignIn) -> Response:
        """Without a `link`, the site's addresses. If the answer is `pending`, the page asks again."""
        found, query = None, request.query_params
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                site = await site_named_by(self._profiles, request, sign_in)
                if site and (link := query.get("link", "")[:_LONGEST_LINK]):
                    key = (site, link, "text" in query)
                    found = await self._documents.get(key, lambda: self._describe(*key)).renewed()
                elif site:
                    found = {"site": site.url, "gateway": site.ipfs_url or site.url}
        return JSONResponse(found or {"pending": True}, headers={"cache-control": "no-store"})

    async def _describe(self, where: SiteAddress, link: str, with_text: bool) -> JsonMap:
        async with self._profiles.open(where) as site, aclosing(Embeds(site)) as embeds:
            copy = await embeds.read(link, seconds=_SITE_SECONDS)
            built_in = copy.text is None and link == GUIDE
            has_text = with_text and (built_in or copy.text)
            text = await embeds.inline(embed_line(link), seconds=_SITE_SECONDS) if has_text else ""
        return {"title": copy.title, "text": text, "problem": copy.problem, "built_in": built_in}
