"""The one write that is open to a chat that a stranger started."""

from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.triggers import strangers


async def check_reply(context: ToolContext, arguments: JsonMap) -> None:
    """Raises unless the write is the reply that the chat was started for."""
    await context.server.db.write(_admit, context.visitor or "", arguments)


def _admit(tx: Transaction, visitor: str, arguments: JsonMap) -> None:
    """A refusal undoes the count."""
    firing = strangers.count_reply(tx, visitor)
    options = {name: value for name, value in arguments["options"].items() if value and name != "signer"}
    if firing is None:
        raise ToolError("The trigger that started this chat has been deleted, so it cannot reply.", 403)
    if firing.replies > strangers.MOST_REPLIES:
        raise ToolError(f"A stranger started this chat, so it can reply {strangers.MOST_REPLIES} times.", 403)
    allowed = strangers.reply_call(firing.activity)
    if {"address": arguments["address"], "options": options} != allowed:
        raise ToolError(
            f"A stranger started this chat, so it can only reply: `content` with {json_text(allowed)}",
            403,
        )
