"""The lists of the Tools tab, and the switches in them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

import reflex as rx

from seed_agents.protocol import actions as a
from seed_agents.protocol.approvals import AskFirst
from seed_agents.protocol.health import APPROVALS
from seed_agents.protocol.records import AgentDefinition, AgentInfo
from seed_agents.protocol.tools import grants_of
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.agent.tools import grants
from seed_agents.state.agent.tools.asking import ask_groups
from seed_agents.state.agent.tools.inventory import HINTS, Inventory, read_again
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents_ui.tools.views import (
    AskGroup,
    Caveat,
    ContractView,
    CustomToolView,
    McpServerView,
    RemoteToolView,
)


class _Shown:
    """One agent's data. Not a dataclass, which Reflex would wrap, with all that is in it, to watch it."""

    def __init__(self, agent: AgentInfo) -> None:
        self.agent = agent
        self.inventory = Inventory()
        self.unsaved: dict[tuple[str, str], list[bool]] = {}
        """By section and name, the settings of a switch that are still being saved."""

    def switched_on(self, section: str) -> list[str]:
        definition = self.agent.definition
        saved = grants_of(definition.tools) if section == "grants" else definition.mcp_servers or ()
        wishes = {name: each[-1] for (where, name), each in self.unsaved.items() if where == section}
        return sorted(name for name, on in (dict.fromkeys(saved, True) | wishes).items() if on)


def with_server(definition: AgentDefinition, name: str, on: bool) -> dict[str, Any]:
    return {"mcp_servers": [each for each in definition.mcp_servers or () if each != name] + [name] * on}


