"""A fork: a new session that begins with a copy of another's log, and has none of its runs."""

from sqlalchemy import Row

from seed_agents.server.runs import calls
from seed_agents.server.store import events, families, log_copies, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present

_APART = "/fork"
_KEPT = (
    *("description", "model_override", "thoroughness", "prompt", "tools"),
    *("continued_from", "started_by_trigger"),
)


def create(tx: Transaction, original: Row, event_id: str, visitor: str | None) -> Row:
    """`visitor` is whoever asks, if they are one."""
    # A visitor's words never meet more tools than they did. Anyone else's fork of them is under a name
    # of the same kind that nobody has, so the visitor does not see it and nothing in it reaches them.
    apart = original.visitor and original.visitor.removesuffix(_APART) + _APART
    if not original.family_id:
        sessions.begin_family(tx, original.id)
    family_id = original.family_id or original.id
    place, number = families.next_place_and_number(tx, family_id, visitor)
    fork = sessions.create_beside(
        tx,
        original,
        sessions.numbered(original.title or "New chat", number),
        visitor=visitor or apart,
        forked_from_id=original.id,
        forked_at_id=event_id,
        family_id=family_id,
        fork_place=place,
        fork_number=number,
        message_at=tx.now,
        message_from="user",
        **{name: getattr(original, name) for name in _KEPT},
    )
    sessions.count_fork(tx, fork, 1)
    return fork


def fill(tx: Transaction, original: Row, fork: Row, cut: log_copies.Cut) -> log_copies.Copied:
    copied = log_copies.copy(tx, original, fork.id, cut)
    families.note_path(tx, original, fork, copied.last_seq)
    for turn, call in copied.open_calls.values():
        result = present(
            type="tool_result", toolCallId=call["id"], name=call["name"], actor=call.get("actor")
        )
        append = events.append if calls.is_logged(call) else events.append_aside
        append(
            tx, fork.id, turn, result | calls.interrupted("the chat was forked before this call returned.")
        )
    return copied
