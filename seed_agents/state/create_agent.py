"""The dialog that creates an agent."""

import asyncio
from dataclasses import replace
from typing import Any
from uuid import uuid4

import reflex as rx
from pydantic import Field
from reflex.event import EventSpec

from seed_agents.client import Refusal
from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol.actions import CreateAgent, ListModelProviders, ListProviderModels
from seed_agents.protocol.providers import reasoning_levels
from seed_agents.protocol.records import AgentDefinition
from seed_agents.state import routes
from seed_agents.state.connections import connect, find_server, known_servers
from seed_agents.state.default_model import default_model
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents_ui.agents.dialog import Choice, ModelPicker

DEFAULT_PROMPT = "You are a helpful agent. Be accurate and brief, and ask when a request is unclear."
DEFAULT_GRANTS = ["search", "web_search", "execute", "publish"]


class _Submitted(Form):
    name: str
    model: str = ""
    reasoning_level: str = ""
    thoroughness: str = "normal"
    prompt: str = Field(max_length=64 * 1024)


class CreateAgentState(rx.State):
    is_open: rx.Field[bool] = rx.field(False)
    servers: rx.Field[list[Choice]] = rx.field(default_factory=list)
    server_url: rx.Field[str] = rx.field("")
    picker: rx.Field[ModelPicker] = rx.field(default_factory=ModelPicker)
    saving: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    _provider_types: dict[str, str] = {}
    _request_id: str = ""

    @rx.event(background=True)
    async def open(self) -> None:
        await publish(self, is_open=True, saving=False, _request_id=str(uuid4()))
        await self._use_server(self.server_url, self.picker.provider)

    @rx.event
    def close(self) -> None:
        self.is_open = False

    @rx.event(background=True)
    async def choose_server(self, url: str) -> None:
        await self._use_server(url, "")

    @rx.event(background=True)
    async def choose_provider(self, name: str) -> None:
        await self._use_provider(str(name))

    @rx.event(background=True)
    async def providers_changed(self, added: str) -> None:
        if self.is_open:
            await self._use_server(self.server_url, str(added) or self.picker.provider)

    @rx.event
    def choose_model(self, model: str) -> None:
        self.picker = self._with_model(self.get_value("picker"), str(model).strip())

    @rx.event(background=True)
    async def create(self, fields: dict[str, Any]) -> EventSpec | None:
        await publish(self, saving=True, problem="")
        try:
            definition = await asyncio.to_thread(self._definition, _Submitted.model_validate(fields))
            client = await connect(self, self.server_url)
            created = await client.send(
                CreateAgent(definition=definition, client_request_id=self._request_id)
            )
        except PROBLEMS as problem:
            return await publish(self, saving=False, problem=explain(problem))
        await publish(self, is_open=False)
        return rx.redirect(routes.agent_url(client.address.url, created.agent_id))

    def _definition(self, form: _Submitted) -> AgentDefinition:
        for missing, value in (
            ("a name", form.name),
            ("a model", form.model),
            ("a system prompt", form.prompt),
        ):
            if not value:
                raise Refusal(f"The agent needs {missing}.")
        return AgentDefinition(
            name=form.name,
            model_provider=self.picker.provider,
            model=form.model,
            reasoning_level=form.reasoning_level or None,
            thoroughness=form.thoroughness,
            # Seed's own server flattens nested lists when it converts markdown itself.
            system_prompt=to_blocks(form.prompt),
            tools=DEFAULT_GRANTS,
        )

    def _with_model(self, picker: ModelPicker, model: str) -> ModelPicker:
        levels = reasoning_levels(self._provider_types.get(picker.provider, ""), model)
        return replace(picker, model=model, reasoning_levels=list(levels))

    async def _use_server(self, url: object, provider: str) -> None:
        try:
            await current_sign_in(self)
            server_url = find_server(url).url
            servers = [Choice(server.url, server.label) for server in known_servers()]
            await publish(
                self, servers=servers, server_url=server_url, picker=ModelPicker(loading=True), problem=""
            )
            providers = (await (await connect(self, server_url)).send(ListModelProviders())).providers
        except PROBLEMS as problem:
            await publish(self, picker=ModelPicker(), problem=explain(problem))
            return
        if self.server_url == server_url:
            types = {each.name: each.type for each in providers}
            await publish(self, _provider_types=types)
            await self._use_provider(provider if provider in types else next(iter(types), ""))

    async def _use_provider(self, name: str) -> None:
        if name not in self._provider_types:
            await publish(self, picker=ModelPicker(providers=list(self._provider_types)))
            return
        waiting = ModelPicker(providers=list(self._provider_types), provider=name, loading=True)
        server_url, provider_type = self.server_url, self._provider_types[name]
        await publish(self, picker=waiting)
        try:
            listed = (await (await connect(self, server_url)).send(ListProviderModels(provider=name))).models
            ids = [model.id for model in listed]
            problem = "" if listed else "This provider lists no models."
            picker = replace(
                waiting, models=[Choice(model.id, model.name) for model in listed], problem=problem
            )
            picker = self._with_model(picker, default_model(provider_type, ids) or next(iter(ids), ""))
        except PROBLEMS as error:
            picker = replace(waiting, problem=explain(error))
        async with self:
            # A slow provider's list must not replace that of one chosen since.
            if (self.server_url, self.picker.provider) == (server_url, name):
                self.picker = replace(picker, loading=False)
