"""Copying an agent to another server. The wire has no action for it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from seed_agents.client.client import AgentsClient
from seed_agents.client.download import download
from seed_agents.client.upload import upload
from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal, SeedAgentsError
from seed_agents.protocol.health import APPROVALS
from seed_agents.protocol.records import AgentDefinition, MemoryEntry, ToolDocument
from seed_agents.protocol.triggers import TriggerInfo, TriggerInput


class OriginalRemains(SeedAgentsError):
    """The copy is whole, but the original may not have been deleted."""


async def move_agent(
    source: AgentsClient,
    agent_id: str,
    target: AgentsClient,
    definition: AgentDefinition,
    *,
    keep_original: bool = False,
    on_progress: Callable[[str], object] = lambda _: None,
) -> str:
    """Copies memory, custom tools and triggers under `definition`, and returns the new agent's id.

    The original is deleted last, with its sessions. If anything fails before that, the copy is deleted.
    """
    copy_id = (await target.send(a.CreateAgent(definition=_portable(definition)))).agent_id
    try:
        await _copy_ask_first(source, agent_id, target, copy_id)
        files = await _files(source, agent_id)
        for number, file in enumerate(files, 1):
            on_progress(f"Copying file {number} of {len(files)}")
            place = a.MemoryTarget(agent_id=copy_id, path=file.path)
            content = await download(source, agent_id, file.path)
            await upload(target, place, content.size, content.chunks())
        on_progress("Copying tools and triggers")
        await _copy_tools(source, agent_id, target, copy_id)
        triggers = (await source.send(a.ListAgentTriggers(agent_id=agent_id))).triggers
        copies = [await _copy_trigger(trigger, target, copy_id) for trigger in triggers]
        if await _files(source, agent_id) != files:
            raise Refusal("The agent's memory changed during the move. Try again when it is idle.")
        # Only now, so that nothing fires for half an agent; and never beside an original that stays.
        for trigger, trigger_id in zip(triggers, copies, strict=True):
            if trigger.enabled and not keep_original:
                await target.send(
                    a.UpdateAgentTrigger(trigger_id=trigger_id, patch=TriggerInput(enabled=True))
                )
    except BaseException:
        with suppress(SeedAgentsError):
            await asyncio.shield(target.send(a.DeleteAgent(agent_id=copy_id)))
        raise
    if not keep_original:
        try:
            await source.send(a.DeleteAgent(agent_id=agent_id))
        except SeedAgentsError as error:
            # The delete may have run even so, which would make the copy the only one.
            raise OriginalRemains(
                f"The agent was copied, but the original may still be there. {error}"
            ) from error
    return copy_id


def _portable(definition: AgentDefinition) -> AgentDefinition:
    """Keys stay behind, and names of providers and MCP servers mean something else on another server."""
    unset = dict.fromkeys(["signing_keys", "signing_key", "enabled_models", "mcp_servers"])
    return definition.model_copy(update=unset)


async def _files(client: AgentsClient, agent_id: str) -> list[MemoryEntry]:
    listing = await client.send(a.ListAgentMemory(agent_id=agent_id))
    entries, folders = ([], [""]) if listing.truncated else (listing.entries, [])
    while folders:
        level = await client.send(a.ListAgentMemoryDir(agent_id=agent_id, path=folders.pop() or None))
        if level.truncated:
            raise Refusal(f"The folder {level.path or '~/memory'} has too many files to list.")
        entries += level.entries
        folders += [entry.path for entry in level.entries if entry.type == "dir"]
    return sorted((entry for entry in entries if entry.type == "file"), key=lambda entry: entry.path)


async def _copy_ask_first(source: AgentsClient, agent_id: str, target: AgentsClient, copy_id: str) -> None:
    """An agent must not arrive with tools that no longer ask."""
    if not (setting := (await source.send(a.GetAgent(agent_id=agent_id))).agent.ask_first):
        return
    if APPROVALS in (await target.health()).extensions:
        tools = dict.fromkeys(setting.tools, True)
        await target.send(a.SetAskFirst(agent_id=copy_id, tools=tools, in_channels=setting.in_channels))
    elif setting.tools:
        raise Refusal(
            "That server cannot ask before a tool runs. Clear “Ask first” in the Tools tab to move it."
        )


async def _copy_tools(source: AgentsClient, agent_id: str, target: AgentsClient, copy_id: str) -> None:
    for tool in (await source.send(a.ListAgentTools(agent_id=agent_id))).tools:
        if tool.kind == "lambda":
            document = ToolDocument(**{name: getattr(tool, name) for name in ToolDocument.model_fields})
            await target.send(a.SaveAgentTool(agent_id=copy_id, tool=document))


async def _copy_trigger(trigger: TriggerInfo, target: AgentsClient, copy_id: str) -> str:
    watches_itself = trigger.source.agent_id == trigger.agent_id
    copy = TriggerInput(
        name=trigger.name,
        source=trigger.source.model_copy(update={"agent_id": copy_id} if watches_itself else {}),
        prompt=trigger.prompt or None,
        continuation=trigger.continuation,
        enabled=False,
    )
    try:
        return (await target.send(a.CreateAgentTrigger(agent_id=copy_id, trigger=copy))).trigger.id
    except Refusal as refusal:
        raise Refusal(f"The trigger “{trigger.name}” was refused there: {refusal}", refusal.status) from None
