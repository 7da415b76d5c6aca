"""The editor of a custom tool. Its fields live in the browser, so a failed save leaves them as typed."""

from typing import Any

import reflex as rx
from pydantic import BaseModel

from seed_agents.client import Refusal
from seed_agents.protocol.actions import SaveAgentTool
from seed_agents.protocol.pasted_json import parse_object
from seed_agents.protocol.records import ToolDocument
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.tools.inventory import as_json, read_again, read_tools
from seed_agents.state.agent.tools.tab import ToolsState
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents_ui.tools.views import ToolForm

_WITHDRAWN = (
    "This server no longer takes custom tools from an editor: it keeps them as published Seed documents. "
    "Copy what you typed, and ask the agent in a chat to write the tool."
)


class _Submitted(BaseModel):
    name: str
    runtime: str
    summary: str
    description: str
    source: str
    input: str
    output: str

    def document(self) -> ToolDocument:
        return ToolDocument(
            name=self.name.strip(),
            runtime=self.runtime,
            summary=self.summary.strip() or None,
            description=self.description.strip(),
            source=self.source.removeprefix("\ufeff"),
            input=parse_object(self.input, "Input schema") or {"type": "object"},
            output=parse_object(self.output, "Output schema"),
        )


@carries("form", "agent_id", "_version")
class ToolEditorState(rx.State):
    form: rx.Field[ToolForm] = rx.field(default_factory=ToolForm)
    agent_id: rx.Field[str] = rx.field("")
    problem: rx.Field[str] = rx.field("")
    saving: rx.Field[bool] = rx.field(False)
    _version: str | None = None
    """The cid of the tool that a save replaces. None if it makes a new one."""

    @rx.event
    async def open(self, name: str) -> None:
        """An empty `name` starts a new tool."""
        if (shown := (await self.get_state(ToolsState))._shown) is None:
            return
        tool = shown.inventory.tools.get(name)
        self.agent_id, self.problem, self._version = shown.agent.id, "", tool.cid if tool else None
        key = f"tool:{self.agent_id}:{self._version}"
        self.form = ToolForm(key)
        if tool:
            code = (tool.runtime or "python", tool.source or "", as_json(tool.input), as_json(tool.output))
            self.form = ToolForm(key, tool.name, tool.summary or "", tool.description, *code)

    @rx.event
    def close(self) -> None:
        self.form = ToolForm()

    @rx.event(background=True)
    async def save(self, fields: dict[str, Any], ref: AgentRef) -> None:
        async with self:
            if self.saving or not self.form.draft_key:
                return
            self.saving, self.problem, form = True, "", self.get_value("form")
        try:
            document = _Submitted.model_validate(fields).document()
            async with open_agent(self, ref) as feed:
                previous = await self._replaced(feed, form.name)
                await feed.client.send(
                    SaveAgentTool(agent_id=feed.agent_id, tool=document, previous_name=previous)
                )
                read_again(feed)
        except PROBLEMS as problem:
            withdrawn = isinstance(problem, Refusal) and problem.status == 410
            await publish(self, problem=_WITHDRAWN if withdrawn else explain(problem))
        else:
            async with self:
                if self.form.draft_key == form.draft_key:
                    self.form = ToolForm()
        finally:
            await publish(self, saving=False)

    async def _replaced(self, feed: AgentFeed, name: str) -> str | None:
        """The agent may have rewritten the tool meanwhile. That is said once, and then it is replaced."""
        if not name:
            return None
        tool = (await read_tools(feed)).get(name)
        if (version := tool and tool.cid) != self._version:
            await publish(self, _version=version)
            happened, outcome = ("changed", "replace that version") if tool else ("deleted", "bring it back")
            raise Refusal(f"{name} has been {happened} since you opened it. Save again to {outcome}.")
        return name if tool else None
