"""`write ~/tools/<name>`: an agent makes a tool for itself."""

import asyncio

from pydantic_core import from_json
from sqlalchemy import Row

from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import ToolDocument
from seed_agents.server.store import custom_tools
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.tools import catalog, documents, execute
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.paging import page_of_text

GUIDE = f"""\
To make a tool that you can `call` in every chat, write a JSON document to `~/tools/<name>`:
{{"description": "Adds up numbers.", "runtime": "python",
 "input": {{"type": "object", "properties": {{"numbers": {{"type": "array"}}}}, "required": ["numbers"]}},
 "source": "def main(input):\\n    return {{'sum': sum(input['numbers'])}}"}}
- `runtime` is `python`, whose source defines `main(input)`, or `typescript`, whose default export is the \
function.
- It returns JSON. What it prints comes back as `logs`. An optional `output` schema checks the result.
- It runs as `execute` does, for up to {execute.DEFAULT_SECONDS} s. `~/tools/execute` says what works.
- The name has lower-case letters, digits, _ or -.
- Writing again replaces the tool; `options.delete` removes it.\
"""

_ADVICE = "Read ~/tools/write/tools for an example."


async def write(context: ToolContext, name: str, arguments: JsonMap) -> JsonMap:
    try:
        documents.refuse_built_in(name)
        if arguments["options"].get("delete"):
            return await _delete(context, name)
        document = await asyncio.to_thread(_parsed, name, arguments.get("content", ""))
        await context.server.db.write(_put, context.agent, document)
    except Refusal as refusal:
        raise ToolError(f"{refusal.message} {_ADVICE}", refusal.status) from None
    obstacle = catalog.obstacle(context, await catalog.find(context, name))
    return {"summary": f"Saved the tool {name}. {obstacle or 'Run it with call.'}", "name": name}


async def source_of(context: ToolContext, name: str, offset: int) -> JsonMap:
    """What `read` adds to the contract of a custom tool, so that the agent can edit it."""
    if (row := await context.server.db.read(custom_tools.find, context.agent.id, name)) is None:
        return {}
    return present(runtime=row.contract["runtime"], **page_of_text("source", row.source, offset))


async def _delete(context: ToolContext, name: str) -> JsonMap:
    deleted = await context.server.db.write(custom_tools.remove, context.agent, name)
    summary = f"Deleted the tool {name}." if deleted else f"There was no tool {name} to delete."
    return {"summary": summary, "name": name, "deleted": deleted}


def _parsed(name: str, content: str) -> JsonMap:
    try:
        fields = from_json(content.removeprefix("\ufeff"), allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"The content must be the tool's document as JSON ({error}).") from None
    try:
        tool = ToolDocument.from_wire(
            {"name": name, "input": {}} | fields if isinstance(fields, dict) else fields
        )
    except Malformed as fault:
        raise Refusal(f"{fault}.") from None
    if tool.model_extra:
        raise Refusal(f"A tool's document has only these fields: {', '.join(ToolDocument.model_fields)}.")
    if tool.name != name:
        raise Refusal("The document's name differs from the one in the address. Leave it out.")
    return documents.checked(tool)


def _put(tx: Transaction, agent: Row, document: JsonMap) -> None:
    existing = custom_tools.find(tx, agent.id, document["name"])
    custom_tools.save(tx, agent, document, existing.name if existing else None)
