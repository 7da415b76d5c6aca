"""Putting passages on shelves, and finding the newest that match.

Neither database can stop early at the newest matches of a prefix, and GIN cannot for any term. So a search
asks for a few shelves at a time, newest first, and its cost does not depend on how common a word is.
One that fills no page stops after a set amount of work, and says where.
"""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import BigInteger, Row, bindparam, delete, func, insert, select, tuple_, update

from seed_agents.server.search.engines import Engine, engine_of
from seed_agents.server.search.query import Phrase
from seed_agents.server.store import agents
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.search_tables import passages, shelves

SHELF_SIZE = 4096
MOST_SHELVES_AT_ONCE = 8
MOST_WORK = 40_000
"""Of one search, in passages that had a phrase's words and were checked for their order."""
WORK_PER_SHELF = 150
WORK_PER_TERM = 1 / 8
"""The share by which each term of a query, after its first, makes all of its work dearer."""
TITLE_SEQ = 0
TITLE = Phrase(("\N{SECTION SIGN}",), is_open=False, pattern="")
"""In every title's passage. No word has this sign in it."""

Place = tuple[int, int]
"""A passage's `created_at` and `origin`, by which hits are ordered."""
Scopes = Mapping[str, Sequence[str] | None]
"""For each owner, the labels of which a passage must have one. None if any passage will do."""

_PLACE = (passages.c.created_at, passages.c.origin)
_NEWEST = (
    select(*_PLACE, func.min(passages.c.id).label("first"))
    .where(tuple_(*_PLACE) < tuple_(bindparam("at", type_=BigInteger), bindparam("origin", type_=BigInteger)))
    .group_by(*_PLACE)
    .order_by(*(column.desc() for column in _PLACE))
    .limit(bindparam("limit"))
)
_COUNT = select(func.count()).select_from(passages)
_SHELVES = (
    select(shelves)
    .where(shelves.c.account.in_(bindparam("owners", expanding=True)), shelves.c.oldest <= bindparam("at"))
    .order_by(shelves.c.newest.desc())
)
_LAST_SHELF = select(shelves).filter_by(account=bindparam("owner")).order_by(shelves.c.id.desc()).limit(1)
_NEW_SHELF = insert(shelves).returning(shelves)
_GROW_SHELF = update(shelves).filter_by(id=bindparam("shelf_id"))
_FORGET_TITLE = delete(passages).filter_by(session_id=bindparam("session_id"), seq=TITLE_SEQ)
_AMONG = select(*_PLACE, passages.c.session_id, passages.c.seq).where(
    passages.c.id.in_(bindparam("ids", expanding=True))
)


class Passage(NamedTuple):
    session_id: str
    seq: int
    created_at: int
    origin: int
    terms: list[str]
    labels: list[str]


class Found(NamedTuple):
    passages: list[Row]
    stopped_at: Place | None
    """Set if the passages before this place were not looked at."""


def label(*names: str) -> str:
    """A term that stands for an agent, or for a visitor of one. No word's term starts with a letter."""
    return "s" + blake2b(" ".join(names).encode(), digest_size=12).hexdigest()


def origin_of(record_id: str) -> int:
    return int.from_bytes(blake2b(record_id.encode(), digest_size=6).digest())


def forget_title(tx: Transaction, session_id: str) -> None:
    tx.execute(_FORGET_TITLE, session_id=session_id)


def add(tx: Transaction, owner: str, added: Sequence[Passage]) -> None:
    if not added:
        return
    engine, times = engine_of(tx), [each.created_at for each in added]
    shelf = tx.first(_LAST_SHELF, owner=owner)
    if shelf is None or shelf.size >= SHELF_SIZE:
        shelf = tx.one(_NEW_SHELF, account=owner, size=0, oldest=times[0], newest=times[0])
    span = {"oldest": min(shelf.oldest, *times), "newest": max(shelf.newest, *times)}
    tx.execute(_GROW_SHELF, shelf_id=shelf.id, size=shelf.size + len(added), **span)
    rows = [
        {
            "session_id": each.session_id,
            "seq": each.seq,
            "created_at": each.created_at,
            "origin": each.origin,
            "terms": engine.document([*_shelved(shelf, _terms_of(each)), *each.labels]),
        }
        for each in added
    ]
    engine.add(tx, rows)


