"""The providers dialog. A key passes through `save` as an argument, and is never kept in a var."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Any

import reflex as rx
from reflex.event import EventType

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import DeleteModelProvider, ListModelProviders, SubmitProviderOAuthCode
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.protocol.records import ProviderInfo
from seed_agents.settings import WebSettings
from seed_agents.state.carrying import carries
from seed_agents.state.connections import connect, find_server, known_servers
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow, server_feeds
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents.state.provider_setup import CheckFailed, ollama_base_url, ollama_models, save_provider
from seed_agents.state.provider_sign_in import finish_login, start_login
from seed_agents.state.provider_views import KINDS, name_some, provider_view, server_view
from seed_agents_ui.providers.views import (
    ProviderForm,
    ProviderServer,
    ProviderSignIn,
    ProviderView,
    unused_name,
)


class _Submitted(Form):
    name: str
    api_key: str = ""
    base_url: str = ""
    no_key: Any = None
    skip_check: Any = None


class _Pasted(Form):
    address: str


@carries(
    "is_open",
    "providers",
    "form",
    "server",
    "login",
    "ollama",
    "_server_url",
    "_closes_after_saving",
    "_login_id",
)
class ProvidersState(rx.State):
    is_open: rx.Field[bool] = rx.field(False)
    providers: rx.Field[list[ProviderView]] = rx.field(default_factory=list)
    form: rx.Field[ProviderForm] = rx.field(default_factory=ProviderForm)
    server: rx.Field[ProviderServer] = rx.field(default_factory=ProviderServer)
    login: rx.Field[ProviderSignIn] = rx.field(default_factory=ProviderSignIn)
    problem: rx.Field[str] = rx.field("")
    ollama: rx.Field[str] = rx.field("")
    """The models of a running Ollama that the account does not use yet."""
    _server_url: str = ""
    _closes_after_saving: bool = False
    _login_id: str = ""
    _shown: int = 0
    """Counts what the dialog has shown, so that slow work can tell if the person has gone on."""

    @rx.event(background=True)
    async def open(self, server_url: str) -> EventType[()] | None:
        return await self._open(server_url, None)

    @rx.event(background=True)
    async def open_to_add(self, server_url: str, kind_id: str) -> EventType[()] | None:
        """For a person in the middle of something else, who goes back to it once a provider is saved."""
        return await self._open(server_url, kind_id)

    @rx.event(background=True, supersedes=True)
    async def watch(self) -> None:
        """Keeps the list current while the dialog is open."""
        seen = None

        async def show(feeds: list[ServerFeed]) -> None:
            nonlocal seen
            heard = [feed.providers for feed in feeds if feed.server.url == self._server_url]
            if heard != seen:
                seen = heard
                await self._reload()

        if self.is_open:
            await asyncio.gather(self._offer_sign_in(), follow(self, show))

    @rx.event
    def choose(self, kind_id: str) -> None:
        self._show(self._new_form(kind_id))

    @rx.event
    def edit(self, name: str) -> None:
        for saved in self.providers:
            if saved.name == name and (kind := KINDS.get(saved.kind)):
                self._show(
                    ProviderForm(kind, saved.name, saved.base_url, editing=True, has_key=saved.has_key)
                )

    @rx.event
    def back(self) -> None:
        self._show(ProviderForm())

    @rx.event
    def close(self) -> EventType[()] | None:
        if not self.is_open:
            return None
        self.is_open = False
        self._shown += 1
        return ProvidersState.watch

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
                keep_key=not submitted.no_key,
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
            else:
                self._leave_form()
        return await self._after_change("" if failure else name)

    @rx.event(background=True)
    async def sign_in(self, provider_name: str) -> EventType[()] | None:
        """For the named provider or, with no name, a new one."""
        async with self:
            self._show(ProviderForm(KINDS["openai"], provider_name, editing=bool(provider_name)))
            self.login, shown = ProviderSignIn("starting"), self._shown
        return await self._sign_in(provider_name, shown)

    @rx.event(background=True)
    async def resume_sign_in(self) -> EventType[()] | None:
        if self.login.step not in ("starting", "waiting"):
            return None
        login_id = "" if self.login.step == "starting" else self._login_id
        return await self._sign_in(self.form.name, self._shown, login_id)

    @rx.event(background=True)
    async def paste(self, fields: dict[str, Any]) -> None:
        """`sign_in` hears from the server how it ended."""
        async with self:
            waiting = replace(self.get_value("login"))
            if waiting.step != "waiting":
                return
            checking = replace(waiting, step="checking")
            self.login, self.problem = checking, ""
        try:
            code = _Pasted.model_validate(fields).address
            client = await connect(self, self._server_url)
            await client.send(SubmitProviderOAuthCode(login_id=self._login_id, code=code))
        except PROBLEMS as problem:
            async with self:
                if self.get_value("login") == checking:
                    self.login, self.problem = waiting, explain(problem)

    @rx.event(background=True)
    async def look_for_ollama(self) -> None:
        with suppress(*PROBLEMS):
            await publish(self, ollama=await self._ollama_beside(WebSettings().local_server_url or ""))

    @rx.event(background=True)
    async def use_ollama(self) -> EventType[()] | None:
        try:
            client = await connect(self, WebSettings().local_server_url or "")
            saved = await _saved(client)
            if any(provider.type == "ollama" for provider in saved.values()):
                return await publish(self, ollama="")
            name = unused_name("Ollama", list(saved))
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

    def _moved_in(self) -> list[Any]:
        self.form = replace(self.get_value("form"), saving=False)
        if self.login.step == "checking":
            self.login = replace(self.get_value("login"), step="waiting")
        return [ProvidersState.watch, ProvidersState.resume_sign_in] if self.is_open else []

    async def _sign_in(self, provider_name: str, shown: int, login_id: str = "") -> EventType[()] | None:
        async def while_shown(**values: Any) -> bool:
            async with self:
                for name, value in values.items() if self._shown == shown else ():
                    setattr(self, name, value)
                return self._shown == shown

        try:
            client = await connect(self, self._server_url)
            saved = await _saved(client)
            # A server keeps one sign-in for each account, so a second provider would only repeat the first.
            signed_in = [name for name, each in saved.items() if each.auth_mode == "subscription"]
            name = provider_name if provider_name in signed_in else next(iter(signed_in), None)
            name = name or unused_name("ChatGPT", list(saved))
            if not login_id:
                login = await start_login(client)
                view, login_id = ProviderSignIn("waiting", login.auth_url, login.listening), login.login_id
                await while_shown(login=view, _login_id=login_id)
            if not await finish_login(client, login_id, name, while_shown):
                return None
        except PROBLEMS as problem:
            await while_shown(login=ProviderSignIn("failed"), problem=explain(problem))
            return None
        async with self:
            if self._shown == shown:
                self._leave_form()
        return await self._after_change(name)

    def _new_form(self, kind_id: str) -> ProviderForm:
        if (kind := KINDS.get(kind_id)) is None:
            return ProviderForm()
        name = unused_name(kind.label, [saved.name for saved in self.providers])
        return ProviderForm(kind, name, PROVIDER_TYPES[kind.id].base_url)

    def _show(self, form: ProviderForm) -> None:
        """Also gives up any sign-in under way."""
        self.form, self.problem, self.login = form, "", ProviderSignIn()
        self._shown += 1

    async def _open(self, server_url: str, kind_id: str | None) -> EventType[()] | None:
        try:
            sign_in = await current_sign_in(self)
            server = await find_server(sign_in, server_url)
            view = server_view(server, is_alone=len(await known_servers(sign_in)) == 1)
        except PROBLEMS as problem:
            await publish(self, is_open=True, providers=[], form=ProviderForm(), _server_url=server_url)
            return await publish(self, server=ProviderServer(), problem=explain(problem))
        async with self:
            if server.url != self._server_url:
                self.providers, self.ollama = [], ""
            self._show(self._new_form(kind_id or ""))
            self.is_open, self.server = True, view
            self._server_url, self._closes_after_saving = server.url, kind_id is not None
        return ProvidersState.watch

    async def _offer_sign_in(self) -> None:
        with suppress(*PROBLEMS):
            client = await connect(self, self._server_url)
            if client.address.can_carry_secrets and (await client.health()).subscription_auth:
                async with self:
                    self.server = replace(self.get_value("server"), offers_sign_in=True)

    def _leave_form(self) -> None:
        if self._closes_after_saving:
            self.is_open = False
        else:
            self._show(ProviderForm())

    async def _after_change(self, added: str) -> EventType[()]:
        with suppress(*PROBLEMS):
            async with server_feeds(self) as feeds:
                # Seed's own server does not announce a saved provider.
                for feed in feeds:
                    feed.reread("providers")
        await self._reload()
        return CreateAgentState.providers_changed(added)

    async def _ollama_beside(self, server_url: str) -> str:
        return name_some(await ollama_models(await find_server(await current_sign_in(self), server_url)))

    async def _reload(self) -> None:
        try:
            saved = list((await _saved(await connect(self, self._server_url))).values())
            await publish(self, providers=[provider_view(provider) for provider in saved])
            has_ollama = any(provider.type == "ollama" for provider in saved)
            await publish(self, ollama="" if has_ollama else await self._ollama_beside(self._server_url))
        except PROBLEMS as problem:
            await publish(self, problem=explain(problem))


async def _saved(client: AgentsClient) -> dict[str, ProviderInfo]:
    return {provider.name: provider for provider in (await client.send(ListModelProviders())).providers}
