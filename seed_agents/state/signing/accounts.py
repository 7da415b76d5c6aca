"""The Accounts dialog. Imports and edits are posted to `web.identities`, and never come here."""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any
from uuid import uuid4

import reflex as rx

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged, Subscribed
from seed_agents.protocol.health import Health
from seed_agents.state import file_urls
from seed_agents.state.agent.feed import AgentRef, open_agent
from seed_agents.state.carrying import carries
from seed_agents.state.connections import connect, find_server
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents.state.signing import views
from seed_agents.state.signing.authors import with_key
from seed_agents_ui.identities import AccountsView, IdentityView

# A tab can be closed with the dialog open, and nothing says so.
FOLLOW_SECONDS = 1800


class _Named(Form):
    label: str


@carries("view", "_server_url", "_grant_to", "_opening", "_request_id")
class AccountsState(rx.State):
    view: rx.Field[AccountsView] = rx.field(default_factory=AccountsView)
    problem: rx.Field[str] = rx.field("")
    saving: rx.Field[bool] = rx.field(False)
    _server_url: str = ""
    _grant_to: AgentRef | None = None
    """Set while the dialog is only there to make an account for this agent."""
    _opening: str = ""
    _request_id: str = ""
    _following: str = ""

    @rx.event(background=True)
    async def open(self, server_url: str) -> None:
        await self._open(server_url, "list")

    @rx.event(background=True)
    async def open_to_grant(self, ref: AgentRef, name: str) -> None:
        await self._open(ref.get("server", ""), "new", grant_to=dict(ref), label=name)

    @rx.event
    def close(self) -> None:
        self.view, self._opening = replace(self.view, page=""), ""

    @rx.event
    def show(self, page: str) -> None:
        if self._grant_to:
            self.view = replace(self.view, page="")
        elif page in ("list", "new", "import"):
            self.view = replace(self.view, page=page, editing=IdentityView())
            self.problem, self._request_id = "", str(uuid4())

    @rx.event
    def edit(self, name: str) -> None:
        if found := next((each for each in self.view.identities if each.name == name), None):
            self.view, self.problem = replace(self.view, page="edit", editing=found), ""

    @rx.event(background=True)
    async def posted(self) -> None:
        await self._list()

    @rx.event(background=True)
    async def create(self, fields: dict[str, Any]) -> None:
        await publish(self, saving=True, problem="")
        try:
            if not (label := _Named.model_validate(fields).label):
                raise Refusal("The account needs a name.")
            client = await connect(self, self._server_url)
            action = a.CreateSigningIdentity(label=label, client_request_id=self._request_id)
            name = (await client.send(action)).identity.name
            if self._grant_to:
                async with open_agent(self, dict(self._grant_to)) as feed:
                    await feed.update(lambda definition: with_key(definition, name, granted=True))
        except PROBLEMS as problem:
            await publish(self, saving=False, problem=explain(problem))
            return
        if self._grant_to:
            await publish(self, saving=False, view=replace(self.view, page=""))
            return
        await self._list()

    @rx.event(background=True)
    async def delete(self, name: str) -> None:
        try:
            await (await connect(self, self._server_url)).send(a.DeleteSigningIdentity(name=name))
        except PROBLEMS as problem:
            await publish(self, problem=explain(problem))
            return
        await self._list()

    def _moved_in(self) -> Any:
        return AccountsState.posted if self.view.page in ("loading", "list") else None

    async def _open(
        self, server_url: str, page: str, grant_to: AgentRef | None = None, label: str = ""
    ) -> None:
        opening = str(uuid4())
        await publish(self, _opening=opening, _request_id=opening, _server_url=server_url, _grant_to=grant_to)
        await publish(self, view=AccountsView("loading", "this server"), problem="", saving=False)
        await self._list(page, editing=IdentityView(label=label))

    async def _list(self, page: str = "list", **changes: Any) -> None:
        opening = self._opening
        try:
            server = await find_server(await current_sign_in(self), self._server_url)
            client = await connect(self, server.url)
            health = await client.health()
            identities = await _identities(client, health)
        except PROBLEMS as problem:
            await publish(self, saving=False, problem=explain(problem))
            return
        async with self:
            if self._opening != opening:
                return
            self.saving, self.problem = False, ""
            self.view = replace(
                self.view,
                page=page,
                server=server.label,
                site=views.site_name(health),
                identities=identities,
                import_url=file_urls.identity_key_url(server.url),
                no_import="" if client.address.can_carry_secrets else client.address.why_no_secrets,
                **changes,
            )
            self._following = following = str(uuid4())
        if page == "list" and any(each.status for each in identities):
            with suppress(*PROBLEMS, TimeoutError):
                async with asyncio.timeout(FOLLOW_SECONDS):
                    await self._follow(client, health, (opening, following))

    async def _follow(self, client: AgentsClient, health: Health, token: tuple[str, str]) -> None:
        """Until every profile is on the site, or the list has been closed or read again."""
        async with aclosing(client.watch(f"account/{client.account_id}")) as frames:
            async for frame in frames:
                if isinstance(frame, Subscribed) or (
                    isinstance(frame, AccountChanged) and frame.value.reason == views.HINT
                ):
                    identities = await _identities(client, health)
                    async with self:
                        if (self._opening, self._following) != token:
                            return
                        self.view = replace(self.view, identities=identities)
                    if not any(each.status for each in identities):
                        return


async def _identities(client: AgentsClient, health: Health) -> list[IdentityView]:
    listed = (await client.send(a.ListSigningIdentities())).identities
    return [views.view_of(each, client.address.url, health) for each in listed]
