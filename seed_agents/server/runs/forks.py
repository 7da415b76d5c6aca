"""A fork: a new session that begins with a copy of another's log, and has none of its runs."""

from sqlalchemy import Row

from seed_agents.server.runs import calls
from seed_agents.server.store import events, log_copies, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.text import headline

_TITLE_END = " (fork)"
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
    fork = sessions.create_beside(
        tx,
        original,
        headline((original.title or "New chat").removesuffix(_TITLE_END)) + _TITLE_END,
        visitor=visitor or apart,
        forked_from_id=original.id,
        forked_at_id=event_id,
        message_at=tx.now,
        message_from="user",
        **{name: getattr(original, name) for name in _KEPT},
    )
    sessions.count_fork(tx, original.id, 1)
    return fork


def fill(tx: Transaction, original: Row, fork_id: str, cut: log_copies.Cut) -> log_copies.Copied:
    copied = log_copies.copy(tx, original, fork_id, cut)
    for turn, call in copied.open_calls.values():
        result = present(
            type="tool_result", toolCallId=call["id"], name=call["name"], actor=call.get("actor")
        )
        append = events.append if calls.is_logged(call) else events.append_aside
        append(
            tx, fork_id, turn, result | calls.interrupted("the chat was forked before this call returned.")
        )
    return copied
