"""The space that each tab was opened with. Every method blocks."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy
from sqlalchemy import Engine
from sqlmodel import Session, col, delete, select

from seed_agents.accounts.tables import VisitRow as Row
from seed_agents.accounts.tables import in_turn, lookup

MOST_TABS = 100
"""For one sign-in. Nothing says that a tab has closed for good, so the oldest make room."""
_LONGEST_LINK = 2000
_OF_TAB = lookup(Row, "sign_in_id", "tab")


def clean_link(link: str) -> str:
    return link.replace("\0", "").strip()[:_LONGEST_LINK]


@dataclass(frozen=True)
class Visit:
    link: str = ""
    """Empty leaves the tab with the operator's space, if there is one."""
    agreed: frozenset[str] = frozenset()
    """The servers that the person has let this tab sign for."""


class Visits:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def of(self, sign_in_id: str, tab: str) -> Visit:
        with self._engine.connect() as connection:
            row = connection.execute(_OF_TAB, {"sign_in_id": sign_in_id, "tab": tab}).first()
        return _visit(row) if row else Visit()

    def enter(self, sign_in_id: str, tab: str, link: str) -> Visit:
        if (visit := self.of(sign_in_id, tab)).link == (link := clean_link(link)):
            return visit
        with self._changing(sign_in_id, tab) as row:
            row.link = link
            return _visit(row)

    def agree(self, sign_in_id: str, tab: str, server_url: str) -> None:
        with self._changing(sign_in_id, tab) as row:
            row.agreed = sorted({*row.agreed, server_url})

    def with_server(self, sign_in_id: str, server_url: str) -> Visit:
        """That of a tab that has agreed to the server. A request for a file does not say whose it is."""
        with Session(self._engine) as session:
            rows = session.exec(select(Row).filter_by(sign_in_id=sign_in_id))
            return next((_visit(row) for row in rows if row.link and server_url in row.agreed), Visit())

    @contextmanager
    def _changing(self, sign_in_id: str, tab: str) -> Iterator[Row]:
        newest = select(Row.tab).filter_by(sign_in_id=sign_in_id).order_by(col(Row.changed_at).desc())
        surplus = col(Row.tab).not_in(newest.limit(MOST_TABS))
        with in_turn(self._engine) as session:
            row = session.get(Row, (sign_in_id, tab)) or Row(sign_in_id=sign_in_id, tab=tab)
            yield row
            row.changed_at = time.time()
            session.add(row)
            session.flush()
            session.exec(delete(Row).filter_by(sign_in_id=sign_in_id).where(surplus))


def _visit(row: Row | sqlalchemy.Row) -> Visit:
    return Visit(row.link, frozenset(row.agreed))
