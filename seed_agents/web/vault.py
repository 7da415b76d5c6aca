"""The routes that send a browser to the Seed vault, and sign it in when it comes back."""

import asyncio
import re
import secrets

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIns, paths
from seed_agents.accounts.vault_requests import LIFETIME, VaultRequest, VaultRequests
from seed_agents.hypermedia import vault
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import clean_name
from seed_agents.protocol.keys import KeyPair
from seed_agents.state import routes
from seed_agents.web.cookies import replace_sign_in, set_cookie
from seed_agents.web.notice import notice
from seed_agents.web.sign_in import auth_route

# Browsers read `//host` and `/\host` as another site, and skip tabs and line breaks on the way.
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]{0,4000}")
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)


class VaultRoutes:
    def __init__(self, sign_ins: SignIns) -> None:
        self._sign_ins = sign_ins
        self._requests = VaultRequests(sign_ins.engine)

    def routes(self) -> list[Route]:
        return [
            auth_route("POST", paths.VAULT, self._start),
            auth_route("GET", paths.VAULT_CALLBACK, self._callback),
        ]

    async def _start(self, request: Request) -> Response:
        """Answers with the address to go to: `form-action 'self'` would stop a redirect."""
        origin = request.headers["origin"]
        if problem := vault.client_problem(origin):
            raise Malformed(problem)
        async with request.form() as form:
            page = str(form.get("page", ""))
        # One cookie serves all of a browser's tabs, so that a second attempt does not spoil the first.
        cookie = self._cookie_in(request) or secrets.token_urlsafe(32)
        key, state = KeyPair.generate(), secrets.token_urlsafe(32)
        waiting = VaultRequest(key, origin, page if _OWN_PAGE.fullmatch(page) else routes.INDEX)
        await asyncio.to_thread(self._requests.keep, cookie, state, waiting)
        url = vault.delegation_url(
            self._sign_ins.settings.vault_url, key, state, origin=origin, callback_path=paths.VAULT_CALLBACK
        )
        response = JSONResponse({"url": url})
        set_cookie(response, self._cookie_name(request), cookie, LIFETIME, origin)
        return response

    async def _callback(self, request: Request) -> Response:
        if request.method == "HEAD":  # A link preview must not use the answer up.
            return Response()
        query = request.query_params
        waiting = await asyncio.to_thread(
            self._requests.take, self._cookie_in(request), query.get("state", "")
        )
        if waiting is None:
            is_in = await self._sign_ins.find(request.headers)
            return RedirectResponse(routes.INDEX, 303) if is_in else _not_awaited()
        again = {"Try again": waiting.page}
        if "error" in query:
            return notice("The vault did not sign you in", _reason(query["error"]), again, 403)
        try:
            delegated = vault.read_answer(query.get("data", ""), waiting.key)
        except Malformed as error:
            return notice("The vault’s answer cannot be used", f"{error} You are not signed in.", again, 400)
        cookie = await self._sign_ins.begin(
            delegated.signer, clean_name(delegated.name), user_agent=request.headers.get("user-agent", "")
        )
        back = RedirectResponse(waiting.page, 303)
        return await replace_sign_in(self._sign_ins, request, back, cookie, waiting.origin)

    def _cookie_name(self, request: Request) -> str:
        return f"{self._sign_ins.cookie_name(request.headers)}_vault"

    def _cookie_in(self, request: Request) -> str:
        cookie = request.cookies.get(self._cookie_name(request), "")
        return cookie if _TOKEN.fullmatch(cookie) else ""


def _reason(error: str) -> str:
    return "The request was declined." if error == "access_denied" else f"It said: “{error[:200]}”"


def _not_awaited() -> Response:
    return notice(
        "This sign-in cannot be finished",
        "It was started in another browser, has been used already, or is more than an hour old.",
        {"Try again": routes.INDEX},
        410,
    )
