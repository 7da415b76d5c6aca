"""Sign-ins under way: one for each account, held in memory for ten minutes."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from secrets import compare_digest
from typing import TYPE_CHECKING, Literal
from uuid import uuid4

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.signing import now_ms
from seed_agents.server.chatgpt.grants import ISSUER, Grants
from seed_agents.server.chatgpt.keeper import Keeper, Subscription
from seed_agents.server.chatgpt.listener import Listener
from seed_agents.server.chatgpt.redirect import PATH, Redirect, read_redirect
from seed_agents.server.models import ModelFailure
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import Database, Transaction

if TYPE_CHECKING:
    from pydantic_ai.providers.openai_chatgpt import OpenAIChatGPTOAuthFlow

SECRET_NAME = "openai-subscription-oauth"
"""As on Seed's own server."""

_REMEMBER_SECONDS = 600
_ANOTHER_ATTEMPT = "That address is cut short, or is from another sign-in attempt."


@dataclass
class Login:
    account: str
    flow: OpenAIChatGPTOAuthFlow
    auth_url: str
    expires_at: int
    listening: bool
    id: str = field(default_factory=lambda: str(uuid4()))
    status: Literal["pending", "completed", "failed"] = "pending"
    error: str | None = None
    exchange: asyncio.Task[None] | None = None

    def sent(self, redirect: Redirect) -> bool:
        return compare_digest((redirect.state or "").encode(), self.flow.state.encode())


class Logins:
    def __init__(self, settings: ServerSettings, db: Database, grants: Grants, keeper: Keeper) -> None:
        self._settings, self._db, self._grants, self._keeper = settings, db, grants, keeper
        self._listener = Listener(settings.chatgpt_callback_port, self._caught)
        self._logins: dict[str, Login] = {}
        self._starting = asyncio.Lock()

    async def start(self, account: str) -> Login:
        settings = self._settings
        earlier = await self._db.read(self._keeper.read, Subscription(self._keeper, account, SECRET_NAME))
        async with self._starting:
            flow = await asyncio.to_thread(self._new_flow, earlier and earlier.client_id)
            if replaced := self._logins.get(account):
                self._end(replaced, "A newer sign-in took the place of this one.")
            # Otherwise someone who once declined the use of their plan would not be asked again.
            url = flow.authorization_url(extra_params={"prompt": "consent"} if earlier else None)
            login = self._logins[account] = Login(
                account,
                flow,
                settings.chatgpt_auth_url + url.removeprefix(ISSUER),
                now_ms() + round(settings.chatgpt_login_seconds * 1000),
                listening=False,
            )
            login.listening = settings.on_loopback and await self._listener.open()
        later = asyncio.get_running_loop().call_later
        later(settings.chatgpt_login_seconds, self._end, login, "The sign-in was not finished in time.")
        later(settings.chatgpt_login_seconds + _REMEMBER_SECONDS, self._forget, login)
        return login

    def find(self, account: str, login_id: str) -> Login:
        login = self._logins.get(account)
        if login is None or login.id != login_id:
            raise Refusal("This sign-in is over, or a newer one took its place.", 404)
        return login

    async def submit(self, login: Login, redirect: Redirect) -> None:
        """Returns once the login has ended, either way. After a `Refusal` it is as it was."""
        if redirect.state is not None and not login.sent(redirect):
            raise Refusal(f"{_ANOTHER_ATTEMPT} Paste the whole of the latest one.")
        if login.error:
            raise Refusal(login.error)
        if redirect.error:
            reason = "It was declined" if redirect.error == "access_denied" else "OpenAI reported an error"
            self._end(login, f"The sign-in did not go through. {reason} ({redirect.error[:60]}).")
        elif login.exchange is None:
            client_id = login.flow.client_id or redirect.client_id
            if not client_id:
                raise Refusal("A first sign-in needs more than the code. Paste the whole address.")
            if redirect.client_id not in ("", client_id):
                raise Refusal("That is another ChatGPT account. To switch to it, remove the provider first.")
            login.exchange = asyncio.create_task(self._exchange(login, client_id, redirect.code))
        if login.exchange:
            await asyncio.wait([login.exchange])

    def cancel(self, login: Login) -> None:
        self._end(login, "The sign-in was cancelled.")

    def close(self) -> None:
        for login in self._logins.values():
            self.cancel(login)

    def _new_flow(self, client_id: str | None) -> OpenAIChatGPTOAuthFlow:
        from pydantic_ai.providers.openai_chatgpt import OpenAIChatGPTOAuthFlow

        # OpenAI asks each installation for an id that is lasting, and says nothing about it.
        host_id = self._settings.server_dir / "chatgpt-host-id"
        host_id.touch(0o600)
        if not host_id.read_text():
            host_id.write_text(uuid4().urn)
        return OpenAIChatGPTOAuthFlow(
            app_name="Seed Agents",
            host_id=host_id.read_text().strip(),
            client_id=client_id,
            redirect_uri=f"http://127.0.0.1:{self._settings.chatgpt_callback_port}{PATH}",
        )

    async def _caught(self, address: str) -> None:
        redirect = read_redirect(address)
        login = next((each for each in self._logins.values() if each.sent(redirect)), None)
        if login is None:
            raise Refusal(f"{_ANOTHER_ATTEMPT} Start again in Seed Agents.")
        await self.submit(login, redirect)
        if login.error:
            raise Refusal(login.error)

    async def _exchange(self, login: Login, client_id: str, code: str) -> None:
        def save(tx: Transaction) -> None:
            if login.status == "pending":
                self._keeper.save(tx, Subscription(self._keeper, login.account, SECRET_NAME), tokens)

        flow, error = login.flow, "The server could not save the sign-in."
        try:
            tokens = await self._grants.exchange(
                client_id,
                flow.nonce,
                code=code,
                code_verifier=flow.code_verifier,
                redirect_uri=flow.redirect_uri,
            )
            await self._db.write(save)
            error = None
        except ModelFailure as failure:
            error = str(failure)
        finally:
            self._end(login, error)

    def _end(self, login: Login, error: str | None) -> None:
        if login.status == "pending":
            login.status, login.error = "failed" if error else "completed", error
            if all(each.status != "pending" for each in self._logins.values()):
                self._listener.close()

    def _forget(self, login: Login) -> None:
        if self._logins.get(login.account) is login:
            del self._logins[login.account]
