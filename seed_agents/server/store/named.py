"""Records that an account keeps by name, such as secrets and providers."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, Table, bindparam, delete, insert, select, update

from seed_agents.server.store import tables
from seed_agents.server.store.database import Transaction


class NamedRecords:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._all = select(table).filter_by(account=bindparam("account")).order_by(table.c.name)
        self._one = self._all.filter_by(name=bindparam("name"))

    def all(self, tx: Transaction, account: str) -> Sequence[Row]:
        return tx.all(self._all, account=account)

    def find(self, tx: Transaction, account: str, name: str) -> Row | None:
        return tx.first(self._one, account=account, name=name)

    def put(self, tx: Transaction, account: str, name: str, **values: Any) -> Row:
        key = {"account": account, "name": name}
        if self.find(tx, account, name):
            statement = update(self._table).filter_by(**key)
        else:
            statement = insert(self._table).values(**key, id=str(uuid4()), created_at=tx.now)
        return tx.one(statement.returning(self._table), **values, updated_at=tx.now)

    def remove(self, tx: Transaction, account: str, name: str) -> None:
        tx.execute(delete(self._table).filter_by(account=account, name=name))


secrets = NamedRecords(tables.secrets)
providers = NamedRecords(tables.providers)


def provider_types(tx: Transaction) -> list[str]:
    """The types in use on this server, by any account."""
    return [row.type for row in tx.all(select(tables.providers.c.type).distinct())]
