"""Names and icons of accounts for a signed-in browser, which so never contacts a Seed site itself."""

import asyncio
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIn, SignIns
from seed_agents.client import Refusal
from seed_agents.protocol.keys import principal_of
from seed_agents.state import file_urls
from seed_agents.state.profiles import Profile, Profiles, SiteAddress
from seed_agents.web.files import account_route, client_named_by

MAX_ACCOUNTS = 50
# A browser opens few connections to one host, and a slow site must not keep them.
WAIT_SECONDS = 0.5


def profile_routes(sign_ins: SignIns, profiles: Profiles) -> list[Route]:
    return [
        account_route(sign_ins, "GET", file_urls.PROFILES, partial(_names, profiles)),
        account_route(sign_ins, "GET", file_urls.ICON, partial(_icon, profiles)),
    ]


async def _names(profiles: Profiles, request: Request, sign_in: SignIn) -> Response:
    """What is known of each `id`, and whether a lookup is `pending`, in which case the page asks again."""
    wanted = request.query_params.getlist("id")
    if len(wanted) > MAX_ACCOUNTS:
        raise Refusal(f"Ask for up to {MAX_ACCOUNTS} accounts at a time.")
    for account_id in wanted:
        principal_of(account_id)
    known = {account_id: {"name": "", "icon": "", "pending": True} for account_id in wanted}

    async def describe(site: SiteAddress | None, account_id: str) -> None:
        if site:
            lookup = profiles.profile(site, account_id)
            await show(site, account_id, lookup.value)
            await show(site, account_id, await lookup.renewed())
        known[account_id]["pending"] = False

    async def show(site: SiteAddress, account_id: str, profile: Profile | None) -> None:
        known[account_id] |= {"name": profile.name if profile else "", "icon": ""}
        if profile and profile.icon_cid and await profiles.icon(site, profile.icon_cid).known():
            # The content id is there only to give a new picture a new address.
            query = {
                "server": request.query_params.get("server", ""),
                "id": account_id,
                "v": profile.icon_cid,
            }
            known[account_id]["icon"] = f"{file_urls.ICON}?{urlencode(query)}"

    with suppress(TimeoutError):
        async with asyncio.timeout(WAIT_SECONDS):
            site = await site_named_by(profiles, request, sign_in)
            await asyncio.gather(*(describe(site, account_id) for account_id in known))
    return JSONResponse(known, headers={"cache-control": "no-store"})


async def _icon(profiles: Profiles, request: Request, sign_in: SignIn) -> Response:
    principal_of(account_id := request.query_params.get("id", ""))
    if (
        (site := await site_named_by(profiles, request, sign_in))
        and (profile := await profiles.profile(site, account_id).known())
        and profile.icon_cid
        and (icon := await profiles.icon(site, profile.icon_cid).known())
    ):
        return Response(icon, media_type="image/webp", headers={"cache-control": "private, max-age=86400"})
    raise Refusal("That account has no icon that can be shown.", 404)


async def site_named_by(profiles: Profiles, request: Request, sign_in: SignIn) -> SiteAddress | None:
    if not request.query_params.get("server"):
        return profiles.own_site
    return await profiles.site_of(await client_named_by(request, sign_in)).known()
