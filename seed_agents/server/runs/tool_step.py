"""One step of a turn: carry out the oldest open tool calls, and log their results."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from pydantic_core import from_json
from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.signing import now_ms
from seed_agents.protocol.spans import tool_span
from seed_agents.server.live.turn import LiveTurn
from seed_agents.server.runs import approvals, calls, verbs, waits
from seed_agents.server.runs.queue import executing
from seed_agents.server.store import approvals as stored
from seed_agents.server.store import runs, spans
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.asking import MustAsk
from seed_agents.server.tools.context import Effect, ToolContext, ToolError, context_for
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
    run, waiting = live.run, calls.pending(live.run)
    if waiting[0].get("started"):
        await server.db.write(_close, run.id, waiting[0]["id"], calls.interrupted(calls.CUT_OFF))
        return True
    context = await context_for(server, run)
    batch, effect = await _next_batch(context, waiting)
    if any("approval" in call for call in batch):
        approved = await server.db.write(_take_answers, run.id, batch)
        if approved is None or len(approved) < len(batch):
            return approved is not None
    if _is_run_verb(batch[0]):
        asked = await _carry_out_verbs(context, run, batch)
    else:
        if effect == "once":
            await server.db.write(_mark_started, run.id, batch[0]["id"])
        asked = await _run_together(context, live, batch)
    if asked:
        await server.db.write(_ask, run.id, asked)
    return not asked


async def _next_batch(context: ToolContext, waiting: list[JsonMap]) -> tuple[list[JsonMap], Effect]:
    first, *rest = waiting
    if _is_run_verb(first):
        return list(takewhile(_is_run_verb, waiting)), "repeatable"
    batch, effect = [first], await effect_of(context, first["name"], first["input"])
    for call in rest[: LOOKUPS_AT_ONCE - 1] if effect == "none" else ():
        if _is_run_verb(call) or await effect_of(context, call["name"], call["input"]) != "none":
            break
        batch.append(call)
    return batch, effect


def _is_run_verb(call: JsonMap) -> bool:
    return call["name"] in verbs.NAMES


async def _carry_out_verbs(context: ToolContext, run: Row, batch: list[JsonMap]) -> dict[str, MustAsk]:
    """Returns the calls that must ask first, by id. If there are any, none was carried out."""
    asked = {}
    for call in batch:
        try:
            _context_of(call, context).ask_if_needed(call["name"], call["input"])
        except MustAsk as request:
            asked[call["id"]] = request
        except ToolError as problem:
            await context.server.db.write(_close, run.id, call["id"], {"error": problem.message})
            return {}
    if not asked:
        await verbs.carry_out(context.server, run, batch)
    return asked


async def _run_together(context: ToolContext, live: LiveTurn, batch: list[JsonMap]) -> dict[str, MustAsk]:
    """Returns the calls that did not run because they must ask first, by id."""

    async def run_one(call: JsonMap) -> MustAsk | None:
        show = partial(live.show, "tool", toolName=call["name"], toolCallId=call["id"])
        show()
        began = now_ms()
        watched = replace(_context_of(call, context), show_output=lambda tail: show(outputTail=tail))
        try:
            outcome = await outcome_of(watched, call["name"], call["input"])
        except MustAsk as request:
            return request
        await context.server.db.write(_close, live.run.id, call["id"], outcome, began)
        return None

    tasks = [asyncio.create_task(run_one(call)) for call in batch]
    try:
        requests = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
    return {call["id"]: request for call, request in zip(batch, requests, strict=True) if request}


def _context_of(call: JsonMap, context: ToolContext) -> ToolContext:
    """A call that has an approval gets this far only if the answer was yes."""
    return context.approved() if "approval" in call else context


def _ask(tx: Transaction, run_id: str, asked: dict[str, MustAsk]) -> None:
    ids = {
        call_id: approvals.ask(tx, executing(tx, run_id), request).id for call_id, request in asked.items()
    }
    marked = [
        call | {"approval": ids[call["id"]], "started": False} if call["id"] in ids else call
        for call in executing(tx, run_id).open_calls
    ]
    waits.park_on_calls(tx, runs.change_to(tx, run_id, open_calls=marked))


def _take_answers(tx: Transaction, run_id: str, batch: list[JsonMap]) -> list[JsonMap] | None:
    """Closes the calls that were denied, and returns the rest. None if the run parked to wait for more."""
    executing(tx, run_id)
    left = []
    for call in batch:
        approval = "approval" in call and approvals.current(tx, stored.get(tx, call["approval"]))
        if approval and approval.status == stored.DENIED:
            _close(tx, run_id, call["id"], {"error": approvals.denial(approval)})
        else:
            left.append(call)
    if (run := runs.get(tx, run_id)).approvals:
        waits.park_on_calls(tx, run)
        return None
    return left


def _close(tx: Transaction, run_id: str, call_id: str, outcome: JsonMap, began: int | None = None) -> None:
    run = executing(tx, run_id)
    calls.close(tx, run, call_id, outcome)
    [call] = (call for call in run.open_calls if call["id"] == call_id)
    times = {"started_at": began or tx.now, "finished_at": tx.now}
    status = "failed" if "error" in outcome else "done"
    spans.add(tx, run_id, tool_span(call["name"], call["input"], status=status, **times))


def _mark_started(tx: Transaction, run_id: str, call_id: str) -> None:
    open_calls = executing(tx, run_id).open_calls
    marked = [call | {"started": True} if call["id"] == call_id else call for call in open_calls]
    runs.change_to(tx, run_id, open_calls=marked)
