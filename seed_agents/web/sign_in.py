"""The routes that sign a browser in and out. Those for a vault are in `web.vault`."""

import asyncio
from collections.abc import Awaitable, Callable
from urllib.parse import urlencode

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIns, local, paths
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.ids import clean_name
from seed_agents.protocol.keyfile import KeyFile, read_key_file, text_of
from seed_agents.protocol.words import key_from_words, new_words, recovery_file
from seed_agents.state import routes
from seed_agents.web.cookies import replace_sign_in
from seed_agents.web.notice import notice

MAX_BODY_BYTES = 64 * 1024
_CAPABILITY_LABEL = "Seed Agents"

_Endpoint = Callable[[Request], Awaitable[Response]]


class SignInRoutes:
    def __init__(self, sign_ins: SignIns) -> None:
        self._sign_ins = sign_ins
        # Opening a protected key file takes a core and up to 256 MiB.
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[Route]:
        return [
            auth_route("GET", paths.LINK, self._link),
            auth_route("GET", paths.STATUS, self._status),
            auth_route("POST", paths.NEW_WORDS, self._new_words),
            auth_route("POST", paths.WORDS, self._words),
            auth_route("POST", paths.KEY_FILE, self._key_file),
            auth_route("POST", paths.SIGN_OUT, self._sign_out),
        ]

    async def _link(self, request: Request) -> Response:
        settings, engine = self._sign_ins.settings, self._sign_ins.engine
        code = request.query_params.get("code", "")
        current = await self._sign_ins.find(request.headers)
        go_on = RedirectResponse(routes.INDEX, 303)
        if request.method == "HEAD":  # A link preview must not use the link up.
            return go_on
        if not settings.on_loopback or not await asyncio.to_thread(local.link_is_unused, engine, code):
            return go_on if current else _dead_link(on_loopback=settings.on_loopback)
        account = await asyncio.to_thread(local.local_account, settings)
        already_in = current is not None and current.account_id == account.key.account_id
        # The command opens a new link at each start, which must not throw anyone out of their own account.
        if current and not already_in and "switch" not in request.query_params:
            return _offer_to_switch(current.short_name, code)
        used_now = await asyncio.to_thread(local.use_link, engine, code)
        if already_in:
            return go_on
        if not used_now:
            return _dead_link(on_loopback=True)
        return await self._sign_in(request, KeyFile(account.key, account.name or "Local account"), go_on)

    async def _status(self, request: Request) -> Response:
        return JSONResponse({"signedIn": await self._sign_ins.find(request.headers) is not None})

    async def _new_words(self, _request: Request) -> Response:
        """Nothing is stored: the account is first used when the person signs in with its saved words."""
        words = new_words()
        account_id = (await asyncio.to_thread(key_from_words, words)).account_id
        return JSONResponse(
            {
                "words": words,
                "fileName": f"seed-recovery-words-{account_id[-8:]}.txt",
                "fileText": recovery_file(words, account_id),
            }
        )

    async def _words(self, request: Request) -> Response:
        async with request.form() as form:
            words, passphrase = await field_text(form, "words"), await field_text(form, "passphrase")
        if is_json(words):
            raise Malformed("This is the text of a key file. Choose that file under Key file.")
        key = await asyncio.to_thread(key_from_words, words, passphrase)
        return await self._sign_in(request, KeyFile(key), Response(status_code=204))

    async def _key_file(self, request: Request) -> Response:
        async with request.form() as form:
            text, password = await field_text(form, "file"), await field_text(form, "password")
        async with self._one_at_a_time:
            account = await asyncio.to_thread(_account_in_file, text, password)
        return await self._sign_in(request, account, Response(status_code=204))

    async def _sign_out(self, request: Request) -> Response:
        return await replace_sign_in(self._sign_ins, request, Response(status_code=204), "")

    async def _sign_in(self, request: Request, account: KeyFile, response: Response) -> Response:
        signer = Signer.delegated(account.key, _CAPABILITY_LABEL)
        cookie = await self._sign_ins.begin(
            signer, clean_name(account.name), user_agent=request.headers.get("user-agent", "")
        )
        return await replace_sign_in(self._sign_ins, request, response, cookie)


def auth_route(method: str, path: str, endpoint: _Endpoint) -> Route:
    async def answer(request: Request) -> Response:
        try:
            response = await endpoint(request)
        except Malformed as error:
            response = PlainTextResponse(str(error), 400)
        except Refusal as refusal:
            response = PlainTextResponse(str(refusal), refusal.status)
        response.headers["cache-control"] = "no-store"
        return response

    return Route(path, answer, methods=[method], max_body_size=MAX_BODY_BYTES)


async def field_text(form: FormData, name: str) -> str:
    value = form.get(name, "")
    return text_of(await value.read()) if isinstance(value, UploadFile) else value


def is_json(text: str) -> bool:
    return "{" in text


def _account_in_file(text: str, password: str) -> KeyFile:
    if is_json(text):
        return read_key_file(text, password)
    try:
        key = key_from_words(text)
    except Malformed as error:
        raise Malformed(f"This file holds neither a key nor valid recovery words. {error}") from None
    if password:
        raise Malformed(
            "This file holds recovery words, which have no password. Leave it empty, or, "
            "to add a passphrase, paste them under Recovery words."
        )
    return KeyFile(key)


def _dead_link(*, on_loopback: bool) -> Response:
    text = (
        "Each link signs in one browser. For a new one, run “seed-agents link” in a terminal. "
        "Or sign in with the key file account.hmkey.json from its data folder."
        if on_loopback
        else "This site is open to other computers, so it does not accept links to its local account."
    )
    return notice("This sign-in link no longer works", text, {"Sign in another way": routes.INDEX}, 410)


def _offer_to_switch(name: str, code: str) -> Response:
    return notice(
        f"You are signed in as {name}",
        "This link is for another account, the one kept on this computer. If you switch, "
        "you will need your recovery words or key file to come back.",
        {
            "Stay signed in": routes.INDEX,
            "Switch account": f"{paths.LINK}?{urlencode({'code': code, 'switch': 1})}",
        },
    )
