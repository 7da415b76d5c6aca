"""An agent's tools and its owner's MCP servers, as far as the viewer may see them."""

import asyncio
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from seed_agents.protocol.actions import ListAgentTools, ListMcpServers
from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.protocol.records import McpServer, ToolInfo
from seed_agents.protocol.tools import TOOLS
from seed_agents.state.agent.feed import AgentFeed
from seed_agents.state.agent.tools import grants
from seed_agents.state.wording import counted
from seed_agents_ui.parts import Part
from seed_agents_ui.tools.views import Caveat, ContractView, CustomToolView, McpServerView, RemoteToolView

MCP_PROTOCOL = 2
HINTS = ("agent-tools-changed", "mcp-servers-changed")
_LONGEST_SUMMARY = 200
_UNLISTED = "The server does not list this contract. One that is not ours may word it differently."


@dataclass(frozen=True)
class Inventory:
    tools: dict[str, ToolInfo] = field(default_factory=dict)
    servers: dict[str, McpServer] = field(default_factory=dict)
    """Only the owner can list these. Others know a server by the tools that the agent has from it."""

    @classmethod
    async def read(cls, feed: AgentFeed) -> "Inventory":
        tools, servers = await asyncio.gather(read_tools(feed), _read_servers(feed))
        return cls(tools, servers)

    def custom_views(self, feed: AgentFeed) -> list[CustomToolView]:
        return [
            CustomToolView(
                tool.name,
                grants.RUNTIMES.get(tool.runtime or "", tool.runtime or ""),
                _first_line(tool.summary or tool.description),
                grants.custom_caveat(tool, feed.health, feed.agent.definition.tools),
            )
            for _, tool in sorted(self.tools.items())
            if tool.kind == "lambda"
        ]

    def server_views(self, feed: AgentFeed) -> list[McpServerView]:
        if feed.health.protocol < MCP_PROTOCOL:
            return []
        views = {name: _server_view(server) for name, server in self.servers.items()}
        for name in feed.agent.definition.mcp_servers or ():
            if feed.role != "owner":
                views[name] = McpServerView(
                    name, "Set up by the owner", counted(len(self.tools_of(name)), "tool")
                )
            elif name not in views:
                help_text = (
                    "The agent names this server, but you have none of that name here. Add it, or untick it."
                )
                views[name] = McpServerView(name, caveat=Caveat("Missing", help_text), is_saved=False)
        return [view for _, view in sorted(views.items())]

    def tools_of(self, server: str) -> list[RemoteToolView]:
        if saved := self.servers.get(server):
            return [RemoteToolView(it.name, it.tool_name, _first_line(it.description)) for it in saved.tools]
        return [
            RemoteToolView(it.remote_name or it.name, it.name, _first_line(it.description))
            for it in self.tools.values()
            if it.server == server
        ]

    def contract(self, name: str, server: str = "") -> ContractView:
        """The server's own wording where it lists the tool, else the registry's."""
        tool = self.tools.get(name)
        if server and not (tool and tool.server == server):
            listed = self.servers[server].tools if server in self.servers else []
            found = (
                _contract(name, it.description or "", it.input_schema)
                for it in listed
                if it.tool_name == name
            )
            return next(found, ContractView())
        if tool:
            source = Part("code", "Source", tool.source or "", tool.runtime or "")
            return _contract(name, tool.description, tool.input, tool.output, source)
        if known := TOOLS.get(name):
            return _contract(name, known.description, known.input, known.output, Part("note", text=_UNLISTED))
        return ContractView()


async def read_tools(feed: AgentFeed) -> dict[str, ToolInfo]:
    return {
        tool.name: tool for tool in (await feed.client.send(ListAgentTools(agent_id=feed.agent_id))).tools
    }


def read_again(feed: AgentFeed) -> None:
    """After a change of our own, which not every server announces."""
    feed.heard[HINTS[0]] += 1
    feed.changes.announce()


def as_json(schema: JsonMap | None) -> str:
    """The wire sorts keys by length, which puts a schema's `required` before what it refers to."""

    def ordered(node: object) -> object:
        if isinstance(node, dict):
            return {key: ordered(node[key]) for key in sorted(node, key=lambda key: key == "required")}
        return list(map(ordered, node)) if isinstance(node, list) else node

    return "" if schema is None else json_text(ordered(schema), indent=2)


async def _read_servers(feed: AgentFeed) -> dict[str, McpServer]:
    if feed.role != "owner" or feed.health.protocol < MCP_PROTOCOL:
        return {}
    return {server.name: server for server in (await feed.client.send(ListMcpServers())).servers}


def _server_view(server: McpServer) -> McpServerView:
    failed = server.status.state == "error"
    unchecked = server.status.state != "ok" and not server.tools
    return McpServerView(
        server.name,
        # Without its query, where a key may be.
        urlsplit(server.url)._replace(query="").geturl(),
        "Not checked yet" if unchecked else counted(len(server.tools), "tool"),
        Caveat("Unreachable", (server.status.error or "")[:600]) if failed else Caveat(),
        has_auth=server.has_secrets,
        # Saving replaces all its headers, which cannot be read back, and the form has room for one.
        editable=not server.header_names and len(server.secret_header_names) <= 1,
    )


def _contract(
    name: str, description: str, takes: JsonMap | None, gives: JsonMap | None = None, *more: Part
) -> ContractView:
    shown = (
        Part("code", "Description", description),
        Part("code", "Input schema", as_json(takes), "json"),
        Part("code", "Output schema", as_json(gives), "json"),
        *more,
    )
    return ContractView(name, [part for part in shown if part.text], is_open=True)


def _first_line(text: str | None) -> str:
    return (text or "").strip().partition("\n")[0][:_LONGEST_SUMMARY]
