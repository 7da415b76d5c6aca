"""Has the scripted model run code on the real server."""

from tests.support.agents_server import log_of, message
from tests.support.model_server import Reply, ToolCall


def execute(code, runtime="python", **fields):
    arguments = {"runtime": runtime, "code": code, "description": "Try it out", **fields}
    return ToolCall("call", {"tool": "execute", "input": arguments})


async def results_of(client, model, session_id, *calls):
    """The result events of one turn in which the model makes `calls`, one reply each."""
    model.script(*(Reply(calls=[call]) for call in calls), "Done.")
    await client.send(message(session_id, "Go on."))
    log = await log_of(client, session_id)
    assert log[-1].content == "Done."
    return [event for event in log if event.type == "tool_result"][-len(calls) :]


def memory_of(server, agent_id):
    return server.data_dir / "server" / "memory" / agent_id
