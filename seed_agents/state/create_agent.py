"""The dialog that creates an agent."""

from typing import Any
from uuid import uuid4

import reflex as rx
from reflex.event import EventSpec

from seed_agents.protocol.actions import CreateAgent
from seed_agents.protocol.records import AgentDefinition
from seed_agents.state import routes
from seed_agents.state.connections import connect, known_servers
from seed_agents.state.definitions import agent_name, prompt_blocks
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents.state.model_picking import ModelForm, ModelPicking
from seed_agents_ui.agents.model_fields import Choice

DEFAULT_PROMPT = "You are a helpful agent. Be accurate and brief, and ask when a request is unclear."
DEFAULT_GRANTS = ["search", "web_search", "execute", "publish"]


class _Submitted(ModelForm):
    name: str
    prompt: str


class CreateAgentState(ModelPicking, rx.State):
    is_open: rx.Field[bool] = rx.field(False)
    servers: rx.Field[list[Choice]] = rx.field(default_factory=list)
    server_url: rx.Field[str] = rx.field("")
    saving: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    _request_id: str = ""

    @rx.event(background=True)
    async def open_on(self, server_url: str) -> None:
        """An empty `server_url` means the default server."""
        await publish(self, is_open=True, saving=False, _request_id=str(uuid4()))
        await self._use_server(server_url, self.picker.provider)

    @rx.event
    def close(self) -> None:
        self.is_open = False

    @rx.event(background=True)
    async def choose_server(self, url: str) -> None:
        await self._use_server(url, "")

    @rx.event(background=True)
    async def providers_changed(self, added: str) -> None:
        if self.is_open:
            await self._use_server(self.server_url, str(added) or self.picker.provider)

    @rx.event(background=True)
    async def create(self, fields: dict[str, Any]) -> EventSpec | None:
        await publish(self, saving=True, problem="")
        try:
            form = _Submitted.model_validate(fields)
            definition = AgentDefinition(
                name=agent_name(form.name),
                system_prompt=await prompt_blocks(form.prompt),
                tools=DEFAULT_GRANTS,
                **self._chosen(form),
            )
            client = await connect(self, self.server_url)
            created = await client.send(
                CreateAgent(definition=definition, client_request_id=self._request_id)
            )
        except PROBLEMS as problem:
            return await publish(self, saving=False, problem=explain(problem))
        await publish(self, is_open=False)
        return rx.redirect(routes.agent_url(client.address.url, created.agent_id))

    async def _use_server(self, url: object, provider: str) -> None:
        try:
            client = await connect(self, url)
            known = await known_servers(await current_sign_in(self))
            servers = [Choice(server.url, server.label) for server in known]
            await publish(self, servers=servers, server_url=client.address.url, problem="")
            await self._offer_providers(client.address.url, prefer=provider)
        except PROBLEMS as problem:
            await publish(self, problem=explain(problem))
