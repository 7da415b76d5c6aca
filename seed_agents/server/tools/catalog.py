"""The callables that an agent has, and which of them it may use."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from seed_agents.protocol.tools import Tool
from seed_agents.protocol.tools.callables import EXECUTE, WEB_SEARCH
from seed_agents.server.mcp import callables as mcp
from seed_agents.server.tools import custom, execute
from seed_agents.server.tools.context import (
    NOT_FOR_VISITORS,
    OPEN_TO_VISITORS,
    Binding,
    ToolContext,
    ToolError,
)
from seed_agents.server.tools.seed import lookups
from seed_agents.server.tools.web import search


async def _built_in(context: ToolContext) -> list[Binding]:
    turned_off = None if context.server.settings.web_search else "The server's operator has turned it off."
    return [*lookups.BINDINGS, Binding(WEB_SEARCH, search.run, effect="none", unavailable=turned_off)]


SOURCES: list[Callable[[ToolContext], Awaitable[Sequence[Binding]]]] = [
    _built_in,
    execute.bindings,
    custom.bindings,
    mcp.bindings,
]
"""Each is asked before every model request and call, so it must be quick. The first to use a name has it."""


async def callables(context: ToolContext) -> dict[str, Binding]:
    found: dict[str, Binding] = {}
    for source in SOURCES:
        for binding in await source(context):
            found.setdefault(binding.tool.name, binding)
    return found


async def usable(context: ToolContext) -> dict[str, Tool]:
    everything = await callables(context)
    return {name: each.tool for name, each in everything.items() if obstacle(context, each) is None}


async def find(context: ToolContext, name: str) -> Binding:
    if binding := (await callables(context)).get(name):
        return binding
    others = ", ".join(await usable(context)) or "nothing at present"
    raise ToolError(f"There is no tool named “{name[:128]}”. Use one you were given, or `call` {others}.")


def obstacle(context: ToolContext, binding: Binding) -> str | None:
    """Why the callable cannot be used, if it cannot."""
    name, grant = binding.tool.name, binding.tool.grant
    if context.visitor and not (
        {name, grant} <= OPEN_TO_VISITORS or (grant == EXECUTE.grant and context.allowed.run_code)
    ):
        return f"{name} {NOT_FOR_VISITORS}"
    if grant and grant not in context.agent_grants:
        return f"{name} needs the “{grant}” grant, which this agent lacks. Its owner can turn that on."
    if context.only is not None and name not in context.only and grant not in context.grants:
        return f"{name} is not among the tools given for this task."
    return binding.unavailable and f"{name} is not available. {binding.unavailable}"


def with_menu(call: Tool, tools: Sequence[Tool], longest: int = 30) -> Tool:
    """`call`, with a line for each tool that it reaches: enough for a first try to be right."""
    lines = [f"- {_signature(tool)}: {tool.summary}" for tool in tools[:longest]]
    if tools[longest:]:
        lines.append("Read `~/tools/` for the rest.")
    return replace(call, description="\n".join([call.description, *lines]))


def _signature(tool: Tool) -> str:
    required = tool.input.get("required")
    return f"{tool.name}({', '.join(map(str, required)) if isinstance(required, list) else ''})"
