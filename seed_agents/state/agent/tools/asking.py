"""What the Tools tab offers to set to "ask first"."""

from collections.abc import Iterable

from seed_agents.protocol import approvals
from seed_agents.protocol.records import ToolInfo
from seed_agents.protocol.tools import TOOLS
from seed_agents_ui.tools.views import AskGroup, AskOption

_VERBS = (
    AskOption("read", "Read", "Anything: memory, chats, web pages and Seed content"),
    AskOption("write", "Write", "Anything: memory, tools, triggers and Seed content"),
    AskOption(approvals.PUBLISHING, "Publish", "Writing to the Seed network"),
    AskOption(approvals.WRITING_TRIGGERS, "Write triggers"),
    AskOption(approvals.WRITING_TOOLS, "Write tools"),
    AskOption("call", "Call any tool", "Every built-in, custom and MCP tool"),
    AskOption("delegate", "Delegate", "Starting a subagent or a script"),
    AskOption("plan", "Plan"),
    AskOption("status", "Retitle a chat"),
    AskOption("continue_session", "Move a chat"),
    AskOption("return_result", "Return a result", "A subagent’s structured result"),
)
_HINTS = {"execute": "Custom tools are code, so they ask too"}


def ask_groups(tools: Iterable[ToolInfo], asking: Iterable[str]) -> list[AskGroup]:
    groups = {"Verbs": list(_VERBS)}
    for tool in tools:
        if tool.server:
            groups.setdefault("MCP", [AskOption(approvals.ANY_MCP_TOOL, "Every MCP tool")])
            name = tool.remote_name or tool.name
            title, option = f"MCP: {tool.server}", AskOption(approvals.mcp_name(tool.server, name), name)
        elif tool.name in TOOLS:
            label = TOOLS[tool.name].label
            title, option = "Built-in tools", AskOption(tool.name, label, _HINTS.get(tool.name, ""))
        else:
            title, option = "Custom tools", AskOption(tool.name, tool.name)
        groups.setdefault(title, []).append(option)
    listed = {option.name for options in groups.values() for option in options}
    groups["Not here now"] = [AskOption(name, name) for name in asking if name not in listed]
    return [AskGroup(title, options) for title, options in groups.items() if options]
