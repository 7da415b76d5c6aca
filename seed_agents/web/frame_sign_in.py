"""Signing in inside a frame, which the site's own cookie does not reach: by a popup's code, or as a guest."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIns, guests, paths
from seed_agents.accounts.frame_codes import FrameCodes
from seed_agents.accounts.sign_ins import Framed
from seed_agents.accounts.visits import clean_link
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.keys import KeyPair
from seed_agents.web.cookies import end_sign_ins, set_frame_cookie
from seed_agents.web.sign_in import auth_route, field_text


class FrameSignInRoutes:
    def __init__(self, sign_ins: SignIns) -> None:
        self._sign_ins = sign_ins
        self._codes = FrameCodes(sign_ins.engine)

    def routes(self) -> list[Route]:
        return [
            auth_route("POST", paths.FRAME_CODE, self._issue),
            auth_route("POST", paths.FRAME, self._redeem),
            auth_route("POST", paths.GUEST, self._guest),
        ]

    async def _issue(self, request: Request) -> Response:
        host, _ = await self._host_and(request, "")
        sign_in = await self._sign_ins.find(request.headers)
        if sign_in is None or sign_in.framed:
            raise Refusal("You are not signed in to this site. Close this window and try again.", 401)
        return JSONResponse({"code": await asyncio.to_thread(self._codes.issue, sign_in, host)})

    async def _redeem(self, request: Request) -> Response:
        host, code = await self._host_and(request, "code")
        agreed = await asyncio.to_thread(self._codes.take, code, host)
        if agreed is None or not await self._sign_ins.is_live(agreed.id):
            raise Refusal("That sign-in has expired. Try again.", 410)
        return await self._begin(request, agreed.signer, agreed.name, Framed(host, parent_id=agreed.id))

    async def _guest(self, request: Request) -> Response:
        host, space = await self._host_and(request, "space")
        settings = self._sign_ins.settings
        if not settings.takes_guests:
            raise Refusal("This site takes no guests. Sign in instead.", 403)
        # Another tab may have signed in since this one drew its button, and a guest's chats must not be lost.
        if await self._sign_ins.find(request.headers):
            return Response(status_code=204)
        address = request.client.host if request.client else ""
        await asyncio.to_thread(guests.admit, self._sign_ins.engine, address, settings.guests_per_hour)
        framed = Framed(host, guest_of=clean_link(space))
        return await self._begin(request, Signer(KeyPair.generate()), "Guest", framed)

    async def _host_and(self, request: Request, name: str) -> tuple[str, str]:
        async with request.form() as form:
            host, other = await field_text(form, "host"), await field_text(form, name)
        if not self._sign_ins.settings.may_frame(host, request.headers["host"]):
            raise Refusal("That site is not allowed to show this assistant.", 403)
        return host, other

    async def _begin(self, request: Request, signer: Signer, name: str | None, framed: Framed) -> Response:
        await end_sign_ins(self._sign_ins, request, framed_only=True)
        response = Response(status_code=204)
        cookie = await self._sign_ins.begin(signer, name, framed, request.headers.get("user-agent", ""))
        set_frame_cookie(response, self._sign_ins.frame_cookie_name(request.headers), cookie, framed.lifetime)
        return response
