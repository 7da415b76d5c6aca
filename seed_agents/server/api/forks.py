"""Forking a session, to go on from an earlier point, to edit a message or to have a reply made again."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.commands import is_command
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api import turns
from seed_agents.server.api.call import Call
from seed_agents.server.runs import forks, queue
from seed_agents.server.safety import visitors
from seed_agents.server.store import agents, attachments, events, families, log_copies, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.text import headline

MAX_LOG_BYTES = 256 * 1024 * 1024
"""Every other write waits while a log is copied."""


def room_needed(tx: Transaction, session: Row) -> int:
    return session.log_bytes + sum(each.size for each in attachments.visible_from(tx, session.id))


def with_content(action: a.ForkSession) -> tuple[a.ForkSession, list[str]]:
    parts = [action.replace_with] if action.replace_with else []
    return action, turns.with_contents(a.MessageSession(session_id=action.session_id, content=[*parts]))[1]


def fork(tx: Transaction, call: Call, prepared: tuple[a.ForkSession, list[str]]) -> JsonMap:
    action, contents = prepared
    original = call.resource
    if (row := log_copies.row_at(tx, original.id, action.seq)) is None:
        raise Refusal("Event not found.", 404)
    record = cbor.decode(row.record)
    message = record["event"]
    _check(call, action, message)
    goes_on = bool(action.regenerate or action.replace_with)
    call.charge_visitor(tx, visitors.CHATS)
    if goes_on:
        call.charge_visitor(tx, visitors.MESSAGES)
    if visitor := call.visitor(tx):
        # A refusal after the copy would cost the visitor nothing, and would have held up every other write.
        visitors.require(tx, agents.of(tx, original), visitor, visitors.ATTACHED, original.log_bytes)
    if message["role"] == "assistant":
        cut = log_copies.at_reply(row, with_it=not goes_on)
    else:
        cut = log_copies.at_message(tx, row, with_it=not goes_on)

    created = forks.create(tx, original, record["id"], visitor)
    fork_id, copied = created.id, forks.fill(tx, original, created, cut)
    wanted = copied.attachment_ids | {each["id"] for each in message.get("attachments", ())}
    visible = attachments.visible_from(tx, original.id)
    files = [each for each in visible if each.id in wanted or each.session_id != original.id]
    call.charge_visitor(tx, visitors.ATTACHED, copied.size + sum(each.size for each in files))
    if action.replace_with:
        _resend(tx, call, fork_id, message, action.replace_with, contents)
    elif action.regenerate:
        _ask_again(tx, fork_id, cut.turn)
    else:
        sessions.change_to(tx, fork_id)
    # Last, because a refusal would not take files back.
    attachments.share(tx, call.server.folders, files, sessions.get(tx, fork_id))
    return {"sessionId": fork_id}


def list_partings(tx: Transaction, call: Call, _action: a.ListSessionPartings) -> JsonMap:
    found = families.partings(tx, call.resource, call.visitor(tx))
    return {"partings": [{"afterSeq": seq, "sessionIds": ids} for seq, ids in found.items()]}


def _check(call: Call, action: a.ForkSession, message: JsonMap) -> None:
    if call.resource.log_bytes > MAX_LOG_BYTES:
        raise Refusal(f"A chat of more than {MAX_LOG_BYTES >> 20} MiB cannot be forked.", 413)
    if message["type"] != "message" or message.get("actor") == "system" or events.is_command(message):
        raise Refusal("A chat can be forked only at a message or a reply.")
    if action.regenerate and (action.replace_with or message["role"] != "assistant"):
        raise Refusal("Only a reply can be regenerated, and not together with an edit.")
    if action.replace_with:
        if message["role"] != "user" or message.get("meta", {}).get("accountId") != call.account:
            raise Refusal("You can edit only the messages that you sent.", 403)
        if is_command(action.replace_with.text):
            raise Refusal("An edit cannot be a command. Send that as a new message.")


def _resend(
    tx: Transaction, call: Call, fork_id: str, old: JsonMap, text: a.TextPart, contents: list[str]
) -> None:
    parts = [text, a.ContextPart(lines=old.get("contextLines", []))]
    files = [each | {"sessionId": fork_id} for each in old.get("attachments", ())]
    if not sessions.get(tx, fork_id).last_seq:
        # Nothing is left of what the title was about.
        sessions.change_to(tx, fork_id, title=None, description=None)
    action = a.MessageSession(session_id=fork_id, content=parts)
    queue.submit(tx, fork_id, turns.message_events(call, action, contents, files))


def _ask_again(tx: Transaction, fork_id: str, turn: int) -> None:
    """A channel's, a trigger's or another agent's turn has rules that only its own run carries."""
    asked = log_copies.opening_of(tx, fork_id, turn)
    if not asked or "accountId" not in asked[0]["event"].get("meta", {}):
        raise Refusal("It answers a trigger, a channel or another agent. Fork the chat and ask again.")
    title, seqs = headline(asked[0]["event"]["content"]), [each["seq"] for each in asked]
    queue.enqueue(tx, sessions.get(tx, fork_id), {}, turn=turn, title=title, input=seqs)
