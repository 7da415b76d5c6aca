"""The Seed node, if any, that each account has named as its own. Every method blocks."""

from sqlalchemy import Engine
from sqlmodel import Session, delete

from seed_agents.accounts.tables import SeedNodeRow, in_turn


class SeedNodes:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def read(self, account_id: str) -> str:
        with Session(self._engine) as session:
            return row.url if (row := session.get(SeedNodeRow, account_id)) else ""

    def write(self, account_id: str, url: str) -> None:
        with in_turn(self._engine) as session:
            session.exec(delete(SeedNodeRow).filter_by(account_id=account_id))
            if url:
                session.add(SeedNodeRow(account_id=account_id, url=url))
