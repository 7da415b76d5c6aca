"""One step of a turn: run the oldest open tool call, and log its result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic_core import from_json

from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.turn import LiveTurn
from seed_agents.server.runs.queue import executing, tool_result
from seed_agents.server.store import events, runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import context_for
from seed_agents.server.tools.dispatch import outcome_of
from seed_agents.server.tools.validation import can_be_logged

if TYPE_CHECKING:
    from pydantic_ai.messages import ToolCallPart

    from seed_agents.server.server import Server


def logged_call(part: ToolCallPart) -> JsonMap:
    """The call as the log holds it. Arguments that cannot be read are kept as text."""
    text = part.args if isinstance(part.args, str) and part.args.strip() else part.args_as_json_str()
    try:
        arguments = from_json(text)
    except ValueError:
        arguments = text
    if not can_be_logged(arguments):
        arguments = text
    if not isinstance(arguments, dict):
        # Providers reject a history that holds arguments they cannot parse, which would end the chat.
        part.args = {}
    return {"id": part.tool_call_id, "name": part.tool_name, "input": arguments}


async def run_next_call(server: Server, live: LiveTurn) -> bool:
    """A call that a crash cut off runs again, which is harmless for every verb there is."""
    run = live.run
    call = run.open_calls[0]
    live.show("tool", toolName=call["name"], toolCallId=call["id"])
    outcome = await outcome_of(await context_for(server, run), call["name"], call["input"])
    await server.db.write(_log_result, run.id, tool_result(call, outcome))
    return True


def _log_result(tx: Transaction, run_id: str, result: JsonMap) -> None:
    run = executing(tx, run_id)
    events.append(tx, run.session_id, run.turn, result)
    runs.change_to(
        tx, run_id, open_calls=[call for call in run.open_calls if call["id"] != result["toolCallId"]]
    )
