"""The dialog that creates an agent."""

from contextlib import suppress
from typing import Any
from uuid import uuid4

import reflex as rx
from reflex.event import EventSpec

from seed_agents.protocol.records import AgentDefinition
from seed_agents.state import routes
from seed_agents.state.carrying import carries
from seed_agents.state.connections import connect, known_servers
from seed_agents.state.definitions import agent_name, prompt_blocks
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents.state.model_picking import PICKING, ModelForm, ModelPicking
from seed_agents.state.signing.new_agent import Creation
from seed_agents.state.signing.views import site_name
from seed_agents_ui.forms import Choice

NO_ACCOUNT = (
    "The server could not publish a profile on {site} ({why}). You can chat with the agent now. To let it "
    "publish, choose New Account on its Tools tab once the site is back."
)
DEFAULT_GRANTS = ["search", "web_search", "execute", "publish"]


class _Submitted(ModelForm):
    name: str
    prompt: str
    with_account: str | bool | None = None


@carries("is_open", "servers", "server_url", "site", "notice", "_request_id", "_after_notice", *PICKING)
class CreateAgentState(ModelPicking, rx.State):
    is_open: rx.Field[bool] = rx.field(False)
    servers: rx.Field[list[Choice]] = rx.field(default_factory=list)
    server_url: rx.Field[str] = rx.field("")
    saving: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    site: rx.Field[str] = rx.field("")
    notice: rx.Field[str] = rx.field("")
    _creation: Creation | None = None
    _request_id: str = ""
    """That of `_creation`, so that a second try in another process makes no second agent."""
    _after_notice: str = ""

    @rx.event(background=True)
    async def open_on(self, server_url: str) -> None:
        """An empty `server_url` means the default server."""
        await publish(self, is_open=True, saving=False, notice="", **_new_creation())
        await self._use_server(server_url, self.picker.provider)

    @rx.event
    def close(self) -> Any:
        self.is_open, page, self._after_notice = False, self._after_notice, ""
        if page:
            return rx.redirect(page)
        return CreateAgentState.tidy_up() if self._creation and not self.saving else None

    @rx.event(background=True)
    async def tidy_up(self) -> None:
        if not self.is_open:
            await self._drop_unused_key()

    @rx.event(background=True)
    async def choose_server(self, url: str) -> None:
        await self._drop_unused_key()
        await publish(self, **_new_creation())
        await self._use_server(url, "")

    @rx.event(background=True)
    async def providers_changed(self, added: str) -> None:
        if self.is_open:
            await self._use_server(self.server_url, added or self.picker.provider)

    @rx.event(background=True)
    async def create(self, fields: dict[str, Any]) -> EventSpec | None:
        async with self:
            if self.saving or (creation := self._creation) is None:
                return None
            self.saving, self.problem = True, ""
        try:
            form = _Submitted.model_validate(fields)
            definition = AgentDefinition(
                name=agent_name(form.name),
                system_prompt=await prompt_blocks(form.prompt),
                tools=DEFAULT_GRANTS,
                **self._chosen(form),
            )
            client = await connect(self, self.server_url)
            agent_id = await creation.create(client, definition, with_key=bool(form.with_account))
        except PROBLEMS as problem:
            return await publish(self, saving=False, problem=explain(problem))
        notice = creation.key_problem and NO_ACCOUNT.format(
            site=self.site, why=creation.key_problem.rstrip(".")
        )
        page = routes.agent_url(client.address.url, agent_id)
        await publish(
            self, is_open=bool(notice), notice=notice, _creation=None, _after_notice=notice and page
        )
        return None if notice else rx.redirect(page)

    def _moved_in(self) -> Any:
        self._creation = Creation(self._request_id) if self.is_open and not self.notice else None
        if self.is_open and (self.picker.loading or not self.picker.providers):
            return CreateAgentState.providers_changed("")
        return None

    async def _drop_unused_key(self) -> None:
        if (creation := self._creation) and creation.server_url:
            with suppress(*PROBLEMS):
                await creation.settle(await connect(self, creation.server_url))

    async def _use_server(self, url: str, provider: str) -> None:
        try:
            client = await connect(self, url)
            known = await known_servers(await current_sign_in(self))
            servers = [Choice(server.url, server.label) for server in known]
            await publish(self, servers=servers, server_url=client.address.url, problem="")
            await publish(self, site=site_name(await client.health()))
            await self._offer_providers(client.address.url, prefer=provider)
        except PROBLEMS as problem:
            await publish(self, problem=explain(problem))


def _new_creation() -> dict[str, Any]:
    request_id = str(uuid4())
    return {"_request_id": request_id, "_creation": Creation(request_id)}
