"""Custom tools as callables."""

import asyncio
import json
from functools import partial
from typing import Any

from pydantic_core import from_json
from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import Tool
from seed_agents.protocol.tools.callables import EXECUTE
from seed_agents.server.sandbox.job import Job, Outcome
from seed_agents.server.sandbox.sandbox import Abilities
from seed_agents.server.store import custom_tools
from seed_agents.server.store.rows import present
from seed_agents.server.tools import execute, schemas
from seed_agents.server.tools.context import Binding, ToolContext, ToolError
from seed_agents.server.tools.documents import RUNTIMES
from seed_agents.server.tools.validation import DEEPEST_VALUE, can_be_logged

LOGS_IN_ERROR = 4000


async def bindings(context: ToolContext) -> list[Binding]:
    rows = await context.server.db.glance(custom_tools.contracts, context.agent.id)
    abilities = await context.server.sandbox.abilities()
    return [binding(row, abilities) for row in rows]


def binding(row: Row, abilities: Abilities) -> Binding:
    contract = row.contract
    tool = Tool(
        row.name,
        row.name,
        contract["description"],
        # Providers insist on these two, and would refuse every later request of the chat.
        {"type": "object", "properties": {}} | contract["input"],
        kind=EXECUTE.kind,
        summary=contract["summary"],
        grant=EXECUTE.grant,
        output=contract.get("output"),
    )
    return Binding(
        tool,
        partial(_run, row.name),
        unavailable=None if RUNTIMES[contract["runtime"]] in abilities.runtimes else abilities.reason,
        check=lambda arguments: asyncio.to_thread(schemas.problems, tool.input, arguments),
        # Otherwise a model could run any code by saving it as a tool.
        also_known_as=(EXECUTE.name,),
    )


async def _run(name: str, context: ToolContext, arguments: JsonMap) -> JsonMap:
    if (row := await context.server.db.read(custom_tools.find, context.agent.id, name)) is None:
        raise ToolError(f"{name} has just been deleted.", 404)
    try:
        argument = json.dumps(arguments).encode()
    except TypeError:
        raise ToolError(f"The input of {name} must be JSON, which has no bytes or links.") from None
    runtime = RUNTIMES[row.contract["runtime"]]
    job = Job(runtime, row.source, context.memory.root, execute.DEFAULT_SECONDS, argument)
    outcome = await execute.run_job(context, job)
    report = execute.report(name, outcome)
    logs = "\n".join(filter(None, (outcome.stdout.rstrip("\n"), outcome.stderr.rstrip("\n"))))
    try:
        result = await asyncio.to_thread(_result, outcome, row.contract.get("output"))
    except Malformed as fault:
        printed = f"It printed:\n{logs[-LOGS_IN_ERROR:]}" if logs else ""
        raise ToolError(" ".join(filter(None, (report["summary"], str(fault), printed)))) from None
    return report | {"result": result} | present(logs=logs or None)


def _result(outcome: Outcome, promised: JsonMap | None) -> Any:
    if outcome.exit_code:
        raise Malformed("It gave no result.")
    try:
        # Through the wire's form and back, so that what is checked is what will be stored.
        result = cbor.decode(cbor.encode(from_json(outcome.returned, allow_inf_nan=False)))
    except ValueError as error:
        raise Malformed(
            f"Its result is not usable JSON: {error}" if outcome.returned else "It exited without returning."
        ) from None
    if not can_be_logged(result):
        raise Malformed(f"Its result is nested more than {DEEPEST_VALUE} levels deep.")
    if promised is not None and (found := schemas.problems(promised, result)):
        raise Malformed(f"Its result does not fit its output schema at {'; '.join(found)}.")
    return result