@carries("opened", "contract")
class ToolsState(rx.State):
    granted: rx.Field[list[str]] = rx.field(default_factory=list)
    caveats: rx.Field[dict[str, Caveat]] = rx.field(
        default_factory=lambda: {switch.name: Caveat() for switch in grants.SWITCHES}
    )
    custom: rx.Field[list[CustomToolView]] = rx.field(default_factory=list)
    servers: rx.Field[list[McpServerView]] = rx.field(default_factory=list)
    enabled: rx.Field[list[str]] = rx.field(default_factory=list)
    ask_groups: rx.Field[list[AskGroup]] = rx.field(default_factory=list)
    """Empty on a server that has no approvals."""
    asking: rx.Field[list[str]] = rx.field(default_factory=list)
    asks_in_channels: rx.Field[bool] = rx.field(True)
    refreshing: rx.Field[list[str]] = rx.field(default_factory=list)
    opened: rx.Field[str] = rx.field("")
    opened_tools: rx.Field[list[RemoteToolView]] = rx.field(default_factory=list)
    contract: rx.Field[ContractView] = rx.field(default_factory=ContractView)
    problems: rx.Field[dict[str, str]] = rx.field(default_factory=dict)
    """By section: `grants`, `custom`, `servers` or `asking`."""
    _shown: _Shown | None = None

    @rx.event(background=True)
    async def watch(self) -> None:
        await follow_tab(self, "tools", self._show, *HINTS)

    @rx.event(background=True)
    async def set_grant(self, name: str, on: bool, ref: AgentRef) -> None:
        if name in (switch.name for switch in grants.SWITCHES):
            await self._switch("grants", name, on, ref)

    @rx.event(background=True)
    async def set_server(self, name: str, on: bool, ref: AgentRef) -> None:
        await self._switch("servers", name, on, ref)

    @rx.event(background=True)
    async def set_asking(self, name: str, on: bool, ref: AgentRef) -> None:
        await self._set_ask_first(ref, tools={name: on})

    @rx.event(background=True)
    async def set_asking_in_channels(self, on: bool, ref: AgentRef) -> None:
        await self._set_ask_first(ref, in_channels=on)

    @rx.event
    def open_server(self, name: str) -> None:
        self.opened = "" if name == self.opened else name
        self.opened_tools = self._inventory().tools_of(self.opened)

    @rx.event
    def show_contract(self, name: str) -> None:
        self.contract = self._inventory().contract(name)

    @rx.event
    def show_remote_contract(self, function: str) -> None:
        self.contract = self._inventory().contract(function, self.opened)

    @rx.event
    def close_contract(self) -> None:
        self.contract = replace(self.get_value("contract"), is_open=False)

    @rx.event(background=True)
    async def delete_tool(self, name: str, ref: AgentRef) -> None:
        with suppress(*PROBLEMS):
            async with self._changing("custom", ref) as feed:
                await feed.client.send(a.DeleteAgentTool(agent_id=feed.agent_id, name=name))

    @rx.event(background=True)
    async def remove_server(self, name: str, ref: AgentRef) -> None:
        with suppress(*PROBLEMS):
            async with self._changing("servers", ref) as feed:
                await feed.client.send(a.DeleteMcpServer(name=name))
                feed.reread("agent")

    @rx.event(background=True)
    async def refresh_server(self, name: str, ref: AgentRef) -> None:
        async with self:
            if name in self.refreshing:
                return
            self.refreshing.append(name)
        try:
            with suppress(*PROBLEMS):
                async with self._changing("servers", ref) as feed:
                    await feed.client.send(a.RefreshMcpServer(name=name))
        finally:
            async with self:
                self.refreshing.remove(name)

    @asynccontextmanager
    async def _changing(self, section: str, ref: AgentRef) -> AsyncIterator[AgentFeed]:
        await publish(self, problems={})
        try:
            async with open_agent(self, ref) as feed:
                yield feed
                read_again(feed)
        except PROBLEMS as problem:
            await publish(self, problems={section: f"That did not work. {explain(problem)}"})
            raise

    async def _set_ask_first(self, ref: AgentRef, **change: Any) -> None:
        with suppress(*PROBLEMS):
            async with self._changing("asking", ref) as feed:
                await feed.client.send(a.SetAskFirst(agent_id=feed.agent_id, **change))

    async def _switch(self, section: str, name: str, on: bool, ref: AgentRef) -> None:
        """Shows at once. Each save writes the latest wish, so the order in which they run does not matter."""
        async with self:
            if (shown := self._shown) is None or ref.get("id") != shown.agent.id:
                return
            wishes = shown.unsaved.setdefault((section, name), [])
            wishes.append(on)
            self._show_switches()

        def change(definition: AgentDefinition) -> dict[str, Any]:
            if section == "servers":
                return with_server(definition, name, wishes[-1])
            return {"tools": grants.with_grant(definition.tools, name, wishes[-1])}

        with suppress(*PROBLEMS):
            async with self._changing(section, ref) as feed:
                await feed.update(change)
                shown.agent = feed.agent
        async with self:
            wishes.pop(0)
            if not wishes:
                del shown.unsaved[section, name]
            self._show_switches()

    def _show_switches(self) -> None:
        if self._shown:
            self.granted, self.enabled = map(self._shown.switched_on, ("grants", "servers"))

    def _inventory(self) -> Inventory:
        return self._shown.inventory if self._shown else Inventory()

    async def _show(self, feed: AgentFeed) -> None:
        inventory = await Inventory.read(feed)
        async with self:
            # A tab that has come from another process keeps what it had open.
            if self._shown is None:
                self._shown = _Shown(feed.agent)
            elif self._shown.agent.id != feed.agent_id:
                self._shown = _Shown(feed.agent)
                self.opened, self.contract, self.problems = "", ContractView(), {}
            self._shown.agent, self._shown.inventory = feed.agent, inventory
            self.opened_tools = inventory.tools_of(self.opened)
            self._show_switches()
        setting, can_ask = feed.agent.ask_first or AskFirst(), APPROVALS in feed.health.extensions
        await publish(
            self,
            ask_groups=ask_groups(inventory.tools.values(), setting.tools) if can_ask else [],
            asking=setting.tools,
            asks_in_channels=setting.in_channels,
            caveats=grants.caveats(feed.health),
            custom=inventory.custom_views(feed),
            servers=inventory.server_views(feed),
        )
