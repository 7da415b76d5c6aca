"""The Definitions section."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol.actions import (
    AssignModel,
    DeleteAgent,
    GenerateDefinition,
    OpenRolesAgent,
    SpawnSubagent,
)
from seed_agents.state import routes
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, Form, assign, explain, publish, reporting
from seed_agents.state.projects import views
from seed_agents.state.projects.choice import connect_to_project
from seed_agents.state.projects.listing import LISTING, DefinitionListing
from seed_agents.state.projects.plain import spawn_as_chat
from seed_agents.state.projects.roster import Chosen, follow_roster, open_roster


class _Purpose(Form):
    purpose: str
    named: str | bool | None = None
    handle: str = ""


class _Task(Form):
    definition: str
    task: str


@dataclass(frozen=True)
class _Outcome:
    """Of the last thing done on a card."""

    spawning: bool = False
    session_id: str = ""
    href: str = ""
    problem: str = ""


@carries("created", *LISTING)
class DefinitionsState(DefinitionListing, rx.State):
    creating: rx.Field[bool] = rx.field(False)
    created: rx.Field[str] = rx.field("")
    """The id of the one made last, whose card comes first."""
    notice: rx.Field[str] = rx.field("")
    problem: rx.Field[str] = rx.field("")
    roles_problem: rx.Field[str] = rx.field("")
    _outcomes: dict[str, _Outcome] = {}

    @rx.event(background=True)
    async def watch(self) -> None:
        await publish(self, _outcomes={}, problem="", notice="", roles_problem="")
        await follow_roster(self, self._show)

    @rx.event(background=True)
    async def create(self, fields: dict[str, Any]) -> None:
        async with self:
            if self.creating:
                return
            self.creating, self.notice = True, ""
        try:
            async with reporting(self):
                form = _Purpose.model_validate(fields)
                if form.named and not form.handle:
                    raise Refusal("A named agent needs a name.")
                client, place = await connect_to_project(self)
                handle = form.handle if form.named else None
                generate = GenerateDefinition(purpose=form.purpose, handle=handle, project_id=place.id)
                made = (await client.send(generate)).definition
                unlisted = f"{made.title} is made. It is not in the active team, so it has no card for now."
                await publish(self, created=made.id, notice=unlisted if place.team else "")
                await self._refresh()
        finally:
            await publish(self, creating=False)

    @rx.event(background=True)
    async def spawn(self, fields: dict[str, Any]) -> None:
        card = str(fields.get("definition"))
        async with self:
            if self._outcomes.get(card, _Outcome()).spawning:
                return
            self._outcomes = {**self._outcomes, card: _Outcome(spawning=True)}
        async with self._on_card(card):
            await self._refresh()
            task = _Task.model_validate(fields).task
            client, place = await connect_to_project(self)
            try:
                if place.has_projects:
                    reply = await client.send(SpawnSubagent(definition=card, task=task, project_id=place.id))
                    session_id, agent_id = reply.session_id, reply.agent_id
                else:
                    session_id, agent_id = await spawn_as_chat(client, card, task), card
            except Refusal as refusal:
                await self._list_as_refused(card, task, refusal.message)
                raise
            await self._note(
                card, session_id=session_id, href=routes.session_url(place.server_url, session_id, agent_id)
            )

    @rx.event(background=True)
    async def assign_model(self, card: str, model: str) -> None:
        async with self._on_card(card):
            client, place = await connect_to_project(self)
            await client.send(AssignModel(definition=card, model=model or None, project_id=place.id))

    @rx.event(background=True)
    async def delete(self, card: str) -> None:
        async with self._on_card(card):
            client, _ = await connect_to_project(self)
            await client.send(DeleteAgent(agent_id=card))

    @rx.event(background=True)
    async def open_roles_tools(self) -> Any:
        try:
            client, place = await connect_to_project(self)
            agent_id = (await client.send(OpenRolesAgent(project_id=place.id))).agent_id
        except PROBLEMS as error:
            return await publish(self, roles_problem=explain(error))
        return rx.redirect(routes.agent_url(place.server_url, agent_id, tab="tools"))

    @asynccontextmanager
    async def _on_card(self, card: str) -> AsyncGenerator[None]:
        """Shows a refusal beside the card."""
        problem = ""
        try:
            yield
        except PROBLEMS as error:
            problem = explain(error)
        await self._note(card, spawning=False, problem=problem)
        await self._refresh()

    async def _list_as_refused(self, card: str, task: str, why: str) -> None:
        """The reason must outlast the card, which a new team or a deletion may just have taken away."""
        async with open_roster(self) as chosen:
            if feed := chosen.feed:
                definition = next((each for each in feed.definitions if each.id == card), None)
                feed.refused.appendleft(views.refusal_view(definition, card, task, why))
                feed.changes.announce()

    async def _note(self, card: str, **changes: Any) -> None:
        async with self:
            outcomes = self.get_value("_outcomes")
            self._outcomes = {**outcomes, card: replace(outcomes.get(card, _Outcome()), **changes)}

    async def _show(self, chosen: Chosen) -> None:
        if not (feed := chosen.feed):
            return
        states = {each.session_id: each.state for each in feed.subagents}
        settings = views.settings_in(feed, "project")
        async with self:
            cards = []
            for each in self._page_of([each for each in feed.definitions if each.allowed], self.created):
                outcome = self._outcomes.get(each.id, _Outcome())
                card = replace(
                    views.definition_view(chosen.place.server_url, each, settings),
                    spawning=outcome.spawning,
                    spawned_href=outcome.href,
                    spawned_state=states.get(outcome.session_id, "queued") if outcome.href else "",
                    problem=outcome.problem,
                )
                cards.append(card)
            assign(self, definitions=cards, models=views.model_choices(feed))
