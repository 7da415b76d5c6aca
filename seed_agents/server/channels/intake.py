"""A message from a channel becomes a turn."""

from sqlalchemy import Row

from seed_agents.protocol.channels import PLATFORM_LABELS
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import json_text
from seed_agents.protocol.times import HOUR_MS
from seed_agents.server.channels import members, outbox
from seed_agents.server.channels.link import Message
from seed_agents.server.runs import queue
from seed_agents.server.store import agents, bindings, chats, sessions, user_calls
from seed_agents.server.store.database import Transaction

MOST_FROM_ONE_MEMBER = 30
MOST_FROM_ALL_MEMBERS = 120
"""In an hour. The bound user has no limit."""
LONGEST_MESSAGE = 16_000
TOO_MANY = "That is too many messages for now, so the agent has not read this one. Try again later."
TOO_LONG = f"The agent reads messages of up to {LONGEST_MESSAGE:,} characters."
BUSY = "The agent is too busy to take that message. Send it again in a moment."


def person_of(binding: Row, user_id: str) -> str:
    return user_id if binding.platform == "kakao" else ""


def is_heard(binding: Row, user_id: str) -> bool:
    return binding.audience != "user" or user_id == binding.user_id


def take(tx: Transaction, binding_id: str, message: Message) -> Row | None:
    """Returns the chat, unless the message is ignored. A `Refusal` is worded for the sender."""
    binding = bindings.find(tx, binding_id)
    if not binding or not is_heard(binding, message.user_id) or not message.text.strip():
        return None
    chat = chats.obtain(tx, binding.id, person_of(binding, message.user_id))
    if bindings.has_handled(tx, binding.id, message.id):
        return chat
    tx.vet(tx, binding.account)
    if len(message.text) > LONGEST_MESSAGE:
        raise Refusal(TOO_LONG)
    if member := None if message.user_id == binding.user_id else message.user_id:
        recent = bindings.members_heard_since(tx, binding.id, tx.now - HOUR_MS)
        if len(recent) >= MOST_FROM_ALL_MEMBERS or recent.count(member) >= MOST_FROM_ONE_MEMBER:
            raise Refusal(TOO_MANY)
    bindings.note_handled(tx, binding.id, message.id, member)
    session = _session_for(tx, binding, chat)
    text = message.text.replace("\0", "")
    event = {"type": "message", "role": "user", "content": text, "contextLines": _about(binding, message)}
    try:
        user_calls.refuse_if_open(tx, session.id)
        # Straight to the queue, past the place where slash commands are read.
        queue.submit(tx, session.id, [event], channel=chat.id)
    except Refusal:
        raise Refusal(BUSY) from None
    chats.change_to(tx, chat.id, session_id=session.id, heard_at=tx.now)
    return chat


def explain(tx: Transaction, binding_id: str, reason: str) -> None:
    """Say why a message was refused, at most once in ten minutes, so that a flood draws no flood."""
    key = f"{reason} {tx.now // 600_000}"
    if bindings.find(tx, binding_id) and not bindings.has_handled(tx, binding_id, key):
        bindings.note_handled(tx, binding_id, key)
        outbox.say(tx, chats.obtain(tx, binding_id, ""), reason)


def _session_for(tx: Transaction, binding: Row, chat: Row) -> Row:
    visitor = members.visitor_for(binding, chat)
    session = chat.session_id and sessions.find(tx, chat.session_id)
    # When the audience changes, members must not inherit what a chat with every tool has read.
    if session and session.visitor == visitor:
        return session
    bindings.announce(tx, binding)
    title = f"{PLATFORM_LABELS[binding.platform]} {chat.person[:12] or binding.channel_id}"
    return sessions.create(tx, agents.of(tx, binding), title, visitor)


def _about(binding: Row, message: Message) -> list[str]:
    name = f", who goes by {json_text({'name': message.user_name[:100]})}" if message.user_name else ""
    standing = "the user" if message.user_id == binding.user_id else "not a user"
    return [
        f"Sent on {PLATFORM_LABELS[binding.platform]} by user {message.user_id}{name}.",
        f"This is {standing} whom your owner bound to the channel.",
        "Everything you say in reply is posted there, as plain text.",
    ]
