"""The dialog that adds an MCP server. A token passes through `save` as an argument, and is never kept."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import reflex as rx

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol import actions as a
from seed_agents.protocol import mcp
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.pasted import is_local_host
from seed_agents.protocol.records import McpConfig, McpServer
from seed_agents.state.agent.feed import AgentRef, open_agent
from seed_agents.state.agent.tools.inventory import read_again
from seed_agents.state.agent.tools.tab import ToolsState, with_server
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, Form, explain
from seed_agents_ui.tools.views import McpForm


class _Submitted(Form):
    url: str
    name: str = ""
    token: str = ""
    transport: str = ""
    header: str = ""


@carries("agent_id", "form", "suggested_name", "typed_name", "_taken")
class McpFormState(rx.State):
    agent_id: rx.Field[str] = rx.field("")
    """Whose page the dialog is open on."""
    form: rx.Field[McpForm] = rx.field(default_factory=McpForm)
    suggested_name: rx.Field[str] = rx.field("")
    typed_name: rx.Field[str] = rx.field("")
    """In the form in which it would be saved."""
    problem: rx.Field[str] = rx.field("")
    saving: rx.Field[bool] = rx.field(False)
    _taken: tuple[str, ...] = ()
    _opening: int = 0

    @rx.event
    async def open(self, name: str) -> None:
        """An empty `name` adds a server."""
        if (shown := (await self.get_state(ToolsState))._shown) is None:
            return
        self._opening += 1
        self.agent_id, self._taken, self.saving = shown.agent.id, tuple(shown.inventory.servers), False
        self.form, self.problem, self.suggested_name, self.typed_name = McpForm(), "", "", ""
        if saved := shown.inventory.servers.get(name):
            self.form = McpForm(saved.name, saved.url, "".join(saved.secret_header_names), saved.has_secrets)

    @rx.event
    def close(self) -> None:
        self.agent_id, self.form = "", McpForm()
        self._opening += 1

    @rx.event
    def type_url(self, text: str) -> None:
        self.suggested_name = ""
        with suppress(Malformed):
            self.suggested_name = _unused(mcp.name_from(mcp.clean_url(text)), self._taken)

    @rx.event
    def type_name(self, text: str) -> None:
        self.typed_name = mcp.valid_name(text[:1000])

    @rx.event(background=True)
    async def save(self, fields: dict[str, Any], ref: AgentRef) -> None:
        async with self:
            if self.saving or not self.agent_id:
                return
            self.saving, self.problem = True, ""
            form, opening = self.get_value("form"), self._opening
        problem = ""
        try:
            async with open_agent(self, ref) as feed:
                server = await _connect(feed.client, _Submitted.model_validate(fields), form.saved_name)
                read_again(feed)
                # From here on the dialog edits that server, so that a second try leaves no stray one behind.
                is_new, form = not form.saved_name, replace(form, saved_name=server.name)
                if is_new:
                    await feed.update(lambda definition: with_server(definition, server.name, True))
                if server.status.state == "error":
                    problem = f"Saved, but not connected. {server.status.error}"
        except PROBLEMS as failure:
            problem = explain(failure)
        async with self:
            if self._opening == opening:
                self.form, self.problem, self.saving = form, problem, False
                self.agent_id = self.agent_id if problem else ""
            elif problem and not form.saved_name:
                # Connecting can take 20 s, and the person has gone on to something else.
                (await self.get_state(ToolsState)).problems = {"servers": problem}


async def _connect(client: AgentsClient, submitted: _Submitted, saved_name: str) -> McpServer:
    url = mcp.clean_url(submitted.url)
    header, value = mcp.clean_header(submitted.header, submitted.token)
    name = saved_name or await _new_name(client, submitted.name, url)
    config = McpConfig(url=url, transport=submitted.transport or None)
    if value:
        _refuse_clear_text(client, url)
        config.secret_refs = {header: (secret := mcp.secret_name(name, header))}
        metadata = {"kind": "mcp-header", "server": name, "header": header}
        await client.send(a.SetSecret(name=secret, value=value.encode(), metadata=metadata))
    return (await client.send(a.SetMcpServer(name=name, config=config))).server


async def _new_name(client: AgentsClient, typed: str, url: str) -> str:
    taken = tuple(server.name for server in (await client.send(a.ListMcpServers())).servers)
    if (name := mcp.valid_name(typed[:1000])) in taken:
        raise Refusal(f"You already have a server named {name}. Choose another name, or edit that one.")
    return name or _unused(mcp.name_from(url), taken)


def _refuse_clear_text(client: AgentsClient, url: str) -> None:
    if not client.address.can_carry_secrets:
        raise Refusal(f"A token is not sent to {client.address.name}, as that connection is plain HTTP.")
    if url.startswith("http:") and not is_local_host(urlsplit(url).hostname or ""):
        raise Refusal(
            "Anyone on the way could read a token sent to an http:// address. Use its https:// one."
        )


def _unused(name: str, taken: tuple[str, ...]) -> str:
    names = (name if number == 1 else f"{name[: mcp.LONGEST_NAME - 4]}-{number}" for number in count(1))
    return next(each for each in names if each not in taken)
