"""What there is to say in a channel. It is stored in the transaction that logs it, so none is lost."""

from itertools import islice

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.channels.splitting import split
from seed_agents.server.store import chats
from seed_agents.server.store.database import Transaction

LONGEST_PART = {"telegram": 4096, "discord": 2000, "slack": 4000, "kakao": 1000}
MOST_PARTS = 20
CUT_SHORT = "The rest is too long to post. The agent's owner can read it on the site."
FAILED = "Something went wrong, and the agent could not finish. Its owner can see why on the site."


def relay(tx: Transaction, run: Row, event: JsonMap) -> None:
    """Pass on what a turn that a channel started says. Its children and what it triggers stay out."""
    if not run.channel or run.parent_run_id or run.trigger_chain or run.origin != "user":
        return
    is_reply = event["type"] == "message" and event.get("role") == "assistant"
    if (is_reply or event["type"] == "error") and (chat := chats.find(tx, run.channel)):
        say(tx, chat, event["content"] if is_reply else FAILED)


def say(tx: Transaction, chat: Row, text: str) -> None:
    if parts := parts_of(chat, text):
        chats.post(tx, chat.id, [*parts[:MOST_PARTS], CUT_SHORT] if parts[MOST_PARTS:] else parts)


def parts_of(chat: Row, text: str) -> list[str]:
    """At most one more than `MOST_PARTS`."""
    return list(islice(split(text, LONGEST_PART[chat.platform]), MOST_PARTS + 1))
