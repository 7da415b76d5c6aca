"""What an agent is made of, read from one server and set up on another. The wire has no action for it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress

from seed_agents.client.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.protocol.approvals import AskFirst
from seed_agents.protocol.errors import Refusal, SeedAgentsError
from seed_agents.protocol.health import APPROVALS
from seed_agents.protocol.model import WireModel
from seed_agents.protocol.records import AgentDefinition, MemoryEntry, ToolDocument
from seed_agents.protocol.triggers import TriggerInfo, TriggerInput, TriggerSource

ITSELF = "self"
"""In a trigger's source, in place of the agent's own id."""


class Trigger(TriggerInput):
    name: str  # pyright: ignore[reportIncompatibleVariableOverride, reportGeneralTypeIssues]
    source: TriggerSource  # pyright: ignore[reportIncompatibleVariableOverride, reportGeneralTypeIssues]
    open_to_strangers: bool | None = None


class Blueprint(WireModel):
    """All but its memory."""

    definition: AgentDefinition
    ask_first: AskFirst | None = None
    tools: list[ToolDocument] = []
    triggers: list[Trigger] = []


async def read_blueprint(client: AgentsClient, agent_id: str) -> Blueprint:
    agent = (await client.send(a.GetAgent(agent_id=agent_id))).agent
    tools = [
        ToolDocument(**{name: getattr(tool, name) for name in ToolDocument.model_fields})
        for tool in (await client.send(a.ListAgentTools(agent_id=agent_id))).tools
        if tool.kind == "lambda"
    ]
    triggers = map(_portable, (await client.send(a.ListAgentTriggers(agent_id=agent_id))).triggers)
    return Blueprint(
        definition=agent.definition, ask_first=agent.ask_first, tools=tools, triggers=[*triggers]
    )


async def memory_files(client: AgentsClient, agent_id: str) -> list[MemoryEntry]:
    listing = await client.send(a.ListAgentMemory(agent_id=agent_id))
    entries, folders = ([], [""]) if listing.truncated else (listing.entries, [])
    while folders:
        level = await client.send(a.ListAgentMemoryDir(agent_id=agent_id, path=folders.pop() or None))
        if level.truncated:
            raise Refusal(f"The folder {level.path or '~/memory'} has too many files to list.")
        entries += level.entries
        folders += [entry.path for entry in level.entries if entry.type == "dir"]
    return sorted((entry for entry in entries if entry.type == "file"), key=lambda entry: entry.path)


def without_local_names(definition: AgentDefinition) -> AgentDefinition:
    """Keys stay behind, and names of providers and MCP servers mean something else in another account."""
    unset = dict.fromkeys(["signing_keys", "signing_key", "enabled_models", "mcp_servers"])
    return definition.model_copy(update=unset)


@asynccontextmanager
async def new_agent(
    client: AgentsClient, definition: AgentDefinition, ask_first: AskFirst | None
) -> AsyncGenerator[str]:
    """Yields its id, and deletes it again if the body fails."""
    agent_id = (await client.send(a.CreateAgent(definition=without_local_names(definition)))).agent_id
    try:
        if ask_first:
            await _set_ask_first(client, agent_id, ask_first)
        yield agent_id
    except BaseException:
        with suppress(SeedAgentsError):
            await asyncio.shield(client.send(a.DeleteAgent(agent_id=agent_id)))
        raise


async def add_tool(client: AgentsClient, agent_id: str, tool: ToolDocument) -> None:
    async with naming(f"The tool “{tool.name}”"):
        await client.send(a.SaveAgentTool(agent_id=agent_id, tool=tool))


async def add_trigger(client: AgentsClient, agent_id: str, trigger: Trigger) -> str:
    """Switched off, so that nothing fires for half an agent. Returns its id."""
    source = trigger.source.model_copy(
        update={"agent_id": agent_id} if trigger.source.agent_id == ITSELF else {}
    )
    off = trigger.model_copy(update={"source": source, "enabled": False, "open_to_strangers": None})
    keeps_limits = None if trigger.open_to_strangers else True
    create = a.CreateAgentTrigger(agent_id=agent_id, trigger=off, keep_stranger_limits=keeps_limits)
    async with naming(f"The trigger “{trigger.name}”"):
        return (await client.send(create)).trigger.id


@asynccontextmanager
async def naming(what: str) -> AsyncGenerator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{what} was refused there: {refusal}", refusal.status) from None


def _portable(trigger: TriggerInfo) -> Trigger:
    watches_itself = trigger.source.agent_id == trigger.agent_id
    return Trigger(
        name=trigger.name,
        source=trigger.source.model_copy(update={"agent_id": ITSELF} if watches_itself else {}),
        prompt=trigger.prompt or None,
        continuation=trigger.continuation,
        enabled=trigger.enabled,
        open_to_strangers=trigger.open_to_strangers,
    )


async def _set_ask_first(client: AgentsClient, agent_id: str, setting: AskFirst) -> None:
    """An agent must not arrive with tools that no longer ask."""
    if APPROVALS in (await client.health()).extensions:
        tools = dict.fromkeys(setting.tools, True)
        await client.send(a.SetAskFirst(agent_id=agent_id, tools=tools, in_channels=setting.in_channels))
    elif setting.tools:
        raise Refusal(
            "That server cannot ask before a tool runs. Choose another, or clear “Ask first” in the "
            "original’s Tools tab."
        )
