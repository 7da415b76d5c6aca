"""The Settings tab: name and model, and deleting the agent."""

from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.event import EventSpec

from seed_agents.protocol.actions import DeleteAgent
from seed_agents.protocol.records import ModelChoice
from seed_agents.state import routes
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.carrying import carries
from seed_agents.state.definitions import agent_name
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.model_picking import PICKING, ModelForm, ModelPicking


@dataclass(frozen=True)
class Stored:
    agent_id: str = ""
    name: str = ""
    provider: str = ""
    model: str = ""
    reasoning_level: str = ""
    thoroughness: str = "normal"


class _Submitted(ModelForm):
    name: str


@carries("stored", *PICKING)
class SettingsState(ModelPicking, rx.State):
    stored: rx.Field[Stored] = rx.field(default_factory=Stored)
    saving: rx.Field[bool] = rx.field(False)
    saved: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    delete_problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        await follow_tab(self, "settings", self._show)

    @rx.event(background=True)
    async def offer_models(self, ref: AgentRef) -> None:
        """Apart from `watch`, so that the tab does not wait for a slow provider."""
        try:
            async with open_agent(self, ref) as feed:
                await self._offer_stored(feed)
        except PROBLEMS as error:
            await publish(self, problem=explain(error))

    @rx.event
    def touch(self) -> None:
        self.saved = False

    @rx.event(background=True)
    async def save(self, fields: dict[str, Any], ref: AgentRef) -> None:
        await publish(self, saving=True, saved=False, problem="")
        try:
            form = _Submitted.model_validate(fields)
            changes = {"name": agent_name(form.name), **self._chosen(form)}
            async with open_agent(self, ref) as feed:
                await feed.update(lambda _: changes)
        except PROBLEMS as error:
            await publish(self, saving=False, problem=explain(error))
        else:
            await publish(self, saving=False, saved=True)

    @rx.event(background=True)
    async def delete(self, ref: AgentRef) -> EventSpec | None:
        try:
            async with open_agent(self, ref) as feed:
                await feed.client.send(DeleteAgent(agent_id=feed.agent_id))
        except PROBLEMS as error:
            return await publish(self, delete_problem=explain(error))
        return rx.redirect(routes.INDEX, replace=True)

    async def _offer_stored(self, feed: AgentFeed) -> None:
        stored, url = self.stored, feed.client.address.url
        current = ModelChoice(
            provider=stored.provider, model=stored.model, reasoning_level=stored.reasoning_level or None
        )
        await self._offer_providers(url, prefer=stored.provider, agent_id=feed.agent_id, current=current)

    async def _show(self, feed: AgentFeed) -> None:
        definition = feed.agent.definition
        stored = Stored(
            feed.agent_id,
            definition.name,
            definition.model_provider,
            definition.model,
            definition.reasoning_level or "",
            definition.thoroughness or "normal",
        )
        fresh = (
            {"saved": False, "problem": "", "delete_problem": ""}
            if feed.agent_id != self.stored.agent_id
            else {}
        )
        before, picked = (self.stored.provider, self.stored.model), (self.picker.provider, self.picker.model)
        is_untouched = picked == before or self.picker.loading
        await publish(self, stored=stored, **fresh)
        if not fresh and is_untouched and before != (stored.provider, stored.model):
            await self._offer_stored(feed)
