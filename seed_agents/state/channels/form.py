"""The Bind channel dialog."""

from dataclasses import asdict, replace
from typing import Any

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol import actions as a
from seed_agents.protocol.channels import PLATFORM_LABELS
from seed_agents.state.carrying import carries
from seed_agents.state.channels.views import HELP, where_to_add
from seed_agents.state.handlers import Form, publish, reporting
from seed_agents.state.projects.choice import connect_to_chosen_server
from seed_agents_ui.channels.views import BindingForm, PlatformHelp

_FIRST_PLATFORM = next(iter(PLATFORM_LABELS))


class _Typed(Form):
    """A field that is disabled is not sent."""

    agent_id: str = ""
    credential: str = ""
    channel_id: str = ""
    user_id: str = ""
    audience: str = ""


@carries("form", "names", "where")
class BindingFormState(rx.State):
    form: rx.Field[BindingForm] = rx.field(default_factory=lambda: BindingForm(platform=_FIRST_PLATFORM))
    names: rx.Field[dict[str, list[str]]] = rx.field(default_factory=dict)
    """The account's credentials, by platform."""
    where: rx.Field[str] = rx.field("")
    problem: rx.Field[str] = rx.field("")
    saving: rx.Field[bool] = rx.field(False)

    @rx.var
    def advice(self) -> PlatformHelp:
        return HELP.get(self.form.platform, PlatformHelp())

    @rx.var
    def credentials(self) -> list[str]:
        return [self.form.credential] if self.form.is_saved else self.names.get(self.form.platform, [])

    @rx.event(background=True)
    async def open(self, agent_id: str) -> None:
        await self._read_credentials()
        platform = next(iter(self.names), _FIRST_PLATFORM)
        await publish(self, form=BindingForm(is_open=True, agent_id=agent_id, platform=platform))

    @rx.event(background=True)
    async def edit(self, binding_id: str) -> None:
        async with reporting(self):
            listed = await (await connect_to_chosen_server(self)).send(a.ListChannelBindings())
            for binding in (each for each in listed.bindings if each.id == binding_id):
                fields = binding.model_dump(
                    include=asdict(BindingForm()).keys() & dict(binding), exclude_none=True
                )
                await publish(self, form=BindingForm(is_open=True, is_saved=True, **fields))

    @rx.event(background=True)
    async def check(self) -> None:
        await self._read_credentials()

    @rx.event
    def choose_platform(self, platform: str) -> None:
        if platform in list(PLATFORM_LABELS):
            self.form = replace(self.get_value("form"), platform=platform)

    @rx.event(background=True)
    async def save(self, fields: dict[str, Any]) -> None:
        await publish(self, saving=True)
        try:
            async with reporting(self):
                form = replace(
                    self.get_value("form"), **_Typed.model_validate(fields).model_dump(exclude_unset=True)
                )
                if not form.channel_id:
                    raise Refusal(f"Give the {HELP[form.platform].channel_label.lower()}.")
                given = {
                    name: value
                    for name, value in asdict(form).items()
                    if name in a.BindChannel.model_fields and value
                }
                await (await connect_to_chosen_server(self)).send(a.BindChannel.model_validate(given))
                await publish(self, form=replace(form, is_open=False))
        finally:
            await publish(self, saving=False)

    @rx.event
    def close(self) -> None:
        self.form = replace(self.get_value("form"), is_open=False)

    async def _read_credentials(self) -> None:
        async with reporting(self):
            client = await connect_to_chosen_server(self)
            listed = await client.send(a.ListChannelCredentials())
            names: dict[str, list[str]] = {}
            for credential in listed.credentials:
                names.setdefault(credential.platform, []).append(credential.name)
            where = where_to_add(listed.file, client.account_id)
            await publish(self, names=names, where=where, problem=listed.problem or "")
