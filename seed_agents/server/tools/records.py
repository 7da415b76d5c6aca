"""`~/self` and `run:<id>`."""

from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import runs
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolContext, ToolError


async def read_self(context: ToolContext, _rest: str, _arguments: JsonMap) -> JsonMap:
    return present(
        summary=f"You are {context.definition['name']}.",
        agentId=context.agent.id,
        sessionId=context.session_id,
        runId=context.run and context.run.id,
        definition=context.definition | {"systemPrompt": context.agent.prompt},
        grants=sorted(context.grants),
    )


async def read_run(context: ToolContext, run_id: str, _arguments: JsonMap) -> JsonMap:
    run = await context.server.db.read(runs.find, run_id.strip())
    if run is None or run.agent_id != context.agent.id or context.only_chats_of not in (None, run.visitor):
        raise ToolError("You have no run with that id.", 404)
    return {"summary": f"“{run.title}” is {run.status}.", "run": runs.info(run)}