def newest(tx: Transaction, scopes: Scopes, phrases: Sequence[Phrase], before: Place, limit: int) -> Found:
    """One passage for each message or title: of a message's copies, the first that was indexed."""
    engine, (at, origin) = engine_of(tx), before
    engine.begin_search(tx)
    query, found = _NEWEST.where(engine.matches), dict[Place, int]()
    deleted, work, stopped_at = [label(each) for each in agents.being_erased(tx)], 0, None
    for some, their_work in _steps(tx, engine, scopes, phrases, at):
        if len(found) == limit and min(found)[0] > some[0].newest:
            break
        if work >= MOST_WORK:
            stopped_at = (some[0].newest + 1, 0)
            found = {place: first for place, first in found.items() if place >= stopped_at}
            break
        # Shelves overlap in time. Those where a search resumes are free, or it might never pass them.
        if some[0].newest + 1 < at:
            work += their_work
        expression = _expression(engine, some, scopes, phrases)
        if deleted:
            expression += engine.BUT_NOT + _any_of(engine, deleted)
        for row in tx.all(query, expression=expression, at=at, origin=origin, limit=limit):
            place, first = (row.created_at, row.origin), int(row.first)
            found[place] = min(first, found.get(place, first))
        found = dict(sorted(found.items(), reverse=True)[:limit])
    return Found(sorted(tx.all(_AMONG, ids=list(found.values())), reverse=True), stopped_at)


def _steps(
    tx: Transaction, engine: Engine, scopes: Scopes, phrases: Sequence[Phrase], at: int
) -> Iterator[tuple[Sequence[Row], float]]:
    """The shelves to ask for together, newest first, and the work that they take."""
    weight = 1 + WORK_PER_TERM * (sum(len(phrase.terms) for phrase in phrases) - 1)
    for some in _few_at_a_time(tx.all(_SHELVES, owners=list(scopes), at=at)):
        checks = _checks_on(tx, engine, some[0], scopes, phrases)
        # Postgres checks a passage against the terms of every shelf in the expression, not just its own.
        for step in [[shelf] for shelf in some] if checks > WORK_PER_SHELF else [some]:
            yield step, weight * len(step) * (WORK_PER_SHELF + checks)


def _checks_on(tx: Transaction, engine: Engine, shelf: Row, scopes: Scopes, phrases: Sequence[Phrase]) -> int:
    """GIN holds no positions, so each passage that has a phrase's words in any order must be read."""
    if all(len(phrase.terms) == 1 for phrase in phrases):
        return 0
    words = {
        Phrase((term,), phrase.is_open and place == len(phrase.terms), ""): None
        for phrase in phrases
        for place, term in enumerate(phrase.terms, 1)
    }
    in_any_order = _expression(engine, [shelf], scopes, list(words))
    return tx.one(_COUNT.where(engine.matches), expression=in_any_order)[0]


def _terms_of(passage: Passage) -> list[str]:
    return [*passage.terms, *TITLE.terms] if passage.seq == TITLE_SEQ else passage.terms


def _shelved(shelf: Row, terms: Sequence[str]) -> list[str]:
    start = f"{shelf.id}x"
    return [start + term for term in terms]


def _few_at_a_time(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    start = 0
    while some := rows[start : start + min(start + 1, MOST_SHELVES_AT_ONCE)]:
        yield some
        start += len(some)


def _joined(operator: str, parts: Sequence[str]) -> str:
    return f"({operator.join(parts)})"


def _any_of(engine: Engine, labels: Sequence[str]) -> str:
    return _joined(engine.OR, [engine.phrase([each], False) for each in labels])


def _expression(engine: Engine, some: Sequence[Row], scopes: Scopes, phrases: Sequence[Phrase]) -> str:
    def on(shelf: Row) -> str:
        return _joined(
            engine.AND, [engine.phrase(_shelved(shelf, each.terms), each.is_open) for each in phrases]
        )

    def of(owner: str) -> str:
        words = _joined(engine.OR, [on(shelf) for shelf in some if shelf.account == owner])
        if (labels := scopes[owner]) is None:
            return words
        return _joined(engine.AND, [words, _any_of(engine, labels)])

    return _joined(engine.OR, [of(owner) for owner in {shelf.account for shelf in some}])
