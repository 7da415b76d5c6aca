"""Values that are sealed under a token, and can be taken once. Every method blocks."""

import json
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Engine
from sqlmodel import Session, col, delete

from seed_agents.accounts.tables import FrameCodeRow, VaultRequestRow
from seed_agents.accounts.tokens import cipher_for, stored_id
from seed_agents.protocol import cbor


@dataclass(frozen=True)
class OneTime:
    """Finding or reading a value takes every part of its token."""

    engine: Engine
    table: type[FrameCodeRow | VaultRequestRow]
    lifetime: timedelta

    def keep(self, parts: list[str], value: Any) -> None:
        token = json.dumps(parts)
        sealed = bytes(cipher_for(token).encrypt(cbor.encode(value)))
        with Session(self.engine) as session, session.begin():
            session.exec(delete(self.table).where(col(self.table.created_at) <= self._oldest_alive()))
            session.add(self.table(id=stored_id(token), sealed=sealed, created_at=time.time()))

    def take(self, parts: list[str]) -> Any:
        """Exactly one caller gets it. The rest get None."""
        token, row = json.dumps(parts), self.table
        taking = delete(row).filter_by(id=stored_id(token)).where(col(row.created_at) > self._oldest_alive())
        with self.engine.begin() as connection:
            sealed = connection.scalar(taking.returning(col(row.sealed)))
        return None if sealed is None else cbor.decode(cipher_for(token).decrypt(sealed))

    def _oldest_alive(self) -> float:
        return time.time() - self.lifetime.total_seconds()
