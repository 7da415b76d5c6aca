"""The `status` verb."""

from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import sessions
from seed_agents.server.store.rows import present
from seed_agents.server.text import headline
from seed_agents.server.tools.context import ToolContext, ToolError


async def run(context: ToolContext, arguments: JsonMap) -> JsonMap:
    title, description = headline(arguments.get("title", "")), arguments.get("description")
    if not title and description is None:
        raise ToolError("Give a title, a description or both.")
    session = await context.server.db.write(
        sessions.describe, context.session_id or "", title=title, description=description
    )
    if session is None:
        raise ToolError("There is no chat to describe.")
    kept = " It keeps the title that a person gave it." if title and session.title != title else ""
    return present(summary=f"Updated the chat.{kept}", title=session.title, description=session.description)
