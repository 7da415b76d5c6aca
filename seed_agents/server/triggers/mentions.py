"""The trigger that a new agent with an account of its own starts with."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol.triggers import TriggerInput, TriggerSource
from seed_agents.server.store import identities
from seed_agents.server.store.database import Transaction
from seed_agents.server.triggers import editing

if TYPE_CHECKING:
    from seed_agents.server.server import Server

NAME = "Mentions"
PROMPT = "Someone has mentioned you. Read what they wrote, and answer them there, briefly."


def add_default(tx: Transaction, server: Server, agent: Row) -> None:
    if accounts := [each.account_id for each in identities.of_agent(tx, agent)]:
        source = TriggerSource(type="user-mention", mentioned_accounts=accounts)
        columns = editing.checked_columns(TriggerInput(name=NAME, source=source, prompt=PROMPT))
        editing.create(tx, server, agent, columns, by_owner=True)
