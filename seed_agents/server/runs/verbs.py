"""The verbs that change the run itself. Each takes effect in the transaction that logs its result."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.runs import THOROUGHNESS
from seed_agents.protocol.tools import TOOLS, Tool
from seed_agents.protocol.tools.work import (
    CONTINUE_SESSION,
    DELEGATE,
    PLAN,
    RETURN_RESULT,
    SCRIPT_GUIDE_ADDRESS,
)
from seed_agents.server.runs import calls, children, obligations, plans
from seed_agents.server.runs.continuation import continue_session
from seed_agents.server.runs.queue import executing
from seed_agents.server.scripts.check import problems_in
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.tools import schemas
from seed_agents.server.tools.context import NOT_FOR_VISITORS, ToolError
from seed_agents.server.tools.validation import as_object, check_arguments

if TYPE_CHECKING:
    from seed_agents.server.server import Server

NAMES = frozenset(tool.name for tool in (DELEGATE, PLAN, RETURN_RESULT, CONTINUE_SESSION))


def offered(session: Row, run: Row, delegation: str | None) -> list[Tool]:
    tools = [PLAN]
    if delegation is not None:
        limits = f" You can delegate {THOROUGHNESS[run.thoroughness].width} times in this turn. {delegation}"
        tools.append(replace(DELEGATE, description=DELEGATE.description + limits))
    if run.output_schema is not None:
        tools.append(replace(RETURN_RESULT, input={"properties": {}, **run.output_schema, "type": "object"}))
    if session.parent_session_id is None and session.run_id != run.id:
        tools.append(CONTINUE_SESSION)
    return tools


async def carry_out(server: Server, run: Row, batch: list[JsonMap]) -> None:
    """In one transaction, so that no child can settle a step before its siblings exist."""
    checked: list[tuple[JsonMap, JsonMap | ToolError]] = []
    room = children.room(run)
    for call in batch:
        try:
            if call["name"] == DELEGATE.name and not room:
                raise children.no_room(run)
            checked.append((call, await _arguments(run, call)))
            room -= call["name"] == DELEGATE.name
        except ToolError as problem:
            checked.append((call, problem))
    await server.db.write(_apply_all, run.id, checked)


async def _arguments(run: Row, call: JsonMap) -> JsonMap:
    """Makes the checks that are too slow for a transaction."""
    if call["name"] != RETURN_RESULT.name:
        arguments = await asyncio.to_thread(check_arguments, TOOLS[call["name"]], call["input"])
        if "script" in arguments and run.visitor:
            raise ToolError(f"Running a script {NOT_FOR_VISITORS}")
        if "script" in arguments and (found := await problems_in(arguments["script"])):
            guide = f"The guide is at `{SCRIPT_GUIDE_ADDRESS}`."
            raise ToolError("\n".join(["The script did not start.", *found, guide]))
        return arguments
    if run.output_schema is None:
        raise ToolError("Nobody is waiting for a structured result. Reply in words.")
    result = as_object(call["name"], call["input"])
    if found := await asyncio.to_thread(schemas.problems, run.output_schema, result):
        raise ToolError(f"The result does not fit its schema, at {'; '.join(found)}.")
    return result


def _apply_all(tx: Transaction, run_id: str, checked: list[tuple[JsonMap, JsonMap | ToolError]]) -> None:
    run = executing(tx, run_id)
    ids = {call["id"] for call, _ in checked}
    run = runs.change_to(tx, run_id, open_calls=[call for call in run.open_calls if call["id"] not in ids])
    for call, arguments in checked:
        try:
            if isinstance(arguments, ToolError):
                raise arguments
            if (output := _apply(tx, run, call, arguments)) is not None:
                calls.record_result(tx, run, call, {"output": output})
        except ToolError as problem:
            counted = call["name"] == RETURN_RESULT.name and run.output_schema is not None
            tries = f" {obligations.refuse_result(tx, run)}" if counted else ""
            calls.record_result(tx, run, call, {"error": f"{problem}{tries}"})
        run = runs.get(tx, run_id)


def _apply(tx: Transaction, run: Row, call: JsonMap, arguments: JsonMap) -> JsonMap | None:
    """None if the result will come from a child."""
    match call["name"]:
        case DELEGATE.name:
            return _delegate(tx, run, call, arguments)
        case PLAN.name:
            return plans.write(tx, run, arguments)
        case RETURN_RESULT.name:
            return obligations.take_result(tx, run, arguments)
        case _:
            return continue_session(tx, run, arguments)


def _delegate(tx: Transaction, run: Row, call: JsonMap, spec: JsonMap) -> JsonMap | None:
    step = plans.step_for(run, spec)
    spawn = children.spawn_script if "script" in spec else children.spawn_model
    child = spawn(tx, run, spec, step, call["id"])
    if step:
        plans.begin_step(tx, run, step)
    ids = present(runId=child.id, sessionId=child.session_id)
    spawned = {"type": "tool_spawn", "toolCallId": call["id"], "name": call["name"], "title": child.title}
    calls.record(tx, run, spawned | ids)
    if spec.get("await") is False:
        return {"status": "detached", "summary": f"“{child.title}” is working in the background.", **ids}
    awaited = present(id=call["id"], name=call["name"], approval=call.get("approval"), delegated=True)
    runs.change_to(tx, run.id, open_calls=[*run.open_calls, awaited])
    return None
