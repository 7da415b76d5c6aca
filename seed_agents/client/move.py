"""Moving an agent to another server."""

from collections.abc import Callable
from itertools import count

from seed_agents.client.blueprint import add_tool, add_trigger, memory_files, new_agent, read_blueprint
from seed_agents.client.client import AgentsClient
from seed_agents.client.many_files import downloads, writing
from seed_agents.client.upload import upload
from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal, SeedAgentsError
from seed_agents.protocol.records import AgentDefinition
from seed_agents.protocol.triggers import TriggerInput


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
    ask_first = (await source.send(a.GetAgent(agent_id=agent_id))).agent.ask_first
    async with new_agent(target, definition, ask_first) as copy_id:
        files = await memory_files(source, agent_id)
        numbers = count(1)
        async with writing(target, copy_id) as write:
            async for path, file in downloads(source, agent_id, [each.path for each in files]):
                on_progress(f"Copying file {next(numbers)} of {len(files)}")
                if file.size <= a.BATCH_BYTES:
                    await write(path, await file.whole())
                else:
                    place = a.MemoryTarget(agent_id=copy_id, path=path)
                    await upload(target, place, file.size, file.chunks())
        on_progress("Copying tools and triggers")
        # Read after the files, which can take long, so that a change made meanwhile comes along.
        blueprint = await read_blueprint(source, agent_id)
        for tool in blueprint.tools:
            await add_tool(target, copy_id, tool)
        copies = [await add_trigger(target, copy_id, trigger) for trigger in blueprint.triggers]
        if await memory_files(source, agent_id) != files:
            raise Refusal("The agent's memory changed during the move. Try again when it is idle.")
        # Never beside an original that stays.
        for trigger, trigger_id in zip(blueprint.triggers, copies, strict=True):
            if trigger.enabled and not keep_original:
                await target.send(
                    a.UpdateAgentTrigger(trigger_id=trigger_id, patch=TriggerInput(enabled=True))
                )
    if not keep_original:
        try:
            await source.send(a.DeleteAgent(agent_id=agent_id))
        except SeedAgentsError as error:
            # The delete may have run even so, which would make the copy the only one.
            raise OriginalRemains(
                f"The agent was copied, but the original may still be there. {error}"
            ) from error
    return copy_id
