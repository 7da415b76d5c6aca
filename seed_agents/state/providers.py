"""The providers dialog. A key passes through `save` as an argument, and is never kept in a var."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

import reflex as rx
from reflex.event import EventType

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import DeleteModelProvider, ListModelProviders
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.protocol.records import ProviderInfo
from seed_agents.settings import WebSettings
from seed_agents.state.connections import connect, find_server, known_servers
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.directory.live import server_feeds
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents.state.provider_setup import CheckFailed, ollama_base_url, ollama_models, save_provider
from seed_agents_ui.providers.views import ProviderForm, ProviderKind, ProviderView

KINDS = {
    kind.id: ProviderKind(kind.id, kind.label, kind.key_page, kind.self_hosted)
    for kind in PROVIDER_TYPES.values()
}


class _Submitted(Form):
    name: str
    api_key: str = ""
    base_url: str = ""
    skip_check: Any = None


class ProvidersState(rx.State):
    is_open: rx.Field[bool] = rx.field(False)
    providers: rx.Field[list[ProviderView]] = rx.field(default_factory=list)
    form: rx.Field[ProviderForm] = rx.field(default_factory=ProviderForm)
    problem: rx.Field[str] = rx.field("")
    ollama: rx.Field[str] = rx.field("")
    """The models of a running Ollama that the account does not use yet."""
    server_label: rx.Field[str] = rx.field("")
    """Empty where there is only one server."""
    _server_url: str = ""
    _closes_after_saving: bool = False

    @rx.event(background=True)
    async def open(self, server_url: str) -> None:
        await self._open(server_url, ProviderForm(), closes_after_saving=False)

    @rx.event(background=True)
    async def open_to_add(self, server_url: str, kind_id: str) -> None:
        """For a person in the middle of something else, who goes back to it once a provider is saved."""
        await self._open(server_url, self._new_form(kind_id), closes_after_saving=True)

    @rx.event
    def choose(self, kind_id: str) -> None:
        self.form, self.problem = self._new_form(kind_id), ""

    @rx.event
    def edit(self, name: str) -> None:
        for saved in self.providers:
            if saved.name == name and (kind := KINDS.get(saved.kind)):
                self.form = ProviderForm(kind, saved.name, editing=True, has_key=saved.has_key)
                self.problem = ""

    @rx.event
    def back(self) -> None:
        self.form, self.problem = ProviderForm(), ""

    @rx.event
    def close(self) -> None:
        self.is_open = False

    @rx.event(background=True)
    async def save(self, fields: dict[str, Any]) -> EventType[()] | None:
        async with self:
            form = replace(self.get_value("form"))
            if form.saving or form.kind.id not in KINDS:
                return None
            self.form, self.problem = replace(form, saving=True), ""
        failure, name = None, form.name
        try:
            submitted = _Submitted.model_validate(fields)
            name = submitted.name
            client = await connect(self, self._server_url)
            saved = await _saved(client)
            if not form.editing and name in saved:
                raise Refusal(f"You already have a provider named {name}. Choose another name.")
            await save_provider(
                client,
                PROVIDER_TYPES[form.kind.id],
                name,
                api_key=submitted.api_key,
                base_url=submitted.base_url,
                replaces=saved.get(name),
                check=not submitted.skip_check,
            )
        except PROBLEMS as problem:
            failure = problem
        async with self:
            if self.get_value("form") != replace(form, saving=True):
                # The check can take 20 s, and the person has gone on to something else.
                self.problem = f"{name}: {explain(failure)}" if failure else self.problem
            elif failure:
                self.form = replace(form, check_failed=form.check_failed or isinstance(failure, CheckFailed))
                self.problem = explain(failure)
                return None
            elif self._closes_after_saving:
                self.is_open = False
            else:
                self.form = ProviderForm()
        return await self._after_change("" if failure else name)

    @rx.event(background=True)
    async def look_for_ollama(self) -> None:
        with suppress(*PROBLEMS):
            await publish(self, ollama=await self._ollama_beside(WebSettings().local_server_url))

    @rx.event(background=True)
    async def use_ollama(self) -> EventType[()] | None:
        try:
            client = await connect(self, WebSettings().local_server_url)
            saved = await _saved(client)
            if any(provider.type == "ollama" for provider in saved.values()):
                return await publish(self, ollama="")
            name = _unused_name("Ollama", list(saved))
            await save_provider(client, PROVIDER_TYPES["ollama"], name, base_url=ollama_base_url())
        except PROBLEMS as problem:
            return await publish(self, is_open=True, form=ProviderForm(), problem=explain(problem))
        if self._closes_after_saving:
            await publish(self, is_open=False)
        return await self._after_change(name)

    @rx.event(background=True)
    async def remove(self, name: str) -> EventType[()] | None:
        try:
            await (await connect(self, self._server_url)).send(DeleteModelProvider(name=name))
        except PROBLEMS as problem:
            return await publish(self, problem=explain(problem))
        return await self._after_change("")

    def _new_form(self, kind_id: object) -> ProviderForm:
        if (kind := KINDS.get(str(kind_id))) is None:
            return ProviderForm()
        name = _unused_name(kind.label, [saved.name for saved in self.providers])
        return ProviderForm(kind, name, PROVIDER_TYPES[kind.id].base_url)

    async def _open(self, server_url: object, form: ProviderForm, *, closes_after_saving: bool) -> None:
        known = self.providers if server_url == self._server_url else []
        await publish(
            self,
            is_open=True,
            form=form,
            problem="",
            providers=known,
            _server_url=str(server_url),
            _closes_after_saving=closes_after_saving,
        )
        await self._reload()

    async def _after_change(self, added: str) -> EventType[()]:
        with suppress(*PROBLEMS):
            async with server_feeds(self) as feeds:
                # Seed's own server does not announce a saved provider.
                for feed in feeds:
                    feed.reread("providers")
        await self._reload()
        return CreateAgentState.providers_changed(added)

    async def _ollama_beside(self, server_url: object) -> str:
        return _describe(await ollama_models(await find_server(await current_sign_in(self), server_url)))

    async def _reload(self) -> None:
        try:
            sign_in = await current_sign_in(self)
            label = (await find_server(sign_in, self._server_url)).label
            await publish(self, server_label=label if len(await known_servers(sign_in)) > 1 else "")
            saved = list((await _saved(await connect(self, self._server_url))).values())
            await publish(self, providers=[_view(provider) for provider in saved])
            has_ollama = any(provider.type == "ollama" for provider in saved)
            await publish(self, ollama="" if has_ollama else await self._ollama_beside(self._server_url))
        except PROBLEMS as problem:
            await publish(self, problem=explain(problem))


async def _saved(client: AgentsClient) -> dict[str, ProviderInfo]:
    return {provider.name: provider for provider in (await client.send(ListModelProviders())).providers}


def _view(provider: ProviderInfo) -> ProviderView:
    label = KINDS[provider.type].label if provider.type in KINDS else provider.type
    detail = f"{label} · {'key saved' if provider.has_secrets else 'no key'}"
    return ProviderView(provider.name, provider.type, detail, provider.has_secrets)


def _unused_name(label: str, taken: list[str]) -> str:
    names = (label if number == 1 else f"{label} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _describe(models: list[str]) -> str:
    return ", ".join(models[:3]) + (f" and {len(models) - 3} more" if len(models) > 3 else "")
