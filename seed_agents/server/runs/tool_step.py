"""One step of a turn: carry out the oldest open tool calls, and log their results."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from pydantic_core import from_json

from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.turn import LiveTurn
from seed_agents.server.runs import calls, verbs
from seed_agents.server.runs.queue import executing
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import ToolContext, context_for
from seed_agents.server.tools.dispatch import effect_of, outcome_of
from seed_agents.server.tools.validation import can_be_logged

if TYPE_CHECKING:
    from pydantic_ai.messages import ToolCallPart

    from seed_agents.server.server import Server

LOOKUPS_AT_ONCE = 8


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


async def run_calls(server: Server, live: LiveTurn) -> bool:
    """Calls take effect in the model's order. Neighbours that change nothing run together."""
    first, *rest = waiting = calls.pending(live.run)
    if first["name"] in verbs.NAMES:
        await verbs.carry_out(server, live.run, list(takewhile(_is_run_verb, waiting)))
    elif first.get("started"):
        await server.db.write(_close, live.run.id, first["id"], calls.interrupted(calls.CUT_OFF))
    else:
        context, batch = await context_for(server, live.run), [first]
        effect = await effect_of(context, first["name"], first["input"])
        if effect == "once":
            await server.db.write(_mark_started, live.run.id, first["id"])
        for call in rest[: LOOKUPS_AT_ONCE - 1] if effect == "none" else ():
            if _is_run_verb(call) or await effect_of(context, call["name"], call["input"]) != "none":
                break
            batch.append(call)
        await _run_together(context, live, batch)
    return True


def _is_run_verb(call: JsonMap) -> bool:
    return call["name"] in verbs.NAMES


async def _run_together(context: ToolContext, live: LiveTurn, batch: list[JsonMap]) -> None:
    async def run_one(call: JsonMap) -> None:
        show = partial(live.show, "tool", toolName=call["name"], toolCallId=call["id"])
        show()
        watched = replace(context, show_output=lambda tail: show(outputTail=tail))
        outcome = await outcome_of(watched, call["name"], call["input"])
        await context.server.db.write(_close, live.run.id, call["id"], outcome)

    tasks = [asyncio.create_task(run_one(call)) for call in batch]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def _close(tx: Transaction, run_id: str, call_id: str, outcome: JsonMap) -> None:
    calls.close(tx, executing(tx, run_id), call_id, outcome)


def _mark_started(tx: Transaction, run_id: str, call_id: str) -> None:
    open_calls = executing(tx, run_id).open_calls
    marked = [call | {"started": True} if call["id"] == call_id else call for call in open_calls]
    runs.change_to(tx, run_id, open_calls=marked)
