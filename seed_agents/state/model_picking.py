"""Choosing a provider and one of its models, for any form that needs to."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Any

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol.actions import ListModelProviders, ListProviderModels
from seed_agents.protocol.providers import reasoning_levels
from seed_agents.protocol.records import ModelChoice
from seed_agents.state.connections import connect
from seed_agents.state.default_model import default_model
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish
from seed_agents_ui.agents.model_fields import ModelPicker
from seed_agents_ui.forms import Choice

PICKING = ("picker", "_source", "_provider_types", "_current")
"""For the `carries` of a state that picks."""


class ModelForm(Form):
    model: str = ""
    reasoning_level: str = ""
    thoroughness: str = ""


class ModelPicking(rx.State, mixin=True):
    picker: rx.Field[ModelPicker] = rx.field(default_factory=ModelPicker)
    _source: tuple[str, str | None] = ("", None)
    """The server, and the agent whose owner's providers are offered in place of the account's own."""
    _provider_types: dict[str, str] = {}
    _current: ModelChoice | None = None

    @rx.event(background=True)
    async def choose_provider(self, name: str) -> None:
        await self._use_provider(name)

    @rx.event
    def choose_model(self, model: str) -> None:
        self.picker = self._with_model(self.get_value("picker"), model.strip())

    @rx.event(background=True)
    async def offer_again(self) -> None:
        url, agent_id = self._source
        with suppress(*PROBLEMS):
            await self._offer_providers(
                url, prefer=self.picker.provider, agent_id=agent_id, current=self._current
            )

    def _moved_in(self) -> Any:
        return type(self).offer_again if self.picker.loading else None

    async def _offer_providers(
        self, server_url: str, *, prefer: str, agent_id: str | None = None, current: ModelChoice | None = None
    ) -> None:
        """`current` stays on offer even if it is no longer listed, so that saving changes nothing unasked."""
        source = (server_url, agent_id)
        await publish(self, _source=source, _current=current, picker=ModelPicker(loading=True))
        try:
            client = await connect(self, server_url)
            listed, health = await asyncio.gather(
                client.send(ListModelProviders(agent_id=agent_id)), client.health()
            )
        except PROBLEMS:
            if self._source == source:
                await publish(self, picker=ModelPicker())
            raise
        if self._source != source:
            return
        types = ({current.provider: ""} if current else {}) | {
            each.name: each.type for each in listed.providers
        }
        picker = ModelPicker(
            providers=list(types), loading=bool(types), has_thoroughness=health.protocol >= 2
        )
        await publish(self, _provider_types=types, picker=picker)
        await self._use_provider(prefer if prefer in types else next(iter(types), ""))

    def _chosen(self, form: ModelForm) -> dict[str, Any]:
        """The fields of an agent's definition."""
        if not (self.picker.provider and form.model):
            raise Refusal("The agent needs a model.")
        return {
            "model_provider": self.picker.provider,
            "model": form.model,
            "reasoning_level": form.reasoning_level or None,
            "thoroughness": (self.picker.has_thoroughness and form.thoroughness) or None,
        }

    def _with_model(self, picker: ModelPicker, model: str) -> ModelPicker:
        levels = list(reasoning_levels(self._provider_types.get(picker.provider, ""), model))
        current = self._current
        if current and current.model == model and current.reasoning_level not in (None, *levels):
            levels.append(str(current.reasoning_level))
        return replace(picker, model=model, reasoning_levels=levels)

    async def _use_provider(self, name: str) -> None:
        if name not in self._provider_types:
            return
        source, current = self._source, self._current
        kept = current.model if current and current.provider == name else ""
        waiting = ModelPicker(
            list(self._provider_types), name, loading=True, has_thoroughness=self.picker.has_thoroughness
        )
        await publish(self, picker=waiting)
        try:
            client = await connect(self, source[0])
            listed = (await client.send(ListProviderModels(provider=name, agent_id=source[1]))).models
            labels = ({kept: kept} if kept else {}) | {model.id: model.name for model in listed}
            suggested = default_model(self._provider_types.get(name, ""), list(labels)) or next(
                iter(labels), ""
            )
            models = [Choice(*each) for each in labels.items()]
            picker = replace(
                waiting, models=models, problem="" if listed else "This provider lists no models."
            )
        except PROBLEMS as error:
            picker, suggested = replace(waiting, problem=explain(error)), ""
        async with self:
            # A slow provider's list must not replace that of one chosen since.
            if (self._source, self.picker.provider) == (source, name):
                self.picker = self._with_model(replace(picker, loading=False), kept or suggested)
