"""A chat, its forks and theirs, and the points at which their logs part.

Each member holds its whole path, so deleting one loses nothing that the others need.
"""

from collections import defaultdict
from itertools import zip_longest

from sqlalchemy import Row, bindparam, func, select, update

from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import MAX_SEQ
from seed_agents.server.store.tables import sessions

MOST_COMPARED = 200
"""Of a family's newest members."""

Path = list[list[int]]
"""Each fork that a log went through, in order: the `seq` after which it parted, and its `fork_place`."""

_STRAIGHT_ON = 0
_LAST_PLACE = select(func.max(sessions.c.fork_place)).filter_by(family_id=bindparam("family_id"))
_MEMBERS = select(*sessions.c["id", "fork_number", "fork_path", "visitor"])
_FIRST = _MEMBERS.filter_by(id=bindparam("family_id"))
_NEWEST = (
    _MEMBERS.filter_by(family_id=bindparam("family_id"))
    .order_by(sessions.c.fork_place.desc())
    .limit(MOST_COMPARED)
)
_NEWEST_OF_VISITOR = _NEWEST.filter_by(visitor=bindparam("visitor"))
_LAST_OF_VISITOR = _NEWEST_OF_VISITOR.limit(1)


def next_place_and_number(tx: Transaction, family_id: str, visitor: str | None) -> tuple[int, int]:
    """For a new fork, which is `visitor`'s or else a member's."""
    place = (tx.one(_LAST_PLACE, family_id=family_id)[0] or 0) + 1
    if not visitor:
        return place, place
    last = tx.first(_LAST_OF_VISITOR, family_id=family_id, visitor=visitor)
    return place, (last.fork_number or 0) + 1 if last else 1


def note_path(tx: Transaction, original: Row, fork: Row, copied_seq: int) -> None:
    shared = [step for step in original.fork_path or () if step[0] < copied_seq]
    path = [*shared, [copied_seq, fork.fork_place]]
    tx.execute(update(sessions).filter_by(id=fork.id).values(fork_path=path))


def partings(tx: Transaction, session: Row, visitor: str | None) -> dict[int, list[str]]:
    """By the `seq` after which they part, the oldest chat that goes each way. A `visitor` gets their own."""
    family = {"family_id": session.family_id or session.id}
    newest = tx.all(_NEWEST_OF_VISITOR, **family, visitor=visitor) if visitor else tx.all(_NEWEST, **family)
    ways = defaultdict[int, dict[int, str]](dict)
    for other in (*tx.all(_FIRST, **family), *reversed(newest)):
        if visitor in (None, other.visitor) and (parting := _parting(session.fork_path, other.fork_path)):
            seq, own_way, other_way = parting
            ways[seq][own_way] = session.id
            ways[seq].setdefault(other_way, other.id)
    return {seq: [ways[seq][way] for way in sorted(ways[seq])] for seq in sorted(ways)}


def _parting(one: Path | None, other: Path | None) -> tuple[int, int, int] | None:
    """The last `seq` that two logs share, and the way that each takes from there."""
    for steps in zip_longest(one or (), other or (), fillvalue=[MAX_SEQ, _STRAIGHT_ON]):
        if steps[0] != steps[1]:
            seq = min(at for at, _ in steps)
            first, second = (place if at == seq else _STRAIGHT_ON for at, place in steps)
            return seq, first, second
    return None
