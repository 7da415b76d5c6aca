"""The wrench: a person runs one of the agent's tools, and the call and its result join the log."""

import asyncio
from typing import Any
from uuid import uuid4

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol.actions import GetAgent, ListAgentTools
from seed_agents.state.carrying import carries
from seed_agents.state.composing import ComposingState, Place
from seed_agents.state.connections import connect
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.runnable import VERBS, Runnable, callables, invocation, setback_of
from seed_agents_ui.wrench import RunnableTool, Setback, ToolForm


@carries("open_in", "tools", "form", "_place", "_runnable", "_drafts")
class WrenchState(rx.State):
    open_in: rx.Field[str] = rx.field("")
    """The id of the session whose page shows the palette."""
    running_in: rx.Field[str] = rx.field("")
    tools: rx.Field[list[RunnableTool]] = rx.field(default_factory=list)
    loading: rx.Field[bool] = rx.field(False)
    form: rx.Field[ToolForm] = rx.field(default_factory=ToolForm)
    setback: rx.Field[Setback] = rx.field(default_factory=Setback)
    _place: Place = Place()
    _runnable: dict[str, Runnable] = {}
    _drafts: dict[str, str] = {}
    """A tool's form is emptied, by a new name for its draft, once it has run."""

    @rx.event(background=True)
    async def toggle(self) -> None:
        async with self:
            place = (await self.get_state(ComposingState)).get_value("place")
            if self.open_in == place.session_id:
                self.open_in = ""
                return
            if place != self._place:
                self._offer({})
            self._place, self.open_in, self.loading = place, place.session_id, len(self.tools) == len(VERBS)
            self._choose("")
        await self._list_callables(place)

    @rx.event
    def close(self) -> None:
        self.open_in = ""

    @rx.event
    def choose(self, name: str) -> None:
        self._choose(name)

    @rx.event(background=True)
    async def run(self, values: Any) -> None:
        async with self:
            place, form = self._place, self.get_value("form")
            if self.running_in == place.session_id:
                return
            self.running_in, self.setback = place.session_id, Setback()
        setback = Setback("The tool could not be run.")
        try:
            if not form.tool.name:
                raise Refusal("Choose a tool first.")
            client = await connect(self, place.server)
            setback = setback_of(await client.send(invocation(place.session_id, form.tool.name, values)))
        except PROBLEMS as problem:
            setback = Setback(explain(problem))
        finally:
            async with self:
                self._finish(place, form, setback)
        if setback and setback.problems:
            # The tool may have changed since its form was made.
            await self._list_callables(place)

    def _finish(self, place: Place, form: ToolForm, setback: Setback | None) -> None:
        if self.running_in == place.session_id:
            self.running_in = ""
        if setback is None:
            self._drafts.pop(f"{place.session_id} {form.tool.name}", None)
        if self.form.draft != form.draft:
            return
        if setback:
            self.setback = setback
        else:
            self.open_in = ""

    async def _list_callables(self, place: Place) -> None:
        try:
            client = await connect(self, place.server)
            listed, agent, health = await asyncio.gather(
                client.send(ListAgentTools(agent_id=place.agent_id)),
                client.send(GetAgent(agent_id=place.agent_id)),
                client.health(),
            )
        except PROBLEMS as problem:
            setback = Setback(f"The agent’s other tools could not be listed. {explain(problem)}")
            await publish(self, loading=False, setback=setback)
            return
        async with self:
            if self._place == place:
                self.loading = False
                self._offer(callables(listed.tools, agent.agent.definition, health))
                if current := self._runnable.get(self.form.tool.name):
                    self.form = ToolForm(current.tool, current.schema, self.form.draft)

    def _offer(self, found: dict[str, Runnable]) -> None:
        self._runnable = VERBS | found
        self.tools = [each.tool for each in (VERBS | found).values()]

    def _choose(self, name: str) -> None:
        self.form, self.setback = ToolForm(), Setback()
        if chosen := self._runnable.get(name):
            draft = self._drafts.setdefault(f"{self._place.session_id} {name}", uuid4().hex)
            self.form = ToolForm(chosen.tool, chosen.schema, draft)
